"""Random statements, many of them tight, and an evaluator that shares no code with the provers."""

import ast
import operator
import re
from fractions import Fraction
from itertools import pairwise

import mpmath

MP = mpmath.MPContext()
MP.dps = 120
TINY = MP.mpf(10) ** -70
NUMBERS = ["0", "1", "2", "3", "1/2", "1/3", "-1", "-2", "-1/2"]
SHAPES = ["({})+({})", "({})-({})", "({})*({})", "({})/({})"] * 3
SHAPES += ["exp({})", "log({})", "sqrt({})", "abs({})", "({})**2", "({})**3", "1/({})", "({})**(1/3)"]
SHAPES += ["log(1+({})**2)", "exp(-({}))", "sqrt(({})**2)", "log(abs({}))", "({})**({})", "tanh({})"]
SHAPES += ["max({},{})", "min({},{})", "floor({})", "ceil({})", "sign({})"]
# Each holds under conditions that the random parts meet only sometimes.
LAWS = [
    "exp({0}) >= 1+({0})",
    "log({0}) <= ({0})-1",
    "log(1+({0})) <= ({0})-({0})**2/2+({0})**3/3",
    "exp({0}) <= 1+({0})+({0})**2",
    "exp({0}) >= 1+({0})+({0})**2/2",
    "({0})+({1}) >= 2*sqrt(({0})*({1}))",
    "sqrt(({0})*({1})) == sqrt(abs({0}))*sqrt(abs({1}))",
    "sqrt(({0})**2*({1})**2) == ({0})*({1})",
    "log(({0})*({1})) == log(abs({0}))+log(abs({1}))",
    "({0})*log({0}) >= ({0})-1",
    "({0})+1/({0}) >= 2",
    "(exp({0})-1)/({0}) > 1",
    "1/({0}) <= 1/({0}-({1})**2)",
    "({0})**({1}) >= 1+({1})*(({0})-1)",
    "({0})*exp({0}) > ({0})",
    "({0})**2 >= ({0})",
    "sqrt({0}) > ({0})/(1+abs({0}))",
    "({0})*({1}) != ({0})",
]
DOMAINS = ["{0} > 0", "{0} >= 0", "{0} >= 1", "{0} < 0", "0 < {0} < 1", "0 <= {0} <= 1", "-1 <= {0} <= 2"]
DOMAINS += ["{0} != 0", "{0} > -1", "1/2 < {0} <= 3", "{0}**2 >= 1", "{0} > 1"]
# The second variable is t, the name that the provers give to their own.
LINKS = ["x <= t", "x > t", "x*t >= 1", "x+t == 1", "t >= exp(x)", "x**2+t**2 <= 4", "x != t", "t <= sqrt(x)"]
LINKS += ["x > (t-1)**2", "x < 1/t", "x*log(x) > t", "x**2 == t"]


class NoValueError(Exception):
    pass


class UnclearError(Exception):
    pass


def expression(generator, names, depth):
    if depth == 0:
        return generator.choice(names if generator.random() < 0.75 else NUMBERS)
    parts = [expression(generator, names, generator.randrange(depth)) for _ in range(2)]
    return generator.choice(SHAPES).format(*parts)


def statement(generator):
    """The text, its hypotheses, its variables and those of them that are integers."""
    names = ["x", "t"][: generator.choice((1, 1, 2))]
    if generator.random() < 0.5:
        text = generator.choice(LAWS).format(
            *(expression(generator, names, generator.randrange(3)) for _ in "ab")
        )
    else:
        relation = generator.choice(("<=", "<=", "<", ">=", ">", "!="))
        text = f" {relation} ".join(expression(generator, names, generator.randrange(1, 4)) for _ in "ab")
    given = [generator.choice(DOMAINS).format(name) for name in names if generator.random() < 0.9]
    given += [generator.choice(LINKS)] if len(names) == 2 and generator.random() < 0.5 else []
    used = [name for name in names if name in re.findall(r"\w+", " ".join([text, *given]))]
    return text, given, names, [name for name in used if generator.random() < 0.1]


def _sign(value):
    if isinstance(value, Fraction):
        return (value > 0) - (value < 0)
    if abs(value) < TINY:
        raise UnclearError
    return 1 if value > 0 else -1


def _inexact(value):
    return MP.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def _power(base, exponent):
    if abs(exponent) > 500:
        raise UnclearError
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        if exponent < 0 and _sign(base) == 0:
            raise NoValueError
        return base ** int(exponent)
    if _sign(base) < 0 and not isinstance(exponent, Fraction):
        _sign(exponent - MP.nint(exponent))
    if _sign(base) < 0 or (_sign(base) == 0 and _sign(exponent) < 0):
        raise NoValueError
    return base if base in (0, 1) and isinstance(base, Fraction) else _inexact(base) ** _inexact(exponent)


def _log(value):
    if _sign(value) <= 0:
        raise NoValueError
    return Fraction(0) if isinstance(value, Fraction) and value == 1 else MP.log(_inexact(value))


def _floor(value):
    if not isinstance(value, Fraction):
        _sign(value - MP.nint(value))
    return Fraction(value // 1 if isinstance(value, Fraction) else int(MP.floor(value)))


def _exp(value):
    if abs(value) > 500:
        raise UnclearError
    return Fraction(1) if isinstance(value, Fraction) and not value else MP.exp(_inexact(value))


OPERATIONS = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "USub": operator.neg}
OPERATIONS |= {"Div": lambda a, b: a * _power(b, Fraction(-1)), "max": max, "min": min, "abs": abs}
OPERATIONS |= {"exp": _exp, "log": _log, "sqrt": lambda a: _power(a, Fraction(1, 2))}
OPERATIONS |= {"floor": _floor, "ceil": lambda a: -_floor(-a), "sign": lambda a: Fraction(_sign(a))}
OPERATIONS |= {"tanh": lambda a: 1 - 2 / (_exp(2 * a) + 1), "cosh": lambda a: (_exp(a) + _exp(-a)) / 2}
SIGNS = {"LtE": (-1, 0), "Lt": (-1,), "GtE": (0, 1), "Gt": (1,), "Eq": (0,), "NotEq": (-1, 1)}


def _value(node, point):
    if isinstance(node, ast.Constant):
        return Fraction(repr(node.value))
    if isinstance(node, ast.Name):
        return {"e": +MP.e, **point}[node.id]
    if isinstance(node, ast.Call):
        name, parts = node.func.id, node.args
    else:
        name = type(node.op).__name__
        parts = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
    values = [_value(part, point) for part in parts]
    result = _power(*values) if name == "Pow" else _apply(name, values)
    if abs(result) > 10**30:
        raise UnclearError
    return result


def _apply(name, values):
    if not all(isinstance(value, Fraction) for value in values):
        if name == "Div" and _sign(values[1]) == 0:
            raise NoValueError
        values = list(map(_inexact, values))
    return OPERATIONS[name](*values)


def truth(text, point):
    """True, False, "undefined", or None where rounding could decide it."""
    tree = ast.parse(text.replace("^", "**"), mode="eval").body
    try:
        sides = [_value(side, point) for side in (tree.left, *tree.comparators)]
        links = zip(pairwise(sides), tree.ops, strict=True)
        return all(_sign(_apply("Sub", pair)) in SIGNS[type(link).__name__] for pair, link in links)
    except NoValueError:
        return "undefined"
    except UnclearError:
        return None


def points(generator, names, integers, count):
    special = [Fraction(number) for number in (*NUMBERS, "1/4", "3/4", "4", "-3", "3/2")]
    for _ in range(count):
        point = {}
        for name in names:
            anchor = generator.choice([*special, *point.values(), *(1 - value for value in point.values())])
            offset = Fraction(generator.randint(-999, 999), 100) * Fraction(10) ** generator.choice(
                (-7, -3, -1, -1, 0, 2)
            )
            value = anchor + offset * (generator.random() < 0.6)
            point[name] = Fraction(round(value)) if name in integers else value
        yield point


def contradiction(decision, text, given, names, integers, generator):
    """What independent evaluation has against the decision, if anything."""
    if decision.outcome in ("refuted", "undefined"):
        point = dict.fromkeys(names, Fraction(1)) | (decision.point or {})
        expected = False if decision.outcome == "refuted" else "undefined"
        is_inside = all(truth(item, point) in (True, None) for item in given)
        is_inside &= all(point[name].denominator == 1 for name in integers)
        return None if is_inside and truth(text, point) in (expected, None) else f"no witness at {point}"
    if decision.outcome == "proved":
        for point in points(generator, names, integers, 300):
            if all(truth(item, point) is True for item in given) and truth(text, point) not in (True, None):
                return f"fails at {point}"
    return None
