"""A false statement must never be proved, even when no sample or search gives it away."""

import os
import random
from collections import Counter

import pytest

from rsverify.claims.parsing import parse
from rsverify.claims.provers import decide, goals
from rsverify.claims.provers.regions import Region
from tests.provers import random_statements
from tests.provers.textbook import TWINS

FALSE = {
    "a limit at an end that depends on t": ("log(x) >= -500", "x > (t-1)^2"),
    "the same at an upper end": ("log(-x) >= -500", "x < -(t1-1)^2, t > 0"),
    "equality at a closed end": ("exp(x) > 1 + x", "x >= 0"),
    "equality inside": ("x - 1 > log(x)", "x > 0"),
    "equality at both ends": ("x*(1-x) > 0", "0 <= x <= 1"),
    "a constant between open ends": ("exp(log(x)) > x", "0 < x < 1"),
    "a factor that vanishes": ("y*(exp(x) - x) > 0", "y >= 0"),
    "a fact with a factor that vanishes": ("x >= 0", "x*y >= 0, y >= 0"),
    "a divisor of either sign": ("x >= y", "x/b >= y/b"),
    "a pole between the ends": ("1/x <= 1", "-1 <= x <= 1, x != 0"),
    "a jump": ("x - floor(x) <= 1/2", "0 <= x <= 5/4"),
    "a gap in the domain": ("x >= 1", "x^2 >= 1"),
    "the root of a square": ("sqrt(x^2) == x", ""),
    "the root of a product": ("sqrt(x*y) == x*sqrt(y/x)", "x*y > 0"),
    "squaring a negative side": ("x >= sqrt(y)", "x^2 >= y, y >= 0"),
    "zero to the zero": ("x^y < 1", "0 <= x < 1, 0 <= y, y*x >= 0, x + y <= 0"),
    "an odd power of a negative base": ("x^n > 0", "x < 0, n >= 1"),
    "a real number taken for a whole one": ("x >= 1", "x > 0"),
    "half of a whole number": ("x >= 1", "2*x == n, n > 0"),
    "the last whole number": ("n^2 < 3600", "0 <= n <= 60"),
    "a limit that is approached from below": ("x/(1+x) >= 1", "x > 0"),
    "a slow divergence": ("log(log(x)) <= 1000", "x > 3"),
    "a narrow dip": ("(x - 1/3)^2 >= 1e-60*x", "0 <= x <= 1"),
    "a quadratic that only touches": ("x^2 + 2*x*y + y^2 > 0", "y > 0"),
}


def decision(text, given, *, integers, **options):
    hypotheses = [item for part in given for item in parse(part, integers=integers, may_declare=True)]
    return decide(parse(text, integers=integers), hypotheses, **options)


@pytest.fixture
def blind(monkeypatch):
    """Samples discard most false goals before a rule sees them, which would hide a faulty rule."""
    monkeypatch.setattr(Region, "samples", [])


@pytest.mark.usefixtures("blind")
@pytest.mark.parametrize(("text", "given"), FALSE.values(), ids=FALSE)
def test_no_rule_falls_into_a_trap(text, given):
    assert decision(text, [given], integers=["n"], seconds=0.15, search=False).outcome == "undecided"


@pytest.mark.usefixtures("blind")
@pytest.mark.parametrize("twin", TWINS[::3], ids=lambda twin: twin.name)
def test_no_rule_proves_a_false_twin(twin):
    assert decision(twin.text, [twin.given], integers=[], seconds=0.15, search=False).outcome == "undecided"


def random_trials(seeds, *, search):
    """How the seeded statements were decided, and what independent evaluation has against that."""
    outcomes, objections = Counter(), []
    for seed in seeds:
        generator = random.Random(seed)
        text, given, names, integers = drawn = random_statements.statement(generator)
        decided = decision(text, given, integers=integers, seconds=0.1, search=search)
        outcomes[decided.outcome if decided.undefined_at is None else "undefined"] += 1
        if objection := random_statements.contradiction(decided, *drawn, generator):
            objections.append((text, given, names, objection))
    return outcomes, objections


def test_mpmath_contradicts_no_verdict_on_random_statements():
    outcomes, objections = random_trials(range(150), search=True)
    assert objections == []
    assert min(outcomes[kind] for kind in ("proved", "refuted", "undefined")) >= 10


@pytest.mark.usefixtures("blind")
def test_mpmath_contradicts_no_proof_found_without_samples():
    outcomes, objections = random_trials(range(150, 210), search=False)
    assert objections == []
    assert outcomes["proved"] >= 5


@pytest.mark.usefixtures("blind")
def test_the_random_statements_expose_a_rule_that_forgets_strictness(monkeypatch):
    evident = goals.evident
    monkeypatch.setattr(goals, "evident", lambda goal, where: evident(goal._replace(strict=False), where))
    assert any(random_trials([seed], search=False)[1] for seed in range(150, 210))


def test_nothing_is_simplified_on_a_system_without_fork(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert decide(parse("x/x == 1"), seconds=30).undefined_at == {"x": 0}
