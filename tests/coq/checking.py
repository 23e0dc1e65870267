"""Running Coq on exported files."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from rsverify.coq.script import LIBRARY, LOADING_INTERVAL, library


@cache
def has_coq():
    if not shutil.which("coqc"):
        return False
    where = subprocess.run(["coqc", "-where"], capture_output=True, text=True).stdout.strip()
    return Path(where, "user-contrib", "Interval").is_dir()


needs_coq = pytest.mark.skipif(not has_coq(), reason="Coq and its library Interval are not installed")


def coqc(text, folder, *options):
    """The finished process. Its exit code is 0 if Coq accepts the text."""
    Path(folder, "exported.v").write_text(text, encoding="utf-8")
    # Coq's own settings for its heap suit long runs, and cost a short one a second.
    environment = {**os.environ, "OCAMLRUNPARAM": "s=4M,o=1000"}
    command = ["coqc", "-noglob", *options, "exported.v"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def together(texts):
    """Several files as modules of one. The library takes most of the time, and stands once before them."""
    shared = [text for name in ("vocabulary", *LIBRARY) for _, text in library(name)] + [LOADING_INTERVAL]
    files = [text.split("\n\n") for text in texts]
    own = ("\n\n".join(part for part in parts[1:] if part not in shared) for parts in files)
    modules = (f"Module File{k}.\n{text}\nEnd File{k}." for k, text in enumerate(own))
    return "\n\n".join([files[0][0], *shared, *modules])
