"""The names of states and actions."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TypeAlias

from rsverify.errors import InputError, LimitError, notify
from rsverify.mdp.limits import MAX_LABEL_LENGTH

Label: TypeAlias = int | str

_NUMERIC = re.compile(r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]\d{1,2})?", re.ASCII)
# Control codes other than tab and line feed, text-direction overrides and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_INCIDENTAL = re.compile(r"[\s\u200b-\u200f\ufeff]|^0+(?=\d+$)")
_SHOWN = 8


def is_numeric(label: str) -> bool:
    return _NUMERIC.fullmatch(label) is not None


def label_text(label: object) -> str:
    """One spelling per label: pandas writes the state 3 as 3.0, and R writes 100000 as 1e+05."""
    text = str(label).strip()
    if len(text) > MAX_LABEL_LENGTH:
        raise LimitError(f"the label {text[:20]!r}... is past the limit of {MAX_LABEL_LENGTH:,} characters")
    if text.isdigit():
        return text
    if label is None or (isinstance(label, float) and text == "nan") or not text or _UNPRINTABLE.search(text):
        raise InputError(f"{label!r} cannot name a state or an action; use a number or a printable name")
    if is_numeric(text) and (number := Decimal(text)) == int(number):
        return str(int(number))
    return unicodedata.normalize("NFC", text)


def mention_lookalikes(labels: Iterable[str], kind: str) -> None:
    """Labels that differ only in case, spacing or leading zeros may be one label, mistyped."""
    seen: dict[str, str] = {}
    for label in labels:
        first = seen.setdefault(_INCIDENTAL.sub("", unicodedata.normalize("NFKC", label).casefold()), label)
        if first != label:
            notify(f"{first!r} and {label!r} look alike, but are read as different {kind}s")
            return


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Numbers ascend, with or without names after them. Names keep the order in which they came."""
    distinct = dict.fromkeys(labels)
    if not is_numeric(next(iter(distinct))):
        return tuple(distinct)
    numbers = sorted(filter(is_numeric, distinct), key=lambda label: (Decimal(label), label))
    return (*numbers, *(label for label in distinct if not is_numeric(label)))


def listed(labels: Sequence[str]) -> str:
    """The first few labels, for a message."""
    more = f" and {len(labels) - _SHOWN:,} more" if len(labels) > _SHOWN else ""
    return ", ".join(labels[:_SHOWN]) + more


class Positions(dict[str, int]):
    """The position of each label. Looking up an unknown one is refused by name."""

    def __init__(self, labels: Iterable[object], kind: str) -> None:
        self.kind = kind
        for label in map(label_text, labels):
            if label in self:
                raise InputError(f"the {kind} {label} is listed twice")
            self[label] = len(self)

    def __missing__(self, label: str) -> int:
        raise InputError(f"there is no {self.kind} {label!r}; the {self.kind}s are {listed(list(self))}")
