from fractions import Fraction

import mpmath
import pytest
import sympy

from rsverify.arithmetic import log
from rsverify.bounds import all_bounds, derive, find_bound, summarise_bounds
from rsverify.errors import InputError, LimitError
from rsverify.papers import ledger

SIZES = {"beta": "-1/2", "horizon": 3, "states": 5, "actions": 2, "episodes": 700, "delta": "1/10"}
SIZES |= {
    "gap": "1/7",
    "visits": 11,
    "layer": 2,
    "probability": "1/5",
    "separation": "1/30",
    "accuracy": "1/9",
}


def printed_values():
    """Each bound typed again from its source, in mpmath."""
    exp, log, sqrt, one = mpmath.exp, mpmath.log, mpmath.sqrt, mpmath.mpf(1)
    b, H, S, A, K, delta, gap, p, xi, eps = (
        one / 2,
        3,
        5,
        2,
        700,
        one / 10,
        one / 7,
        one / 5,
        one / 30,
        one / 9,
    )
    T, iota, lean = K * H, log(2 * S * A * K * H / delta), log(H * S * A * K / delta)
    lam, span, far = (exp(3 * b * H * H) - 1) / (b * H * H), (exp(b * H) - 1) / b, exp(b * (H - 1)) - 1
    factor, decay, q = (exp(b * H) - 1) ** 2 / (b * b * gap), exp(-8 * K * xi**2 / (p * (1 - p))), p + xi
    slides = {
        "lemma-1": K * H,
        "theorem-2": lam * sqrt(H**3 * S**2 * A * T * iota**2),
        "corollary-3": sqrt(H**3 * S**2 * A * T * iota**2),
        "lemma-8": span * S * A * sqrt(iota / 11),
        "theorem-11": lam * sqrt(H**4 * S * A * T * lean),
        "corollary-12": sqrt(H**4 * S * A * T * lean),
        "theorem-13": (exp(b * H / 2) - 1) / b * sqrt(T * log(T)),
        "theorem-13.repaired": (exp(b * (H - 1) / 2) - 1) / b * sqrt(K) / 45,
        "lemma-14": xi**2 / (q * (1 - q)),
        "lemma-15": log(K) / (p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))),
        "lemma-16": (1 - exp(-b * H)) * sqrt(S * iota / 11),
        "lemma-18": 2 * S * A * iota,
    }
    paper = {
        "theorem-6.1": factor * H**3 * S**2 * A * lean**2,
        "theorem-6.1.expected": factor * H**3 * S**2 * A * log(H * S * A * K) ** 2,
        "theorem-6.2": factor * H**4 * S * A * lean,
        "theorem-6.2.expected": factor * H**4 * S * A * log(H * S * A * K),
        "corollary-6.3.rsvi2": H**5 * S**2 * A * lean**2 / gap,
        "corollary-6.3.rsq2": H**6 * S * A * lean / gap,
        "equation-6.1": span * min(span / gap, sqrt(K)),
        "equation-6.1.gap-dependent": factor,
        "equation-6.1.gap-free": span * sqrt(K),
        "sample-complexity": factor / eps,
        "sample-complexity.gap-free": (span / eps) ** 2,
        "lemma-6.5": span * H * log(log(K) / delta),
        "lemma-6.6": factor * H**3 * S**2 * A * iota**2,
        "lemma-6.7": factor * H**4 * S * A * iota,
        "lemma-b.2": factor * H**3 * S**2 * A * iota**2 / (16 * gap),
        "lemma-b.3": factor * H**4 * S * A * iota / (16 * gap),
        "theorem-6.4.a": far / (b * b * gap),
        "theorem-6.4.b": H / gap,
        "lemma-c.1": far / (b * b * gap),
        "lemma-c.2": H / gap,
        "lemma-c.3": K / (64 * b) * xi * far * decay,
        "lemma-c.4": K * decay / 4,
    }
    return {f"tradeoff.{k}": v for k, v in slides.items()} | {f"cascaded.{k}": v for k, v in paper.items()}


def test_every_bound_matches_a_second_transcription():
    with mpmath.workdps(50):
        expected = printed_values()
        assert {bound.id for bound in all_bounds()} == set(expected)
        for reading in summarise_bounds(digits=35, **SIZES).readings:
            error = mpmath.mpf(reading.value.decimal(35)) / expected[reading.bound.id] - 1
            assert abs(error) < 1e-33, reading.bound.id


def test_symbols_give_an_expression_and_balls_a_ball():
    bound, x = find_bound("theorem-6.4.a"), sympy.Symbol("x", positive=True)
    assert sympy.simplify(bound.at(beta=-x, horizon=2, gap="1/3") - 3 * (sympy.exp(x) - 1) / x**2) == 0
    assert float(bound.at(beta=log(4), horizon=2, gap=1) * log(4) ** 2) == pytest.approx(3)


def test_values_far_past_a_float_are_certified():
    (reading,) = summarise_bounds("tradeoff.theorem-2", **SIZES | {"beta": 1000, "horizon": 1000}).readings
    with mpmath.workdps(60):
        iota = mpmath.log(2 * 10 * 700_000 * 10)
        expected = mpmath.expm1(3 * 10**9) / 10**9 * mpmath.sqrt(10**9 * 50 * 700_000) * iota
        assert abs(mpmath.mpf(reading.value.decimal(20)) / expected - 1) < 1e-19


def test_a_tiny_beta_reaches_the_limit():
    for reading in summarise_bounds(**SIZES | {"beta": "1e-300"}).readings:
        if reading.bound.limit is None:
            assert reading.bound.id in ("cascaded.theorem-6.4.a", "cascaded.lemma-c.1")
        elif reading.limit_value != 0:
            assert float(reading.value / reading.limit_value) == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(("horizon", "expected"), [(5, 169), (10, 27_193), (20, 561_322_479)])
def test_theorem_13_agrees_with_lemma_1_only_from_a_threshold(horizon, expected):
    (reading,) = summarise_bounds("tradeoff.theorem-13", beta=1, horizon=horizon).readings
    assert reading.under_trivial_from.episodes == expected


@pytest.mark.parametrize("delta", [1, "1/2"])
@pytest.mark.parametrize("gap", ["1/4", "9/10"])
def test_thresholds_match_a_scan_of_every_episode_count(delta, gap):
    values = {"beta": "1/100", "horizon": 1, "states": 1, "actions": 1, "delta": delta, "gap": gap}
    symbols = sorted(find_bound("theorem-6.1.expected").expression.free_symbols, key=str)
    episodes = next(symbol for symbol in symbols if symbol.name == "K")

    def curve(bound):
        return sympy.lambdify(episodes, bound.at(**values, episodes=episodes), "math")

    def scanned(bound, rival):
        ours, theirs = curve(bound), curve(rival)
        return 1 + max((k for k in range(1, 3000) if ours(k) >= theirs(k)), default=0)

    for reading in summarise_bounds(**values).readings:
        if reading.under_trivial_from:
            assert reading.under_trivial_from.episodes == scanned(reading.bound, find_bound("lemma-1"))
        if reading.under_rival_from:
            assert reading.under_rival_from.episodes == scanned(reading.bound, reading.rival)


def test_a_huge_threshold_is_rounded_up_in_its_last_digit():
    (reading,) = summarise_bounds("equation-6.1.gap-dependent", beta=100, horizon=50, gap=1).readings
    with mpmath.workdps(60):
        excess = mpmath.mpf(str(reading.under_rival_from)) / (mpmath.expm1(5000) / 100) ** 2 - 1
        assert 0 < excess < 1e-19


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"beta": 0}, "beta is 0"),
        ({"delta": 2}, r"\(0, 1\]"),
        ({"horizon": Fraction(3, 2)}, "whole number"),
        ({"gap": -1}, "positive"),
        ({"probability": 1}, r"\(0, 1\)"),
        ({"beta": "nan"}, "finite"),
        ({"gamma": 1}, "no bound has a parameter"),
    ],
)
def test_bad_values_are_refused_by_name(values, message):
    with pytest.raises(InputError, match=message):
        summarise_bounds(**values)


def test_limits_and_lookups_are_explained():
    with pytest.raises(LimitError):
        summarise_bounds(beta="1e900", horizon=5)
    with pytest.raises(InputError, match=r"did you mean tradeoff\.theorem-2"):
        find_bound("tradeof.theorem-2")
    with pytest.raises(InputError, match="several"):
        find_bound("theorem-6.4")
    with pytest.raises(InputError, match="needs a value for horizon"):
        find_bound("lemma-1").at(episodes=1)


def test_an_abbreviation_can_take_a_value_of_its_own():
    sizes = {"horizon": 2, "states": 1, "actions": 3, "gap": 4}
    assert find_bound("cascaded.lemma-6.7").at(value_range=2, log_term=5, **sizes).exact == 240


def test_every_bound_points_to_a_claim_of_the_ledger():
    assert {bound.claim for bound in all_bounds()} <= {claim.id for claim in ledger()}


def test_results_display_briefly_and_as_tables():
    bound, summary = find_bound("lemma-1"), summarise_bounds("lemma-1", horizon=3, episodes=41)
    assert repr(bound) == "Bound(tradeoff.lemma-1: regret <= H*K)"
    assert ">~" in repr(find_bound("lemma-c.1"))
    assert repr(summary) == "BoundsSummary(tradeoff.lemma-1 at horizon = 3, episodes = 41)"
    assert ">123</td>" in summary._repr_html_()
    assert "regret &lt;=" in bound._repr_html_()
    derivation = derive("tradeoff.theorem-2")
    assert len(repr(derivation)) < 120
    assert derivation._repr_html_().count("<tr>") == len(derivation.steps) + 1
