"""Notes on text that has one meaning here and may have had another for its writer."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rsverify.terms.printing import text
from rsverify.terms.term import Term, variable


def notes_on(conclusions: Sequence[Term], premises: Sequence[Sequence[Term]]) -> Iterator[str]:
    hypotheses = [item for premise in premises for item in premise]
    for comparisons in (conclusions, *premises):
        yield from _shared_bounds(comparisons)
    yield from _side_conditions(conclusions)
    yield from _constants_as_variables(hypotheses)
    yield from _joined_names(Term("and", *conclusions, *hypotheses).variables)


def _shared_bounds(comparisons: Sequence[Term]) -> Iterator[str]:
    """0 < x, y < 1 often means that both lie between the bounds."""
    orders = [item for item in comparisons if item.op in ("le", "lt")]
    for first, second in pairwise(orders):
        for lower, upper in ((first, second), (second, first)):
            (low, x), (y, high) = lower.args, upper.args
            is_bounded = low is high or any(item.args[0] is x or item.args[1] is y for item in orders)
            if x.op == y.op == "var" and not is_bounded and not {x, y} & {*low.parts(), *high.parts()}:
                both = " and ".join(f"{text(low)} < {text(name)} < {text(high)}" for name in (x, y))
                yield (
                    f"{text(lower)} and {text(upper)} are two separate conditions. If both bounds are meant "
                    f"for both, write {both}, with <= where an end is included."
                )


def _side_conditions(conclusions: Sequence[Term]) -> Iterator[str]:
    """In x^2 <= x, 0 <= x <= 1, the bounds are seldom meant to be proved."""
    bounds = [
        item
        for item in conclusions
        if item.op in ("le", "lt") and sorted(x.op for x in item.args if x.variables) == ["var"]
    ]
    if bounds and conclusions[0] not in bounds:
        yield f"{text(bounds[0])} is read as a conclusion. If it is a condition, put it in --given."


def notes_on_indices(statement: Term) -> Iterator[str]:
    wholes = {item.args[0] for item in statement.args[0].args if item.op == "whole"}
    places = {x for part in statement.parts() if part.op == "call" for x in part.args[1:]}
    for name in sorted(statement.variables):
        if variable(name) in places - wholes:
            yield f'{name} is a real number. If it counts the entries of a sequence, add "{name} integer".'


def _constants_as_variables(hypotheses: Sequence[Term]) -> Iterator[str]:
    for name, meaning in (("e", "Euler's number"), ("pi", "3.14159...")):
        constrains = (item for item in hypotheses if not item.variables and name in map(text, item.parts()))
        if item := next(constrains, None):
            yield f"In {text(item)}, {name} is {meaning}, not a variable. Give a variable another name."


def _joined_names(names: frozenset[str]) -> Iterator[str]:
    for name in sorted(names):
        if pieces := _split(name, names - {name}):
            yield f"{name} is a variable of its own. For the product, write {'*'.join(pieces)}."


def _split(name: str, others: frozenset[str]) -> list[str] | None:
    splits: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for other in sorted(others) if start in splits else ():
            if name.startswith(other, start):
                splits.setdefault(start + len(other), [*splits[start], other])
    return splits.get(len(name))
