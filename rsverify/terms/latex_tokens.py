"""LaTeX as the tokens of plain text, as far as the two agree, without spacing or the sizes of brackets."""

import re
from collections.abc import Iterator

from rsverify.terms.expressions import FUNCTIONS, Expressions
from rsverify.terms.gaps import GAPS, with_gaps_settled
from rsverify.terms.names import GREEK, is_reserved
from rsverify.terms.tokens import SPELLINGS, Cursor, Token

_SIZE = r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])"
_LENGTH = (
    r"\[\s*[-+]?\s*(?:[0-9.,]+\s*(?:pt|pc|in|bp|cm|mm|dd|cc|sp|ex|em|mu)"
    r"|[0-9.]*\s*\\(?:jot|baselineskip|(?:small|med|big)skipamount))\s*\]"
)
_LEXEME = re.compile(
    rf"(?P<bar>(?P<size>{_SIZE})\s*(?:\||\\vert(?![A-Za-z])))"
    rf"|(?P<blank>\s|\\!|{_SIZE}|\\label\{{[^{{}}]*\}}"
    r"|\\(?:displaystyle|textstyle|limits|nolimits|nonumber|notag)(?![A-Za-z]))"
    r"|(?P<edge>\$|\\[][()]|\\begin\{aligned\}\s*\[[tcb]\]"
    r"|\\(?:begin|end)\{(?:equation|align|aligned|gather|split)\*?\})"
    rf"|(?P<row>\\\\\*?(?:\s*{_LENGTH})?)|(?P<wide>\\q?quad(?![A-Za-z]))|(?P<column>&)"
    r"|(?P<space>~|\\[,;: ]|\\(?:text|textrm|mbox|mathrm)\s*\{[\s~]*\})"
    r"|\\(?P<font>text|textrm|mbox|mathrm|mathit|mathsf|operatorname\*?)\s*\{(?P<words>[^{}]*)\}"
    r"|\\(?P<style>mathbb|mathcal|hat|widehat|bar|overline|tilde|widetilde)"
    r"(?:\s*\{\s*(?P<braced>\\[A-Za-z]+|[A-Za-z])\s*\}|\s+(?P<bare>[A-Za-z])|\s*(?P<greek>\\[A-Za-z]+))"
    r"|(?P<command>\\[A-Za-z]+|\\.)|(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)|(?P<letters>[A-Za-z]+)"
    r"|(?P<mark><=|>=|==|!=|\.\.\.?|\S)"
)
_MARKS = {
    **dict.fromkeys((r"\le", r"\leq", r"\leqslant"), "<="),
    **dict.fromkeys((r"\ge", r"\geq", r"\geqslant"), ">="),
    **dict.fromkeys((r"\dots", r"\ldots", r"\cdots"), ".."),
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac"), r"\frac"),
    **dict.fromkeys((r"\|", r"\Vert", r"\parallel"), "||"),
    **dict.fromkeys((r"\coloneqq", r"\triangleq"), "=="),
    **{r"\lt": "<", r"\gt": ">", r"\ne": "!=", r"\neq": "!=", r"\cdot": "*", r"\times": "*", r"\vert": "|"},
    **{r"\mid": "|", r"\in": "in", r"\forall": "for", r"\infty": "inf", r"\lbrace": r"\{", r"\rbrace": r"\}"},
    **{
        x: x
        for x in (r"\{", r"\}", r"\lvert", r"\rvert", r"\lfloor", r"\rfloor", r"\lceil", r"\rceil", r"\sim")
    },
}
_WORDS = {
    *("for", "all", "each", "every", "and", "in", "integer", "integers", "random", "variable", "variables"),
    *("distribution", "distributions", "sequence", "sequences"),
}
_OPERATORS = {*FUNCTIONS, "sum", "prod", "Var", "Cov", "KL", "TV"}
_VARIANTS = ("epsilon", "theta", "kappa", "rho", "sigma", "phi", *(x for x in GREEK if x[0].isupper()))
_MEAN = re.compile(rf"\s*(?:{_SIZE})?\s*[_[(]")


def latex_tokens(source: Expressions) -> list[Token]:
    tokens = with_gaps_settled(source, _lexemes(source))
    tokens = _with_ranges(_with_subscripts(source, _with_single_digits(source, tokens)))
    while tokens and tokens[-1].text in (".", ","):
        tokens.pop()
    return [token._replace(kind="name") if token.kind == "label" else token for token in tokens]


def _lexemes(source: Expressions) -> Iterator[Token]:
    for match in _LEXEME.finditer(source.text):
        text, place = match[0], match.start()
        here = Token("mark", text, place)
        if match["bar"]:
            side = r"\lvert" if match["size"].endswith(("left", "l")) else "|"
            yield here._replace(text=r"\rvert" if match["size"].endswith(("right", "r")) else side)
        elif match.lastgroup in GAPS:
            if match["row"] in ("\\\\", "\\\\*") and source.text.startswith("[", match.end()):
                source.fail(r"TeX takes a bracket after \\ for a length; write one, or add a space", here)
            yield Token(match.lastgroup, text, place)
        elif match["font"]:
            font = match["font"] if match["font"] in ("mathit", "mathsf") else "mathrm"
            for token in _words(source, match["words"].replace(r"\_", "_"), font, here):
                name = token.text.rstrip("'").partition("_")[0]
                symbol = name if font == "mathit" and len(name) == 1 else rf"\{font}{{{name}}}"
                yield _claimed(source, token, symbol, match.end())
        elif match["style"]:
            letter = match["braced"] or match["bare"] or match["greek"]
            token = _styled(source, match["style"], letter, here)
            style = match["style"].removeprefix("wide").replace("overline", "bar")
            yield token if style == "mathbb" else _claimed(source, token, rf"\{style}{{{letter}}}")
        elif match["command"]:
            yield _claimed(source, _command(source, here), text, match.end())
        elif match["number"]:
            if re.match(r"[eE][+-]?[0-9]", source.text[match.end() :]):
                source.fail(
                    r"this may be a power of ten or a product with e; write 10^{...} or \cdot e", here
                )
            yield Token("number", text, place)
        elif match["letters"]:
            for token in _letters(source, here):
                yield _claimed(source, token, token.text, token.place + 1) if token.kind == "name" else token
        elif match["mark"]:
            yield Token(
                "name" if text.isalpha() else "mark",
                text if text == "^" else SPELLINGS.get(text, text),
                place,
            )


def _claimed(source: Expressions, token: Token, symbol: str, end: int | None = None) -> Token:
    """Two symbols may not come to one name, in any of a statement's texts. `end` is the place after it."""
    name = token.text.rstrip("'").partition("_")[0]
    is_mean = name == "E" and end is not None and _MEAN.match(source.text, end)
    if token.kind not in ("name", "label") or name in _OPERATORS or is_reserved(name) or is_mean:
        return token
    if (first := source.vocabulary.spellings.setdefault(name, symbol)) != symbol:
        source.fail(f"{first} and {symbol} would be one variable; rename one, or write both alike", token)
    return token


def _command(source: Cursor, token: Token) -> Token:
    name = token.text[1:]
    if token.text in _MARKS:
        return token._replace(text=_MARKS[token.text])
    if name == "varpi":
        source.fail(r"\varpi would be read as the number \pi; rename it", token)
    if name.removeprefix("var") in _VARIANTS:
        name = name.removeprefix("var")
    if name not in (*GREEK, *_OPERATORS, "E"):
        source.fail(f"{token.text} is not supported", token)
    return Token("name", name, token.place)


def _styled(source: Cursor, style: str, letter: str, token: Token) -> Token:
    name = _command(source, token._replace(text=letter)).text if len(letter) > 1 else letter
    if style != "mathbb":
        suffix = {"overline": "bar", "mathcal": "cal"}.get(style, style.removeprefix("wide"))
        return Token("name", name + suffix, token.place)
    if name in ("E", "V"):
        return Token("name", "E" if name == "E" else "Var", token.place)
    if name not in ("N", "Z", "R"):
        source.fail(f"{token.text} is not supported", token)
    return token._replace(text=rf"\mathbb{{{name}}}")


def _words(source: Cursor, text: str, font: str, token: Token) -> Iterator[Token]:
    words = re.findall(r"\w+'*|[^\s~$]", text)
    for word in words:
        is_name = word.rstrip("'").isidentifier()
        if font == "mathit" and is_name and len(words) == 1:
            yield Token("name", word, token.place)
        elif word in _WORDS or word == ",":
            yield Token("word", SPELLINGS.get(word, word), token.place)
        elif (
            is_name
            and (len(words) == 1 or len(word) == 1)
            and word not in ("if", "or", "where", "when", "with")
        ):
            yield Token("label", {"sgn": "sign"}.get(word, word), token.place)
        else:
            source.fail(f"the text {word!r} is not understood", token)


def _letters(source: Cursor, token: Token) -> Iterator[Token]:
    """A run of letters is a product, unless it is a word that plain text knows."""
    run, place = token.text, token.place
    if run in _WORDS and not source.text[place - 1 : place].strip(" $"):
        yield Token("word", SPELLINGS.get(run, run), place)
    elif run in _OPERATORS or run in GREEK:
        yield Token("label", run, place)
    elif len(run) > 1 and (is_reserved(run) or re.search("[a-z]{4}", run) or run in ("if", "or")):
        source.fail(
            rf"{run} may be a word or a product; write \mathit{{{run}}} for a name, or part the factors",
            token,
        )
    else:
        yield from (Token("name", letter, place + k) for k, letter in enumerate(run))


def _with_single_digits(source: Cursor, tokens: list[Token]) -> list[Token]:
    """Without braces TeX takes one digit, which is meant in \\frac12 but hardly in x^12."""
    done: list[Token] = []
    for token in tokens:
        before = [x.text for x in done[-1:]]
        if token.kind == "number" and len(token.text) > 1:
            if before == [r"\frac"] and len(token.text) == 2 and token.text.isdigit():
                done += [token._replace(text=digit) for digit in token.text]
                continue
            if before in (["^"], ["_"], ["sqrt"], [r"\frac"]):
                source.fail(f"TeX takes only the first digit of {token.text} here; write braces", token)
        if token.text == "'" and done and done[-1].kind == "name":
            done[-1] = done[-1]._replace(text=done[-1].text + "'")
        else:
            done.append(token)
    return done


def _with_subscripts(source: Cursor, tokens: list[Token]) -> list[Token]:
    """A subscript of one token joins the name, as in plain text."""
    done: list[Token] = []
    for token in tokens:
        done.append(token)
        texts = [x.text for x in done]
        if texts[-6:-4] == ["_", "{"] and texts[-3] == r"\sim" and token.text == "}":
            source.drawn.append(done[-4])
            del done[-4:-2], texts[-4:-2]
        size = 5 if texts[-4:-2] == ["_", "{"] and token.text == "}" else 3 * (texts[-2:-1] == ["_"])
        if not size or len(done) < size or texts[-size - 1 : -size] == ["^"]:
            continue
        base, below = done[-size], done[-2 if size == 5 else -1]
        is_simple = below.kind in ("name", "label") or below.text.isdigit()
        if base.kind in ("name", "label") and base.text not in (*FUNCTIONS, "sum", "prod") and is_simple:
            is_distance = base.text in ("D", "d") and below.text in ("KL", "TV")
            done[-size:] = [
                Token("name", below.text if is_distance else f"{base.text}_{below.text}", base.place)
            ]
    return done


def _with_ranges(tokens: list[Token]) -> list[Token]:
    """1, 2, ..., n is 1..n."""
    done: list[Token] = []
    for token in tokens:
        if token.text == ".." and done and done[-1].text == ",":
            done.pop()
            last = [x.text for x in done[-4:]]
            if last[1:] in (["0", ",", "1"], ["1", ",", "2"], ["2", ",", "3"]) and last[0] in ("==", r"\{"):
                del done[-2:]
        if not (token.text == "," and done and done[-1].text == ".."):
            done.append(token)
    return done
