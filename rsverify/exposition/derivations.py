"""A certificate read forwards: from clauses that cannot hold to facts, each with what it follows from.

The kernel has one rule for a case split and for a lemma. A case that fails without the denial of the aim is
impossible, so it is read as a lemma: that the other case holds.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from rsverify.errors import LimitError
from rsverify.kernel import forms
from rsverify.kernel.certificates import Checked, Step
from rsverify.kernel.facts import Fact, normal
from rsverify.kernel.forms import Atom, Form, Function
from rsverify.provers.theorems import weakenings

BOUND = "#"
"""In the name of a variable that the proof brings in. No name of a statement has it."""
_MOST_VISITS = 5000


@dataclass(frozen=True)
class Values:
    """From the variables of a step to those of the statement."""

    outer: "Values | None" = None
    changes: tuple[tuple[Atom, Form], ...] = ()
    function: Function | None = None
    depth: int = 0
    """How many variables the proof has brought in."""

    def __call__(self, form: Form) -> Form:
        return _put(self, form) if self.outer else form

    def binding(self, variables: Sequence[Atom], stem: str = "") -> tuple[list[Atom], "Values"]:
        """New variables for these, which no value can capture."""
        stems = (stem or x.name.rstrip("0123456789") for x in variables)
        new = [forms.variable(f"{stem}{BOUND}{k}") for k, stem in enumerate(stems, self.depth)]
        changes = tuple((x, y.form) for x, y in zip(variables, new, strict=True))
        return new, Values(self, changes, None, self.depth + len(new))


@lru_cache(maxsize=1 << 12)
def _put(values: Values, form: Form) -> Form:
    inner = forms.replace(form, dict(values.changes), values.function)
    return values.outer(inner) if values.outer else inner


_UNCHANGED = Values()


@dataclass(frozen=True, eq=False)
class Derived:
    """`aim` holds by `step`, once the `lemmas` do; or it holds in each of the `cases`."""

    aim: Fact
    step: Step
    values: Values
    denial: frozenset[Fact]
    """The literals of the step's clause that deny the aim."""
    lemmas: tuple["Derived", ...] = ()
    cases: tuple[tuple[Fact, "Derived"], ...] = ()
    bound: tuple[Atom, ...] = ()
    guards: tuple[Fact, ...] = ()
    """It is shown for all values of `bound` that meet these. They are in the statement's variables."""
    parts: tuple["Derived", ...] = ()
    """The step of an induction, for each thing that it proves."""
    approach: "Derived | None" = None
    """The lemma of which the aim is the limit."""

    def shown(self, fact: Fact) -> Fact:
        return Fact(self.values(fact.form), fact.strict)

    @cached_property
    def fact(self) -> Fact:
        return self.shown(self.aim)

    @property
    def children(self) -> Iterator["Derived"]:
        yield from (*self.lemmas, *self.parts, *(branch for _, branch in self.cases))


class Deriver:
    def __init__(self, checked: Checked, cited: Iterable[frozenset] = ()) -> None:
        """The `cited` clauses are other claims' conclusions, whose proofs are told elsewhere."""
        self._steps: dict[frozenset, Step] = {}
        for step in checked.steps:
            self._steps.setdefault(step.clause, step)
        self._cited = set(cited)
        self._done: dict[tuple, Derived | None] = {}

    def derived(self, clause: frozenset, aim: Fact, values: Values = _UNCHANGED) -> Derived | None:
        """None if the clause does without the denial of the aim, so that the aim is in an impossible case."""
        denial = frozenset(clause & weakenings(aim.negated()))
        if denial and (clause, aim, values) not in self._done:
            if len(self._done) > _MOST_VISITS:
                raise LimitError("the proof is too long to tell")
            self._done[clause, aim, values] = self._read(Derived(aim, self._steps[clause], values, denial))
        return self._done[clause, aim, values] if denial else None

    def _read(self, leaf: Derived) -> Derived | None:
        rule, arguments, clause = leaf.step
        if clause in self._cited:
            return leaf
        if rule == "cases":
            return self._cases(leaf, *arguments)
        if rule == "instance":
            return self._instance(leaf, arguments[0], dict(arguments[1]), None)
        if rule == "function_instance":
            return self._instance(leaf, arguments[0], {}, arguments[1])
        if rule == "generalise":
            variables, facts, proof, user = arguments
            rest = self.derived(user, leaf.aim, leaf.values)
            if rest is None or proof & leaf.denial:
                return leaf
            return _after(self._for_all(variables, facts, proof, leaf.values), rest)
        if rule == "large":
            return self._limit(leaf, *arguments[:2])
        if rule == "induction":
            variables, measure, parts, _ = arguments
            bound, values = leaf.values.binding(variables)
            steps = (self._under(bound, facts, proof, values, [Fact(measure)]) for facts, proof in parts)
            return replace(leaf, parts=tuple(filter(None, steps)))
        return leaf

    def _cases(self, leaf: Derived, fact: Fact, if_so: frozenset, if_not: frozenset) -> Derived | None:
        so, otherwise = (self.derived(clause, leaf.aim, leaf.values) for clause in (if_so, if_not))
        if so and otherwise:
            return replace(leaf, cases=((fact, so), (fact.negated(), otherwise)))
        if so:
            return _after(self.derived(if_not, fact, leaf.values), so)
        return _after(self.derived(if_so, fact.negated(), leaf.values), otherwise) if otherwise else leaf

    def _limit(self, leaf: Derived, proof: frozenset, variable: Atom) -> Derived:
        """The aim is the limit of a fact that holds at every large value, which must be shown first."""
        facts = sorted(
            (x for x in proof if isinstance(x, Fact) and variable in x.variables), key=lambda x: x.form.key
        )
        if not facts or proof & leaf.denial:
            return leaf
        bound, inner = leaf.values.binding([variable], "M")
        lemma = self._under(bound, facts, proof, inner, [])
        return _after(lemma, replace(leaf, approach=lemma))

    def _instance(
        self, leaf: Derived, clause: frozenset, changes: Mapping[Atom, Form], function: Function | None
    ) -> Derived:
        denied = [
            literal
            for literal in clause
            if isinstance(literal, Fact) and normal(literal.replaced(changes, function)) in leaf.denial
        ]
        if len(denied) != 1:
            return leaf
        values = Values(leaf.values, tuple(changes.items()), function, leaf.values.depth)
        return self.derived(clause, denied[0].negated(), values) or leaf

    def _for_all(
        self, variables: Sequence[Atom], facts: Sequence[Fact], proof: frozenset, values: Values
    ) -> Derived | None:
        bound, inner = values.binding(variables)
        return self._under(bound, facts, proof, inner, [])

    def _under(
        self, bound: list[Atom], facts: Sequence[Fact], proof: frozenset, values: Values, more: list[Fact]
    ) -> Derived | None:
        """Of facts that never hold together any one fails where the others hold. The longest is the point."""
        denied = max(facts, key=lambda fact: (not is_wholeness(fact), len(fact.form.key)))
        found = self.derived(proof, denied.negated(), values)
        guards = (Fact(values(x.form), x.strict) for x in (*facts, *more) if x != denied)
        return found and replace(found, bound=tuple(bound), guards=tuple(guards))


def _after(lemma: Derived | None, rest: Derived) -> Derived:
    return replace(rest, lemmas=(lemma, *rest.lemmas)) if lemma else rest


def is_wholeness(fact: Fact) -> bool:
    return any(
        part.kind == "floor" and normal(fact) == normal(Fact(part.form - part.argument))
        for part in fact.form.atoms
    )
