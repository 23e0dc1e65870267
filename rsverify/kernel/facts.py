"""What the rules speak of: facts, facts that never hold together, and the conditions for having a value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rsverify.errors import RsverifyError, UndefinedError
from rsverify.kernel.forms import (
    BINDERS,
    ZERO,
    Atom,
    Form,
    Function,
    absolute,
    atom,
    floor,
    fresh,
    power_exists,
    replace,
)


class RejectedError(RsverifyError):
    """A certificate does not show what it says."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise RejectedError(otherwise)


class Fact(NamedTuple):
    """The form is defined, and is at least 0, or above 0 if `strict`."""

    form: Form
    strict: bool = False

    @property
    def variables(self) -> frozenset[Atom]:
        return self.form.variables

    @property
    def truth(self) -> bool | None:
        """None unless the form is a rational number."""
        number = self.form.rational
        return None if number is None else bool(number > 0 if self.strict else number >= 0)

    def negated(self) -> "Fact":
        return Fact(-self.form, not self.strict)

    def replaced(self, values: Mapping[Atom, Form], function: Function | None = None) -> "Fact":
        return Fact(replace(self.form, values, function), self.strict)


class Never(NamedTuple):
    """For no real values of `size` bound variables do all the facts hold. Build one with `never`."""

    size: int
    facts: frozenset[Fact]

    @property
    def variables(self) -> frozenset[Atom]:
        """All but its own, so also the index of a sum that it lies in."""
        return frozenset(x for fact in self.facts for x in fact.variables) - set(map(bound, range(self.size)))

    @property
    def truth(self) -> bool | None:
        return _has_false(self.facts) or None

    def replaced(self, values: Mapping[Atom, Form], function: Function | None = None) -> "Never":
        return Never(self.size, tidied(fact.replaced(values, function) for fact in self.facts))

    def opened(self, taken: Iterable[Atom] = ()) -> tuple[list[Atom], list[Fact]]:
        """New variables for the bound ones, and the facts in them."""
        new, known = list[Atom](), {*taken, *self.variables}
        for _ in range(self.size):
            new.append(fresh({*known, *new}))
        return new, sorted(self.at([x.form for x in new]), key=lambda fact: (fact.form.key, fact.strict))

    def at(self, values: Sequence[Form]) -> frozenset[Fact]:
        return self.replaced({bound(k): value for k, value in enumerate(values)}).facts


Literal = Fact | Never
FALSE = Fact(ZERO, True)


@lru_cache(maxsize=1 << 14)
def _has_false(facts: frozenset[Fact]) -> bool:
    return any(fact.truth is False for fact in facts)


def bound(position: int) -> Atom:
    return atom("bound", name=f"@{position}")


def never(variables: Sequence[Atom], facts: Iterable[Fact]) -> Never:
    values = {x: bound(k).form for k, x in enumerate(variables)}
    return Never(len(variables), tidied(fact.replaced(values) for fact in facts))


def always(variables: Sequence[Atom], guards: Sequence[Fact], literal: Literal) -> Never:
    """Wherever the guards hold, so does the literal, if it has a value."""
    if isinstance(literal, Fact):
        return never(variables, [*guards, literal.negated()])
    inner, facts = literal.opened([*variables, *(x for guard in guards for x in guard.variables)])
    return never([*variables, *inner], [*guards, *facts])


def equation(form: Form) -> list[Fact]:
    return [Fact(form), Fact(-form)]


def nonzero(form: Form) -> Fact:
    return Fact(absolute(form), True)


def whole(form: Form) -> Fact:
    return Fact(floor(form) - form)


def in_range(index: Atom, low: Form, high: Form) -> list[Fact]:
    return [whole(index.form), Fact(index.form - low), Fact(high - index.form)]


def has_power(base: Form, exponent: Form) -> Fact:
    return Fact(power_exists(base, exponent), True)


def throughout(index: Atom, low: Form, high: Form, literals: Iterable[Literal]) -> Iterator[Literal]:
    """Each literal at `low`, and at every whole number from `low` to `high`."""
    for literal in literals:
        try:
            yield literal.replaced({index: low})
        except UndefinedError:
            yield FALSE
        if index in literal.variables:
            yield always([index], in_range(index, low, high), literal)


@lru_cache(maxsize=1 << 16)
def conditions(
    form: Form, smooth_in: Atom | None = None, function: Function | None = None
) -> tuple[Literal, ...]:
    """The form is defined exactly where these hold. Each is defined where those before it hold.

    With `smooth_in`, a root must not be taken of 0 if it varies with that variable. With `function`, its body
    must be defined wherever it is called.
    """
    found: list[Literal] = []
    for part, n in dict.fromkeys(factor for monomial, _ in form.ordered for factor in monomial):
        for argument in part.arguments[part.kind in BINDERS :]:
            found += conditions(argument, smooth_in, function)
        if part.kind in BINDERS:
            body, low, high = part.arguments
            found += throughout(part.index, low, high, conditions(body, smooth_in, function))
        elif function and function.is_called_by(part):
            found += (item.replaced(function.at(part.arguments)) for item in conditions(function.body))
        elif part.kind in ("log", "power"):
            found += [Fact(part.argument, True) if part.kind == "log" else has_power(*part.arguments)]
        if n.denominator > 1 and not part.is_positive:
            found.append(Fact(part.form, n < 0 or smooth_in in part.variables))
        elif n < 0 and not part.is_positive:
            found.append(nonzero(part.form))
    return tuple(dict.fromkeys(normal(literal) for literal in found if not literal.truth))


def normal(literal: Literal) -> Literal:
    if isinstance(literal, Never) or literal.form.primitive is literal.form:
        return literal
    return Fact(literal.form.primitive, literal.strict)


@lru_cache(maxsize=1 << 16)
def implied(literal: Literal) -> frozenset[Literal]:
    """What a literal says besides itself: that it is defined and, if strict, neither 0 nor negative."""
    if isinstance(literal, Never):
        return frozenset()
    weaker = {Fact(literal.form), nonzero(literal.form)} if literal.strict else set()
    return frozenset({*conditions(literal.form), *map(normal, weaker)} - {literal})


def closure(literals: Iterable[Literal]) -> frozenset[Literal]:
    own = frozenset(map(normal, literals))
    return own.union(*map(implied, own))


def tidied(literals: Iterable[Literal]) -> frozenset:
    """The same conjunction, without what is plainly true or is implied by another part."""
    own = frozenset(normal(literal) for literal in literals if not literal.truth)
    return own.difference(*map(implied, own))
