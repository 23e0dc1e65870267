"""The field's table of transitions: idstatefrom, idaction, idstateto, probability, reward."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from rsverify.arithmetic.exact import Exact
from rsverify.errors import InputError, LimitError, notify
from rsverify.mdp import limits
from rsverify.mdp.build import Start, Transition, build_mdp
from rsverify.mdp.endings import with_endings
from rsverify.mdp.extras import COSTS, DONE, changes_problem, check_extras, flag, mention_costs
from rsverify.mdp.json_form import labelled_rows
from rsverify.mdp.labels import Label, in_order, is_numeric, label_text, listed, mention_lookalikes
from rsverify.mdp.model import MDP
from rsverify.mdp.numbers import number, number_text, short_text
from rsverify.mdp.sheet import label_cell, plain_heading, read_sheet, sheet_text

LABELS = ("idstatefrom", "idaction", "idstateto")
NUMBERS = ("probability", "reward")
OPTIONAL = ("step", "idoutcome", "done")
ALIASES = {
    **dict.fromkeys(("state", "statefrom", "fromstate", "from", "startstate", "s"), "idstatefrom"),
    **dict.fromkeys(("nextstate", "stateto", "tostate", "to", "endstate"), "idstateto"),
    **dict.fromkeys(("snext", "nexts", "statenext", "sprime", "stateprime", "sp", "s2"), "idstateto"),
    **dict.fromkeys(("action", "a"), "idaction"),
    **dict.fromkeys(("prob", "p"), "probability"),
    **dict.fromkeys(("r", *COSTS), "reward"),
    **dict.fromkeys(DONE, "done"),
}


def read_csv(
    path: Path, *, horizon: int | None, start: Start | None, model: Label | None, discount: Exact | None
) -> MDP:
    sheet = read_sheet(path, LABELS + NUMBERS, OPTIONAL, ALIASES, changes_problem)
    keep = rows_of_model(sheet.labels("idoutcome") if "idoutcome" in sheet.columns else None, model)
    sheet = sheet if keep is None else sheet.where(keep)
    columns: dict[str, Sequence] = {**sheet.columns, **{name: sheet.labels(name) for name in LABELS}}
    columns.update(zip(NUMBERS, sheet.numbers(*NUMBERS), strict=True))
    if "step" in columns:
        columns["step"] = sheet.steps("step")
    if "done" in columns:
        columns["done"] = sheet.read("done", flag)
    return mdp_from_columns(
        columns, sheet.headings, sheet.lines, horizon=horizon, start=start, discount=discount
    )


def mdp_from_columns(
    columns: Mapping[str, Sequence],
    headings: Mapping[str, str],
    lines: Sequence[int] | None,
    *,
    horizon: int | None,
    start: Start | None,
    discount: Exact | None,
) -> MDP:
    extras = {name: cells for name, cells in columns.items() if name not in LABELS + NUMBERS + OPTIONAL}
    check_extras(extras, "column", start=start, discount=discount)
    rewards = columns["reward"]
    if plain_heading(headings["reward"]) in COSTS:
        mention_costs("column")
        rewards = [-number(cost, "a cost") for cost in rewards]
    blank = [None] * len(rewards)
    cells = (*(columns[name] for name in LABELS), columns["probability"], rewards)
    rows: Iterable[tuple] = zip(*cells, columns.get("step", blank), lines or blank, strict=True)
    initial = start
    if any(columns.get("done", ())):
        rows, initial = _ended(rows, columns["done"], start)
    mdp = build_mdp(rows, horizon=horizon, start=initial)
    if "*" in (*mdp.states, *mdp.actions):
        notify("* is read as a name, not as a wildcard; write a row for each state or action that it means")
    mention_lookalikes(mdp.states, "state")
    mention_lookalikes(mdp.actions, "action")
    if start is None and len(mdp.states) > 1 and not is_numeric(mdp.states[0]):
        notify(f"starting in {mdp.states[0]}, the first state of the file; choose another with --start")
    return mdp


def _ended(
    rows: Iterable[tuple], done: Sequence[bool], start: Start | None
) -> tuple[list[Transition], Start | None]:
    labelled = [Transition._make((*map(label_text, row[:3]), *row[3:])) for row in rows]
    # A state with no rows is absorbing already, and keeps its name.
    has_rows = {row.state for row in labelled}
    leads_on = [flag and row.next_state in has_rows for row, flag in zip(labelled, done, strict=True)]
    return with_endings(labelled, leads_on, start)


def rows_of_model(models: Sequence[str] | None, model: Label | None) -> list[bool] | None:
    """Which rows belong to the chosen model, given the idoutcome column. None means all."""
    if not models:
        if model is not None:
            raise InputError(f"model {model} was asked for, but the file has no idoutcome column")
        return None
    choices = in_order(models)
    if model is None and len(choices) == 1:
        return None
    if model is None or (chosen := label_text(model)) not in choices:
        problem = f"the file holds {len(choices)} models" if model is None else f"there is no model {model}"
        raise InputError(f"{problem} (column idoutcome); pick one of {listed(choices)} with --model")
    return [label == chosen for label in models]


def csv_text(mdp: MDP, *, floats: bool = False) -> str:
    """The table, with a step column if steps differ. The user is told what it cannot hold."""
    text = _float_text if floats else number_text
    is_stepped = any(table != mdp.tables[0] for table in mdp.distinct_tables[1:])
    tables = mdp.tables if is_stepped else mdp.tables[:1]
    sizes = {
        id(table): sum(len(row) for choices in table for row in choices) for table in mdp.distinct_tables
    }
    limits.check_transitions(sum(sizes[id(table)] for table in tables))
    rows: list[Sequence] = [(*("step",) * is_stepped, *LABELS, *NUMBERS)]
    for step, table in enumerate(tables):
        for row in labelled_rows(mdp, table):
            rows.append((*(step,) * is_stepped, *map(label_cell, row[:3]), *map(text, row[3:])))
    if not is_stepped:
        notify(f"a CSV file holds no horizon: read it with --horizon {mdp.horizon}")
    if mdp.start != ((mdp.states.index(in_order(mdp.states)[0]), 1),):
        labels = [mdp.states[state] for state, _ in mdp.start]
        notify(f"a CSV file holds no start, which here is {listed(labels)}: pass --start, or use JSON")
    return sheet_text(rows)


def _float_text(value: Fraction) -> str:
    if value and not 1e-307 < abs(value) < 1e308:
        raise LimitError(f"{short_text(value)} is outside the range of floats; write exact numbers instead")
    return repr(float(value))
