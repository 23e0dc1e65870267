"""Guess the values at which a lemma is meant, by laying its parts over those of a comparison."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from rsverify.kernel import forms
from rsverify.kernel.forms import BINDERS, Form, Function, linear, replace
from rsverify.kernel.statements import Reader
from rsverify.provers.goals import attempt
from rsverify.terms import Term, variable
from rsverify.terms.building import joined, substituted
from rsverify.terms.term import REALS

_MOST_GUESSES, _MOST_WAYS, _MOST_OPERANDS = 80, 8, 4
_UNKNOWN = forms.variable("unknown of the lemma")


class Formula(NamedTuple):
    """A value for a sequence."""

    indices: tuple[Term, ...]
    body: Term


class Choice(NamedTuple):
    """Values for a lemma's variables and functions. They may hold the index of the sum `within`."""

    values: dict[str, Form]
    functions: dict[str, Function]
    within: Term | None = None

    def joined(self, other: "Choice") -> "Choice | None":
        values, functions = self.values | other.values, self.functions | other.functions
        agree = self.values.items() <= values.items() and self.functions.items() <= functions.items()
        return self._replace(values=values, functions=functions) if agree else None


@lru_cache(maxsize=1 << 12)
def form_of(term: Term) -> Form:
    return Reader({name: forms.variable(name).form for name in term.variables}).form(term)


def told_choice(values: Mapping[str, Term | Formula]) -> Choice:
    return Choice(
        {name: form_of(value) for name, value in values.items() if isinstance(value, Term)},
        {name: _function(name, *value) for name, value in values.items() if isinstance(value, Formula)},
    )


def choices(conclusions: Sequence[Term], comparison: Term, told: Choice) -> Iterator[Choice]:
    """Guesses that agree with what is told. A name that none fixes stands for itself."""
    patterns = sorted(_compounds(*conclusions), key=lambda part: -part.depth)
    yield from _guesses(patterns, comparison, told)
    for total in (part for part in _compounds(comparison) if part.op == "sum"):
        index = variable("index of the sum")
        body = substituted(total.args[1], {total.args[0].args[0]: index})
        inside = told._replace(within=Term("sum", index, body, *total.args[2:]))
        for choice in _guesses(patterns, body, inside):
            if any(form_of(index).variables <= value.variables for value in choice.values.values()):
                yield choice


def _guesses(patterns: Sequence[Term], whole: Term, told: Choice) -> Iterator[Choice]:
    pairs = ((pattern, target) for pattern in patterns for target in _compounds(whole))
    ways = (islice(_matches(u, v, told, {}), _MOST_WAYS) for u, v in pairs if u.op == v.op)
    found = list(islice((choice for each in ways for choice in each), _MOST_GUESSES))
    for choice in found:
        for other in found:
            choice = choice.joined(other) or choice
        yield choice
    yield told


def _compounds(*terms: Term) -> list[Term]:
    """The real parts that are more than a variable or a number, and lie inside no sum."""
    found: dict[Term, None] = {}
    waiting = list(terms)
    while waiting:
        if (part := waiting.pop(0)) not in found and part.op != "var":
            found[part] = None
            waiting += [] if part.binds else [x for x in part.args if isinstance(x, Term)]
    return [part for part in found if part.op in REALS and part.op != "num"]


def _function(name: str, indices: Sequence[Term], body: Term) -> Function:
    parameters = tuple(forms.variable(f"argument {k}") for k in range(len(indices)))
    renamed = {index.args[0]: variable(x.name) for index, x in zip(indices, parameters, strict=True)}
    return Function(name, parameters, form_of(substituted(body, renamed)))


def _matches(pattern: Term, target: Term, choice: Choice, bound: Mapping[Term, Term]) -> Iterator[Choice]:
    """`bound` pairs the indices of the sums that the two lie inside."""
    if pattern.op == "call":
        yield from _calls(pattern, target, choice, bound)
    elif not any(part.op == "call" for part in pattern.parts()) and (
        solved := attempt(_solved, pattern, target, choice, bound)
    ):
        yield solved
    elif pattern.op != target.op or pattern.op in ("num", "var"):
        return
    elif pattern.op in BINDERS:
        for ends in _all_match(pattern.args[2:], target.args[2:], choice, bound):
            inner = {**bound, pattern.args[0]: target.args[0]}
            yield from _matches(pattern.args[1], target.args[1], ends, inner)
    elif pattern.op in ("add", "mul"):
        for groups in _groupings(target, len(pattern.args)):
            yield from _all_match(pattern.args, groups, choice, bound)
    elif len(pattern.args) == len(target.args):
        yield from _all_match(pattern.args, target.args, choice, bound)


def _all_match(
    patterns: Sequence[Term], targets: Sequence[Term], choice: Choice, bound: Mapping[Term, Term]
) -> Iterator[Choice]:
    if not patterns:
        yield choice
        return
    for first in _matches(patterns[0], targets[0], choice, bound):
        yield from _all_match(patterns[1:], targets[1:], first, bound)


def _groupings(target: Term, count: int) -> Iterator[Sequence[Term]]:
    """The ways to deal the operands of a sum or a product into so many groups."""
    if len(target.args) > _MOST_OPERANDS:
        yield from [target.args] * (len(target.args) == count)
        return
    for places in product(range(count), repeat=len(target.args)):
        if len(set(places)) == count:
            dealt = list(zip(target.args, places, strict=True))
            yield [joined(target.op, *(x for x, place in dealt if place == k)) for k in range(count)]


def _calls(pattern: Term, target: Term, choice: Choice, bound: Mapping[Term, Term]) -> Iterator[Choice]:
    name, *arguments = pattern.args
    if all(x in bound for x in arguments):
        function, ways = attempt(_function, name, [bound[x] for x in arguments], target), iter([choice])
    elif target.op == "call" and len(target.args) == len(pattern.args):
        indices = [variable(f"argument {k}") for k in range(len(arguments))]
        function = _function(name, indices, Term("call", target.args[0], *indices))
        ways = _all_match(arguments, target.args[1:], choice, bound)
    else:
        return
    if function is not None:
        yield from filter(None, (way.joined(Choice({}, {name: function})) for way in ways))


def _solved(pattern: Term, target: Term, choice: Choice, bound: Mapping[Term, Term]) -> Choice | None:
    """The choice under which the two are equal, if at most one variable is open and it enters linearly."""
    known = choice.values | {x.args[0]: form_of(y) for x, y in bound.items()}
    unknown = sorted(pattern.variables - known.keys())
    if len(unknown) > 1:
        return None
    values = known | dict.fromkeys(unknown, _UNKNOWN.form)
    form = replace(form_of(pattern), {forms.variable(name): value for name, value in values.items()})
    if not unknown:
        return choice if form == form_of(target) else None
    if (line := linear(form, _UNKNOWN)) is None:
        return None
    value = (form_of(target) - line[1]) / line[0]
    is_free = all(value.variables.isdisjoint(form_of(index).variables) for index in bound.values())
    return choice.joined(Choice({unknown[0]: value}, {})) if is_free else None
