"""Typeset LaTeX as MathML that wraps to the width of the page.

Browsers do not break a line inside MathML. So a formula is cut into short pieces, which are nested in boxes:
a box moves to the next line whole if it can, and wraps inside only if it is wider than a line.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import groupby, pairwise
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True, max_expansions=20)
_MOST_COMMANDS = 2500
"""The converter recurses, and overflows the stack at a depth of several thousand."""
_WIDEST, _WIDEST_FRACTION, _LINE = 10, 14, 24
"""In em. A piece, and a fraction or root, that fit a phone; and what seldom fits the rest of a line."""
_OPENING, _CLOSING = set("([{⌈⌊⟨"), set(")]}⌉⌋⟩")
_LOGICAL, _RELATIONS, _SIGNS = set("⇒⇔⟹⟺"), set("=≠<>≤≥≲≳≈→∈≔←"), set("+−±")  # noqa: RUF001
_LARGE = set("∑∏∫∀∃")
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_INVISIBLE = re.compile("[\u0300-\u036f\u2061-\u2064\ufe00\ufe01]")


class _Join(IntEnum):
    """What a gap lies between, from the best place for a line to end to the worst."""

    SENTENCES, CLAUSES, ITEMS, WORDS, SIDES, TERMS, FACTORS, ARGUMENT = range(8)


@cache
def typeset(latex: str, *, is_display: bool = False) -> Markup | None:
    """None if the LaTeX is malformed or has a command that is not mathematics."""
    if len(re.findall(r"[\\{^_]", latex)) > _MOST_COMMANDS:
        return None
    try:
        mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=is_display)
        # XML knows only five of HTML's named characters.
        mathml = re.sub(r"&(?!lt;|gt;|amp;|quot;|apos;)\w+;", lambda name: html.unescape(name[0]), mathml)
        formula = fromstring(mathml)
        _adjust(formula)
        return Markup(_wrapped(_opened_all(list(formula)), is_display))
    except (LatexError, SyntaxError, RecursionError, UnicodeError):
        return None


def _adjust(formula: Element) -> None:
    for node in formula.iter():
        if node.tag == "mrow" and not _is_tall(node):
            # Chromium leaves room around a bracket that may stretch, even where it need not.
            for bracket in _stretching(node):
                bracket.set("stretchy", "false")
        elif node.tag == "msup" and node[1].text == "\N{PRIME}":
            # The font's prime is raised already.
            node.tag, node[1].tag = "mrow", "mi"


def _width(node: Element) -> float:
    """A rough width in em."""
    parts = [_width(part) for part in node]
    if node.tag == "mfrac":
        return max(parts)
    if node.tag in _SCRIPTED:
        return parts[0] + 0.75 * max(parts[1:])
    if node.tag == "mspace":
        return 0.5 * ("width" in node.attrib)
    text = _INVISIBLE.sub("", node.text or "")
    is_spaced = node.tag == "mo" and text in _LOGICAL | _RELATIONS | _SIGNS
    return sum(parts) + (1.2 if is_spaced else 0.5 * len(text)) + (node.tag == "msqrt")


def _token(tag: str, text: str | None, **attributes: str) -> Element:
    token = Element(tag, attributes)
    token.text = text
    return token


def _is_tall(nodes: Iterable[Element]) -> bool:
    """What stands in a script does not count."""
    return any(
        node.tag in ("mfrac", "munderover", "mtable") or _is_tall(node[:1] if node.tag in _SCRIPTED else node)
        for node in nodes
    )


def _stretching(row: Element) -> list[Element]:
    ends = (*row[:1], *row[-1:])
    return [end for end in ends if _is_fence(end) and not end.attrib.keys() & {"stretchy", "minsize"}]


def _fence(sign: str | None, inside: Sequence[Element]) -> Element:
    """A bracket that cannot stretch to what it holds, since that may lie on other lines."""
    is_tall = _is_tall(inside)
    size = {"minsize": "1.8em", "maxsize": "1.8em", "symmetric": "true"} if is_tall else {}
    return _token("mo", sign, stretchy=str(is_tall).lower(), lspace="0", rspace="0", **size)


def _bracketed(inside: Sequence[Element]) -> list[Element]:
    return [_fence("(", inside), *_opened_all(inside), _fence(")", inside)]


def _opened_all(nodes: Sequence[Element]) -> list[Element]:
    return [part for node in nodes if node.tag != "mrow" or len(node) for part in _opened(node)]


def _opened(node: Element) -> list[Element]:
    """The same mathematics as a row of nodes, each narrow enough for a line."""
    parts = list(node)
    if node.tag == "mtext" and node.text and node.text.startswith(",\N{NO-BREAK SPACE}"):
        return [_token("mo", ","), *_opened(_token("mtext", node.text[1:], **node.attrib))]
    if _width(node) <= _WIDEST:
        return [node]
    if node.tag == "mtext" and not parts:
        return [_token("mtext", word, **node.attrib) for word in re.findall(r"\s*\S+\s*", node.text or "")]
    if node.tag in ("mrow", "mpadded"):
        return _opened_all([_fence(x.text, parts) if x in _stretching(node) else x for x in parts])
    if node.tag == "msqrt" and _width(node) > _WIDEST_FRACTION:
        return [_token("mo", "√", stretchy="false", lspace="0", rspace="0"), *_bracketed(parts)]
    if node.tag == "msup" and parts[0].text == "e" and _width(node) > _WIDEST_FRACTION:
        return [_token("mi", "exp"), *_bracketed(parts[1:])]
    if node.tag in _SCRIPTED[:3] and _is_fence((base := _opened(parts[0]) or [node])[-1]):
        last = Element(node.tag)
        last.extend([base[-1], *parts[1:]])
        return [*base[:-1], last]
    return [node]


def _sign(node: Element) -> str:
    """The operator that a node is, under any scripts."""
    if node.tag in (*_SCRIPTED, "mpadded") and len(node):
        return _sign(node[0])
    return node.text or "" if node.tag == "mo" else ""


def _is_fence(node: Element) -> bool:
    return node.tag == "mo" and node.text in _OPENING | _CLOSING | {"|", "‖"}


def _breaks(nodes: Sequence[Element]) -> Iterator[tuple[tuple[int, _Join], int]]:
    """Where a line may end, after what that costs: the depth of brackets, then the join."""
    depth = 0
    for place, (left, right) in enumerate(pairwise(nodes), 1):
        before, after = _sign(left), _sign(right)
        depth += (before in _OPENING) - (before in _CLOSING)
        if right.tag == "mspace" or after in _CLOSING | set(",;:.|/!\u2061") or before in _OPENING | _LARGE:
            continue
        if left.get("width") in ("1em", "2em") or before == ";":
            yield (depth, _Join.SENTENCES), place
        elif after in _LOGICAL:
            yield (depth, _Join.CLAUSES), place
        elif before in (",", ":") or (left.tag == "mspace" and _sign(nodes[place - 2]) in (",", ":")):
            yield (depth, _Join.ITEMS), place
        elif "mtext" in (left.tag, right.tag) and after not in _RELATIONS:
            yield (depth, _Join.WORDS), place
        elif before in _LOGICAL | _RELATIONS | _SIGNS | set("⋅·/"):
            continue
        elif after in _RELATIONS:
            yield (depth, _Join.SIDES), place
        elif after in _SIGNS:
            yield (depth, _Join.TERMS), place
        else:
            yield (depth, _Join.ARGUMENT if after in _OPENING else _Join.FACTORS), place


def _wrapped(nodes: Sequence[Element], is_display: bool) -> str:
    breaks = list(_breaks(nodes))
    if not breaks or sum(map(_width, nodes)) <= _WIDEST:
        return "".join(_unbroken(nodes, is_display))
    cheapest = min(breaks)[0]
    cuts = [0, *(place for cost, place in breaks if cost == cheapest), len(nodes)]

    def boxed(part: Sequence[Element]) -> str:
        # A long term or factor runs on from the one before it, which would otherwise stand alone on a line.
        runs_on = cheapest[1] >= _Join.TERMS and sum(map(_width, part)) > _LINE
        return _wrapped(part, is_display) if runs_on else f"<span>{_wrapped(part, is_display)}</span>"

    return "".join(boxed(nodes[start:end]) for start, end in pairwise(cuts))


def _unbroken(nodes: Sequence[Element], is_display: bool) -> Iterator[str]:
    for is_wide, run in groupby(nodes, lambda node: node.tag == "mfrac" and _width(node) > _WIDEST_FRACTION):
        if is_wide:
            for fraction in run:
                top, bottom = (_wrapped(_opened(part), is_display=False) for part in fraction)
                yield f'<span class="fraction"><span>{top}</span><span>{bottom}</span></span>'
            continue
        piece = Element("math", displaystyle=str(is_display).lower())
        piece.extend(run)
        for end in (piece[0], piece[-1]):
            # At the end of a piece, a sign would lose the space around it.
            if end.tag == "mo" and not _is_fence(end):
                end.set("form", "prefix" if end.text in _LARGE else "infix")
        yield tostring(piece, encoding="unicode", short_empty_elements=False)
