"""Load an MDP from whatever names it, and save one."""

import contextlib
import inspect
import os
from pathlib import Path
from typing import Any

from rsverify.arithmetic.exact import Exact
from rsverify.errors import InputError, notify
from rsverify.files import write_whole
from rsverify.mdp.arrays import mdp_from_arrays
from rsverify.mdp.binary import Arrays, read_arrow, read_npz
from rsverify.mdp.build import Start, with_horizon, with_start
from rsverify.mdp.csv_form import csv_text, read_csv
from rsverify.mdp.gym import make_environment, mdp_from_environment
from rsverify.mdp.instances import BUILT_IN
from rsverify.mdp.json_form import json_text, read_json
from rsverify.mdp.labels import Label
from rsverify.mdp.limits import collector_paused, naming
from rsverify.mdp.model import MDP
from rsverify.mdp.sheet import NoHeaderError

_ARROW = (".arr", ".arrow", ".arrows", ".feather", ".ipc")
_UNREAD = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers", ".parquet"), "export the table as CSV"),
    **dict.fromkeys((".npy", ".mat", ".pkl", ".h5"), "use numpy.savez(path, transitions=..., rewards=...)"),
    **dict.fromkeys((".gz", ".zip", ".xz", ".bz2", ".zst"), "unpack it first"),
}
_OTHER_TOOLS = {
    **dict.fromkeys((".pomdp", ".mdp"), "Cassandra's POMDP format"),
    **dict.fromkeys((".tra", ".sta", ".lab", ".srew", ".trew"), "PRISM's explicit format"),
    **dict.fromkeys((".prism", ".nm", ".pm"), "the PRISM language"),
    ".drn": "Storm's DRN format",
    ".jani": "the JANI format",
    ".pomdpx": "the POMDPX format",
    ".rddl": "the RDDL language",
}


def load_mdp(
    source: Any,
    *,
    horizon: int | None = None,
    start: Start | None = None,
    model: Label | None = None,
    layout: str | None = None,
    discount: Exact | None = None,
) -> MDP:
    """Load a file (CSV, JSON, Arrow, .npz), a built-in name, `gym:ENV_ID`, an environment or an MDP.

    `start` is a state's label or a probability for each label. `model` picks from a table with an idoutcome
    column, and `layout` names the axes of an .npz file. Built-ins and environments take parameters, as in
    `random:states=5,seed=3` and `gym:FrozenLake-v1:is_slippery=false`.

    An MDP holds no discount, so a file that states one is refused unless `discount` confirms it. Pass the
    same `discount` to the solver.
    """
    is_name = isinstance(source, str) and (source.startswith("gym:") or source.partition(":")[0] in BUILT_IN)
    if isinstance(source, str | os.PathLike) and not is_name:
        return _read_file(Path(source), horizon, start, model, layout, discount)
    _refuse_unused(model=model, layout=layout)
    if is_name:
        with naming(source):
            return _named(source, horizon, start)
    if isinstance(source, MDP):
        return with_start(with_horizon(source, horizon), start)
    if hasattr(source, "unwrapped"):
        return mdp_from_environment(source, horizon=horizon, start=start)
    raise InputError(
        f"a {type(source).__name__} is not a source of an MDP; pass a path, a name or an environment, or use "
        "mdp_from_arrays, mdp_from_json or build_mdp"
    )


def load_for_floats(
    source: Any,
    *,
    horizon: int | None,
    start: Start | None,
    model: Label | None = None,
    layout: str | None,
    discount: Exact | None = None,
) -> MDP | Arrays:
    """Like `load_mdp`, but an .npz file stays as arrays, which may be far too large to make exact."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path is None or path.suffix.lower() != ".npz" or model is not None:
        return load_mdp(source, horizon=horizon, start=start, model=model, layout=layout, discount=discount)
    with naming(path):
        return read_npz(path, horizon=horizon, start=start, layout=layout, discount=discount)


def save_mdp(mdp: MDP, path: str | os.PathLike, *, floats: bool = False) -> None:
    """Write a .json or .csv file, whole or not at all. `floats` rounds a CSV's numbers to floats."""
    target = Path(path)
    form = target.suffix.lower().lstrip(".")
    with naming(target):
        text = mdp_text(mdp, form, floats=floats)
    write_whole(target, text)


def mdp_text(mdp: MDP, form: str, *, floats: bool) -> str:
    if form not in ("json", "csv"):
        raise InputError("an MDP is saved as .json or .csv")
    if form == "json" and floats:
        raise InputError("only CSV can be written with floats; the JSON form is always exact")
    return json_text(mdp) if form == "json" else csv_text(mdp, floats=floats)


@collector_paused()
def _read_file(
    path: Path,
    horizon: int | None,
    start: Start | None,
    model: Label | None,
    layout: str | None,
    discount: Exact | None,
) -> MDP:
    suffix = path.suffix.lower()
    with naming(path):
        if not os.path.exists(path):
            raise InputError(f"there is no such file, and the built-in MDPs are {', '.join(BUILT_IN)}")
        if path.is_dir():
            raise InputError("this is a folder; pass a file in it")
        if suffix in _UNREAD:
            raise InputError(f"{suffix} files are not read; {_UNREAD[suffix]}")
        if suffix == ".npz":
            _refuse_unused(model=model)
            arrays = read_npz(path, horizon=horizon, start=start, layout=layout, discount=discount)
            return mdp_from_arrays(arrays.transitions, arrays.rewards, **arrays.options)
        _refuse_unused(layout=layout)
        if suffix == ".json":
            _refuse_unused(model=model)
            return with_start(with_horizon(read_json(path), horizon), start)
        read = read_arrow if suffix in _ARROW else read_csv
        try:
            return read(path, horizon=horizon, start=start, model=model, discount=discount)
        except NoHeaderError:
            if suffix not in _OTHER_TOOLS:
                raise
            raise InputError(
                f"{_OTHER_TOOLS[suffix]} ({suffix}) is not read; export the model as a table with the "
                "columns state, action, next_state, probability and reward"
            ) from None


def _refuse_unused(**options: Any) -> None:
    uses = {"model": "a table with an idoutcome column", "layout": "an .npz file"}
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} applies only to {uses[name]}; leave it out")


def _named(source: str, horizon: int | None, start: Start | None) -> MDP:
    if source.startswith("gym:"):
        # Gymnasium's own ids may hold a colon, after the module that registers them.
        name, _, settings = source[4:].rpartition(":") if "=" in source else (source[4:], "", "")
        with contextlib.closing(make_environment(name, _parameters(settings, (int, float)))) as environment:
            return mdp_from_environment(environment, horizon=horizon, start=start)
    if os.path.isfile(source):
        notify(f"{source} is the built-in MDP; for the file of that name, write ./{source}")
    name, _, settings = source.partition(":")
    parameters = _parameters(settings, (int,))
    known = inspect.signature(BUILT_IN[name]).parameters
    for key, value in parameters.items():
        if key not in known:
            raise InputError(f"there is no parameter {key!r}; they are {', '.join(known)}")
        if isinstance(known[key].default, bool) != isinstance(value, bool):
            wanted = "true or false" if isinstance(known[key].default, bool) else "a number"
            raise InputError(f"{key} is {value}; pass {wanted}")
    if horizon is not None and parameters.setdefault("horizon", horizon) != horizon:
        raise InputError(f"the horizon is given twice, as {parameters['horizon']} and {horizon}")
    return with_start(BUILT_IN[name](**parameters), start)


def _parameters(settings: str, kinds: tuple[type, ...]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for setting in filter(None, settings.split(",")):
        key, _, text = (part.strip() for part in setting.partition("="))
        if not text or key.replace("-", "_") in parameters:
            raise InputError(f"cannot read {setting!r}; give each parameter once, as name=value")
        parameters[key.replace("-", "_")] = _value(text, kinds)
    return parameters


def _value(text: str, kinds: tuple[type, ...]) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in kinds:
        with contextlib.suppress(ValueError):
            return kind(text)
    return text
