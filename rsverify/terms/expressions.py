"""Read a real term from text. Nothing is executed or simplified, so x/x stays undefined at 0."""

import difflib
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from rsverify.arithmetic import Ball, precision, rational
from rsverify.errors import LimitError, UndecidedError, UndefinedError
from rsverify.terms.building import joined
from rsverify.terms.evaluation import compute
from rsverify.terms.gaps import with_gaps_settled
from rsverify.terms.names import MOMENTS, is_reserved, subscripted
from rsverify.terms.spaces import Space
from rsverify.terms.term import Term, number, variable
from rsverify.terms.tokens import Cursor, Token
from rsverify.terms.vocabulary import Vocabulary

MAX_NESTING = 40
MAX_VARIABLES = 26
MAX_CONSTANT_DIGITS = 10_000
MAX_PARTS = 2000

CONSTANTS = {"e": Term("exp", number(1)), "pi": Term("pi")}
INFINITIES = ("inf", "infinity", "oo")


def _logarithm(value: Term, base: Term | None = None) -> Term:
    return Term("log", value) if base is None else Term("div", Term("log", value), Term("log", base))


def _bernoulli_divergence(p: Term, q: Term) -> Term:
    others = (Term("add", number(1), Term("neg", x)) for x in (p, q))
    return Term("add", Term("relent", p, q), Term("relent", *others))


def _named(op: str) -> Callable[..., Term]:
    return lambda *arguments: Term(op, *arguments)


FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{op: _named(op) for op in ("exp", "expm1", "log1p", "sqrt", "cosh", "sinh", "tanh")},
    **{op: _named(op) for op in ("abs", "sign", "floor", "ceil", "min", "max", "relent")},
    "kl": _bernoulli_divergence,
    "log": _logarithm,
    "ln": _logarithm,
    "log2": lambda x: _logarithm(x, number(2)),
    "log10": lambda x: _logarithm(x, number(10)),
}
_ARGUMENT_COUNTS = {"log": (1, 2), "min": (2, 16), "max": (2, 16), "kl": (2, 2), "relent": (2, 2)}


class Expressions(Cursor):
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.nesting = vocabulary, 0
        super().__init__(text)
        self.names: set[str] = set()
        self.parameters: tuple[str, ...] = ()

    def scanned(self) -> list[Token]:
        return with_gaps_settled(self, super().scanned())

    def whole_text(self) -> Term:
        value = self.sum()
        if self.token.kind != "end":
            self.expected("an operator or the end")
        return value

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
            raised = unicodedata.normalize("NFKC", self.take(self.token.text))
            exponent = Expressions(raised, self.vocabulary).whole_text()
        elif self.take("**"):
            exponent = self.signed()
        else:
            return self.modest(base, start)
        return self.modest(
            Term("exp", exponent) if base is CONSTANTS["e"] else Term("pow", base, exponent), start
        )

    def modest(self, value: Term, start: Token) -> Term:
        if not value.variables and value.op != "num" and _is_monstrous(value):
            problem = f"this constant is past the limit of {MAX_CONSTANT_DIGITS:,} digits"
            self.fail(problem, start, LimitError)
        return value

    def primary(self) -> Term:
        token = self.token
        if opening := self.take("(", "[", "|"):
            inner = self.sum()
            self.need({"(": ")", "[": "]", "|": "|"}[opening])
            return Term("abs", inner) if opening == "|" else inner
        if token.kind not in ("number", "fraction", "name"):
            self.expected("a number, a name or a bracket")
        self.position += 1
        if token.kind == "fraction":
            return number(Fraction(unicodedata.numeric(token.text)).limit_denominator(10))
        if token.kind == "number":
            return self.literal(token)
        if self.is_moment(token):
            return self.moment(token)
        if (token.text in FUNCTIONS and token.text not in ("kl", "relent")) or self.token.text == "(":
            return self.call(token)
        return self.named(token, [])

    def literal(self, token: Token) -> Term:
        return number(rational(token.text.replace("_", "")))

    def arguments(self) -> list[Term]:
        closing = {"(": ")", "[": "]", "{": "}"}[self.need("(", "[", "{")]
        found = [self.sum()]
        while self.take(","):
            found.append(self.sum())
        self.need(closing)
        return found

    def named(self, token: Token, arguments: list[Term]) -> Term:
        """A variable, a constant, or something in the vocabulary."""
        name, known = token.text, self.vocabulary
        base, below = subscripted(name)
        is_indexed = base in known.sequences or (base in known.definitions and known.arities[base])
        if below and is_indexed and not (arguments or known.has(name) or name in self.parameters):
            index = token._replace(text=below)
            entry = self.literal(index) if below.isdigit() else self.named(index, [])
            return self.named(token._replace(text=base), [entry])
        if not arguments and (name in self.parameters or not known.has(name)):
            return CONSTANTS.get(name) or self.variable(token)
        if known.space and known.is_random(name) and arguments != [known.space.outcome]:
            if arguments:
                self.fail(f"{name} is random, so it takes no argument; write a product with *", token)
            return known.space.at(name)
        if name not in known.definitions and not arguments:
            self.fail(
                f"{name} is a sequence, so it needs an index; if {name}(...) is a product, write it with *",
                token,
            )
        if (count := known.arities.setdefault(name, len(arguments))) != len(arguments):
            self.fail(f"{name} takes {count} argument{'s' * (count != 1)}, not {len(arguments)}", token)
        if name not in known.definitions:
            return Term("call", name, *arguments)
        own, body = known.definitions[name]
        for shared in sorted(body.variables.difference(own).intersection(self.parameters)):
            self.fail(f"{name} uses the variable {shared}, which is a parameter here; rename one", token)
        value = known.expanded(name, arguments)
        if sum(1 for _ in value.parts()) > MAX_PARTS:
            self.fail(f"written out, {name} is past the limit of {MAX_PARTS:,} parts", token, LimitError)
        for part in value.parts():
            self.modest(part, token)
        return value

    def variable(self, token: Token) -> Term:
        if token.text.lower() in (*INFINITIES, "nan"):
            self.fail(f"{token.text} is not a real number; leave an unbounded side without a bound", token)
        self.names.add(token.text)
        if len(self.names) > MAX_VARIABLES:
            self.fail(f"this is past the limit of {MAX_VARIABLES} variables", token, LimitError)
        return variable(token.text)

    def call(self, name: Token) -> Term:
        function = name.text.lower()
        if name.text in ("KL", "TV") and self.vocabulary.is_random(self.ahead(1).text):
            return self.distance(name)
        if self.vocabulary.has(name.text):
            return self.named(name, self.arguments())
        if function in ("sum", "prod"):
            return self.folded(function, name)
        if name.text in ("KL", "TV"):
            self.fail(
                f'{name.text} needs the hypothesis "P, Q distributions"; for two chances, write kl(p, q)',
                name,
            )
        if function not in FUNCTIONS:
            close = difflib.get_close_matches(function, FUNCTIONS, 1, 0.7)
            advice = (
                f"did you mean {close[0]}?" if close else f"the functions are {', '.join(sorted(FUNCTIONS))}"
            )
            declare = "" if is_reserved(name.text) else f', or add the hypothesis "{name.text} sequence"'
            self.fail(f"{name.text} is not a function ({advice}); write a product with *{declare}", name)
        if self.token.text != "(":
            self.fail(f"{function} needs brackets, as in {function}(x)")
        return self.applied(name, self.arguments())

    def applied(self, name: Token, arguments: list[Term]) -> Term:
        function = name.text.lower()
        least, most = _ARGUMENT_COUNTS.get(function, (1, 1))
        if not least <= len(arguments) <= most:
            wanted = "one argument" if most == 1 else f"{least} to {most} arguments"
            self.fail(f"{function} takes {wanted}, not {len(arguments)}", name)
        return FUNCTIONS[function](*arguments)

    def folded(self, op: str, name: Token) -> Term:
        self.need("(")
        body, space = self.sum(), self.vocabulary.space
        if op == "sum" and space and space.outcome.variables <= body.variables and self.take(")"):
            return space.total(body)
        if not self.take(","):
            self.fail(
                f"{op} needs a range, as in {op}(1/i, i=1..n)", name if self.token.text == ")" else None
            )
        index, low, high = self.range()
        self.need(")")
        return Term(op, index, body, low, high)

    def index(self) -> Term:
        token = self.token
        if token.kind != "name":
            self.fail("expected an index, as in i=1..n")
        if token.text in CONSTANTS or self.vocabulary.has(token.text):
            self.fail(f"{token.text} has another meaning, so it cannot be an index")
        self.position += 1
        return self.variable(token)

    def range(self) -> tuple[Term, Term, Term]:
        start, index = self.token, self.index()
        if not self.take("==", "in"):
            self.fail(f"expected a range, as in {start.text}=1..n")
        return self.checked_range(start, index, *self.ends())

    def checked_range(self, start: Token, index: Term, low: Term, high: Term) -> tuple[Term, Term, Term]:
        if index.variables & (low.variables | high.variables):
            self.fail(f"{index.args[0]} is both the index and an end of its range", start)
        self.check_direction(start, low, high)
        return index, low, high

    def check_direction(self, start: Token, low: Term, high: Term) -> None:
        """H..1 would be empty, and all that is said of it true."""
        if high.op != "num":
            return
        rises = any(x.variables and not _is_negated(x) for x in (low.args if low.op == "add" else [low]))
        if (rises and high.args[0] <= 1) or (low.op == "num" and low.args[0] > high.args[0]):
            self.fail("ranges run upwards, so put the lower end first, as in h=1..H", start)

    def ends(self) -> tuple[Term, Term]:
        low = self.sum()
        self.need("..")
        return low, self.sum()

    def has_range(self, steps: int) -> bool:
        """Whether the likes of i=1..n starts so many tokens ahead."""
        is_named = self.ahead(steps).kind == "name" and self.ahead(steps + 1).text == "=="
        return is_named and self.first_of(steps + 2, "..", ",", "for") == ".."

    def has_interval(self) -> bool:
        return self.token.text in ("[", "(") and self.first_of(0, "..", ",", "for") != ".."

    def first_of(self, steps: int, *texts: str) -> str:
        """The first of `texts` to come outside all brackets."""
        depth = 0
        for token in self.tokens[self.position + steps :]:
            depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
            if depth == 0 and token.text in texts:
                return token.text
            if depth < 0:
                break
        return ""

    def within(self, members: list[Term]) -> list[Term]:
        """What follows `in`, if it is no interval."""
        start, (low, high) = self.token, self.ends()
        self.check_direction(start, low, high)
        self.vocabulary.ends += [low, high]
        return [link for x in members for link in (Term("le", low, x), Term("le", x, high), Term("whole", x))]

    def index_names(self) -> set[str]:
        return {self.ahead(steps).text for steps in range(len(self.tokens)) if self.has_range(steps)}

    def indexed_names(self) -> set[str]:
        return set()

    def bare_names(self) -> set[str]:
        """Those that stand somewhere without a bracket after them and their scripts."""
        return {token.text for token, after in pairwise(self.tokens) if after.text != "("}

    def is_called(self, place: int) -> bool:
        return self.tokens[place + 1].text == "("

    def check_indices(self, term: Term) -> None:
        """Plain text brackets every sum, so no index can stray from one."""

    def defined_names(self) -> list[str]:
        """In a list of definitions, the names that begin an item."""
        names, depth = [self.token.text], 0
        for token, following in pairwise(self.tokens):
            depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
            names += [following.text] * (depth == 0 and token.text == ",")
        return [*names, *(subscripted(name)[0] for name in names)]

    def head(self) -> tuple[Token, tuple[str, ...]]:
        """The name that a definition gives, and its parameters."""
        names = [self.name()]
        if self.take("("):
            while len(names) == 1 or self.take(","):
                names.append(self.name())
            self.need(")")
        base, below = subscripted(names[0].text)
        # alpha_t = 1/t defines a sequence, but c_1 = 2 and c_H = 3 define constants.
        later = (token.text for token in self.tokens[self.position :] if token.kind == "name")
        is_used = below and any(below in (text, subscripted(text)[1]) for text in later)
        if len(names) == 1 and is_used and not below.isdigit() and not self.vocabulary.has(below):
            return names[0]._replace(text=base), (below,)
        return names[0], tuple(name.text for name in names[1:])

    def name(self) -> Token:
        if self.token.kind != "name" or self.token.text in CONSTANTS:
            self.fail("expected a name" + ", but this is a constant" * (self.token.text in CONSTANTS))
        self.position += 1
        return self.tokens[self.position - 1]

    def space(self, token: Token) -> Space:
        return self.vocabulary.space or self.fail(
            f'{token.text} needs a hypothesis such as "X random"', token
        )

    def is_moment(self, token: Token) -> bool:
        is_opened = self.token.text == "[" or (self.token.text == "(" and self.vocabulary.space is not None)
        return is_opened and token.text.partition("_")[0] in MOMENTS and not self.vocabulary.has(token.text)

    def moment(self, token: Token) -> Term:
        space, (kind, _, law) = self.space(token), token.text.partition("_")
        if law and law not in space.laws:
            self.fail(f'{law} is not a distribution; add the hypothesis "{law} distribution"', token)
        if not law and len(space.laws) > 1:
            self.fail(f"there are several distributions, so name one, as in {kind}_{space.laws[0]}", token)
        law, opening, arguments = law or space.laws[0], self.token.text, self.arguments()
        is_raised = self.token.text in ("^", "**") or self.token.kind == "raised"
        if kind == "E" and is_raised and self.may_be_raised_inside(opening, arguments[0]):
            self.fail("this power may be inside the mean or outside; write E[(...)^2] or (E[...])^2")
        if len(arguments) != 1 + (kind == "Cov"):
            self.fail(f"{kind} takes {'two arguments' if kind == 'Cov' else 'one argument'}", token)
        moments: dict[str, Callable[..., Term]] = {
            "E": space.mean,
            "Var": space.variance,
            "Cov": space.covariance,
        }
        return moments[kind](law, *arguments)

    def may_be_raised_inside(self, opening: str, body: Term) -> bool:
        """Textbooks write a variance as E(X - m)^2."""
        return opening != "[" and body.op == "add"

    def distance(self, token: Token) -> Term:
        space = self.space(token)
        self.need("(")
        first = self.take(*space.laws) or self.fail("expected a distribution")
        if self.need(",", "|", "||") == "|":
            self.need("|")
        second = self.take(*space.laws) or self.fail("expected a distribution")
        self.need(")")
        return (space.divergence if token.text == "KL" else space.total_variation)(first, second)


def _divided(operator: str, top: Term, bottom: Term) -> Term:
    quotient = Term("div", top, bottom) if operator == "/" else Term("floor", Term("div", top, bottom))
    return joined("add", top, Term("neg", joined("mul", bottom, quotient))) if operator == "%" else quotient


def _is_negated(term: Term) -> bool:
    return term.op == "neg" or (term.op in ("mul", "div") and _is_negated(term.args[0]))


def _is_monstrous(constant: Term) -> bool:
    """Judged with balls, inner parts first, so that no huge number is ever written out."""
    if any(part.op == "call" or part.binds for part in constant.parts()):
        return False
    try:
        with precision(256):
            size = abs(compute(constant, {}).arb)
    except (UndefinedError, UndecidedError):
        return False
    limit = Ball(10).arb ** MAX_CONSTANT_DIGITS
    return bool(size > limit or 0 < size < 1 / limit)
