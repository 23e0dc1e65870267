"""Terms as LaTeX for mathematics mode. What was read from text reads back as the same term."""

import re
from decimal import Context, Decimal
from fractions import Fraction

from rsverify.terms.names import GREEK
from rsverify.terms.printing import MAX_CHARACTERS
from rsverify.terms.term import Term, number

_SUM, _LARGE, _PRODUCT, _SIGNED, _POWER, _ATOM = range(6)
_FORMS = {
    **{"pi": r"\pi", "div": r"\frac{#0}{#1}", "sqrt": r"\sqrt{#0}", "abs": r"\left|#0\right|"},
    **{"floor": r"\left\lfloor #0\right\rfloor", "ceil": r"\left\lceil #0\right\rceil"},
    **{"le": r"#0 \le #1", "lt": "#0 < #1", "eq": "#0 = #1", "ne": r"#0 \ne #1"},
    **{"whole": r"#0 \in \mathbb{Z}", "defined": r"#0 \text{ has a value}"},
    "tends": r"\lim_{#0 \to \infty} \left(#1\right) = #2",
}
_CLAUSES = {
    "implies": r"\text{if } #0, \text{ then } #1",
    "if": r"\text{if } #0, \text{ then } #1, \text{ otherwise } #2",
    "all": r"\text{for all } #0 \colon #1",
    "eventually": r"\text{for all large } #0 \colon #1",
}
_COMMANDS = ("log", "cosh", "sinh", "tanh", "min", "max")
Written = tuple[str, int]


def latex(term: Term) -> str:
    """Names are escaped, so that none can act as LaTeX."""
    called = {part.args[0] for part in term.parts() if part.op == "call"}
    done: dict[Term, Written] = {}
    for part in term.parts():
        words, binding = (_name(part.args[0], called), _ATOM) if part.op == "var" else _written(part, done)
        done[part] = words if len(words) <= MAX_CHARACTERS else r"\text{[too long to print]}", binding
    return done[term][0]


def _filled(form: str, pieces: list[str]) -> str:
    return re.sub(r"#([0-9])", lambda match: pieces[int(match[1])], form)


def _written(term: Term, done: dict[Term, Written]) -> Written:
    def inner(part: Term, least: int = _SUM) -> str:
        words, binding = done[part]
        return words if binding >= least else rf"\left({words}\right)"

    op, args = term.op, term.args
    if op == "num":
        return _literal(args[0])
    if op == "call":
        indices = (
            _product([inner(x, _POWER) for x in y.args], r" \cdot ") if y.op == "mul" else inner(y)
            for y in args[1:]
        )
        return f"{_name(args[0], None)}_{{{', '.join(indices)}}}", _ATOM
    if op in _FORMS:
        return _filled(_FORMS[op], [*map(inner, args)]), _POWER if op in ("div", "sqrt") else _ATOM
    if op == "add":
        later = (
            f" - {inner(x.args[0], _LARGE)}" if x.op == "neg" else f" + {inner(x, _LARGE)}" for x in args[1:]
        )
        return inner(args[0]) + "".join(later), _SUM
    if op == "mul":
        return _product([inner(args[0], _SIGNED), *(inner(x, _POWER) for x in args[1:])], " "), _PRODUCT
    if op == "neg":
        return f"-{inner(args[0], _POWER)}", _SIGNED
    if op == "exp":
        return ("e", _ATOM) if args[0] is number(1) else (f"e^{{{inner(args[0])}}}", _POWER)
    if op == "pow":
        return f"{inner(args[0], _ATOM)}^{{{inner(args[1])}}}", _POWER
    if op in ("sum", "prod"):
        body = inner(args[1], _LARGE if op == "sum" else _POWER)
        return rf"\{op}_{{{inner(args[0])}={inner(args[2])}}}^{{{inner(args[3])}}} {body}", _LARGE
    if op in ("and", "each", *_CLAUSES):
        return _proposition(term, done)
    name = f"\\{op}" if op in _COMMANDS else rf"\operatorname{{{op}}}"
    return rf"{name}\left({', '.join(map(inner, args))}\right)", _POWER


def _product(factors: list[str], space: str) -> str:
    """With a dot wherever factors side by side could be read otherwise."""
    line = factors[0]
    for factor in factors[1:]:
        is_unclear = factor[0].isdigit() or factor.startswith((r"\frac", r"\left("))
        is_clear = line.endswith(r"\right)") and not factor[0].isdigit()
        line += (r" \cdot " if is_unclear and not is_clear else space) + factor
    return line


def _proposition(term: Term, done: dict[Term, Written]) -> Written:
    def closed(part: Term, least: int = _PRODUCT) -> str:
        words, binding = done[part]
        return words if binding >= least else rf"\left[{words}\right]"

    op, args = term.op, term.args
    if op == "implies" and args[0] is Term("and"):
        return done[args[1]]
    if op in _CLAUSES:
        return _filled(_CLAUSES[op], [*map(closed, args)]), _SUM
    if op == "each":
        index, low, high = (done[args[k]][0] for k in (0, 2, 3))
        return rf"{closed(args[1], _ATOM)} \text{{ for }} {index} = {low}, \dots, {high}", _ATOM
    if len(args) == 1:
        return done[args[0]]
    return r",\ ".join(map(closed, args)) or r"\text{true}", _PRODUCT


def _literal(value: Fraction) -> Written:
    """A decimal where there is one, since a fraction would read back as a division."""
    top, bottom = Decimal(abs(value.numerator)), Decimal(value.denominator)
    places = value.denominator.bit_length()
    if pow(10, places, value.denominator) == 0:
        words, binding = f"{Context(prec=top.adjusted() + places + 1).divide(top, bottom):f}", _ATOM
    else:
        words, binding = rf"\frac{{{top}}}{{{bottom}}}", _POWER
    return (f"-{words}", _SIGNED) if value < 0 else (words, binding)


def _letter(name: str) -> str:
    if name in ("e", "pi"):
        return ""
    stem = name.rstrip("'")
    return f"\\{name}" if stem in GREEK else name if re.fullmatch("[A-Za-z]", stem) else ""


def _name(name: str, called: set[str] | None) -> str:
    """`called` has the sequences, whose entries a variable must not look like. It is None for a sequence."""
    if letter := _letter(name):
        return letter
    base, _, below = name.partition("_")
    if (
        called is not None
        and base not in called
        and _letter(base)
        and re.fullmatch("[A-Za-z]+|[0-9]+", below)
    ):
        label = below if below.isdigit() else _letter(below) or rf"\mathrm{{{below}}}"
        return f"{_letter(base)}_{{{label}}}"
    escaped = re.sub(r"[^A-Za-z0-9'_]", lambda match: f"[U+{ord(match[0]):04X}]", name).replace("_", r"\_")
    return rf"\mathit{{{escaped}}}" if name not in ("e", "pi") else rf"\text{{`{name}'}}"
