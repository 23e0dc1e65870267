"""A proposition as the kernel supposes it: a piece for each comparison, under its indices and conditions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rsverify.errors import RsverifyError
from rsverify.kernel.facts import Fact, Literal, always, in_range, normal
from rsverify.kernel.forms import Atom, Form, linear, replace
from rsverify.kernel.statements import Reader, Values
from rsverify.provers.theorems import Theorem, instance
from rsverify.terms.term import Term

Equation = tuple[Atom, Form]
"""An atom, and what may take its place."""


class StepError(RsverifyError):
    """A step of a written proof does not follow from the reasons given for it."""


@dataclass(frozen=True)
class Offer:
    """A fact, which `theorem` proves once its other hypotheses are shown."""

    fact: Fact
    theorem: Theorem
    equation: Equation | None = None
    is_guessed: bool = False
    """Found by matching, so its conditions are not worth taking cases on."""


@dataclass(frozen=True, eq=False)
class Piece:
    indices: tuple[tuple[str, Atom], ...]
    guards: tuple[Fact, ...]
    literal: Literal
    sides: tuple[Form, Form] | None = None
    source: Term | None = None

    @cached_property
    def variables(self) -> list[Atom]:
        return [x for _, x in self.indices]

    @cached_property
    def closed(self) -> Literal:
        is_plain = not self.indices and not self.guards
        return normal(self.literal) if is_plain else always(self.variables, self.guards, self.literal)

    @cached_property
    def _used(self) -> Theorem:
        assert isinstance(self.literal, Fact)
        if isinstance(self.closed, Fact):
            return Theorem("combination", [[(self.literal, 1)], [(self.literal.negated(), 1)]], [])
        return Theorem("use", self.variables, [*self.guards, self.literal.negated()])

    def at(self, values: Mapping[Atom, Form], *, is_guessed: bool = False) -> Offer:
        assert isinstance(self.literal, Fact)
        sides = self.sides and [replace(side, values) for side in self.sides]
        equation = oriented(*sides) if sides and not is_guessed else None
        return Offer(self.literal.replaced(values), instance(self._used, dict(values)), equation, is_guessed)

    @cached_property
    def triggers(self) -> list[Atom]:
        """The calls that name the most of its indices."""
        assert isinstance(self.literal, Fact)
        calls = {call: len(call.variables & {*self.variables}) for call in calls_in([self.literal.form])}
        return [call for call, count in calls.items() if count == max(calls.values())]

    def matches(self, calls: Sequence[Atom], told: Mapping[Atom, Form]) -> Iterator[dict[Atom, Form]]:
        """Values for the indices that are not told, at which it speaks of one of the calls."""
        unknown = {*self.variables} - told.keys()
        for pattern in self.triggers:
            for call in calls:
                if call.name == pattern.name:
                    values = dict(_solved(pattern, call, unknown)) | dict(told)
                    named = pattern.variables & unknown
                    if named <= values.keys() and replace(pattern.form, values) == call.form:
                        yield values


def _solved(pattern: Atom, call: Atom, unknown: set[Atom]) -> Iterator[tuple[Atom, Form]]:
    for wanted, found in zip(pattern.arguments, call.arguments, strict=False):
        own = list(wanted.variables & unknown)
        if len(own) == 1 and (line := linear(wanted, own[0])) and line[0].rational:
            yield own[0], (found - line[1]) / line[0]
        elif own and len(wanted.atoms) == len(found.atoms) == 1:
            yield from _solved(wanted.atoms[0], found.atoms[0], unknown)


def oriented(left: Form, right: Form) -> Equation | None:
    is_rule = len(left.atoms) == 1 and left == left.atoms[0].form and left.atoms[0] not in right.all_atoms
    return (left.atoms[0], right) if is_rule else None


def is_free(part: Atom) -> bool:
    """Whether it holds no index of a sum around it."""
    return all(x.kind != "bound" for x in part.variables)


def calls_in(forms: Iterable[Form]) -> list[Atom]:
    found = (part for form in forms for part in form.all_atoms if part.kind == "call" and is_free(part))
    return list(dict.fromkeys(found))


def read(term: Term, values: Values) -> Form:
    return Reader(declared(term, values)).form(term)


def declared(term: Term, values: Values) -> Values:
    if unbound := sorted(term.variables - values.keys()):
        raise StepError(f"{unbound[0]} is neither a variable of the setting nor bound here")
    return values


def opened(proposition: Term, values: Values) -> tuple[Term, Values, list[tuple[str, Atom]], list[Fact]]:
    """What follows the leading quantifiers and conditions; its values; and those indices and conditions."""
    indices, guards = list[tuple[str, Atom]](), list[Fact]()
    while proposition.op in ("all", "each", "implies"):
        reader, args = Reader(values), proposition.args
        if proposition.op == "implies":
            facts = [x for part in _conjuncts(args[0]) for x in reader.facts(part)]
            guards += [*(need for need in reader.needs if isinstance(need, Fact)), *facts]
        else:
            index, inner = reader.binding(proposition)
            guards += in_range(index, *map(reader.form, args[2:])) if proposition.op == "each" else []
            values = inner.values
            indices.append((args[0].args[0], index))
        proposition = args[1]
    return proposition, values, indices, guards


def _conjuncts(proposition: Term) -> Sequence[Term]:
    return proposition.args if proposition.op == "and" else [proposition]


def pieces_of(
    proposition: Term, values: Values, indices: tuple = (), guards: tuple[Fact, ...] = ()
) -> Iterator[Piece]:
    body, values, more, conditions = opened(proposition, declared(proposition, values))
    indices, guards = (*indices, *more), (*guards, *conditions)
    if body.op == "and":
        for part in body.args:
            yield from pieces_of(part, values, indices, guards)
        return
    reader = Reader(values)
    facts = reader.facts(body)
    yield from (Piece(indices, guards, need) for need in reader.needs if not need.truth)
    sides = (reader.form(body.args[0]), reader.form(body.args[1])) if body.op == "eq" else None
    yield from (Piece(indices, guards, fact, sides, body) for fact in facts if not fact.truth)
