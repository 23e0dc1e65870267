"""One range of summation seen as a space of outcomes: what holds at each outcome, and what its sum says."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import combinations, product
from typing import TYPE_CHECKING, NamedTuple

from rsverify.kernel.facts import Fact, conditions, in_range, normal
from rsverify.kernel.forms import ONE, Atom, Form, derivative, exp, folded, log, replace, variable
from rsverify.provers.averaging import Mean, bounds_on, linked, summed
from rsverify.provers.fewer_variables import measured
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.regions import Region, region
from rsverify.provers.scopes import Hints, is_unwieldy
from rsverify.provers.theorems import Theorem, split, weakenings

if TYPE_CHECKING:
    from rsverify.provers.theories import Theory

_HOLE = variable("[hole]")


Guess = tuple[Form, Form]
"""A weight, and a form that may be at least 0 at each outcome."""


class Estimate(NamedTuple):
    """A fact about sums. `proof` gives it from `lemmas`, which hold at each outcome, and their proofs."""

    fact: Fact
    lemmas: tuple[Fact, ...]
    proof: Callable[..., Theorem]


class Names(dict[Atom, Form]):
    """A variable for each sum and call, so that facts about them can be sampled."""

    def of(self, fact: Fact) -> Fact:
        for part in outermost(fact.form):
            self.setdefault(part, variable(f"[sampled {len(self)}]").form)
        return fact.replaced(self)


def slope(form: Form, part: Atom) -> Form:
    """The derivative with respect to a call or a sum, that lies inside no other, where bases are positive."""
    names = Names()
    powers = {a: exp(a.arguments[1] * log(a.argument)) for a in form.atoms if a.kind == "power"}
    named = names.of(Fact(replace(form, powers))).form
    rate = derivative(named, names[part].atoms[0]) if part in names else ONE * 0
    return replace(rate, {name.atoms[0]: own.form for own, name in names.items()})


def opened(form: Form) -> list[Form]:
    """The form with each sign in turn for the absolute values that lie inside no sum."""
    size = next((part for part in form.atoms if part.kind == "abs"), None)
    if size is None:
        return [form]
    ways = (attempt(replace, form, {size: size.argument * side}) for side in (1, -1))
    return [found for way in ways if way is not None for found in opened(way)][:8]


class Outcomes:
    """The sums over one range that bear on a goal. A sum that a hypothesis fixes stands as its value."""

    def __init__(self, theory: "Theory", goal: Fact, model: Atom) -> None:
        self.theory, self.ends = theory, model.arguments[1:]
        (self.index,) = theory.new_variables(1, goal.form)
        self.values: dict[Atom, Form] = {}
        self.weights: list[Form] = []
        self.facts: list[Fact] = []
        """What is known of the sums and of the other numbers."""
        self._read_hypotheses(goal)
        self.goal = self.reduced(goal)
        stated = (part for fact in theory.where.facts for part in outermost(fact.form))
        inside = (
            a for part in (*linked(theory, goal), *stated) for a in part.form.all_atoms if self._is_own(a)
        )
        self.bodies = {part: self._body(part) for part in inside}
        self.weights = [
            w for w in self.weights if any(w.atoms[0] in b.all_atoms for b in self.bodies.values())
        ]
        self._within = theory.given(*in_range(self.index, *self.ends)).with_instances(
            [Fact(body) for body in self.bodies.values()]
        )
        self.known = [fact for fact in self._within.hints if self.index in fact.variables]
        """What is known at each outcome."""
        self.names = Names()
        means = ((x, self.total(w * f)) for w, f in self.terms if w != ONE for x in f.atoms if x.form == f)
        self.centres = [(x, mean) for x, mean in means if mean is not None and x.kind == "call"]
        """Random variables, each with a place from which a lemma may measure it."""

    def _is_own(self, part: Atom) -> bool:
        is_free = all(x.kind == "variable" for x in part.variables)
        return part.kind == "sum" and part.arguments[1:] == self.ends and is_free

    def _body(self, part: Atom) -> Form:
        return replace(part.argument, {part.index: self.index.form})

    def _read_hypotheses(self, goal: Fact) -> None:
        stated = [*self.theory.where.facts, *self.theory.hints]
        equations = [fact for fact in stated if not fact.strict and Fact(-fact.form) in stated]
        for equation in sorted(equations, key=lambda fact: (len(fact.form.key), fact.form.key)):
            form = self.reduced(equation).form
            for part in sorted(filter(self._is_own, form.atoms), key=lambda part: -len(part.key)):
                value = next(bounds_on(part, [Fact(form)]), None)
                if value is not None and (value == ONE or equation in self.theory.where.facts):
                    self._restate([equation, Fact(-equation.form)])
                    self.values[part], body = value, self._body(part)
                    if value == ONE and body.atoms and body == body.atoms[0].form:
                        self.weights += [body] * (body.atoms[0].kind == "call")
                    break
        valued = [fact for fact in conditions(goal.form) if isinstance(fact, Fact) and not is_unwieldy(fact)]
        supposed = dict.fromkeys([*self.theory.where.facts, *valued])
        self.facts = [fact for fact in self._restate(list(supposed)) if not fact.truth]
        self.stated = list(self.facts)

    def _restate(self, facts: Sequence[Fact]) -> list[Fact]:
        reduced = {fact: normal(self.reduced(fact)) for fact in facts}
        hints = {
            new: partial(self.rewritten, old, None, dict(self.values))
            for old, new in reduced.items()
            if new != normal(old) and not new.truth
        }
        self.theory = self.theory.given(hints=hints)  # type: ignore[arg-type]
        return list(reduced.values())  # type: ignore[arg-type]

    def reduced(self, fact: Fact) -> Fact:
        for part, value in self.values.items():
            fact = fact.replaced({part: value})
        return fact

    def rewritten(self, fact: Fact, proof: Theorem | None, values: dict[Atom, Form]) -> Theorem:
        """From a fact, and its proof unless it is supposed, to the fact with the values put in."""
        for part, value in values.items():
            if part in fact.form.all_atoms:
                step = Theorem("equals", fact.replaced({part: _HOLE.form}), _HOLE, part.form, value)
                proof, fact = split(fact, step, proof) if proof else step, fact.replaced({part: value})
        assert proof is not None
        return proof

    def add(self, body: Form) -> None:
        """Bring in a sum that the goal does not speak of."""
        self.bodies |= {part: self._body(part) for part in self._raw(body).atoms if self._is_own(part)}

    def learn(self, hints: Hints) -> None:
        self.theory, self.facts = self.theory.given(hints=hints), [*self.facts, *hints]
        for name in ("inner", "_sampled"):
            self.__dict__.pop(name, None)

    @cached_property
    def inner(self) -> "Theory":
        """The theory at one outcome."""
        inner = self._within.given(hints=self.theory.hints)
        inner.index = self.index
        return inner

    def _raw(self, body: Form) -> Form:
        return folded("sum", body, self.index, *self.ends)

    def total(self, body: Form) -> Form | None:
        """The sum, unless it speaks of sums that have no bearing on the goal."""
        found = attempt(lambda: self.reduced(Fact(self._raw(body))).form)
        return None if found is None or set(filter(self._is_own, found.atoms)) - self.bodies.keys() else found

    def weighted(self, body: Form) -> tuple[Form, Form]:
        """The weight, which is 1 if there is none, and what it multiplies."""
        for weight in self.weights:
            if weight.atoms[0] not in (rest := body / weight).all_atoms:
                return weight, rest
        return ONE, body

    @property
    def terms(self) -> list[Guess]:
        """The weight and the rest of each body."""
        return [(w, f) for w, f in map(self.weighted, self.bodies.values()) if f != ONE]

    @property
    def centred(self) -> list[Guess]:
        means = ((w, f, self.total(w * f)) for w, f in self.terms if w != ONE)
        return [(w, f - mean) for w, f, mean in means if mean is not None]

    def corners(self, form: Form) -> list[Form]:
        """Its values where each random variable is at a bound."""
        calls = self.calls(form)[:3]
        corners = (dict(zip(calls, ends, strict=True)) for ends in product(*map(self.range_of, calls)))
        values = (attempt(replace, form, corner) for corner in corners)
        return [value for value in values if value is not None and self.index not in value.variables]

    def calls(self, form: Form) -> list[Atom]:
        """The random variables in a form."""
        return [x for x in outermost(form) if self.index in x.variables and x.form not in self.weights]

    def bounds(self, call: Atom) -> list[Form]:
        facts = [Fact(form) for fact in self.known for form in opened(fact.form)]
        return list(dict.fromkeys(bounds_on(call, facts)))

    def range_of(self, call: Atom) -> list[Form]:
        """The bounds that are the same at every outcome."""
        return [bound for bound in self.bounds(call) if self.index not in bound.variables]

    def proof_at_outcome(self, lemma: Fact, depth: int) -> Theorem | None:
        own = set(outermost(lemma.form))
        facts = [*self.known, *(fact for fact in self.facts if set(outermost(fact.form)) <= own)]
        where = region(facts, self.theory.where.integers)
        return measured(self.theory.prover, lemma, where, [*self.centres, *self.halves], depth)

    @property
    def halves(self) -> list[tuple[Atom, Form]]:
        """The sums of p log(p) and p log(q), of which only the difference matters."""
        logs = [part for part, body in self.bodies.items() if any(a.kind == "log" for a in body.atoms)]
        return [(first, second.form) for first, second in combinations(logs, 2)]

    @cached_property
    def _sampled(self) -> Region:
        facts = [self.names.of(fact) for fact in (*self.facts, *self.known)]
        return region((f for f in facts if Fact(-f.form) not in facts), self.theory.where.integers)

    def values_of(self, form: Form) -> list:
        named = self.names.of(Fact(form)).form
        return [point.value(named) for point in self._sampled.samples()]

    def seems_true(self, lemma: Fact) -> bool:
        values = self.values_of(lemma.form)
        return not any(x < 0 for x in values) and (not values or any(x.is_finite() for x in values))

    def estimate(self, weight: Form, lemma: Fact) -> Estimate | None:
        """What the lemma says of the sums, if it passes for true and that is of use."""
        if lemma.form.rational is not None or not self.seems_true(lemma):
            return None
        if (form := self.total(weight * lemma.form)) is None or form.rational is not None:
            return None
        if not self.has_value(lemma.form):
            return None
        return Estimate(Fact(form.primitive, lemma.strict), (lemma,), partial(self.summed, weight, lemma))

    def has_value(self, form: Form) -> bool:
        """Whether that is plain, as far as it does not depend on the outcome."""
        needs = (need for need in conditions(form) if self.index not in need.variables)
        return all(self._is_evident(need) for need in needs if isinstance(need, Fact))

    def _is_evident(self, need: Fact) -> bool:
        if any(need in weakenings(fact) for fact in self.facts) or need in self.theory.allowed:
            return True
        return self._sampled.box.enclose(self.names.of(need).form).exceeds_zero(need.strict)

    def summed(self, weight: Form, lemma: Fact, proof: Theorem, *supposed: Fact) -> Theorem:
        mean = Mean(self.index, *self.ends, weight)  # type: ignore[call-arg]
        raw = Fact(mean.of(lemma.form), lemma.strict)
        return self.rewritten(raw, summed(self.inner.given(*supposed), mean, lemma, proof, raw), self.values)

    def restored(self, goal: Fact, proof: Theorem) -> Theorem:
        """From a proof of the goal with the values put in, one of the goal."""
        steps = []
        for part, value in self.values.items():
            if part in goal.form.all_atoms:
                step = Theorem("equals", goal.replaced({part: _HOLE.form}), _HOLE, value, part.form)
                steps.append((goal := goal.replaced({part: value}), step))
        for fact, step in reversed(steps):
            proof = split(fact, step, proof)
        return proof
