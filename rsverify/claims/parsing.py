"""Read comparisons from text. Nothing is executed, and nothing is simplified, so x/x stays undefined at 0."""

import difflib
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, NoReturn

import sympy

from rsverify.arithmetic import Ball, precision, rational
from rsverify.claims.provers import Comparison
from rsverify.claims.provers.statements import value_at
from rsverify.errors import InputError, LimitError, UndecidedError, UndefinedError

MAX_CHARACTERS = 4000
MAX_NESTING = 40
MAX_VARIABLES = 26
MAX_CONSTANT_DIGITS = 10_000

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>[^\W\d²³][^\W²³]*'*)"
    r"|(?P<mark>\*\*|<=|>=|==|!=|&&|\S)"
)
_SPELLINGS = {
    **{"^": "**", "=": "==", "\N{LESS-THAN OR EQUAL TO}": "<=", "\N{GREATER-THAN OR EQUAL TO}": ">="},
    **{
        "\N{NOT EQUAL TO}": "!=",
        "\N{MINUS SIGN}": "-",
        "\N{MULTIPLICATION SIGN}": "*",
        "\N{MIDDLE DOT}": "*",
    },
    **{"and": ",", "&&": ",", "&": ",", ";": ",", "\N{GREEK SMALL LETTER PI}": "pi"},
}
_RELATIONS = ("<=", "<", ">=", ">", "==", "!=")
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi}
_INTEGER_WORDS = ("integer", "integers", "int")


def _held(function: Any) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments, evaluate=False)


_add, _multiply, _power, _log, _exp = map(_held, (sympy.Add, sympy.Mul, sympy.Pow, sympy.log, sympy.exp))


def _inverse(value: Any) -> Any:
    return 1 / value if value.is_Rational and value != 0 else _power(value, -1)


def _negative(value: Any) -> Any:
    return -value if value.is_Rational else _multiply(-1, value)


def _logarithm(value: Any, base: Any = None) -> Any:
    return _log(value) if base is None else _multiply(_log(value), _inverse(_log(base)))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _held(getattr(sympy, name)) for name in ("exp", "cosh", "sinh", "tanh", "floor", "sign")},
    "abs": _held(sympy.Abs),
    "ceil": _held(sympy.ceiling),
    "min": _held(sympy.Min),
    "max": _held(sympy.Max),
    "log": _logarithm,
    "ln": _log,
    "sqrt": lambda x: _power(x, sympy.S.Half),
    "log2": lambda x: _logarithm(x, 2),
    "log10": lambda x: _logarithm(x, 10),
    "log1p": lambda x: _log(_add(1, x)),
    "expm1": lambda x: _add(_exp(x), -1),
}
_ARGUMENT_COUNTS = {"log": (1, 2), "min": (2, 16), "max": (2, 16)}


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def integer_names(text: str) -> list[str]:
    """The variables that hypotheses declare whole, as in "n integer" or "integer(n)"."""
    reader = _Reader(text, ())
    reader.comparisons(may_declare=True)
    return reader.declared


def parse(text: str, *, integers: Collection[str] = (), may_declare: bool = False) -> list[Comparison]:
    """The comparisons in `text`, which commas part. A chain such as a <= b < c gives one for each link."""
    return _Reader(text, integers).comparisons(may_declare=may_declare)


class _Reader:
    def __init__(self, text: str, integers: Collection[str]) -> None:
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}")
        self.text, self.integers = re.sub(r"\s", " ", text), integers
        self.tokens = [
            _Token(match.lastgroup or "", _SPELLINGS.get(match[0], match[0]), match.start())
            for match in _TOKEN.finditer(text)
        ]
        self.tokens.append(_Token("end", "", len(text.rstrip())))
        self.position = self.nesting = 0
        self.names: set[str] = set()
        self.declared: list[str] = []

    @property
    def token(self) -> _Token:
        return self.tokens[self.position]

    def take(self, *texts: str) -> str:
        """Move past the next token if it is one of `texts`, and return it."""
        if self.token.text not in texts:
            return ""
        self.position += 1
        return self.tokens[self.position - 1].text

    def fail(
        self, problem: str, token: _Token | None = None, error: type[InputError] = InputError
    ) -> NoReturn:
        place = (token or self.token).place
        start = max(0, place - 50)
        shown = "".join(c if c.isprintable() else "?" for c in self.text[start : place + 30])
        raise error(f"{problem}, at character {place + 1}:\n  {shown}\n  {' ' * (place - start)}^")

    def expected(self, what: str) -> NoReturn:
        kind, text, _ = self.token
        if self.position and (kind in ("name", "number") or text == "("):
            self.fail(f"expected an operator before {text!r}; write a product with *, as in 2*x")
        self.fail(f"expected {what}, but " + (f"found {text!r}" if text else "the text ends"))

    def comparisons(self, *, may_declare: bool) -> list[Comparison]:
        found: list[Comparison] = []
        while not (may_declare and self.token.kind == "end"):
            if not (may_declare and self.declaration()):
                found += self.chain()
            if not self.take(","):
                break
        if self.token.kind != "end":
            self.expected("a comma or the end")
        return found

    def declaration(self) -> bool:
        ahead = self.tokens[self.position : self.position + 5]
        shape = ["int" if t.text in _INTEGER_WORDS else t.text if t.text in "()" else t.kind for t in ahead]
        for pattern in (["name", "int"], ["int", "name"], ["int", "(", "name", ")"]):
            if shape[: len(pattern)] == pattern:
                self.declared.append(ahead[pattern.index("name")].text)
                self.position += len(pattern)
                return True
        return False

    def chain(self) -> list[Comparison]:
        left, links = self.sum(), []
        while relation := self.take(*_RELATIONS):
            right = self.sum()
            is_reversed = relation[0] == ">"
            links.append(
                Comparison(*(right, relation.replace(">", "<"), left))
                if is_reversed
                else Comparison(left, relation, right)
            )
            left = right
        if not links:
            self.expected("a comparison such as <=")
        return links

    def sum(self) -> Any:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else _negative(self.product()))
        return _add(*terms)

    def product(self) -> Any:
        factors = [self.signed()]
        while operator := self.take("*", "/"):
            factors.append(self.signed() if operator == "*" else _inverse(self.signed()))
        return _multiply(*factors)

    def signed(self) -> Any:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            self.fail(f"the nesting is past the limit of {MAX_NESTING} levels", error=LimitError)
        sign = self.take("+", "-")
        value = self.power() if not sign else self.signed() if sign == "+" else _negative(self.signed())
        self.nesting -= 1
        return value

    def power(self) -> Any:
        start, base = self.token, self.primary()
        if not self.take("**"):
            return self.modest(base, start)
        exponent = self.signed()
        return self.modest(_exp(exponent) if base is sympy.E else _power(base, exponent), start)

    def modest(self, value: Any, start: _Token) -> Any:
        if not value.free_symbols and not value.is_Atom and _is_monstrous(value):
            problem = f"this constant is past the limit of {MAX_CONSTANT_DIGITS:,} digits"
            self.fail(problem, start, LimitError)
        return value

    def primary(self) -> Any:
        token = self.token
        if opening := self.take("(", "[", "|"):
            inner = self.sum()
            self.close({"(": ")", "[": "]", "|": "|"}[opening])
            return _FUNCTIONS["abs"](inner) if opening == "|" else inner
        if token.kind not in ("number", "name") or token.text == ",":
            self.expected("a number, a name or a bracket")
        self.position += 1
        if token.kind == "number":
            return sympy.Rational(*rational(token.text).as_integer_ratio())
        if token.text in _FUNCTIONS or self.token.text == "(":
            return self.call(token)
        return _CONSTANTS.get(token.text) or self.variable(token)

    def close(self, bracket: str) -> None:
        if not self.take(bracket):
            self.expected(repr(bracket))

    def variable(self, token: _Token) -> Any:
        if token.text.lower() in ("inf", "infinity", "oo", "nan"):
            self.fail(f"{token.text} is not a real number; leave an unbounded side without a bound", token)
        self.names.add(token.text)
        if len(self.names) > MAX_VARIABLES:
            self.fail(f"this is past the limit of {MAX_VARIABLES} variables", token, LimitError)
        return sympy.Symbol(token.text, **{"integer" if token.text in self.integers else "real": True})

    def call(self, name: _Token) -> Any:
        function = name.text.lower()
        if function not in _FUNCTIONS:
            close = difflib.get_close_matches(function, _FUNCTIONS, 1, 0.7)
            advice = (
                f"did you mean {close[0]}?" if close else f"the functions are {', '.join(sorted(_FUNCTIONS))}"
            )
            self.fail(f"{name.text} is not a function ({advice}); write a product with *", name)
        if not self.take("("):
            self.fail(f"{function} needs brackets, as in {function}(x)")
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        self.close(")")
        least, most = _ARGUMENT_COUNTS.get(function, (1, 1))
        if not least <= len(arguments) <= most:
            wanted = "one argument" if most == 1 else f"{least} to {most} arguments"
            self.fail(f"{function} takes {wanted}, not {len(arguments)}", name)
        return _FUNCTIONS[function](*arguments)


def _is_monstrous(constant: Any) -> bool:
    """Judged with balls, inner parts first, so that no huge number is ever written out."""
    try:
        with precision(256):
            size = abs(value_at(constant, {}).arb)
    except (UndefinedError, UndecidedError):
        return False
    limit = Ball(10).arb ** MAX_CONSTANT_DIGITS
    return bool(size > limit or 0 < size < 1 / limit)
