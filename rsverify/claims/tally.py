"""What a search has seen."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.claims.definition import Claim
from rsverify.claims.domains import Listed
from rsverify.claims.finding import Finding, Status, tighter
from rsverify.claims.growth import Growth
from rsverify.claims.result import describe
from rsverify.mdp import MDP

Inputs = Mapping[str, Any]
_LONGEST_TREND = 12


@dataclass
class Tally:
    claim: Claim
    statuses: Counter[Status] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    latest: dict[Status, tuple[Inputs, Finding]] = field(default_factory=dict)
    tightest: tuple[Inputs, Finding] | None = None
    trends: dict[str, dict[str, Ball]] = field(default_factory=dict)
    growth: Growth = field(default_factory=Growth)
    shortfall: Ball | None = None
    """The greatest `Finding.shortfall`."""
    reached: dict[str, tuple[Fraction, Fraction]] = field(default_factory=dict)
    """The least and greatest value of each number, and of each size of an MDP, in informative cases."""
    caveat: str = ""
    """Why no proof can stand for this claim, if any case gave a reason."""
    is_simulated: bool = False

    @property
    def informative(self) -> int:
        return self.statuses[Status.CERTIFIED] + self.statuses[Status.AGREES]

    def add(self, inputs: Inputs, finding: Finding) -> None:
        self.statuses[finding.status] += 1
        self.counts.update(+finding.counts)
        self.latest[finding.status] = inputs, finding
        self.caveat = self.caveat or finding.caveat
        self.is_simulated |= finding.uses_floats or bool(finding.counts)
        if not finding.is_informative:
            return
        if self.tightest is None or tighter(finding, self.tightest[1]):
            self.tightest = inputs, finding
        if finding.shortfall is not None:
            self.shortfall = max(self.shortfall or finding.shortfall, finding.shortfall)
        for name, size in _sizes(inputs):
            least, most = self.reached.get(name, (size, size))
            self.reached[name] = min(least, size), max(most, size)
        for name, domain in self.claim.domains.items():
            if not isinstance(domain, Listed) or finding.strain is None:
                continue
            self.growth.add_listed(name, domain, inputs[name], finding.strain)
            if finding.ratio is not None and 1 < len(domain.values) <= _LONGEST_TREND:
                trend, value = self.trends.setdefault(name, {}), describe(inputs[name])
                trend[value] = max(trend.get(value, finding.ratio), finding.ratio)


def _sizes(inputs: Inputs) -> Iterator[tuple[str, Any]]:
    for name, value in inputs.items():
        if type(value) in (int, Fraction):
            yield name, value
        elif isinstance(model := getattr(value, "mdp", value), MDP):
            yield f"the horizon of {name}", model.horizon
            yield "its states", len(model.states)
            yield "its actions", len(model.actions)
