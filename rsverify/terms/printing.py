"""Terms as text. The text of a real term reads back as a term with the same value everywhere."""

import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from rsverify.arithmetic.exact import exact_text
from rsverify.terms.names import MOMENTS, is_reserved
from rsverify.terms.term import REALS, Term, number

MAX_CHARACTERS = 200_000
"""A few shared subterms can stand for a text of any length, so a longer one is cut."""
OPERATORS = {"le": "<=", "lt": "<", "eq": "==", "ne": "!="}
_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
# ASCII and Greek, without pi and the Greek letters that look just like Latin ones.
_LETTERS = "A-Za-z_\u03b1-\u03be\u03c1-\u03c9\u03d5\u03f5ΓΔΘΛΞΠΣΦΨΩ"
_PLAIN = re.compile(f"[{_LETTERS}][{_LETTERS}0-9]*'*")


def text(term: Term, means: Collection[str] = ()) -> str:
    """A call of one of `means` has square brackets."""
    written: dict[Term, tuple[str, int]] = {}
    for part in term.parts():
        words, binding = _written(part, written)
        if part.op == "call" and part.args[0] in means:
            words = f"{part.args[0]}[{written[part.args[1]][0]}]"
        written[part] = (
            words if len(words) <= MAX_CHARACTERS else f"{words[:200]} [too long to print]",
            binding,
        )
    return written[term][0]


def _written(term: Term, done: dict[Term, tuple[str, int]]) -> tuple[str, int]:
    """The text, and how tightly it binds."""

    def inner(part: Term, least: int = _SUM) -> str:
        words, binding = done[part]
        return words if binding >= least else f"({words})"

    op, args = term.op, term.args
    if op == "num":
        return _literal(args[0])
    if op == "var":
        return _name(args[0]), _ATOM
    if op == "pi" or (op == "exp" and args[0] is number(1)):
        return "pi" if op == "pi" else "e", _ATOM
    if op == "add":
        later = (
            f" - {inner(x.args[0], _PRODUCT)}" if x.op == "neg" else f" + {inner(x, _PRODUCT)}"
            for x in args[1:]
        )
        return inner(args[0]) + "".join(later), _SUM
    if op in ("mul", "div"):
        pieces = [inner(args[0], _PRODUCT), *(inner(x, _POWER) for x in args[1:])]
        return ("*" if op == "mul" else "/").join(pieces), _PRODUCT
    if op == "neg":
        return f"-{inner(args[0], _POWER)}", _SIGNED
    if op == "pow":
        return f"{inner(args[0], _ATOM)}^{inner(args[1], _ATOM)}", _POWER
    if op in ("sum", "prod"):
        return f"{op}({inner(args[1])}, {inner(args[0])}={inner(args[2])}..{inner(args[3])})", _ATOM
    if op == "call":
        return f"{_function(args[0])}({', '.join(map(inner, args[1:]))})", _ATOM
    if proposition := _proposition(term, done):
        return proposition
    return f"{op}({', '.join(map(inner, args))})", _ATOM


def _proposition(term: Term, done: dict[Term, tuple[str, int]]) -> tuple[str, int] | None:
    def closed(part: Term) -> str:
        words, binding = done[part]
        return words if binding > _SUM else f"[{words}]"

    op, args = term.op, term.args
    words = [done[part][0] for part in args]
    if op in OPERATORS:
        return f"{words[0]} {OPERATORS[op]} {words[1]}", _ATOM
    if op in ("whole", "defined"):
        return f"{words[0]} {'integer' if op == 'whole' else 'has a value'}", _ATOM
    if op == "and":
        return done[args[0]] if len(args) == 1 else (", ".join(_chained(args, done)) or "true", _PRODUCT)
    if op == "implies":
        return done[args[1]] if args[0] is Term("and") else (f"if {closed(args[0])}, then {words[1]}", _SUM)
    if op == "if":
        otherwise = "" if args[2] is Term("and") else f"; otherwise {closed(args[2])}"
        return f"if {words[0]}, then {closed(args[1]) if otherwise else words[1]}{otherwise}", _SUM
    if op == "each":
        body = words[1] if done[args[1]][1] == _ATOM else f"[{words[1]}]"
        return f"{body} for {words[0]}={words[2]}..{words[3]}", _ATOM
    if op == "all" and args[1].op == "all":
        return f"for all {words[0]}, {words[1].removeprefix('for all ')}", _SUM
    if op in ("all", "eventually"):
        return f"for all {'large ' * (op == 'eventually')}{words[0]}: {words[1]}", _SUM
    if op == "tends":
        return f"{words[1]} -> {words[2]} as {words[0]} -> inf", _ATOM
    return None


def _chained(parts: tuple[Term, ...], done: dict[Term, tuple[str, int]]) -> Iterator[str]:
    """a <= b and b < c are written a <= b < c."""
    line, last = "", None
    for part in parts:
        words, binding = done[part]
        if part.op in ("le", "lt") and part.args[0] is last:
            line += f" {OPERATORS[part.op]} {done[part.args[1]][0]}"
        else:
            yield from filter(None, [line])
            line = words if binding > _SUM else f"[{words}]"
        last = part.args[1] if part.op in ("le", "lt") and part.args[1].op != "num" else None
    yield from filter(None, [line])


def _literal(value: Fraction) -> tuple[str, int]:
    is_short_whole = value.denominator == 1 and abs(value) < 10**7
    words = str(value) if is_short_whole else exact_text(value)
    return words, _PRODUCT if "/" in words else _SIGNED if value < 0 else _ATOM


def _name(name: str) -> str:
    """A name that could pass for something else, such as a constant or a formula, is quoted."""
    is_plain = _PLAIN.fullmatch(name) and name not in ("e", "pi")
    return name if is_plain else ascii(name)


def _function(name: str) -> str:
    """So is an arbitrary function that is named like a known one."""
    is_known = is_reserved(name) or name in (*REALS, "TV") or name.partition("_")[0] in MOMENTS
    return ascii(name) if is_known else _name(name)
