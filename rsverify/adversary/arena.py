"""Play cases for one side of an attack, keep what they showed, and count what they cost."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from rsverify.adversary.families import Case
from rsverify.adversary.regret_bounds import RegretBound
from rsverify.adversary.space import steps_of
from rsverify.adversary.trials import Trial, play
from rsverify.simulation.executors import in_order
from rsverify.simulation.settings import MAX_SEED, Settings

# Confirmation uses the seeds from 0, as `run` does, so the search keeps to the others.
_FIRST_SEARCH_SEED, _SEEDS_PER_ATTACK = 2**32, 2**24
# Setting the smallest run up costs about as much as this many steps.
_COMPILED_SETUP, _FOREIGN_SETUP = 10_000, 100
_ROUNDING = 1e-9


@dataclass
class Record:
    """What the search's runs on one case showed."""

    runs: int = 0
    failures: int = 0
    is_informative: bool = False
    """Whether a run could have failed."""
    slack: float = math.inf
    """The least margin of optimism, or the least bound over regret. Lower is nearer to a failure."""
    regret: float = 0.0
    """The greatest in any run."""
    least_regret: float = math.inf
    worst_regret: float = 0.0

    @property
    def is_erratic(self) -> bool:
        return 2 * self.least_regret < self.regret

    @property
    def share(self) -> float:
        return self.failures / self.runs if self.runs else 0.0


@dataclass(kw_only=True)
class Arena:
    agent: Settings
    bound: RegretBound | None
    tolerance: float
    pool: Executor | None
    seed: int
    budget: int
    """In steps, so that a seed gives the same search on any machine."""
    deadline: float
    progress: Callable[[float], None]
    records: dict[Case, Record] = field(default_factory=dict)
    spent: int = 0
    runs: int = 0

    def __post_init__(self) -> None:
        span = MAX_SEED - _FIRST_SEARCH_SEED - _SEEDS_PER_ATTACK
        self._seeds = count(_FIRST_SEARCH_SEED + self.seed * _SEEDS_PER_ATTACK % span)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def cost(self, case: Case, played: int | None = None) -> int:
        setup = _FOREIGN_SETUP if self.agent.is_foreign else _COMPILED_SETUP
        setup += setup * (case.horizon + 2 * case.states * case.actions) // 20
        return setup + steps_of(case) * (played or case.episodes) // case.episodes

    def covers(self, case: Case) -> bool:
        return self.bound is None or self.bound.at(case) is not None

    def fails(self, case: Case, trial: Trial) -> bool:
        if self.bound is None:
            return trial.violation is not None
        limit = self.bound.at(case)
        assert limit is not None
        return (
            not self.bound.hides_constant and trial.regret > limit + _ROUNDING * case.episodes * case.horizon
        )

    def trials(self, jobs: Iterable[tuple[Case, int]]) -> Iterator[Trial]:
        options = {"for_regret": self.bound is not None, "tolerance": self.tolerance}
        for trial in in_order(self.pool, (partial(play, self.agent, *job, **options) for job in jobs)):  # type: ignore[arg-type]
            self.runs += 1
            self.progress(min(1, self.spent / self.budget))
            yield trial

    def sample(self, cases: Iterable[Case], runs: int = 1) -> list[Case]:
        """Play each case until it has had `runs` runs, or the time is up. Returns those that were played."""
        if self.is_late:
            return []
        wanted = [case for case in dict.fromkeys(cases) if self.covers(case)]
        jobs = [
            (case, next(self._seeds))
            for case in wanted
            for _ in range(runs - self.records.get(case, Record()).runs)
        ]
        for (case, _), trial in zip(jobs, self.trials(jobs), strict=True):
            self.spent += self.cost(case, trial.played)
            self._keep(case, trial)
            if self.is_late:
                break
        return [case for case in wanted if case in self.records]

    def _keep(self, case: Case, trial: Trial) -> None:
        record = self.records.setdefault(case, Record())
        record.runs += 1
        record.failures += self.fails(case, trial)
        if self.bound is None:
            record.is_informative |= trial.margin is not None or trial.violation is not None
            record.slack = min(record.slack, math.inf if trial.margin is None else trial.margin)
            return
        limit = self.bound.at(case)
        assert limit is not None
        record.regret, record.worst_regret = max(record.regret, trial.regret), trial.worst_regret
        record.least_regret = min(record.least_regret, trial.regret)
        is_real = record.regret > _ROUNDING * case.episodes * case.horizon
        record.is_informative = trial.worst_regret > (0 if self.bound.hides_constant else limit)
        record.slack = limit / record.regret if is_real else math.inf
