"""Prove or refute a statement that is given as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.claims.result import Case, Evidence, Result, Verdict, describe_inputs
from rsverify.errors import InputError, LimitError, UndefinedError

if TYPE_CHECKING:
    from rsverify.claims.provers import Comparison, Decision

MAX_SECONDS = 3600


def prove(
    text: str,
    *,
    given: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    seconds: Exact = 8,
    seed: int = 0,
) -> Result:
    """Decide a statement such as "log(1+x) >= x/2" at every point where the hypotheses `given` hold.

    Variables are real, except those named in `integers` or declared by a hypothesis such as "n integer".
    After `seconds` of processor time the verdict is undecided. Raises UndefinedError, naming a point, if
    the statement has no value somewhere on its domain.
    """
    from rsverify.claims.parsing import integer_names, parse
    from rsverify.claims.provers import decide

    (statement,), premises = _texts([text], "the statement"), _texts(given, "a hypothesis")
    declared = [name for premise in premises for name in integer_names(premise)]
    listed = [
        name for names in _texts(integers, "an integer's name") for name in names.replace(",", " ").split()
    ]
    conclusions = parse(statement, integers=listed + declared)
    hypotheses = [
        item for premise in premises for item in parse(premise, integers=listed + declared, may_declare=True)
    ]
    _refuse_unused(listed + declared, [*conclusions, *hypotheses])
    decision = decide(
        conclusions, hypotheses, seconds=_allowance(seconds), seed=whole_number(seed, "seed", at_least=0)
    )
    if decision.undefined_at is not None:
        advice = "; add a hypothesis that rules this out" if decision.undefined_at else ""
        raise UndefinedError(f"the statement is undefined on its domain: {decision.reason}{advice}")
    domain = ", ".join([*filter(None, premises), *(f"{name} integer" for name in listed)])
    return Result(
        id="statement",
        statement=statement,
        verdict=Verdict(decision.outcome),
        evidence=_evidence(decision, conclusions, domain, seed),
        counterexample=decision.counterexample,
    )


def _texts(value: str | Sequence[str] | None, what: str) -> list[str]:
    items = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{what} is {item!r}; pass it as text")
    return [str(item).strip() for item in items]


def _allowance(value: Exact) -> float:
    seconds = rational(value, "the time limit")
    if seconds <= 0:
        raise InputError(f"the time limit is {value}; pass a positive number of seconds")
    if seconds > MAX_SECONDS:
        raise LimitError(f"the time limit is {value} seconds, past the limit of {MAX_SECONDS:,}")
    return float(seconds)


def _refuse_unused(integers: list[str], comparisons: list["Comparison"]) -> None:
    names = {symbol.name for item in comparisons for symbol in item.symbols}
    for name in integers:
        if name not in names:
            known = f"the variables are {', '.join(sorted(names))}" if names else "there are no variables"
            raise InputError(f"{name!r} is declared an integer, but {known}")


def _evidence(decision: "Decision", conclusions: list["Comparison"], domain: str, seed: int) -> Evidence:
    from rsverify.claims.provers.statements import sides_at

    if decision.outcome == "proved":
        summary = "It has a value and holds at every point of its domain."
        return Evidence(
            method="proof", summary=summary, steps=decision.steps, classical=decision.classical, domain=domain
        )
    if decision.counterexample is None or decision.violated is None:
        summary = f"Not settled: {decision.reason}."
        return Evidence(method="none", summary=summary, domain=domain, seed=seed)
    broken, point = conclusions[decision.violated], decision.counterexample
    left, right = sides_at(broken, point)
    label = str(broken) if len(conclusions) > 1 else ""
    return Evidence(
        method="counterexample",
        summary=f"Certified false at {describe_inputs(point)}." if point else "Certified false.",
        domain=domain,
        seed=seed,
        case=Case(inputs=point, left=left, operator=broken.operator, right=right, label=label),
    )
