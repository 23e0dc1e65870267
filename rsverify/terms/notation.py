"""Terms written with Python's operators, for statements about many indexed quantities."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NoReturn, Self

from rsverify.terms.building import conjunction, joined, substituted
from rsverify.terms.term import Term, number, variable

branches: ContextVar[Mapping[Term, bool]] = ContextVar("branches")
"""The comparisons that Python code may branch on, with the way that each goes."""


def term_of(value: Any) -> Term:
    if isinstance(value, Written):
        return value.term
    if not isinstance(value, int | Fraction):
        raise TypeError(f"{value!r} is not exact; write a whole number or a Fraction")
    return number(value)


class Written:
    def __init__(self, term: Term) -> None:
        self.term = term

    def at(self, **values: Any) -> Self:
        """With these values for the variables of these names."""
        kind: Any = Prop if isinstance(self, Prop) else Expr
        return kind(substituted(self.term, {name: term_of(value) for name, value in values.items()}))

    def __bool__(self) -> bool:
        if self.term not in branches.get({}):
            raise TypeError("a formula is neither true nor false; write a <= b <= c as between(a, b, c)")
        return branches.get()[self.term]


class Prop(Written):
    def __and__(self, other: "Prop") -> "Prop":
        return both(self, other)


def apply(op: str, *operands: Any) -> "Expr":
    terms = [term_of(operand) for operand in operands]
    if op in ("add", "mul"):
        # Python's sum starts from 0.
        return Expr(joined(op, *([x for x in terms if x is not number(op == "mul")] or terms[:1])))
    return Expr(Term(op, *terms))


def both_ways(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return (lambda self, other: operation(self, other), lambda self, other: operation(other, self))


def _comparison(op: str) -> Callable[[Any, Any], Prop]:
    return lambda left, right: Prop(Term(op, term_of(left), term_of(right)))


class Expr(Written):
    free_symbols = frozenset[Any]()
    """Marks it as symbolic for `rsverify.arithmetic`."""

    def __float__(self) -> NoReturn:
        raise TypeError("a formula is not a number")

    __int__ = __float__

    def __neg__(self) -> "Expr":
        return apply("neg", self)

    def __abs__(self) -> "Expr":
        return apply("abs", self)

    __add__, __radd__ = both_ways(lambda left, right: apply("add", left, right))
    __sub__, __rsub__ = both_ways(lambda left, right: apply("add", left, apply("neg", right)))
    __mul__, __rmul__ = both_ways(lambda left, right: apply("mul", left, right))
    __truediv__, __rtruediv__ = both_ways(lambda left, right: apply("div", left, right))
    __pow__, __rpow__ = both_ways(lambda left, right: apply("pow", left, right))
    __le__, __ge__ = both_ways(_comparison("le"))
    __lt__, __gt__ = both_ways(_comparison("lt"))

    def __eq__(self, other: Any) -> Any:
        return _comparison("eq")(self, other)

    def __ne__(self, other: Any) -> Any:
        return _comparison("ne")(self, other)


class Index(Expr):
    """A variable that runs over the whole numbers from `low` to `high`."""

    def __init__(self, name: str, low: Any, high: Any) -> None:
        super().__init__(variable(name))
        self.name, self.low, self.high = name, low, high

    def over(self, low: Any, high: Any) -> "Index":
        return Index(self.name, low, high)

    def holds(self, value: Any) -> Prop:
        """That the value is one of those that it runs over."""
        return whole(value) & between(self.low, value, self.high)


def symbols(names: str) -> list[Expr]:
    return [Expr(variable(name)) for name in names.split()]


def unknown(name: str, *arguments: Any) -> Expr:
    """A function of which nothing is known but what is supposed. Use `at` for other arguments."""
    return Expr(Term("call", name, *map(term_of, arguments)))


def exp(x: Any) -> Expr:
    return apply("exp", x)


def log(x: Any) -> Expr:
    return apply("log", x)


def sqrt(x: Any) -> Expr:
    return apply("sqrt", x)


def sign(x: Any) -> Expr:
    return apply("sign", x)


def maximum(*values: Any) -> Expr:
    return apply("max", *values)


def minimum(*values: Any) -> Expr:
    return apply("min", *values)


def same(left: Any, right: Any) -> Expr:
    """1 if they are equal, and otherwise 0."""
    return 1 - sign(abs(left - right))


def exceeds(left: Any, right: Any) -> Expr:
    """1 if the first is larger, and otherwise 0."""
    return sign(maximum(left - right, 0))


def reaches(left: Any, right: Any) -> Expr:
    """1 if the first is no smaller, and otherwise 0."""
    return 1 - exceeds(right, left)


def _bound(op: str, parts: tuple[Any, ...]) -> Term:
    *indices, body = parts
    term = term_of(body)
    for index in reversed(indices):
        term = Term(op, index.term, term, term_of(index.low), term_of(index.high))
    return term


def total(*indices_and_body: Any) -> Expr:
    return Expr(_bound("sum", indices_and_body))


def product(*indices_and_body: Any) -> Expr:
    return Expr(_bound("prod", indices_and_body))


def each(*indices_and_body: Any) -> Prop:
    return Prop(_bound("each", indices_and_body))


def both(*parts: Prop) -> Prop:
    return Prop(conjunction(part.term for part in parts))


def implies(condition: Prop, conclusion: Prop) -> Prop:
    return Prop(Term("implies", condition.term, conclusion.term))


def between(low: Any, value: Any, high: Any) -> Prop:
    return _comparison("le")(low, value) & _comparison("le")(value, high)


def whole(value: Any) -> Prop:
    return Prop(Term("whole", term_of(value)))
