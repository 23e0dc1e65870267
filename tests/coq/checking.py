"""Running Coq on exported files."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest


@cache
def has_coq():
    if not shutil.which("coqc"):
        return False
    where = subprocess.run(["coqc", "-where"], capture_output=True, text=True).stdout.strip()
    return Path(where, "user-contrib", "Interval").is_dir()


needs_coq = pytest.mark.skipif(not has_coq(), reason="Coq and its library Interval are not installed")


def coqc(text, folder):
    """The finished process. Its exit code is 0 if Coq accepts the text."""
    Path(folder, "exported.v").write_text(text, encoding="utf-8")
    return subprocess.run(["coqc", "-noglob", "exported.v"], cwd=folder, capture_output=True, text=True)
