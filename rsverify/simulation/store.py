"""Finished runs on disk, one JSON file each, named after everything that decides the result."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from rsverify.errors import InputError, notify
from rsverify.files import write_whole
from rsverify.mdp import MDP, mdp_to_json
from rsverify.simulation.results import VIOLATIONS, Run, Violation
from rsverify.simulation.settings import Settings, settings_fields

FORMAT, VERSION = "rsverify-run", 1


def _digest(document: Any) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


class Store:
    def __init__(self, folder: str | os.PathLike[str], mdp: MDP) -> None:
        self._folder, self._mdp = Path(folder), _digest(mdp_to_json(mdp))
        if self._folder.is_file():
            raise InputError(f"{self._folder} is a file; pass a folder to keep the runs in")
        self._folder.mkdir(parents=True, exist_ok=True)
        if not os.access(self._folder, os.W_OK):
            raise InputError(f"{self._folder} cannot be written to; pass another folder to keep the runs in")

    def _path(self, settings: Settings) -> Path:
        key = _digest([self._mdp, Settings.to_json(settings)])[:20]
        # A formula's characters do not belong in a file name, and the key already covers them.
        name = re.split(r"[^\w-]", settings.agent, flags=re.ASCII)[0][:40]
        return self._folder / f"{name}-seed{settings.seed}-{key}.json"

    def save(self, run: Run) -> None:
        """A reader finds the whole file or none, wherever the writer is killed."""
        path, result = self._path(run), run.to_json(tables=True)
        document = {"format": FORMAT, "version": VERSION, "mdp": self._mdp, "sha256": _digest(result)}
        write_whole(path, json.dumps(document | {"run": result}, allow_nan=False))

    def load(self, settings: Settings) -> Run | None:
        path = self._path(settings)
        if not path.exists():
            return None
        try:
            document = json.loads(path.read_bytes())
            version = document["version"]
            is_newer = document["format"] == FORMAT and version > VERSION
            is_intact = not is_newer and self._holds(document, settings)
        except (ValueError, KeyError, TypeError, RecursionError):
            is_newer = is_intact = False
        if is_newer:
            raise InputError(
                f"{path} is in version {version} of the run format, and this rsverify reads up to {VERSION}; "
                "upgrade rsverify or pass another folder"
            )
        if not is_intact:
            notify(f"{path} is damaged or was edited, so that run is played again")
            return None
        return _run(settings, document["run"])

    def _holds(self, document: dict[str, Any], settings: Settings) -> bool:
        result = document["run"]
        same_settings = all(result[name] == value for name, value in settings.to_json().items())
        return same_settings and (document["mdp"], document["sha256"]) == (self._mdp, _digest(result))


def _run(settings: Settings, result: dict[str, Any]) -> Run:
    q_values = np.array(result["q_values"], float)
    sums = ("exponential_regret", "cascaded_gap_sum")
    fields: dict[str, Any] = {name: np.inf if result[name] is None else result[name] for name in sums}
    fields |= {name: tuple(map(tuple, result[name])) for name in ("curve", "worst_curve")}
    fields |= {name: result[name] and Violation(**result[name]) for name in VIOLATIONS}
    return Run(
        **settings_fields(settings),
        **fields,
        clipped_share=result["clipped_share"],
        least_optimism=result["least_optimism"],
        q_values=np.where(np.isnan(q_values), -np.inf, q_values),
        visits=np.array(result["visits"], np.int64),
    )
