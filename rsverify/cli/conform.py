"""rsverify conform"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from rsverify.cli.output import REFUTED, UNDECIDED, json_option, print_json, print_table, progress
from rsverify.errors import InputError

if TYPE_CHECKING:
    from rsverify.conformance import Conformance

_EXIT_CODES = {"conforms": 0, "deviates": REFUTED, "inconclusive": UNDECIDED}


@click.command()
@click.argument("factory", required=False, metavar="[MODULE:FACTORY]")
@click.option("--as", "variant", metavar="AGENT", help="The rule, like rsvi2 or 'rsvi2:bonus=sqrt(iota/n)'.")
@click.option("--solver", metavar="MODULE:FUNCTION", help="Check solve(transitions, rewards, beta).")
@click.option("--trace", "traces", metavar="FILE", multiple=True, help="Check a trace, or a folder of them.")
@click.option("--precision", type=click.Choice(["float64", "float32"]), help="The code's floats [float64].")
@click.option("--log-factor", metavar="FORMULA", help="The bonus's logarithm, like 'log(S*A*T/delta)'.")
@click.option("--opposite-beta", is_flag=True, default=None, help="In this code, beta > 0 avoids risk.")
@click.option("--bonus-constant", metavar="C", help="The code's built-in c. Runs grow like c^2.")
@click.option(
    "--only", type=click.Choice(["positive", "negative", "zero"]), help="The one sign that beta takes."
)
@click.option("--tie-tolerance", metavar="X", help="Actions this close, relatively, are tied [1e-5].")
@click.option("--beta-range", nargs=2, metavar="LOW HIGH", help="The |beta| asked of a solver [1e-12 1e4].")
@click.option("--effort", type=click.Choice(["quick", "standard", "deep"]), help="Of the attack [standard].")
@click.option("--seed", type=int, help="Draw other scenarios [0].")
@click.option("--details", is_flag=True, help="List every check, and the error at every beta.")
@json_option
def command(
    factory: str | None,
    solver: str | None,
    traces: tuple[str, ...],
    details: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Check your agent, solver or trace, and say where it departs from the published rule.

    MODULE is importable from the current folder, or a path to a .py file. Without --as, the agent is taken
    to be of your own design: its optimism is attacked, and its regret is measured.
    """
    options = {name: value for name, value in given.items() if value is not None}
    work = _work(factory, solver, traces, options)
    with progress("Checking") as report, _prints_to_stderr():
        result = work(**options, progress=report)
    if as_json:
        print_json(result.to_json())
    else:
        _show(result, details=details, is_solver=solver is not None)
    sys.exit(_EXIT_CODES[result.verdict])


def _work(
    factory: str | None, solver: str | None, traces: tuple[str, ...], options: dict[str, Any]
) -> Callable[..., "Conformance"]:
    from rsverify import conformance

    if (factory is not None) + (solver is not None) + bool(traces) != 1:
        raise InputError("pass one of MODULE:FACTORY --as NAME, --solver MODULE:FUNCTION and --trace FILE")
    work: Any
    takes: Any
    if solver is not None:
        subject, takes = "a solver", conformance.solver_checks
        work = partial(conformance.conform_solver, solver)
    elif traces:
        subject, takes = "a trace", conformance.conform_trace
        work = partial(takes, *traces)
    elif factory is not None and "variant" in options:
        subject, takes = "an agent", conformance.agent_checks
        work = partial(conformance.conform_agent, factory)
    else:
        subject, takes = "an agent without --as", conformance.conform_own_design
        work = partial(takes, factory)
    for name in sorted(options.keys() - inspect.signature(takes).parameters.keys()):
        flag = "as" if name == "variant" else name.replace("_", "-")
        raise InputError(f"--{flag} does not apply to {subject}; leave it out")
    return work


@contextmanager
def _prints_to_stderr() -> Iterator[None]:
    """Keep what the user's code and its child processes print out of the report."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _show(result: "Conformance", *, details: bool, is_solver: bool) -> None:
    click.echo(str(result))
    if details:
        click.echo()
        print_table(["check", "verdict", "evidence"], [(c.name, c.verdict, c.summary) for c in result.checks])
    if result.accuracy and (details or is_solver):
        cells = {
            point.beta: f"{point.error:.1e}"
            + ("" if point.accurate else f"  wrong: {point.remark}").rstrip(": ")
            for point in result.accuracy.errors
        }
        rows = [
            (f"{size:g}", cells.get(size, ""), cells.get(-size, "")) for size in sorted(set(map(abs, cells)))
        ]
        click.echo()
        print_table(["|beta|", "error, beta > 0", "error, beta < 0"], rows)
    if result.regret:
        agents = next(iter(result.regret.values()))
        click.echo()
        regrets = [(name, *(f"{value:.4g}" for value in row.values())) for name, row in result.regret.items()]
        print_table(["exact regret", *agents], regrets)
