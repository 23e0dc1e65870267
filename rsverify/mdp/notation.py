"""Numbers as spreadsheets write them: decimal commas, thousands separators and percentages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from rsverify.errors import InputError, notify
from rsverify.mdp.numbers import number

_EITHER_WAY = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}(\s*%)?")
_GROUPED = re.compile(
    r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}(?P<mark>[.,'\N{RIGHT SINGLE QUOTATION MARK}\s])\d{3}"
    r"(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?"
)


@dataclass(frozen=True)
class Notation:
    """The decimal marks that a file's cells prove it uses. Only they can settle a cell like 1,250."""

    marks: frozenset[str]

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str) -> "Notation":
        marks: set[str] = set()
        doubtful = None
        for cell in dict.fromkeys(cells):
            if _EITHER_WAY.fullmatch(cell):
                doubtful = doubtful or cell
            else:
                marks.update(mark for mark in ".," if mark in _ungrouped(cell))
        if not marks and delimiter == ";" and doubtful and "." in doubtful:
            notify(f"read the point in {doubtful} as a decimal point, not a thousands separator")
        return cls(frozenset(marks or "."))

    def read(self, cell: str) -> Fraction:
        if not cell:
            raise InputError("the cell is empty")
        if _EITHER_WAY.fullmatch(cell) and self.marks != {mark := "," if "," in cell else "."}:
            whole, decimal = cell.replace(mark, ""), cell.replace(",", ".") + "0"
            raise InputError(
                f"{cell!r} could be a decimal or have a thousands separator; write {decimal} or {whole}"
            )
        text = _ungrouped(cell.removesuffix("%").rstrip())
        if text.count(",") == 1 and "." not in text:
            text = text.replace(",", ".")
        value = number(text, "the cell")
        return value / 100 if cell.endswith("%") else value


def _ungrouped(cell: str) -> str:
    match = _GROUPED.fullmatch(cell)
    return cell if match is None or _EITHER_WAY.fullmatch(cell) else cell.replace(match["mark"], "")
