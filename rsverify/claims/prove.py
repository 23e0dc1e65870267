"""Prove or refute a statement that is given as text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rsverify import workers
from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import whole_number
from rsverify.claims.result import Evidence, Result, Verdict
from rsverify.claims.witness import Witness
from rsverify.errors import InputError, LimitError, UndecidedError, UndefinedError
from rsverify.terms import Term, number, parse_statement, text as written
from rsverify.terms.parsing import Reading
from rsverify.terms.ranges import backwards

if TYPE_CHECKING:
    from rsverify.provers.decision import Decision

MAX_SECONDS = 3600
_SECONDS, _SECONDS_FOR_A_BRACKET = 8, 20
_SECONDS_TO_CHECK = 5
"""Beyond the provers' time, for the kernel."""


def prove(
    text: str,
    *,
    given: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    let: str | Sequence[str] = (),
    strengthen: str | None = None,
    least: str | None = None,
    seconds: Exact | None = None,
    seed: int = 0,
) -> Result:
    """Decide a statement such as "log(1+x) >= x/2" at every point where the hypotheses `given` hold.

    Variables are real, except those named in `integers` or declared by a hypothesis such as "n integer",
    and those that end a range. `let` holds definitions such as "alpha(t) = (H+1)/(H+t)". `strengthen` is a
    statement that an induction may prove on the way; it is never assumed. `least` names a constant whose
    least value is bracketed in the result's `constant`. Any text may be LaTeX.

    After `seconds` of processor time (8, or 20 with `least`) the verdict is undecided. Raises UndefinedError,
    naming a point, if the statement has no value somewhere on its domain. The result's `certificate` is data
    for `recheck`.
    """
    from rsverify.claims.least_constant import bracket
    from rsverify.provers.decision import decide

    (conclusion,), premises = _texts([text], "the statement"), _texts(given, "a hypothesis")
    listed = [
        name for names in _texts(integers, "an integer's name") for name in names.replace(",", " ").split()
    ]
    reading = parse_statement(
        conclusion,
        premises,
        listed,
        _texts(let, "a definition"),
        _texts(strengthen, "the stronger statement"),
    )
    statement, notes = reading.statement, reading.notes
    constant = next((name.removeprefix("\\") for name in _texts(least, "the constant's name")), None)
    if constant and reading.stronger and constant in reading.stronger.variables:
        raise InputError(f"the stronger statement uses {constant}, which is to be made least; leave it out")
    if seconds is None:
        seconds = _SECONDS if constant is None else _SECONDS_FOR_A_BRACKET
    allowance, seed = _allowance(seconds), whole_number(seed, "seed", at_least=0)
    domain = ", ".join([*filter(None, premises), *(f"{name} integer" for name in listed)])
    evidence = Evidence(
        method="none", summary="", domain=domain, seed=seed, read_as=reading.text(statement), notes=notes
    )
    undecided = Result(id="statement", statement=conclusion, verdict=Verdict.UNDECIDED, evidence=evidence)
    search = partial(decide, stronger=reading.stronger)

    def settled() -> Result:
        _check_ranges(statement)
        if constant is None:
            return _judged(undecided, reading, search(statement, seconds=allowance, seed=seed))
        found = bracket(statement, constant, seconds=allowance, seed=seed, decide=search)
        result = found.noted(_judged(undecided, reading._replace(statement=found.statement), found.decision))
        return replace(result, evidence=replace(result.evidence, read_as=reading.text(found.statement)))

    try:
        return workers.within(allowance + _SECONDS_TO_CHECK, settled)
    except UndecidedError as error:
        return _unsettled(undecided, str(error))


def _check_ranges(statement: Term) -> None:
    """The parser follows chains of comparisons; the likes of 2*n..n take a glance."""
    from rsverify.provers.glances import plain_truth

    hypotheses = statement.args[0].args
    for low, high in dict.fromkeys(part.args[2:] for part in statement.parts() if part.binds):
        names = low.variables | high.variables
        if not names or not names <= statement.variables:
            continue
        # A glance does not relate two variables, so each hypothesis a <= b is added in by hand.
        orders = (x.args for x in hypotheses if x.op in ("le", "lt") and x.variables & names)
        shifted = (Term("le", Term("add", high, b), Term("add", low, a)) for a, b in orders)
        falls = any(plain_truth(hypotheses, x) for x in (Term("le", high, low), *shifted))
        if falls and not plain_truth(hypotheses, Term("eq", high, low)):
            raise backwards(low, high)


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


def _unsettled(result: Result, reason: str) -> Result:
    return replace(result, evidence=replace(result.evidence, summary=f"Not settled: {reason}."))


def _judged(result: Result, reading: Reading, decision: "Decision") -> Result:
    from rsverify.claims.acceptance import accepted
    from rsverify.claims.narrowing import notes_on_narrowing
    from rsverify.claims.telling import of_text

    statement = reading.statement
    if decision.outcome == "undefined" and decision.source:
        values = {name: number(value) for name, value in (decision.point or {}).items()}
        tables = {
            (name, tuple(map(number, at))): number(x) for (name, at), x in (decision.tables or {}).items()
        }
        place = Witness(reading, values, tables).place()
        place += "; add a hypothesis that rules this out" * bool(place)
        raise UndefinedError(
            f"the statement is undefined on its domain: {written(decision.source)} has no real value{place}"
        )
    checked = accepted(decision.certificate, statement, decision.outcome)
    if checked is None:
        return _unsettled(result, decision.reason or "the kernel did not accept what the provers found")
    told = of_text(statement, reading.text(statement), checked if checked.values is None else None)
    if checked.values is None:
        summary = "It has a value and holds at every point of its domain."
        found: dict[str, Any] = {
            "method": "proof",
            "classical": tuple(checked.cited),
            "seed": None,
            "notes": (*result.evidence.notes, *notes_on_narrowing(reading)),
        }
        point = None
    else:
        witness = Witness(reading, checked.values, checked.tables or {})
        point, summary = witness.point, witness.summary()
        found = {"method": "counterexample", "case": witness.case(decision.source)}
    evidence = replace(result.evidence, summary=summary, **found, **told)
    return replace(
        result,
        verdict=Verdict(checked.verdict),
        evidence=evidence,
        counterexample=point,
        certificate=decision.certificate,
    )
