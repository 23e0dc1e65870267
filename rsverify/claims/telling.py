"""The fields of `Evidence` that say what was checked and how it was proved."""

from collections.abc import Mapping
from typing import Any

from rsverify.claims.result import About
from rsverify.exposition import writing
from rsverify.exposition.document import Block, Paragraph, Typeset
from rsverify.exposition.notation import Notation
from rsverify.exposition.plain_text import lines
from rsverify.exposition.statements import stated
from rsverify.exposition.tex import typeset
from rsverify.kernel.certificates import Checked
from rsverify.terms import Term


def of_claim(checked: Checked, about: About, lemmas: Mapping[frozenset, str] | None = None) -> dict[str, Any]:
    """`lemmas` has the ids of the claims that the proof uses, by the clauses that they conclude."""
    notation = Notation(checked.statement, about.symbols)
    statement = tuple(stated(checked.statement, notation))
    return _fields(statement, writing.proof(checked, notation, lemmas or {}))


def of_reading(statement: Term, about: About, constant: Term | None = None) -> Typeset:
    """A claim that has no proof to tell. If it hides a `constant`, the statement has it as a variable."""
    notation = Notation(statement, about.symbols)
    opening = (
        [Paragraph(("There is a constant ", notation.math(constant), " > 0 as follows."))] if constant else []
    )
    return Typeset((*opening, *stated(statement, notation)))


def of_divergence(statement: Term) -> Typeset:
    """The kernel proves that a family stays within the claim, and that right side over left tends to 0."""
    limit = next(part for part in statement.parts() if part.op == "tends")
    words = (
        "For all large whole t the inputs below are in the domain and the left side is positive, and the "
        "ratio of the right side to the left vanishes:"
    )
    return Typeset((Paragraph((words,)), Notation(statement).math(limit)))


def of_text(statement: Term, read_as: str, proof: Checked | None = None) -> dict[str, Any]:
    """What a user typed keeps its names and is not tidied."""
    notation = Notation(statement)
    shown = (typeset(read_as, notation.literally(statement).latex),)
    return _fields(shown, writing.proof(proof, notation, {}) if proof else ())


def _fields(statement: tuple[Block, ...], proof: tuple[Block, ...]) -> dict[str, Any]:
    return {"typeset": Typeset(statement, proof), "steps": tuple(lines(proof))}
