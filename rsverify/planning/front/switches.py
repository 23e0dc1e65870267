"""Which policy is optimal from the start, for every beta in a range."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count, groupby
from typing import NamedTuple

from rsverify.arithmetic import Exact, rational
from rsverify.arithmetic.exact import simplest_between, whole_number
from rsverify.errors import InputError, UndecidedError
from rsverify.mdp import MDP
from rsverify.planning.certified.engine import Engine, Progress, optimise
from rsverify.planning.front.envelope import Envelope
from rsverify.planning.front.stretches import Front, Interval, Switch, UndecidedStretch
from rsverify.planning.policies import FrozenPolicy, visited_states
from rsverify.planning.rounding import round_down, round_up

MAX_FRONT_DIGITS = 100
_SPARE_DIGITS = 18
_ADVICE = "try a narrower range, a shorter horizon or coarser rewards, or solve at single values of beta"
_TOO_CLOSE = (
    "two policies touch, or cross and cross back, too closely to tell apart; more digits may decide it"
)


class _Span(NamedTuple):
    low: Fraction
    high: Fraction
    distribution: dict | None
    """The optimal one; None if it is not certain."""
    failure: str | None = None


def front(mdp: MDP, low: Exact, high: Exact, *, digits: int = 12, progress: Progress = None) -> Front:
    """The optimal policies for beta from `low` to `high`, with each switch enclosed to `digits` digits."""
    first, last = rational(low, "the low end of beta"), rational(high, "the high end of beta")
    if first >= last:
        raise InputError(f"the range of beta is {low} to {high}; pass the lower end first, and a higher one")
    whole_number(digits, "digits", at_most=MAX_FRONT_DIGITS)
    Engine(mdp, first, 1)  # Refuses an MDP that is too large to solve even once.
    sides = [
        (sign, max(near, Fraction(0)), far)
        for sign, near, far in ((-1, -last, -first), (1, first, last))
        if far > 0
    ]
    steps = count(1)

    def advance() -> None:
        if progress:
            progress(next(steps), len(sides) * mdp.horizon)

    tolerance = Fraction(1, 10 ** (digits + _SPARE_DIGITS))
    spans = _joined([span for side in sides for span in _side(mdp, *side, tolerance, advance)])
    return _front(mdp, _rounded(spans, digits))


def _side(
    mdp: MDP, sign: int, near: Fraction, far: Fraction, tolerance: Fraction, advance: Callable[[], None]
) -> list[_Span]:
    try:
        spans = [_Span(*piece) for piece in Envelope(mdp, sign, near, far, tolerance).pieces(advance)]
    except UndecidedError as error:
        spans = [_Span(near, far, None, f"{error}; {_ADVICE}")]
    return spans if sign > 0 else [span._replace(low=-span.high, high=-span.low) for span in spans[::-1]]


def _joined(spans: list[_Span]) -> list[_Span]:
    """Join like neighbours. Unlike certain ones meet only at 0, where a switch of no width goes in."""
    joined: list[_Span] = []
    for _, group in groupby(spans, key=lambda span: (span.distribution, span.failure)):
        first, *others = group
        if joined and joined[-1].distribution and first.distribution:
            joined.append(_Span(first.low, first.low, None))
        joined.append(first._replace(high=others[-1].high) if others else first)
    return joined


def _rounded(spans: list[_Span], digits: int) -> list[_Span]:
    """Shrink each certain span to ends with `digits` digits, or as many more as it needs to survive."""
    cuts = [span.low for span in spans] + [spans[-1].high]
    for position, span in enumerate(spans):
        if span.distribution:
            places = next(n for n in count(digits) if round_up(span.low, n) < round_down(span.high, n))
            if position > 0:
                cuts[position] = round_up(span.low, places)
            if position + 1 < len(spans):
                cuts[position + 1] = round_down(span.high, places)
    return [span._replace(low=cuts[at], high=cuts[at + 1]) for at, span in enumerate(spans)]


def _front(mdp: MDP, spans: list[_Span]) -> Front:
    intervals = {at: _interval(mdp, span) for at, span in enumerate(spans) if span.distribution}
    switches, undecided = [], []
    for at, span in enumerate(spans):
        if at in intervals:
            continue
        is_between = at - 1 in intervals and at + 1 in intervals and not span.failure
        if is_between and spans[at - 1].distribution != spans[at + 1].distribution:
            changes = _changes(mdp, intervals[at - 1].policy, intervals[at + 1].policy)
            switches.append(Switch(span.low, span.high, tuple(changes)))
        else:
            undecided.append(UndecidedStretch(span.low, span.high, span.failure or _TOO_CLOSE))
    return Front(
        spans[0].low, spans[-1].high, mdp, tuple(intervals.values()), tuple(switches), tuple(undecided)
    )


def _interval(mdp: MDP, span: _Span) -> Interval:
    # At a rational beta other than 0 all optimal policies share one distribution, so any of them will do.
    beta = simplest_between(span.low, span.high) or max(span.low, span.high, key=abs)
    plan = optimise(Engine(mdp, beta, 1))[0]
    return Interval(span.low, span.high, tuple(map(tuple, plan.policy)))


def _changes(mdp: MDP, below: FrozenPolicy, above: FrozenPolicy) -> Iterator[tuple[int, int, int, int]]:
    visits = zip(visited_states(mdp, below), visited_states(mdp, above), strict=True)
    for step, (earlier, later) in enumerate(visits):
        for state in sorted(set(earlier) & set(later)):
            if below[step][state] != above[step][state]:
                yield step, state, below[step][state], above[step][state]
