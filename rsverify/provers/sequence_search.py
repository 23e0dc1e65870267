"""Look for counterexamples to statements with sums, products, sequences and distributions.

Each round draws a recipe that meets the hypotheses by construction, and climbs on the slack in floats. What
seems to fail is built again in rationals, checked with Arb, and made small and simple.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from contextlib import suppress

from rsverify.errors import LimitError
from rsverify.provers.goals import OutOfTimeError
from rsverify.provers.moves import drawn, moved
from rsverify.provers.quick_values import constants
from rsverify.provers.recipes import drawn_plan, recursive
from rsverify.provers.shrinking import improvements
from rsverify.provers.trials import INFEASIBLE, Judge, Trial, Witness
from rsverify.terms import Term

MAX_SIZE = 50_000
_WORK = 100_000
_LONG = 12
_SIZES = (0, 1, 1, _LONG, 2, 1, _LONG, 1, 3, _LONG, 1, 2, 5, _LONG, 1, 0, 9)
"""How far above its least value each size lies, round by round. Long sequences then grow."""
_REACHES = (2, 4, 7, 3, 12, 2, 5, 40, 4, 3, 300)


def candidates(statement: Term, tick: Callable[[], None], seed: int = 0) -> Iterator[Witness | None]:
    """One item for each short round: None, or a point at which the statement is false or has no value.

    The rounds go on until `tick` raises, unless the statement is one that cannot be evaluated.
    """
    if any(part.op in ("all", "tends", "eventually") for part in statement.parts()):
        return
    # A number of the statement may be too large for a float.
    with suppress(LimitError, OverflowError):
        judge = Judge(statement, tick)
        for index in itertools.count():
            # Every other round is the same for all seeds.
            yield _round(judge, index, random.Random(f"{index} {seed * (index % 2)}"))


def _round(judge: Judge, index: int, generator: random.Random) -> Witness | None:
    judge.floats.forget()
    size = _SIZES[index % len(_SIZES)]
    score, trial = _start(judge, size, _REACHES[index % len(_REACHES)], generator)
    steps = 50 if size in (0, _LONG) else min(400, 120 + 30 * index)
    score, trial = _climbed(judge, score, trial, steps, generator)
    if score >= 0 and trial.lengths:
        score, trial = _lengthened(judge, trial, generator)
    witness = None
    # If time runs out, the best witness so far will do.
    with suppress(OutOfTimeError):
        for better in improvements(judge, trial, generator) if score < 0 else ():
            witness = better
    return witness


def _start(judge: Judge, size: int, reach: float, generator: random.Random) -> tuple[float, Trial]:
    """The best of a few drawn points, for one conclusion and one way to measure its slack."""
    goal, recursions = generator.choice(judge.goals), recursive(judge.known)
    units = sorted(constants(goal), key=lambda x: x.args[0])
    # A statement that is nearly true is likeliest to be wrong in its least round number.
    weights = [math.log(abs(x.args[0].numerator) * x.args[0].denominator + 0.5) for x in units]
    unit = generator.choices(units, weights)[0] if units and generator.random() < 0.6 else None
    gap, best = judge.floats.gap(goal, unit), None
    for _ in range(20):
        plan = drawn_plan(judge.names, judge.known, recursions, generator)
        genes = drawn(generator, reach, [*recursions, *plan.bounds])
        for key in judge.sizes:
            extra = size if generator.random() < 0.8 or len(judge.sizes) == 1 else generator.randint(0, size)
            genes[key] = math.log(extra) if extra else -math.inf
        trial = Trial(plan, gap, genes, judge.sizes if size == _LONG else [])
        bar = best[0] if best else math.inf
        if (score := judge.score(trial, bar)) < bar:
            best = score, trial
        if score < 0:
            break
    assert best is not None
    return best


def _climbed(
    judge: Judge, score: float, trial: Trial, steps: int, generator: random.Random, work: int = _WORK
) -> tuple[float, Trial]:
    before, limit = None, judge.spent + work
    for step in range(steps if len(trial.genes) > len(judge.sizes) else 0):
        if score < 0 or judge.spent > limit or (score >= 1 and step > steps // 3):
            break
        other = trial._replace(genes=moved(trial.genes, before, judge.sizes, generator))
        found = judge.score(other, score)
        before = (before or trial.genes) if found < score else None
        if found <= score:
            score, trial = found, other
    return score, trial


def _lengthened(judge: Judge, trial: Trial, generator: random.Random) -> tuple[float, Trial]:
    """Let one size grow, or all, and the other coordinates follow, while the slack is not plainly stuck."""
    growing = generator.choice([judge.sizes, [generator.choice(judge.sizes)]])
    scores, length, start = [INFEASIBLE], 1.0, judge.spent
    while length < MAX_SIZE and scores[-1] >= 0:
        is_closing = len(scores) > 2 and scores[-1] < 0.9 * scores[-2] < 0.9
        if judge.spent > start + _WORK * (3 if is_closing else 1) or (scores[-1] >= 1 and length > 100):
            break
        length = min(MAX_SIZE, max(length + 1, length * generator.uniform(1.5, 2.5)))
        trial = trial.changed(dict.fromkeys(growing, math.log(length)))
        score, trial = _climbed(judge, judge.score(trial), trial, 25, generator, _WORK // 12)
        scores.append(score)
    return scores[-1], trial
