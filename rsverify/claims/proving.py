"""From a claim to a certificate that the kernel has accepted for it."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.claims.acceptance import accepted
from rsverify.claims.definition import Claim
from rsverify.claims.enumeration import enumerated
from rsverify.claims.fidelity import agrees
from rsverify.claims.least_constant import Bracketing, rounded_down
from rsverify.claims.reading import CONSTANT, Reading
from rsverify.claims.result import Bracket
from rsverify.claims.sequences import Periodic
from rsverify.claims.sums import short_ranges
from rsverify.claims.symbols import UntraceableError
from rsverify.errors import RsverifyError
from rsverify.kernel.certificates import Checked
from rsverify.provers.certifying import witness_certificate
from rsverify.provers.decision import Decision, decide
from rsverify.provers.lemmas import Use, helped
from rsverify.terms import Term, number, truth

SECONDS = {"quick": 20.0, "standard": 20.0, "deep": 120.0}
"""Processor time for the provers. No less at quick effort, or a slow machine would lose proofs."""
_COMPARED_CASES = 12


@dataclass(frozen=True)
class Proof:
    certificate: dict[str, Any]
    checked: Checked
    uses: Sequence[Use] = ()
    """The lemmas that were on offer."""

    def bracket(self, reading: Reading, ratio: Ball | None) -> Bracket:
        """`ratio` is that of the sides in a certified case. The certificate may carry a witness as well."""
        proved_at, refuted = Fraction(self.certificate["constant"]), [_refuted_by(ratio)]
        with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
            witness = self.certificate["witness"]
            smaller = Fraction(witness["constant"])
            if reading.is_exact and accepted(witness, reading.statement(number(smaller)), "refuted"):
                refuted.append(smaller)
        refuted_at = max((x for x in refuted if x is not None and x < proved_at), default=None)
        return Bracket(refuted_at=refuted_at, proved_at=proved_at)


def stored_proof(claim: Claim, reading: Reading) -> Proof | None:
    """The claim's stored certificate, if it proves the statement as it has just been traced."""
    try:
        certificate = json.loads(claim.certificate.read_bytes()) if claim.certificate else {}
        constant = Fraction(certificate.get("constant", 1))
    except (OSError, ValueError, TypeError, AttributeError, ZeroDivisionError):
        return None
    return _proof(certificate, reading.statement(number(constant))) if constant > 0 else None


def attempt_proof(
    reading: Reading, *, constant: Fraction, seconds: float, seed: int, uses: Sequence[Use] = ()
) -> tuple[Proof | None, Decision]:
    statement = reading.statement(number(constant))
    decision = _decided(reading, uses, seed, statement, seconds)
    labelled = {
        **(decision.certificate or {}),
        **({"constant": str(constant)} if reading.has_constant else {}),
    }
    proof = _proof(labelled, statement)
    return proof and replace(proof, uses=uses), decision


def _decided(reading: Reading, uses: Sequence[Use], seed: int, statement: Term, seconds: float) -> Decision:
    return decide(
        statement,
        seconds=seconds,
        seed=seed,
        lemmas=reading.lemmas,
        stronger=reading.stronger,
        helped=partial(helped, uses) if uses else None,
    )


def tightened(
    proof: Proof, reading: Reading, worst: Mapping[str, Any], ratio: Ball, *, effort: str, seed: int
) -> Proof:
    """The proof of an order claim with as small a constant as can be found, and a witness just below it.

    `ratio` is that of the sides at the inputs `worst`.
    """
    roomy, short = Fraction(proof.certificate["constant"]), _refuted_by(ratio)
    found = Bracketing(reading.general, CONSTANT, Fraction(0), short, roomy)
    found.narrow(partial(_decided, reading, proof.uses, seed), SECONDS[effort] / 2)
    known = {x: decision.certificate for x, decision in found.decisions.items()} | {roomy: proof.certificate}
    if short and (witnessed := refutation(reading, worst, short)):
        known[short] = witnessed.certificate
    labelled = {x: {**certificate, "constant": str(x)} for x, certificate in known.items() if certificate}
    least = found.proved_at or roomy
    witness = {"witness": labelled[found.refuted_at]} if found.refuted_at in labelled else {}
    return _proof(labelled[least] | witness, found.at(least)) or proof


def _refuted_by(ratio: Ball | None) -> Fraction | None:
    """A constant that is certainly too small for a case whose sides have this ratio."""
    if ratio is None or not 1e-30 < ratio.arb < 1e30:
        return None
    constant = rounded_down(Fraction(float(ratio)))
    return constant if (ratio - constant).arb > 0 else None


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


def refutation(reading: Reading, inputs: Mapping[str, Any], constant: Fraction | None = None) -> Proof | None:
    """The kernel's own check of a counterexample, where the statement is about numbers and sequences."""
    statement = reading.general if constant is None else reading.statement(number(constant))
    if not all(isinstance(inputs.get(name), Fraction) for name in statement.variables):
        return None
    point, tables = {name: inputs[name] for name in sorted(statement.variables)}, dict[Any, Any]()

    def entry(name: str, index: Ball) -> Ball:
        value = inputs[name](index)
        tables[name, (Fraction(int(index)),)] = value.exact
        return value

    if sequences := {name: partial(entry, name) for name, x in inputs.items() if isinstance(x, Periodic)}:
        with suppress(RsverifyError, KeyError):
            truth(statement, point | sequences)
    certificate = witness_certificate(statement, point, tables)
    checked = accepted(certificate, statement, "refuted")
    return checked and Proof(certificate, checked)


def disagreement(
    claim: Claim, reading: Reading, cases: Sequence[Mapping[str, Any]]
) -> Mapping[str, Any] | None:
    """A case, of some spread over the search, at which the trace does not say what the function does."""
    spread = cases[:: max(1, len(cases) // _COMPARED_CASES)]
    with short_ranges("quick"):
        return next((inputs for inputs in spread if agrees(claim, reading, inputs) is False), None)


def _proof(certificate: Any, statement: Term) -> Proof | None:
    checked = accepted(certificate, statement, "proved")
    return checked and Proof(certificate, checked)
