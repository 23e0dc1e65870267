"""A hypothesis holds only where it has a value, which may leave out points that its writer meant."""

import time
from collections.abc import Iterator

from rsverify.provers.decision import decide
from rsverify.terms import Term
from rsverify.terms.parsing import Reading

_SECONDS, _SECONDS_EACH = 2.0, 0.5


def notes_on_narrowing(reading: Reading) -> Iterator[str]:
    """One for each part of a hypothesis that the other hypotheses are not shown to give a value."""
    hypotheses, deadline = reading.statement.args[0].args, time.process_time() + _SECONDS
    # The kernel does not suppose that a hypothesis with a sum has a value: it is part of the proof.
    doubts = {x: [] if _has_sum(x) else list(dict(_needs(x)).items()) for x in hypotheses}
    known = [x for x in hypotheses if not doubts[x]]

    def is_given(need: Term) -> bool:
        seconds = min(_SECONDS_EACH, deadline - time.process_time())
        statement = Term("implies", Term("and", *sorted(known, key=_has_sum)), need)
        return seconds > 0 and decide(statement, seconds=seconds).outcome == "proved"

    # Two hypotheses may not vouch for each other, so each is used only once it is cleared or noted.
    while left := [x for x in doubts if x not in known]:
        for hypothesis in left:
            doubts[hypothesis] = [(part, need) for part, need in doubts[hypothesis] if not is_given(need)]
            known += [] if doubts[hypothesis] else [hypothesis]
        if all(doubts[x] for x in left):
            parts = " and ".join(reading.text(part) for part, _ in doubts[left[0]])
            yield (
                f"The hypothesis {reading.text(left[0])} leaves out every point without a real value for "
                f"{parts}. The other hypotheses were not shown to rule such points out, "
                "and the verdict does not cover them."
            )
            known.append(left[0])


def _has_sum(term: Term) -> bool:
    return any(part.op in ("sum", "prod") for part in term.parts())


def _needs(hypothesis: Term) -> Iterator[tuple[Term, Term]]:
    """Each part that may have no value, with the proposition that it has one."""
    op, args = hypothesis.op, hypothesis.args
    if op == "and":
        for item in args:
            yield from _needs(item)
    elif op == "each":
        yield from ((part, Term("each", args[0], need, *args[2:])) for part, need in _needs(args[1]))
        for end in args[2:]:
            yield from _needs(end)
    # That a KL is finite has a note of its own.
    elif op != "defined":
        yield from ((part, Term("defined", part)) for part in hypothesis.parts() if _is_partial(part))


def _is_partial(part: Term) -> bool:
    if part.op in ("div", "pow") and part.args[1].op == "num":
        value = part.args[1].args[0]
        return value == 0 if part.op == "div" else value.denominator > 1
    return part.op in ("div", "pow", "log", "log1p", "sqrt", "relent")
