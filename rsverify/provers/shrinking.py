"""Make a failing trial into a witness that is short and has simple numbers."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping

from rsverify.provers.moves import TRENDS, moved
from rsverify.provers.samples import Key
from rsverify.provers.trials import FINEST, HOPELESS, Judge, Trial, Witness

_TOLERANCES = (0.5, 0.2, 0.03, 3e-3, 1e-4, 1e-6, 1e-9, FINEST)
_PLACES = (0.0, -math.inf, math.inf, math.asinh(1), -math.asinh(1), math.log(2), -math.log(2))
_WORK = 150_000


def improvements(judge: Judge, trial: Trial, generator: random.Random) -> Iterator[Witness]:
    """Each is better than the last, so that the caller may stop at any time."""
    judge.estimate(trial)
    if judge.is_small() and (first := judge.witness(trial, _within(FINEST, {}))):
        yield first
    shorter = trial
    for _ in range(2):
        for key in judge.sizes:
            shorter = _shortened(judge, shorter, key, generator)
        shorter = _plain(judge, shorter)
        if not judge.is_small() or all(judge.last.get(key, 0) <= 1 for key in judge.sizes):
            break
    for start in (shorter, trial):
        rounded = _rounded(judge, start)
        if first := next(rounded, None):
            yield first
            yield from rounded
            return


def _shortened(judge: Judge, trial: Trial, key: Key, generator: random.Random) -> Trial:
    """The least value of a size that is found to fail: by narrowing a bracket, and then by counting up."""

    def at(size: int, work: int) -> tuple[float, Trial]:
        other = trial._replace(pinned={**trial.pinned, key: size})
        limit, score = judge.spent + work, judge.score(other)
        while 0 <= score < HOPELESS and judge.spent < limit:
            nearby = other._replace(genes=moved(other.genes, None, judge.sizes, generator))
            if (found := judge.score(nearby, score)) <= score:
                other, score = nearby, found
        return score, other

    failure = judge.estimate(trial)
    high = math.ceil(judge.last[key])
    least = min(0, high)
    low, slack, limit = least - 1, HOPELESS, judge.spent + 4 * _WORK
    for step in itertools.count():
        if high - low <= 1 or judge.spent > limit:
            break
        share = slack / (slack - failure) if slack < 1 and step % 3 else 0.5
        middle = max(low + 1, min(high - 1, round(low + (high - low) * share)))
        score, other = at(middle, _WORK // 25 * (len(trial.genes) > len(judge.sizes)))
        if score < 0:
            trial, high, failure = other, middle, score
        else:
            low, slack = middle, score
    # A sum without sequences goes on from term to term, so this reaches far. Otherwise it tries small sizes.
    limit = judge.spent + (_WORK // 5 if len(judge.last) > 100 else 2 * _WORK)
    sizes = itertools.takewhile(lambda _: judge.spent < limit, range(least, high))
    return next((other for score, other in (at(size, 0) for size in sizes) if score < 0), trial)


def _plain(judge: Judge, trial: Trial) -> Trial:
    """Make functions constant, and put values at the ends or middles of their ranges, while it fails."""

    def is_at_end(key: Key) -> bool:
        return key not in judge.last or judge.last[key] in judge.last.ends[key][:2]

    keys = [key for key in trial.genes if key not in judge.sizes]
    names = dict.fromkeys(key[0] for key in keys if len(key) > 1)
    groups = [*([key for key in keys if key[0] == name] for name in names), *([key] for key in keys)]
    limit = judge.spent + _WORK // 3
    for group in itertools.takewhile(lambda _: judge.spent < limit, groups):
        judge.estimate(trial)
        if all(math.isinf(trial.genes[key]) and is_at_end(key) for key in group):
            continue
        for place in _PLACES:
            other = trial.changed({key: 0 if key[-1] in TRENDS else place for key in group})
            is_plain = judge.estimate(other) < 0 and (math.isfinite(place) or all(map(is_at_end, group)))
            if is_plain and judge.score(other) < 0:
                trial = other
                break
    judge.estimate(trial)
    return trial


def _within(common: float, own: Mapping[Key, float]) -> Callable[[Key], float]:
    return lambda key: own.get(key, common)


def _rounded(judge: Judge, trial: Trial) -> Iterator[Witness]:
    """With the coarsest tolerance that serves for all values, and then a coarser one for each."""
    judge.estimate(trial)
    keys = list(judge.last) if judge.is_small() and len(judge.last) < 20 else []
    for common in _TOLERANCES if judge.is_small() else (*_TOLERANCES[1::3], FINEST):
        if found := judge.witness(trial, _within(common, {})):
            yield found
            own: dict[Key, float] = {}
            for key, rough in itertools.product(keys, _TOLERANCES):
                is_worth_trying = key not in own and rough > common and key not in judge.sizes
                if is_worth_trying and (found := judge.witness(trial, _within(common, own | {key: rough}))):
                    own[key] = rough
                    yield found
            return
