"""What `check` and `explain` share."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import click


def claim_options(command: Callable) -> Callable:
    for option in (
        click.option(
            "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of the search."
        ),
        click.option(
            "--effort",
            type=click.Choice(["quick", "standard", "deep"], case_sensitive=False),
            default="standard",
            show_default=True,
            help="How hard to search.",
        ),
        click.option(
            "--file",
            type=click.Path(exists=True, path_type=Path),
            help="Use the claims of this Python file or paper's folder, not the ledger's.",
        ),
    ):
        command = option(command)
    return command


@contextmanager
def running_claims() -> Iterator[None]:
    """Keep what claims print out of the results, even from a subprocess or from C."""
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(results, 1)
        os.close(results)
