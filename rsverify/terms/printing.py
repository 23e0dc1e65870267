"""Terms as text and as LaTeX. Either reads back as a term with the same value everywhere."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import ClassVar

from rsverify.arithmetic.exact import exact_text
from rsverify.terms.building import TRUE
from rsverify.terms.names import GREEK, MOMENTS, is_reserved
from rsverify.terms.term import PROPOSITIONS, REALS, Term, number

MAX_CHARACTERS = 200_000
"""A few shared subterms can stand for a text of any length, so a longer one is cut."""
OPERATORS = {"le": "<=", "lt": "<", "eq": "==", "ne": "!="}
SUM, LARGE, PRODUCT, SIGNED, POWER, ATOM = range(6)
Written = tuple[str, int]
"""The words for a term, and how tightly they bind."""
# ASCII and Greek, without pi and the Greek letters that look just like Latin ones.
_LETTERS = "A-Za-z_\u03b1-\u03be\u03c1-\u03c9\u03d5\u03f5ΓΔΘΛΞΠΣΦΨΩ"
_PLAIN = re.compile(f"[{_LETTERS}][{_LETTERS}0-9]*'*")


def text(term: Term, means: Collection[str] = ()) -> str:
    """A call of one of `means` has square brackets."""
    return TextPrinter(means).write(term)


def latex(term: Term) -> str:
    """For mathematics mode. Names are escaped, so that none can act as LaTeX."""
    return LatexPrinter({part.args[0] for part in term.parts() if part.op == "call"}).write(term)


class Printer(ABC):
    """What the notations share: sums, signs, brackets and the words of a proposition."""

    FORMS: ClassVar[Mapping[str, Written]]
    """Operations whose arguments, #0, #1 and so on, need no brackets."""
    OPERATORS: ClassVar[Mapping[str, str]]
    ROUND: ClassVar[str]
    SQUARE: ClassVar[str]
    WORDS: ClassVar[str]
    RANGE: ClassVar[str]
    COMMA: ClassVar[str]

    def __init__(self) -> None:
        self.done: dict[Term, Written] = {}

    def write(self, term: Term) -> str:
        for part in term.parts(set(self.done)):
            words, binding = self.written(part)
            is_short = len(words) <= MAX_CHARACTERS
            self.done[part] = words if is_short else self.words("[too long to print]"), binding
        return self.done[term][0]

    def written(self, term: Term) -> Written:
        op, args = term.op, term.args
        if op in self.FORMS:
            return filled(self.FORMS[op][0], *map(self.inner, args)), self.FORMS[op][1]
        if op in PROPOSITIONS:
            return self.proposition(term)
        if op == "add":
            signed = ((" - ", x.args[0]) if x.op == "neg" else (" + ", x) for x in args[1:])
            return self.inner(args[0]) + "".join(sign + self.inner(x, LARGE) for sign, x in signed), SUM
        if op == "neg":
            return f"-{self.inner(args[0], POWER)}", SIGNED
        return ("e", ATOM) if op == "exp" and args[0] is number(1) else self.real(term)

    @abstractmethod
    def real(self, term: Term) -> Written: ...

    def inner(self, part: Term, least: int = SUM) -> str:
        words, binding = self.done[part]
        return words if binding >= least else self.bracketed(words)

    def bracketed(self, words: str) -> str:
        return filled(self.ROUND, words)

    def words(self, words: str) -> str:
        return filled(self.WORDS, words)

    def closed(self, part: Term, least: int = PRODUCT) -> str:
        words, binding = self.done[part]
        return words if binding >= least else filled(self.SQUARE, words)

    def proposition(self, term: Term) -> Written:
        op, args, say = term.op, term.args, self.words
        parts = [self.inner(part) for part in args]
        if op in self.OPERATORS:
            return f"{parts[0]} {self.OPERATORS[op]} {parts[1]}", ATOM
        if op == "defined":
            return parts[0] + say(" has a value"), ATOM
        if op == "and":
            chains = self.COMMA.join(self.chains(args))
            return self.done[args[0]] if len(args) == 1 else (chains or say("true"), PRODUCT)
        if op == "implies" and args[0] is TRUE:
            return self.done[args[1]]
        if op == "if" and args[2] is not TRUE:
            branches = self.closed(args[1]) + say("; otherwise ") + self.closed(args[2])
            return say("if ") + parts[0] + say(", then ") + branches, SUM
        if op in ("implies", "if"):
            return say("if ") + self.closed(args[0]) + say(", then ") + parts[1], SUM
        if op == "each":
            return self.closed(args[1], ATOM) + say(" for ") + filled(self.RANGE, *parts), ATOM
        if op == "all" and args[1].op == "all":
            return say("for all ") + parts[0] + say(", ") + parts[1].removeprefix(say("for all ")), SUM
        return say("for all " + "large " * (op == "eventually")) + parts[0] + say(": ") + parts[1], SUM

    def chains(self, parts: tuple[Term, ...]) -> Iterator[str]:
        for first, *others in chained(parts):
            yield self.closed(first) + "".join(
                f" {self.OPERATORS[x.op]} {self.inner(x.args[1])}" for x in others
            )


def chained(parts: Collection[Term]) -> list[list[Term]]:
    """Runs such as a <= b and b < c, which are written a <= b < c."""
    runs, last = list[list[Term]](), None
    for part in parts:
        is_order = part.op in ("le", "lt")
        if not is_order or part.args[0] is not last:
            runs.append([])
        runs[-1].append(part)
        last = part.args[1] if is_order and part.args[1].op != "num" else None
    return runs


def filled(form: str, *pieces: str) -> str:
    return re.sub(r"#([0-9])", lambda match: pieces[int(match[1])], form)


class TextPrinter(Printer):
    FORMS: ClassVar = {
        "pi": ("pi", ATOM),
        **{op: (f"{op}(#1, #0=#2..#3)", ATOM) for op in ("sum", "prod")},
        "whole": ("#0 integer", ATOM),
        "tends": ("#1 -> #2 as #0 -> inf", ATOM),
    }
    OPERATORS = OPERATORS
    ROUND, SQUARE, WORDS, RANGE, COMMA = "(#0)", "[#0]", "#0", "#0=#2..#3", ", "

    def __init__(self, means: Collection[str] = ()) -> None:
        super().__init__()
        self.means = means

    def real(self, term: Term) -> Written:
        op, args, inner = term.op, term.args, self.inner
        if op == "num":
            is_short_whole = args[0].denominator == 1 and abs(args[0]) < 10**7
            words = str(args[0]) if is_short_whole else exact_text(args[0])
            return words, PRODUCT if "/" in words else SIGNED if args[0] < 0 else ATOM
        if op == "var":
            return self.name(args[0]), ATOM
        if op in ("mul", "div"):
            pieces = [inner(args[0], PRODUCT), *(inner(x, POWER) for x in args[1:])]
            return ("*" if op == "mul" else "/").join(pieces), PRODUCT
        if op == "pow":
            return f"{inner(args[0], ATOM)}^{inner(args[1], ATOM)}", POWER
        if op != "call":
            return f"{op}({', '.join(map(inner, args))})", ATOM
        name = args[0]
        if name in self.means:
            return f"{name}[{inner(args[1])}]", ATOM
        # An arbitrary function that is named like a known one is quoted.
        is_known = is_reserved(name) or name in (*REALS, "TV") or name.partition("_")[0] in MOMENTS
        return f"{ascii(name) if is_known else self.name(name)}({', '.join(map(inner, args[1:]))})", ATOM

    def name(self, name: str) -> str:
        """A name that could pass for something else, such as a constant or a formula, is quoted."""
        return name if _PLAIN.fullmatch(name) and name not in ("e", "pi") else ascii(name)


class LatexPrinter(Printer):
    FORMS: ClassVar = {
        "pi": (r"\pi", ATOM),
        "div": (r"\frac{#0}{#1}", POWER),
        "sqrt": (r"\sqrt{#0}", POWER),
        "abs": (r"\left|#0\right|", ATOM),
        **{op: (rf"\left\l{op} #0\right\r{op}", ATOM) for op in ("floor", "ceil")},
        "whole": (r"#0 \in \mathbb{Z}", ATOM),
        "tends": (r"\lim_{#0 \to \infty} \left(#1\right) = #2", ATOM),
    }
    OPERATORS: ClassVar = {"le": r"\le", "lt": "<", "eq": "=", "ne": r"\ne"}
    ROUND, SQUARE, WORDS = r"\left(#0\right)", r"\left[#0\right]", r"\text{#0}"
    RANGE, COMMA = r"#0 = #2, \dots, #3", r",\ "

    def __init__(self, sequences: Collection[str] = ()) -> None:
        """A variable must not look like an entry of one of the `sequences`."""
        super().__init__()
        self.sequences = sequences

    def real(self, term: Term) -> Written:
        op, args, inner = term.op, term.args, self.inner
        if op == "num":
            return _decimal(args[0])
        if op == "var":
            return self.name(args[0]), ATOM
        if op == "call":
            indices = (
                r" \cdot ".join(inner(x, POWER) for x in y.args) if y.op == "mul" else inner(y)
                for y in args[1:]
            )
            return f"{_letter(args[0]) or _escaped(args[0])}_{{{', '.join(indices)}}}", ATOM
        if op == "mul":
            return _product([inner(args[0], SIGNED), *(inner(x, POWER) for x in args[1:])]), PRODUCT
        if op in ("exp", "pow"):
            return f"{'e' if op == 'exp' else inner(args[0], ATOM)}^{{{inner(args[-1])}}}", POWER
        if op in ("sum", "prod"):
            body = inner(args[1], LARGE if op == "sum" else POWER)
            return rf"\{op}_{{{inner(args[0])}={inner(args[2])}}}^{{{inner(args[3])}}} {body}", LARGE
        is_command = op in ("log", "cosh", "sinh", "tanh", "min", "max")
        name = f"\\{op}" if is_command else rf"\operatorname{{{op}}}"
        return name + self.bracketed(", ".join(map(inner, args))), POWER

    def name(self, name: str) -> str:
        base, _, below = name.partition("_")
        if base not in self.sequences and _letter(base) and re.fullmatch("[A-Za-z]+|[0-9]+", below):
            label = below if below.isdigit() else _letter(below) or rf"\mathrm{{{below}}}"
            return f"{_letter(base)}_{{{label}}}"
        return _letter(name) or _escaped(name)


def _product(factors: list[str]) -> str:
    """With a dot wherever factors side by side could be read otherwise."""
    line = factors[0]
    for factor in factors[1:]:
        is_unclear = factor[0].isdigit() or factor.startswith((r"\frac", r"\left("))
        is_clear = line.endswith(r"\right)") and not factor[0].isdigit()
        line += (r" \cdot " if is_unclear and not is_clear else " ") + factor
    return line


def _decimal(value: Fraction) -> Written:
    """A decimal where there is one, since a fraction would read back as a division."""
    top, bottom = Decimal(abs(value.numerator)), Decimal(value.denominator)
    places = value.denominator.bit_length()
    if pow(10, places, value.denominator) == 0:
        words, binding = f"{Context(prec=top.adjusted() + places + 1).divide(top, bottom):f}", ATOM
    else:
        words, binding = rf"\frac{{{top}}}{{{bottom}}}", POWER
    return (f"-{words}", SIGNED) if value < 0 else (words, binding)


def _letter(name: str) -> str:
    if name in ("e", "pi"):
        return ""
    stem = name.rstrip("'")
    return f"\\{name}" if stem in GREEK else name if re.fullmatch("[A-Za-z]", stem) else ""


def _escaped(name: str) -> str:
    escaped = re.sub(r"[^A-Za-z0-9'_]", lambda match: f"[U+{ord(match[0]):04X}]", name).replace("_", r"\_")
    return rf"\mathit{{{escaped}}}" if name not in ("e", "pi") else rf"\text{{`{name}'}}"
