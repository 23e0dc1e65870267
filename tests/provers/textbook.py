"""Inequalities from proofs about bandits, concentration and entropic risk, each with a false twin."""

from pathlib import Path
from typing import NamedTuple


class Statement(NamedTuple):
    name: str
    text: str
    given: str


class Lemma(NamedTuple):
    name: str
    text: str
    given: str
    let: str


def _rows(file):
    lines = (Path(__file__).parent / file).read_text().splitlines()
    return [[cell.strip() for cell in line.split(";")] for line in lines if not line.startswith("#")]


def _changed(change, *texts):
    """In the first of the texts that has the old part."""
    old, new = (side.strip() for side in change.split("=>"))
    place = [old in text for text in texts].index(True)
    return [new.join(text.rsplit(old, 1)) if k == place else text for k, text in enumerate(texts)]


def _twin(name, text, given, change):
    return Statement(name, *_changed(change, text, given))


def lemmas(file="sums_and_laws.txt"):
    """Each lemma with its false twin."""
    rows = ([*row, ""][:5] for row in _rows(file))
    return [
        (Lemma(name, text, given, let), Lemma(name, *_changed(change, text, given, let)))
        for name, text, given, change, let in rows
    ]


CORPUS = [Statement(*row[:3]) for row in _rows("corpus.txt")]
TWINS = [_twin(*row) for row in _rows("corpus.txt")]
HARDER = [Statement(*row) for row in _rows("harder.txt")]
