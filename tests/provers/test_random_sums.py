"""Verdicts on seeded random statements with sums and expectations agree with direct evaluation in mpmath."""

import random
from collections import Counter
from fractions import Fraction

import mpmath
import pytest

from rsverify.claims.acceptance import accepted
from rsverify.provers.decision import decide
from rsverify.terms import parse_statement

MP = mpmath.MPContext()
MP.dps = 60
TINY = MP.mpf(10) ** -45
COUNT = 10
# Each pair is ordered for u in [0, 1]. A random factor then keeps the order or breaks it.
PAIRS = [
    ("({u})**2", "({u})"),
    ("({u})**3", "({u})**2"),
    ("1+({u})", "exp({u})"),
    ("log(1+({u}))", "({u})"),
    ("({u})*(1-({u}))", "1/4+0*({u})"),
    ("({u})/(1+({u}))", "({u})"),
]
FACTORS = ["1", "1", "5/4", "2", "999/1000", "9/10", "1/2"]


def real(x):
    return MP.mpf(x.numerator) / x.denominator


def sum_statement(generator):
    """The text of two sides, and the same as Python."""
    factor, u = generator.choice(FACTORS), generator.choice(["a(i)", "1-a(i)", "a(i)/2", "1/i"])
    low, high = (side.format(u=u) for side in generator.choice(PAIRS))
    if generator.random() < 0.3:
        k, c = generator.randint(1, 3), generator.randint(0, 2)
        low, high = f"{k}*i+{c}", f"{k}*(n+1)/2+{c}"
    return [
        (f"{c}*sum({body}, i=1..n)", f"one*{c}*sum({body} for i in indices)")
        for c, body in (("1", low), (factor, high))
    ]


def mean_statement(generator):
    factor, u = generator.choice(FACTORS), generator.choice(["X", "1-X", "X/2"])
    low, high = (f"E[{side.format(u=u)}]" for side in generator.choice(PAIRS))
    if generator.random() < 0.4:
        low, high = generator.choice([(f"E[{u}]**2", f"E[({u})**2]"), (f"exp(E[{u}])", f"E[exp({u})]")])
    return [
        (side, "one*" + side.replace("E[", "mean(lambda X: ").replace("]", ")"))
        for side in (low, f"{factor}*{high}")
    ]


def slack(sides, values, weights):
    """The right side less the left, for a sequence or a random variable with these values."""
    names = {
        **{"exp": MP.exp, "log": MP.log, "one": MP.one, "n": MP.mpf(len(values))},
        "indices": [MP.mpf(i + 1) for i in range(len(values))],
        "a": lambda i: real(values[int(i) - 1]),
        "mean": lambda f: sum(real(p) * f(real(x)) for p, x in zip(weights, values, strict=True)),
    }
    left, right = (eval(source, names) for _, source in sides)
    return right - left


def drawn_points(generator):
    for size in [1, 2, 3, 5, 30] * 8:
        values = [
            Fraction(generator.choice([0, 1000, generator.randint(0, 1000)]), 1000) for _ in range(size)
        ]
        counts = [generator.choice([1, 1, 7, 1000]) for _ in range(size)]
        yield values, [Fraction(count, sum(counts)) for count in counts]


@pytest.mark.parametrize(
    ("draw", "given"),
    [
        (sum_statement, "n integer, n >= 1, 0 <= a(i) <= 1 for i=1..n"),
        (mean_statement, "X random, 0 <= X <= 1"),
    ],
)
def test_verdicts_agree_with_direct_evaluation(draw, given):
    generator, outcomes = random.Random(14), Counter()
    for _ in range(COUNT):
        sides = draw(generator)
        text = " <= ".join(side for side, _ in sides)
        statement = parse_statement(text, [given]).statement
        decision = decide(statement, seconds=20)
        outcomes[decision.outcome] += 1
        assert accepted(decision.certificate, statement, decision.outcome), text
        if decision.outcome == "proved":
            assert all(slack(sides, *point) > -TINY for point in drawn_points(generator)), text
            continue
        (size,) = decision.point.values()
        name = "a" if draw is sum_statement else "X"
        values, weights = (
            [decision.tables.get((f, (i + 1,)), 0) for i in range(int(size))] for f in (name, "p")
        )
        assert size == len(values) >= 1, text
        assert all(0 <= x <= 1 for x in values + weights), text
        assert name == "a" or sum(weights) == 1, text
        assert slack(sides, values, weights) < -TINY, text
    assert min(outcomes["proved"], outcomes["refuted"]) >= 3, outcomes
