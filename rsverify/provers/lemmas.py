"""Use a statement that has been proved: replay its proof, specialise it, and show its hypotheses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

from rsverify.kernel.certificates import Checked
from rsverify.kernel.facts import Fact, in_range
from rsverify.kernel.forms import ONE, Atom, Form, Function, atom, folded, merged, term, variable
from rsverify.kernel.statements import Goal
from rsverify.provers.goals import attempt
from rsverify.provers.patterns import Choice, Formula, choices, form_of, told_choice
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, combine, instance, split
from rsverify.provers.theories import Theory
from rsverify.terms import Term
from rsverify.terms.term import REALS

_MOST_TRIED, _MOST_KEPT = 12, 4
_TICKS = 2000
"""For the hypotheses of one instance."""


@dataclass(frozen=True, eq=False)
class Lemma:
    checked: Checked

    @cached_property
    def conclusions(self) -> list[tuple[Goal, Theorem]]:
        theorems: dict[frozenset, Theorem] = {}

        def rebuilt(argument: Any) -> Any:
            if isinstance(argument, frozenset):
                return theorems[argument]
            return list(map(rebuilt, argument)) if type(argument) in (list, tuple) else argument

        for rule, arguments, clause in self.checked.steps:
            if clause not in theorems:
                theorems[clause] = Theorem(rule, *rebuilt(arguments))
        return [
            (goal, theorems[self.checked.steps[place].clause])
            for goal, place in self.checked.proofs
            if goal.source.op not in REALS and goal.source.op != "defined"
        ]

    def is_used_in(self, proof: Checked) -> bool:
        clauses = {step.clause for step in proof.steps}
        return any(theorem.clause in clauses for _, theorem in self.conclusions)


@dataclass(frozen=True)
class Use:
    """A lemma on offer for the comparison `place`, or for any, with such values as have been told."""

    lemma: Lemma
    place: Term | None = None
    values: Mapping[str, Term | Formula] = field(default_factory=dict)


def helped(uses: Sequence[Use], theory: Theory, goal: Goal) -> Theory:
    """With the instances that speak of what the goal does, and whose hypotheses can be shown."""
    hints = Hints()
    for use in uses:
        if use.place in (None, goal.source):
            found = filter(None, (_hints(use, each, theory, goal) for each in _likely(use, goal)))
            for more in islice(found, _MOST_KEPT):
                hints |= more
    return theory.given(hints=hints) if hints else theory


def _likely(use: Use, goal: Goal) -> list[Choice]:
    """First those that bring in the least that the goal does not hold."""
    sources = list(dict.fromkeys(own.source for own, _ in use.lemma.conclusions))
    told = attempt(told_choice, use.values) or Choice({}, {})
    ranks: dict[tuple[Form, ...], tuple[float, int, Choice]] = {}
    for choice in choices(sources, goal.source, told):
        facts = [attempt(_at, own.fact, choice) for own, _ in use.lemma.conclusions]
        forms = tuple(fact.form for fact in facts if fact and fact.truth is None)
        inner = attempt(form_of, choice.within.args[1]) if choice.within else None
        wanted = _features(goal.fact.form if inner is None else inner)
        held = set().union(*map(_features, forms))
        if forms and forms not in ranks and (held & wanted or use.values):
            ranks[forms] = (-len(held & wanted) / len(held), len(ranks), choice)
    return [choice for *_, choice in sorted(ranks.values())[:_MOST_TRIED]]


def _features(form: Form) -> set:
    return {*form.terms, *(part for part in form.all_atoms if part.kind != "bound")}


def _changes(choice: Choice) -> Iterator[dict[Atom, Form] | Function]:
    """The lemma's names are first set apart, since the values may hold the same ones."""
    values = {variable(name): value for name, value in choice.values.items()}
    if not choice.functions:
        yield values
        return
    apart = {x: variable(f"{x.name} of the lemma") for x in values}
    yield {x: y.form for x, y in apart.items()}
    for name, parameters, _ in choice.functions.values():
        call = atom("call", *(x.form for x in parameters), name=f"{name} of the lemma")
        yield Function(name, parameters, call.form)
    yield from (each._replace(name=f"{each.name} of the lemma") for each in choice.functions.values())
    yield {apart[x]: value for x, value in values.items()}


def _at(fact: Fact, choice: Choice) -> Fact:
    for change in _changes(choice):
        fact = fact.replaced(change) if isinstance(change, dict) else fact.replaced({}, change)
    return fact


def _specialised(theorem: Theorem, choice: Choice) -> Theorem:
    for change in _changes(choice):
        is_function = isinstance(change, Function)
        theorem = Theorem("function_instance", theorem, change) if is_function else instance(theorem, change)  # type: ignore[arg-type]
    return theorem


def _hints(use: Use, choice: Choice, theory: Theory, goal: Goal) -> Hints:
    found = Hints()
    for own, theorem in use.lemma.conclusions:
        work = partial(attempt, _shown, own.fact, theorem, choice, theory, goal.fact.form)
        more: Hints | None = theory.prover.briefly(_TICKS, work)
        found |= more or {}
    return found


def _shown(general: Fact, theorem: Theorem, choice: Choice, theory: Theory, aim: Form) -> Hints:
    """One conclusion, and its multiples that the aim may need; summed, if it was found inside a sum."""
    fact, inner, span = _at(general, choice), theory, []
    if choice.within is not None:
        index = variable(choice.within.args[0].args[0])
        aim, low, high = map(form_of, choice.within.args[1:])
        inner = theory.given(*(span := in_range(index, low, high))).with_instances([Fact(aim)])
    proof = inner.closed(_specialised(theorem, choice), [fact.negated()])
    found = Hints()
    for weight in _multipliers(fact.form, aim):
        is_strict = fact.strict and weight == ONE and not span
        multiple = Fact(fact.form * weight, is_strict)
        product = partial(combine, [multiple.negated()], [Fact(weight, weight == ONE), fact])
        each = proof if multiple == fact else split(fact, product(), proof)
        if (closed := attempt(inner.closed, each, [multiple.negated()])) is None:
            continue
        if span:
            termwise = Theorem("termwise", multiple.form, index, low, high, [])
            closed = Theorem("generalise", [index], [*span, multiple.negated()], closed, termwise)
            multiple = Fact(folded("sum", multiple.form, index, low, high))
        found[multiple] = partial(_same, closed)
    return found


def _same(theorem: Theorem) -> Theorem:
    return theorem


def _multipliers(form: Form, aim: Form) -> list[Form]:
    """1, and what multiplies in the aim the term of the form that is hardest to come by."""
    key = max(form.terms, key=lambda monomial: sum(len(part.key) for part, _ in monomial), default=())
    inverse = tuple((part, -n) for part, n in key)
    parts = [
        term(merged(monomial, inverse), abs(c))
        for monomial, c in aim.ordered
        if key and {part for part, _ in key} <= {part for part, _ in monomial}
    ]
    whole = aim.grouped(lambda part: part in dict(key)).get(key) if key else None
    signed = [*parts[:3], *([whole] if whole else [])]
    return list(
        dict.fromkeys([ONE, *(u.primitive * s for u in signed if u.rational is None for s in (1, -1))])
    )
