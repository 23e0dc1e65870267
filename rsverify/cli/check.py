from pathlib import Path

import click

from rsverify.cli.claim_options import claim_options, running_claims
from rsverify.cli.output import (
    BAD_INPUT,
    appendix_option,
    console,
    json_option,
    note,
    note_if_stale,
    print_json,
    progress,
)
from rsverify.cli.results import changed, exit_code, print_overview, print_summary


@click.command()
@click.argument("patterns", metavar="[PATTERN]...", nargs=-1)
@claim_options
@click.option("--report", type=click.Path(file_okay=False, path_type=Path), help="Write a static site here.")
@appendix_option
@click.option("--record", is_flag=True, help="Write the verdicts to the paper's folder, as those to expect.")
@json_option
def command(
    patterns: tuple[str, ...],
    file: Path | None,
    effort: str,
    seed: int,
    report: Path | None,
    appendix: Path | None,
    record: bool,
    as_json: bool,
) -> None:
    """Check the statements of both sources, or claims of your own.

    A PATTERN is an id, which brings its parts and proof steps, a glob such as '*.lemma-*', or a piece
    of an id.
    """
    from rsverify.claims import check_all
    from rsverify.evidence.appendix import check_appendix_path, write_appendix
    from rsverify.evidence.wording import MEANINGS, MODEL_LABELLED, tally
    from rsverify.papers import recorded_verdicts
    from rsverify.papers.folder import is_numbered
    from rsverify.papers.index import claims_at, papers_at, verdicts_of
    from rsverify.report.site import earlier_files, write_report

    note_if_stale(appendix)
    with running_claims(), progress("Checking claims") as advance:
        papers, claims = papers_at(file), claims_at(file, patterns)
        if record and not papers:
            raise click.UsageError("--record needs a paper's folder to write to, not a file")
        recorded = verdicts_of(papers) if file else recorded_verdicts()
        if report:
            # Refuse a wrong folder now, not after minutes of checking.
            earlier_files(report)
            report.mkdir(parents=True, exist_ok=True)
        if appendix:
            check_appendix_path(appendix)
        results = check_all(claims, effort=effort, seed=seed, progress=advance, keep_going=True)
    errors = [result.evidence.summary for result in results if result.evidence.method == "error"]
    if record and not errors:
        for paper in papers:
            paper.record(results)
        recorded = verdicts_of(papers)
    if as_json:
        print_json({"effort": effort, "seed": seed, "claims": [result.to_json() for result in results]})
    elif not papers:
        print_summary(str(file), results, fold=False)
    else:
        if not patterns:
            print_overview(papers, results)
        for paper in papers:
            if own := [result for result in results if result.id.startswith(f"{paper.id}.")]:
                print_summary(paper.title, own, fold=not patterns or len(results) > 40)
        if not patterns and (numbered := [result for result in results if is_numbered(result.id)]):
            console().print(
                f"\n{len(numbered)} numbered statements: {tally(numbered)}.", style="bold", end=""
            )
        console().print(f"\n{len(results)} claims: {tally(results)}. For the evidence: rsverify explain ID")
        if any(result.verdict == "tested" for result in results):
            console().print(f"Tested means that {MEANINGS['tested']}.", style="dim")
        if not file and not patterns:
            console().print(MODEL_LABELLED, style="dim")
    if appendix:
        write_appendix(results, appendix, papers, is_ledger=not file)
        note(f"the appendix is at {appendix}")
    if report:
        with progress("Writing the report"):
            note(f"the report is at {write_report(results, report, effort=effort, seed=seed, file=file)}")
    if recorded is not None:
        for result in changed(results, recorded):
            note(f"{result.id} is {result.verdict}, but the recorded verdict is {recorded.get(result.id)}")
    for error in errors:
        click.echo(f"Error: {error}", err=True)
    raise SystemExit(BAD_INPUT if errors else exit_code(results, recorded))
