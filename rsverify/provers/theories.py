"""Goals under quantified hypotheses: gather facts about the calls and sums, then take them as numbers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import permutations

from rsverify.kernel.facts import FALSE, Fact, Never, nonzero, normal
from rsverify.kernel.forms import ZERO, Atom, Form, fresh
from rsverify.provers.averaging import averages, logarithmic_forms
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.laws import by_estimates
from rsverify.provers.linear import contradiction
from rsverify.provers.matching import calls_in, instances, used
from rsverify.provers.regions import Region, by_name, region
from rsverify.provers.scopes import Hints, Scope, size_in
from rsverify.provers.theorems import NotShownError, Theorem, instance

_ROUNDS = 5
_MOST_FACTS = 120
_TICKS = 400
"""For one try at the numbers, at depth 0. With many facts, even a shallow search can be long."""
_SIDE_DEPTH = 2
"""For what a proof needs on the way, such as a logarithm's having a value."""


class Theory(Scope):
    """A scope that can use and prove quantified literals. Its hints are the facts gathered so far."""

    def new_variables(self, count: int, *others: Form) -> list[Atom]:
        taken = {x for item in (*self.supposed, *self.hints, *others) for x in item.variables}
        found: list[Atom] = []
        for _ in range(count):
            found.append(fresh({*taken, *found}))
        return found

    def generalised(self, literal: Never, user: Theorem) -> Theorem:
        variables, facts = literal.opened(
            x for item in (*self.supposed, *user.clause) for x in item.variables
        )
        *guards, last = sorted(facts, key=lambda fact: (bool(outermost(fact.form)), len(fact.form.key))) or [
            FALSE.negated()
        ]
        proof = self.given(*guards).shown(last.negated(), _SIDE_DEPTH) or self.given(*facts).shown(
            FALSE, _SIDE_DEPTH
        )
        if proof is None:
            raise NotShownError(literal)
        return Theorem("generalise", variables, facts, proof, user)

    def candidates(self, literal: Fact, depths: Sequence[int]) -> Iterator[tuple[Fact, Theorem | None]]:
        yield from super().candidates(literal, ())
        if depths and outermost(literal.form):
            size = size_in(literal)
            for fact in (Fact(size, True), Fact(-size, True)) if size else (literal,):
                yield fact, self.from_near_facts(fact, 0)
            if literal not in (under_way := self.prover.memory.setdefault("side conditions", set())):
                under_way.add(literal)
                try:
                    theorem = self.shown(literal, _SIDE_DEPTH)
                finally:
                    under_way.remove(literal)
                yield literal, theorem
        yield from super().candidates(literal, depths)

    def from_near_facts(self, goal: Fact, depth: int) -> Theorem | None:
        """A finished proof from the facts that speak of no other call or sum. It is often remembered."""
        own = set(outermost(goal.form))
        near = (fact for fact in (*self.where.facts, *self.hints) if set(outermost(fact.form)) <= own)
        theorem = self.prover.theorem(goal, region(near, self.where.integers), depth)
        return theorem and attempt(self.closed, theorem, [goal.negated()])

    def shown(self, goal: Fact, depth: int) -> Theorem | None:
        """A finished proof of the goal."""
        key = ("shown", goal, self.supposed, tuple(self.hints))
        if key in self.prover.memory and (self.prover.memory[key][1] or self.prover.memory[key][0] >= depth):
            return self.prover.memory[key][1]
        self.prover.memory[key] = (depth, None)
        try:
            theorem = self.quickly(goal) or attempt(self._by_signs, goal, depth)
        except BaseException:
            del self.prover.memory[key]
            raise
        self.prover.memory[key] = (depth, theorem)
        return theorem

    def _by_signs(self, goal: Fact, depth: int) -> Theorem:
        """Which way an exponential runs depends on the sign of its rate, so that is settled first."""
        aim = self.denying(goal)
        for x in by_name(self.where.variables):
            signs = [Fact(x.form, True), Fact(-x.form, True)]
            if normal(nonzero(x.form)) in self.allowed and self.allowed.isdisjoint(signs):
                return aim.covered([([sign], lambda inner: inner._by_signs(goal, depth)) for sign in signs])  # type: ignore[attr-defined]
        theorem = self.with_instances([goal])._with_numbers(goal, depth)
        if theorem is None:
            raise NotShownError
        return theorem

    def _with_numbers(self, goal: Fact, depth: int) -> Theorem | None:
        def from_facts(theory: Theory, facts: Sequence[Fact], level: int) -> Theorem | None:
            if level < 0:
                known = [fact for fact in self.supposed if isinstance(fact, Fact)]
                theorem = contradiction([goal.negated(), *known, *facts])
            else:
                search = partial(self._by_gap, goal, self.where.given(*facts), level)
                theorem = self.prover.briefly(_TICKS * 3 ** max(depth, level), search)
            return theorem and attempt(theory.denying(goal).closed, theorem)

        # Facts about sums are many and hard to use, so they come in only where they are needed.
        own = {part for fact in (goal, *self.where.facts) for part in outermost(fact.form)}
        near = [
            f for f in self.hints if all(part.kind == "call" or part in own for part in outermost(f.form))
        ]
        if (
            theorem := from_facts(self, list(self.hints), -1)
            or by_estimates(self, goal)
            or from_facts(self, near, 0)
        ):
            return theorem
        nearest = [fact for fact in near if set(outermost(fact.form)) <= own]
        if depth >= 0 and (theorem := from_facts(self, nearest, depth + 3)):
            return theorem
        if depth < 0:
            return None
        averaged = self.given(hints=averages(self, goal, depth))
        linearised = averaged.given(hints=logarithmic_forms(averaged))
        if theorem := from_facts(linearised, list(linearised.hints), -1):
            return theorem
        equations = [f for f in averaged.hints if f.strict or normal(Fact(-f.form)) in averaged.hints]
        choices = dict.fromkeys(map(tuple, (near, equations, averaged.hints)))
        trials = (from_facts(averaged, facts, level) for level in range(depth + 1) for facts in choices)
        return next(filter(None, trials), None)

    def _by_gap(self, goal: Fact, where: Region, depth: int) -> Theorem | None:
        """Of two calls in exponents, the larger is written as the smaller plus a gap, which factors out."""
        calls = {x for part in goal.form.atoms if part.kind == "exp" for x in outermost(part.argument)}
        for large, small in permutations(by_name(calls), 2):
            if Fact(large.form - small.form) in where.facts and large not in small.form.all_atoms:
                (gap,) = self.new_variables(1, goal.form, *(fact.form for fact in where.facts))
                moved = {large: small.form + gap.form}
                theorem = self.prover.theorem(goal.replaced(moved), where.replaced(moved), depth)
                return theorem and attempt(instance, theorem, {gap: large.form - small.form})
        return self.prover.theorem(goal, where, depth)

    def with_instances(self, seeds: Sequence[Fact]) -> "Theory":
        """With the instances that speak of calls in the seeds or the facts, and of calls that those bring."""
        theory, done = self, set()
        for _ in range(_ROUNDS):
            calls, found = calls_in([*seeds, *self.where.facts, *theory.hints]), Hints()
            for hypothesis in (item for item in self.supposed if isinstance(item, Never)):
                for values in instances(hypothesis, calls, self.prover.memory.get(hypothesis, ())):
                    if (hypothesis, values) not in done and (
                        new := attempt(theory._instance, hypothesis, values)
                    ):
                        done.add((hypothesis, values))
                        found |= {fact: proof for fact, proof in new.items() if fact not in theory.hints}
            if not found or len(theory.hints) > _MOST_FACTS:
                break
            theory = theory.given(hints=found)
        return theory

    def _instance(self, hypothesis: Never, values: tuple[Form, ...]) -> Hints:
        """The one fact that an instance gives once its conditions are seen to hold."""
        *conditions, denial = _facts_at(hypothesis, values)
        fact = Fact(-denial.form, not denial.strict)
        if fact in self.hints or not all(map(self._is_met, conditions)):
            return {}
        return {fact: partial(used, hypothesis, values)}

    def _is_met(self, condition: Fact) -> bool:
        own = set(outermost(condition.form))
        where = self.where.given(*(fact for fact in self.hints if own and set(outermost(fact.form)) <= own))
        key = ("met", condition, where)
        if key not in self.prover.memory:
            self.prover.memory[key] = Scope.of(self.prover, where, FALSE, {}).quickly(condition) is not None
        return self.prover.memory[key]


@lru_cache(maxsize=1 << 12)
def _facts_at(hypothesis: Never, values: tuple[Form, ...]) -> list[Fact]:
    """The fact with the most calls comes last, since it is the one that the hypothesis denies."""
    facts = hypothesis.at(values) or [Fact(ZERO)]
    return sorted(facts, key=lambda fact: (len(calls_in([fact])), len(fact.form.key), fact.form.key))
