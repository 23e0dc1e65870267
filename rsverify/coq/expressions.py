"""Real expressions as Coq reads them. Unlike a kernel's form, an expression is never simplified."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from flint import fmpz

from rsverify.errors import InputError, RsverifyError
from rsverify.kernel.forms import Atom, Exponent, Form, Monomial

ARITHMETIC = ("num", "add", "mul", "neg")
FUNCTIONS = {
    **{"pi": "PI", "exp": "exp", "log": "ln", "abs": "Rabs", "sign": "sign", "floor": "floor"},
    **{"power": "power", "exists": "power_exists"},
}
"""The Coq function for each kind of atom."""
DEFINED = "coq"
"""The kind of atom for a function that the file itself defines. No certificate can hold one."""
SUM, PRODUCT, SIGNED, POWER, APPLIED, CLOSED = range(6)


class NoTranslationError(InputError):
    """A part of a valid certificate cannot be written for Coq."""


@contextmanager
def refusing(part: str) -> Iterator[None]:
    """Names the part of a certificate whose translation fails."""
    try:
        yield
    except (RsverifyError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise NoTranslationError(f"{part} has no translation to Coq: {reason}") from None


class Expression:
    """`op` applied to `args`. Build one with `node`, so that equal expressions are one object.

    Besides arithmetic, `op` is "var" (with the kernel's atom as `datum`), "factor" (a power whose exponent is
    the datum), "decimal", "natural" (Coq's x ^ n), or the name of a Coq function.
    """

    def __init__(self, op: str, args: tuple["Expression", ...], datum: Any) -> None:
        self.op, self.args, self.datum = op, args, datum
        self.variables: frozenset[Atom] = frozenset([datum] if op == "var" else ()).union(
            *(x.variables for x in args)
        )

    def __add__(self, other: "Expression") -> "Expression":
        return node("add", self, other)

    def __sub__(self, other: "Expression") -> "Expression":
        return self + -other

    def __mul__(self, other: "Expression") -> "Expression":
        return node("mul", self, other)

    def __neg__(self) -> "Expression":
        return node("neg", self)

    def __pow__(self, n: Exponent) -> "Expression":
        return node("factor", self, datum=Fraction(n))

    def at(self, values: Mapping[Atom, "Expression"]) -> "Expression":
        if self.variables.isdisjoint(values):
            return self
        if self.op == "var":
            return values[self.datum]
        return node(self.op, *(x.at(values) for x in self.args), datum=self.datum)


_made = cache(Expression)


def node(op: str, *args: Expression, datum: Any = None) -> Expression:
    return args[0] if op in ("add", "mul") and len(args) == 1 else _made(op, args, datum)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def number(value: Any) -> Expression:
    return node("num", datum=fraction(value))


@lru_cache(maxsize=1 << 16)
def of_form(form: Form) -> Expression:
    return node("add", *(of_term(*item) for item in form.ordered)) if form else number(0)


def of_term(monomial: Monomial, c: Any) -> Expression:
    if not monomial:
        return number(c)
    factors = [of_atom(part) if n == 1 else of_atom(part) ** n for part, n in monomial]
    size = node("mul", *[number(abs(c))] * (abs(c) != 1), *factors)
    return size if c > 0 else -size


def of_atom(part: Atom) -> Expression:
    if part.kind in ("variable", "bound"):
        return node("var", datum=part)
    if part.kind == "base":
        return of_form(part.argument)
    if part.kind == DEFINED:
        return node(part.name, *map(of_form, part.arguments))
    if part.kind not in FUNCTIONS:
        raise NoTranslationError(
            f"it has {'an unknown function' if part.kind == 'call' else 'a sum or a product'}"
        )
    return node(FUNCTIONS[part.kind], *map(of_form, part.arguments))


def digits(whole: int) -> str:
    """Python refuses to print a long integer."""
    return str(fmpz(whole))


def rational(value: Any) -> str:
    """A literal of Coq's type Q."""
    return f"({digits(int(value.numerator))} # {digits(int(value.denominator))})"


def listed(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


def decimal_places(value: Fraction) -> int | None:
    return next((places for places in range(1, 21) if 10**places % value.denominator == 0), None)


Written = tuple[str, int]
"""A text, and how tightly it binds."""


def bracketed(written: Written, least: int = CLOSED) -> str:
    return written[0] if written[1] >= least else f"({written[0]})"


def layout(expression: Expression, inner: Callable[[Expression], Written]) -> Written:
    """The text of anything but a variable, from those of its parts."""

    def part(x: Expression, least: int = CLOSED) -> str:
        return bracketed(inner(x), least)

    op, args, datum = expression.op, expression.args, expression.datum
    if op == "num":
        if datum.denominator > 1:
            return f"{digits(datum.numerator)} / {digits(datum.denominator)}", PRODUCT
        return digits(datum.numerator), SIGNED if datum < 0 else CLOSED
    if op == "decimal":
        places = decimal_places(datum) or 1
        figures = digits(int(datum * 10**places)).zfill(places + 1)
        return f"{figures[:-places]}.{figures[-places:]}", CLOSED
    if op == "add":
        later = (
            f" - {part(x.args[0], PRODUCT)}" if x.op == "neg" else f" + {part(x, PRODUCT)}" for x in args[1:]
        )
        return part(args[0], SUM) + "".join(later), SUM
    if op in ("mul", "Rdiv"):
        factors = [part(args[0], PRODUCT), *(part(x, POWER) for x in args[1:])]
        return (" * " if op == "mul" else " / ").join(factors), PRODUCT
    if op == "neg":
        # Coq would take the sign into these numerals, which makes them other terms.
        is_numeral = args[0].op == "decimal" or args[0] is number(0)
        return f"- ({part(args[0])})" if is_numeral else f"- {part(args[0], POWER)}", SIGNED
    if op == "natural":
        return f"{part(args[0])} ^ {datum}", POWER
    if op == "factor":
        return f"power {part(args[0])} {part(number(datum))}", APPLIED
    return " ".join([op, *map(part, args)]), APPLIED if args else CLOSED
