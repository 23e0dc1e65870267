"""Refute a claim by a written argument: reasoning that no machine has checked, round numbers that Arb has.

The claim's function computes what the argument gives, such as a floor on a regret, and states with `assume`
each numerical condition that a step needs. It says nothing about other inputs, so an argued claim is never
searched: it is refuted, or else undecided.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rsverify.arithmetic import Ball, Exact, compare, precision, rational
from rsverify.claims.context import Evaluation, OutsideHypothesesError, evaluating
from rsverify.claims.definition import Claim, describe_domains, stored_inputs
from rsverify.claims.relations import Compared, Order, leaves
from rsverify.claims.result import Case, Evidence, Result, Verdict, describe, describe_inputs
from rsverify.claims.summary import side
from rsverify.errors import InputError, UndecidedError

Inputs = Mapping[str, Any]
_BITS = 1024


class Observation(NamedTuple):
    """Whether a simulation did what the argument says, and what it did, in a sentence."""

    agrees: bool
    account: str


@dataclass(frozen=True, kw_only=True)
class Argument:
    """Why a claim is false. An inequality fails at `About.counterexample`; an order claim needs a family."""

    steps: tuple[str, ...]
    family: Callable[[int], Inputs] | None = None
    """Inputs for each whole t >= 1. The steps must show that the sides' ratio grows at least like t."""
    members: tuple[int, ...] = (1, 10**3, 10**9)
    """Rising values of t, where the ratio is certified to reach `slope` times t. The first is shown."""
    slope: Exact = 1
    simulation: Callable[[Inputs, int], Observation] | None = None
    """Given the inputs that are shown and a seed, runs the code that the steps reason about."""


class _FlawError(Exception):
    """The numbers or the simulation do not bear the argument out."""


def weigh_argument(claim: Claim, *, effort: str, seed: int) -> Result:
    argument = claim.about.argument
    assert argument is not None
    steps = [f"{number}. {step}" for number, step in enumerate(argument.steps, 1)]
    evidence = Evidence(method="argument", summary="", domain=describe_domains(claim), seed=seed)
    result = Result(
        id=claim.id,
        statement=claim.statement,
        verdict=Verdict.UNDECIDED,
        evidence=evidence,
        about=claim.about,
    )
    try:
        with precision(_BITS):
            case, numbers = (_along_family if argument.family else _at_witness)(claim, argument, effort)
            steps += [f"Certified: {line}." for line in numbers]
            if argument.simulation is not None:
                observation = argument.simulation(case.inputs, seed)
                if not observation.agrees:
                    raise _FlawError(f"the simulation disagrees: {observation.account}")
                steps.append(f"Simulated: {observation.account}.")
    except _FlawError as flaw:
        summary = f"Its written argument is not borne out, since {flaw}."
        return replace(result, evidence=replace(evidence, summary=summary, steps=tuple(steps)))
    shown = "the ratio of the sides has no bound" if argument.family else "it fails"
    summary = (
        f"A written argument, which the machine has not checked, shows that {shown}. Only its numbers are "
        f"certified{', and a simulation agrees' if argument.simulation else ''}."
    )
    evidence = replace(evidence, summary=summary, steps=tuple(steps), case=case)
    return replace(result, verdict=Verdict.REFUTED, evidence=evidence, counterexample=case.inputs)


def _at_witness(claim: Claim, _: Argument, effort: str) -> tuple[Case, list[str]]:
    inputs = stored_inputs(claim)
    if inputs is None:
        raise InputError(f"the argument of {claim.id} needs a counterexample in About, or a family")
    parts = _parts(claim, inputs, effort)
    if any(isinstance(part, Order) for part in parts):
        raise InputError(
            f"{claim.id} hides a constant, so no one case refutes it; give its argument a family"
        )
    for part in parts:
        if isinstance(part, Compared) and _fails(part):
            case = _case(inputs, part, part.operator)
            return case, [
                f"the steps' conditions hold, and {case.left} {case.operator} {case.right} is false"
            ]
    raise _FlawError(f"nothing is certified to fail at {describe_inputs(inputs)}")


def _along_family(claim: Claim, argument: Argument, effort: str) -> tuple[Case, list[str]]:
    assert argument.family is not None
    slope = rational(argument.slope, "the slope")
    if slope <= 0 or len(set(argument.members)) < 3:
        raise InputError(f"the argument of {claim.id} needs a positive slope and three members or more")
    cases, lines, earlier = [], [], Ball(0)
    for size in argument.members:
        inputs = stored_inputs(
            replace(claim, about=replace(claim.about, counterexample=argument.family(size)))
        )
        assert inputs is not None
        orders = (part for part in _parts(claim, inputs, effort) if isinstance(part, Order))
        part = next((part for part in orders if _outgrows(part, slope * size)), None)
        if part is None:
            raise _FlawError(
                f"at t = {describe(size)} no ratio is certified to reach {describe(slope * size)}"
            )
        ratio = Ball(part.left) / Ball(part.right)
        if compare(ratio, 2 * earlier) != 1:
            raise _FlawError(f"by t = {describe(size)} the ratio has stopped growing")
        cases.append(_case(inputs, part, "<= C *"))
        lines.append(
            f"at t = {describe(size)} ({describe_inputs(inputs)}) the steps' conditions hold, "
            f"and the ratio is {ratio.decimal(4)}"
        )
        earlier = ratio
    return cases[0], lines


def _parts(claim: Claim, inputs: Inputs, effort: str) -> list[Any]:
    evaluation = Evaluation(effort)
    try:
        with evaluating(evaluation):
            parts = leaves(claim(**inputs))
    except (OutsideHypothesesError, UndecidedError):
        raise _FlawError(f"a step's condition is not certified at {describe_inputs(inputs)}") from None
    if evaluation.uses_floats:
        raise _FlawError("its numbers rest on floating point, which certifies nothing")
    return parts


def _fails(part: Compared) -> bool:
    return (
        compare(Ball(part.left), Ball(part.right)) in {"<=": (1,), "<": (0, 1), "==": (-1, 1)}[part.operator]
    )


def _outgrows(part: Order, least: Exact) -> bool:
    left, right = Ball(part.left), Ball(part.right)
    return compare(right, 0) == 1 and compare(left, least * right) in (0, 1)


def _case(inputs: Inputs, part: Compared | Order, operator: str) -> Case:
    with precision(256):
        left, right = side(Ball(part.left)), side(Ball(part.right))
    return Case(inputs=inputs, left=left, operator=operator, right=right, label=part.label)
