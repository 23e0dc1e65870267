"""What a check returns: a verdict, and the evidence that produced it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rsverify.arithmetic import Ball
from rsverify.arithmetic.exact import MAX_DIGITS, exact_text
from rsverify.exposition.document import Typeset
from rsverify.mdp import MDP, mdp_to_json
from rsverify.notebook import html_table

if TYPE_CHECKING:
    from rsverify.claims.arguments import Argument
    from rsverify.claims.refutations import Worksheet
    from rsverify.deduction.settings import Line
    from rsverify.terms import Term

_LONGEST_SHOWN = 10 ** (MAX_DIGITS + 1)


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.TESTED)


class Fault(StrEnum):
    """How much a false statement matters."""

    RESULT = "breaks a result"
    PROOF = "needs a patch"
    SLIP = "slip of typing"


@dataclass(frozen=True, kw_only=True)
class About:
    """Where a claim comes from and what follows if it fails. None of this is taken on trust."""

    title: str = ""
    place: str = ""
    latex: str = ""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """The source's name for an input, such as {"lower": "p'"}, for the typeset statement and proof."""
    reading: str = ""
    uses: tuple[Any, ...] = ()
    """The claims that its proof leans on, or their ids, which `claim` keeps. Proved ones serve as lemmas."""
    part_of: str | None = None
    """The claim to list it under, if its id does not say."""
    counterexample: Mapping[str, Any] | None = None
    """Inputs to try first. They refute the claim only if they are certified to, on every run."""
    scope: str = ""
    """What a refutation covers and what it leaves standing."""
    fault: Fault | None = None
    repair: str | None = None
    worksheet: "Worksheet | None" = None
    """How to work out a refutation's two sides on paper, and what the repair changes."""
    family: Callable[[Any], Mapping[str, Any]] | None = None
    """Inputs as formulas in a whole number t, along which an order claim's ratio should diverge."""
    argument: "Argument | None" = None
    """Written reasoning that refutes the claim. The verdict is labelled as resting on it."""
    theorem: "Line | None" = None
    """The line of a written proof that states the claim. Only `stated` sets it."""


class OutlineLine(NamedTuple):
    role: str
    """hypothesis, notation, step, open or conclusion."""
    words: str
    term: "Term"


@dataclass(frozen=True, kw_only=True)
class Case:
    """One comparison at one input, with the values of its two sides."""

    inputs: Mapping[str, Any]
    left: str
    operator: str
    right: str
    label: str = ""

    def __str__(self) -> str:
        label = f"{self.label}: " if self.label else ""
        place = f" at {describe_inputs(self.inputs)}" if self.inputs else ""
        return f"{label}{self.left} {self.operator} {self.right}{place}"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    method: str
    """proof, enumeration, search, counterexample, statistical, divergence, argument, error or none."""
    summary: str
    steps: tuple[str, ...] = ()
    classical: tuple[str, ...] = ()
    """The named theorems that a proof takes on trust."""
    domain: str = ""
    seed: int | None = None
    counts: Mapping[str, int] = field(default_factory=dict)
    case: Case | None = None
    """The violated comparison of a refutation; otherwise the tightest one seen."""
    constant: str | None = None
    """For an order claim, the least hidden constant that the evidence allows."""
    trends: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For an order claim, that constant at each listed value of each variable."""
    reached: Mapping[str, str] = field(default_factory=dict)
    """The range of each number, and of each size of an MDP, over the cases that could have failed."""
    growth: Mapping[str, str] = field(default_factory=dict)
    """For an order claim, each variable in which the worst ratio still grew, with the power."""
    read_as: str = ""
    """The statement as it was read from the text or traced from the code. The verdict is about this."""
    notes: tuple[str, ...] = ()
    """Where the text may have been meant otherwise."""
    typeset: Typeset | None = field(default=None, repr=False, compare=False)
    """`read_as` and `steps` as they are set on a page."""


@dataclass(frozen=True, kw_only=True)
class Bracket:
    """A constant with which a statement is certified false, and a larger one with which it is proved."""

    refuted_at: Fraction | None
    proved_at: Fraction | None
    WIDTH: ClassVar = Fraction(1, 1000)

    @property
    def is_tight(self) -> bool:
        """Whether the ends agree to 1 part in 1,000; or, where one is 0, to nine decimals."""
        if self.refuted_at is None or self.proved_at is None:
            return False
        size = min(abs(self.refuted_at), abs(self.proved_at)) or self.WIDTH**2
        return self.proved_at - self.refuted_at <= size * self.WIDTH

    def described(self, name: str) -> str:
        ends = {"Proved": self.proved_at, "Refuted": self.refuted_at}
        said = [f"{verdict} at {name} = {exact_text(x)}." for verdict, x in ends.items() if x is not None]
        if said and not self.is_tight:
            lacking = "No smaller one was refuted." if self.refuted_at is None else "None between is settled."
            said.append("No larger one was proved." if self.proved_at is None else lacking)
        return " ".join(said)


@dataclass(frozen=True, kw_only=True)
class Result:
    id: str
    statement: str
    verdict: Verdict
    evidence: Evidence
    counterexample: Mapping[str, Any] | None = None
    about: About = field(default_factory=About)
    certificate: Mapping[str, Any] | None = None
    """JSON data that the kernel has accepted, for `recheck`."""
    constant: Bracket | None = None
    """Where the least constant lies, for an order claim that is proved or for `prove(..., least=...)`."""
    outline: tuple[OutlineLine, ...] = ()
    """The lines of a written proof. Its certificate may prove other theorems too."""

    def __post_init__(self) -> None:
        if self.about.family or self.about.argument or self.about.theorem:
            # These hold functions, which do not pickle; what they showed is in the evidence.
            object.__setattr__(self, "about", replace(self.about, family=None, argument=None, theorem=None))

    def to_json(self) -> dict[str, Any]:
        evidence = {item.name: getattr(self.evidence, item.name) for item in fields(Evidence) if item.repr}
        about = {item.name: getattr(self.about, item.name) for item in fields(About)}
        del about["counterexample"], about["family"], about["argument"], about["worksheet"], about["theorem"]
        return {
            "id": self.id,
            "statement": self.statement,
            "verdict": self.verdict.value,
            "evidence": _plain(evidence),
            "counterexample": _plain(self.counterexample, exact=True),
            **({"constant": _plain(self.constant)} if self.constant else {}),
            **_plain(about),
        }

    def __str__(self) -> str:
        return f"{self.id}: {self.verdict}. {self.evidence.summary}"

    def __repr__(self) -> str:
        return f"<Result {self}>"

    def _repr_html_(self) -> str:
        rows = {
            "Statement": self.statement,
            "Read as": self.evidence.read_as,
            "Domain": self.evidence.domain,
            "Evidence": self.evidence.summary,
            "Argument" if self.evidence.method == "argument" else "Proof": "\n".join(self.evidence.steps),
            "Counterexample": describe_inputs(self.counterexample or {}),
            "Tightest case": self.evidence.case if self.verdict.holds else None,
            "Scope": self.about.scope,
            "Repair": self.about.repair,
        }
        return html_table(f"{self.id}: {self.verdict}", (row for row in rows.items() if row[1]))


def describe_inputs(inputs: Mapping[str, Any]) -> str:
    """It most often follows the word "at", which is also the customary name of a stage."""
    named = (
        (name == "at" and hasattr(value, "mdp"), name, describe(value)) for name, value in inputs.items()
    )
    return ", ".join(
        f"the stage {text}" if is_stage else f"{name} = {text}" for is_stage, name, text in named
    )


def models_among(inputs: Mapping[str, Any]) -> list[MDP]:
    """The MDPs that are inputs, or that inputs such as stages hold."""
    held = (getattr(value, "mdp", value) for value in inputs.values())
    return [model for model in held if isinstance(model, MDP)]


def describe(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(describe, value))}]"
    if isinstance(value, Fraction | int) and not isinstance(value, bool):
        value = Fraction(value)
        height = max(abs(value.numerator), value.denominator)
        if height >= _LONGEST_SHOWN:
            return f"about {Ball(value).decimal()}"
        return exact_text(value) if height >= 10**6 else str(value)
    return str(value)


def _plain(value: Any, *, exact: bool = False) -> Any:
    """JSON data. Numbers among a claim's inputs (`exact`) become rational strings."""
    if isinstance(value, MDP):
        return mdp_to_json(value)
    if is_dataclass(value):
        value = {item.name: getattr(value, item.name) for item in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item, exact=exact or key == "inputs") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Fraction | int) and max(abs(value.numerator), value.denominator) >= _LONGEST_SHOWN:
        # Python refuses to write more than 4,300 digits.
        return str(Ball(value).raw)
    is_native = value is None or isinstance(value, bool) or (isinstance(value, int) and not exact)
    return value if is_native else str(value)
