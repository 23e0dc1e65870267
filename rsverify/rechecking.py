"""Check a certificate with the kernel alone. Nothing here imports the provers or sympy."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from rsverify import workers
from rsverify.arithmetic import precision
from rsverify.errors import InputError, LimitError
from rsverify.files import write_whole
from rsverify.kernel.certificates import check, read_terms
from rsverify.kernel.facts import RejectedError
from rsverify.kernel.rules import BITS
from rsverify.terms import Term, text, variable

__all__ = ["Rechecked", "recheck", "save_certificate"]

MAX_BYTES = 20_000_000
MAX_SECONDS = 120
Source = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Rechecked:
    valid: bool
    verdict: str
    """What the certificate says of its statement: proved or refuted."""
    statement: str
    """Printed from the certificate's own terms."""
    cited: list[str] = field(default_factory=list)
    witness: dict[str, str] | None = None
    reason: str = ""
    """Why the kernel rejected it."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def recheck(certificate: Source) -> Rechecked:
    """Replay a certificate, given as a file or as a result's `certificate`.

    Raises InputError if it is damaged or past a limit, and UndecidedError if it takes too long.
    """
    document = load_certificate(certificate)
    try:
        return workers.within(MAX_SECONDS, _rechecked, document)
    except InputError as error:
        if isinstance(certificate, Mapping):
            raise
        raise type(error)(f"{certificate}: {error}") from None


def _rechecked(document: Any) -> Rechecked:
    statement = text(read_terms(document)[-1])
    try:
        with precision(BITS):
            checked = check(document)
    except RejectedError as error:
        return Rechecked(valid=False, verdict=document["verdict"], statement=statement, reason=str(error))
    witness = None
    if checked.values is not None:
        witness = {
            text(variable(name)): text(checked.values[name]) for name in sorted(checked.statement.variables)
        }
        for (name, arguments), value in (checked.tables or {}).items():
            witness[text(Term("call", name, *arguments))] = text(value)
    return Rechecked(
        valid=True, verdict=checked.verdict, statement=statement, cited=checked.cited, witness=witness
    )


def load_certificate(source: Source) -> Any:
    if isinstance(source, Mapping):
        return dict(source)
    try:
        with Path(source).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise LimitError(f"{source} is past the limit of {MAX_BYTES:,} bytes for a certificate")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not JSON, or is cut short: {error}") from None


def save_certificate(certificate: Mapping[str, Any], path: str | PathLike[str]) -> None:
    """A line for each part, so that the statement's terms can be found by eye."""
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in certificate.items()
    )
    write_whole(Path(path), "{" + ",\n".join(lines) + "}\n")
