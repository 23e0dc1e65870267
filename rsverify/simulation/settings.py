"""What a run is asked to do: checked once, and recorded with its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, TypeAlias

from rsverify.agents import Agent, Spec, Variant
from rsverify.agents.loading import factory_name, names_a_factory, resolve
from rsverify.agents.variants import announce_faults, variant_named
from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import exact_text, whole_number
from rsverify.errors import InputError, LimitError, notify
from rsverify.mdp import MDP, Outcome

Schedule: TypeAlias = Sequence[tuple[int, int]]
"""(start state, number of episodes) pairs, repeated from the first once they run out."""

Factory: TypeAlias = Callable[[Spec], Agent]
AnyAgent: TypeAlias = str | Variant | Factory
"""A name, a name with formulas, a Variant, or someone else's agent as a factory or as MODULE:FACTORY."""

DEFAULT_DELTA = Fraction(1, 10)
ENGINES = ("fast", "reference")
MAX_PLAYED = 10**12
MAX_FAST_EXPONENT = 650
"""exp(|beta| H) times the longest run must stay a float."""
MAX_VARIANCE_EXPONENT = 300
MIN_FORMULA_BETA = Fraction(1, 10**100)
"""A formula speaks of exp(beta Q), whose variance must be a float too."""
MAX_BONUS_CONSTANT = 10**9
MAX_SEED = 2**64 - 1
_EXACT_FIELDS = ("beta", "delta", "bonus_constant", "reward_shift", "reward_scale")


@dataclass(frozen=True, kw_only=True)
class Settings:
    agent: str
    beta: Fraction
    delta: Fraction
    bonus_constant: Fraction
    episodes: int
    """The K that the agent is built for."""
    played: int
    """How many of those episodes are played."""
    seed: int
    engine: str
    starts: tuple[tuple[int, int], ...] | None
    reward_shift: Fraction
    reward_scale: Fraction
    """The agent sees (reward - shift) / scale, and beta times the scale."""
    definition: Variant | Factory | str | None = field(default=None, repr=False, compare=False)
    """The agent, unless it is one of ours that `agent` spells out."""

    @property
    def is_foreign(self) -> bool:
        return not isinstance(self.definition, Variant | None)

    @property
    def variant(self) -> Variant:
        return self.definition if isinstance(self.definition, Variant) else variant_named(self.agent)

    def factory(self) -> Factory:
        assert not isinstance(self.definition, Variant | None)
        return resolve(self.definition)

    @property
    def agent_beta(self) -> Fraction:
        return self.beta * self.reward_scale

    def spec(self, mdp: MDP) -> Spec:
        return Spec(
            states=len(mdp.states),
            actions=len(mdp.actions),
            horizon=mdp.horizon,
            episodes=self.episodes,
            beta=self.agent_beta,
            delta=self.delta,
            bonus_constant=self.bonus_constant,
        )

    def to_json(self) -> dict[str, Any]:
        document = settings_fields(self)
        del document["definition"]
        if isinstance(self.definition, Variant):
            document["definition"] = self.definition.to_json()
        document["starts"] = self.starts and [list(pair) for pair in self.starts]
        return document | {name: exact_text(document[name]) for name in _EXACT_FIELDS}


def settings_fields(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in Settings.__dataclass_fields__}


def checked_settings(
    mdp: MDP,
    agent: AnyAgent,
    *,
    beta: Exact,
    episodes: int,
    delta: Exact,
    bonus_constant: Exact | None,
    seed: int,
    engine: str,
    stop_after: int | None,
    starts: Schedule | None,
    rescale: bool,
) -> Settings:
    if not isinstance(mdp, MDP):
        raise InputError(f"the MDP is {mdp!r}; pass one from load_mdp or build_mdp")
    if engine not in ENGINES:
        raise InputError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
    (name, definition), episodes = identified(agent), whole_number(episodes, "episodes")
    variant = variant_of(agent)
    if bonus_constant is None:
        bonus_constant = variant.default_bonus_constant if variant else 1
    elif variant and variant.bonus is not None and "c" not in variant.formulas()["bonus"].variables:
        notify(f"the bonus of {name} has no c in it, so the bonus constant does not change it")
    played = episodes if stop_after is None else min(episodes, whole_number(stop_after, "stop_after"))
    shift, scale = _rescaling(mdp, rescale)
    settings = Settings(
        agent=name,
        definition=definition,
        beta=rational(beta, "beta"),
        delta=rational(delta, "delta"),
        bonus_constant=rational(bonus_constant, "the bonus constant"),
        episodes=episodes,
        played=played,
        seed=checked_seed(seed),
        engine=engine,
        starts=None if starts is None else _checked_schedule(starts, mdp),
        reward_shift=shift,
        reward_scale=scale,
    )
    settings.spec(mdp)
    _check_limits(settings, mdp.horizon)
    if (shift, scale) != (0, 1):
        notify(
            f"rewards are mapped from [{exact_text(shift)}, {exact_text(shift + scale)}] to [0, 1], "
            f"where beta = {exact_text(settings.beta)} becomes {exact_text(settings.agent_beta)}; "
            "regret is reported in the original units"
        )
    return settings


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"{count:.3g}"


def variant_of(agent: AnyAgent) -> Variant | None:
    """None for someone else's agent."""
    if not (isinstance(agent, str | Variant) or callable(agent)):
        raise InputError(
            f"the agent is {agent!r}; pass a name like 'rsvi2', a Variant or a function that makes one"
        )
    return None if callable(agent) or names_a_factory(agent) else variant_named(agent)


def identified(agent: AnyAgent) -> tuple[str, Variant | Factory | str | None]:
    """The `agent` and the `definition` of its Settings."""
    variant = variant_of(agent)
    if variant is not None:
        return variant.name, None if variant.is_named else variant
    assert not isinstance(agent, Variant)
    resolve(agent)
    return factory_name(agent), agent


def announce(settings: Settings) -> None:
    if not settings.is_foreign:
        announce_faults(settings.variant, settings.beta)


def checked_seed(seed: int) -> int:
    return whole_number(seed, "the seed", at_least=0, at_most=MAX_SEED)


def _check_limits(settings: Settings, horizon: int) -> None:
    if settings.played > MAX_PLAYED:
        raise LimitError(
            f"{count_text(settings.played)} episodes is past the limit of {MAX_PLAYED:.0e} that can be "
            "played; pass --stop-after N to play the first N of them"
        )
    if settings.bonus_constant > MAX_BONUS_CONSTANT:
        raise LimitError(
            f"the bonus constant is {exact_text(settings.bonus_constant)}, past the limit of "
            f"{MAX_BONUS_CONSTANT:.0e}; no estimate would leave the clip, so pass a lower one"
        )
    if settings.engine == "fast" and abs(settings.agent_beta) * horizon > MAX_FAST_EXPONENT:
        rescaled = "" if settings.reward_scale == 1 else " after rescaling"
        raise LimitError(
            f"|beta| H is {exact_text(abs(settings.agent_beta) * horizon)}{rescaled}, past the fast engine's "
            f"limit of {MAX_FAST_EXPONENT}; pass --engine reference or a beta nearer 0"
        )
    if settings.engine == "fast" and not settings.is_foreign and settings.variant.formulas():
        size = abs(settings.agent_beta)
        if 0 < size < MIN_FORMULA_BETA or (
            settings.variant.uses_variance and size * horizon > MAX_VARIANCE_EXPONENT
        ):
            raise LimitError(
                f"on the fast engine a formula needs beta = 0 or |beta| >= {exact_text(MIN_FORMULA_BETA)}, "
                f"and its variance needs |beta| H <= {MAX_VARIANCE_EXPONENT}; pass --engine reference"
            )


def _checked_schedule(starts: Schedule, mdp: MDP) -> tuple[tuple[int, int], ...]:
    try:
        pairs = [(state, count) for state, count in starts]
    except (TypeError, ValueError):
        pairs = []
    if not pairs:
        raise InputError(f"starts is {starts!r}; pass (state, episodes) pairs such as [(1, 100), (0, 900)]")
    return tuple(
        (
            whole_number(state, "a start state's position", at_least=0, at_most=len(mdp.states) - 1),
            whole_number(count, "a start state's number of episodes"),
        )
        for state, count in pairs
    )


def _rescaling(mdp: MDP, rescale: bool) -> tuple[Fraction, Fraction]:
    low, high = mdp.reward_range
    if low >= 0 and high <= 1:
        return Fraction(0), Fraction(1)
    if not rescale:
        raise InputError(
            f"the rewards run from {exact_text(low)} to {exact_text(high)}, but the agents' clip and bonus "
            "need them in [0, 1]; pass --rescale (rescale=True in Python)"
        )
    if not (max(-low, high) <= 10**100 and (low == high or high - low >= Fraction(1, 10**100))):
        raise LimitError("rewards past 1e100, or all within 1e-100 of each other, cannot be rescaled")
    return low, high - low or Fraction(1)


def agents_view(mdp: MDP, shift: Fraction, scale: Fraction) -> MDP:
    """The MDP with the rewards that the agent sees."""
    return mdp if (shift, scale) == (0, 1) else with_rewards(mdp, lambda reward: (reward - shift) / scale)


def with_rewards(mdp: MDP, change: Callable[[Fraction], Fraction]) -> MDP:
    def changed(row: tuple[Outcome, ...]) -> tuple[Outcome, ...]:
        return tuple(outcome._replace(reward=change(outcome.reward)) for outcome in row)

    distinct = {id(table): table for table in mdp.tables}
    tables = {
        key: tuple(tuple(map(changed, choices)) for choices in table) for key, table in distinct.items()
    }
    return replace(mdp, tables=tuple(tables[id(table)] for table in mdp.tables))
