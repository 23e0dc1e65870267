"""A refutation as blocks: all that a reader needs to work out its two sides, and what the repair changes."""

from collections.abc import Callable, Iterator

from rsverify.claims.refutations import Change, Quantity, Refutation, mdp_table
from rsverify.claims.result import Case, describe
from rsverify.exposition.document import Block, Code, Line, Model, Paragraph, Table
from rsverify.exposition.notation import Notation
from rsverify.exposition.tex import typeset
from rsverify.mdp import MDP
from rsverify.terms import Term, parse_expression, variable

Prose = Callable[[str], Line]
_MOST_ROWS = 120
_COLUMNS = ("step", "state", "action", "reward", "next state")


def counterexample(
    refutation: Refutation, case: Case | None, prose: Prose, *, tells_steps: bool
) -> Iterator[Block]:
    for number, mdp in enumerate(refutation.mdps, 1):
        yield _model(mdp, f"MDP {number}" if len(refutation.mdps) > 1 else "The MDP")
    yield from (Paragraph(prose(step)) for step in refutation.steps if tells_steps)
    quantities = refutation.quantities
    if len(quantities) > _MOST_ROWS:
        yield Paragraph(
            (f"These are {_MOST_ROWS} of its {len(quantities):,} values; --json gives them all.",)
        )
        quantities = (*quantities[: _MOST_ROWS - 2], *quantities[-2:])
    if any(each.meaning for each in quantities[:-2]):
        rows = tuple((_name(each), (each.value,), prose(each.meaning)) for each in quantities)
        yield Table(("quantity", "value", "meaning"), rows)
    else:
        yield from (Paragraph((*_name(each), f" = {each.value}")) for each in quantities)
    if any(each.name == "right" for each in quantities):
        label = f" ({case.label})" if case and case.label else ""
        claimed = refutation.claimed.replace("==", "=").replace(" * ", " times ")
        yield Paragraph((f"The statement needs {claimed}{label}.",), "Both sides")


def change(changed: Change, prose: Prose) -> Iterator[Block]:
    yield Paragraph(prose(changed.words), "Change")
    for label, latex in (("As printed", changed.printed), ("Corrected", changed.corrected)):
        yield from (Paragraph((), label), typeset(latex, latex))


def _name(quantity: Quantity) -> Line:
    if not quantity.name.rstrip("'").isidentifier():
        return (Code(quantity.name),)
    term = variable(quantity.name)
    term = Term("eq", term, parse_expression(quantity.formula)) if quantity.formula else term
    return (Notation(term).literally(term),)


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
