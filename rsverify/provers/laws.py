"""Prove a goal about means and divergences from the few classical estimates that it needs."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from typing import TYPE_CHECKING

from rsverify.kernel.facts import Fact, normal
from rsverify.kernel.forms import ONE, Atom, Form, total
from rsverify.provers.averaging import in_logarithms
from rsverify.provers.divergences import add_distances
from rsverify.provers.estimates import estimates, plain_bounds
from rsverify.provers.factoring import parts
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.linear import contradiction
from rsverify.provers.outcomes import Estimate, Names, Outcomes
from rsverify.provers.points import Point
from rsverify.provers.regions import Region, Sample, region
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, from_powers, instance, split

if TYPE_CHECKING:
    from rsverify.provers.theories import Theory

_TURNS = ((0, 100), (1, 150), (2, 300), (3, 600), (4, 1500), (6, 6000))
"""The depth and the steps that each turn allows a lemma, and the goal once it has its estimates."""
_HALF = Fraction(1, 2)
_DRAWS, _HALVINGS = 120, 9
_MOST_CANDIDATES, _MOST_ESTIMATES, _MOST_PLANS, _MOST_CHECKS = 40, 3, 5, 8


def by_estimates(theory: "Theory", goal: Fact) -> Theorem | None:
    """A finished proof, for a goal that holds a sum of calls."""
    sums = [part for part in outermost(goal.form) if part.kind == "sum" and outermost(part.argument)]
    if not sums or theory.index is not None:
        return None
    # The search may be broken off at any step, so what it has done is kept.
    key, memory = ("estimates", goal, theory.supposed), theory.prover.memory
    if key not in memory:
        memory[key] = attempt(_Attempt, theory, goal, sums[0])
    found = memory[key] and memory[key].theorem()
    return found if found and found.clause <= theory.denying(goal).allowed else None


class _Attempt:
    def __init__(self, theory: "Theory", goal: Fact, model: Atom) -> None:
        self.space, self.stated, self.prover = Outcomes(theory, goal, model), goal, theory.prover
        self.goal = self.space.goal
        self._trials: list[tuple[int, int, Sequence[Estimate]]] = []
        self._result: Theorem | None = None
        self._is_busy = False
        self._lemmas: dict[Fact, Theorem] = {}
        self._plan()

    def _plan(self) -> None:
        space, plans = self.space, list[Sequence[Estimate]]([()])
        if not self._linear():
            add_distances(space)
            for versions in list(plain_bounds(space)):
                space.learn(next(filter(None, (self._hints([x], 1, 40) for x in versions)), {}))
        if not self._linear():
            plans = sorted(islice(self._plans(estimates(space)), _MOST_PLANS), key=self._unknowns)
        self._trials = [(*turn, plan) for turn in (_TURNS if space.weights else _TURNS[:3]) for plan in plans]

    def _unknowns(self, plan: Sequence[Estimate]) -> int:
        """A lemma that holds several sums in exponents or logarithms is slow to prove."""
        inside = (a for x in plan for lemma in x.lemmas for a in lemma.form.atoms if a.kind in ("exp", "log"))
        sums = {part for a in inside for part in outermost(a.argument) if part.kind == "sum"}
        return max(1, len(sums) - len(self.space.halves))

    def theorem(self) -> Theorem | None:
        """A side condition of the proof may lead back here."""
        while self._trials and not self._result and not self._is_busy:
            self._is_busy = True
            try:
                self._result = self._tried(*self._trials[0])
            finally:
                self._is_busy = False
            del self._trials[0]
        return self._result

    def _tried(self, depth: int, ticks: int, plan: Sequence[Estimate]) -> Theorem | None:
        if (hints := self._hints(plan, depth, ticks)) is None:
            return None
        facts = [self._in_logarithms(fact, hints) for fact in list(hints)]
        if (proof := self.prover.briefly(ticks, partial(self._from, facts, depth))) is None:
            return None
        theorem = attempt(self._finished, proof, hints)
        self._trials[1:] = [trial for trial in self._trials[1:] if trial[2] is not plan]
        return theorem

    def _in_logarithms(self, fact: Fact, hints: Hints) -> Fact:
        """A goal about logarithms follows more easily from the logarithms of an estimate's sides."""
        is_wanted = any(part.kind == "log" and outermost(part.argument) for part in self.goal.form.atoms)
        found = in_logarithms(self.space.theory, fact) if is_wanted else {}
        hints |= found
        return next(iter(found), fact)

    def _linear(self, *facts: Fact) -> Theorem | None:
        return self._squared_or_not(lambda goal: contradiction([goal.negated(), *self.space.facts, *facts]))

    def _squared_or_not(self, prove: Callable[[Fact], Theorem | None]) -> Theorem | None:
        """A bound by square roots is often plainer once both sides are squared."""
        form, strict = self.goal
        roots = (
            part for part in parts(form) if any(a.kind != "exp" and n == _HALF for a, n in part.ordered[0][0])
        )
        larger = total(part for part in roots if part.ordered[0][1] > 0)
        if larger and (proof := prove(squares := Fact(larger**2 - (larger - form) ** 2, strict))):
            return split(squares, from_powers(larger, larger - form, 2, strict), proof)
        return prove(self.goal)

    def _finished(self, proof: Theorem, hints: Hints) -> Theorem:
        theory = self.space.theory.given(hints=hints).denying(self.stated)
        return theory.closed(self.space.restored(self.stated, theory.closed(proof, [self.goal.negated()])))

    def _hints(self, plan: Sequence[Estimate], depth: int, ticks: int) -> Hints | None:
        """None unless every lemma is proved."""
        hints = Hints()
        for estimate in plan:
            for lemma in estimate.lemmas:
                search = partial(self.space.proof_at_outcome, lemma, depth)
                if (proof := self._lemmas.get(lemma) or self.prover.briefly(ticks, search)) is None:
                    return None
                self._lemmas[lemma] = proof
            hints[estimate.fact] = partial(estimate.proof, *map(self._lemmas.get, estimate.lemmas))
        return hints

    def _from(self, facts: list[Fact], depth: int) -> Theorem | None:
        """The goal from the estimates, with the sums taken as numbers."""
        search, form = partial(self._as_numbers, facts, depth), self.goal.form
        # With more terms or an absolute value, squaring makes the search longer.
        is_plain = len(form.terms) == 2 and all(part.kind != "abs" for part in form.atoms)
        return self._linear(*facts) or (self._squared_or_not(search) if is_plain else search(self.goal))

    def _as_numbers(self, facts: list[Fact], depth: int, goal: Fact) -> Theorem | None:
        centred, back = self._change_of_variables()
        goal, *facts = (fact.replaced(centred) for fact in (goal, *facts))
        stated = (set(outermost(fact.replaced(centred).form)) for fact in self.space.stated)
        own = {part for fact in (goal, *facts) for part in outermost(fact.form)}
        own = own.union(*(found for found in stated if found & own))
        others = (fact.replaced(centred) for fact in self.space.facts)
        facts += [fact for fact in others if set(outermost(fact.form)) <= own]
        where = region(facts, self.space.theory.where.integers)
        proof = self.prover.theorem(goal, where, depth)
        return proof and attempt(instance, proof, back)

    def _change_of_variables(self) -> tuple[dict[Atom, Form], dict[Atom, Form]]:
        """A variable for each covariance and for a relative entropy, if that shortens the goal."""
        space, forth, back = self.space, dict[Atom, Form](), dict[Atom, Form]()
        terms = {
            part: space.weighted(space.bodies[part])
            for part in outermost(self.goal.form)
            if part in space.bodies
        }
        for part, (w, body) in terms.items():
            means = [(f, mean.form) for mean, (v, f) in terms.items() if v == w != ONE and mean not in forth]
            products = (m * k for f, m in means for g, k in means if f * g == body and ONE not in (f, g))
            if (product := next(products, None)) is not None:
                (x,) = space.theory.new_variables(1, self.goal.form, *forth.values())
                forth[part], back[x] = x.form + product, part.form - product
        for part, other in space.halves:
            if part not in forth and {part, *other.atoms} <= terms.keys() - forth.keys():
                (x,) = space.theory.new_variables(1, self.goal.form, *forth.values())
                forth[part], back[x] = x.form + other, part.form - other
                break
        is_shorter = len(self.goal.replaced(forth).form.key) < len(self.goal.form.key)
        return (forth, back) if is_shorter else ({}, {})

    def _plans(self, found: list[Estimate]) -> Iterator[Sequence[Estimate]]:
        """Small sets of estimates that between them rule out every sampled way for the goal to fail."""
        known = set(map(normal, self.space.facts))
        found = [x for x in found if x.fact not in known]
        names = Names()
        named = [names.of(estimate.fact) for estimate in found]
        goal, facts = names.of(self.goal), [names.of(fact) for fact in self.space.facts]
        where = region((f for f in facts if Fact(-f.form) not in facts), self.space.theory.where.integers)
        failures = _failures(goal, where, {name.atoms[0] for name in names.values()})
        ruled_out = [{k for k, point in enumerate(failures) if point.breaks(fact)} for fact in named]
        useful = [place for place in range(len(found)) if ruled_out[place] or not failures][:_MOST_CANDIDATES]
        chosen, checks = list[set[int]](), _MOST_CHECKS
        if proof := self._linear(*(estimate.fact for estimate in found)):
            used = {x.fact: place for place, x in reversed(list(enumerate(found))) if proof.uses(x.fact)}
            chosen.append(set(used.values()))
            yield [found[place] for place in sorted(used.values())]
        for size in range(_MOST_ESTIMATES + 1):
            for places in combinations(useful, size):
                is_enough = len(set().union(*(ruled_out[place] for place in places))) == len(failures)
                if not is_enough or any(other and other <= set(places) for other in chosen):
                    continue
                # The failures that these estimates would let through may be too rare to have been drawn.
                left = where.given(goal.negated(), *(named[place] for place in places))
                checks -= 1
                if checks < 0 or (point := next(_drawn(left, _DRAWS // 6), None)) is None:
                    chosen.append(set(places))
                    yield [found[place] for place in places]
                    continue
                for place in (place for place in useful if point.breaks(named[place])):
                    ruled_out[place].add(len(failures))
                failures.append(point)


def _drawn(where: Region, count: int) -> Iterator[Point]:
    generator = random.Random(0)
    return (point for _ in range(count) if (point := where.draw(generator, 1.5)) is not None)


def _failures(goal: Fact, where: Region, others: set[Atom]) -> list[Point]:
    """Values of the sums at which the goal fails, some of them only just."""
    points, variables = list(_drawn(where, _DRAWS)), {*where.variables, *goal.variables, *others}
    good, bad = [x for x in points if x.meets(goal)], [x for x in points if x.breaks(goal)]
    close = []
    for place in range(_DRAWS // 3 if good and bad else 0):
        inside, outside = good[place % len(good)], bad[place % len(bad)]
        for _ in range(_HALVINGS):
            middle = Sample({x: ((inside[x] + outside[x]) / 2).mid() for x in variables}, place)
            inside, outside = (inside, middle) if middle.breaks(goal) else (middle, outside)
        close += [outside] * all(map(outside.meets, where.facts))
    return bad + close
