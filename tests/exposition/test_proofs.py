"""A proof is told from its certificate by code that nothing checks, so what it says is evaluated here."""

import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product

import pytest

from rsverify.arithmetic import Ball, exp, precision
from rsverify.claims import About, at_most, chain, check, claim, prove, reals
from rsverify.claims.fidelity import _is_supposed, _values
from rsverify.claims.reading import read
from rsverify.claims.search import glance
from rsverify.claims.telling import of_claim
from rsverify.errors import UndecidedError, UndefinedError
from rsverify.exposition.notation import Notation
from rsverify.exposition.plain_text import lines
from rsverify.exposition.proofs import Teller
from rsverify.exposition.statements import parts_of
from rsverify.exposition.tidying import tidied
from rsverify.exposition.told import Told
from rsverify.kernel import certificates
from rsverify.papers import ledger
from rsverify.terms import Term, compute, parse_statement, text
from tests.terms.random_sums import expression

CLAIMS = {each.id: each for each in ledger()}
SAMPLE = [
    *("tradeoff.fact-4", "tradeoff.fact-5", "tradeoff.lemma-14", "tradeoff.risk-attitude"),
    *("tradeoff.theorem-13.repaired.constant", "cascaded.lemma-c.1.chain", "cascaded.lemma-6.5.moment"),
    "cascaded.lemma-b.1",
]
BOUND_VALUES = [1, 2, 3, Fraction(1, 20), Fraction(1, 2), Fraction(5, 2), 10]


@cache
def checked(id):
    return certificates.check(json.loads(CLAIMS[id].certificate.read_text()))


def told(id):
    fields = of_claim(checked(id), CLAIMS[id].about)
    return list(lines(fields["typeset"].statement)), fields["steps"]


def holds(proposition, values):
    """Up to rounding, since many steps are equations. None where it is not a plain comparison."""
    if proposition.op == "whole":
        return compute(proposition.args[0], values).arb.is_integer()
    if proposition.op not in ("le", "lt", "eq", "ne"):
        return None
    left, right = (compute(side, values).arb for side in proposition.args)
    room, slack = right - left, (1 + abs(left) + abs(right)) / 10**40
    verdicts = {"le": not room < -slack, "lt": room > 0, "eq": not abs(room) > slack, "ne": abs(room) > 0}
    return bool(verdicts[proposition.op])


def verdicts(step, values):
    """Each thing that the step and those under it assert, and whether it is true at these values."""
    said = [*step.claims, *(word for word in step.reason if isinstance(word, Term))]
    bound = sorted(Term("and", *step.given).variables - values.keys())
    for more in product(BOUND_VALUES, repeat=len(bound)):
        here = {**values, **dict(zip(bound, more, strict=True))}
        with suppress(UndefinedError, UndecidedError):
            if all(holds(x, here) for x in step.given):
                known = (x for x in said if x.variables <= here.keys())
                yield from ((text(x), holds(tidied(x), here)) for x in known)
                yield from (pair for inner in step.body for pair in verdicts(inner, here))


def best_action(q_value, mdp, beta, left, state):
    available = mdp.available(mdp.horizon - int(left), int(state) - 1)
    return max(available, key=lambda action: Ball(q_value(beta, left, state, action)).arb.mid())


def evaluated(id, change=lambda step: step):
    proof, cases, reading = checked(id), [], read(CLAIMS[id])
    teller = Teller(proof, Notation(proof.statement, {}), {})
    steps = [
        Told(given=part.given, body=tuple(map(change, teller.claim(each, part))))
        for part in parts_of(proof.statement)[1]
        for each in part.claims
    ]
    glance(CLAIMS[id], effort="quick", seed=0, observe=cases.append)
    with precision(512):
        for inputs, path in product(cases[:12], reading.paths):
            if all(inputs[name] == value for name, value in path.listed.items()):
                values = _values(CLAIMS[id], path, inputs)
                if "at" in inputs:
                    values["best"] = partial(best_action, values["Q_star"], inputs["at"].mdp)
                with suppress(UndefinedError, UndecidedError):
                    if _is_supposed(path, values):
                        yield from (x for step in (*steps, *teller.routine) for x in verdicts(step, values))


@pytest.mark.parametrize("id", SAMPLE)
def test_every_step_that_is_told_is_true(id):
    found = list(evaluated(id))
    assert [said for said, is_true in found if is_true is False] == []
    assert any(is_true for _, is_true in found)


def test_a_step_that_is_turned_round_is_caught():
    def turned(step):
        return replace(step, claims=tuple(Term(x.op, *reversed(x.args)) for x in step.claims))

    assert any(is_true is False for _, is_true in evaluated("tradeoff.lemma-14", turned))


def test_lemma_14_is_two_tangents_in_the_slides_symbols():
    statement, steps = told("tradeoff.lemma-14")
    assert "p'*log(p'/p) + (1 - p')*log((1 - p')/(1 - p)) <= (p - p')^2/(p*(1 - p))" in statement
    assert steps == (
        "(1) log((1 - p')/(1 - p)) <= (1 - p')/(1 - p) - 1, as log lies below its tangent at 1.",
        "(2) log(p'/p) <= p'/p - 1, as log lies below its tangent at 1.",
        "The claim follows by adding p' times (2) and (1 - p') times (1).",
    )


def test_fact_4_has_its_three_parts_once_each_and_no_case():
    statement, steps = told("tradeoff.fact-4")
    assert [line[:3] for line in statement if line.startswith("(")] == ["(a)", "(b)", "(c)"]
    assert len(steps) < 12
    assert "Case" not in "".join(steps)


def test_lemma_b_1_is_one_induction_for_both_directions():
    proof = "\n".join(told("cascaded.lemma-b.1")[1])
    assert proof.count("by induction on n") == proof.count("by the induction hypothesis") == 1
    assert "by the Bellman equation" in proof
    assert "Conversely" not in proof


def test_a_step_is_cited_only_if_it_is_shown():
    proof = told("cascaded.lemma-6.5.range")[1]
    shown = [match[1] for line in proof if (match := re.match(r" *\(([0-9]+)\)", line))]
    assert shown == [str(k + 1) for k in range(len(shown))]
    assert set(re.findall(r" \(([0-9]+)\)", "\n".join(proof))) <= set(shown)
    assert any("same kinds" in line for line in proof)


def test_an_impossible_case_is_left_out():
    steps = prove("abs(x) + exp(x) >= 1 + 2*x", given="x >= 1").evidence.steps
    assert steps
    assert not any("Case" in step for step in steps)


def test_symbols_rename_an_input_unless_the_name_is_taken():
    @claim("mine", About(symbols={"rate": "beta", "time": "x"}), rate=reals(), time=reals(), x=reals())
    def mine(rate, time, x):
        return at_most(1 + rate * time + x, exp(rate * time + x))

    assert "1 + beta*time + x <= exp(beta*time + x)" in lines(
        check(mine, effort="quick").evidence.typeset.statement
    )


def test_tidying_keeps_every_value():
    count = 0
    for seed in range(150):
        generator = random.Random(seed)
        written, _ = expression(generator, 3)
        given = ["a sequence", "X, Y random", "P, Q distributions"]
        term = parse_statement(f"{written} <= 0", given).statement.args[1].args[0]
        if term.op in ("le", "lt"):
            term = term.args[0]
        values = {name: generator.randint(1, 4) for name in sorted(term.variables)}
        values |= dict.fromkeys("aXYPQ", lambda i: i * i - 2)
        with precision(128), suppress(UndefinedError):
            expected = compute(term, values).exact
            count += 1
            assert compute(tidied(term), values).exact == expected, written
    assert count > 100


def test_a_lemma_is_cited_and_not_proved_again():
    @claim("cubic", x=reals(at_least=0))
    def cubic(x):
        return at_most(1 + x + x**2 / 2 + x**3 / 6, exp(x))

    @claim("mine", y=reals(at_least=0))
    def mine(y):
        return chain(1 + 2 * y + 2 * y**2 + 4 * y**3 / 3).at_most(exp(2 * y), by=cubic.at(x=2 * y))

    assert check(mine, effort="quick").evidence.steps == ("This holds by cubic.",)


def test_a_quotient_of_negative_factors_is_not_said_to_have_none():
    assert prove("1/x < 1/y", given="y < x < 0").evidence.steps == (
        "This holds by rearranging to (x - y)/(x*y) > 0, as the signs of its factors show.",
    )


@pytest.mark.parametrize(("statement", "x"), [("(1 - 1/x)^x < 1/e", 2), ("(1 + x)^(1/x) < e", 1)])
def test_a_limit_is_taken_in_a_true_step_on_monotonicity(statement, x):
    result = prove(statement, given="x >= 2" if x == 2 else "x > 0")
    steps = result.evidence.steps
    limits = re.findall(r"by letting (M'*) tend to infinity in \(([0-9]+)\)", "\n".join(steps))
    assert limits
    for name, cited in limits:
        assert re.search(rf"never falls as .*{name}.*derivative", steps[int(cited) - 1])
    proof = certificates.check(result.certificate)
    teller, (part,) = Teller(proof, Notation(proof.statement), {}), parts_of(proof.statement)[1]
    with precision(256):
        found = list(verdicts(Told(body=teller.claim(part.claims[0], part)), {"x": x}))
    assert [said for said, is_true in found if is_true is False] == []
    assert any(is_true and "M" in said for said, is_true in found)
