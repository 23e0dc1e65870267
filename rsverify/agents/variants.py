"""An agent as a value: its bonus, rate, start, citation and known faults. To add one, add it to VARIANTS."""

import re
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from rsverify.agents import rules
from rsverify.agents.formulas import Formula, formula, split_outside_brackets
from rsverify.arithmetic import Ball, Number, rational
from rsverify.arithmetic.exact import exact_text, whole_number
from rsverify.errors import InputError, notify

Part: TypeAlias = Literal["start", "greedy", "update"]

VARIABLES = ("n", "steps_left", "variance", "iota", "H", "S", "A", "K", "beta", "delta", "c")
_FORMULAS = ("bonus", "rate")
_NO_BONUS = "the bonus must be a number that is not negative"
_NO_RATE = "the rate must lie in [0, 1]"


@dataclass(frozen=True)
class Citation:
    """Where a source prints the agent, and the lines that give each part of it."""

    source: str
    start: str = ""
    greedy: str = ""
    update: str = ""


@dataclass(frozen=True, kw_only=True)
class Variant:
    """An optimistic tabular agent. It is accepted wherever an agent's name is."""

    name: str
    replans: bool
    """Value iteration over all data before each episode (RSVI), rather than one update a step (RSQ)."""
    bonus: str | None = None
    """A formula for the sources' b, in place of the printed one."""
    rate: str | None = None
    """A formula for Q-learning's rate, in place of (H + 1)/(H + n)."""
    bonus_decays: bool = True
    """The printed bonus spans the steps that are left (the paper), not the whole horizon (the slides)."""
    log_multiplier: int = 2
    """The m of iota = log(m SAT / delta)."""
    default_bonus_constant: Fraction = Fraction(1)
    averages_clipped: bool = False
    starts_at_zero_if_averse: bool = False
    citation: Citation | None = None
    faults: tuple[str, ...] = ()
    """Known faults besides those of its start and its average, each as a sentence without its subject."""

    def __post_init__(self) -> None:
        whole_number(self.log_multiplier, "the multiplier in the logarithm")
        if self.replans and self.rate is not None:
            raise InputError(
                f"{self.name} is value iteration, which has no rate; "
                "give the rate to a Q-learning agent such as rsq2-repaired"
            )
        self.formulas()

    def formulas(self) -> dict[str, Formula]:
        """Those of the bonus and the rate that are not the printed ones."""
        texts = {part: getattr(self, part) for part in _FORMULAS}
        return {part: formula(text, part, VARIABLES) for part, text in texts.items() if text is not None}

    @property
    def uses_variance(self) -> bool:
        return any("variance" in each.variables for each in self.formulas().values())

    def starts_at_zero(self, beta: Number) -> bool:
        """Otherwise Q starts at the number of steps left."""
        return self.starts_at_zero_if_averse and bool(beta < 0)

    def span(self, horizon: int, step: int) -> int:
        """The number of steps whose range the printed bonus covers."""
        return horizon - step if self.bonus_decays else horizon

    def size(self, states: Number, horizon: Number) -> Number:
        """The factor beside the logarithm in the printed bonus."""
        return states if self.replans else horizon

    def tuned(self, spec: Any, number: Any = Ball) -> "Tuned":
        """The agent in the arithmetic into which `number` turns a Fraction. `spec` has a Spec's fields."""

        def converted(value: Any) -> Number:
            return value if isinstance(value, Ball) and number is Ball else number(rational(value))

        episodes, delta = converted(spec.episodes), converted(spec.delta)
        sizes = {"H": spec.horizon, "S": spec.states, "A": spec.actions}
        values = sizes | {"K": spec.episodes, "beta": spec.beta, "delta": spec.delta}
        return Tuned(
            variant=self,
            horizon=spec.horizon,
            iota=rules.log_term(
                multiplier=self.log_multiplier,
                pairs=spec.states * spec.actions,
                total_steps=episodes * spec.horizon,
                delta=delta,
            ),
            values={name: converted(value) for name, value in (values | {"c": spec.bonus_constant}).items()},
            number=number,
        )

    def known_faults(self, beta: Number) -> tuple[str, ...]:
        faults = []
        if self.starts_at_zero(beta):
            faults.append("starts at Q = 0 when beta < 0, so it can stop exploring")
        if self.averages_clipped and not self.replans:
            faults.append(
                "feeds the clipped estimate back into its average, "
                "so it can lose optimism for any bonus constant"
            )
        repair = f"{re.split('[-: ]', self.name)[0]}-repaired"
        hint = f"; {repair} does not" if repair in VARIANTS else ""
        return tuple(f"{self.name} {fault}" for fault in (*(each + hint for each in faults), *self.faults))

    def cite(self, part: Part) -> str:
        if self.citation is None:
            return self.name
        place = ", ".join(filter(None, (self.citation.source, getattr(self.citation, part))))
        is_printed = part == "greedy" or _rule(self) in map(_rule, _PRINTED)
        return place if is_printed else f"{place}, as changed in {self.name}"

    @property
    def iota_text(self) -> str:
        return f"log({self.log_multiplier}SAHK/delta)".replace("(1S", "(S")

    @property
    def bonus_text(self) -> str:
        span, size = "(H-h+1)" if self.bonus_decays else "H", "S" if self.replans else "H"
        return self.bonus or f"c |exp(beta {span}) - 1| sqrt({size} {self.iota_text} / N)"

    @property
    def rate_text(self) -> str:
        return self.rate or "(H+1)/(H+N)"

    @property
    def is_named(self) -> bool:
        """Whether its name alone says what it does, so that a command line can ask for it."""
        try:
            named = _from_text(self.name)
            return named is self or _rule(named) == _rule(self)
        except InputError:
            return False

    def to_json(self) -> dict[str, Any]:
        """All that decides what it does."""
        return _rule(self) | {"default_bonus_constant": exact_text(rational(self.default_bonus_constant))}


@dataclass(frozen=True, kw_only=True)
class Tuned:
    """An agent's bonus, rate and start as numbers. `variance` is that of the entry's targets."""

    variant: Variant
    horizon: int
    iota: Number
    values: dict[str, Number]
    number: Any

    def start(self, step: int) -> int:
        """Q before the first visit."""
        return 0 if self.variant.starts_at_zero(self.values["beta"]) else self.horizon - step

    def bonus(self, step: int, visits: Number, variance: Number = 0) -> Number:
        """The sources' b, on exp(beta Q). At beta = 0 it is on Q, and the printed one is its limit."""
        variant, beta = self.variant, self.values["beta"]
        if variant.bonus is not None:
            return self._computed("bonus", step, visits, variance)
        parts = {
            "constant": self.values["c"],
            "span": variant.span(self.horizon, step),
            "size": variant.size(self.values["S"], self.values["H"]),
            "log_term": self.iota,
            "visits": visits,
        }
        return rules.neutral_bonus(**parts) if beta == 0 else rules.bonus(beta, **parts)

    def rate(self, step: int, visits: Number, variance: Number = 0) -> Number:
        if self.variant.rate is None:
            return rules.learning_rate(self.values["H"], visits)
        return self._computed("rate", step, visits, variance)

    def at_step(self, step: int) -> dict[str, Number]:
        """The variables of a formula that stay fixed at one step."""
        return self.values | {"iota": self.iota, "steps_left": self.number(Fraction(self.horizon - step))}

    def refusal(self, part: str, step: int, visits: Number, value: Number | None) -> InputError:
        found = "has no finite real value" if value is None else f"is {float(value):.6g}"
        advice = _NO_RATE if part == "rate" else _NO_BONUS
        return InputError(
            f"the {part} {getattr(self.variant, part)} {found} at n = {float(visits):.15g} and steps_left = "
            f"{self.horizon - step}; {advice} from n = 1 on, which max() and min() can ensure"
        )

    def _computed(self, part: str, step: int, visits: Number, variance: Number) -> Number:
        zero = self.number(Fraction(0))
        values = self.at_step(step) | {"n": zero + visits, "variance": zero + variance}
        value = self.variant.formulas()[part].at(values)
        if value is None or value < 0 or (part == "rate" and value > 1):
            raise self.refusal(part, step, visits, value)
        return value


def _rule(variant: Variant) -> dict[str, Any]:
    return {key: value for key, value in asdict(variant).items() if key not in ("name", "citation", "faults")}


_RSVI = Variant(
    name="rsvi",
    replans=True,
    bonus_decays=False,
    # 1/sqrt(2), rounded up. Hoeffding's and Weissman's inequalities give optimism from this constant on.
    default_bonus_constant=Fraction("0.7071067811865476"),
    citation=Citation("slides, Algorithm 1", start="line 1", greedy="line 15", update="lines 7 to 10"),
)
_RSQ = Variant(
    name="rsq",
    replans=False,
    bonus_decays=False,
    log_multiplier=1,
    averages_clipped=True,
    citation=Citation("slides, Algorithm 2", start="line 1", greedy="line 6", update="lines 8 to 10"),
)
_RSVI2 = replace(
    _RSVI,
    name="rsvi2",
    bonus_decays=True,
    citation=Citation("paper, Algorithm 1", start="line 1", greedy="line 12", update="(5.1) to (5.3)"),
)
_RSQ2 = Variant(
    name="rsq2",
    replans=False,
    averages_clipped=True,
    starts_at_zero_if_averse=True,
    citation=Citation("paper, Algorithm 2", start="line 1", greedy="line 6", update="(5.4) to (5.6)"),
)
_PRINTED = (_RSVI, _RSQ, _RSVI2, _RSQ2)

VARIANTS: dict[str, Variant] = {
    variant.name: variant
    for variant in (
        *_PRINTED,
        replace(_RSQ2, name="rsq2-optimistic", starts_at_zero_if_averse=False),
        replace(_RSQ, name="rsq-repaired", averages_clipped=False),
        replace(_RSQ2, name="rsq2-repaired", starts_at_zero_if_averse=False, averages_clipped=False),
    )
}


def variant_named(agent: str | Variant) -> Variant:
    """The agent that a name, a name with formulas or a Variant stands for. Nothing is imported or run."""
    if isinstance(agent, str):
        return _from_text(agent)
    if not isinstance(agent, Variant):
        raise InputError(f"the agent is {agent!r}; pass a name like 'rsvi2' or a Variant")
    base = VARIANTS.get(agent.name.partition(":")[0])
    if base is None or agent.is_named:
        return agent
    # `replace` keeps the name, under which results would pass for the built-in agent's.
    spelt = replace(agent, name=_spelt(base.name, agent.bonus, agent.rate))
    return spelt if spelt.is_named else replace(agent, name=f"{agent.name} (changed)")


def _from_text(text: str) -> Variant:
    name, _, rest = (part.strip() for part in text.partition(":"))
    if name.lower() not in VARIANTS:
        raise InputError(f"there is no agent {name!r}; choose from {', '.join(VARIANTS)}")
    base, given = VARIANTS[name.lower()], dict[str, Any]()
    for item in filter(None, split_outside_brackets(rest)):
        part, equals, written = (piece.strip() for piece in item.partition("="))
        if not equals or part.lower() not in _FORMULAS:
            raise InputError(
                f"{base.name} has no part {item!r}; write bonus=FORMULA or rate=FORMULA, "
                "as in rsq2-repaired:bonus=sqrt(iota/n),rate=1/n"
            )
        if part.lower() in given:
            raise InputError(f"{text!r} gives the {part.lower()} twice; keep one")
        given[part.lower()] = written
    if not given:
        return base
    return replace(base, name=_spelt(base.name, given.get("bonus"), given.get("rate")), **given)


def split_agents(text: str) -> list[str]:
    """The agents in a list with commas, where a comma before another formula continues the same agent."""
    agents: list[str] = []
    for item in filter(None, split_outside_brackets(text)):
        if agents and re.match(r"\w+\s*=", item):
            agents[-1] += f",{item}"
        else:
            agents.append(item)
    return agents


def _spelt(name: str, *formulas: str | None) -> str:
    given = [f"{part}={text}" for part, text in zip(_FORMULAS, formulas, strict=True) if text is not None]
    return f"{name}:{','.join(given)}" if given else name


def announce_faults(variant: Variant, beta: Fraction) -> None:
    """Tell the user about to run `variant` of the faults it is known to have at this beta."""
    for fault in variant.known_faults(beta):
        notify(fault)
