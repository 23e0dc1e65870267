"""What a step may give as a reason: an earlier line, a multiple of one, or a lemma at chosen values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rsverify.deduction.pieces import Offer, Piece, StepError, calls_in, declared, oriented, read
from rsverify.kernel import forms
from rsverify.kernel.facts import Fact, equation, normal
from rsverify.kernel.forms import Atom, Form, Function, variable
from rsverify.kernel.statements import Goal, Reader, Values
from rsverify.provers.goals import attempt
from rsverify.provers.scopes import size_in
from rsverify.provers.theorems import Theorem, instance
from rsverify.terms.notation import Expr, term_of
from rsverify.terms.term import Term


class Place(NamedTuple):
    """Where a reason is used: the names in sight, the facts to refute, and their nameless variables."""

    values: Values
    facts: Sequence[Fact]
    nameless: Sequence[Atom]


class Reason(ABC):
    @abstractmethod
    def offers(self, place: Place) -> Iterator[Offer]: ...

    def __mul__(self, factor: Any) -> "Reason":
        """Both sides times a factor, which must not be negative unless they are equal."""
        return _Multiple(self, term_of(factor))


@dataclass(frozen=True, eq=False)
class Known(Reason):
    """An index takes the value given to `at`, or else that of its name, or else is matched with the goal."""

    pieces: Sequence[Piece]
    told: Mapping[str, Term] = field(default_factory=dict)

    def at(self, **values: Any) -> "Known":
        if unknown := values.keys() - {name for piece in self.pieces for name, _ in piece.indices}:
            raise StepError(f"the line has no index {min(unknown)}")
        return replace(self, told={**self.told, **{name: term_of(x) for name, x in values.items()}})

    def offers(self, place: Place) -> Iterator[Offer]:
        calls = calls_in(fact.form for fact in place.facts)
        for piece in self.pieces:
            if isinstance(piece.literal, Fact):
                told = {
                    x: read(self.told[name], place.values) for name, x in piece.indices if name in self.told
                }
                named = {x: place.values[name] for name, x in piece.indices if name in place.values} | told
                rest = [x for x in piece.variables if x not in named]
                sure = [named | {x: y.form for x, y in zip(rest, place.nameless, strict=False)}]
                sure += piece.matches(calls, named) if rest else ()
                guessed = (
                    named | values for values in piece.matches(calls, told) if not told or place.nameless
                )
                seen = list[dict[Atom, Form]]()
                for values in (*sure, *guessed):
                    if len(values) == len(piece.variables) and values not in seen:
                        seen.append(values)
                        if offer := attempt(lambda: piece.at(values, is_guessed=values not in sure)):  # noqa: B023
                            yield offer


@dataclass(frozen=True, eq=False)
class _Multiple(Reason):
    reason: Reason
    factor: Term

    def offers(self, place: Place) -> Iterator[Offer]:
        offers, factor = list(self.reason.offers(place)), read(self.factor, place.values)
        facts = {normal(offer.fact) for offer in offers}
        for offer in offers:
            yield replace(offer, equation=None)
            if size_in(offer.fact) is not None:
                continue  # It only says that a divisor is not 0, and its multiples cost a search.
            fact, product = offer.fact, Fact(offer.fact.form * factor)
            if not fact.strict and facts.issuperset(map(normal, equation(fact.form))):
                yield Offer(
                    product, Theorem("combination", [[(product.negated(), 1)]], [(fact.form, factor)])
                )
                continue
            for strict in {False, fact.strict}:
                product = Fact(product.form, strict)
                factors = [(fact, 1), (Fact(factor, strict), 1)]
                yield Offer(
                    product, Theorem("combination", [[(product.negated(), 1)], factors], []), None, strict
                )


@dataclass(frozen=True, eq=False)
class Applied(Reason):
    """A proved statement with values for its variables, and `(index, ..., formula)` for its functions.

    Whatever is not given stands for itself.
    """

    proofs: Callable[[], Sequence[tuple[Goal, Theorem]]]
    """Called at first use, so that importing a paper proves nothing."""
    told: Mapping[str, Any]

    def offers(self, place: Place) -> Iterator[Offer]:
        functions = [
            _function(name, x, place.values) for name, x in self.told.items() if isinstance(x, tuple)
        ]
        told = {
            name: read(term_of(x), place.values) for name, x in self.told.items() if not isinstance(x, tuple)
        }
        for goal, theorem in self.proofs():
            own = {x for literal in (*theorem.clause, goal.fact) for x in literal.variables}
            values = {
                x: told.get(x.name, place.values.get(x.name, x.form))
                for x in sorted(own, key=lambda x: x.key)
            }
            is_equation = goal.source.op == "eq"
            names: dict = {name: variable(name).form for name in goal.source.variables}
            sides = [Reader(names).form(side) for side in goal.source.args] if is_equation else []
            # The functions are renamed first, since a value may call another function of the same name.
            steps: list[Any] = [*map(_renaming, functions), values, *functions]
            for step in steps:
                theorem = instance(theorem, step) if isinstance(step, dict) else _with(theorem, step)
                change = (step, None) if isinstance(step, dict) else ({}, step)
                goal = goal._replace(fact=goal.fact.replaced(*change))
                sides = [forms.replace(side, *change) for side in sides]
            yield Offer(goal.fact, theorem, oriented(*sides) if sides else None)


def _function(name: str, given: tuple[Any, ...], values: Values) -> Function:
    *indices, body = given
    parameters = tuple(variable(f"[{place}]") for place in range(len(indices)))
    names = {index.term.args[0]: x.form for index, x in zip(indices, parameters, strict=True)}
    return Function(f"[{name}]", parameters, read(term_of(body), {**values, **names}))


def _renaming(function: Function) -> Function:
    call = forms.atom("call", *(x.form for x in function.parameters), name=function.name)
    return Function(function.name[1:-1], function.parameters, call.form)


def _with(theorem: Theorem, function: Function) -> Theorem:
    facts = (fact for item in theorem.clause for fact in ([item] if isinstance(item, Fact) else item.facts))
    is_called = any(function.is_called_by(part) for fact in facts for part in fact.form.all_atoms)
    return Theorem("function_instance", theorem, function) if is_called else theorem


@dataclass(frozen=True, eq=False)
class Peeled(Reason):
    """A sum or a product is its last (or first) term joined to the rest, or is 0 or 1 if it is empty."""

    fold: Expr
    last: bool = True

    def offers(self, place: Place) -> Iterator[Offer]:
        kind, (body, index, low, high) = self.fold.term.op, _opened(self.fold, place.values)
        whole = forms.folded(kind, body, index, low, high)
        one = forms.replace(body, {index: high if self.last else low})
        rest = forms.folded(kind, body, index, *((low, high - 1) if self.last else (low + 1, high)))
        joined, nothing = (rest + one, forms.ZERO) if kind == "sum" else (rest * one, forms.ONE)
        for rule, more, value in (("peel", [self.last], joined), ("empty", [], nothing)):
            for half, above in zip(equation(whole - value), (False, True), strict=True):
                theorem = Theorem(rule, kind, body, index, low, high, *more, above)
                yield Offer(half, theorem, oriented(whole, value))


@dataclass(frozen=True, eq=False)
class Termwise(Reason):
    """A sum with no negative term is at least 0, or at least its term at `chosen`."""

    fold: Expr
    chosen: Any = None

    def offers(self, place: Place) -> Iterator[Offer]:
        body, index, low, high = _opened(self.fold, place.values)
        chosen = [] if self.chosen is None else [read(term_of(self.chosen), place.values)]
        least = forms.total(forms.replace(body, {index: value}) for value in chosen)
        fact = Fact(forms.folded("sum", body, index, low, high) - least)
        yield Offer(fact, Theorem("termwise", body, index, low, high, chosen))


def _opened(fold: Expr, values: Values) -> tuple[Form, Atom, Form, Form]:
    reader, (_, body, low, high) = Reader(declared(fold.term, values)), fold.term.args
    index, inner = reader.binding(fold.term)
    return inner.form(body), index, reader.form(low), reader.form(high)
