"""What a claim returns. A relation keeps both sides, so "undecided" and the slack are not lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rsverify.arithmetic import Exact, Number
from rsverify.errors import InputError

if TYPE_CHECKING:
    from rsverify.terms import Term


class Relation:
    def __bool__(self) -> bool:
        raise InputError(
            "a relation is not a bool: return it, pass it to assume, or join several with all_of"
        )


@dataclass(frozen=True, eq=False)
class Compared(Relation):
    left: Number
    operator: str
    right: Number
    label: str = ""


@dataclass(frozen=True, eq=False)
class Conjunction(Relation):
    parts: tuple[Relation, ...]


@dataclass(frozen=True, eq=False)
class Throughout(Relation):
    """Comparisons over a range of symbolic length. On numbers they are a Conjunction."""

    proposition: "Term"


@dataclass(frozen=True, eq=False)
class Order(Relation):
    left: Number
    right: Number
    label: str = ""
    is_lower_bound: bool = False
    """Whether it was stated as right >= c * left, so that the constant to report is c = 1/C."""


@dataclass(frozen=True, eq=False)
class Likely(Relation):
    event: Callable[[int], Relation]
    probability: Exact
    runs: int


@dataclass(frozen=True, eq=False)
class Limit(Relation):
    function: Callable[[Number], Number]
    target: Number
    approach: str
    label: str = ""


@dataclass(frozen=True, eq=False)
class Vacuous(Relation):
    reason: str


def at_most(left: Number, right: Number, label: str = "") -> Relation:
    return Compared(left, "<=", right, label)


def at_least(left: Number, right: Number, label: str = "") -> Relation:
    return Compared(right, "<=", left, label)


def less_than(left: Number, right: Number, label: str = "") -> Relation:
    return Compared(left, "<", right, label)


def greater_than(left: Number, right: Number, label: str = "") -> Relation:
    return Compared(right, "<", left, label)


def equal(left: Number, right: Number, label: str = "") -> Relation:
    return Compared(left, "==", right, label)


def between(low: Number, value: Number, high: Number, label: str = "") -> Relation:
    """low <= value <= high."""
    return all_of(at_most(low, value, label), at_most(value, high, label))


def all_of(*relations: Relation | Iterable[Relation]) -> Relation:
    """Every one of the relations, given one by one or in iterables. With none, the case is vacuous."""
    groups = (item if isinstance(item, Iterable) else [item] for item in relations)
    return Conjunction(tuple(part for group in groups for part in leaves(*group)))


def order_at_most(left: Number, right: Number, label: str = "") -> Relation:
    """left <= C * right for one constant C > 0 that serves the whole domain."""
    return Order(left, right, label)


def order_at_least(left: Number, right: Number, label: str = "") -> Relation:
    """left >= c * right for one constant c > 0 that serves the whole domain."""
    return Order(right, left, label, is_lower_bound=True)


def with_probability(event: Callable[[int], Relation], *, at_least: Exact, runs: int = 40) -> Relation:
    """`event(seed)` holds with at least this probability, judged from `runs` or more independent seeds."""
    return Likely(event, at_least, runs)


def tends_to(
    function: Callable[[Number], Number], target: Number, *, approach: str = "0", label: str = ""
) -> Relation:
    """`function(t)` tends to `target` as t goes to "0" (from both sides), "0+", "0-", "+inf" or "-inf"."""
    if approach == "0":
        return all_of(Limit(function, target, side, label) for side in ("0+", "0-"))
    if approach not in ("0+", "0-", "+inf", "-inf"):
        raise InputError(f"approach is {approach!r}; pass '0', '0+', '0-', '+inf' or '-inf'")
    return Limit(function, target, approach, label)


def vacuous(reason: str) -> Relation:
    """This case could not have failed, so it counts for nothing."""
    return Vacuous(reason)


def leaves(*relations: object) -> list[Relation]:
    """The relations with every conjunction opened."""
    found: list[Relation] = []
    for relation in relations:
        if not isinstance(relation, Relation):
            raise InputError(
                f"expected a relation such as at_most(a, b), but got a {type(relation).__name__}"
            )
        found.extend(relation.parts if isinstance(relation, Conjunction) else [relation])
    return found
