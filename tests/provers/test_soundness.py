"""A false statement must never be proved, even when no sample or search gives it away."""

import random
from collections import Counter

import pytest

from rsverify.claims.acceptance import accepted
from rsverify.errors import InputError
from tests.provers import random_statements
from tests.provers.counting import blind, decided, outcome, statement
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


STEPS = 80
"""Enough for the provers to show the true statements below, which are as hard as the traps."""
TRUE = [("exp(x) >= 1 + x", "x >= 0"), ("x - 1 >= log(x)", "x > 0"), ("x >= y", "x/b >= y/b, b > 0")]


def blind_outcome(text, given):
    with blind():
        return outcome(statement(text, given, ["n"] * ("n" in f"{text} {given}")), STEPS, search=False)


@pytest.mark.parametrize(("text", "given"), FALSE.values(), ids=FALSE)
def test_no_rule_falls_into_a_trap(text, given):
    assert blind_outcome(text, given) == "undecided"


@pytest.mark.parametrize("twin", TWINS[::9], ids=lambda twin: twin.name)
def test_no_rule_proves_a_false_twin(twin):
    with blind():
        assert outcome(statement(twin.text, twin.given), STEPS, search=False) == "undecided"


@pytest.mark.parametrize(("text", "given"), TRUE)
def test_the_steps_suffice_for_a_proof(text, given):
    assert blind_outcome(text, given) == "proved"


def random_trials(seeds, *, search):
    """How the seeded statements were decided, and what independent evaluation has against that."""
    outcomes, objections = Counter(), []
    for seed in seeds:
        generator = random.Random(seed)
        text, given, _, integers = drawn = random_statements.statement(generator)
        try:
            claimed = statement(text, given, integers)
        except InputError:
            continue
        found = decided(claimed, STEPS, search=search)
        assert not found.certificate or accepted(found.certificate, claimed, found.outcome)
        outcomes[found.outcome] += 1
        if objection := random_statements.contradiction(found, *drawn, generator):
            objections.append((text, given, objection))
    return outcomes, objections


def test_mpmath_contradicts_no_verdict_on_random_statements():
    outcomes, objections = random_trials(range(70), search=True)
    assert objections == []
    assert min(outcomes[kind] for kind in ("proved", "refuted", "undefined")) >= 10


def test_mpmath_contradicts_no_proof_found_without_samples():
    with blind():
        outcomes, objections = random_trials(range(150, 175), search=False)
    assert objections == []
    assert outcomes["proved"] >= 5
