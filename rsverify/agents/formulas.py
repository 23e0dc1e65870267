"""Formulas that users write for a bonus, a rate or a bound. They are parsed into terms, never executed."""

from collections.abc import Mapping
from functools import lru_cache

from rsverify.arithmetic import Number
from rsverify.errors import InputError, UndefinedError
from rsverify.terms import Term, compute, parse_expression

_REFUSED = {"sum": "a sum", "prod": "a product", "call": "an unknown function", "relent": "kl"}
_GROWING = ("exp", "expm1", "cosh", "sinh", "tanh", "pow")
# mpmath would work without end on an exponent much past this.
_MAX_EXPONENT = 10**1100


class Formula:
    def __init__(self, term: Term) -> None:
        self.term, self.variables = term, term.variables
        # One operation at a time, since mpmath answers log(0) and sqrt(-1) and would carry on with them.
        names = {part: Term("var", f"#{place}") for place, part in enumerate(term.parts())}
        self._operations = [
            (name.args[0], Term(part.op, *(names.get(x, x) for x in part.args)))
            for part, name in names.items()
        ]

    def at(self, values: Mapping[str, Number]) -> Number | None:
        """The value in the arithmetic of `values`, or None where some part has no finite real one."""
        known = dict(values)
        for name, operation in self._operations:
            if operation.op in _GROWING and abs(known[operation.args[-1].args[0]]) > _MAX_EXPONENT:
                return None
            try:
                value = known[name] = compute(operation, known)
            except (UndefinedError, ZeroDivisionError):
                return None
            if hasattr(value, "context") and (value.imag or not value.context.isfinite(value)):
                return None
        return value


@lru_cache(maxsize=256)
def formula(text: str, what: str, variables: tuple[str, ...]) -> Formula:
    """`text` as a formula in `variables`. `what` names it in a message."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"the {what} is {text!r}; pass a formula as text, in {', '.join(variables)}")
    try:
        term = parse_expression(text)
    except InputError as error:
        raise type(error)(f"cannot read the {what}: {error}") from None
    if unknown := sorted(term.variables - set(variables)):
        raise InputError(f"the {what} {text} uses {unknown[0]!r}; it may use {', '.join(variables)}")
    if refused := [_REFUSED[part.op] for part in term.parts() if part.op in _REFUSED]:
        raise InputError(f"the {what} {text} holds {refused[0]}; write it in closed form")
    return Formula(term)


def split_outside_brackets(text: str) -> list[str]:
    """Split at commas, but not at those in max(a, b)."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]
