"""The field's table of transitions: idstatefrom, idaction, idstateto, probability, reward."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from rsverify.errors import InputError, LimitError, notify
from rsverify.mdp import limits
from rsverify.mdp.build import Start, build_mdp
from rsverify.mdp.json_form import labelled_rows
from rsverify.mdp.labels import Label, in_order, is_numeric, label_text, listed, mention_lookalikes
from rsverify.mdp.model import MDP
from rsverify.mdp.numbers import number_text, short_text
from rsverify.mdp.sheet import label_cell, read_sheet, sheet_text

LABELS = ("idstatefrom", "idaction", "idstateto")
NUMBERS = ("probability", "reward")
OPTIONAL = ("step", "idoutcome")
ALIASES = {
    **dict.fromkeys(("state", "statefrom", "fromstate", "from"), "idstatefrom"),
    **dict.fromkeys(("nextstate", "stateto", "tostate", "to"), "idstateto"),
    "action": "idaction",
    "prob": "probability",
}


def read_csv(path: Path, *, horizon: int | None, start: Start | None, model: Label | None) -> MDP:
    sheet = read_sheet(path, LABELS + NUMBERS, OPTIONAL, ALIASES)
    keep = rows_of_model(sheet.labels("idoutcome") if "idoutcome" in sheet.columns else None, model)
    sheet = sheet if keep is None else sheet.where(keep)
    steps = sheet.steps("step") if "step" in sheet.columns else [None] * len(sheet.lines)
    columns = [*map(sheet.labels, LABELS), *sheet.numbers(*NUMBERS), steps, sheet.lines]
    return mdp_from_columns(columns, horizon=horizon, start=start)


def mdp_from_columns(columns: Sequence[Sequence], *, horizon: int | None, start: Start | None) -> MDP:
    mdp = build_mdp(zip(*columns, strict=True), horizon=horizon, start=start)
    mention_lookalikes(mdp.states, "state")
    mention_lookalikes(mdp.actions, "action")
    if start is None and len(mdp.states) > 1 and not is_numeric(mdp.states[0]):
        notify(f"starting in {mdp.states[0]}, the first state of the file; choose another with --start")
    return mdp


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
