"""Which way a range was meant to run. One that runs down is empty here, and all that is said of it true."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rsverify.errors import InputError
from rsverify.terms.printing import text
from rsverify.terms.term import Term

Order = tuple[Term, Term]
"""The first is at most the second."""


def check_directions(statement: Term) -> list[str]:
    """Refuses a range that runs down or seems to, and gives a note for each that might."""
    hypotheses = statement.args[0].args
    given = [(x.args[0], x.args[1]) for x in hypotheses if x.op in ("le", "lt", "eq")]
    given += [(x.args[1], x.args[0]) for x in hypotheses if x.op == "eq"]
    notes = []
    for low, high, enclosing in dict.fromkeys(_ranges(statement)):
        orders, first, last = [*given, *enclosing], text(low), text(high)
        rise, fall = _most_above(high, low, orders), _most_above(low, high, orders)
        if (
            rise is not None
            and rise <= 0
            and (fall is None or fall > 0)
            and (low.variables or high.variables)
        ):
            raise backwards(low, high)
        if fall is not None or not low.variables & statement.variables:
            continue
        if _is_size(low) and high.variables and not any(name[0].isupper() for name in high.variables):
            raise InputError(
                f"ranges run upwards, but {first}..{last} looks as if it runs down; write {last}..{first}, "
                f'or add the hypothesis "{first} <= {last}"'
            )
        notes.append(f"The range {first}..{last} runs upwards, and may be empty.")
    return notes


def backwards(low: Term, high: Term) -> InputError:
    first, last = text(low), text(high)
    return InputError(
        f"ranges run upwards, but in {first}..{last} the last end is never above the first; "
        f"write {last}..{first}"
    )


def _ranges(term: Term) -> Iterator[tuple[Term, Term, tuple[Order, ...]]]:
    """Each range, with what the ranges around it say of their indices."""
    pending: list[tuple[Term, tuple[Order, ...]]] = [(term, ())]
    seen = set()
    while pending:
        part, around = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        if part.binds:
            index, body, low, high = part.args
            yield low, high, around
            outer = (order for order in around if not any(index.variables <= x.variables for x in order))
            pending += [(body, (*outer, (low, index), (index, high))), (low, around), (high, around)]
        else:
            pending += [(x, around) for x in part.args if isinstance(x, Term)]


def _most_above(upper: Term, lower: Term, orders: Sequence[Order]) -> Fraction | None:
    """A bound on upper - lower from a chain of the orders, each read as x + a <= y + b."""
    (start, raised), (end, lowered) = _shifted(upper), _shifted(lower)
    links, most = [(*_shifted(x), *_shifted(y)) for x, y in orders], {start: raised - lowered}
    for _ in links:
        for x, a, y, b in links:
            if x in most:
                most[y] = min(most[x] + b - a, most.get(y, most[x] + b - a))
    return most.get(end)


def _shifted(term: Term) -> tuple[frozenset[tuple[Term, int]], Fraction]:
    """The summands that are not numbers, and the sum of those that are."""
    summands = term.args if term.op == "add" else (term,)
    values = {x: x.args[0] for x in summands if x.op == "num"}
    values |= {x: -x.args[0].args[0] for x in summands if x.op == "neg" and x.args[0].op == "num"}
    others = frozenset((x, summands.count(x)) for x in summands if x not in values)
    return others, sum((values.get(x, 0) for x in summands), Fraction(0))


def _is_size(end: Term) -> bool:
    """H, K - 1 and the like, which papers put at the top of a range."""
    others, shift = _shifted(end)
    return (
        shift <= 0 and len(others) == 1 and all(x.op == "var" and x.args[0][0].isupper() for x, _ in others)
    )
