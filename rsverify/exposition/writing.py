"""Set a told proof out in blocks: number its steps, and fold what only repeats an argument."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from rsverify.errors import RsverifyError
from rsverify.exposition.document import Block, Fold, Item, Items, Line, Paragraph, listed
from rsverify.exposition.notation import Notation
from rsverify.exposition.proofs import Teller
from rsverify.exposition.statements import Part, conditions, parts_of
from rsverify.exposition.told import Steps, Told, Words
from rsverify.kernel.certificates import Checked
from rsverify.terms import Term, number, variable
from rsverify.terms.building import conjunction
from rsverify.terms.printing import chained

_MOST_PARTS, _MOST_STEPS, _MOST_IN_ONE_INDUCTION = 26, 3000, 2
_ROUTINE = "by routine algebra"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def proof(checked: Checked, notation: Notation, lemmas: Mapping[frozenset, str]) -> tuple[Block, ...]:
    _, parts = parts_of(checked.statement)
    untold = (
        Paragraph((f"Its {len(checked.steps):,} steps are in the certificate, and are not told here.",)),
    )
    if len(parts) > _MOST_PARTS or len(checked.steps) > _MOST_STEPS:
        return untold
    try:
        teller = Teller(checked, notation, lemmas)
        told = [_part(teller, part) for part in parts]
        return tuple(_Writer(notation, told).proof(teller.routine))
    except (RsverifyError, RecursionError):
        # The verdict rests on the certificate, and must not be lost with the telling.
        return untold


def _part(teller: Teller, part: Part) -> Told:
    bodies = [teller.claim(claim, part) for claim in part.claims]
    if part.claims[0].op in ("tends", "eventually"):
        bodies = [(Told(reason=("by expanding both sides in the limit",)),)]
    bodies = [body if any(map(_says_something, body)) else (Told(),) for body in bodies]
    if len(set(bodies)) == 1:
        return Told(body=bodies[0], lead=part.mark)
    names = (*_ORDINALS, *["next"] * len(bodies))
    links = (
        Told(body=body, lead=f"The {name} inequality") for body, name in zip(bodies, names, strict=False)
    )
    return Told(body=tuple(links), lead=part.mark)


def _says_something(told: Told) -> bool:
    return any(each.number or each.reason for each in told.walk())


def _method(told: Told) -> list[str]:
    """How its steps are argued, without what they are about."""
    return sorted(str(each.reason[:1]) for each in told.walk() if each.number)


def _repeats(siblings: Sequence[Told]) -> Iterator[Told]:
    """Cases that go as an earlier one does, and later claims of an induction with no new kind of step."""
    for place, told in enumerate(siblings):
        seen = {way for earlier in siblings[:place] for way in _method(earlier)}
        is_late = told.lead == "For" and place >= _MOST_IN_ONE_INDUCTION and seen.issuperset(_method(told))
        is_like = told.lead and len(_method(told)) > 1 and _method(told) in map(_method, siblings[:place])
        yield from [told] if is_late or is_like else _repeats(told.body)


def _outside(siblings: Sequence[Told], folded: set[Told]) -> Iterator[Told]:
    for told in siblings:
        yield from () if told in folded else (told, *_outside(told.body, folded))


def _cites(told: Told) -> set[int]:
    return {k for word in told.reason if isinstance(word, frozenset) for k in word}


class _Writer:
    def __init__(self, notation: Notation, parts: Sequence[Told]) -> None:
        self.notation, self.parts, self.folded = notation, parts, set(_repeats(parts))
        # Paper leaves a fold out, so no step in one may be cited from outside.
        while needed := self._needed():
            self.folded -= needed
        everything = (*_outside(parts, self.folded), *(x for part in parts for x in part.walk()))
        numbers = dict.fromkeys(told.number for told in everything if told.number)
        self.marks = {own: place for place, own in enumerate(numbers, 1)}

    def _needed(self) -> set[Told]:
        cited = set().union(*map(_cites, _outside(self.parts, self.folded)))
        return {told for told in self.folded if any(each.number in cited for each in told.walk())}

    def proof(self, routine: Mapping[Told, None]) -> Iterator[Block]:
        if len(self.parts) < 2:
            yield from self.blocks(self.parts[0].body if self.parts else [Told()])
        brief: dict[Words, list[Line]] = {}
        items = []
        for part in self.parts if len(self.parts) > 1 else ():
            if (
                len(part.body) == 1
                and not part.body[0].lead
                and not any(isinstance(x, Term) for x in part.body[0].reason)
            ):
                brief.setdefault(part.body[0].reason, []).append((part.lead,))
            else:
                item = _run_on(Item((), self.inside(part), part.lead))
                items.append(item if item.line else replace(item, line=(self.opening(part),)))
        yield from [Items(tuple(items))] * bool(items)
        for reason, marks in brief.items():
            subject = ("Parts ", *listed(marks), " hold ") if marks[1:] else ("Part ", *marks[0], " holds ")
            yield Paragraph((*subject, *self.words(reason or (_ROUTINE,)), "."))
        if routine:
            lines = (Item((self.notation.math(x.claims[0]), *self.given(x.given, " if "))) for x in routine)
            yield Fold(("The remaining signs are routine.",), (Items(tuple(lines)),))

    def opening(self, part: Told) -> str:
        return "Likewise:" if part in self.folded else "We have:" if part.body[0].number else "In turn:"

    def blocks(self, body: Sequence[Told]) -> Iterator[Block]:
        late = [told for told in body if told.lead == "For" and told in self.folded]
        shown = [told for told in body if told not in late]
        for is_item, group in groupby(shown, lambda told: bool(told.number or told.lead)):
            if is_item:
                yield Items(tuple(map(self.item, group)))
                continue
            for told in group:
                lead = "This holds " if len(body) == 1 else "The claim follows "
                yield Paragraph((lead, *self.words(told.reason or (_ROUTINE,)), "."))
        if late:
            items = (_run_on(Item(self.heading(told), tuple(self.blocks(told.body)))) for told in late)
            yield Fold(
                ("The other claims of the induction take steps of the same kinds.",), (Items(tuple(items)),)
            )

    def inside(self, told: Told) -> tuple[Block, ...]:
        blocks = tuple(self.blocks(told.body))
        return (
            (Fold(("This takes steps of the same kinds as before.",), blocks),)
            if told in self.folded
            else blocks
        )

    def item(self, told: Told) -> Item:
        if not told.number:
            return _run_on(Item(self.heading(told), self.inside(told)))
        reason = (", ", *self.words(told.reason)) if told.reason else ()
        line = (*self.claims(told), *self.given(told.given, " for "), *reason, ":" if told.body else ".")
        return Item(line, self.inside(told), f"({self.marks[told.number]})")

    def heading(self, told: Told) -> Line:
        end = ", " if told.lead in ("Otherwise", "Conversely") and not told.given else ". "
        return (
            told.lead,
            *((" ", *self.claims(told)) if told.claims else ()),
            *self.given(told.given, " "),
            end,
        )

    def claims(self, told: Told) -> Line:
        return listed([(self.notation.math(conjunction(run)),) for run in chained(told.claims)])

    def given(self, given: Sequence[Term], lead: str) -> Line:
        if len(given) == 3 and given[0].op == "whole" and given[1:] and all(x.op == "le" for x in given[1:]):
            index, (low, first), (second, high) = given[0].args[0], given[1].args, given[2].args
            if self.notation.has_model and (low, first, second, high) == (
                number(1),
                index,
                index,
                variable("S"),
            ):
                return lead, "each state ", self.notation.math(index)
            if first is second is index:
                return lead, "whole ", self.notation.math(conjunction(given[1:]))
        lead = " whenever " if lead == " for " and any(x.op == "whole" for x in given) else lead
        return (lead, *conditions(given, self.notation)) if given else ()

    def words(self, words: Words) -> Line:
        return tuple(
            self.notation.math(x) if isinstance(x, Term) else self.cited(x) if isinstance(x, frozenset) else x
            for x in words
        )

    def cited(self, steps: Steps) -> str:
        numbers = sorted(self.marks[k] for k in steps)
        if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"({numbers[0]}) to ({numbers[-1]})"
        return "".join(listed([(f"({k})",) for k in numbers]))


def _run_on(item: Item) -> Item:
    """An opening paragraph runs on from the heading."""
    if not item.body or not isinstance(first := item.body[0], Paragraph):
        return item
    lead, *rest = first.line
    is_mid_sentence = item.line[-1:] == (", ",) and isinstance(lead, str)
    return replace(
        item, line=(*item.line, str(lead).lower() if is_mid_sentence else lead, *rest), body=item.body[1:]
    )
