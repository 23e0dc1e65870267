"""An author can recompute every refutation from what is shown, with none of rsverify's arithmetic."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache

import mpmath
import pytest

from rsverify.arithmetic import Ball, precision
from rsverify.claims import About, Argument, at_most, check, claim, reals
from rsverify.claims.refutations import Change, Worksheet, mdp_table, refutation_of
from rsverify.claims.relations import leaves
from rsverify.errors import InputError
from rsverify.mdp import build_mdp
from rsverify.papers import ledger, recorded_verdicts

RECORDED = recorded_verdicts()
REFUTED = {each.id: each for each in ledger() if RECORDED[each.id] == "refuted"}
mp = mpmath.mp.clone()
mp.dps = 120
FUNCTIONS = {name: getattr(mp, name) for name in ("exp", "log", "sqrt", "floor")} | {"N_": mp.mpf}
# In binary, 1/(10*0.000001) is just above the whole number that it stands for.
FUNCTIONS["ceil"] = lambda x: mp.ceil(x - mp.mpf(10) ** -100)


@cache
def result_of(id):
    """Without the simulations, which the ledger's own tests run."""
    refuted = REFUTED[id]
    about = refuted.about
    argument = about.argument and replace(about.argument, simulation=None)
    return check(replace(refuted, about=replace(about, argument=argument)), effort="quick")


def calculated(formula, values):
    """By Python's own parser, on mpmath numbers."""
    code = re.sub(r"(?<![\w.])[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?", r"N_('\g<0>')", formula)
    code = re.sub(r"sum\((.*), (\w)=(.*)\.\.(.*)\)", r"sum(\1 for \2 in range(int(\3), int(\4) + 1))", code)
    code = code.replace("^", "**").replace("lambda", "lambda_")
    return eval(code, FUNCTIONS | values | {"lambda_": values.get("lambda")})


def recomputed(refutation):
    """Only the inputs' values are read. Each other value is computed, and compared with the one shown."""
    values = {}
    for row in refutation.quantities:
        if row.formula:
            values[row.name] = calculated(row.formula, values)
            assert is_close(values[row.name], calculated(row.value, {})), row
        elif re.fullmatch(r"[-+0-9./e]+", row.value):
            values[row.name] = calculated(row.value, {})
    return values


def is_close(found, expected):
    return abs(found - expected) <= abs(expected) * 1e-10 + mp.mpf(10) ** -70


@pytest.mark.parametrize("id", REFUTED)
def test_both_sides_follow_from_the_numbers_shown(id):
    result = result_of(id)
    refutation = refutation_of(result)
    values = recomputed(refutation)
    assert not any("worksheet is left out" in step for step in refutation.steps)
    assert all(row.meaning for row in refutation.quantities)
    assert refutation.steps
    if case := result.evidence.case:
        sides = [(case.left, case.right)]
    else:
        with precision(512):
            parts = leaves(REFUTED[id](**REFUTED[id].about.family(Ball(int(values["t"])))))
            sides = [(str(Ball(part.left)), str(Ball(part.right))) for part in parts]
        assert values["left"] > values["right"]
    assert any(
        is_close(values["left"], calculated(left, {})) and is_close(values["right"], calculated(right, {}))
        for left, right in sides
    )
    assert all(values[name] > 0 for name in ("room", "lead") if name in values)
    assert "drop" not in values or values["drop"] > values["d_safe"] > values["d_risky"]


@pytest.mark.parametrize("id", REFUTED)
def test_the_repair_is_a_change(id):
    changes = refutation_of(result_of(id)).changes
    assert changes
    for change in changes:
        assert change.words
        assert change.corrected not in (change.printed, REFUTED[id].about.latex)


class Shown:
    """An MDP read back from its table, and solved by its definition."""

    def __init__(self, id, index=0):
        refutation = refutation_of(result_of(id))
        self.values, mdp, self.moves = recomputed(refutation), refutation.mdps[index], {}
        self.beta, self.horizon, self.start = (
            self.values.get("beta"),
            mdp.horizon,
            mdp.states[mdp.start[0][0]],
        )
        for steps, state, actions, reward, targets in mdp_table(mdp):
            ends = [int(end) for end in steps.split(" to ")]
            outcomes = [(*each.split(" with probability "), "1")[:2] for each in targets.split("; ")]
            for step in range(ends[0], ends[-1] + 1):
                for action in actions.split(", "):
                    self.moves.setdefault((step, state), {})[action] = reward, outcomes

    def q(self, step, state, action, prefer=None):
        reward, outcomes = self.moves[step, state][action]
        mean = sum(calculated(p, {}) * mp.exp(self.beta * self.v(step + 1, to, prefer)) for to, p in outcomes)
        return calculated(reward, {}) + mp.log(mean) / self.beta

    def v(self, step, state, prefer=None):
        if step > self.horizon:
            return 0
        actions = self.moves[step, state]
        return max(self.q(step, state, each, prefer) for each in ([prefer] if prefer in actions else actions))

    def regret(self, action):
        return self.v(1, self.start) - self.v(1, self.start, action)

    def gap(self, step, state, action, earned):
        psi = mp.exp(max(-self.beta, 0) * self.horizon) / self.beta
        best, played = (mp.exp(self.beta * x) for x in (self.v(step, state), self.q(step, state, action)))
        return psi * mp.exp(self.beta * earned) * (best - played)


@pytest.mark.parametrize("id", [id for id, each in REFUTED.items() if "slip" in each.domains])
def test_the_trap_that_is_shown_has_the_costs_that_are_used(id):
    shown = Shown(id)
    values, beta = shown.values, shown.beta
    risky = mp.expm1(beta * shown.q(2, "good", "risky")) / beta
    assert is_close(values["u_2"] - risky, values["d_risky"])
    assert is_close(shown.q(2, "good", "safe"), 1 if "lead" in values else 2 - 2 * values["slip"])
    if "cost" in values:
        assert is_close(shown.regret("safe"), values["cost"])
        assert is_close(shown.gap(2, "good", "safe", earned=1), values["Delta_min"])


@pytest.mark.parametrize(
    ("id", "name", "solved"),
    [
        ("theorem-6.2.averse", "Delta_min", lambda mdp: mdp.gap(1, "0", "0", 0)),
        ("theorem-6.2.averse", "left", lambda mdp: 1000 * mdp.regret("0")),
        ("theorem-6.1.any-delta", "left", lambda mdp: 300 * mdp.regret("0")),
        ("rsq2-optimism.start", "left", lambda mdp: mdp.v(1, "0")),
        ("example-4.3", "right", lambda mdp: mdp.gap(2, "0", "1", 1)),
        ("fact-4.3", "right", lambda mdp: mdp.gap(1, "0", "0", 0)),
        ("optimism-gap", "left", lambda mdp: mdp.gap(1, "0", "0", 0)),
        ("minimal-gap-limit", "left", lambda mdp: mdp.gap(1, "0", "0", 0)),
        ("cascade.values-fall", "right", lambda mdp: mp.exp(mdp.v(1, "0"))),
        ("lemma-6.5.size", "mean", lambda mdp: mp.exp(mdp.v(1, "0")) - mp.exp(mdp.v(1, "0", "0"))),
        ("lemma-c.1.printed-bandits", "Delta_min", lambda mdp: mdp.gap(1, "0", "1", 0)),
        ("lemma-c.2.printed-episodes", "Delta_min", lambda mdp: mdp.gap(1, "0", "1", 0)),
        ("theorem-13.total-regret", "regret", lambda mdp: 3 * mdp.regret("1")),
        ("theorem-13.worse-arm", "right", lambda mdp: -mdp.v(1, "0")),
    ],
)
def test_an_mdp_that_is_shown_gives_the_numbers_beside_it(id, name, solved):
    shown = Shown(ledger(id)[0].id)
    assert is_close(solved(shown), shown.values[name])


def test_one_arm_alone_beats_the_printed_constant_on_both_bandits():
    first, second = (Shown("cascaded.lemma-c.2.printed-episodes", index) for index in (0, 1))
    assert is_close(first.regret("0"), 0)
    assert is_close(128 * second.regret("0"), second.values["right"])


def test_a_table_joins_what_is_alike_and_loses_nothing():
    rows = [(0, action, 0, 1, 0) for action in range(5)]
    rows += [(0, 5, 0, Fraction(1, 3), 1), (0, 5, 1, Fraction(2, 3), 2), (1, 0, 1, 1, 0), (1, 0, 0, 1, 7, 2)]
    gamble = ("0", "5", "1; 2", "0 with probability 1/3; 1 with probability 2/3")
    assert mdp_table(build_mdp(rows, horizon=3)) == [
        *(("1 to 2", *row) for row in [("0", "0 to 4", "0", "0"), gamble, ("1", "0", "0", "1")]),
        *(("3", *row) for row in [("0", "0 to 4", "0", "0"), gamble, ("1", "0", "7", "0")]),
    ]


def squared(lines):
    sheet = lines and Worksheet(lines=lines, changes=(Change("Keep to [0, 1].", "x", r"x \le 1"),))

    @claim("square", About(counterexample={"x": 3}, worksheet=sheet), x=reals())
    def square(x):
        return at_most(x**2, x)

    return refutation_of(check(square))


@pytest.mark.parametrize("lines", [None, "left = x^3\nright = x"])
def test_without_a_worksheet_that_agrees_the_certified_sides_are_shown(lines):
    refutation = squared(lines)
    shown = [(row.name, row.formula, row.value) for row in refutation.quantities]
    assert shown == [("x", "", "3"), ("left", "", "9"), ("right", "", "3")]
    assert any("left out" in step for step in refutation.steps) == bool(lines)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("left = y\nright = x", "row left: it uses y"),
        ("left = x\nright = 1/(x - 3)", "row right: "),
        ("left = x +\nright = x", "row left: expected"),
        ("right = x\nleft = x^2", "must end with"),
    ],
)
def test_a_faulty_worksheet_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        squared(lines)


def test_a_worksheet_with_a_lambda_comes_back_from_a_worker():
    sheet = Worksheet(
        lines="left = x\nright = 0", mdps=lambda row: [build_mdp([(0, 0, 0, 1, 1)], horizon=int(row["x"]))]
    )
    about = About(counterexample={"x": 2}, argument=Argument(steps=("Two is positive.",)), worksheet=sheet)
    result = check(claim("negative", about, x=reals())(lambda x: at_most(x, 0)))
    assert [mdp.horizon for mdp in refutation_of(result).mdps] == [2]
