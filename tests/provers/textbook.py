"""Inequalities from proofs about bandits, concentration and entropic risk, each with a false twin."""

from pathlib import Path
from typing import NamedTuple


class Statement(NamedTuple):
    name: str
    text: str
    given: str


def _rows(file):
    lines = Path(__file__).with_name(file).read_text().splitlines()
    return [[cell.strip() for cell in line.split(";")] for line in lines if not line.startswith("#")]


def _twin(name, text, given, change):
    old, new = (side.strip() for side in change.split("=>"))
    if old in text:
        return Statement(name, new.join(text.rsplit(old, 1)), given)
    assert old in given, name
    return Statement(name, text, new.join(given.rsplit(old, 1)))


CORPUS = [Statement(*row[:3]) for row in _rows("corpus.txt")]
TWINS = [_twin(*row) for row in _rows("corpus.txt")]
HARDER = [Statement(*row) for row in _rows("harder.txt")]
