"""`rsverify bounds`: the sources' bounds, their values, limits, thresholds and derivations."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rsverify.cli.output import json_option, note, print_json, print_table

if TYPE_CHECKING:
    from rsverify.bounds import BoundsSummary
    from rsverify.bounds.summary import Reading

_PARAMETERS = {
    "beta": "The risk parameter.",
    "horizon": "H, the steps in an episode.",
    "states": "S, the number of states.",
    "actions": "A, the number of actions.",
    "episodes": "K, the number of episodes; 1e9 is fine.",
    "delta": "The failure probability.",
    "gap": "Delta_min, the minimal cascaded gap, as `rsverify gaps` gives it.",
    "bonus-constant": "c, for the explicit bounds that --derive gives.",
    "visits": "N, the visits to a pair (Lemmas 8 and 16).",
    "layer": "n, the layer (Lemmas B.2 and B.3).",
    "probability": "p_2, in the bandits of the lower bounds.",
    "separation": "xi, the difference between the arms' probabilities.",
    "accuracy": "epsilon, in the sample complexities.",
}
_TABLE_DIGITS = 6


def _parameter_options(function: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in reversed(_PARAMETERS.items()):
        function = click.option(f"--{name}", metavar="NUMBER", help=meaning)(function)
    return function


@click.command("bounds", short_help="Show the sources' bounds: values, limits, thresholds and derivations.")
@click.argument("pattern", metavar="[ID]", default="*")
@_parameter_options
@click.option("--derive", is_flag=True, help="Show how the bound follows from its lemmas or its theorem.")
@click.option("--latex", is_flag=True, help="Write formulas in LaTeX.")
@click.option("--digits", type=int, default=20, show_default=True, help="Certified significant digits.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Plot against K to this file.")
@click.option(
    "--file",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Show the bounds in this paper's folder.",
)
@json_option
def command(
    pattern: str,
    derive: bool,
    latex: bool,
    digits: int,
    plot: Path | None,
    file: Path | None,
    as_json: bool,
    **given: str | None,
) -> None:
    """Show the bounds of both sources as printed, at whichever parameter values you give.

    ID is an id, a part of one such as theorem-6.4, or a glob.
    """
    from rsverify.bounds import summarise_bounds

    values = {name: value for name, value in given.items() if value is not None}
    own = None
    if file:
        from rsverify.papers import load_paper

        own = f"{load_paper(file).id}.*" if pattern == "*" else None
    summary = summarise_bounds(own or pattern, derivations=derive, digits=digits, **values)
    if plot:
        from rsverify.report.bounds_plot import plot_bounds

        plot_bounds(summary, plot)
        note(f"wrote {plot}")
    if derive and not any(reading.derivation for reading in summary.readings):
        from rsverify.bounds.catalogue import known_derivations

        note(f"only these have a derivation: {', '.join(known_derivations())}")
    if as_json:
        print_json(summary.to_json())
    elif pattern == "*" and not (latex or derive):
        _print_overview(summary)
    else:
        click.echo("\n\n".join(_describe(reading, summary.digits, latex) for reading in summary.readings))


def _plain(formula: Any) -> str:
    from sympy import Eq, Symbol, exp

    readable = formula.xreplace({exp(1): Symbol("e")})
    return f"{readable.lhs} = {readable.rhs}" if isinstance(formula, Eq) else str(readable)


def _relation(reading: "Reading") -> str:
    sign = "<" if reading.bound.side == "upper" else ">"
    return sign + ("~" if reading.bound.hides_constant else "=")


def _print_overview(summary: "BoundsSummary") -> None:
    readings = [
        reading for reading in summary.readings if reading.value is not None or reading.under_trivial_from
    ]
    if readings:
        columns = ["bound", "", "value", "under KH from K", "under its sqrt(K) rival from K", "hypotheses"]
        print_table(columns, [_row(reading, min(summary.digits, _TABLE_DIGITS)) for reading in readings])
        click.echo(f"\n{len(summary.readings) - len(readings)} more bounds lack a parameter or a real value.")
    else:
        rows = [(item.bound.id, _relation(item), item.bound.formula) for item in summary.readings]
        print_table(["bound", "", "formula"], rows)
        click.echo(f"\nwhere {_where(summary.readings, str)}")
    click.echo("<~ and >~ hide a constant factor, which values and thresholds take as 1.")
    click.echo("`rsverify bounds ID` shows one bound in full; `rsverify explain ID` gives its verdict.")


def _row(reading: "Reading", digits: int) -> list[str]:
    thresholds = (reading.under_trivial_from, reading.under_rival_from)
    is_known = all(holds is not None for _, holds in reading.hypotheses)
    return [
        reading.bound.id,
        _relation(reading),
        "" if reading.value is None else reading.value.decimal(digits),
        *("" if threshold is None else threshold.rounded_up(digits) for threshold in thresholds),
        "FAIL" if reading.fails_hypotheses else "" if is_known else "not checked",
    ]


def _where(readings: "tuple[Reading, ...]", write: Callable[[Any], str]) -> str:
    meanings = {short: meaning for reading in readings for short, meaning in reading.abbreviations.items()}
    return ",  ".join(f"{write(short)} = {write(meaning)}" for short, meaning in meanings.items())


def _describe(reading: "Reading", digits: int, as_latex: bool) -> str:
    from sympy import latex

    write = latex if as_latex else _plain
    bound = reading.bound
    states = {True: "holds", False: "FAILS", None: "not checked"}
    needs = f"needs {', '.join(f'--{name}' for name in reading.missing)}" if reading.missing else "none"
    limit = "not finite" if bound.limit is None else write(bound.limit)
    fields = [
        (f"{bound.side} bound", write(bound.formula)),
        ("where", _where((reading,), write)),
        ("setting", bound.setting),
        *(("hypothesis", f"{write(item)}  ({states[holds]})") for item, holds in reading.hypotheses),
        ("value", needs if reading.value is None else reading.value.decimal(digits)),
    ]
    if "beta" in bound.parameters:
        fields.append(("as beta -> 0", limit + _equals(reading.limit_value, digits)))
    if reading.under_trivial_from:
        fields.append(("under KH", f"from K = {reading.under_trivial_from}"))
    if reading.rival and reading.under_rival_from:
        fields.append(("overtakes", f"{reading.rival.id} from K = {reading.under_rival_from}"))
    fields += [("note", text) for text in reading.notes]
    fields.append(("its verdict", f"rsverify explain {bound.claim}"))
    lines = [f"{bound.id}: {bound.quantity}", *(f"  {name:<14}{text}" for name, text in fields if text)]
    return "\n".join([*lines, *_derivation_lines(reading, digits, write)])


def _equals(value: Any, digits: int) -> str:
    return "" if value is None else f" = {value.decimal(digits)}"


def _derivation_lines(reading: "Reading", digits: int, write: Callable[[Any], str]) -> list[str]:
    if reading.derivation is None:
        return []
    lines = ["", "  Derivation, taking the results it cites as given:"]
    for number, step in enumerate(reading.derivation.steps, 1):
        lines.append(click.wrap_text(step.reason, 110, f"  {number:>2}. ", " " * 6))
        lines.append(f"        {write(step.formula)}")
    explicit = reading.derivation.explicit
    if not explicit.hides_constant:
        lines.append(f"  With no hidden constant, for {explicit.setting},")
        lines.append(f"  if {' and '.join(map(write, explicit.hypotheses))}:")
        lines.append(f"        regret <= {write(explicit.formula)}{_equals(reading.explicit_value, digits)}")
    return lines
