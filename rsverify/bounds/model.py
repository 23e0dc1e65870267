"""What a bound and a derivation are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from rsverify.arithmetic import Ball, Number, rational
from rsverify.arithmetic.functions import is_symbolic
from rsverify.bounds.evaluation import as_term
from rsverify.errors import InputError
from rsverify.notebook import html_table
from rsverify.terms import compute, truth

Expression: TypeAlias = Any
"""A sympy expression or comparison."""


def _symbols() -> Any:
    from rsverify.bounds import symbols

    return symbols


def expanded(formula: Expression) -> Expression:
    """`formula` with T, D, W, lambda and iota written out."""
    return _written_out(formula, frozenset())[0]


def definitions(*formulas: Expression) -> dict[Expression, Expression]:
    """The abbreviations that occur in `formulas`, with their meanings."""
    used = set().union(*(formula.free_symbols for formula in formulas))
    return {short: meaning for short, meaning in _symbols().ABBREVIATIONS.items() if short in used}


def parameters_of(formula: Expression) -> tuple[str, ...]:
    used = expanded(formula).free_symbols
    return tuple(name for name, symbol in _symbols().PARAMETERS.items() if symbol in used)


def value_of(formula: Expression, values: Mapping[str, Number]) -> Any:
    """`formula` at the named `values`: an expression if any of them is symbolic, otherwise in Arb."""
    symbols = _symbols()
    known = symbols.PARAMETERS | symbols.STAND_INS
    if unknown := [name for name in values if name not in known]:
        raise InputError(f"no bound has a parameter {unknown[0]!r}; the parameters are {', '.join(known)}")
    expression, used = _written_out(formula, frozenset(known[name] for name in values))
    if missing := [name for name, symbol in known.items() if symbol in used and name not in values]:
        raise InputError(f"{formula} needs a value for {', '.join(missing)}")
    needed = {known[name]: value for name, value in values.items() if known[name] in used}
    if any(hasattr(type(value), "subs") for value in values.values()):
        exact = {symbol: value if is_symbolic(value) else rational(value) for symbol, value in needed.items()}
        return expression.subs(exact, simultaneous=True)
    term = as_term(expression)
    numbers = {symbol.name: value if is_symbolic(value) else Ball(value) for symbol, value in needed.items()}
    return truth(term, numbers) if expression.is_Relational else compute(term, numbers)


@lru_cache(maxsize=512)
def _written_out(formula: Expression, kept: frozenset[Expression]) -> tuple[Expression, set[Expression]]:
    meanings = {short: meaning for short, meaning in _symbols().ABBREVIATIONS.items() if short not in kept}
    expression = formula.xreplace(meanings)
    return expression, expression.free_symbols


@dataclass(frozen=True, repr=False)
class Bound:
    """The right-hand side of a bound as its source prints it, with any hidden constant taken as 1."""

    id: str
    quantity: str
    side: Literal["upper", "lower"]
    formula: Expression
    """Written with the abbreviations T, D, W, lambda and iota."""
    setting: str
    """The hypotheses that are not comparisons: the algorithm, the probability, the instance."""
    hypotheses: tuple[Expression, ...] = ()
    hides_constant: bool = True
    episodes_order: Expression = None
    """The order of K at which the bound is asserted, if it is asserted only there."""

    def __repr__(self) -> str:
        return f"Bound({self.id}: {self.quantity} {self._relation} {self.formula})"

    def _repr_html_(self) -> str:
        rows = [(f"{self.quantity} {self._relation}", self.formula), *definitions(self.formula).items()]
        return html_table(
            self.id, [*rows, ("for", self.setting), *(("if", each) for each in self.hypotheses)]
        )

    @property
    def _relation(self) -> str:
        return ("<" if self.side == "upper" else ">") + ("~" if self.hides_constant else "=")

    @property
    def claim(self) -> str:
        """The id of the claim that says whether the bound holds."""
        return re.sub(r"\.(a|b|gap-free|gap-dependent|rsvi2|rsq2)$", "", self.id)

    @cached_property
    def expression(self) -> Expression:
        return expanded(self.formula)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return parameters_of(self.formula)

    @cached_property
    def limit(self) -> Expression:
        """The limit as beta tends to 0 with every other parameter held fixed; None if it is not finite."""
        import sympy

        beta, size = _symbols().beta, sympy.Dummy(positive=True)
        above, below = (
            _limit_at_zero(self.expression.xreplace({beta: sign * size}), size) for sign in (1, -1)
        )
        return above if above == below and not above.has(sympy.oo, -sympy.oo, sympy.zoo) else None

    def at(self, **values: Number) -> Number:
        """The value: a Ball at the present precision, or an expression if any of `values` is symbolic.

        Parameters that this bound does not have are ignored, and the hypotheses are not looked at.
        `value_range`, `risk_factor` and `log_term` give D, lambda and iota values of their own.
        """
        return value_of(self.formula, values)

    def episodes_at(self, **values: Number) -> Number:
        """The value of `episodes_order`, in the same way."""
        if self.episodes_order is None:
            raise InputError(f"{self.id} is not tied to one order of K")
        return value_of(self.episodes_order, values)


def _limit_at_zero(expression: Expression, variable: Expression) -> Expression:
    import sympy

    if isinstance(expression, sympy.Min):
        return sympy.Min(*(_limit_at_zero(branch, variable) for branch in expression.args))
    fixed, moving = expression.as_independent(variable, as_Add=False)
    return fixed * sympy.limit(moving, variable, 0, "+")


class Step(NamedTuple):
    reason: str
    formula: Expression


@dataclass(frozen=True, repr=False)
class Derivation:
    """How a bound follows from earlier results. The lemmas are taken as given; sympy does the rest."""

    id: str
    steps: tuple[Step, ...]
    explicit: Bound
    """What the steps give, with no hidden constant."""
    constant: Expression
    """A value that the printed bound's hidden constant can take. It may depend on the bonus constant c."""

    def __repr__(self) -> str:
        return f"Derivation({self.id}: {len(self.steps)} steps, constant {self.constant})"

    def _repr_html_(self) -> str:
        return html_table(self.id, [*self.steps, ("A sufficient constant", self.constant)])

    @cached_property
    def terms(self) -> tuple[Bound, ...]:
        """The monomials that `explicit` is the sum of."""
        formula = self.explicit.formula
        scale, rest = formula.as_independent(*formula.free_symbols, as_Add=False)
        monomials = rest.expand().as_coefficients_dict(*formula.free_symbols).items()
        return tuple(replace(self.explicit, formula=scale * size * shape) for shape, size in monomials)
