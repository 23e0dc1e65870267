"""Backward induction in floats, for MDPs too large for exact arithmetic. Nothing here is certified."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rsverify.arithmetic.exact import Exact, rational
from rsverify.errors import InputError, LimitError, notify
from rsverify.mdp import MDP, limits
from rsverify.mdp.binary import Arrays
from rsverify.mdp.build import Start, start_distribution, steps_in_use
from rsverify.mdp.labels import Positions
from rsverify.mdp.load import load_for_floats
from rsverify.mdp.model import Table
from rsverify.mdp.numbers import number_text, short_text
from rsverify.planning.discounting import checked_discount, discount_json
from rsverify.planning.terminal import Terminal, terminal_rewards

if TYPE_CHECKING:
    import numpy as np

    from rsverify.mdp.layout import Stage

MAX_VALUES = 200_000_000
_ROUNDING_OF_SUMS = 1e-12


@dataclass(frozen=True, eq=False)
class Rows(Sequence[Any]):
    """The rows of `array`, each turned into a list when it is read."""

    array: "np.ndarray"
    convert: Callable[["np.ndarray"], list[Any]]

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, step: Any) -> Any:
        return self.convert(self.array[step])


@dataclass(frozen=True, eq=False, repr=False)
class FloatSolution:
    """Optimal values and a greedy policy in floats. Ties are not decided: the policy takes the first best."""

    beta: Fraction
    value: float
    """At the start."""
    values: "np.ndarray"
    """Shaped (H + 1, S); the last row is the terminal reward."""
    policy: "np.ndarray"
    """Shaped (H, S): positions in `actions`."""
    states: Sequence[str | int]
    actions: Sequence[str | int]
    discount: Fraction = Fraction(1)
    terminal: tuple[Fraction, ...] = ()
    certified: ClassVar[bool] = False

    def __repr__(self) -> str:
        return f"FloatSolution(beta={number_text(self.beta)}, value={self.value!r}, certified=False)"

    def to_json(self) -> dict[str, Any]:
        return {key: list(part) if isinstance(part, Rows) else part for key, part in self.lazy_json().items()}

    def lazy_json(self) -> dict[str, Any]:
        """`to_json`, with tables whose rows are made when they are read. As text they would fill memory."""
        return {
            "engine": "float",
            "certified": self.certified,
            "beta": number_text(self.beta),
            "horizon": len(self.policy),
            **discount_json(self.discount, self.terminal),
            "value": repr(self.value),
            "states": list(map(str, self.states)),
            "actions": list(map(str, self.actions)),
            "values": Rows(self.values[:-1], lambda row: list(map(repr, row.tolist()))),
            "optimal_actions": Rows(self.policy, lambda row: row[:, None].tolist()),
            "policy": Rows(self.policy, lambda row: row.tolist()),
        }


def solve_float(
    source: Any,
    beta: Exact,
    *,
    layout: str | None = None,
    horizon: int | None = None,
    start: Start | None = None,
    pairs: Any = None,
    discount: Exact = 1,
    terminal: Terminal | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> FloatSolution:
    """Solve arrays (transitions, rewards) as `mdp_from_arrays` takes them, or any source of `load_mdp`."""
    import numpy as np

    from rsverify.planning.floats import loops
    from rsverify.planning.floats.backup import held

    exact_beta, factor = rational(beta, "beta"), checked_discount(discount)
    risk = _float(exact_beta, "beta")
    options: dict[str, Any] = {"layout": layout, "horizon": horizon, "start": start}
    if isinstance(source, list | tuple) and len(source) == 2:
        source = Arrays(source[0], source[1], options | {"pairs": pairs})
    elif pairs is not None:
        raise InputError("pairs applies only to arrays, passed as (transitions, rewards)")
    elif not isinstance(source, Arrays):
        source = load_for_floats(source, discount=factor, **options)
    if isinstance(source, Arrays):
        steps, states, actions, initial = _from_arrays(source.transitions, source.rewards, **source.options)
    else:
        steps, states, actions, initial = _from_mdp(source)
    rewards = () if terminal is None else terminal_rewards(states, terminal)
    final = [_float(reward, "a terminal reward") for reward in rewards]
    values, policy = _induct(steps, risk, float(factor), final, progress)
    weights = np.array([_probability(weight) for _, weight in initial])
    value = held(loops.risk(weights, values[0, [state for state, _ in initial]], 1.0, risk))
    return FloatSolution(exact_beta, value, values, policy, states, actions, factor, rewards)


class _Problem(NamedTuple):
    steps: list["Stage"]
    states: Sequence[str | int]
    actions: Sequence[str | int]
    start: tuple[tuple[int, Fraction], ...]


def _from_arrays(
    transitions: Any,
    rewards: Any,
    *,
    layout: str | None,
    horizon: int | None,
    start: Start | None,
    pairs: Any,
) -> _Problem:
    from rsverify.mdp.layout import stages

    steps, is_stepped = stages(transitions, rewards, layout, pairs)
    steps = (
        steps[: steps_in_use(len(steps), horizon)] if is_stepped else steps * limits.checked_horizon(horizon)
    )
    states = range(steps[0].state_count)
    initial = ((0, Fraction(1)),) if start is None else start_distribution(Positions(states, "state"), start)
    return _Problem(steps, states, range(steps[0].action_count), initial)


def _from_mdp(mdp: MDP) -> _Problem:
    built = {id(table): _stage(table) for table in mdp.distinct_tables}
    return _Problem([built[id(table)] for table in mdp.tables], mdp.states, mdp.actions, mdp.start)


def _induct(
    steps: Sequence["Stage"],
    beta: float,
    discount: float,
    final: list[float],
    progress: Callable[[int, int], None] | None,
) -> tuple["np.ndarray", "np.ndarray"]:
    import numpy as np

    from rsverify.planning.floats.backup import back_up_discounted
    from rsverify.planning.floats.stage import FloatStage
    from rsverify.planning.floats.stretch import back_up

    horizon, states = len(steps), steps[0].state_count
    if horizon * states > MAX_VALUES:
        raise LimitError(
            f"{horizon:,} steps times {states:,} states is past the limit of {MAX_VALUES:,} values"
        )
    values, policy = np.empty((horizon + 1, states)), np.empty((horizon, states), np.int32)
    values[-1] = final or 0
    step, sum_error = horizon, 0.0
    # Underflow is expected and mended; overflow is caught by the backup's own check.
    with np.errstate(all="ignore"):
        for given, repeats in groupby(reversed(steps)):
            with limits.naming(f"step {step - 1}") if steps[0] is not steps[-1] else nullcontext():
                stage = FloatStage(given)
            sum_error = max(sum_error, stage.sum_error)
            first = step - len(list(repeats))
            rows = values[first : step + 1], policy[first:step]
            for _ in (
                back_up(stage, beta, *rows)
                if discount == 1
                else back_up_discounted(stage, beta * discount**first, discount, *rows)
            ):
                step -= 1
                if progress:
                    progress(horizon - step, horizon)
    if sum_error > _ROUNDING_OF_SUMS:
        notify(f"renormalised probabilities to sum to 1; the furthest row was off by {sum_error:.2g}")
    values.flags.writeable = policy.flags.writeable = False
    return values, policy


def _stage(table: Table) -> "Stage":
    import numpy as np
    from scipy.sparse import csr_array

    from rsverify.mdp.layout import Stage

    found = [(s, a, row) for s, choices in enumerate(table) for a, row in enumerate(choices) if row]
    states, actions, rows = zip(*found, strict=True)
    outcomes = [outcome for row in rows for outcome in row]
    entries = [_probability(o.probability) for o in outcomes], [o.next_state for o in outcomes]
    matrix = csr_array((*entries, np.cumsum([0, *map(len, rows)])), shape=(len(rows), len(table)))
    by_outcome = any(outcome.reward != row[0].reward for row in rows for outcome in row[1:])
    paying = outcomes if by_outcome else [row[0] for row in rows]
    rewards = np.array([_float(outcome.reward, "a reward") for outcome in paying])
    return Stage(
        matrix, np.arange(len(rows)), np.array(states), np.array(actions), rewards, by_outcome, len(table[0])
    )


def _probability(exact: Fraction) -> float:
    """Never 0: a possible outcome stays in the support, so that the backup notices when it matters."""
    return float(exact) or math.ulp(0)


def _float(exact: Fraction, name: str) -> float:
    try:
        return float(exact)
    except OverflowError:
        raise LimitError(
            f"{name} is {short_text(exact)}, past the float engine's limit of {sys.float_info.max:.1e}; "
            "use the certified solver"
        ) from None
