"""From a claim to a certificate that the kernel has accepted for it."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rsverify.claims.acceptance import accepted
from rsverify.claims.definition import Claim
from rsverify.claims.enumeration import enumerated
from rsverify.claims.fidelity import agrees
from rsverify.claims.reading import Reading
from rsverify.claims.symbols import UntraceableError
from rsverify.errors import RsverifyError
from rsverify.kernel.certificates import Checked
from rsverify.provers.certifying import witness_certificate
from rsverify.provers.decision import Decision, decide
from rsverify.terms import Term, number

SECONDS = {"quick": 20.0, "standard": 20.0, "deep": 120.0}
"""Processor time for the provers. No less at quick effort, or a slow machine would lose proofs."""
_COMPARED_CASES = 12


@dataclass(frozen=True)
class Proof:
    certificate: dict[str, Any]
    checked: Checked

    @property
    def constant(self) -> str | None:
        """What an order claim's hidden constant was taken to be."""
        return self.certificate.get("constant")


def stored_proof(claim: Claim, reading: Reading) -> Proof | None:
    """The claim's stored certificate, if it proves the statement as it has just been traced."""
    try:
        certificate = json.loads(claim.certificate.read_bytes()) if claim.certificate else {}
        constant = Fraction(certificate.get("constant", 1))
    except (OSError, ValueError, TypeError, AttributeError, ZeroDivisionError):
        return None
    return _proof(certificate, reading.statement(number(constant))) if constant > 0 else None


def attempt_proof(
    reading: Reading, *, constant: Fraction, effort: str, seed: int
) -> tuple[Proof | None, Decision]:
    statement = reading.statement(number(constant))
    decision = decide(statement, seconds=SECONDS[effort], seed=seed, lemmas=reading.lemmas)
    labelled = {
        **(decision.certificate or {}),
        **({"constant": str(constant)} if reading.has_constant else {}),
    }
    return _proof(labelled, statement), decision


def roomy_constant(ratio: Any, shortfall: Any) -> Fraction:
    """A power of ten beyond the worst that a search has seen, so that a proof does not depend on the seed.

    Where both sides are negative, it is a small constant that helps.
    """
    worst = float(shortfall if ratio is None and shortfall is not None else ratio or 0)
    power = math.ceil(math.log10(min(max(2 * worst, 1), 1e300)))
    return Fraction(10) ** (-power if ratio is None else power)


def enumeration_proof(claim: Claim, effort: str) -> Proof | None:
    try:
        statement = enumerated(claim)
    except (UntraceableError, RsverifyError):
        return None
    return _proof(decide(statement, seconds=SECONDS[effort], search=False).certificate, statement)


def refutation(reading: Reading, inputs: Mapping[str, Any]) -> Proof | None:
    """The kernel's own check of a counterexample, where the statement is about plain numbers."""
    statement = reading.general
    if reading.has_constant or not all(
        isinstance(inputs.get(name), Fraction) for name in statement.variables
    ):
        return None
    certificate = witness_certificate(statement, {name: inputs[name] for name in sorted(statement.variables)})
    checked = accepted(certificate, statement, "refuted")
    return checked and Proof(certificate, checked)


def disagreement(
    claim: Claim, reading: Reading, cases: Sequence[Mapping[str, Any]]
) -> Mapping[str, Any] | None:
    """A case, of some spread over the search, at which the trace does not say what the function does."""
    spread = cases[:: max(1, len(cases) // _COMPARED_CASES)]
    return next((inputs for inputs in spread if agrees(claim, reading, inputs) is False), None)


def _proof(certificate: Any, statement: Term) -> Proof | None:
    checked = accepted(certificate, statement, "proved")
    return checked and Proof(certificate, checked)
