"""What forms, literals and terms mean, worked out in floats by code that shares nothing with the kernel.

It is for small numbers on a coarse grid, where a difference below 1e-9 is an exact 0. A point maps the name
of each variable to a number, and that of each function to a function.
"""

import math
from itertools import product

GRID = (0, 1, -1, 2, 0.5, -0.5, 3, -2, 1.5)
FINE_GRID = tuple(k / 4 for k in range(-12, 25))
FUNCTIONS = (lambda x: 1, lambda x: -1, lambda x: x + 1, lambda x: 2 - x, lambda x: 1 - x % 1, lambda x: 0)
_LARGE = 1e5


class NoValueError(Exception):
    pass


def snapped(x):
    return round(x) if abs(x - round(x)) < 1e-9 else x


def power(base, exponent):
    base, exponent = snapped(base) if abs(base) < 1e-14 else base, snapped(exponent)
    if (base == 0 and exponent < 0) or (base < 0 and exponent % 1):
        raise NoValueError
    return float(base) ** exponent


def log(x):
    if x <= 1e-14:
        raise NoValueError
    return math.log(x)


def exists(base, exponent):
    try:
        power(base, exponent)
    except NoValueError:
        return 0
    return 1


def sign(x):
    return (snapped(x) > 0) - (snapped(x) < 0)


def span(low, high):
    return range(math.ceil(snapped(low)), math.floor(snapped(high)) + 1)


OPERATIONS = {
    **{name: getattr(math, name) for name in ("exp", "expm1", "cosh", "sinh", "tanh")},
    **{"log": log, "power": power, "pow": power, "exists": exists, "sign": sign},
    **{"abs": abs, "min": min, "max": max, "sum": sum, "prod": math.prod},
    "pi": lambda: math.pi,
    "base": lambda x: x,
    "floor": lambda x: math.floor(snapped(x)),
    "ceil": lambda x: math.ceil(snapped(x)),
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "neg": lambda x: -x,
    "div": lambda x, y: x * power(y, -1),
    "sqrt": lambda x: power(x, 0.5),
    "log1p": lambda x: log(1 + x),
}


def form_value(form, point):
    return sum(
        float(c) * math.prod(power(_atom_value(part, point), float(n)) for part, n in monomial)
        for monomial, c in form.terms.items()
    )


def _atom_value(part, point):
    if part.kind in ("variable", "bound"):
        return point[part.name]
    if part.kind in ("sum", "prod"):
        body, *ends = part.arguments
        low, high = (form_value(end, point) for end in ends)
        _, *values = (form_value(body, {**point, part.name: i}) for i in (low, *span(low, high)))
        return OPERATIONS[part.kind](values)
    function = point[part.name] if part.kind == "call" else OPERATIONS[part.kind]
    return function(*(form_value(argument, point) for argument in part.arguments))


def holds(literal, point):
    if hasattr(literal, "size"):
        places = product(FINE_GRID, repeat=literal.size)
        inner = ({**point, **{f"@{k}": x for k, x in enumerate(place)}} for place in places)
        return not any(all(holds(fact, there) for fact in literal.facts) for there in inner)
    try:
        return sign(form_value(literal.form, point)) >= literal.strict
    except NoValueError:
        return False


def points(variables, functions=(), grid=GRID):
    names = [*sorted(variables), *sorted(functions)]
    for values in product(*[grid] * len(variables), *[FUNCTIONS] * len(functions)):
        yield dict(zip(names, values, strict=True))


def points_of(clause):
    facts = [fact for literal in clause for fact in getattr(literal, "facts", [literal])]
    atoms = {part for fact in facts for part in fact.form.all_atoms}
    return points(*({part.name for part in atoms if part.kind == kind} for kind in ("variable", "call")))


def term_value(term, point):
    op, args = term.op, term.args
    if op in ("num", "var"):
        return float(args[0]) if op == "num" else point[args[0]]
    if op in ("sum", "prod"):
        return OPERATIONS[op]([term_value(args[1], there) for there in _range(term, point)])
    function = point[args[0]] if op == "call" else OPERATIONS[op]
    return function(*(term_value(x, point) for x in args[op == "call" :]))


def _range(term, point):
    return [{**point, term.args[0].args[0]: i} for i in span(*(term_value(x, point) for x in term.args[2:]))]


def is_true(proposition, point):
    """False also where it has no value."""
    try:
        return _is_true(proposition, point)
    except NoValueError:
        return False


def _is_true(proposition, point):
    op, args = proposition.op, proposition.args
    if op == "and":
        return all(_is_true(part, point) for part in args)
    if op == "implies":
        return not is_true(args[0], point) or _is_true(args[1], point)
    if op == "if":
        return _is_true(args[1] if _is_true(args[0], point) else args[2], point)
    if op == "each":
        return all(_is_true(args[1], there) for there in _range(proposition, point))
    if op in ("all", "eventually"):
        places = FINE_GRID if op == "all" else [_LARGE]
        return all(_is_true(args[1], {**point, args[0].args[0]: x}) for x in places)
    if op == "tends":
        return (
            abs(term_value(args[1], {**point, args[0].args[0]: _LARGE}) - term_value(args[2], point)) < 0.01
        )
    sides = [term_value(side, point) for side in args]
    if op in ("whole", "defined"):
        return op == "defined" or snapped(sides[0]) % 1 == 0
    return sign(sides[1] - sides[0]) in {"le": (0, 1), "lt": (1,), "eq": (0,), "ne": (-1, 1)}[op]


def is_false_somewhere(statement):
    functions = {part.args[0] for part in statement.parts() if part.op == "call"}
    return not all(is_true(statement, point) for point in points(statement.variables, functions))
