"""The words for verdicts, which every place that shows one shares."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from rsverify.claims import Result, Verdict
from rsverify.exposition.document import Code, Line, Link, Span

MODEL_LABELLED = (
    "The readings of the sources are model-labelled: a language model wrote them, and no person has reviewed "
    "them. Compare a reading with its source before you cite its verdict."
)
MEANINGS = {
    "proved": "a small kernel has accepted a proof for the whole domain",
    "tested": "a search that could have found a violation found none, which is no proof",
    "refuted": "a counterexample is certified, or fails an exact statistical test",
    "refuted by written argument": "the numbers are certified, but no machine has checked the reasoning",
    "undecided": "none of these",
}
_OUTCOMES = {
    Verdict.PROVED: "Proved.",
    Verdict.TESTED: "Tested, not proved.",
    Verdict.REFUTED: "Refuted.",
    Verdict.UNDECIDED: "Undecided.",
}
_SENTENCE_END = re.compile(r"(?<=[^.]\.) (?=[A-Z])")
_MARKED = re.compile(r"`([^`\n]+)`|(\w[\w-]*(?:\.[\w-]+)+)")


def is_argued(result: Result) -> bool:
    return result.verdict is Verdict.REFUTED and result.evidence.method == "argument"


def standing(result: Result) -> str:
    return f"{result.verdict}{' by written argument' * is_argued(result)}"


def weighed(result: Result, by_id: Mapping[str, Result]) -> str:
    """The standing, and for a refutation how much it matters and how its repair fared."""
    notes = [standing(result)]
    if result.verdict is Verdict.REFUTED:
        notes += [result.about.fault] if result.about.fault else []
        repair = by_id.get(result.about.repair or "")
        notes += [f"repair {standing(repair)}"] if repair else []
    return "; ".join(notes)


def outcome(result: Result, by_id: Mapping[str, Result]) -> str:
    """The verdict as a sentence, for a reader who has not met the verdicts."""
    if result.verdict is not Verdict.REFUTED:
        return _OUTCOMES[result.verdict]
    repair = by_id.get(result.about.repair or "")
    mended = f"; its repair is {_OUTCOMES[repair.verdict].lower()}" if repair else "."
    return f"False as printed{', by a written argument' * is_argued(result)}{mended}"


def says(result: Result) -> str:
    """What the claim says, whether or not that is true: the first sentence of its statement."""
    return _SENTENCE_END.split(" ".join(result.statement.split()), maxsplit=1)[0]


def tally(results: Sequence[Result]) -> str:
    counts, argued = Counter(result.verdict for result in results), sum(map(is_argued, results))
    asides = {Verdict.REFUTED: f" ({argued} by written argument)" if argued else ""}
    return ", ".join(f"{counts[each]} {each}{asides.get(each, '')}" for each in Verdict if counts[each])


def prose(text: str, ids: Collection[str] = ()) -> Line:
    """The text, with links for the `ids` in it, and code for what lies between backticks."""
    spans: list[Span] = []
    end = 0
    for match in _MARKED.finditer(text):
        words = match[1] or match[2]
        if words in ids or match[1]:
            spans += [text[end : match.start()], Link(words) if words in ids else Code(words)]
            end = match.end()
    return tuple(filter(None, [*spans, text[end:]]))
