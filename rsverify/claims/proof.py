"""Prove the goals of a traced claim, or find a point where one fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import sympy

from rsverify.claims.definition import Claim, drawn_domains
from rsverify.claims.distributions import Distributions
from rsverify.claims.domains import Interval
from rsverify.claims.laws import Law
from rsverify.claims.limits import SMALL, eventual_condition, limit_conditions, limit_of
from rsverify.claims.paths import Path, paths
from rsverify.claims.provers import Comparison, Decision, decide
from rsverify.claims.routes import routes, without_exponentials
from rsverify.claims.stages import Stages
from rsverify.claims.tracing import UntraceableError, evident, written
from rsverify.errors import UndecidedError

SECONDS = {"quick": 8.0, "standard": 8.0, "deep": 30.0}
"""For each goal. No less at quick effort, or a slow machine would lose proofs that the ledger records."""
_EXPECTATION = "linearity and monotonicity of expectation"
_INDUCTION = "backward induction on the Bellman equations"
_NOTATION = (
    "a is any action, pi the policy's and a* an optimal one. E(a) is the mean over the next state s', and "
    "CE(a)[V] is log E(a)[exp(beta V)] / beta, "
    "so that Q(a) = r(a) + CE(a)[V]."
)


@dataclass
class Attempt:
    """A proof so far. `suspect` is an input where the provers say that the claim fails."""

    seconds: float
    seed: int
    constant: int | None
    is_proved: bool = False
    steps: list[str] = field(default_factory=list)
    classical: dict[str, None] = field(default_factory=dict)
    suspect: Mapping[str, Any] | None = None

    def decide(self, goal: Comparison, hypotheses: list[Comparison]) -> Decision:
        return _decided(goal, tuple(_relevant(goal, hypotheses)), self.seconds, self.seed)

    def record(self, heading: str, decision: Decision) -> None:
        self.steps += [heading, *(f"  {step}" for step in decision.steps)]
        self.classical.update(dict.fromkeys(decision.classical))


@lru_cache(maxsize=4096)
def _decided(goal: Comparison, hypotheses: tuple[Comparison, ...], seconds: float, seed: int) -> Decision:
    """Remembered, since a statement shares goals with its parts, and inductions share theirs."""
    return decide([goal], hypotheses, seconds=seconds, seed=seed)


def is_traceable(claim: Claim) -> bool:
    domains = drawn_domains(claim).values()
    return (
        all(isinstance(domain, Interval | Distributions | Stages) for domain in domains)
        and all(getattr(domain, "is_whole_domain", True) for domain in claim.domains.values())
        and sum(isinstance(domain, Stages) for domain in domains) <= 1
    )


def attempt_proof(claim: Claim, *, effort: str, seed: int, constant: int | None) -> Attempt:
    """`constant` is the one to try for the claim's order relations."""
    plans = [{"direct": ""}]
    if any(isinstance(domain, Stages) for domain in claim.domains.values()):
        plans.append({"base": "Past the last step", "step": "Induction step"})
    for plan in plans:
        attempt = Attempt(SECONDS[effort], seed, constant)
        try:
            attempt.is_proved = all(
                _prove_path(path, title, attempt)
                for role, title in plan.items()
                for path in paths(claim, role=role)
            )
        except (UntraceableError, UndecidedError):
            continue
        if attempt.is_proved:
            if len(plan) > 1:
                attempt.classical[_INDUCTION] = None
            break
    return attempt


def _prove_path(path: Path, title: str, attempt: Attempt) -> bool:
    if heading := ", ".join(filter(None, (title, str(path)))):
        attempt.steps.append(f"{heading}:" if title else f"Case {heading}:")
    if any(attempt.decide(*each).outcome != "proved" for each in path.trace.before_branch.items()):
        return False
    goals = [*path.goals, *(each for each in path.trace.obligations if SMALL not in each.symbols)]
    path.sufficient += (
        eventual_condition(each, path.laws) for each in path.trace.obligations if SMALL in each.symbols
    )
    for left, right in path.orders:
        if attempt.constant is None:
            return False
        goals.append(Comparison(left, "<=", attempt.constant * right))
    for value, target, approach in path.limits:
        limit = limit_of(value, path.laws)
        attempt.steps.append(f"The limit at {approach} is {limit}, by sympy and confirmed numerically.")
        if limit.has(sympy.oo, -sympy.oo, sympy.zoo):
            return False
        goals.append(Comparison(limit, "==", target))
        path.sufficient += limit_conditions(value, path.laws)
    goals += [each for each in path.sufficient if not evident(each)]
    goals = [goal for goal in dict.fromkeys(goals) if not _is_evident(goal, attempt)]
    if not path.laws:
        return all(_prove_scalar(goal, path, attempt) for goal in goals)
    attempt.classical[_EXPECTATION] = None
    if path.unfolding is not None and _NOTATION not in attempt.steps:
        attempt.steps.insert(0, _NOTATION)
    facts = {fact: reason for law in path.laws for fact, reason in _averaged_lemmas(law, path, attempt)}
    for goal in goals:
        if not _prove_with_moments(goal, path, facts, attempt):
            return False
        path.trace.hypotheses.append(goal)
    return True


def _is_evident(goal: Comparison, attempt: Attempt) -> bool:
    if not evident(goal):
        return False
    reason = "both sides are the same" if goal.left == goal.right else "each term has a known sign"
    attempt.steps.append(f"{written(goal)}: {reason}.")
    return True


def _prove_scalar(goal: Comparison, path: Path, attempt: Attempt) -> bool:
    decision = attempt.decide(goal, path.trace.hypotheses)
    if decision.outcome == "proved":
        attempt.record(f"To show: {written(goal)}.", decision)
    elif decision.outcome == "refuted" and not path.trace.is_approximate and goal not in path.sufficient:
        # Ask again with every hypothesis, so that the point is a whole input of the claim.
        point = decide(
            [goal], path.trace.hypotheses, seconds=attempt.seconds, seed=attempt.seed
        ).counterexample
        attempt.suspect = {**path.listed, **(point or {})}
    return decision.outcome == "proved"


def _averaged_lemmas(law: Law, path: Path, attempt: Attempt) -> Iterator[tuple[Comparison, str]]:
    for lemma in law.known:
        if law.is_within_reach(lemma):
            yield law.averaged(lemma), f"every outcome has {written(lemma)}"
    guesses = [lemma for lemma in dict.fromkeys(law.monotone_guesses()) if law.is_within_reach(lemma)]
    for lemma in (*law.hints, *guesses):
        if monotone := next((each for each in law.known if _is_same(each, lemma)), None):
            yield law.averaged(lemma), f"every outcome has {written(monotone)} and exp is increasing"
            continue
        decision = attempt.decide(lemma, [*path.trace.hypotheses, *law.known])
        if decision.outcome == "proved":
            attempt.classical.update(dict.fromkeys(decision.classical))
            yield law.averaged(lemma), f"every outcome has {written(lemma)} ({' '.join(decision.steps)})"


def _is_same(known: Comparison, lemma: Comparison) -> bool:
    left, operator, right = without_exponentials(lemma)
    return known.operator == operator and sympy.expand(right - left - known.right + known.left) == 0


def _prove_with_moments(goal: Comparison, path: Path, facts: dict[Comparison, str], attempt: Attempt) -> bool:
    for target, hypotheses, used in routes(goal, path, list(facts)):
        decision = attempt.decide(target, hypotheses)
        if decision.outcome == "proved":
            relevant = _relevant(target, hypotheses)
            steps = (
                f"{written(fact)}, since {facts[fact]}."
                for fact, form in used.items()
                if form is None or form in relevant
            )
            attempt.steps += [step for step in steps if step not in attempt.steps]
            follows = "" if target == goal else f" It follows from {written(target)}."
            attempt.record(f"To show: {written(goal)}.{follows}", decision)
            return True
    return False


def _relevant(goal: Comparison, hypotheses: list[Comparison]) -> list[Comparison]:
    """The hypotheses linked to the goal by shared symbols; the rest only slow the provers."""
    reached, chosen = goal.symbols - {SMALL}, list[Comparison]()
    waiting = [hypothesis for hypothesis in dict.fromkeys(hypotheses) if not evident(hypothesis)]
    while linked := [hypothesis for hypothesis in waiting if hypothesis.symbols & reached]:
        chosen += linked
        waiting = [hypothesis for hypothesis in waiting if hypothesis not in linked]
        reached = reached.union(*(each.symbols for each in linked))
    return chosen
