"""Read a real term from LaTeX. Where a reader of the paper could take it two ways, it is refused."""

from itertools import dropwhile

from rsverify.terms.building import joined
from rsverify.terms.expressions import CONSTANTS, FUNCTIONS, Expressions
from rsverify.terms.latex_tokens import latex_tokens
from rsverify.terms.names import MOMENTS, subscripted
from rsverify.terms.term import Term, number
from rsverify.terms.tokens import Token
from rsverify.terms.vocabulary import Vocabulary

_BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
_FENCES = {r"\lvert": (r"\rvert", "abs"), r"\lfloor": (r"\rfloor", "floor"), r"\lceil": (r"\rceil", "ceil")}
_OPENINGS = (*_BRACKETS, *_FENCES, "{", r"\frac")
_LARGE = ("sum", "prod")


class LatexExpressions(Expressions):
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        super().__init__(text, vocabulary)
        self.is_between_bars = False
        self.outcome_name = ""
        self.summed: dict[str, Token] = {}

    def scanned(self) -> list[Token]:
        return latex_tokens(self)

    def index_names(self) -> set[str]:
        found = super().index_names()
        for place, token in enumerate(self.tokens):
            if token.text in (*_LARGE, "for"):
                later = self.tokens[place + 1 :]
                below = dropwhile(lambda x: x.text != "_", later) if token.text in _LARGE else later
                found.update([x.text for x in below if x.kind == "name"][:1])
        return found

    def indexed_names(self) -> set[str]:
        """Those with a subscript such as t+1, which no name could hold."""
        texts = ["", *(token.text for token in self.tokens)]
        names = ((k, token.text) for k, token in enumerate(self.tokens) if token.kind == "name")
        return {name for k, name in names if texts[k] != "^" and texts[k + 2 : k + 4] == ["_", "{"]}

    def bare_names(self) -> set[str]:
        texts = [token.text for token in self.tokens]
        return {
            name
            for place, name in enumerate(texts[:-1])
            if texts[place - 1] == "^" or texts[self.past_scripts(place)] not in _BRACKETS
        }

    def past_scripts(self, place: int) -> int:
        """The place after a name with its subscript and superscript."""
        last, place = len(self.tokens) - 1, place + 1
        if self.tokens[place].text == "}" and self.tokens[place - 2].text == "{":
            is_grouped = self.tokens[place - 3].text not in ("^", "_", "}", "sqrt", r"\frac")
            place += is_grouped
        while self.tokens[place].text in ("^", "_"):
            depth = 0
            while place < last:
                place += 1
                depth += (self.tokens[place].text == "{") - (self.tokens[place].text == "}")
                if depth <= 0:
                    break
            place = min(place + 1, last)
        return place

    def is_called(self, place: int) -> bool:
        """q(1 + x) is a product, but d(i) is not."""
        return [token.text for token in self.tokens[place + 1 : place + 4 : 2]] in (["(", ")"], ["(", ","])

    def check_indices(self, term: Term) -> None:
        for name in sorted(term.variables & self.summed.keys()):
            self.fail(
                f"{name} is also used outside this sum or product; put its whole body in brackets",
                self.summed[name],
            )

    def starts_factor(self) -> bool:
        token = self.token
        is_bar = token.text == "|" and not self.is_between_bars
        return token.kind in ("name", "number") or token.text in _OPENINGS or is_bar

    def product(self, index: Term | None = None) -> Term:
        """With an `index`, the body of a product sign, whose end must be plain."""
        place, factors = self.position, [self.signed()]
        while (operator := self.take("*", "/")) or self.starts_factor():
            start = self.token
            if not operator:
                self.check_juxtaposition()
                self.check_application(place)
            place, factor = self.position, self.signed()
            if index and not index.variables <= factor.variables:
                self.fail("it is unclear whether this is under the product sign; use brackets", start)
            factors = (
                [Term("div", joined("mul", *factors), factor)] if operator == "/" else [*factors, factor]
            )
            if operator == "/" and self.starts_factor():
                self.fail(r"it is unclear whether this is below the slash; use \frac or brackets")
        return joined("mul", *factors)

    def check_juxtaposition(self) -> None:
        if self.token.text == "{" and self.ahead(-1).kind == "name":
            self.fail(r'braces follow a name; if a backslash was lost in Python, write r"\frac{...}"')
        if self.ahead(-1).kind != "number" or (self.position > 1 and self.ahead(-2).text == "^"):
            return
        shape = ["0" if x.kind == "number" else x.text for x in map(self.ahead, range(7))]
        if shape[0] == "0" or shape == [r"\frac", *"{0}{0}"] or shape[:3] == [r"\frac", "0", "0"]:
            self.fail(r"two numbers stand side by side; write \cdot or + between them")

    def check_application(self, place: int) -> None:
        """In f^2(x+y), f[x+y] and V_{h+1}(s), the factor that began at `place` may be a function."""
        while self.tokens[place].text in ("+", "-", "{"):
            place += 1
        name = self.tokens[place]
        if (
            self.token.text not in _BRACKETS
            or name.kind != "name"
            or self.past_scripts(place) != self.position
        ):
            return
        is_argument = self.ahead(2).text in (_BRACKETS[self.token.text], ",")
        if name.text not in FUNCTIONS and (is_argument or not self.is_value(name.text)):
            self.fail(
                rf"{name.text} before this bracket may be a function or a product; write \cdot, "
                "or put every argument of a sequence in one bracket, with any power after it",
                name,
            )

    def power(self) -> Term:
        start, following, base = self.token, self.ahead(1), self.primary()
        is_subscripted = following.text == "_" or "_" in start.text
        is_subscripted &= start.text.partition("_")[0] not in (*MOMENTS, *FUNCTIONS)
        if not self.take("^"):
            return self.modest(base, start)
        if [self.ahead(k).text for k in (0, 1, 3, 4)] == [*"{()}"]:
            self.fail("a superscript in brackets may be an index; write a subscript, or drop the brackets")
        exponent = self.group()
        if exponent.op == "var" and is_subscripted:
            self.vocabulary.notes.append(
                f"The superscript {exponent.args[0]} on {start.text} is read as a power. "
                "If it is an index, put it in the subscript, after a comma."
            )
        return self.modest(
            Term("exp", exponent) if base is CONSTANTS["e"] else Term("pow", base, exponent), start
        )

    def enclosed(self, closing: str) -> list[Term]:
        outside, self.is_between_bars = self.is_between_bars, closing == "|"
        found = [self.sum()]
        while self.take(","):
            found.append(self.sum())
        self.need(closing)
        self.is_between_bars = outside
        return found

    def single(self, closing: str) -> Term:
        start, (first, *others) = self.token, self.enclosed(closing)
        return self.fail("expected one expression, but found a list", start) if others else first

    def group(self) -> Term:
        """An argument as TeX takes it: in braces, or one token."""
        if self.take("{"):
            return self.single("}")
        token = self.token
        if token.kind not in ("name", "number") or token.text in (*FUNCTIONS, *_LARGE):
            self.fail("expected braces, a letter or a digit")
        self.position += 1
        return self.literal(token) if token.kind == "number" else self.named(token, [])

    def arguments(self) -> list[Term]:
        return self.enclosed(_BRACKETS[self.need(*_BRACKETS)])

    def primary(self) -> Term:
        token = self.token
        if token.kind not in ("name", "number") and token.text not in (*_OPENINGS, "|"):
            self.expected("a number, a name or a bracket")
        self.position += 1
        if token.kind == "name":
            return self.word(token)
        if token.kind == "number":
            return self.literal(token)
        if token.text == r"\frac":
            return Term("div", self.group(), self.group())
        if token.text in _FENCES:
            closing, op = _FENCES[token.text]
            return Term(op, self.single(closing))
        if token.text == "|":
            return self.between_bars()
        start, inner = self.token, self.single(_BRACKETS.get(token.text, "}"))
        if token.text == "{" and inner.op == "add" and start.text != "(":
            self.fail("braces are not printed, so it is unclear whether they group; use brackets", token)
        return inner

    def between_bars(self) -> Term:
        inner = self.single("|")
        rest = [token.text for token in self.tokens[self.position :]]
        if self.starts_factor() and "|" in rest[1:] and rest[0] != "|":
            place = rest.index("|")
            before = self.ahead(place - 1)
            is_parted = any(text in ("<=", "<", ">=", ">", "==", "!=", ",") for text in rest[:place])
            if not is_parted and (before.kind in ("name", "number") or before.text in (")", "]", "}")):
                self.fail(r"these bars can be paired in two ways; write \left| and \right|", self.ahead(-1))
        return Term("abs", inner)

    def word(self, token: Token) -> Term:
        name, known = token.text, self.vocabulary
        if name in _LARGE:
            return self.folded(name, token) if self.token.text == "(" else self.large(token)
        if name == "sqrt" and self.token.text != "(":
            degree = self.single("]") if self.take("[") else None
            return (
                Term("pow", self.group(), Term("div", number(1), degree))
                if degree
                else Term(name, self.group())
            )
        if name in ("KL", "TV") and known.is_random(self.ahead(1).text):
            return self.distance(token)
        if name in FUNCTIONS or name == "KL":
            return self.function(token)
        if name.partition("_")[0] in MOMENTS and not known.has(name) and self.is_mean(token):
            return self.moment(token)
        if self.take("_"):
            return self.named(token, self.subscript())
        if self.token.text != "(":
            return self.named(token, [])
        if known.is_random(name) and [self.ahead(1).text, self.ahead(2).text] == [self.outcome_name, ")"]:
            self.position += 3
        elif name in known.sequences or (name in known.definitions and known.arities[name]):
            return self.named(token, self.arguments())
        elif self.is_called(self.position - 1) or not self.is_value(name):
            self.fail(
                rf'{name}(...) may be a function or a product; write \cdot, or add "{name} sequence"', token
            )
        return self.named(token, [])

    def is_value(self, name: str) -> bool:
        """H(H+1) shows that H is a number, but nothing shows it of the O in O(n^2)."""
        known, base = self.vocabulary, subscripted(name)[0]
        is_declared = known.has(name) and name not in known.sequences and not known.arities.get(name)
        return name in CONSTANTS or is_declared or base in known.values

    def may_be_raised_inside(self, opening: str, body: Term) -> bool:
        return opening != "[" or body.op == "add"

    def is_mean(self, token: Token) -> bool:
        """A plain E may be a variable."""
        is_styled = self.text[token.place] == "\\" and not self.text.startswith(r"\mathit", token.place)
        return is_styled or token.text[:3] in ("Var", "Cov") or self.is_moment(token)

    def subscript(self) -> list[Term]:
        self.need("{")
        if self.token.kind == self.ahead(1).kind == "name":
            self.fail(r"this may be two indices, a product or a label; write a comma, \cdot or \mathrm")
        return self.enclosed("}")

    def head(self) -> tuple[Token, tuple[str, ...]]:
        if self.ahead(1).text != "_":
            return super().head()
        name, _, _, parameters = self.name(), self.need("_"), self.need("{"), [self.name().text]
        while self.take(","):
            parameters.append(self.name().text)
        self.need("}")
        return name, tuple(parameters)

    def function(self, name: Token) -> Term:
        if self.token.text == "_" and name.text != "log":
            self.fail(f"{name.text} with a subscript is not supported")
        base = [self.group()] if self.take("_") else []
        exponent = self.group() if self.take("^") else None
        if exponent and exponent.op == "neg":
            self.fail("this may be an inverse function or a reciprocal; write a fraction", name)
        if self.token.text in _BRACKETS:
            arguments = self.arguments()
        else:
            arguments = [self.signed()]
            is_operator = self.token.text in (*FUNCTIONS, *_LARGE) and self.token.text != "sqrt"
            if self.token.text == "/" or (self.starts_factor() and not is_operator):
                self.fail(f"it is unclear where the argument of {name.text} ends; put it in brackets")
        value = self.applied(name, [*arguments, *base])
        return Term("pow", value, exponent) if exponent else value

    def large(self, sign: Token) -> Term:
        upper = self.group() if self.take("^") else None
        if not self.take("_"):
            self.fail(rf"expected a range, as in \{sign.text}_{{i=1}}^{{n}}")
        is_braced, start = self.take("{"), self.token
        if not is_braced or self.ahead(1).text == "}":
            return self.over_outcomes(sign, bool(is_braced))
        if self.ahead(1).text == "==":
            index, _, low = self.index(), self.need("=="), self.single("}")
            if upper is None and self.need("^") and "inf" in (self.token.text, self.ahead(1).text):
                self.fail("an infinite range is not supported; state it for every n")
            index, low, high = self.checked_range(start, index, low, upper or self.group())
        else:
            (index, low, high), _ = self.range(), self.need("}")
        self.summed[index.args[0]] = sign
        return Term(sign.text, index, self.product(index if sign.text == "prod" else None), low, high)

    def over_outcomes(self, sign: Token, is_braced: bool) -> Term:
        space, problem = self.vocabulary.space, rf"expected a range, as in \{sign.text}_{{i=1}}^{{n}}"
        if space is None or sign.text != "sum" or self.outcome_name:
            self.fail(problem)
        self.outcome_name = self.name().text
        self.position += is_braced
        body = self.product()
        if self.outcome_name in body.variables or not space.outcome.variables <= body.variables:
            self.fail(problem, sign)
        self.outcome_name = ""
        return space.total(body)

    def range(self) -> tuple[Term, Term, Term]:
        start = self.token
        if self.ahead(1).text in ("==", "in"):
            return super().range()
        low = self.sum()
        if not self.take("<=") or self.ahead(1).text != "<=":
            self.fail(r"expected a range, as in i = 1, \dots, n or 1 \le i \le n", start)
        index, _ = self.index(), self.need("<=")
        return self.checked_range(start, index, low, self.sum())

    def has_range(self, steps: int) -> bool:
        is_listed = self.ahead(steps + 1).text == "in" and self.ahead(steps + 2).text == r"\{"
        is_counted = [self.ahead(steps + k).text for k in (1, 2, 4)] == ["in", "[", "]"]
        return is_listed or is_counted or super().has_range(steps)

    def ends(self) -> tuple[Term, Term]:
        if self.ahead(-1).text == "in" and self.take("["):
            return number(1), self.single("]")
        is_set = self.take(r"\{")
        ends = super().ends()
        if is_set:
            self.need(r"\}")
        return ends

    def has_interval(self) -> bool:
        return super().has_interval() and bool(self.first_of(1, ","))

    def within(self, members: list[Term]) -> list[Term]:
        if self.token.text == r"\mathbb{N}":
            self.fail(r"\mathbb{N} may start at 0 or at 1; write n \in \mathbb{Z} and its least value")
        if numbers := self.take(r"\mathbb{Z}", r"\mathbb{R}"):
            return [Term("whole", x) for x in members if "Z" in numbers]
        return super().within(members)
