"""Seeded random expressions with sums and means, each as text and as Python that shares no code with ours."""

import math
from fractions import Fraction

OUTCOMES = range(3)


def expression(generator, depth, names=("x", "beta", "n"), random=False):
    """The text, and a function from the values to its exact value."""

    def inner(names=names, random=random):
        return expression(generator, depth - 1, names, random)

    kinds = ["+", "-", "*", "/", "abs", "max", "square", "sum", "prod", "E", "Var"]
    kind = generator.choice(kinds if depth else ["name", "name", "number", "entry", *["X", "Y"] * random])
    if kind in ("name", "entry"):
        name = generator.choice(names)
        return (
            (name, lambda v: v[name]) if kind == "name" else (f"a({name} + 1)", lambda v: v["a"](v[name] + 1))
        )
    if kind == "number":
        digits = generator.choice(["2", "0.25", "13", "1e-3"])
        return digits, lambda v: Fraction(digits)
    if kind in ("X", "Y"):
        return kind, lambda v: v[kind][v["outcome"]]
    if kind in ("sum", "prod"):
        index = generator.choice("ij")
        top = generator.choice([name for name in names if name in "nij" and name != index])
        (body, value), fold = inner((*names, index)), sum if kind == "sum" else math.prod
        return (
            f"{kind}({body}, {index}=2..{top})",
            lambda v: Fraction(fold(value(v | {index: Fraction(k)}) for k in range(2, int(v[top]) + 1))),
        )
    if kind in ("E", "Var"):
        law, (body, value) = generator.choice("PQ"), inner(random=True)

        def moment(v, power):
            return sum(v[law][k] * value(v | {"outcome": k}) ** power for k in OUTCOMES)

        return (
            f"{kind}_{law}[{body}]",
            lambda v: moment(v, 1) if kind == "E" else moment(v, 2) - moment(v, 1) ** 2,
        )
    (left, f), (right, g) = inner(), inner()
    return {
        "+": (f"({left} + {right})", lambda v: f(v) + g(v)),
        "-": (f"(-{left} - {right})", lambda v: -f(v) - g(v)),
        "*": (f"({left}*{right})", lambda v: f(v) * g(v)),
        "/": (f"({left}/(1 + {right}^2))", lambda v: f(v) / (1 + g(v) ** 2)),
        "abs": (f"abs({left})", lambda v: abs(f(v))),
        "max": (f"max({left}, {right})", lambda v: max(f(v), g(v))),
        "square": (f"({left}^2)", lambda v: f(v) ** 2),
    }[kind]
