"""Prove several goals together, by induction on a whole number that their calls depend on."""

from collections.abc import Sequence
from functools import partial

from rsverify.kernel.facts import Fact, Never
from rsverify.kernel.forms import Atom
from rsverify.kernel.rules import smaller_cases
from rsverify.provers.goals import attempt
from rsverify.provers.matching import calls_in
from rsverify.provers.regions import by_name, region
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, split
from rsverify.provers.theories import Theory


def by_induction(theory: Theory, goals: Sequence[Fact], depth: int) -> dict[Fact, Theorem]:
    """As many of the goals as carry one induction between them. The step may use the theory's hints."""
    fixed = {x for item in theory.supposed if isinstance(item, Never) for x in item.variables}
    arguments = (u for call in calls_in(goals) for u in call.arguments)
    variables = by_name({x for u in arguments for x in u.variables if x.form == u} - fixed)
    counters = (n for n in variables if n in theory.where.integers)
    return next(filter(None, (attempt(_on, theory, goals, variables, n, depth) for n in counters)), {})


def _on(
    theory: Theory, goals: Sequence[Fact], variables: list[Atom], n: Atom, depth: int
) -> dict[Fact, Theorem]:
    """The goals are shown from n = 0 on, even if they are only stated from 1 on."""
    start = Fact(n.form - 1)
    kept = [item for item in theory.supposed if item != start]
    varying = [item for item in kept if isinstance(item, Fact) and not item.variables.isdisjoint(variables)]
    where = region(
        [*(fact for fact in theory.where.facts if fact != start), Fact(n.form)], theory.where.integers
    )
    general = Theory(theory.prover, where, [*kept, Fact(n.form)], {})
    base = in_turn(general.given(start.negated()), goals, depth)
    steps: dict[Fact, Theorem] = base
    parts: dict[Fact, list[Fact]] = {}
    while parts.keys() != steps.keys():
        parts = {goal: [*varying, goal.negated()] for goal in goals if goal in steps}
        hypotheses = [smaller_cases(variables, n.form, facts) for facts in parts.values()]
        theory.prover.memory.update(dict.fromkeys(hypotheses, tuple(x.form for x in variables)))
        stepping = Theory(
            theory.prover, where.given(start), [*general.supposed, start, *hypotheses], theory.hints
        )
        # A proof stands while the hypotheses that it uses do.
        standing = {
            goal: proof
            for goal, proof in steps.items()
            if steps is not base and proof.clause <= stepping.denying(goal).allowed
        }
        steps = in_turn(stepping, list(parts), depth, standing)
    together = [(facts, split(start, steps[goal], base[goal])) for goal, facts in parts.items()]
    return {
        goal: theory.closed(Theorem("induction", variables, n.form, together, place), [goal.negated()])
        for place, goal in enumerate(parts)
    }


def in_turn(
    theory: Theory, goals: Sequence[Fact], depth: int, known: dict[Fact, Theorem] | None = None
) -> dict[Fact, Theorem]:
    """The goals that can be proved, each with the help of those before it. The easy ones go first."""
    proved = dict(known or {})
    for level in range(depth + 1):
        for goal in goals:
            if goal not in proved and (theorem := theory.given(hints=as_hints(proved)).shown(goal, level)):
                proved[goal] = theorem
    return proved


def as_hints(proved: dict[Fact, Theorem]) -> Hints:
    return {fact: partial(proved.__getitem__, fact) for fact in proved}
