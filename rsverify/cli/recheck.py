"""`rsverify recheck`."""

from pathlib import Path

import click

from rsverify.cli.output import REFUTED, json_option, note, note_if_stale, print_json


@click.command("recheck")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--coq", type=click.Path(dir_okay=False, path_type=Path), help="Write it here as a file for Coq."
)
@json_option
def command(files: tuple[Path, ...], coq: Path | None, as_json: bool) -> None:
    """Check certificates with the kernel alone, and print what each is about.

    Exit code: 0 all valid, 1 one is invalid, 2 one is damaged or past a limit, or has no translation to
    Coq, 3 one took too long.
    """
    from rsverify.files import refuse_overwriting
    from rsverify.rechecking import recheck

    if coq and len(files) > 1:
        raise click.UsageError(f"--coq takes one certificate, not {len(files)}")
    refuse_overwriting(coq, *files)
    note_if_stale(coq)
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
    if coq and is_valid:
        from rsverify.coq.exporting import save_coq

        save_coq(files[0], coq)
    elif coq:
        note(f"the certificate is invalid, so {coq} was not written")
    click.get_current_context().exit(0 if is_valid else REFUTED)
