"""A normal form for real expressions: sums of rational multiples of products of powers of atoms.

Every operation keeps one promise: wherever its operands are defined, its result is defined and has the right
value. So x/x is 1 and exp(log(x)) is x, but sqrt(x^2) is |x| and log(x*y) stays whole.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from rsverify.errors import UndecidedError, UndefinedError

Exponent = int | Fraction
Monomial = tuple[tuple["Atom", Exponent], ...]

MAX_PRODUCTS, MAX_BITS, MAX_POWER, MAX_UNROLLED = 40_000, 40_000, 128, 200
BINDERS = ("sum", "prod")


class TooLargeError(UndecidedError):
    """Multiplying out would take too long."""


class Atom:
    """Something that the algebra does not look inside. Equal atoms are the same object.

    The kinds are variable, bound (a variable under a binder), pi, exp, log, abs, sign, floor, call (of an
    arbitrary function), base (its argument itself, kept whole under a negative or fractional exponent),
    power (whose base may not be positive), exists (see `power_exists`), and sum and prod (of a body over
    the whole numbers between two ends).
    """

    def __init__(self, kind: str, arguments: tuple["Form", ...], name: str) -> None:
        self.kind, self.arguments, self.name = kind, arguments, name
        # Ordering by structure rather than by age makes a proof independent of earlier ones.
        key = name if kind == "variable" else f"~{kind}{name}({','.join(u.key for u in arguments)})"
        self.key: str = key if len(key) < 2000 else key[:1000] + hashlib.sha256(key.encode()).hexdigest()
        free = {self} if kind in ("variable", "bound") else {x for u in arguments for x in u.variables}
        self.variables: frozenset[Atom] = frozenset(free - {self.index} if kind in BINDERS else free)

    @property
    def argument(self) -> "Form":
        return self.arguments[0]

    @cached_property
    def form(self) -> "Form":
        return term(((self, 1),))

    @cached_property
    def all_atoms(self) -> list["Atom"]:
        """Those inside it, and then itself."""
        return list(dict.fromkeys([*(part for u in self.arguments for part in u.all_atoms), self]))

    @cached_property
    def is_positive(self) -> bool:
        return self.kind in ("exp", "pi") or (self.kind == "base" and (self.argument.rational or 0) > 0)

    @property
    def index(self) -> "Atom":
        """What a sum or a product binds."""
        return atom("bound", name=self.name)

    def opened(self, taken: Iterable["Atom"] = ()) -> tuple["Form", "Atom", "Form", "Form"]:
        """The body of a sum or a product in a new variable, that variable, and the two ends."""
        index, (body, low, high) = fresh({*taken, *self.variables}), self.arguments
        return replace(body, {self.index: index.form}), index, low, high


_made = cache(Atom)


def atom(kind: str, *arguments: "Form", name: str = "") -> Atom:
    return _made(kind, arguments, name)


def variable(name: str) -> Atom:
    return atom("variable", name=name)


def fresh(taken: Iterable[Atom], stem: str = "i") -> Atom:
    names = {x.name for x in taken}
    return variable(next(name for k in count() if (name := f"{stem}{k or ''}") not in names))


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

    @cached_property
    def rational(self) -> Any:
        """The number that the form is, or None."""
        return fmpq(0) if not self.terms else self.terms.get(()) if len(self.terms) == 1 else None

    @cached_property
    def scale(self) -> Any:
        """The size of the first coefficient."""
        return abs(self.ordered[0][1]) if self.terms else fmpq(1)

    @cached_property
    def primitive(self) -> "Form":
        """The positive multiple whose first coefficient is 1 or -1."""
        return self if self.scale == 1 else self * (1 / self.scale)

    def grouped(self, selects: Callable[[Atom], bool]) -> dict[Monomial, "Form"]:
        """The coefficient of each product of selected atoms."""
        groups: dict[Monomial, dict[Monomial, Any]] = {}
        for monomial, c in self.ordered:
            chosen = tuple(factor for factor in monomial if selects(factor[0]))
            groups.setdefault(chosen, {})[tuple(f for f in monomial if not selects(f[0]))] = c
        return {chosen: Form(terms) for chosen, terms in groups.items()}

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Form) and self.terms == other.terms)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Any) -> "Form":
        return total((self, constant(other)))

    @cached_property
    def _negative(self) -> "Form":
        return Form({monomial: -c for monomial, c in self.terms.items()})

    def __neg__(self) -> "Form":
        return self._negative

    def __sub__(self, other: Any) -> "Form":
        return self + -constant(other)

    def __rsub__(self, other: Any) -> "Form":
        return -self + other

    def __mul__(self, other: Any) -> "Form":
        if not isinstance(other, Form):
            factor = as_fmpq(other)
            if abs(factor) == 1:
                return self if factor > 0 else -self
            return Form({monomial: c * factor for monomial, c in self.terms.items()} if factor else {})
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise TooLargeError("the statement is too large to multiply out")
        return total(term(merged(u, v), c * d) for u, c in self.terms.items() for v, d in other.terms.items())

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Form":
        return self * constant(other) ** -1

    def __pow__(self, n: Exponent) -> "Form":
        """A fractional power needs a base that is not negative, and a negative one a base other than 0."""
        if n in (0, 1):
            return self if n else ONE
        if not self and n < 0:
            raise UndefinedError("division by zero")
        if len(self.terms) <= 1:
            return _raised_term(self, _tidy(n)) if self else ZERO
        if n > MAX_POWER:
            raise TooLargeError("the statement is too large to multiply out")
        if n.denominator == 1 and n > 0:
            half = self ** (n // 2)
            return half * half * self ** (n % 2)
        return constant(self.scale) ** n * term(((atom("base", self.primitive), _tidy(n)),))


def as_fmpq(number: Any) -> Any:
    return fmpq(number.numerator, number.denominator) if isinstance(number, Fraction) else fmpq(number)


def as_exponent(number: Any) -> Exponent:
    return _tidy(Fraction(int(number.p), int(number.q)))


def _tidy(exponent: Exponent) -> Exponent:
    return exponent.numerator if exponent.denominator == 1 else exponent


def constant(number: Any) -> Form:
    return number if isinstance(number, Form) else Form({(): as_fmpq(number)} if number else {})


ZERO, ONE = constant(0), constant(1)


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


def _raised_term(base: Form, n: Exponent) -> Form:
    ((monomial, c),) = base.terms.items()
    if abs(c) != 1 and c.height_bits() * abs(n) > MAX_BITS:
        raise TooLargeError("a power is too large to work out exactly")
    if isinstance(n, int):
        return term(tuple((part, _tidy(k * n)) for part, k in monomial), c ** (n % 2 if abs(c) == 1 else n))
    outside = [term(((part, _tidy(k * n)),)) for part, k in monomial if part.is_positive]
    outside += [term(((atom("base", constant(p)), _tidy(k * n)),)) for p, k in _primes(abs(c))]
    inside = _uncertain_part(base)
    if inside == -ONE:
        raise UndefinedError("a root of a negative number")
    part, k = _single_power(inside) or (atom("base", inside), 1)
    return product(outside) * (ONE if inside == ONE else term(((part, _tidy(k * n)),)))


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
    sides = ((1, number.p), (-1, number.q))
    return [(int(p), side * int(k)) for side, whole in sides for p, k in whole.factor(trial_limit=200)]


def exp(argument: Form) -> Form:
    """exp(a + b) = exp(a) exp(b), exp(c a) = exp(a)^c and exp(c log a) = a^c."""
    return product(
        m[0][0].argument ** as_exponent(c)
        if len(m) == 1 and m[0][0].kind == "log" and m[0][1] == 1
        else term(((atom("exp", term(m)), as_exponent(c)),))
        for m, c in argument.terms.items()
    )


def log(argument: Form) -> Form:
    """Factors that are positive everywhere come out, as does the exponent of a single power."""
    if argument.rational is not None and argument.rational <= 0:
        raise UndefinedError("the logarithm of a number that is not positive")
    logs = [atom("log", constant(p)).form * k for p, k in _primes(argument.scale)]
    if len(argument.terms) > 1:
        return total(logs) + atom("log", argument.primitive).form
    for part, n in next(iter(argument.terms)):
        if part.is_positive:
            logs.append((part.argument if part.kind == "exp" else _log_of_positive(part)) * n)
    inside = _uncertain_part(argument)
    if inside.rational is not None:
        return total(logs) if inside == ONE else log(inside)
    if (single := _single_power(inside)) and single[0].form != inside:
        return total(logs) + log(single[0].form) * single[1]
    return total(logs) + atom("log", inside).form


def _log_of_positive(part: Atom) -> Form:
    return atom("log", part.form).form if part.kind == "pi" else log(part.argument)


def power(base: Form, exponent: Form) -> Form:
    if exponent.rational is None and len(base.terms) == 1 and _uncertain_part(base) == ONE:
        return exp(exponent * log(base))
    try:
        if exponent.rational is not None:
            return base ** as_exponent(exponent.rational)
    except TooLargeError:
        pass
    return atom("power", base, exponent).form


def power_exists(base: Form, exponent: Form) -> Form:
    """1 where the power has a value, and 0 elsewhere."""
    is_positive = len(base.terms) == 1 and _uncertain_part(base) == ONE
    return ONE if is_positive else atom("exists", base, exponent).form


def absolute(argument: Form) -> Form:
    if argument.rational is not None:
        return constant(abs(argument.rational))
    return atom("abs", argument * (1 / argument.ordered[0][1])).form * argument.scale


def sign(argument: Form) -> Form:
    number = argument.rational
    return atom("sign", argument).form if number is None else constant((number > 0) - (number < 0))


def floor(argument: Form) -> Form:
    return atom("floor", argument).form if argument.rational is None else constant(argument.rational.floor())


def folded(kind: str, body: Form, index: Atom, low: Form, high: Form) -> Form:
    """A sum or a product. It is defined where the body is, at `low` and at each whole number in the range.

    Asking for `low` even if the range is empty is what lets a factor come out of a sum.
    """
    combine, length = (total if kind == "sum" else product), (high - low).rational
    if length is not None and (length < 0 or (length < MAX_UNROLLED and low.rational is not None)):
        steps = range(int(low.rational.ceil()), int(high.rational.floor()) + 1) if length >= 0 else ()
        return combine(replace(body, {index: constant(i)}) for i in steps)
    if kind == "prod":
        return binder(kind, body, index, low, high).form
    groups = body.grouped(lambda part: index in part.variables)
    return total(c * binder(kind, term(monomial), index, low, high).form for monomial, c in groups.items())


def binder(kind: str, body: Form, index: Atom, low: Form, high: Form) -> Atom:
    """The index is numbered past every other in sight, so it captures none and its name is of no account."""
    others = [x for u in (body, low, high) for x in u.variables - {index} if x.kind == "bound"]
    others += [part for part in body.all_atoms if part.kind in BINDERS]
    name = str(1 + max((int(x.name) for x in others if x.name.isdigit()), default=0))
    return atom(kind, replace(body, {index: atom("bound", name=name).form}), low, high, name=name)


BUILDERS: dict[str, Callable[..., Form]] = {
    "exp": exp, "log": log, "base": constant, "power": power, "exists": power_exists,
    "abs": absolute, "sign": sign, "floor": floor,
}  # fmt: skip


class Function(NamedTuple):
    name: str
    parameters: tuple[Atom, ...]
    body: Form

    def is_called_by(self, part: Atom) -> bool:
        return (part.kind, part.name, len(part.arguments)) == ("call", self.name, len(self.parameters))

    def at(self, arguments: Iterable[Form]) -> dict[Atom, Form]:
        return dict(zip(self.parameters, arguments, strict=True))


def replace(form: Form, values: Mapping[Atom, Form], function: Function | None = None) -> Form:
    """Put values in the place of atoms, and a body in the place of a function, at any depth."""
    own = tuple((part, values[part]) for part in form.all_atoms if part in values)
    called = function if function and any(map(function.is_called_by, form.all_atoms)) else None
    return _replaced(form, own, called) if own or called else form


@lru_cache(maxsize=1 << 17)
def _replaced(form: Form, pairs: tuple[tuple[Atom, Form], ...], function: Function | None) -> Form:
    values = dict(pairs)

    def raised(part: Atom, n: Exponent) -> Form:
        if part in values:
            return values[part] ** n
        if not any(each in values or (function and function.is_called_by(each)) for each in part.all_atoms):
            return term(((part, n),))
        if part.kind in BINDERS:
            others = (*values.values(), *(x.form for x in values), function.body if function else ZERO)
            body, index, low, high = part.opened(x for u in others for x in u.variables)
            body, low, high = (replace(u, values, function) for u in (body, low, high))
            return folded(part.kind, body, index, low, high) ** n
        arguments = [replace(argument, values, function) for argument in part.arguments]
        if function and function.is_called_by(part):
            return replace(function.body, function.at(arguments)) ** n
        if part.kind == "call":
            return term(((atom("call", *arguments, name=part.name), n),))
        return exp(arguments[0] * n) if part.kind == "exp" else BUILDERS[part.kind](*arguments) ** n

    done = {factor: raised(*factor) for factor in {factor for monomial in form.terms for factor in monomial}}
    return total(product(map(done.__getitem__, monomial)) * c for monomial, c in form.terms.items())


def is_zero(form: Form) -> bool:
    """Whether the form vanishes once its denominators are cleared."""
    while divisors := [
        (len(a.key), a.key, n, a) for m in form.terms for a, n in m if a.kind == "base" and n < 0
    ]:
        _, _, n, part = max(divisors, key=lambda item: (item[0], item[1], -item[2]))
        form = total(term(merged(m, ((part, math.ceil(-n)),)), c) for m, c in form.terms.items())
    return not form


@lru_cache(maxsize=1 << 14)
def derivative(form: Form, x: Atom) -> Form:
    """Right wherever the form is smooth: see `facts.conditions`."""
    return total(
        term(merged(monomial, ((part, -1),)), c * as_fmpq(n)) * _inner_derivative(part, x)
        for monomial, c in form.terms.items()
        for part, n in monomial
        if x in part.variables
    )


def _inner_derivative(part: Atom, x: Atom) -> Form:
    if part is x:
        return ONE
    if part.kind == "sum" and all(x not in end.variables for end in part.arguments[1:]):
        body, low, high = part.arguments
        return folded("sum", derivative(body, x), part.index, low, high)
    if part.kind not in ("exp", "log", "base"):
        raise UndefinedError(f"{part.kind} has no derivative everywhere")
    outer = part.form if part.kind == "exp" else part.argument**-1 if part.kind == "log" else ONE
    return outer * derivative(part.argument, x)


@lru_cache(maxsize=1 << 16)
def linear(form: Form, x: Atom) -> tuple[Form, Form] | None:
    """The slope and the intercept, if the form is linear in the variable x."""
    groups = form.grouped(lambda part: x in part.variables)
    slope, intercept = groups.pop(((x, 1),), None), groups.pop((), ZERO)
    return None if slope is None or groups else (slope, intercept)
