"""A certificate as one Coq file."""

from pathlib import Path
from typing import Any

from rsverify import workers
from rsverify.arithmetic import precision
from rsverify.coq import refutations, statements, theorems
from rsverify.coq.expressions import refusing
from rsverify.coq.script import LIBRARY, Script, library, needed
from rsverify.coq.steps import Steps, with_spare_variables
from rsverify.errors import InputError, notify
from rsverify.files import write_whole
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


def save_coq(certificate: Source, path: Path) -> None:
    write_whole(path, to_coq(certificate))
    if not (path.suffix == ".v" and path.stem.isidentifier()):
        notify(f"coqc cannot read a file named {path.name}; use letters, digits and _, and end with .v")


def _exported(document: Any) -> str:
    with precision(BITS):
        try:
            checked = check(document)
        except RejectedError as error:
            raise InputError(f"the certificate is invalid: {error}") from None
        return exported(checked)


def exported(checked: Checked) -> str:
    script = Script()
    steps = Steps(script)
    for place, step in enumerate(checked.steps):
        steps.add(place, step)
    with refusing("the statement"):
        claim = statements.proposition(checked.statement)
        printer = statements.Printer(claim.variables)
        if checked.values is None:
            lines, proof = printer.lines(claim), theorems.proof(steps, checked, claim)
        else:
            values = {x: statements.expression(checked.values[x.name], {}) for x in claim.variables}
            lines, proof = refutations.refutation(script, claim, values, printer)
    theorem = "\n  ".join(["Definition theorem : Prop :=", *lines]) + "."
    end = f"Theorem checked : theorem.\nProof. exact (\n  {with_spare_variables(script, proof, ())}).\nQed."
    return with_library(script, theorem, end)


def with_library(script: Script, theorem: str, end: str) -> str:
    vocabulary = needed(library("vocabulary"), theorem)
    later = [item for item in library("vocabulary") if item[1] not in vocabulary]
    later += [item for name in LIBRARY for item in library(name)]
    return "\n\n".join([_HEAD, *vocabulary, theorem, *needed([*later, *script.items], end), end]) + "\n"
