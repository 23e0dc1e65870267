"""What a claim can say or ask while it runs."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, SupportsFloat, TypeVar

from flint import arb

from rsverify.arithmetic import Ball
from rsverify.arithmetic.ball import on_hashing_an_enclosure
from rsverify.claims.relations import Compared, Relation, Throughout, leaves
from rsverify.errors import InputError, UndecidedError

EFFORTS = ("quick", "standard", "deep")
T = TypeVar("T")


class OutsideHypothesesError(Exception):
    """The inputs do not meet the claim's hypotheses."""


class TooCostlyError(Exception):
    """The inputs are within the claim, but this effort does not pay for them."""


@dataclass
class Evaluation:
    """One call of a claim on numbers."""

    effort: str = "standard"
    uses_floats: bool = False
    depends_on_effort: bool = False
    """Whether `by_effort` or `afford` was called, so that another effort may check another statement."""
    hashes_enclosures: bool = False
    terms: int = 0
    """How many indices its sums and other ranges have run over."""

    def assume(self, condition: Compared | Throughout) -> None:
        assert isinstance(condition, Compared)
        sign = (Ball(condition.right) - Ball(condition.left)).sign()
        if not {"<=": sign >= 0, "<": sign > 0, "==": sign == 0}[condition.operator]:
            raise OutsideHypothesesError


_current: ContextVar[Evaluation] = ContextVar("evaluation")


def current() -> Evaluation:
    return _current.get(Evaluation())


@contextmanager
def evaluating(evaluation: Evaluation) -> Iterator[None]:
    token = _current.set(evaluation)
    hashing = on_hashing_an_enclosure.set(partial(setattr, evaluation, "hashes_enclosures", True))
    try:
        yield
    finally:
        on_hashing_an_enclosure.reset(hashing)
        _current.reset(token)


def assume(*hypotheses: Relation | bool) -> None:
    """State hypotheses. Inputs that miss one are skipped, and a proof may use them all."""
    for hypothesis in hypotheses:
        if not isinstance(hypothesis, Relation):
            if not hypothesis:
                raise OutsideHypothesesError
            continue
        for condition in leaves(hypothesis):
            if not isinstance(condition, Compared | Throughout):
                raise InputError("assume takes comparisons such as at_most(a, b), or bools")
            current().assume(condition)


class Measurement(Ball):
    """A Ball with an uncertified radius. It marks each evaluation that reads it, wherever it was made."""

    __slots__ = ("_raw",)

    @property
    def raw(self) -> Any:
        current().uses_floats = True
        return self._raw

    @raw.setter
    def raw(self, value: Any) -> None:
        self._raw = value


def _staying_measured(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        result = operation(*operands)
        return Measurement(result) if isinstance(result, Ball) else result

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "neg", "abs"):
    for _method in {f"__{_name}__", f"__r{_name}__"} & vars(Ball).keys():
        setattr(Measurement, _method, _staying_measured(getattr(Ball, _method)))


def measured(value: SupportsFloat, *, error: float = 1e-9) -> Ball:
    """A floating-point result, such as a simulated regret, as a ball of radius error * max(1, |value|).

    The radius is not certified, so a claim that uses this is at best `tested`, and is refuted only
    statistically, through `with_probability`.
    """
    number = float(value)
    current().uses_floats = True
    if not math.isfinite(number):
        raise UndecidedError(f"a measured value is {number}")
    return Measurement(arb(number, error * max(1.0, abs(number))))


def by_effort(quick: T, standard: T, deep: T) -> T:
    """Inside a claim, the value that goes with the effort it is being checked at. It rules out a proof."""
    current().depends_on_effort = True
    return (quick, standard, deep)[EFFORTS.index(current().effort)]


def afford(is_affordable: bool) -> None:
    """Pass over inputs that cost too much. It is no hypothesis: the evidence counts them as untested."""
    current().depends_on_effort = True
    if not is_affordable:
        raise TooCostlyError
