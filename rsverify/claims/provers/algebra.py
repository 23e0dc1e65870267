"""A normal form for real expressions: sums of rational multiples of products of powers of atoms.

Every operation keeps one promise: wherever its operands are defined, its result is defined and has the right
value. So x/x is 1 and exp(log(x)) is x, but sqrt(x**2) is |x| and log(x*y) stays whole. Whether a statement
is defined is settled beforehand, on the text as written.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any

from flint import fmpq

from rsverify.errors import UndecidedError, UndefinedError

Exponent = int | Fraction
Monomial = tuple[tuple["Atom", Exponent], ...]

_MAX_PRODUCTS = 40_000
_MAX_BITS = 40_000
_MAX_EXPANDED_POWER = 128


class TooLargeError(UndecidedError):
    """Multiplying out would take too long."""


class Atom:
    """Something that the algebra does not look inside. Equal atoms are the same object.

    The kinds are "variable", "pi", "exp" (of one monomial), "log", "base" (a sum or a prime under a negative
    or fractional exponent), "abs", "sign", "floor" and "power" (whose base is not yet known to be positive).
    """

    def __init__(self, kind: str, arguments: tuple["Form", ...], name: str) -> None:
        self.kind, self.arguments, self.name = kind, arguments, name
        # Ordering by structure rather than by age makes a proof independent of earlier ones.
        self.key: str = name or f"~{kind}({','.join(argument.key for argument in arguments)})"
        self.variables: frozenset[Atom] = frozenset(
            [self] if kind == "variable" else (x for argument in arguments for x in argument.variables)
        )

    @property
    def argument(self) -> "Form":
        return self.arguments[0]

    @cached_property
    def form(self) -> "Form":
        return term(((self, 1),))

    @cached_property
    def is_positive(self) -> bool:
        return self.kind in ("exp", "pi") or (self.kind == "base" and (self.argument.rational or 0) > 0)


@cache
def atom(kind: str, *arguments: "Form", name: str = "") -> Atom:
    return Atom(kind, arguments, name)


class Form:
    """An immutable sum, mapping each monomial to its coefficient, which is never zero."""

    def __init__(self, terms: dict[Monomial, Any]) -> None:
        self.terms = terms

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Any]]:
        return sorted(self.terms.items(), key=lambda item: [(part.key, n) for part, n in item[0]])

    @cached_property
    def key(self) -> str:
        return "+".join(f"{c}" + "".join(f"*{a.key}^{n}" for a, n in m) for m, c in self.ordered)

    @cached_property
    def atoms(self) -> list[Atom]:
        """The atoms that are not inside another."""
        return sorted({part for monomial in self.terms for part, _ in monomial}, key=lambda part: part.key)

    @cached_property
    def all_atoms(self) -> list[Atom]:
        """Every atom, each after those inside it."""
        inner = [part for outer in self.atoms for argument in outer.arguments for part in argument.all_atoms]
        return list(dict.fromkeys(inner + self.atoms))

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset().union(*(part.variables for part in self.atoms))

    @property
    def rational(self) -> Any | None:
        if not self.terms:
            return fmpq(0)
        return self.terms.get(()) if len(self.terms) == 1 else None

    @cached_property
    def scale(self) -> Any:
        """The size of the first coefficient."""
        return abs(self.ordered[0][1]) if self.terms else fmpq(1)

    @cached_property
    def primitive(self) -> "Form":
        """The positive multiple whose first coefficient is 1 or -1."""
        return self if self.scale == 1 else self * (1 / self.scale)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Any) -> "Form":
        return total((self, constant(other)))

    def __neg__(self) -> "Form":
        return self._negative

    @cached_property
    def _negative(self) -> "Form":
        return Form({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Any) -> "Form":
        return self + constant(other) * -1

    def __rsub__(self, other: Any) -> "Form":
        return -self + other

    def __mul__(self, other: Any) -> "Form":
        if not isinstance(other, Form):
            factor = _fmpq(other)
            if abs(factor) == 1:
                return self if factor > 0 else -self
            return Form({monomial: c * factor for monomial, c in self.terms.items()} if factor else {})
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.terms) * len(other.terms) > _MAX_PRODUCTS:
            raise TooLargeError("the statement is too large to multiply out")
        return total(
            term(merged(left, right), c * d)
            for left, c in self.terms.items()
            for right, d in other.terms.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Form":
        return self * constant(other) ** -1

    def __pow__(self, exponent: Exponent) -> "Form":
        return _raised(self, _tidy(exponent))

    def parts(self) -> Iterator["Form"]:
        return (Form({monomial: c}) for monomial, c in self.ordered)

    def grouped(self, selects: Callable[[Atom], bool]) -> dict[Monomial, "Form"]:
        """The coefficient of each product of selected atoms."""
        groups: dict[Monomial, dict[Monomial, Any]] = {}
        for monomial, c in self.ordered:
            chosen = tuple(factor for factor in monomial if selects(factor[0]))
            groups.setdefault(chosen, {})[tuple(f for f in monomial if not selects(f[0]))] = c
        return {chosen: Form(terms) for chosen, terms in groups.items()}


def _fmpq(number: Any) -> Any:
    return fmpq(number.numerator, number.denominator) if isinstance(number, Fraction) else fmpq(number)


def _tidy(exponent: Exponent) -> Exponent:
    return exponent.numerator if exponent.denominator == 1 else exponent


def as_exponent(number: Any) -> Exponent:
    return _tidy(Fraction(int(number.p), int(number.q)))


def constant(number: Any) -> Form:
    return number if isinstance(number, Form) else Form({(): _fmpq(number)} if number else {})


ZERO, ONE = constant(0), constant(1)


def variable(name: str) -> Atom:
    return atom("variable", name=name)


def total(forms: Iterable[Form]) -> Form:
    terms: dict[Monomial, Any] = {}
    for form in forms:
        for monomial, c in form.terms.items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
    return Form({monomial: c for monomial, c in terms.items() if c})


def product(forms: Iterable[Form]) -> Form:
    return math.prod(forms, start=ONE)


@lru_cache(maxsize=1 << 16)
def merged(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for part, n in right:
        powers[part] = _tidy(powers[part] + n) if part in powers else n
    return tuple(sorted(((part, n) for part, n in powers.items() if n), key=lambda factor: factor[0].key))


def term(monomial: Monomial, coefficient: Any = ONE.rational) -> Form:
    """One term, with whole powers of a base multiplied out."""
    for part, n in monomial:
        if part.kind == "base" and (n >= 1 or (n < 0 and part.is_positive)):
            whole = math.floor(n)
            return term(merged(monomial, ((part, -whole),)), coefficient) * part.argument**whole
    return Form({monomial: coefficient})


def _raised(base: Form, n: Exponent) -> Form:
    if n in (0, 1):
        return base if n else ONE
    if not base:
        if n < 0:
            raise UndefinedError("division by zero")
        return ZERO
    if len(base.terms) == 1:
        return _raised_term(base, n)
    if n > _MAX_EXPANDED_POWER:
        raise TooLargeError("the statement is too large to multiply out")
    if isinstance(n, int) and n > 0:
        half = base ** (n // 2)
        return half * half * base ** (n % 2)
    return constant(base.scale) ** n * term(((atom("base", base.primitive), n),))


def _raised_term(base: Form, n: Exponent) -> Form:
    ((monomial, c),) = base.terms.items()
    if abs(c) != 1 and c.height_bits() * abs(n) > _MAX_BITS:
        raise TooLargeError("a power is too large to work out exactly")
    if isinstance(n, int):
        return term(
            tuple((part, _tidy(k * n)) for part, k in monomial), c**n if abs(c) != 1 else c ** (n % 2)
        )
    outside = [term(((part, _tidy(k * n)),)) for part, k in monomial if part.is_positive]
    outside += [term(((atom("base", constant(p)), _tidy(k * n)),)) for p, k in _primes(abs(c))]
    inside = _uncertain_part(base)
    if inside.rational is not None:
        if c < 0:
            raise UndefinedError("a root of a negative number")
        return product(outside)
    if single := _single_power(inside):
        return product(outside) * term(((single[0], _tidy(single[1] * n)),))
    return product(outside) * term(((atom("base", inside), n),))


def _uncertain_part(single_term: Form) -> Form:
    """A term without the factors that are positive everywhere."""
    ((monomial, c),) = single_term.terms.items()
    return Form({tuple(factor for factor in monomial if not factor[0].is_positive): c / abs(c)})


def _single_power(single_term: Form) -> tuple[Atom, Exponent] | None:
    """The term as a power of an atom that cannot be negative unless the term is."""
    ((monomial, c),) = single_term.terms.items()
    if c < 0 or len(monomial) != 1:
        return None
    ((part, n),) = monomial
    return (atom("abs", part.form) if n % 2 == 0 and part.kind != "abs" else part), n


def _primes(number: Any) -> list[tuple[int, int]]:
    """A positive rational as a product of powers. A large factor may be left composite."""
    return [
        (int(p), side * int(k))
        for side, whole in ((1, number.p), (-1, number.q))
        for p, k in whole.factor(trial_limit=200)
    ]


def exp(argument: Form) -> Form:
    factors = []
    for monomial, c in argument.terms.items():
        if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1:
            factors.append(monomial[0][0].argument ** as_exponent(c))
        else:
            factors.append(term(((atom("exp", term(monomial)), as_exponent(c)),)))
    return product(factors)


def log(argument: Form) -> Form:
    if argument.rational is not None:
        if argument.rational <= 0:
            raise UndefinedError("the logarithm of a number that is not positive")
        return total(atom("log", constant(p)).form * k for p, k in _primes(argument.rational))
    outside = [log(constant(argument.scale))]
    if len(argument.terms) > 1:
        return outside[0] + atom("log", argument.primitive).form
    for part, n in next(iter(argument.terms)):
        if part.kind == "pi":
            outside.append(atom("log", part.form).form * n)
        elif part.is_positive:
            outside.append((part.argument if part.kind == "exp" else log(part.argument)) * n)
    inside = _uncertain_part(argument)
    if inside.rational is not None:
        return total(outside) + log(inside)
    if (single := _single_power(inside)) and single[0].form != inside:
        return total(outside) + log(single[0].form) * single[1]
    return total(outside) + atom("log", inside).form


def power(base: Form, exponent: Form) -> Form:
    if exponent.rational is not None:
        try:
            return base ** as_exponent(exponent.rational)
        except TooLargeError:
            pass
    if len(base.terms) == 1 and _uncertain_part(base) == ONE:
        return (
            atom("power", base, exponent).form if exponent.rational is not None else exp(exponent * log(base))
        )
    return atom("power", base, exponent).form


def absolute(argument: Form) -> Form:
    if argument.rational is not None:
        return constant(abs(argument.rational))
    return atom("abs", argument * (1 / argument.ordered[0][1])).form * argument.scale


def sign(argument: Form) -> Form:
    number = argument.rational
    return atom("sign", argument).form if number is None else constant((number > 0) - (number < 0))


def floor(argument: Form) -> Form:
    return atom("floor", argument).form if argument.rational is None else constant(argument.rational.floor())


BUILDERS: dict[str, Callable[..., Form]] = {
    "exp": exp,
    "log": log,
    "base": constant,
    "power": power,
    "abs": absolute,
    "sign": sign,
    "floor": floor,
}


def replace(form: Form, values: Mapping[Atom, Form]) -> Form:
    """Put values in the place of atoms, at any depth."""

    @cache
    def raised(part: Atom, n: Exponent) -> Form:
        if part in values:
            return values[part] ** n
        arguments = tuple(replace(argument, values) for argument in part.arguments)
        if arguments == part.arguments:
            return term(((part, n),))
        return exp(arguments[0] * n) if part.kind == "exp" else BUILDERS[part.kind](*arguments) ** n

    if not any(part in values for part in form.all_atoms):
        return form
    return total(product([raised(*factor) for factor in monomial]) * c for monomial, c in form.terms.items())


@cache
def derivative(form: Form, x: Atom) -> Form:
    """Right wherever the form is smooth, which the caller must show."""
    return total(
        term(merged(monomial, ((part, -1),)), c * _fmpq(n)) * _inner_derivative(part, x)
        for monomial, c in form.terms.items()
        for part, n in monomial
        if x in part.variables
    )


def _inner_derivative(part: Atom, x: Atom) -> Form:
    if part is x:
        return ONE
    if part.kind not in ("exp", "log", "base"):
        raise UndefinedError(f"{part.kind} has no derivative everywhere")
    outer = {"exp": lambda: part.form, "log": lambda: part.argument**-1, "base": lambda: ONE}[part.kind]
    return outer() * derivative(part.argument, x)
