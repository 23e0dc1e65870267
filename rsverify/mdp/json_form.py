"""The versioned JSON form of an MDP. It holds everything, and reads back as an equal MDP."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rsverify.errors import InputError
from rsverify.mdp import limits
from rsverify.mdp.build import Transition, build_mdp
from rsverify.mdp.model import MDP, Table
from rsverify.mdp.numbers import number_text

FORMAT, VERSION = "rsverify-mdp", 1
_FIELDS = ("format", "version", "horizon", "states", "actions", "start", "tables", "schedule")


def mdp_to_json(mdp: MDP) -> dict[str, Any]:
    """Each distinct table is stored once. `schedule`, present if there are several, gives each step's."""
    position: dict[Table, int] = {}
    index = {id(table): position.setdefault(table, len(position)) for table in mdp.distinct_tables}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "horizon": mdp.horizon,
        "states": list(mdp.states),
        "actions": list(mdp.actions),
        "start": {mdp.states[state]: number_text(probability) for state, probability in mdp.start},
        "tables": [
            [[*row[:3], number_text(row[3]), number_text(row[4])] for row in labelled_rows(mdp, table)]
            for table in position
        ],
    }
    if len(position) > 1:
        document["schedule"] = [index[id(table)] for table in mdp.tables]
    return document


def labelled_rows(mdp: MDP, table: Table) -> Iterator[tuple]:
    """(state, action, next state, probability, reward) for each outcome in `table`."""
    for state, choices in zip(mdp.states, table, strict=True):
        for action, outcomes in zip(mdp.actions, choices, strict=True):
            for probability, target, reward in outcomes:
                yield state, action, mdp.states[target], probability, reward


def mdp_from_json(document: Any) -> MDP:
    """The inverse of `mdp_to_json`. The document is checked as strictly as any other source."""
    _check_kind(document)
    horizon = limits.checked_horizon(_field(document, "horizon", int))
    states, actions, tables = (_field(document, name, list) for name in ("states", "actions", "tables"))
    start = _field(document, "start", dict)
    if not all(map(_is_scalar, [*states, *actions, *start.values()])):
        raise InputError("'states', 'actions' and 'start' may hold only strings and numbers")
    schedule = (
        _field(document, "schedule", list) if len(tables) != 1 or "schedule" in document else [0] * horizon
    )
    if len(schedule) != horizon or not all(type(i) is int and 0 <= i < len(tables) for i in schedule):
        raise InputError(
            f"'schedule' must give, for each of the {horizon} steps, the position of one of the "
            f"{len(tables)} tables, counted from 0"
        )
    limits.check_choices(len(states), len(actions), len(tables))
    limits.check_transitions(sum(len(rows) for rows in tables if isinstance(rows, list)))
    parts = []
    for position, rows in enumerate(tables):
        with limits.naming(f"table {position}"):
            parts.append(
                build_mdp(_transitions(rows), horizon=1, start=start, states=states, actions=actions)
            )
    steps = tuple(parts[position].tables[0] for position in schedule)
    return MDP(parts[0].states, parts[0].actions, steps, parts[0].start)


def read_json(path: Path) -> MDP:
    text = limits.read_text(path)
    try:
        document = json.loads(
            text, parse_float=_decimal, parse_constant=str, object_pairs_hook=_without_repeats
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is not valid JSON: {error}") from None
    return mdp_from_json(document)


def json_text(mdp: MDP) -> str:
    """The document with one transition on each line, so that it reads well and differences are small."""
    document = mdp_to_json(mdp)
    tables = (",\n".join(f"    {json.dumps(row)}" for row in rows) for rows in document.pop("tables"))
    fields = [f'  "{name}": {json.dumps(value)}' for name, value in document.items()]
    fields.append('  "tables": [[\n' + "\n  ], [\n".join(tables) + "\n  ]]")
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _decimal(text: str) -> int | str:
    """A JSON number is text, and text is read exactly. Some writers give 3 as 3.0."""
    return int(text[:-2]) if text.endswith(".0") else text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"the key {name!r} appears twice")
        fields[name] = value
    return fields


def _check_kind(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'this JSON is not an MDP: it must be an object with "format": "{FORMAT}"')
    version = _field(document, "version", int)
    if version != VERSION:
        advice = "; upgrade rsverify" if version > VERSION else ""
        raise InputError(f"the MDP has format version {version}, but this rsverify reads {VERSION}{advice}")
    if unknown := [name for name in document if name not in _FIELDS]:
        advice = ". Pass --discount to solve or evaluate" if unknown[0] in ("discount", "gamma") else ""
        raise InputError(f"{unknown[0]!r} is not a field of an MDP; they are {', '.join(_FIELDS)}{advice}")


def _field(document: dict, name: str, kind: type) -> Any:
    if type(document.get(name)) is not kind:
        wanted = {int: "a whole number", list: "a list", dict: "an object"}[kind]
        found = f"is {document[name]!r:.40}" if name in document else "is missing"
        raise InputError(f"the field {name!r} {found}; it must be {wanted}")
    return document[name]


def _is_scalar(value: Any) -> bool:
    return type(value) in (str, int, float)


def _transitions(rows: Any) -> Iterator[Transition]:
    for row in rows if isinstance(rows, list) else [rows]:
        if not (isinstance(row, list) and len(row) == 5 and all(map(_is_scalar, row))):
            raise InputError(f"the row {row!r:.80} is not [state, action, next state, probability, reward]")
        yield Transition(*row)
