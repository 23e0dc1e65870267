"""The one gate between the provers and a verdict."""

from typing import Any

from rsverify.arithmetic import precision
from rsverify.errors import InputError
from rsverify.kernel.certificates import Checked, check
from rsverify.kernel.facts import RejectedError
from rsverify.kernel.rules import BITS
from rsverify.terms import Term


def accepted(certificate: Any, statement: Term, verdict: str) -> Checked | None:
    """The kernel's reading of a certificate, if it is valid and gives this verdict on this very statement."""
    try:
        with precision(BITS):
            checked = check(certificate)
    except (InputError, RejectedError):
        return None
    return checked if checked.statement is statement and checked.verdict == verdict else None
