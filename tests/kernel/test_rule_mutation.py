"""Four rules that the proofs in test_mutation.py barely use get random arguments, and then planted faults."""

import inspect
import random
from fractions import Fraction as F
from functools import partial

import pytest

from rsverify.errors import UndefinedError
from rsverify.kernel import rules
from rsverify.kernel.facts import Fact, RejectedError, always, in_range
from rsverify.kernel.forms import ONE, ZERO, Function, absolute, atom, exp, floor, folded, log, variable
from tests.kernel.meaning import NoValueError, form_value, holds, points, points_of

A, B, J, T, U = map(variable, "abjtu")
a, b, j, t, u = (name.form for name in (A, B, J, T, U))
HALF, LARGE, TRIES = F(1, 2), 1e4, 120


def f(argument):
    return atom("call", argument, name="f").form


def fold_is_right(rule, choose, *, flags):
    """The clause holds nowhere."""
    body = choose([j, 2 - j, f(j), j**-1, j * j**-2, j**HALF, j + a, ONE + ONE])
    low, high = choose([a, a + HALF, ONE, ZERO]), choose([b, a, a - 1, a + 2, b * HALF])
    clause = rule(choose(["sum", "prod"]), body, J, low, high, *(choose([True, False]) for _ in range(flags)))
    return not any(all(holds(literal, point) for literal in clause) for point in points_of(clause))


def function_instance_is_right(rule, choose):
    """Where the result holds, so does the premise for that function, taken as 7 where it has no value."""
    body = choose([u**-1, u**HALF, log(u), u + b, u * u, b * u**-1, floor(u), u + j])
    literal = choose(
        [
            Fact(a * f(a) - 1),
            Fact(-(f(a) ** 2) + a),
            Fact(b - f(f(a)), True),
            Fact(folded("sum", j * f(j), J, a, a + 1) - 2),
            always([J], in_range(J, a, a + 1), Fact(1 - f(j))),
            always([J], in_range(J, a, a + 1), Fact(j * f(j) - 1)),
        ]
    )
    clause = rule(frozenset([literal]), Function("f", (U,), body))

    def extended(point, x):
        try:
            return form_value(body, {**point, "u": x})
        except NoValueError:
            return 7

    places = points({x.name for x in literal.variables | body.variables} - {"u"})
    met = (point for point in places if all(holds(each, point) for each in clause))
    return all(holds(literal, {**point, "f": partial(extended, point)}) for point in met)


def large_is_right(rule, choose):
    """Where the result holds, the premises hold at a large t."""
    parts = [ONE, t, log(t), t**-1, (t * t + a * t) ** HALF, t * log(1 + a * t**-1), t * exp(b * t**-1)]
    parts += [absolute(a * t + 1), log(a * t), (a * t + b) ** -1, folded("sum", j * t, J, ONE, b)]
    premises = [Fact(choose([ONE, a, -b]) * choose(parts) - choose(parts), True) for _ in range(2)]
    clause = rule(frozenset(premises), T, choose([1, 2, 3]))
    met = (point for point in points("ab") if all(holds(each, point) for each in clause))
    return all(holds(premise, {**point, "t": LARGE}) for point in met for premise in premises)


JUDGES = {
    "empty": partial(fold_is_right, flags=1),
    "peel": partial(fold_is_right, flags=2),
    "function_instance": function_instance_is_right,
    "large": large_is_right,
}
FAULTS = [
    ("empty", "Fact(low - high, True)", "Fact(low - high)"),
    ("empty", 'ZERO if kind == "sum" else ONE', "ZERO"),
    ("peel", "whole(end), ", ""),
    ("peel", "Fact(high - low)", "Fact(high - low + 1)"),
    ("peel", "high if last else low", "high"),
    ("peel", "rest * one", "rest + one"),
    ("function_instance", "literals.update(conditions(literal.form, None, function))", "pass"),
    ("function_instance", "for fact in facts:", "for fact in []:"),
    ("large", "in clause:", "in list(clause)[:1]:"),
    ("large", "*expansion.needs", "*expansion.needs[-1:]"),
    ("large", "*expansion.needs", "*(Fact(x.form) if isinstance(x, Fact) else x for x in expansion.needs)"),
]


def judgements(name, rule):
    """Whether the rule was right, for each draw of arguments that it accepts."""
    choose = random.Random(0).choice
    for _ in range(TRIES):
        try:
            yield JUDGES[name](rule, choose)
        except (RejectedError, UndefinedError):
            continue


@pytest.mark.parametrize("name", JUDGES)
def test_the_rule_is_right_on_random_arguments(name):
    found = list(judgements(name, rules.RULES[name]))
    assert all(found)
    assert len(found) >= TRIES // 2


@pytest.mark.parametrize(("name", "right", "wrong"), FAULTS)
def test_the_same_arguments_expose_a_faulty_rule(name, right, wrong):
    source, namespace = inspect.getsource(rules.RULES[name]).removeprefix("@_rule"), dict(vars(rules))
    assert source.count(right) == 1
    exec(source.replace(right, wrong), namespace)
    assert not all(judgements(name, namespace[name]))
