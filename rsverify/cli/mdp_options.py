"""The MDP argument and its options, shared by every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import click

_SOURCES = (
    "MDP is a file (CSV, JSON, Arrow or .npz), gym:ENV_ID, or a built-in: riverswim, risky-choice, "
    "normalisation-example, tradeoff-bandit, cascaded-bandit, clip-trap or random. Built-ins and "
    "environments take parameters, as in random:states=5,seed=3."
)
_PARAMETERS = (
    click.argument("source", metavar="MDP"),
    click.option("--horizon", type=int, help="The number of steps, where the source has none."),
    click.option("--start", metavar="STATE", help="The start state's label, or a distribution: 0=1/2,3=1/2."),
    click.option("--model", metavar="ID", help="The model to read, from a file with an idoutcome column."),
    click.option(
        "--layout", metavar="AXES", help="The axes of an .npz file's transitions: SAS, ASS, HSAS or HASS."
    ),
)


def mdp_argument(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add MDP, --horizon, --start, --model and --layout to a command, and pass it the loaded `mdp`.

    Under `--engine float`, `mdp` may be an .npz file's arrays, which only `solve_float` takes.
    """

    @functools.wraps(function)
    def with_mdp(source: str, **options: Any) -> Any:
        from rsverify.mdp.load import load_for_floats, load_mdp

        reading = {name: options.pop(name) for name in ("horizon", "start", "model", "layout")}
        load = load_for_floats if options.get("engine") == "float" else load_mdp
        return function(mdp=load(source, **reading), **options)

    with_mdp.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{_SOURCES}"
    for parameter in reversed(_PARAMETERS):
        parameter(with_mdp)
    return with_mdp
