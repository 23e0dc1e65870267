"""Whether spacing, a new line or the end of a formula parts two comparisons. Doubt is refused."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rsverify.terms.tokens import Cursor, Token

GAPS = ("row", "wide", "column", "edge", "space")
"""Kinds of token: the end of a row, a quad, an &, the likes of $, and any lesser space."""
_RELATIONS = ("<=", "<", ">=", ">", "==", "!=", "in")
_STATING = (
    *(*_RELATIONS, "int", "integer", "integers", "random"),
    *("distribution", "distributions", "sequence", "sequences"),
)
_OPENING = ("(", "[", "{", r"\{", r"\lvert", r"\lfloor", r"\lceil")
_CLOSING = (")", "]", "}", r"\}", r"\rvert", r"\rfloor", r"\rceil")
_INFIX = (*_RELATIONS, ",", "*", "/", "**", "//", "%", "^", "_", "..", "||", ":", "for")
_UNFINISHED = (*_INFIX, *_OPENING, "+", "-", "all", "each", "every", r"\frac")
_DOUBT = "it is unclear whether this space or new line parts two comparisons; write a comma if it does"

Spaced = tuple[list[str], Token]
"""A token, after the kinds of the gaps before it."""


def with_gaps_settled(source: Cursor, tokens: Iterable[Token]) -> list[Token]:
    """Each gap becomes a comma or nothing."""
    spaced = list(_spaced(source, tokens))
    done = [token for _, token in spaced[:1]]
    depth, has_stated, has_columns = 0, False, False
    for place, ((_, last), (gaps, token)) in enumerate(pairwise(spaced), 1):
        depth += (last.text in _OPENING) - (last.text in _CLOSING)
        if not depth:
            has_columns |= has_stated and last.text == "," and "column" in gaps
            has_stated = last.text != "," and (has_stated or last.text in _STATING)
        is_wide = bool({"row", "wide", "column"} & {*gaps}) or gaps.count("edge") > 1
        is_sign = token.text in ("+", "-")
        if "row" in gaps:
            if has_columns and (is_sign or token.text in _RELATIONS):
                source.fail("it is unclear which column this row continues; write each chain whole", token)
            has_columns = False
        if not gaps or last.text in _UNFINISHED or token.text in (*_INFIX, *_CLOSING):
            pass
        elif is_wide and not is_sign and (has_stated or token.kind != "word"):
            if depth or not has_stated:
                source.fail(r"this space or new line may part a list or a product; write , or \cdot", token)
            done.append(Token("gap", ",", token.place))
            has_stated, has_columns = False, "row" not in gaps
        elif has_stated and not depth and token.kind != "word" and _compares(spaced[place:]):
            # Equal spaces on both sides of a sign are those of a sum.
            is_sum = is_sign and not is_wide and spaced[place + 1][0] == gaps
            if not is_sum:
                source.fail(f"{_DOUBT}, and otherwise remove it", token)
        done.append(token)
    return done


def _spaced(source: Cursor, tokens: Iterable[Token]) -> Iterator[Spaced]:
    gaps, last = list[str](), 0
    for token in tokens:
        if token.kind in GAPS:
            gaps.append(token.kind)
            continue
        is_on_new_line = any(last < place < token.place for place in source.line_ends)
        yield gaps or ["space"] * is_on_new_line, token
        gaps, last = [], token.place


def _compares(rest: Sequence[Spaced]) -> bool:
    """Whether what follows a gap could be a comparison of its own."""
    is_indented = "row" in rest[0][0] and len(rest[0][0]) > 1
    depth, is_list = 0, True
    for place, (gaps, token) in enumerate(rest):
        # An indented row without a relation only carries on the row above.
        if place and is_indented and "row" in gaps:
            return False
        if not depth and token.text in _RELATIONS:
            return True
        if not depth and (token.text == "for" or (token.text == "," and not is_list)):
            return False
        # The y, z of y, z >= 0.
        is_one_name = not place or token.kind != "name" or rest[place - 1][1].text in (",", "_")
        is_list &= bool(depth) or (is_one_name and (token.kind == "name" or _is_in_list(rest, place)))
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
    return False


def _is_in_list(rest: Sequence[Spaced], place: int) -> bool:
    return place > 0 and (rest[place][1].text in (",", "_", "'") or rest[place - 1][1].text == "_")
