"""Arrow and .npz files."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

from rsverify.errors import InputError, import_extra, notify
from rsverify.mdp import limits
from rsverify.mdp.build import Start
from rsverify.mdp.csv_form import ALIASES, LABELS, NUMBERS, OPTIONAL, mdp_from_columns, rows_of_model
from rsverify.mdp.labels import Label, label_text, listed
from rsverify.mdp.model import MDP
from rsverify.mdp.sheet import find_columns, step_of

_TRANSITIONS, _REWARDS = ("transitions", "P", "T", "Q"), ("rewards", "R", "r")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
_DAMAGED_ARRAY = (ValueError, TypeError, SyntaxError, TokenError)


def read_arrow(path: Path, *, horizon: int | None, start: Start | None, model: Label | None) -> MDP:
    """An Arrow file or stream with the columns of the CSV form."""
    arrow = import_extra("pyarrow", "arrow")
    data = limits.read_bytes(path)
    try:
        table = _arrow_table(arrow, data)
        positions = find_columns(table.column_names, LABELS + NUMBERS, OPTIONAL, ALIASES)
        columns = {name: _arrow_cells(arrow, table.column(at), name) for name, at in positions.items()}
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"the file is not a readable Arrow table: {error}") from None
    models = list(map(label_text, columns["idoutcome"])) if "idoutcome" in columns else None
    wanted = [columns[name] for name in LABELS + NUMBERS]
    if "step" in columns:
        wanted.append([None if cell is None else step_of(str(cell)) for cell in columns["step"]])
    if (keep := rows_of_model(models, model)) is not None:
        wanted = [list(compress(cells, keep)) for cells in wanted]
    return mdp_from_columns(wanted, horizon=horizon, start=start)


def _arrow_table(arrow: Any, data: bytes) -> Any:
    if data.startswith(b"ARROW1"):
        reader = arrow.ipc.open_file(data)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = reader = arrow.ipc.open_stream(data)
    kept, count = [], 0
    for batch in batches:
        count += batch.num_rows
        limits.check_transitions(count)
        batch.validate(full=True)
        kept.append(batch)
    return arrow.Table.from_batches(kept, reader.schema)


def _arrow_cells(arrow: Any, column: Any, name: str) -> list:
    kind = column.type.value_type if arrow.types.is_dictionary(column.type) else column.type
    if arrow.types.is_nested(kind) or arrow.types.is_temporal(kind):
        raise InputError(f"the column {name} has the type {kind}; it must hold numbers or text")
    gap = column.is_null(nan_is_null=True).index(True).as_py()
    if name != "step" and gap >= 0:
        raise InputError(f"row {gap + 1}, column {name}: the value is missing")
    # Narrow floats keep their type, which says how near a rational has to be.
    return (
        list(column.to_numpy())
        if name in NUMBERS and arrow.types.is_floating(column.type)
        else column.to_pylist()
    )


class Arrays(NamedTuple):
    """What an .npz file holds, before it is made exact or given to the float engine."""

    transitions: Any
    rewards: Any
    options: dict[str, Any]


def read_npz(path: Path, *, horizon: int | None, start: Start | None, layout: str | None) -> Arrays:
    """Arrays named transitions and rewards (or P, T or Q, and R), and perhaps layout, horizon and start."""
    arrays = _npz_arrays(path)
    transitions, rewards = (arrays.pop(_only(names, arrays)) for names in (_TRANSITIONS, _REWARDS))
    has_pairs = "s_indices" in arrays and "a_indices" in arrays
    pairs = (arrays.pop("s_indices"), arrays.pop("a_indices")) if has_pairs else None
    options: dict[str, Any] = {"layout": layout, "horizon": horizon, "start": start}
    for name, given in options.items():
        stored = arrays.pop(name, None)
        if given is None and stored is not None:
            options[name] = stored[()]
    if arrays:
        notify(f"ignored the array{'s' * (len(arrays) > 1)} {listed(list(arrays))}")
    return Arrays(transitions, rewards, options | {"pairs": pairs})


def _npz_arrays(path: Path) -> dict[str, Any]:
    from numpy.lib.format import read_array

    data = io.BytesIO(limits.read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            return {
                name.removesuffix(".npy"): read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except InputError:
        raise
    except _DAMAGED_ZIP + _DAMAGED_ARRAY as error:
        raise InputError(f"the file is not an .npz archive of plain arrays: {error}") from None


def _only(names: tuple[str, ...], arrays: Mapping[str, Any]) -> str:
    found = [name for name in names if name in arrays]
    if len(found) != 1 and names[0] not in found:
        raise InputError(
            f"the file must hold one array of {names[0]}, named {' or '.join(names)}, but has "
            f"{listed(list(arrays)) or 'none'}; save it with numpy.savez(path, transitions=..., rewards=...)"
        )
    return found[0]
