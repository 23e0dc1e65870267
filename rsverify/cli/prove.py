"""`rsverify prove`."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click

from rsverify.cli.output import appendix_option, json_option, note, note_if_stale, print_json

_MOST_SHOWN = 40
_OPTION = re.compile(r"-h|--|--[a-z][a-z-]*(=[^=].*)?", re.DOTALL)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space keeps a statement such as -log(x) >= 1 - x from being read as options.
        spaced = [
            f" {text}" if text.startswith("-") and not _OPTION.fullmatch(text) else text for text in args
        ]
        return super().parse_args(ctx, spaced)


@click.command("prove", cls=_Command)
@click.argument("statement")
@click.option("--given", multiple=True, metavar="TEXT", help='Hypotheses, such as "0 < x <= 1, n integer".')
@click.option(
    "--integer", "integers", multiple=True, metavar="NAMES", help="Variables that are whole numbers."
)
@click.option("--let", multiple=True, metavar="TEXT", help='Definitions, such as "alpha(t) = (H+1)/(H+t)".')
@click.option("--strengthen", metavar="TEXT", help="A stronger statement for an induction to prove.")
@click.option("--least", metavar="NAME", help="Bracket the least value of this constant.")
@click.option("--seconds", metavar="N", help="Processor time to allow.  [default: 8, or 20 with --least]")
@click.option("--seed", type=int, default=0, show_default=True, help="Seed of the last round of the search.")
@click.option(
    "--certificate",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the proof or the witness here, for recheck.",
)
@click.option(
    "--coq", type=click.Path(dir_okay=False, path_type=Path), help="Write it here as a file for Coq."
)
@appendix_option
@json_option
def command(
    statement: str,
    given: tuple[str, ...],
    integers: tuple[str, ...],
    let: tuple[str, ...],
    strengthen: str | None,
    least: str | None,
    seconds: str | None,
    seed: int,
    certificate: Path | None,
    coq: Path | None,
    appendix: Path | None,
    as_json: bool,
) -> None:
    """Prove or refute an inequality or identity of your own.

    \b
    rsverify prove "log(1+x) >= x/2" --given "0 <= x <= 1"
    rsverify prove "sum(1/sqrt(i), i=1..n) <= 2*sqrt(n)" --given "n >= 1"
    rsverify prove "Var[X] <= 1/4" --given "X random, 0 <= X <= 1"

    A statement compares expressions in + - * / ^, exp, log, sqrt, abs, min, max, floor, ceil, e and pi,
    with sums, products, sequences, means and variances, in plain text or LaTeX.
    Exit code: 0 proved, 1 refuted, 2 bad input or undefined somewhere, 3 undecided.
    """
    from rsverify.claims import prove
    from rsverify.cli.results import exit_code, print_result
    from rsverify.evidence.appendix import check_appendix_path, write_appendix
    from rsverify.rechecking import save_certificate

    outputs = [path for path in (certificate, coq) if path]
    paths = [*outputs, *filter(None, [appendix])]
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise click.UsageError("two options name the same file; give each its own")
    if appendix:
        check_appendix_path(appendix)
    note_if_stale(*paths)
    result = prove(
        statement,
        given=given,
        integers=integers,
        let=let,
        strengthen=strengthen,
        least=least,
        seconds=seconds,
        seed=seed,
    )
    if certificate and result.certificate:
        save_certificate(result.certificate, certificate)
    for path in () if result.certificate else outputs:
        note(f"there is no certificate for an undecided statement, so {path} was not written")
    if appendix:
        write_appendix([result], appendix)
    if as_json:
        print_json(result.to_json())
    else:
        shown = dict(islice((result.counterexample or {}).items(), _MOST_SHOWN))
        if more := len(result.counterexample or {}) - len(shown):
            note(f"the counterexample has {more:,} more entries, which --json gives")
        print_result(replace(result, counterexample=shown) if more else result)
    # Last, so that a refusal does not cost the verdict.
    if coq and result.certificate:
        from rsverify.coq.exporting import save_coq

        save_coq(result.certificate, coq)
    click.get_current_context().exit(exit_code([result]))
