"""`rsverify recheck`."""

from pathlib import Path

import click

from rsverify.cli.output import REFUTED, json_option, print_json


@click.command("recheck")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@json_option
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Check certificates with the kernel alone, and print what each is about.

    Exit code: 0 all valid, 1 one is invalid, 2 one is damaged or past a limit, 3 one took too long.
    """
    from rsverify.rechecking import recheck

    results = [recheck(file) for file in files]
    is_valid = all(result.valid for result in results)
    if as_json:
        each = [{"file": str(file), **result.to_json()} for file, result in zip(files, results, strict=True)]
        together = {
            "statement": "\n".join(result.statement for result in results),
            "cited": sorted({name for result in results for name in result.cited}),
        }
        print_json({**(each[0] if len(each) == 1 else together), "valid": is_valid, "certificates": each})
    for file, result in () if as_json else zip(files, results, strict=True):
        kind = "proof" if result.verdict == "proved" else "refutation"
        click.echo(f"{file}: {f'a valid {kind}' if result.valid else f'invalid: {result.reason}'}")
        click.echo(f"  Statement  {result.statement}")
        if result.witness:
            click.echo(
                f"  False at   {', '.join(f'{name} = {value}' for name, value in result.witness.items())}"
            )
        if result.cited:
            click.echo(f"  Rests on   {', '.join(result.cited)}")
    click.get_current_context().exit(0 if is_valid else REFUTED)
