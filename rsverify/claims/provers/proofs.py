"""A proof as a tree of steps, and its readable text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rsverify.claims.provers.algebra import ZERO, Atom, Exponent, Form, Monomial, total
from rsverify.claims.provers.regions import Fact

MEAN_VALUE = "mean value theorem"
TAYLOR = "Taylor's theorem"
TANGENTS = "exp and log lie on one side of their tangents"
CONCAVITY = "a concave function is least at an end of an interval"


class Step(NamedTuple):
    """`reason` has a {} for each of `values`, which are only turned into text if the step is kept."""

    reason: str
    values: tuple[Any, ...] = ()
    parts: tuple["Step", ...] = ()
    classical: str = ""
    shows: Fact | str | None = None

    def lines(self, depth: int = 0) -> Iterator[str]:
        reason = self.reason.format(*map(text, self.values))
        yield "  " * depth + (reason if self.shows is None else f"{text(self.shows)}: {reason}")
        for part in dict.fromkeys(self.parts):
            yield from part.lines(depth + 1)

    def theorems(self) -> Iterator[str]:
        if self.classical:
            yield self.classical
        for part in self.parts:
            yield from part.theorems()


def text(value: Any) -> str:
    if isinstance(value, Fact):
        left = total(part for part in value.form.parts() if part.ordered[0][1] > 0)
        if not left and value.form:
            return f"{text(-value.form)} {'<' if value.strict else '<='} 0"
        return f"{text(left)} {'>' if value.strict else '>='} {text(left - value.form)}"
    if isinstance(value, Form):
        terms = sorted(value.ordered, key=lambda item: item[1] < 0)
        joined = "".join((" - " if c < 0 else " + ") + _term(monomial, abs(c)) for monomial, c in terms)
        return "0" if value == ZERO else joined[3:] if joined[1] == "+" else f"-{joined[3:]}"
    if isinstance(value, Atom):
        return _factor(value, 1)
    if isinstance(value, tuple):
        is_equation = len(value) == 2 and value[0] == Fact(-value[1].form)
        return (
            text(value[0]).replace(">=", "==").replace("<=", "==")
            if is_equation
            else ", ".join(map(text, value))
        )
    return str(value)


def _term(monomial: Monomial, c: Any) -> str:
    exponent = total(part.argument * n for part, n in monomial if part.kind == "exp")
    others = [(part, n) for part, n in monomial if part.kind != "exp"]
    top = [str(c.p)] * (c.p != 1) + [_factor(part, n) for part, n in others if n > 0]
    top += [f"exp({text(exponent)})"] if exponent else []
    bottom = [str(c.q)] * (c.q != 1) + [_factor(part, -n) for part, n in others if n < 0]
    divisor = "*".join(bottom) if len(bottom) == 1 else f"({'*'.join(bottom)})"
    return ("*".join(top) or "1") + (f"/{divisor}" if bottom else "")


def _factor(part: Atom, n: Exponent) -> str:
    inside = [text(argument) for argument in part.arguments]
    if part.kind == "power":
        body = f"(({inside[0]})^({inside[1]}))"
    elif inside:
        body = f"{'' if part.kind == 'base' else part.kind}({inside[0]})"
    else:
        body = part.name or part.kind
    if 2 * n == 1:
        return f"sqrt{body}" if part.kind == "base" else f"sqrt({body})"
    return body if n == 1 else f"{body}^{n}" if isinstance(n, int) else f"{body}^({n})"
