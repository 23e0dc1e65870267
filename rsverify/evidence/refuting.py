"""A refutation as blocks: all that a reader needs to work out its two sides, and what the repair changes."""

import re
from collections.abc import Callable, Iterator, Sequence

from rsverify.claims.refutations import Change, Quantity, Refutation, mdp_table
from rsverify.claims.result import Case, describe
from rsverify.exposition.document import Block, Code, Line, Model, Paragraph, Table
from rsverify.exposition.notation import Notation
from rsverify.exposition.tex import typeset
from rsverify.mdp import MDP
from rsverify.terms import Term, number, parse_expression, variable

Prose = Callable[[str], Line]
_MOST_ROWS = 120
_COLUMNS = ("step", "state", "action", "reward", "next state")


def counterexample(
    refutation: Refutation, case: Case | None, prose: Prose, *, tells_steps: bool, has_sides: bool
) -> Iterator[Block]:
    """If it `has_sides`, they are the last two quantities. An input may have the name of either."""
    for count, mdp in enumerate(refutation.mdps, 1):
        yield _model(mdp, f"MDP {count}" if len(refutation.mdps) > 1 else "The MDP")
    yield from (Paragraph(prose(step)) for step in refutation.steps if tells_steps)
    quantities = refutation.quantities
    if len(quantities) > _MOST_ROWS:
        yield Paragraph(
            (f"These are {_MOST_ROWS} of its {len(quantities):,} values; --json gives them all.",)
        )
        quantities = (*quantities[: _MOST_ROWS - 2], *quantities[-2:])
    named = list(zip(_names(quantities, has_sides), quantities, strict=True))
    if any(each.meaning for each in quantities[:-2]):
        rows = tuple((name, (each.value,), prose(each.meaning)) for name, each in named)
        yield Table(("quantity", "value", "meaning"), rows)
    else:
        yield from (Paragraph((*name, f" = {each.value}")) for name, each in named)
    if has_sides:
        label = f" ({case.label})" if case and case.label else ""
        claimed = refutation.claimed.replace("==", "=").replace(" * ", " times ")
        claimed = re.sub("left|right", r"\g<0> side", claimed)
        yield Paragraph((f"The statement needs {claimed}{label}.",), "Both sides")


def change(changed: Change, prose: Prose) -> Iterator[Block]:
    yield Paragraph(prose(changed.words), "Change")
    for label, latex in (("As printed", changed.printed), ("Corrected", changed.corrected)):
        yield from (Paragraph((), label), typeset(latex, latex))


def _names(quantities: Sequence[Quantity], has_sides: bool) -> Iterator[Line]:
    """Each with its formula, and all in one notation, so that no two look alike."""
    terms = [variable(each.name) for each in quantities]
    entries = (Term("call", x.name.partition("(")[0], variable("")) for x in quantities if "(" in x.name)
    notation = Notation(Term("add", number(0), number(0), *terms, *entries))
    for place, (each, term) in enumerate(zip(quantities, terms, strict=True)):
        formula = [parse_expression(each.formula)] if each.formula else []
        if has_sides and place >= len(quantities) - 2:
            yield f"{each.name} side" + " = " * bool(formula), *map(notation.literally, formula)
        elif each.name.rstrip("'").isidentifier():
            yield (notation.literally(Term("eq", term, *formula) if formula else term),)
        else:
            yield (Code(each.name),)


def _model(mdp: MDP, name: str) -> Model:
    rows = mdp_table(mdp)
    starts = " or ".join(
        f"state {mdp.states[state]}" + f" (probability {describe(chance)})" * (chance != 1)
        for state, chance in mdp.start
    )
    caption = (
        f"{name} has S = {len(mdp.states)}, A = {len(mdp.actions)} and H = {mdp.horizon}, and starts in "
        f"{starts}. Steps are counted from 1."
    )
    if len(rows) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS} of its {len(rows):,} rows; --json gives them all."
    return Model(
        mdp, (caption,), Table(_COLUMNS, tuple(tuple((x,) for x in row) for row in rows[:_MOST_ROWS]))
    )
