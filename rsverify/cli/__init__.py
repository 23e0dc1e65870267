"""The command line. Command modules import their work only when run, so that --help answers at once."""

import importlib
import os
import warnings
from typing import Any

import click

from rsverify import __version__
from rsverify.cli.output import BAD_INPUT, INTERRUPTED, UNDECIDED, note
from rsverify.errors import Notice, RsverifyError, UndecidedError

_COMMANDS = (
    *("check", "explain", "prove", "bounds"),
    *("solve", "gaps", "evaluate", "front", "convert"),
    *("run", "conform", "export"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"rsverify.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            _show_each_notice_once()
            try:
                return super().invoke(ctx)
            except RsverifyError as error:
                undecided = isinstance(error, UndecidedError)
                click.echo(f"{'Undecided' if undecided else 'Error'}: {error}", err=True)
                ctx.exit(UNDECIDED if undecided else BAD_INPUT)
            except BrokenPipeError:
                raise
            except OSError as error:
                place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
                click.echo(f"Error: {place}{error.strerror or error}", err=True)
                ctx.exit(BAD_INPUT)
            except KeyboardInterrupt:
                click.echo("Interrupted.", err=True)
                ctx.exit(INTERRUPTED)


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
    2 bad input; 3 undecided or inconclusive.
    """
