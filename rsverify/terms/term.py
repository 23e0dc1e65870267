"""Terms: real expressions and propositions about them, immutable, exact and never simplified.

A real term has no value where it takes the logarithm of a number that is not positive, the root of a negative
one, or divides by 0. A power b^x has one if b > 0; if b = 0 and x >= 0 (0^0 is 1); or if b < 0 and x is
whole.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from rsverify.errors import InputError, LimitError

MAX_DEPTH = 200

# An operation's arguments: r a real term, p a proposition, v the variable that it binds in the next
# argument, q a rational and n a name. A star repeats the letter before it.
REALS = {
    **{"num": "q", "var": "n", "pi": "", "add": "rr*", "mul": "rr*", "min": "rr*", "max": "rr*"},
    **dict.fromkeys(("neg", "exp", "expm1", "log", "log1p", "sqrt", "cosh", "sinh", "tanh"), "r"),
    **dict.fromkeys(("abs", "sign", "floor", "ceil"), "r"),
    **{"div": "rr", "pow": "rr"},
    "relent": "rr",  # p log(p / q), which is 0 at p = 0
    "call": "nrr*",  # an arbitrary function from the reals to the reals, such as a sequence
    "sum": "vrrr",  # the body over the whole numbers from the third argument to the fourth
    "prod": "vrrr",
}
PROPOSITIONS = {
    **dict.fromkeys(("le", "lt", "eq", "ne"), "rr"),  # both sides have a value, and compare so
    "whole": "r",
    "defined": "r",
    "and": "p*",
    "implies": "pp",  # wherever the first has a value and holds, so does the second
    "if": "ppp",  # the comparison has a value; the second holds where it does, and the third elsewhere
    "all": "vp",  # for every real number
    "each": "vprr",  # for every whole number from the third argument to the fourth
    "eventually": "vp",  # for every large enough real number
    "tends": "vrr",  # the body tends to the third argument as the variable grows without bound
}
_SIGNATURES = REALS | PROPOSITIONS


class Term:
    """`op` applied to `args`. Equal terms are one object, so `==` asks whether two are written alike."""

    __slots__ = ("__weakref__", "args", "depth", "op", "variables")
    _made: ClassVar["WeakValueDictionary[tuple, Term]"] = WeakValueDictionary()
    op: str
    args: tuple[Any, ...]
    depth: int
    variables: frozenset[str]
    """The names of the variables that are not bound."""

    def __new__(cls, op: str, *args: Any) -> "Term":
        _check(op, args)
        if (term := cls._made.get((op, *args))) is not None:
            return term
        term, parts = object.__new__(cls), [x for x in args if isinstance(x, Term)]
        free = [frozenset(args)] if op == "var" else [part.variables for part in parts]
        if _SIGNATURES[op].startswith("v"):
            free[:2] = [free[1] - free[0]]
        depth = 1 + max((part.depth for part in parts), default=0)
        if depth > MAX_DEPTH:
            raise LimitError(f"an expression is nested past the limit of {MAX_DEPTH} levels")
        for name, value in zip(cls.__slots__[1:], (args, depth, op, frozenset().union(*free)), strict=True):
            object.__setattr__(term, name, value)
        return cls._made.setdefault((op, *args), term)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a term cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, *self.args)

    def __repr__(self) -> str:
        return f"{self.op}({', '.join(map(str, self.args))})"

    @property
    def binds(self) -> bool:
        return _SIGNATURES[self.op].startswith("v")

    def parts(self, seen: set["Term"] | None = None) -> Iterator["Term"]:
        """Each subterm once, after those inside it."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            for argument in self.args:
                if isinstance(argument, Term):
                    yield from argument.parts(seen)
            yield self


def _check(op: str, args: tuple[Any, ...]) -> None:
    if not isinstance(op, str) or op not in _SIGNATURES:
        raise InputError(f"{op!r} is not an operation")
    letters = _SIGNATURES[op]
    if letters.endswith("*"):
        letters = letters[:-2] + letters[-2] * (len(args) - len(letters) + 2)
    if len(args) != len(letters) or not all(map(_fits, args, letters)):
        raise InputError(f"{op} has the wrong arguments")


def _fits(argument: Any, letter: str) -> bool:
    if letter in "qn":
        return type(argument) is (Fraction if letter == "q" else str)
    kinds: Mapping[str, Any] = {"r": REALS, "p": PROPOSITIONS, "v": ("var",)}
    return isinstance(argument, Term) and argument.op in kinds[letter]


def number(value: int | Fraction) -> Term:
    return Term("num", Fraction(value))


def variable(name: str) -> Term:
    return Term("var", name)
