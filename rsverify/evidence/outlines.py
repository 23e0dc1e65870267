"""A written proof as blocks: its hypotheses, its theorem and its lines, each a sentence and a formula."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from rsverify.claims.result import OutlineLine
from rsverify.exposition.document import Block, Fold, Item, Items, Line, Link, Paragraph, Typeset, listed
from rsverify.exposition.indexed import IndexedNotation
from rsverify.kernel.cited import THEOREMS
from rsverify.terms import Term

_LETTERS = {"hypothesis": "H", "notation": "D"}


def outlined(
    outline: Sequence[OutlineLine], prose: Callable[[str], Line], ids: Mapping[Term, str]
) -> Typeset:
    """`ids` has the claims that some of its lines state."""
    *lines, theorem = outline
    notation, counts = IndexedNotation([line.term for line in outline]), Counter[str]()

    def item(line: OutlineLine) -> Item:
        letter = _LETTERS.get(line.role, "")
        counts[letter] += 1
        own: Line = (" This line is ", Link(ids[line.term]), ".") if line.term in ids and not letter else ()
        words = ("Open: " * (line.role == "open"), *prose(line.words), *own)
        return Item(tuple(filter(None, words)), (notation.math(line.term),), f"({letter}{counts[letter]})")

    setting = _with_notation(lines, [theorem, *(x for x in lines if x.role == "hypothesis")])
    used = _with_notation(lines, [*setting, *(x for x in lines if x.role not in _LETTERS)])
    statement: list[Block] = [notation.math(theorem.term)]
    if legend := notation.legend():
        statement.append(Paragraph(legend))
    if setting:
        statement.append(Paragraph(("It supposes only these hypotheses (H) and definitions (D).",)))
        statement.append(Items(tuple(map(item, setting))))
    steps = [(line, item(line)) for line in used if line not in setting]
    return Typeset(tuple(statement), tuple(_proof(steps, theorem, ids)))


def _with_notation(lines: Sequence[OutlineLine], wanted: Sequence[OutlineLine]) -> list[OutlineLine]:
    """Those of the lines that are wanted, with the definitions that they need, in order."""
    names, found = set().union(*(_names(line.term) for line in wanted)), []
    for line in reversed(lines):
        if line in wanted or (line.role == "notation" and _defined(line.term) in names):
            names |= _names(line.term)
            found.append(line)
    return found[::-1]


def _names(term: Term) -> set[str]:
    return {part.args[0] for part in term.parts() if part.op in ("call", "var")}


def _defined(definition: Term) -> str:
    return _defined(definition.args[1]) if definition.op == "each" else definition.args[0].args[0]


def _proof(
    steps: Sequence[tuple[OutlineLine, Item]], theorem: OutlineLine, ids: Mapping[Term, str]
) -> Iterator[Block]:
    still_open: list[Line] = [(item.mark,) for line, item in steps if line.role == "open"]
    if still_open := still_open + [("the last step",)] * (theorem.role == "open"):
        yield Paragraph((*listed(still_open), "."), "Still open")
    main: list[Line] = [
        (Link(ids[x.term]), f" in line {item.mark}")
        for x, item in steps
        if x.term in ids and x.role not in _LETTERS
    ]
    if main:
        yield Paragraph((*listed(main), "."), "Main steps")
    if steps:
        yield Items(tuple(item for _, item in steps))
    if not still_open:
        source = (
            "Each line, and then the statement, follows from those before it"
            if steps
            else "It follows from the hypotheses"
        )
        yield Paragraph((f"{source} by steps that the certificate gives.",))


def citations(names: Sequence[str]) -> Iterator[Block]:
    """The theorems that are trusted as they are stated in the kernel."""
    for name in (name for name in names if name in THEOREMS):
        term = THEOREMS[name].term
        notation, (hypotheses, conclusion) = IndexedNotation([term]), term.args
        items = Items(tuple(Item((notation.math(x),)) for x in hypotheses.args))
        body = (
            Paragraph(notation.legend()),
            Paragraph(("Suppose:",)),
            items,
            Paragraph(("Then",)),
            notation.math(conclusion),
        )
        yield Fold((f"It cites {name} without proof, and shows its hypotheses.",), body)
