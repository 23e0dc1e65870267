"""The names of states and actions."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TypeAlias

from rsverify.errors import InputError, LimitError
from rsverify.mdp.limits import MAX_LABEL_LENGTH

Label: TypeAlias = int | str

_NUMERIC = re.compile(r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]\d{1,2})?", re.ASCII)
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
    if label is None or not text or not " ".join(text.split()).isprintable():
        raise InputError(f"{label!r} cannot name a state or an action; use a number or a printable name")
    if is_numeric(text) and (number := Decimal(text)) == int(number):
        return str(int(number))
    return text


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
