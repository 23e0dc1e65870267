"""The provers for every distribution and every MDP, asked directly so that no search can cover for them."""

from fractions import Fraction

import pytest

from rsverify import (
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    distributions,
    equal,
    exp,
    log,
    reals,
    stages,
    tends_to,
)
from rsverify.claims.reading import read
from rsverify.claims.symbols import UntraceableError
from rsverify.planning import entropic_value
from tests.provers.counting import outcome

UNIT = reals(at_least=0, at_most=1)
STEPS = {True: 5000, False: 130}
"""A false statement uses up all its steps, so it gets only about as many as a true one typically takes."""


def is_proved(function, steps, **domains):
    reading = read(claim(**domains)(function))
    return outcome(reading.statement(), steps, lemmas=reading.lemmas, search=False) == "proved"


def mean(law):
    return law.expect(lambda x: x)


def jensen(law):
    law.hint(lambda x: at_least(exp(x), exp(mean(law)) * (1 + x - mean(law))))
    return at_least(law.expect(exp), exp(mean(law)))


def false_hint(law):
    law.hint(lambda x: at_most(x, 0.5))
    return at_most(mean(law), 0.5)


@pytest.mark.parametrize(
    ("is_true", "function"),
    [
        (True, lambda law: between(0, entropic_value(law.expect, -2), 1)),
        (True, lambda law: at_most(law.expect(lambda x: x * x), mean(law))),
        (True, jensen),
        (True, lambda law: tends_to(lambda b: entropic_value(law.expect, b), mean(law))),
        (False, lambda law: at_most(law.expect(lambda x: x * x), mean(law) ** 2)),
        (False, lambda law: at_most(law.expect(exp), exp(mean(law)))),
        (False, false_hint),
        (False, lambda law: equal(law.expect(lambda x: law.expect(lambda y: (x - y) ** 2)), 0)),
        (False, lambda law: tends_to(lambda b: b * entropic_value(law.expect, b), mean(law))),
    ],
)
def test_distributions(is_true, function):
    assert is_proved(function, STEPS[is_true], law=distributions(UNIT)) is is_true


@pytest.mark.parametrize(
    ("is_true", "function"),
    [
        (True, lambda x: tends_to(lambda b: (1 + x) / (1 + x + b), 1)),
        (True, lambda x: at_least(2 ** (log(1 + x) / log(2)), 1 + x)),
        # Each holds for all x but 0, which is all that sympy's answer covers.
        (False, lambda x: tends_to(lambda b: x / (x + b * b), 1)),
        (False, lambda x: tends_to(lambda b: exp(-x / (b * b)), 0)),
        (False, lambda x: at_least(1 if 1 / x > 0 else 2, 1)),
        # Closer to 0 than the floats by which sympy places a constant.
        (False, lambda x: at_most(x * (exp(Fraction(1, 10**200)) - 1 - Fraction(1, 10**200)), 0)),
    ],
)
def test_special_values_are_not_overlooked(is_true, function):
    assert is_proved(function, STEPS[is_true], x=UNIT) is is_true


def test_a_mean_inside_another_keeps_its_dependence():
    def no_spread(first, second):
        return equal(first.expect(lambda x: second.expect(lambda y: exp(x * y))), 1)

    assert not is_proved(no_spread, STEPS[False], first=distributions(UNIT), second=distributions(UNIT))


def test_a_branch_on_an_outcome_is_not_taken_for_all_outcomes_at_once():
    def all_or_nothing(law):
        chance = law.expect(lambda x: 1 if x > 0.5 else 0)
        return equal(chance * (1 - chance), 0)

    with pytest.raises(UntraceableError, match="compares a random outcome"):
        read(claim(law=distributions(UNIT))(all_or_nothing))


def only_early(at):
    assume(at_least(at.steps_left, 2))
    return at_most(at.policy_value(1), at.steps_left - 1)


def total_of_this_reward(at):
    return equal(at.expected_total(lambda later: at.reward), at.policy_value(0))


@pytest.mark.parametrize(
    ("is_true", "function"),
    [
        (True, lambda at: between(0, at.optimal_value(-1), at.steps_left)),
        (True, lambda at: equal(at.expected_total(lambda later: later.reward), at.policy_value(0))),
        (True, lambda at: at_most(at.policy_value(2), at.optimal_value(2))),
        # True at each step given the next, but false past the last.
        (False, lambda at: at_least(at.policy_value(1), 1)),
        (False, lambda at: at_most(at.policy_value(1), 1)),
        (False, lambda at: at_most(at.policy_q(1), at.policy_value(1))),
        (False, lambda at: at_most(at.optimal_value(1), at.policy_value(1))),
        (False, lambda at: equal(at.policy_value(1), at.policy_value(0))),
        (False, lambda at: at_most(at.optimal_value(1), at.optimal_value(-1))),
        (False, lambda at: all_of(at_least(at.policy_value(1), 0), equal(at.earned, 0))),
        (False, lambda at: tends_to(lambda b: at.policy_value(b), at.policy_value(1))),
        (False, only_early),
        (False, total_of_this_reward),
    ],
)
def test_stages(is_true, function):
    assert is_proved(function, STEPS[is_true], at=stages()) is is_true
