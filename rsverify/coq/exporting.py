"""A certificate as one Coq file."""

from typing import Any

from rsverify import workers
from rsverify.arithmetic import precision
from rsverify.coq import refutations, statements, theorems
from rsverify.coq.expressions import NoTranslationError
from rsverify.coq.script import LIBRARY, Script, library, needed
from rsverify.coq.steps import Steps, with_spare_variables
from rsverify.errors import InputError
from rsverify.kernel.certificates import Checked, check
from rsverify.kernel.facts import RejectedError
from rsverify.kernel.rules import BITS
from rsverify.rechecking import MAX_SECONDS, Source, load_certificate

_HEAD = """\
(* Written by rsverify, format 1. Check it with coqc, which needs the library Interval.
   `theorem` says what is shown, and `checked`, at the end, is its proof. *)
From Coq Require Import Reals.
Open Scope R_scope."""


def to_coq(certificate: Source) -> str:
    """The text of a Coq file that states and proves what a certificate shows.

    Raises InputError if the certificate is damaged or invalid, or has a step with no translation.
    """
    return workers.within(MAX_SECONDS, _exported, load_certificate(certificate))


def _exported(document: Any) -> str:
    with precision(BITS):
        try:
            checked = check(document)
        except RejectedError as error:
            raise InputError(f"the certificate is invalid: {error}") from None
        return exported(checked)


def exported(checked: Checked) -> str:
    script = Script()
    steps = Steps(script, checked.steps)
    try:
        claim = statements.proposition(checked.statement)
        printer = statements.Printer(claim.variables)
        if checked.values is None:
            lines, proof = printer.lines(claim), theorems.proof(steps, checked, claim)
        else:
            values = {x: statements.expression(checked.values[x.name], {}) for x in claim.variables}
            lines, proof = refutations.refutation(script, claim, values, printer)
    except NoTranslationError as error:
        raise NoTranslationError(f"the statement has no translation to Coq: {error}") from None
    theorem = "\n  ".join(["Definition theorem : Prop :=", *lines]) + "."
    end = f"Theorem checked : theorem.\nProof. exact (\n  {with_spare_variables(script, proof, ())}).\nQed."
    vocabulary = needed(library("vocabulary"), theorem)
    later = [item for item in library("vocabulary") if item[1] not in vocabulary]
    later += [item for name in LIBRARY for item in library(name)]
    return "\n\n".join([_HEAD, *vocabulary, theorem, *needed([*later, *script.items], end), end]) + "\n"
