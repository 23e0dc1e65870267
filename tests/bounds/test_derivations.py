import itertools
import math

import pytest
import sympy

from rsverify.bounds import derive, find_bound
from rsverify.bounds.algebra import largest_count, peeling_sum, supremum, unrolled_weight
from rsverify.errors import InputError, UndecidedError

x, y, c = sympy.symbols("x y c", positive=True)


def test_unrolled_weights_reproduce_the_recursion():
    inputs, value = sympy.symbols("u1:6"), 0
    for term in reversed(inputs):
        value = term + x * value
    assert sympy.expand(value) == sum(unrolled_weight(x, h) * u for h, u in enumerate(inputs, 1))


@pytest.mark.parametrize(("offset", "slope"), [(0, 7), (5, 7), (40, 1)])
def test_the_count_covers_every_solution_and_at_most_twice_as_many(offset, slope):
    largest = max(count for count in range(1000) if count / 2 <= offset + slope * math.sqrt(count))
    assert largest <= largest_count(x, y, offset + slope * sympy.sqrt(x)).subs(y, 0.5) <= 2 * (largest + 1)


def test_peeling_sums_a_square_law_and_refuses_a_series_that_diverges():
    assert peeling_sum(3 / x**2, x, y) == 12 / y
    with pytest.raises(UndecidedError):
        peeling_sum(3 / x, x, y)


@pytest.mark.parametrize("ratio", [1 / x + sympy.sqrt(y), 1 - 1 / x, 1 / (x * y), sympy.log(x) / x])
def test_a_ratio_that_is_not_largest_at_the_corner_is_refused(ratio):
    with pytest.raises(UndecidedError):
        supremum(ratio, {x: 1}, free=c)


def explicit_by_hand(id, b, H, S, A, K, delta, gap):
    D, iota = math.expm1(b * H) / b, math.log(2 * H * S * A * K / delta)
    if id == "tradeoff.theorem-2":
        noise, bonuses = H * math.sqrt(2 * K * H * iota), 2 * D * H * S * math.sqrt(2 * A * K) * iota
        return math.exp(b * H * H) * (noise + bonuses)
    if id == "cascaded.theorem-6.1":
        count = (2 * H * S * math.sqrt(2 * A) * iota + 2 * math.sqrt(H * iota)) ** 2
    else:
        count = (16 * (math.e - 1)) ** 2 * H**3 * S * A * iota + 2 * (math.e - 1) * H * S * A
    return (4 * H * D**2 * count / gap + 2 * H * D * iota) * math.e / (math.e - 1)


@pytest.mark.parametrize("id", ["tradeoff.theorem-2", "cascaded.theorem-6.1", "cascaded.theorem-6.2"])
def test_theorems_assemble_to_the_printed_order(id):
    derivation = derive(id)
    constant = float(derivation.constant.subs("c", 1).subs(c, 1))
    ratios = []
    for b, H, S, K, delta in itertools.product((0.001, 1), (1, 4), (1, 9), (1, 10**9), (1, 0.01)):
        sizes = {"beta": -b, "horizon": H, "states": S, "actions": 2, "episodes": K, "delta": delta, "gap": H}
        explicit = float(derivation.explicit.at(**sizes, bonus_constant=1))
        assert explicit == pytest.approx(explicit_by_hand(id, b, H, S, 2, K, delta, H), rel=1e-12)
        regret = min(explicit, K * H) if id.startswith("tradeoff") else explicit
        ratios.append(regret / float(find_bound(id).at(**sizes)))
    assert constant / 3 < max(ratios) <= constant


@pytest.mark.parametrize(
    ("id", "constant"),
    [
        ("corollary-3", 3),
        ("corollary-12", 3),
        ("corollary-6.3.rsvi2", (math.e - 1) ** 2),
        ("corollary-6.3.rsq2", (math.e - 1) ** 2),
    ],
)
def test_corollaries_follow_from_their_theorems(id, constant):
    assert float(derive(id).constant) == pytest.approx(constant)


def test_a_bound_without_a_derivation_names_those_with_one():
    with pytest.raises(InputError, match=r"cascaded\.theorem-6\.1"):
        derive("tradeoff.theorem-11")
