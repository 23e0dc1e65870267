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
    from rsverify.claims import check, load_claims
    from rsverify.claims.collection import claim_named, dependents, heads, reproducing_command
    from rsverify.papers import ledger, recorded_verdicts

    with running_claims():
        claims = load_claims(file) if file else ledger()
        result = check(claim_named(claims, id), effort=effort, seed=seed)
    touched = [] if result.verdict.holds else dependents(claims, result.id)
    reproduce = reproducing_command(result.id, file=file, effort=effort, seed=seed)
    if as_json:
        print_json({**result.to_json(), "touches": touched, "reproduce": reproduce})
    else:
        parts = [part for part, head in heads(claims).items() if head == result.id != part]
        print_result(
            result, {"Touches": ", ".join(touched), "Parts": ", ".join(parts), "Reproduce": reproduce}
        )
    raise SystemExit(exit_code([result], None if file else recorded_verdicts()))
