"""Arrow and .npz files."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

from rsverify.arithmetic.exact import Exact
from rsverify.errors import InputError, import_extra, notify
from rsverify.mdp import limits
from rsverify.mdp.build import Start
from rsverify.mdp.csv_form import ALIASES, LABELS, NUMBERS, OPTIONAL, mdp_from_columns, rows_of_model
from rsverify.mdp.extras import COSTS, changes_problem, check_discount, check_extras, flag, mention_costs
from rsverify.mdp.labels import Label, label_text, listed
from rsverify.mdp.model import MDP
from rsverify.mdp.sheet import find_columns, step_of

_TRANSITIONS, _REWARDS = ("transitions", "P", "T", "Q"), ("rewards", "R", "r")
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
_DAMAGED_ARRAY = (ValueError, TypeError, SyntaxError, TokenError)


def read_arrow(
    path: Path, *, horizon: int | None, start: Start | None, model: Label | None, discount: Exact | None
) -> MDP:
    """An Arrow file or stream with the columns of the CSV form."""
    arrow = import_extra("pyarrow", "arrow")
    data = limits.read_bytes(path)
    try:
        table = _arrow_table(arrow, data)
        positions = find_columns(table.column_names, LABELS + NUMBERS, OPTIONAL, ALIASES, changes_problem)
        columns = {name: _arrow_cells(arrow, table.column(at), name) for name, at in positions.items()}
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"the file is not a readable Arrow table: {error}") from None
    notes = {
        key.decode(errors="replace"): [value.decode(errors="replace")]
        for key, value in (table.schema.metadata or {}).items()
    }
    telling = {key: value for key, value in notes.items() if changes_problem(key)}
    check_extras(telling, "metadata entry", start=start, discount=discount)
    models = list(map(label_text, columns["idoutcome"])) if "idoutcome" in columns else None
    if "step" in columns:
        columns["step"] = [None if cell is None else step_of(str(cell)) for cell in columns["step"]]
    if "done" in columns:
        with limits.naming("column done"):
            columns["done"] = list(map(flag, columns["done"]))
    if (keep := rows_of_model(models, model)) is not None:
        columns = {name: list(compress(cells, keep)) for name, cells in columns.items()}
    headings = {name: table.column_names[at] for name, at in positions.items()}
    return mdp_from_columns(columns, headings, None, horizon=horizon, start=start, discount=discount)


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
    if name in (*LABELS, *NUMBERS, "idoutcome") and gap >= 0:
        raise InputError(f"row {gap + 1}, column {name}: the value is missing")
    # Narrow floats keep their type, which says how near a rational has to be.
    return (
        list(column.to_numpy())
        if arrow.types.is_floating(column.type) and name not in LABELS + OPTIONAL and not column.null_count
        else column.to_pylist()
    )


class Arrays(NamedTuple):
    """What an .npz file holds, before it is made exact or given to the float engine."""

    transitions: Any
    rewards: Any
    options: dict[str, Any]


def read_npz(
    path: Path, *, horizon: int | None, start: Start | None, layout: str | None, discount: Exact | None = None
) -> Arrays:
    """Arrays named transitions and rewards (or P, T or Q, and R), and perhaps layout, horizon and start."""
    arrays = _npz_arrays(path)
    _check_quantecon_discount(arrays, discount)
    transitions = arrays.pop(_only(_TRANSITIONS, arrays))
    costs = [name for name in arrays if name.lower() in COSTS]
    if costs and not arrays.keys() & _REWARDS:
        mention_costs("array")
        rewards = _negated(arrays.pop(costs[0]))
    else:
        rewards = arrays.pop(_only(_REWARDS, arrays))
    has_pairs = "s_indices" in arrays and "a_indices" in arrays
    pairs = (arrays.pop("s_indices"), arrays.pop("a_indices")) if has_pairs else None
    options: dict[str, Any] = {"layout": layout, "horizon": horizon, "start": start}
    for name, given in options.items():
        stored = arrays.pop(name, None)
        if given is None and stored is not None:
            options[name] = stored[()]
    _check_other_arrays(arrays, options["start"], discount)
    return Arrays(transitions, rewards, options | {"pairs": pairs})


def _negated(costs: Any) -> Any:
    if costs.dtype.kind not in "biuf":
        raise InputError(f"the costs have the type {costs.dtype}; they must be real numbers")
    if costs.dtype.kind == "f":
        return -costs
    # Negation wraps round in unsigned integers, and at the least signed one.
    if costs.size and max(int(costs.max()), -int(costs.min())) >= 2**63:
        raise InputError("a cost is too large for 64-bit integers; save the costs as floats")
    return -costs.astype("int64")


def _check_quantecon_discount(arrays: dict[str, Any], discount: Exact | None) -> None:
    """QuantEcon calls its discount beta. Beside our own name `transitions`, beta is the risk parameter."""
    beta = arrays.get("beta")
    if beta is None or beta.size != 1 or beta.dtype.kind != "f" or not 0 < beta.item() < 1:
        return
    if _TRANSITIONS[0] not in arrays or discount is not None:
        check_discount("the array beta, as QuantEcon names it,", arrays.pop("beta").flat, discount)
    else:
        del arrays["beta"]
        notify("ignored the array beta; pass it as --beta, or as --discount if it is QuantEcon's discount")


def _check_other_arrays(arrays: dict[str, Any], start: Start | None, discount: Exact | None) -> None:
    from numpy import unique

    telling = {name: array for name, array in arrays.items() if changes_problem(name)}
    values = {
        name: unique(array) if array.dtype.kind != "V" else [str(array)] for name, array in telling.items()
    }
    check_extras(values, "array", start=start, discount=discount)
    if ignored := [name for name in arrays if name not in telling]:
        notify(f"ignored the array{'s' * (len(ignored) > 1)} {listed(ignored)}")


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
