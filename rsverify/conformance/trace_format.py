"""Read the JSON Lines trace: a header, one transition a line, and a closing count."""

import json
import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rsverify.agents import Spec
from rsverify.agents.variants import variant_named
from rsverify.arithmetic import rational
from rsverify.conformance.checker import Move
from rsverify.conformance.rule import Precision, known_precision
from rsverify.errors import InputError, LimitError, notify

FORMAT, VERSION = "rsverify-trace", 1
MAX_LINE = 1_000_000
MAX_TABLE = 50_000_000
_FIELDS = frozenset(Move._fields) - {"line"}


class Header(NamedTuple):
    spec: Spec
    agent: str | None
    precision: Precision | None


def read_trace(path: Path) -> tuple[Header, Iterator[Move]]:
    """The header, and the moves as a stream that raises InputError at the first bad line."""
    records = _records(path)
    line, record = next(records, (1, None))
    try:
        header = _header(record)
    except InputError as error:
        records.close()
        raise _at(path, line, error) from None
    return header, _moves(path, header.spec, records, line)


def _at(path: Path, line: int, error: InputError) -> InputError:
    return type(error)(f"{path}, line {line}: {error}")


def _records(path: Path) -> Any:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line, text in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), start=1):
            if len(text) > MAX_LINE:
                raise _at(path, line, LimitError(f"it is past the limit of {MAX_LINE:,} characters a line"))
            if text.isspace():
                continue
            try:
                record = json.loads(text)
            except (ValueError, RecursionError) as error:
                reason = (
                    f"it is not JSON ({getattr(error, 'msg', 'too large a value')}): {text.strip()[:60]!r}"
                )
                advice = "a trace is UTF-8 text with one whole JSON object a line. Was it cut?"
                raise _at(path, line, InputError(f"{reason}; {advice}")) from None
            if not isinstance(record, dict):
                raise _at(
                    path, line, InputError(f"it is {text.strip()[:60]!r}; write one JSON object a line")
                )
            yield line, record


def _header(record: dict | None) -> Header:
    if record is None or record.get("format") != FORMAT:
        found = "the file is empty" if record is None else "the header is missing"
        raise InputError(f'{found}; a trace starts with {{"format": "{FORMAT}", "version": {VERSION}, ...}}')
    version = _whole(record, "version", 1)
    if version > VERSION:
        raise InputError(f"the trace has version {version}, but this rsverify reads {VERSION}; upgrade it")
    sizes = {name: _whole(record, name, 1) for name in ("states", "actions", "horizon", "episodes")}
    if sizes["horizon"] * sizes["actions"] * sizes["states"] ** 2 > MAX_TABLE:
        raise LimitError(f"H * S * A * S is past the limit of {MAX_TABLE:,}; record a smaller MDP")
    numbers = {name: _parameter(record, name) for name in ("beta", "delta", "bonus_constant")}
    agent, precision = record.get("agent"), record.get("precision")
    return Header(
        Spec(**sizes, **numbers),  # type: ignore[arg-type]
        None if agent is None else variant_named(str(agent)).name,
        None if precision is None else known_precision(precision),
    )


def _moves(path: Path, spec: Spec, records: Any, line: int) -> Iterator[Move]:
    count, previous, has_warned = 0, None, False
    with closing(records):
        for line, record in records:
            try:
                if "transitions" in record:
                    _check_count(record, count)
                    break
                previous = _move(record, spec, count, previous, line)
            except InputError as error:
                raise _at(path, line, error) from None
            if not has_warned and not _FIELDS.issuperset(record):
                has_warned = True
                notify(f"{path}, line {line}: ignoring the unknown fields {sorted(record.keys() - _FIELDS)}")
            count += 1
            yield previous
        else:
            missing = f'the trace ends here without its closing line {{"transitions": {count}}}. Was it cut?'
            raise _at(path, line, InputError(missing))
        for line, _ in records:
            raise _at(
                path, line, InputError("it follows the closing count; put each run in a file of its own")
            )


def _check_count(record: dict, count: int) -> None:
    stated = _whole(record, "transitions", 0)
    if stated != count:
        raise InputError(f"the closing count is {stated:,}, but the trace holds {count:,} transitions")


def _move(record: dict, spec: Spec, count: int, previous: Move | None, line: int) -> Move:
    episode, step = divmod(count, spec.horizon)
    found = _whole(record, "episode", 0), _whole(record, "step", 0)
    if found != (episode, step):
        raise InputError(
            f"it is episode {found[0]}, step {found[1]}, where episode {episode}, step {step} is due; "
            "both count from 0, and no transition may be left out or repeated"
        )
    if episode >= spec.episodes:
        raise InputError(f"the header promises {spec.episodes:,} episodes, and this is one more")
    state, next_state = (_whole(record, name, 0, spec.states - 1) for name in ("state", "next_state"))
    if step and previous and state != previous.next_state:
        raise InputError(f"state is {state}, but the transition before led to state {previous.next_state}")
    reward = _field(record, "reward")
    if type(reward) not in (int, float) or not 0 <= reward <= 1:
        raise InputError(f"reward is {reward!r:.60}; the algorithms take a JSON number from 0 to 1")
    action = _whole(record, "action", 0, spec.actions - 1)
    return Move(episode, step, state, action, float(reward), next_state, _q_row(record.get("q"), spec), line)


def _q_row(row: Any, spec: Spec) -> np.ndarray | None:
    if row is None:
        return None
    is_row = isinstance(row, list) and len(row) == spec.actions
    # JavaScript writes NaN and infinities as null. That is the agent's fault, and not the file's.
    if is_row and all(q is None or type(q) is float or (type(q) is int and abs(q) < 1e300) for q in row):
        return np.array([math.nan if q is None else q for q in row], dtype=float)
    raise InputError(f"q is {row!r:.60}; give a list of {spec.actions} JSON numbers, one for each action")


def _field(record: dict, name: str) -> Any:
    if name not in record:
        raise InputError(f"the field {name!r} is missing; the line has {list(record)!r:.200}")
    return record[name]


def _whole(record: dict, name: str, low: int, high: float = math.inf) -> int:
    value = _field(record, name)
    if (type(value) is int or (type(value) is float and value.is_integer())) and low <= value <= high:
        return int(value)
    limits = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    raise InputError(f"{name} is {value!r:.60}; it must be a whole JSON number {limits}")


def _parameter(record: dict, name: str) -> float:
    value = _field(record, name)
    number = rational(str(value) if isinstance(value, bool) else value, name)
    if number and not 1e-100 <= abs(number) <= 1e100:
        raise LimitError(f"{name} is {value!r:.60}; its size must lie between 1e-100 and 1e100")
    return value if type(value) is float else float(number)
