"""Text as tokens, and a place among them that errors can point at."""

import re
from typing import NamedTuple, NoReturn

from rsverify.errors import InputError, LimitError

MAX_CHARACTERS = 4000

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<raised>[⁺⁻]?[{_RAISED}]+|[⁺⁻]?[ⁿⁱ])|(?P<fraction>[{_FRACTIONS}])"
    r"|(?P<word>and\b(?!'))"
    rf"|(?P<name>[^\W\d{_RAISED}{_FRACTIONS}ⁿⁱ][^\W{_RAISED}{_FRACTIONS}ⁿⁱ]*'*)"
    r"|(?P<mark>\*\*|//|<=|>=|==|!=|&&|\.\.\.?|\S)"
)
SPELLINGS = {
    **{"^": "**", "=": "==", "\N{LESS-THAN OR EQUAL TO}": "<=", "\N{GREATER-THAN OR EQUAL TO}": ">="},
    **{"\N{NOT EQUAL TO}": "!=", "\N{MINUS SIGN}": "-", "\N{ELEMENT OF}": "in", "...": ".."},
    **{"\N{MULTIPLICATION SIGN}": "*", "\N{MIDDLE DOT}": "*"},
    **{"and": ",", "&&": ",", "&": ",", ";": ",", "\N{GREEK SMALL LETTER PI}": "pi"},
}


class Token(NamedTuple):
    kind: str
    text: str
    place: int


class Cursor:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}")
        self.text, self.position = re.sub(r"\s", " ", text), 0
        self.line_ends = [match.start() for match in re.finditer(r"[\n\r]", text)]
        self.drawn: list[Token] = []
        """The X of each subscript X ~ P, which `tokens` leaves out."""
        self.tokens = [*self.scanned(), Token("end", "", len(text.rstrip()))]

    def scanned(self) -> list[Token]:
        # d_(i-1) is d(i-1).
        matches = _TOKEN.finditer(re.sub(r"(?<=\w)_(?= *\()", " ", self.text))
        return [
            Token(match.lastgroup or "", SPELLINGS.get(match[0], match[0]), match.start())
            for match in matches
        ]

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)]

    def take(self, *texts: str) -> str:
        """Move past the next token if it is one of `texts`, and return it."""
        if self.token.text not in texts:
            return ""
        self.position += 1
        return self.tokens[self.position - 1].text

    def need(self, *texts: str) -> str:
        return self.take(*texts) or self.expected(
            " or ".join(repr(text.replace("==", "=")) for text in texts)
        )

    def fail(
        self, problem: str, token: Token | None = None, error: type[InputError] = InputError
    ) -> NoReturn:
        place = (token or self.token).place
        start = max(0, place - 50)
        shown = "".join(c if c.isprintable() else "?" for c in self.text[start : place + 30])
        raise error(f"{problem}, at character {place + 1}:\n  {shown}\n  {' ' * (place - start)}^")

    def expected(self, what: str) -> NoReturn:
        kind, text, _ = self.token
        follows = self.tokens[self.position - 1] if self.position else None
        is_joined = follows and (follows.kind not in ("mark", "word") or follows.text in (")", "]", "|"))
        if (
            is_joined
            and (kind in ("name", "number", "fraction") or text in ("(", "["))
            and text not in ("for", "in")
        ):
            self.fail(f"expected an operator before {text!r}; write a product with *, as in 2*x")
        self.fail(f"expected {what}, but " + (f"found {text!r}" if text else "the text ends"))
