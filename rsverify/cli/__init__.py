"""The command line. Command modules import their work only when run, so that --help answers at once."""

import importlib
import warnings
from typing import Any

import click

from rsverify import __version__
from rsverify.cli.failures import failures_explained
from rsverify.cli.output import note
from rsverify.cli.streams import prepare_streams
from rsverify.errors import Notice

_COMMANDS = (
    *("check", "explain", "prove", "recheck", "bounds"),
    *("solve", "gaps", "evaluate", "front", "convert"),
    *("run", "attack", "conform", "export"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"rsverify.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        return super().main(*arguments, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with failures_explained():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from rsverify.workers import exits_raised

        with failures_explained(), exits_raised(), warnings.catch_warnings():
            _show_each_notice_once()
            return super().invoke(ctx)


def _show_each_notice_once() -> None:
    shown: set[str] = set()
    show_other = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not issubclass(category, Notice):
            show_other(message, category, *place)
        elif str(message) not in shown:
            shown.add(str(message))
            note(str(message))

    warnings.simplefilter("always", Notice)
    warnings.showwarning = show  # type: ignore[assignment]


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rsverify")
def main() -> None:
    """Check the theory and the implementations of risk-sensitive RL with the entropic risk measure.

    Exit codes: 0 fine; 1 a claim of yours is refuted, your code deviates or a recorded verdict changed;
    2 bad input; 3 undecided, inconclusive or a failure of rsverify; 130 interrupted.
    """
