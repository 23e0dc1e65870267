"""Load an MDP from whatever names it."""

from pathlib import Path
from typing import Any

from rsverify.mdp.build import Start, with_horizon, with_start
from rsverify.mdp.csv_form import read_csv
from rsverify.mdp.instances import BUILT_IN
from rsverify.mdp.json_form import read_json
from rsverify.mdp.labels import Label
from rsverify.mdp.limits import naming
from rsverify.mdp.model import MDP


def load_mdp(
    source: Any,
    *,
    horizon: int | None = None,
    start: Start | None = None,
    model: Label | None = None,
    layout: str | None = None,
) -> MDP:
    if isinstance(source, MDP):
        return with_start(with_horizon(source, horizon), start)
    if source in BUILT_IN:
        return with_start(BUILT_IN[source](**({} if horizon is None else {"horizon": horizon})), start)
    path = Path(source)
    with naming(path):
        if path.suffix == ".json":
            return with_start(with_horizon(read_json(path), horizon), start)
        return read_csv(path, horizon=horizon, start=start, model=model)
