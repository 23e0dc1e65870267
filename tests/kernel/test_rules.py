"""Each rule gives a clause that never holds, needs every literal of it, and refuses what it must."""

import ast
import inspect
from fractions import Fraction as F

import pytest

from rsverify.kernel import intervals, rules, series
from rsverify.kernel.facts import Fact, RejectedError, always, equation, never, whole
from rsverify.kernel.forms import (
    ONE,
    ZERO,
    Function,
    absolute,
    atom,
    constant,
    exp,
    floor,
    folded,
    log,
    variable,
)
from rsverify.kernel.rules import EQUATIONS, LAWS, RULES, smaller_cases
from tests.kernel.meaning import holds, points_of

X, Y, N, A, B, I, J, T = map(variable, "xynabijt")  # noqa: E741
x, y, n, a, b, i, j, t = (name.form for name in (X, Y, N, A, B, I, J, T))


def f(argument):
    return atom("call", argument, name="f").form


def root(form):
    return form ** F(1, 2)


def positive(form):
    return Fact(form, True)


def clash(form):
    """The true clause: form >= 0 and form < 0."""
    return rules.combination([[(Fact(form), 1)], [(positive(-form), 1)]], [])


def impossible(*literals):
    """A premise that is taken on trust. The test of the result sees to it that it is true."""
    return frozenset(literals)


def descent():
    """If f(0) >= 1 and f never falls from one whole number to the next, then f(n) >= 1."""
    facts = [whole(n), positive(1 - f(n))]
    rising = always([I], [whole(i), Fact(i)], Fact(f(i + 1) - f(i)))
    step = impossible(*facts, Fact(n), Fact(f(ZERO) - 1), rising, smaller_cases([N], n, facts))
    return [N], n, [(facts, step)], 0


USES = {
    "two cases": (
        "cases",
        (
            Fact(x),
            impossible(Fact(x), Fact(-x - a), positive(a)),
            impossible(positive(-x), Fact(x - b), Fact(b)),
        ),
    ),
    "a case that is all the premises need": (
        "cases",
        (Fact(root(x) + 1), impossible(Fact(root(x) + 1), positive(-x)), impossible(positive(-root(x) - 1))),
    ),
    "a value that may not exist": ("instance", (impossible(positive(-(x**2))), [(X, root(y))])),
    "a condition that cancels": ("instance", (impossible(Fact(x / y), *equation(y)), [(X, y)])),
    "a formula that may have no value": (
        "function_instance",
        (impossible(positive(-(f(x) ** 2))), Function("f", (Y,), root(y))),
    ),
    "a formula under a quantifier": (
        "function_instance",
        (
            impossible(never([I], [*equation(i - a), Fact(f(i) ** 2)])),
            Function("f", (Y,), root(-y)),
        ),
    ),
    "equal arguments": ("equals", (positive(f(t)), T, x, y)),
    "a hypothesis for all x": ("use", ([X], [Fact(x - a), positive(f(x))])),
    "an arbitrary x": (
        "generalise",
        (
            [X],
            [Fact(x - a), Fact(-x)],
            impossible(Fact(x - a), Fact(-x), positive(a)),
            impossible(never([X], [Fact(x - a), Fact(-x)]), Fact(-a)),
        ),
    ),
    "descent": ("induction", descent()),
    "odd powers": ("combination", ([[(positive(x), 1), (positive(y), 3)], [(Fact(-x * y**3), 1)]], [])),
    "a positive square": ("combination", ([[(positive(x), 2)], [(Fact(-(x**2)), 1)]], [])),
    "a divisor": ("combination", ([[(Fact(x), -1), (Fact(-x), 1)], []], [])),
    "a square of a root": ("combination", ([[(Fact(root(x)), 2)], [(positive(-x), 1)]], [])),
    "a multiple of zero": ("combination", ([[(positive(x * y), 1)]], [(x, -y)])),
    "a multiplier that may not exist": ("combination", ([[]], [(x, -1 * x**-1)])),
    "whole numbers": ("integrality", (x * y,)),
    "a floor": ("integrality", (floor(x) - y,)),
    **{name: ("law", (name,)) for name in LAWS},
    "a box": ("enclosure", ([(X, Fact(x - 1)), (Y, Fact(y - x))], positive(1 - y), 128)),
    "an open end": ("enclosure", ([(X, positive(x))], Fact(1 - exp(x)), 128)),
    "a whole number": ("enclosure", ([(X, positive(x)), (X, whole(x))], positive(1 - x), 128)),
    "an empty box": ("enclosure", ([(X, positive(x))], Fact(-x), 128)),
    "between two ends": ("taylor", (x * (2 - x), X, ONE, ONE * F(3, 2), 2)),
    "a rising function": ("mean_value", (x**2, X, a, b, True)),
    "a pole": ("mean_value", (-1 * x**-1, X, a, b, False)),
    "a leading coefficient": ("large", (impossible(positive(a * t - 1), Fact(t), Fact(-a)), T, 2)),
    **{
        f"{rule} {kind}, {flags}": (rule, (kind, f(i), I, a, b, *flags))
        for kind in ("sum", "prod")
        for rule, choices in (("empty", [()]), ("peel", [(True,), (False,)]))
        for flags in ((*choice, above) for choice in choices for above in (True, False))
    },
    "terms that may have no value": ("empty", ("sum", i * i**-2, I, a, b, True)),
    "no negative term": ("termwise", (f(i), I, ONE, n, [])),
    "one term": ("termwise", (f(i), I, ONE, n, [a])),
}


SPARE = {"a pole": 1}
"""How many literals hold at every point, and so cannot be shown to be needed: here, that 1/x^2 >= 0."""


def needed(clause):
    """The literals that alone fail at some point. There must be no point where none fails."""
    failing = {frozenset(x for x in clause if not holds(x, point)) for point in points_of(clause)}
    assert frozenset() not in failing
    return {literal for literal in clause if {literal} in failing}


@pytest.mark.parametrize("name", USES)
def test_the_clause_never_holds_and_needs_each_literal(name):
    rule, arguments = USES[name]
    clause = RULES[rule](*arguments)
    assert len(needed(clause)) == len(clause) - SPARE.get(name, 0)


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_definition_holds_and_needs_its_hypotheses_in_one_direction_at_least(name):
    above, below = (rules.definition(name, side) for side in (True, False))
    spare = (above | below) - needed(above) - needed(below)
    # This one holds wherever its sides have a value, so its hypotheses only make it weaker.
    assert len(spare) == (2 if name == "next power" else 0)


def test_a_pole_in_any_term_of_a_double_sum_stops_the_mean_value_theorem():
    total = folded("sum", folded("sum", (i * j - x) ** -1, J, ONE, n), I, ONE, n)
    clause = rules.mean_value(total, X, constant(3), constant(5), False)
    assert sum(not holds(literal, {"n": 2}) for literal in clause) == 1


def test_a_root_of_zero_inside_the_interval_stops_the_mean_value_theorem():
    clause = rules.mean_value(x + root(x**4 + x**6), X, -ONE / 4, ONE / 4, False)
    assert any(not holds(literal, {}) for literal in clause if not isinstance(literal, Fact))


def large(*literals, order=2):
    return "large", (impossible(*literals), T, order)


def taylor(form, centre=ONE, end=2 * ONE, order=2):
    return "taylor", (form, X, centre, end, order)


ANY = clash(x)
REFUSALS = [
    ("defined by itself", "function_instance", (ANY, Function("f", (X,), f(x) + 1))),
    ("listed twice", "generalise", ([X, X], [Fact(x)], ANY, ANY)),
    ("not arbitrary", "generalise", ([X], [Fact(x)], ANY, ANY)),
    ("not arbitrary", "generalise", ([X], [Fact(x)], impossible(never([I], [Fact(x - i**2)])), ANY)),
    ("no such part", "induction", (*descent()[:3], 1)),
    ("no such part", "induction", (*descent()[:3], -1)),
    ("listed twice", "induction", ([N, N], *descent()[1:])),
    ("not arbitrary", "induction", ([N], 2 * n, *descent()[2:])),
    ("not arbitrary", "induction", ([N], n, [*descent()[2], ([Fact(y)], clash(n - 5))], 0)),
    ("identity does not hold", "combination", ([[(positive(x), 1)], [(Fact(x), 1)]], [])),
    ("no product is positive", "combination", ([[(Fact(x), 1)], [(Fact(-x), 1)]], [])),
    ("no product is positive", "combination", ([[(positive(x), 1), (Fact(y), 1)], [(Fact(-x * y), 1)]], [])),
    ("no product is positive", "combination", ([], [])),
    *(("not whole", "integrality", (form,)) for form in (x / 2, x + F(1, 2), x**-1, root(x))),
    ("no such definition", "definition", ("log", True)),
    ("no such law", "law", ("x > 0",)),
    *(("precision is out of range", "enclosure", ([], positive(-exp(x)), bits)) for bits in (2, 10**6)),
    ("does not exclude", "enclosure", ([(X, Fact(x))], Fact(-x), 128)),
    ("does not exclude", "enclosure", ([(X, positive(x)), (Y, Fact(y))], Fact(-x * y), 128)),
    ("does not exclude", "enclosure", ([(X, Fact(x * y - 1))], Fact(-x), 128)),
    ("does not exclude", "enclosure", ([(X, positive(x)), (X, whole(x))], Fact(1 - x), 128)),
    ("does not exclude", "enclosure", ([(X, positive(x))], Fact(-floor(x)), 128)),
    ("must be rational", *taylor(x, end=y)),
    ("bound is not positive", *taylor(2 - x)),
    ("bound is not positive", *taylor((x - F(3, 2)) ** 2)),
    *(("order of a Taylor bound", *taylor(x, order=order)) for order in (0, 10)),
    *(("smooth function of one variable", *taylor(form + 9)) for form in (absolute(x), y, floor(x))),
    ("logarithm may be singular", *taylor(9 - log(x - 1))),
    *(("power may be singular", *taylor(form + 9)) for form in (root(x - 1), (x - F(3, 2)) ** -2)),
    ("cannot be enclosed", *taylor(exp(exp(exp(x * 100))))),
    *(("order of an expansion", *large(Fact(t), order=order)) for order in (0, 13)),
    ("no term left", *large(Fact(floor(t) - t))),
    ("quantified fact", *large(never([I], [Fact(i - t)]))),
    ("range varies", *large(Fact(folded("sum", f(i), I, ONE, t)))),
    ("cannot expand a ", *large(Fact(f(t)))),
    ("neither a sum nor a product", "empty", ("exp", i, I, a, b, True)),
    ("holds the index", "peel", ("sum", i, I, ONE, i, True, True)),
    ("holds the index", "termwise", (i, I, i, n, [])),
    ("only one term", "termwise", (f(i), I, ONE, n, [a, a])),
    ("no such theorem", "cited", ("Fermat's last theorem", 0)),
    *(("no such goal", "cited", ("Weissman's inequality", place)) for place in (-1, 99)),
]


@pytest.mark.parametrize(("reason", "rule", "arguments"), REFUSALS, ids=[row[0] for row in REFUSALS])
def test_a_side_condition_cannot_be_left_out(reason, rule, arguments):
    with pytest.raises(RejectedError, match=reason):
        RULES[rule](*arguments)


def test_an_exponent_must_grow_if_its_exponential_is_to_be_neglected():
    """No form gets this far, since a bounded exponent has lost all its terms to its error by then."""
    with pytest.raises(RejectedError, match="not known closely enough"):
        series.Expansion(T, 2)._exp(series.Series({(): -ONE}, ()))


def test_every_rule_is_tried():
    # test_cited.py tries the last.
    assert {rule for rule, _ in USES.values()} | {"definition", "cited"} == set(RULES)


@pytest.mark.parametrize("module", [rules, intervals, series])
def test_every_side_condition_is_tried(module):
    calls = (node for node in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(node, ast.Call))
    messages = [ast.unparse(call.args[1]) for call in calls if ast.unparse(call.func) == "require"]
    assert messages
    tried = [reason for reason, _, _ in REFUSALS] + ["not known closely enough"]
    assert [words for words in messages if not any(reason in words for reason in tried)] == []
