"""Read terms from text. Nothing is executed, and nothing is simplified, so x/x stays undefined at 0."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, NoReturn

from rsverify.arithmetic import Ball, precision, rational
from rsverify.errors import InputError, LimitError, UndecidedError, UndefinedError
from rsverify.terms.building import joined
from rsverify.terms.evaluation import compute
from rsverify.terms.notes import notes_on
from rsverify.terms.term import Term, number, variable

MAX_CHARACTERS = 4000
MAX_NESTING = 40
MAX_VARIABLES = 26
MAX_CONSTANT_DIGITS = 10_000

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<raised>[⁺⁻]?[{_RAISED}]+|[⁺⁻]?[ⁿⁱ])|(?P<fraction>[{_FRACTIONS}])"
    rf"|(?P<name>[^\W\d{_RAISED}{_FRACTIONS}ⁿⁱ][^\W{_RAISED}{_FRACTIONS}ⁿⁱ]*'*)"
    r"|(?P<mark>\*\*|//|<=|>=|==|!=|&&|\S)"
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
_RELATIONS = {"<=": "le", "<": "lt", ">=": "le", ">": "lt", "==": "eq", "!=": "ne"}
_CONSTANTS = {"e": Term("exp", number(1)), "pi": Term("pi")}
_INTEGER_WORDS = ("integer", "integers", "int")


def _logarithm(value: Term, base: Term | None = None) -> Term:
    return Term("log", value) if base is None else Term("div", Term("log", value), Term("log", base))


def _named(op: str) -> Callable[..., Term]:
    return lambda *arguments: Term(op, *arguments)


_FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{op: _named(op) for op in ("exp", "expm1", "log1p", "sqrt", "cosh", "sinh", "tanh")},
    **{op: _named(op) for op in ("abs", "sign", "floor", "ceil", "min", "max")},
    "log": _logarithm,
    "ln": _logarithm,
    "log2": lambda x: _logarithm(x, number(2)),
    "log10": lambda x: _logarithm(x, number(10)),
}
_ARGUMENT_COUNTS = {"log": (1, 2), "min": (2, 16), "max": (2, 16)}


class Reading(NamedTuple):
    statement: Term
    """The hypotheses imply the conclusions."""
    notes: tuple[str, ...]
    """Where the writer may have meant something else."""


def parse_expression(text: str) -> Term:
    reader = _Reader(text)
    value = reader.sum()
    if reader.token.kind != "end":
        reader.expected("an operator or the end")
    return value


def parse_statement(text: str, given: Sequence[str] = (), integers: Iterable[str] = ()) -> Reading:
    """Commas part the comparisons of each text. A chain such as a <= b < c gives one for each link."""
    conclusions = _Reader(text).comparisons(may_declare=False)
    premises = [_Reader(premise).comparisons(may_declare=True) for premise in given]
    hypotheses = [item for premise in premises for item in premise]
    declared = [*integers, *(item.args[0].args[0] for item in hypotheses if item.op == "whole")]
    hypotheses = [item for item in hypotheses if item.op != "whole"]
    names = Term("and", *conclusions, *hypotheses).variables
    for name in declared:
        if name not in names:
            known = f"the variables are {', '.join(sorted(names))}" if names else "there are no variables"
            raise InputError(f"{name!r} is declared an integer, but {known}")
    hypotheses += [Term("whole", variable(name)) for name in dict.fromkeys(declared)]
    statement = Term("implies", Term("and", *hypotheses), Term("and", *conclusions))
    return Reading(statement, tuple(notes_on(conclusions, premises)))


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


class _Reader:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}")
        self.text = re.sub(r"\s", " ", text)
        self.tokens = [
            _Token(match.lastgroup or "", _SPELLINGS.get(match[0], match[0]), match.start())
            for match in _TOKEN.finditer(text)
        ]
        self.tokens.append(_Token("end", "", len(text.rstrip())))
        self.position = self.nesting = 0
        self.names: set[str] = set()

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
        if self.position and (kind in ("name", "number", "fraction") or text == "("):
            self.fail(f"expected an operator before {text!r}; write a product with *, as in 2*x")
        self.fail(f"expected {what}, but " + (f"found {text!r}" if text else "the text ends"))

    def comparisons(self, *, may_declare: bool) -> list[Term]:
        found: list[Term] = []
        while not (may_declare and self.token.kind == "end"):
            found += (may_declare and self.declaration()) or self.chain()
            if not self.take(","):
                break
        if self.token.kind != "end":
            self.expected("a comma or the end")
        return found

    def declaration(self) -> list[Term]:
        ahead = self.tokens[self.position : self.position + 5]
        shape = ["int" if t.text in _INTEGER_WORDS else t.text if t.text in "()" else t.kind for t in ahead]
        for pattern in (["name", "int"], ["int", "name"], ["int", "(", "name", ")"]):
            if shape[: len(pattern)] == pattern:
                self.position += len(pattern)
                return [Term("whole", variable(ahead[pattern.index("name")].text))]
        return []

    def chain(self) -> list[Term]:
        left, links = self.sum(), []
        while relation := self.take(*_RELATIONS):
            right = self.sum()
            links.append(
                Term(_RELATIONS[relation], *((right, left) if relation[0] == ">" else (left, right)))
            )
            left = right
        if not links:
            self.expected("a comparison such as <=")
        return links

    def sum(self) -> Term:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else Term("neg", self.product()))
        return joined("add", *terms)

    def product(self) -> Term:
        factors = [self.signed()]
        while operator := self.take("*", "/", "//", "%"):
            if operator == "*":
                factors.append(self.signed())
            else:
                factors = [_divided(operator, joined("mul", *factors), self.signed())]
        return joined("mul", *factors)

    def signed(self) -> Term:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            self.fail(f"the nesting is past the limit of {MAX_NESTING} levels", error=LimitError)
        sign = self.take("+", "-")
        value = self.power() if not sign else self.signed() if sign == "+" else Term("neg", self.signed())
        self.nesting -= 1
        return value

    def power(self) -> Term:
        start, base = self.token, self.primary()
        if self.token.kind == "raised":
            exponent = parse_expression(unicodedata.normalize("NFKC", self.take(self.token.text)))
        elif self.take("**"):
            exponent = self.signed()
        else:
            return self.modest(base, start)
        return self.modest(
            Term("exp", exponent) if base is _CONSTANTS["e"] else Term("pow", base, exponent), start
        )

    def modest(self, value: Term, start: _Token) -> Term:
        if not value.variables and value.op != "num" and _is_monstrous(value):
            problem = f"this constant is past the limit of {MAX_CONSTANT_DIGITS:,} digits"
            self.fail(problem, start, LimitError)
        return value

    def primary(self) -> Term:
        token = self.token
        if opening := self.take("(", "[", "|"):
            inner = self.sum()
            self.close({"(": ")", "[": "]", "|": "|"}[opening])
            return Term("abs", inner) if opening == "|" else inner
        if token.kind not in ("number", "fraction", "name") or token.text == ",":
            self.expected("a number, a name or a bracket")
        self.position += 1
        if token.kind == "fraction":
            return number(Fraction(unicodedata.numeric(token.text)).limit_denominator(10))
        if token.kind == "number":
            return number(rational(token.text.replace("_", "")))
        if token.text in _FUNCTIONS or self.token.text == "(":
            return self.call(token)
        return _CONSTANTS.get(token.text) or self.variable(token)

    def close(self, bracket: str) -> None:
        if not self.take(bracket):
            self.expected(repr(bracket))

    def variable(self, token: _Token) -> Term:
        if token.text.lower() in ("inf", "infinity", "oo", "nan"):
            self.fail(f"{token.text} is not a real number; leave an unbounded side without a bound", token)
        self.names.add(token.text)
        if len(self.names) > MAX_VARIABLES:
            self.fail(f"this is past the limit of {MAX_VARIABLES} variables", token, LimitError)
        return variable(token.text)

    def call(self, name: _Token) -> Term:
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


def _divided(operator: str, top: Term, bottom: Term) -> Term:
    quotient = Term("div", top, bottom) if operator == "/" else Term("floor", Term("div", top, bottom))
    return Term("add", top, Term("neg", Term("mul", bottom, quotient))) if operator == "%" else quotient


def _is_monstrous(constant: Term) -> bool:
    """Judged with balls, inner parts first, so that no huge number is ever written out."""
    try:
        with precision(256):
            size = abs(compute(constant, {}).arb)
    except (UndefinedError, UndecidedError):
        return False
    limit = Ball(10).arb ** MAX_CONSTANT_DIGITS
    return bool(size > limit or 0 < size < 1 / limit)
