"""Compare the statement that was traced with the Python function, on inputs that a search has drawn."""

from collections.abc import Iterator, Mapping
from typing import Any

from rsverify.arithmetic import Ball, ceil, compare, floor, precision
from rsverify.claims.context import Evaluation, OutsideHypothesesError, TooCostlyError, evaluating
from rsverify.claims.definition import Claim
from rsverify.claims.domains import Interval
from rsverify.claims.reading import CONSTANT, Path, Reading
from rsverify.claims.relations import Limit, leaves
from rsverify.claims.tracing import APPROACHES, BITS
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.terms import Term, compute, truth

_LARGE = 10**9
"""Where the function of a limit is compared."""
_COMPARISONS = ("le", "lt", "eq", "ne")


def agrees(claim: Claim, reading: Reading, inputs: Mapping[str, Any]) -> bool | None:
    """Whether both skip the inputs, or both compare the same numbers. None if that is too close to call."""
    try:
        with precision(BITS), evaluating(Evaluation()):
            for path in reading.paths:
                if all(inputs[name] is value or inputs[name] == value for name, value in path.listed.items()):
                    values = _values(claim, path, inputs)
                    if (is_supposed := _is_supposed(path, values)) is not None:
                        return _same(claim, inputs, path.conclusions if is_supposed else None, values)
    except (UndecidedError, UndefinedError, LimitError, TooCostlyError):
        return None
    return False


def _values(claim: Claim, path: Path, inputs: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {constant.args[0]: ball for ball, constant in path.trace.enclosed.values()}
    values[CONSTANT] = 1
    for name, stand_in in path.stand_ins.items():
        if isinstance(claim.domains[name], Interval):
            values[name] = inputs[name]
        else:
            stand_in.interpret(inputs[name], values)
    return values


def _is_supposed(path: Path, values: Mapping[str, Any]) -> bool | None:
    """Whether the path's hypotheses hold; None if the inputs go down another path."""
    enclosed = {constant for _, constant in path.trace.enclosed.values()}
    for kind, term, choice in path.trace.events:
        if kind == "branches" and truth(term, values) != choice:
            return None
        if (
            kind == "supposes"
            and (term.op in _COMPARISONS or term in path.trace.assumed)
            and enclosed.isdisjoint(term.args)
            and not truth(term, values)
        ):
            return False
    return True


def _same(
    claim: Claim, inputs: Mapping[str, Any], conclusions: list[Term] | None, values: Mapping[str, Any]
) -> bool:
    try:
        relations: list[Any] = leaves(claim(**inputs))
    except OutsideHypothesesError:
        return conclusions is None
    opened = [pair for term in conclusions or () for pair in _opened(term, values)]
    if conclusions is None or len(relations) != len(opened):
        return False
    for relation, (term, at) in zip(relations, opened, strict=True):
        if isinstance(relation, Limit) != (term.op == "tends"):
            return False
        if isinstance(relation, Limit):
            near = {**at, term.args[0].args[0]: _LARGE}
            sides = relation.function(APPROACHES[relation.approach](Ball(_LARGE))), relation.target
            traced = compute(term.args[1], near), compute(term.args[2], at)
        else:
            sides, traced = (
                (relation.left, relation.right),
                tuple(compute(side, at) for side in term.args),
            )
        if any(compare(*pair) for pair in zip(sides, traced, strict=True)):
            return False
    return True


def _opened(term: Term, values: Mapping[str, Any]) -> Iterator[tuple[Term, Mapping[str, Any]]]:
    """Each comparison over a range, with the values that it is made at."""
    if term.op == "each":
        index, body, low, high = term.args
        for i in range(int(ceil(compute(low, values))), int(floor(compute(high, values))) + 1):
            yield from _opened(body, {**values, index.args[0]: i})
    elif term.op == "and":
        yield from (pair for part in term.args for pair in _opened(part, values))
    else:
        yield term, values
