"""What can be known of a number's sign: the library's type `kind`."""

from enum import Flag
from typing import Any


class Kind(Flag):
    Any = 0
    Nonnegative = 1
    Nonzero = 2
    Positive = 3

    def __str__(self) -> str:
        return str(self.name)

    def of(self, text: str) -> str:
        return ("True", "0 <= {}", "{} <> 0", "0 < {}")[self.value].format(text)


ANY, NONNEGATIVE, NONZERO, POSITIVE = map(Kind, range(4))


def kind_of(value: Any) -> Kind:
    return POSITIVE if value > 0 else NONZERO if value < 0 else NONNEGATIVE


def opposite(kind: Kind) -> Kind:
    """Where x is not of this kind, -x is of that one."""
    return NONNEGATIVE if kind == POSITIVE else POSITIVE


def for_power(n: Any) -> Kind:
    """What a base must be for its rational power to have a value."""
    return Kind((n.denominator > 1) + 2 * (n < 0))
