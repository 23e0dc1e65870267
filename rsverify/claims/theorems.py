"""Claims whose statement is a line of a written proof. The theorems of a setting share one certificate."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from rsverify.claims.acceptance import accepted
from rsverify.claims.definition import Claim
from rsverify.claims.proving import Proof
from rsverify.claims.relations import Relation, vacuous
from rsverify.claims.result import About, OutlineLine
from rsverify.deduction.examples import Example, compiled, with_definition
from rsverify.deduction.settings import ORDER, Examples, Line, OpenLineError
from rsverify.errors import InputError, RsverifyError
from rsverify.kernel.certificates import Checked, read_terms
from rsverify.provers.certifying import proof_certificate
from rsverify.terms import Term
from rsverify.terms.building import conjunction


class Unproved(NamedTuple):
    reason: str
    open_lines: tuple[Line, ...] = ()


def stated(id: str, about: About, theorem: Line, words: str = "") -> Claim:
    """A claim with no function to search: it is proved, or it is undecided."""
    if theorem.script is None:
        raise InputError(f"{id} states a hypothesis or a definition; give it a line that is proved")
    return Claim(
        id, " ".join(words.split()) or theorem.words, replace(about, theorem=theorem), {}, _unsearched
    )


def _unsearched() -> Relation:
    return vacuous("it is stated by its proof alone")


def theorem_proof(claim: Claim) -> Proof | Unproved:
    theorem = claim.about.theorem
    assert theorem is not None
    if claim.function is not _unsearched:
        return Unproved("it has both a function and a written proof, which need not say the same")
    if flaw := _example_flaw(theorem):
        return Unproved(flaw)
    with suppress(OSError):
        if claim.certificate and (proof := _part(_stored(claim.certificate.read_bytes()), theorem)):
            return proof
    if error := next(filter(None, map(_error, theorem.required)), None):
        # Each failing step is a long search, so the first open line is the last to be tried.
        return Unproved(str(error), (error.line,) if isinstance(error, OpenLineError) else ())
    others = (each.about.theorem for each in (*claim.neighbours.values(), claim))
    alike = (line for line in others if line and line.setting.name == theorem.setting.name)
    theorems = dict.fromkeys(each for line in alike for each in line.required)
    return _part(_written(tuple(theorems)), theorem) or Unproved("the kernel rejects its certificate")


@cache
def _error(line: Line) -> RsverifyError | None:
    try:
        line.proofs  # noqa: B018
    except RsverifyError as error:
        return error
    return None


@cache
def _written(theorems: tuple[Line, ...]) -> Proof | None:
    proved = [line for line in theorems if not _error(line)]
    statement = Term("and", *(line.statement for line in proved))
    return _whole(proof_certificate(statement, [x for line in proved for _, x in line.proofs], ORDER))


@lru_cache(maxsize=16)
def _stored(data: bytes) -> Proof | None:
    with suppress(ValueError, RecursionError, RsverifyError):
        return _whole(json.loads(data))
    return None


def _whole(certificate: Any) -> Proof | None:
    checked = accepted(certificate, read_terms(certificate)[-1], "proved")
    return checked and Proof(certificate, checked)


def _part(proof: Proof | None, theorem: Line) -> Proof | None:
    """The proof, if the theorem is one of the statements that it joins, with only the steps that serve it."""
    whole = proof and proof.checked.statement
    if not proof or not whole or whole.op != "and":
        return None
    if any(line.statement not in whole.args for line in theorem.required):
        return None
    checked, own = proof.checked, set(theorem.term.parts())
    by_clause = {step.clause: step for step in reversed(checked.steps)}
    waiting = [checked.steps[place].clause for goal, place in checked.proofs if goal.source in own]
    reached = {}
    while waiting:
        if (clause := waiting.pop()) not in reached:
            reached[clause] = by_clause[clause]
            waiting += _premises(reached[clause].arguments)
    return replace(proof, checked=Checked(theorem.statement, checked.verdict, list(reached.values())))


def _premises(arguments: Any) -> list[Any]:
    if isinstance(arguments, frozenset):
        return [arguments]
    return [x for item in arguments for x in _premises(item)] if type(arguments) in (list, tuple) else []


def outline(theorem: Line, outcome: Proof | Unproved) -> Iterator[OutlineLine]:
    """The hypotheses and notation, the lines that the proof uses or that are open, and the theorem."""
    steps = outcome.checked.steps if isinstance(outcome, Proof) else ()
    used = frozenset().union(*(step.clause for step in steps))
    for line in (*theorem.before, theorem):
        if line.script is None:
            yield OutlineLine("notation" if line.defines else "hypothesis", line.words, line.term)
        elif isinstance(outcome, Unproved) and line in outcome.open_lines:
            yield OutlineLine("open", line.words, line.term)
        elif line is theorem:
            yield OutlineLine("conclusion", line.words, line.term)
        elif isinstance(outcome, Unproved):
            yield from [OutlineLine("step", line.words, line.term)] * bool(outcome.open_lines)
        elif (shown := _shown(line.term, line, used)) is not None:
            yield OutlineLine("step", line.words, shown)


def _shown(part: Term, line: Line, used: frozenset) -> Term | None:
    """As much of a line as the certificate uses, and so proves."""
    if part.op == "and":
        return conjunction(kept) if (kept := [x for y in part.args if (x := _shown(y, line, used))]) else None
    if part.op in ("all", "each", "implies"):
        return (inner := _shown(part.args[1], line, used)) and Term(
            part.op, part.args[0], inner, *part.args[2:]
        )
    are_used = [piece.closed in used for piece in line.pieces if piece.source is part]
    if part.op == "eq" and len(are_used) == 2 and sum(are_used) == 1:
        return Term("le", *part.args[:: 1 if are_used[0] else -1])
    return part if are_used and all(are_used) else None


def _example_flaw(theorem: Line) -> str:
    """Hypotheses that nothing meets would prove anything."""
    source = theorem.setting.examples
    try:
        if not (examples := _examples(source, ())):
            return "its setting has no example"
        for line in (*theorem.hypotheses, theorem):
            if not line.defines and not _holds(line, source):
                return f'"{line.words}" fails on one of its {len(examples)} examples'
            if not _holds(line, line.probes):
                return f'"{line.words}" is not true of the code'
    except (ArithmeticError, ValueError, LookupError, TypeError) as error:
        return f"it has no value on an example ({type(error).__name__}: {error})"
    return ""


@cache
def _holds(line: Line, source: Examples) -> bool:
    return all(map(compiled(line.term), _examples(source, tuple(x for x in line.before if x.defines))))


@cache
def _examples(source: Examples, definitions: tuple[Line, ...]) -> list[Example]:
    if not definitions:
        return list(source())
    assert definitions[-1].defines
    return [with_definition(each, *definitions[-1].defines) for each in _examples(source, definitions[:-1])]
