"""Attack an agent's optimism, or a bound on its regret, and say what the search has earned."""

import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from rsverify.adversary import growth
from rsverify.adversary.arena import Arena
from rsverify.adversary.families import Case
from rsverify.adversary.hunting import Hunt
from rsverify.adversary.regret_bounds import RegretBound
from rsverify.adversary.results import Attack, Counterexample, Side, Verdict
from rsverify.adversary.space import SIZES_OF_BETA, Space
from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import exact_text
from rsverify.bounds import Bound
from rsverify.errors import InputError, LimitError
from rsverify.simulation.executors import Tally, check_place, pool_for, usable_cores
from rsverify.simulation.optimism import TOLERANCE
from rsverify.simulation.settings import (
    DEFAULT_DELTA,
    MAX_VARIANCE_EXPONENT,
    MIN_FORMULA_BETA,
    AnyAgent,
    Settings,
    checked_seed,
    checked_settings,
)


class _Effort(NamedTuple):
    steps: int
    """For each sign of beta."""
    longest: int
    """The steps in one run."""
    seconds: float = math.inf


_COMPILED = {
    "quick": _Effort(10**7, 200_000),
    "standard": _Effort(12 * 10**7, 2_100_000),
    "deep": _Effort(24 * 10**8, 35_000_000),
}
# Python plays a step about a hundred times more slowly, and how much more is not known beforehand.
_FOREIGN = {
    "quick": _Effort(200_000, 13_000, 60),
    "standard": _Effort(1_200_000, 50_000, 120),
    "deep": _Effort(30_000_000, 800_000, 3600),
}
_MAX_BETA = 100
_MAX_STRETCH = 16
_PROGRESS_STEPS = 1000


def attack(
    agent: AnyAgent,
    *,
    regret: str | Bound | None = None,
    betas: Exact | Iterable[Exact] | None = None,
    signs: Iterable[int] = (1, -1),
    delta: Exact = DEFAULT_DELTA,
    bonus_constant: Exact | None = None,
    effort: str = "standard",
    seed: int = 0,
    tolerance: float = TOLERANCE,
    max_exponent: Exact = 60,
    seconds: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Attack:
    """Search for an MDP on which `agent` loses optimism, or passes the bound `regret`, more often than delta.

    Each of `signs` is attacked apart, up to |beta| H = `max_exponent`, unless `betas` lists the ones to try.
    A bound is taken as written; as O(...) it hides a constant, and only its growth is judged. Someone else's
    Q may lie `tolerance` under Q* for each step left. `seconds` ends the search early.
    """
    check_place(workers, executor, scheduler)
    ladders, exponent = _betas(betas, signs, rational(max_exponent, "the greatest |beta| H"))
    settings = _agent(agent, delta, bonus_constant)
    bound = None if regret is None else RegretBound(regret, settings.delta)
    efforts = _FOREIGN if settings.is_foreign else _COMPILED
    if effort not in efforts:
        raise InputError(f"there is no effort {effort!r}; choose from {', '.join(efforts)}")
    allowed, seed = efforts[effort], checked_seed(seed)
    seconds = allowed.seconds if seconds is None else seconds
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise InputError(f"seconds is {seconds!r}; pass a positive number")
    if not 0 <= rational(tolerance, "the tolerance") < 1:
        raise InputError(f"the tolerance is {tolerance}; it must lie in [0, 1)")
    stretch = 1 if bound else min(max(1.0, float(settings.bonus_constant) ** 2), _MAX_STRETCH)

    is_local = executor is None and scheduler is None
    if is_local and settings.is_foreign:
        settings = replace(settings, definition=settings.factory())
    workers = workers or (1 if settings.is_foreign else usable_cores())
    sides: list[Side] = []

    def advance(done: int, share: float) -> None:
        if progress:
            progress(int((done + share) * _PROGRESS_STEPS), len(ladders) * _PROGRESS_STEPS)

    with (
        nullcontext()
        if is_local and workers == 1
        else pool_for(workers, executor, scheduler, Tally()) as pool
    ):
        for done, (sign, ladder) in enumerate(ladders.items()):
            arena = Arena(
                agent=settings,
                bound=bound,
                tolerance=float(tolerance),
                pool=pool,
                seed=seed,
                budget=allowed.steps,
                deadline=time.monotonic() + seconds / len(ladders),
                progress=partial(advance, done),
            )
            longest = int(allowed.longest * stretch)
            space = Space(betas=ladder, max_exponent=exponent, longest=longest, for_regret=bound is not None)
            sides.append(_side(sign, arena, space))
            advance(done, 1)
    return Attack(
        agent=settings.agent,
        bound=bound.text if bound else None,
        delta=settings.delta,
        bonus_constant=settings.bonus_constant,
        effort=effort,
        seed=seed,
        sides=tuple(sides),
    )


def _agent(agent: AnyAgent, delta: Exact, bonus_constant: Exact | None) -> Settings:
    """Settings whose beta, episodes and seed each run replaces."""
    settings = checked_settings(
        Case(family="lottery", beta=Fraction(1), episodes=1).mdp,
        agent,
        beta=1,
        episodes=1,
        delta=delta,
        bonus_constant=bonus_constant,
        seed=0,
        engine="fast",
        stop_after=None,
        starts=None,
        rescale=False,
    )
    if settings.delta == 1:
        raise InputError("delta is 1, which allows every run to fail; pass a lower one")
    return settings


def _betas(
    given: Any, signs: Iterable[int], exponent: Fraction
) -> tuple[dict[int, tuple[Fraction, ...]], Fraction]:
    """The ladder of each sign, and the greatest |beta| H."""
    if not 1 <= exponent <= MAX_VARIANCE_EXPONENT:
        raise InputError(
            f"the greatest |beta| H is {exact_text(exponent)}; it must lie in [1, {MAX_VARIANCE_EXPONENT}]"
        )
    wanted = list(signs) if isinstance(signs, Iterable) else [signs]
    if not wanted or any(sign not in (1, 0, -1) for sign in wanted):
        raise InputError(f"signs is {signs!r}; pass some of 1, -1 and 0")
    if given is None:
        betas = {sign * size for sign in wanted for size in SIZES_OF_BETA if 2 * size <= exponent}
    else:
        betas = {
            rational(beta, "beta")
            for beta in ([given] if isinstance(given, str) or not isinstance(given, Iterable) else given)
        }
        if not betas:
            raise InputError("betas is empty; pass at least one")
        if any(beta and not MIN_FORMULA_BETA <= abs(beta) <= _MAX_BETA for beta in betas):
            raise LimitError(
                f"an attack needs beta = 0 or |beta| from {exact_text(MIN_FORMULA_BETA)} to {_MAX_BETA}"
            )
        exponent = max(exponent, 3 * max(map(abs, betas)))
    ladders = {
        sign: tuple(sorted((beta for beta in betas if (beta > 0) - (beta < 0) == sign), key=abs))
        for sign in (1, -1, 0)
    }
    return {sign: ladder for sign, ladder in ladders.items() if ladder}, exponent


def _side(sign: int, arena: Arena, space: Space) -> Side:
    hunt, profiles = Hunt(arena, space), {}
    found = hunt.run(arena.budget // 3 if arena.bound else arena.budget)
    if arena.bound:
        profiles = growth.profiles(arena, space)
        found = found or hunt.follow_up(list(arena.records))
    powers = {
        name: round(power, 2)
        for name, rungs in profiles.items()
        if (power := growth.power(rungs)) is not None
    }
    records = arena.records
    informative = [case for case in records if records[case].is_informative]
    reached: dict[str, Any] = {"cases": len(records), "informative": len(informative), "runs": arena.runs}
    if informative:
        names = {"H": "horizon", "S": "states", "A": "actions", "K": "episodes"}
        reached |= {name: max(getattr(case, size) for case in informative) for name, size in names.items()}
        reached["|beta| H"] = max(float(abs(case.beta) * case.horizon) for case in informative)
    tight = sorted(
        (case for case in records if records[case].slack < math.inf), key=lambda case: records[case].slack
    )
    verdict, summary = _judged(hunt, found, powers, reached)
    return Side(
        sign=sign,
        verdict=verdict,
        summary=summary,
        counterexample=found,
        reached=reached,
        tightest=tight[0] if tight else None,
        slack=records[tight[0]].slack if tight else math.inf,
        growth=powers,
        profiles=profiles,
        margins={} if arena.bound else {case.horizon: records[case].slack for case in reversed(tight)},
    )


def _judged(
    hunt: Hunt, found: Counterexample | None, powers: dict[str, float], reached: dict[str, Any]
) -> tuple[Verdict, str]:
    arena = hunt.arena
    if found:
        return "refuted", found.description
    if hunt.doubt:
        return (
            "undecided",
            f"{hunt.doubt.description}, which is suspicious but refutes nothing; try more effort",
        )
    if not hunt.is_opened or (arena.bound and arena.is_late):
        return "undecided", f"the time ran out after {reached['cases']:,} cases; allow more seconds"
    doubts = []
    if growing := [f"{name}^{power:g}" for name, power in powers.items() if power > growth.GROWING]:
        doubts.append(f"regret over the bound still grows, like {' and '.join(growing)}")
    if not reached["informative"]:
        doubts.append(
            "even the worst policy met the bound in every case; O(...) judges its growth alone"
            if arena.bound
            else "no value off the clip was backed up through a step; lower the bonus constant"
        )
    if doubts:
        return "undecided", ", and ".join(doubts)
    if arena.bound and "K" not in powers:
        return "undecided", "the bound covers too few cases to measure its growth in K"
    sizes = ", ".join(f"{name} = {reached[name]:,.8g}" for name in ("H", "S", "A", "K", "|beta| H"))
    finding = (
        "no growth" if arena.bound and arena.bound.hides_constant else "no failure more often than delta"
    )
    return "tested", (
        f"{finding} in {reached['informative']:,} cases that could have shown one, which reached {sizes}"
        + (", when the time ran out" if arena.is_late else "")
    )
