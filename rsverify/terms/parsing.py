"""Read a statement from its texts: the conclusions, the hypotheses and the definitions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rsverify.errors import InputError
from rsverify.terms.building import conjunction, unused
from rsverify.terms.conditions import comparisons, declarations, define, sequences_in
from rsverify.terms.expressions import Expressions
from rsverify.terms.latex_reading import LatexExpressions
from rsverify.terms.names import is_reserved, subscripted
from rsverify.terms.notes import notes_on, notes_on_indices
from rsverify.terms.printing import text as written
from rsverify.terms.ranges import check_directions
from rsverify.terms.slips import check_draws, check_strays
from rsverify.terms.spaces import Space
from rsverify.terms.term import Term, variable
from rsverify.terms.vocabulary import Vocabulary


class Reading(NamedTuple):
    statement: Term
    """The hypotheses imply the conclusions."""
    notes: tuple[str, ...]
    """Where the writer may have meant something else."""
    stronger: Term | None = None
    space: Space | None = None

    def text(self, term: Term) -> str:
        """With the means and variances as such."""
        return written(*self.space.abbreviated(term)) if self.space else written(term)


def parse_expression(text: str) -> Term:
    reader = _reader(text, Vocabulary())
    _define(reader.vocabulary, [], [], [reader])
    term = reader.whole_text()
    reader.check_indices(term)
    return term


def _reader(text: str, known: Vocabulary) -> Expressions:
    return (LatexExpressions if "\\" in text or "{" in text else Expressions)(text, known)


def parse_statement(
    text: str,
    given: Sequence[str] = (),
    integers: Iterable[str] = (),
    let: Sequence[str] = (),
    strengthen: Sequence[str] = (),
) -> Reading:
    """Commas part the comparisons of each text. Declarations hold in every text, whatever their order."""
    known = Vocabulary()
    (claim,), supposed, defining, helping = (
        [_reader(item, known) for item in texts] for texts in ([text], given, let, strengthen)
    )
    readers = [claim, *supposed, *defining, *helping]
    declared = [*integers, *_declare(known, supposed, readers)]
    check_draws(readers)
    _define(known, defining, supposed, readers)
    conclusions = comparisons(claim, may_declare=False)
    premises = [comparisons(reader, may_declare=True) for reader in supposed]
    check_strays({claim: conclusions, **dict(zip(supposed, premises, strict=True))})
    hypotheses = [x for part in premises for x in part]
    if known.space:
        hypotheses[:0] = known.space.hypotheses(Term("and", *conclusions, *hypotheses))
    statement = _implication(hypotheses, conclusions, declared, known.ends)
    notes = (
        *notes_on(conclusions, premises),
        *notes_on_indices(statement),
        *dict.fromkeys([*check_directions(statement), *known.notes]),
        *(known.space.notes(statement) if known.space else ()),
    )
    # Read last, so that a KL in it adds no hypothesis.
    stronger = [link for reader in helping for link in comparisons(reader, may_declare=False)]
    if strangers := sorted(conjunction(stronger).variables - statement.variables):
        raise InputError(f"the stronger statement uses {strangers[0]}, which the statement does not")
    if early := sorted(statement.variables & known.definitions.keys()):
        raise InputError(f"{early[0]} is used before it is defined; put its definition first")
    return Reading(statement, notes, conjunction(stronger) if stronger else None, known.space)


def _declare(known: Vocabulary, supposed: Sequence[Expressions], readers: Sequence[Expressions]) -> list[str]:
    """Fills the vocabulary from the hypotheses, and returns the names that they declare integers."""
    taken = {
        x for reader in readers for token in reader.tokens for x in (token.text, *subscripted(token.text))
    }
    kinds: dict[str, str] = {}
    for reader in supposed:
        for name, kind in declarations(reader):
            if kinds.setdefault(name.text, kind) != kind:
                reader.fail(f"{name.text} is declared both {kinds[name.text]} and {kind}", name)
            if kind != "integer" and is_reserved(name.text):
                reader.fail(f"{name.text} already has a meaning", name)
    integers, sequences, laws, randoms = (
        [name for name in kinds if kinds[name] == kind]
        for kind in ("integer", "sequence", "distribution", "random")
    )
    known.sequences.update(sequences)
    if laws or randoms:
        laws = laws or [unused("p", taken).args[0]]
        known.space = Space(unused("w", taken), unused("N", taken), laws, randoms)
    return integers


def _define(
    known: Vocabulary,
    defining: Sequence[Expressions],
    supposed: Sequence[Expressions],
    readers: Sequence[Expressions],
) -> None:
    known.values.update(x for reader in readers for name in reader.bare_names() for x in subscripted(name))
    defined = {name for reader in defining for name in reader.defined_names()}
    called = set(sequences_in(readers, supposed))
    known.sequences.update(name for name in called - defined if not known.has(name))
    for reader in defining:
        define(reader)


def _implication(
    hypotheses: Sequence[Term], conclusions: Sequence[Term], declared: list[str], ends: Sequence[Term]
) -> Term:
    wholes = [item for item in hypotheses if item.op == "whole" and item.args[0].op == "var"]
    hypotheses = [item for item in hypotheses if item not in wholes]
    declared = [*declared, *(item.args[0].args[0] for item in wholes)]
    everything = Term("and", *conclusions, *hypotheses)
    names = everything.variables
    for name in declared:
        if name not in names:
            known = f"the variables are {', '.join(sorted(names))}" if names else "there are no variables"
            raise InputError(f"{name!r} is declared an integer, but {known}")
    counted = _ends(everything).union(*(end.variables & names for end in ends if _is_linear(end)))
    wholes = [Term("whole", variable(name)) for name in dict.fromkeys([*declared, *sorted(counted)])]
    # The kernel shows that a sum has a value from the hypotheses before it.
    ordered = sorted([*hypotheses, *wholes], key=_lateness)
    return Term("implies", Term("and", *ordered), Term("and", *conclusions))


def _lateness(hypothesis: Term) -> int:
    return 2 if any(part.op in ("sum", "prod") for part in hypothesis.parts()) else int(hypothesis.binds)


def _ends(term: Term) -> frozenset[str]:
    """The free variables that end a range, alone or in the likes of n - k or 2*n + 1."""
    found: dict[Term, frozenset[str]] = {}
    for part in term.parts():
        inner = [found[x] for x in part.args if isinstance(x, Term)]
        if part.binds:
            inner[1] -= part.args[0].variables
            inner += [end.variables for end in part.args[2:] if _is_linear(end)]
        found[part] = frozenset().union(*inner)
    return found[term]


def _is_linear(end: Term) -> bool:
    if end.op == "mul" and sum(bool(factor.variables) for factor in end.args) > 1:
        return False
    if end.op == "num":
        return end.args[0].denominator == 1
    return end.op == "var" or (end.op in ("add", "neg", "mul") and all(map(_is_linear, end.args)))
