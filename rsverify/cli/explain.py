from pathlib import Path

import click

from rsverify.cli.claim_options import claim_options, running_claims
from rsverify.cli.output import json_option, print_json
from rsverify.cli.results import exit_code, print_result


@click.command()
@click.argument("id")
@claim_options
@json_option
def command(id: str, file: Path | None, effort: str, seed: int, as_json: bool) -> None:
    """Show one claim with its proof or counterexample."""
    from rsverify.claims import check
    from rsverify.claims.collection import dependents, reproducing_command
    from rsverify.papers import recorded_verdicts
    from rsverify.papers.index import claim_at, claims_at, papers_at, verdicts_of

    with running_claims():
        claims = claims_at(file)
        result = check(claim_at(file, id, claims), effort=effort, seed=seed)
    touched = [] if result.verdict.holds else dependents(claims, result.id)
    reproduce = reproducing_command(result.id, file=file, effort=effort, seed=seed)
    if as_json:
        print_json({**result.to_json(), "touches": touched, "reproduce": reproduce})
    else:
        print_result(result, claims, reproduce)
    raise SystemExit(exit_code([result], verdicts_of(papers_at(file)) if file else recorded_verdicts()))
