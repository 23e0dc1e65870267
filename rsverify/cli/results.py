"""Print verdicts: one in full, or many as a summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rsverify.cli.output import REFUTED, UNDECIDED, console, print_table

if TYPE_CHECKING:
    from rsverify.claims import Result, Verdict

_STYLES = {"proved": "green", "tested": "cyan", "refuted": "bold red", "undecided": "yellow"}


def exit_code(results: Sequence["Result"], recorded: Mapping[str, "Verdict"] | None = None) -> int:
    """With `recorded`, a refutation is fine and a change is not."""
    if recorded is not None:
        return REFUTED if changed(results, recorded) else 0
    verdicts = {result.verdict for result in results}
    return REFUTED if "refuted" in verdicts else UNDECIDED if "undecided" in verdicts else 0


def changed(results: Sequence["Result"], recorded: Mapping[str, "Verdict"]) -> list["Result"]:
    return [result for result in results if result.verdict != recorded.get(result.id)]


def print_result(result: "Result", extra: Mapping[str, str] | None = None) -> None:
    """The statement, the evidence, the counterexample and the repair; then the `extra` fields."""
    from rich.table import Table
    from rich.text import Text

    about, evidence = result.about, result.evidence
    trends = (
        f"{name}: " + ", ".join(f"{x} at {at}" for at, x in row.items())
        for name, row in evidence.trends.items()
    )
    fields = {
        "Source": ", ".join(filter(None, (about.title, about.place))),
        "Statement": result.statement,
        "Read as": evidence.read_as,
        "Note": "\n".join(evidence.notes),
        "LaTeX": about.latex,
        "Reading": about.reading,
        "Domain": evidence.domain,
        "Evidence": evidence.summary,
        "Argument" if _is_argued(result) else "Proof": "\n".join(evidence.steps),
        "Rests on": ", ".join(evidence.classical),
        **_case_fields(result),
        "Constant by": "\n".join(trends),
        "Counts": ", ".join(f"{count:,} {name}" for name, count in evidence.counts.items()),
        "Fault": about.fault or "",
        "Scope": about.scope,
        "Repair": about.repair or "",
        "Uses": ", ".join(about.uses),
        **(extra or {}),
    }
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, text in fields.items():
        if text:
            grid.add_row(Text(name), Text(text))
    console().print(Text.assemble((result.id, "bold"), ": ", _verdict(result)))
    console().print(grid)


def print_summary(title: str, results: Sequence["Result"], *, fold: bool) -> None:
    """A row for each statement, failures first. With `fold`, parts and proof steps are counted under it."""
    from rsverify.claims.collection import heads

    head_of = heads(results) if fold else {result.id: result.id for result in results}
    parts: dict[str, list[Result]] = {head: [] for head in head_of.values()}
    for result in results:
        if head_of[result.id] != result.id:
            parts[head_of[result.id]].append(result)
    rows = sorted((result for result in results if result.id in parts), key=_urgency)
    console().print(f"\n{title}: {tally(results)}", style="bold")
    print_table(
        ["claim", "verdict", "notes"],
        ([row.id, _verdict(row), _notes(row, parts[row.id], results)] for row in rows),
    )


def tally(results: Sequence["Result"]) -> str:
    counts = Counter(result.verdict.value for result in results)
    argued = sum(result.verdict == "refuted" and _is_argued(result) for result in results)
    asides = {"refuted": f" ({argued} by written argument)" if argued else ""}
    return ", ".join(f"{counts[each]} {each}{asides.get(each, '')}" for each in _STYLES if counts[each])


def _is_argued(result: "Result") -> bool:
    return result.evidence.method == "argument"


def _verdict(result: "Result") -> Any:
    from rich.text import Text

    aside = " (argument)" if result.verdict == "refuted" and _is_argued(result) else ""
    return Text(f"{result.verdict}{aside}", _STYLES[result.verdict])


def _urgency(result: "Result") -> tuple[bool, bool]:
    return result.verdict.holds, not result.verdict.holds and result.about.fault not in (
        None,
        "breaks a result",
    )


def _notes(result: "Result", parts: Sequence["Result"], results: Sequence["Result"]) -> str:
    from rsverify.claims.result import describe_inputs

    verdicts, notes = {each.id: each.verdict for each in results}, [result.about.title]
    if result.verdict == "refuted" and result.about.fault:
        notes.append(result.about.fault)
    elif not result.verdict.holds or not result.about.title:
        notes.append(result.evidence.summary)
        notes += [f"at {describe_inputs(result.counterexample)}"] if result.counterexample else []
    if result.verdict == "refuted" and result.about.repair in verdicts:
        notes.append(f"repair {verdicts[result.about.repair]}")
    if steps := [part for part in parts if part.id != result.about.repair]:
        notes.append(f"parts and steps: {tally(steps)}")
    return "; ".join(note.rstrip(".") for note in notes if note)


def _case_fields(result: "Result") -> dict[str, str]:
    from rsverify.claims.result import describe, models_among

    case, inputs = result.evidence.case, result.counterexample
    if inputs is None:
        return {"Tightest": str(case or "")}
    lines = [f"{name} = {describe(value)}" for name, value in inputs.items()]
    lines += [line for model in models_among(inputs) for line in _transitions(model)]
    fields = {"Counterexample": "\n".join(lines)}
    if case is not None:
        label = f" ({case.label})" if case.label else ""
        fields["Both sides"] = (
            f"left  = {case.left}\nright = {case.right}\nclaimed: left {case.operator} right{label}"
        )
    return fields


def _transitions(mdp: Any, most: int = 30) -> list[str]:
    is_stationary = len(set(mdp.tables)) == 1
    lines = [
        ("  " if is_stationary else f"  step {step}, ")
        + f"state {mdp.states[state]}, action {mdp.actions[action]}: "
        + "; ".join(
            f"to {mdp.states[to]} w.p. {chance}, reward {reward}"
            for chance, to, reward in mdp.outcomes(step, state, action)
        )
        for step in range(1 if is_stationary else mdp.horizon)
        for state in range(len(mdp.states))
        for action in mdp.available(step, state)
    ]
    return lines if len(lines) <= most else [*lines[:most], "  ... (--json gives all of it)"]
