"""The provers for every distribution and every MDP, asked directly so that no search can cover for them."""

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
    reals,
    stages,
    tends_to,
)
from rsverify.claims.proof import attempt_proof
from rsverify.planning import entropic_value

UNIT = reals(at_least=0, at_most=1)


def is_proved(function, **domains):
    return attempt_proof(claim(**domains)(function), effort="quick", seed=0, constant=None).is_proved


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
        (
            False,
            lambda law: equal(
                law.expect(lambda x: 1 if x > 0.5 else 0) * (1 - law.expect(lambda x: 1 if x > 0.5 else 0)), 0
            ),
        ),
        (False, lambda law: tends_to(lambda b: b * entropic_value(law.expect, b), mean(law))),
    ],
)
def test_distributions(is_true, function):
    assert is_proved(function, law=distributions(UNIT)) is is_true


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
    assert is_proved(function, at=stages()) is is_true
