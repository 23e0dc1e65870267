"""For any episodic agent, the averages that Q-learning's rates take over the visits to a pair."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rsverify.agents import rules
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled, Reason
from rsverify.deduction.settings import Line, Setting
from rsverify.deduction.tracing import traced
from rsverify.kernel.cited import w
from rsverify.papers.episodes import H, K, a, h, j, k, s
from rsverify.papers.visits import COUNTED, one_more_visit, so_far, visit, visits
from rsverify.terms.notation import Expr, Index, Prop, each, implies, product, total

n, _between = Index("n", 0, K), Index("l", j + 1, k - 1)
PAIR = h, s, a, w

AVERAGED = COUNTED.extended(name="q-learning")
rate, is_rate = AVERAGED.define("The learning rate of visit n.", "rate", n, rules.learning_rate(H, n))
AVERAGED.have("It is positive.", each(n, rate > 0), is_rate, usual=True)
is_a_share = AVERAGED.have(
    "From the first visit on, it is at most 1.", each(n.over(1, K), rate <= 1), is_rate, usual=True
)
first_rate = AVERAGED.have("The first is 1.", rate.at(n=1) == 1, is_rate.at(n=1))
next_rate = rate.at(n=visits + 1)
_step, _is_step = AVERAGED.define(
    "The rate if episode k visits the pair, and otherwise 0.", "step", k, *PAIR, visit * next_rate
)
_share, _is_share = AVERAGED.define(
    "The weight of episode j before episode k: alpha_t^i if it made visit i of t, and otherwise 0.",
    "share",
    so_far,
    j,
    *PAIR,
    _step.at(k=j) * product(_between, 1 - _step.at(k=_between)),
)
_NEWEST = AVERAGED.have(
    "The newest weight is the rate.",
    each(k, *PAIR, _share.at(k=k + 1, j=k) == _step),
    _is_share.at(k=k + 1, j=k),
)
_OLDER = AVERAGED.have(
    "The older ones shrink by it.",
    each(k, j, *PAIR, _share.at(k=k + 1) == (1 - _step) * _share),
    _is_share,
    _is_share.at(k=k + 1),
    Peeled(product(_between.over(j + 1, k), 1 - _step.at(k=_between))),
)


def by_visit(value: Expr, after_a_visit: Expr) -> Prop:
    following = value.at(k=k + 1)
    return implies(visit <= 0, following == value) & implies(visit > 0, following == after_a_visit)


def visit_cases(proof: Proof) -> list[Reason]:
    return [proof.have(implies(case, visit == made)) for made, case in enumerate((visit <= 0, visit > 0))]


def _from_zero(value: Expr, after_a_visit: Expr) -> Prop:
    return each(*PAIR, (value.at(k=1) == 0) & each(k, by_visit(value, after_a_visit)))


counts = AVERAGED.have("A visit adds 1 to the count.", _from_zero(visits, visits + 1), one_more_visit)


def averaged(setting: Setting, words: str, name: str, sample: Expr) -> tuple[Expr, Line]:
    """Names the sum of alpha_t^i times the sample of the i-th visit, and shows how a visit changes it."""
    term = _share * sample.at(k=j)
    average, is_average = setting.define(words, name, so_far, *PAIR, total(j, term))
    moved = traced(lambda: rules.moving_average(average, sample, next_rate))

    @setting.line(_from_zero(average, moved))
    def moves(proof: Proof) -> object:
        """It starts at 0, and each visit moves it towards the new sample."""
        proof.have(average.at(k=1) == 0, is_average.at(k=1))
        with proof.proving(each(k, by_visit(average, moved))) as one:
            one.summed(j, term.at(k=k + 1) == (1 - _step) * term, _OLDER)
            newest = is_average, is_average.at(k=k + 1), Peeled(total(j, term).at(k=k + 1)), _NEWEST
            one.by(one.have(average.at(k=k + 1) == rules.moving_average(average, sample, _step), *newest))
            one.by(_is_step, *visit_cases(one))
        return one

    return average, moves


BEFORE = {"k": k - 1}


@contextmanager
def on_a_visit(proof: Proof, goal: Prop, *recursions: Line, start: Sequence[Line] = ()) -> Iterator[Proof]:
    """An induction on k. What is left to show is the case that episode k - 1 visited the pair."""
    steps = [line.at(**BEFORE) for line in (counts, *recursions)]
    reasons = *steps, proof.earlier.at(**BEFORE)
    with proof.proving(implies(k <= 1, goal)) as first:
        first.have(visits == 0, counts.at(k=1))
        first.by(first.have(k == 1), *steps, *start)
    proof.have(implies((k > 1) & (visit.at(**BEFORE) <= 0), goal), *reasons)
    with proof.proving(implies((k > 1) & (visit.at(**BEFORE) > 0), goal)) as present:
        present.have(visits == visits.at(**BEFORE) + 1, steps[0])
        present.by(*reasons)
        yield present
