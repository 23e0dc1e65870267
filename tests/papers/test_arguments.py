"""A written argument refutes only while its numbers and its simulation bear it out, and is labelled."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from rsverify.arithmetic import exp, precision
from rsverify.claims import (
    About,
    Argument,
    Observation,
    assume,
    at_most,
    claim,
    integers,
    measured,
    order_at_most,
)
from rsverify.claims.arguments import weigh_argument
from rsverify.claims.collection import claim_named
from rsverify.errors import InputError
from rsverify.mdp import build_mdp
from rsverify.papers import ledger, stalls, traps
from rsverify.papers.tradeoff import likelier_arm

pytestmark = pytest.mark.filterwarnings("ignore::rsverify.errors.Notice")


def weigh(argued):
    argued = claim_named(ledger(), argued) if isinstance(argued, str) else argued
    return weigh_argument(argued, effort="quick", seed=0)


def toy(function, counterexample=None, **argument):
    about = About(counterexample=counterexample, argument=Argument(steps=("Because.",), **argument))
    return claim("toy", about, n=integers(at_least=1))(function)


def along_n(t):
    return {"n": t}


def test_the_verdict_is_labelled_and_shows_the_steps():
    result = weigh(toy(lambda n: order_at_most(n**2, n), family=along_n))
    assert (result.verdict, result.evidence.method, result.counterexample) == (
        "refuted",
        "argument",
        {"n": 1},
    )
    assert "written argument, which the machine has not checked" in result.evidence.summary
    assert result.to_json()["evidence"]["steps"][0] == "1. Because."
    assert [step.partition(":")[0] for step in result.evidence.steps[1:]] == ["Certified"] * 3


def conditional(n):
    assume(at_most(n, 5))
    return order_at_most(n**2, n)


@pytest.mark.parametrize(
    "flawed",
    [
        toy(lambda n: order_at_most(n**20, exp(n)), family=lambda t: {"n": 20 * t}),
        toy(lambda n: order_at_most(10**99 * n, n), family=along_n),
        toy(lambda n: order_at_most(measured(2 * n**2), n), family=along_n),
        toy(conditional, family=along_n),
        toy(lambda n: at_most(n, 3), {"n": 3}),
        toy(lambda n: at_most(n, 3), {"n": 4}, simulation=lambda *_: Observation(False, "nothing happened")),
    ],
    ids=["a huge hump", "a large constant", "floats", "a condition fails", "it holds", "no sighting"],
)
def test_an_argument_that_is_not_borne_out_decides_nothing(flawed):
    assert weigh(flawed).verdict == "undecided"


@pytest.mark.parametrize(
    ("malformed", "message"),
    [
        (toy(lambda n: order_at_most(10**99, n), {"n": 1}), "give its argument a family"),
        (toy(lambda n: order_at_most(n**2, n), family=along_n, members=(5,)), "three members"),
        (toy(lambda n: order_at_most(n**2, n), family=lambda t: {"n": -t}), "has n = -1"),
        (toy(lambda n: at_most(n, 3)), "needs a counterexample"),
    ],
)
def test_a_malformed_argument_is_refused(malformed, message):
    with pytest.raises(InputError, match=message):
        weigh(malformed)


def test_taking_the_coin_out_of_the_trap_changes_its_verdicts(monkeypatch):
    ids = ["cascaded.theorem-6.2", "cascaded.lemma-6.7", "cascaded.corollary-6.3", "cascaded.rsq2-optimism"]
    assert {weigh(id).verdict for id in ids} == {"refuted"}
    with_coin = traps.trap_mdp

    def always_heads(slip, **options):
        mdp = with_coin(slip, **options)
        rows = [
            (state, action, target, chance, reward, step)
            for step, state, action in np.ndindex(3, 2, 2)
            for chance, target, reward in (mdp.outcomes(step, state, action) if step else [(1, 0, 1)])
        ]
        return build_mdp(rows, horizon=3)

    monkeypatch.setattr(traps, "trap_mdp", always_heads)
    for result in map(weigh, ids):
        assert result.verdict == "undecided"
        assert "the simulation disagrees" in result.evidence.summary


def test_a_stall_is_tied_to_the_order_of_the_actions(monkeypatch):
    def paying_first(horizon):
        return build_mdp([(0, action, 0, 1, 1 - action) for action in (0, 1)], horizon=horizon)

    monkeypatch.setattr(stalls, "idle_mdp", paying_first)
    for id in ("cascaded.theorem-6.2.averse", "cascaded.lemma-6.7.averse", "cascaded.theorem-6.1.any-delta"):
        assert weigh(id).verdict == "undecided"


def test_the_count_of_wrong_pulls_is_tied_to_the_policy(monkeypatch):
    true_bound = likelier_arm.most_wrong_pulls
    monkeypatch.setattr(likelier_arm, "most_wrong_pulls", lambda *arms: true_bound(*arms) / 100)
    assert "the simulation disagrees" in weigh("tradeoff.theorem-13.own-bandit").evidence.summary


@pytest.mark.parametrize(
    ("id", "change"),
    [
        *((id, {}) for id in ("theorem-11", "theorem-11.averse", "theorem-6.2", "theorem-6.2.expected")),
        *(("corollary-12", {"beta": beta}) for beta in ("1e-60", "-1e-60")),
    ],
)
def test_no_bonus_constant_and_no_small_beta_escapes_the_family(id, change):
    argued = claim_named(ledger(), id)
    argument = argued.about.argument
    moved = replace(
        argument,
        family=lambda t: argument.family(t) | change | {"bonus_constant": 10**6},
        members=(10**15, 10**20, 10**30),
        simulation=None,
    )
    assert weigh(replace(argued, about=replace(argued.about, argument=moved))).verdict == "refuted"


@pytest.mark.parametrize("beta", [Fraction(1, 2), Fraction(-1, 2)])
def test_the_probability_of_the_trap_has_the_limit_that_the_steps_give(beta):
    with precision(1024):
        inputs = traps.Trap("rsq", str(beta), "1e-6").member(10**20)
        probability = float(traps.clip_trap("rsq", **inputs | {"beta": beta}).probability)
    assert probability == pytest.approx(np.exp(-0.1) - np.exp(2 * np.expm1(-float(beta)) / float(beta)))
    assert probability > 2 / 3
