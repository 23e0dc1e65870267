"""Claims that are false on numbers, and would be true on symbols."""

from fractions import Fraction

import pytest

from rsverify import assume, at_least, at_most, claim, distributions, integers, reals, stages, sum_over
from rsverify.claims.reading import read
from rsverify.claims.symbols import UntraceableError

LAW = distributions(reals())


def counts_outcomes(law):
    seen = []
    law.expect(lambda x: seen.append(x) or 0)
    return at_most(len(seen), 500)


def counts_stages(at):
    count = 0

    def counted(_):
        nonlocal count
        count += 1
        return 0

    at.expected_total(counted)
    return at_most(count, 10**6)


def asks_for_an_attribute(x):
    return at_most(int(not hasattr(x, "free_symbols") and x == Fraction(3712, 9999)), 0)


def assumes_in_a_range_that_may_be_empty(n, x):
    return at_least(sum_over(lambda _: assume(at_least(x, 0)) or 0, 1, n) + x, 0)


def assumes_a_bool_there(n, x):
    return at_least(sum_over(lambda _: assume(x >= 0) or 0, 1, n) + x, 0)


def assumes_in_a_hint(law, x):
    law.hint(lambda y: assume(at_least(x, 0)) or at_most(y, y))
    return at_least(x, 0)


@pytest.mark.parametrize(
    ("function", "domains", "reason"),
    [
        (counts_outcomes, {"law": LAW}, "changes something"),
        (counts_stages, {"at": stages()}, "changes something"),
        (asks_for_an_attribute, {"x": reals()}, "hasattr"),
        (assumes_in_a_range_that_may_be_empty, {"n": integers(), "x": reals()}, "assumes"),
        (assumes_a_bool_there, {"n": integers(), "x": reals()}, "assumes"),
        (assumes_in_a_hint, {"law": LAW, "x": reals()}, "assumes"),
    ],
)
def test_it_is_not_traced(function, domains, reason):
    with pytest.raises(UntraceableError, match=reason):
        read(claim(**domains)(function))
