"""Read LaTeX mathematics, to see that it is harmless and well formed, and to cut it into pieces that wrap."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rsverify.exposition.document import Math
from rsverify.terms.names import GREEK

WIDEST = 28
"""In letters. A piece of this width fits a phone."""
_WIDEST_WHOLE = 34
"""A wider fraction, root or bracket is set in line, so that it can break."""
_LONGEST, _DEEPEST = 20_000, 40
_PAUSE, _RELATION, _TERM, _FACTOR = range(4)


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_BREAKS = {
    **dict.fromkeys({*",;", *_commands("quad qquad Rightarrow Leftrightarrow implies iff colon")}, _PAUSE),
    **dict.fromkeys(
        {*"<>=", *_commands("le leq ge geq ne neq ll gg lesssim gtrsim asymp approx sim equiv propto to in")},
        _RELATION,
    ),
    **dict.fromkeys({*"+-", *_commands("pm mp cup cap wedge vee land lor")}, _TERM),
    **dict.fromkeys(_commands("cdot times ,"), _FACTOR),
}
_OPENING, _CLOSING = (
    {*"([", *_commands("{ lfloor lceil langle")},
    {*")]", *_commands("} rfloor rceil rangle")},
)
_DELIMITERS = {*"|./", *_OPENING, *_CLOSING, *_commands("| lvert rvert lVert rVert vert Vert")}
_NAMED = _commands("log ln exp min max sup inf lim liminf limsup arg det cosh sinh tanh sin cos tan Pr")
_SYMBOLS = {
    *(*_BREAKS, *_DELIMITERS, *_NAMED, *_commands(" ".join(GREEK)), "\\ "),
    *_commands(
        "varepsilon vartheta varphi varrho varsigma infty top bot partial nabla emptyset prime star ast"
    ),
    *_commands(
        "sum prod int bigcup bigcap dots ldots cdots mid circ forall exists neg notin subset subseteq"
    ),
    *_commands(
        "setminus otimes preceq succeq mapsto gets leftarrow rightarrow uparrow downarrow ; : ! _ % #"
    ),
    *"!*:?",
}
_SIZES = _commands(
    " ".join(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r"))
)
_STACKS = _commands("frac tfrac dfrac binom")
_WRAPPERS = _commands(
    "sqrt mathbb mathrm mathcal mathit mathbf mathsf boldsymbol operatorname hat widehat tilde widetilde bar "
    "overline underline check dot vec"
)
_MARKS = ("^", "_", "'")
_TOKEN = re.compile(r"\\text(?:rm|it|bf)?\{[\w ,.;:'`()\[\]+=/!?-]*\}|\\[A-Za-z]+|\\.|\S", re.ASCII)


class _Atom(NamedTuple):
    source: str
    width: float
    opened: tuple["_Atom", ...] = ()
    """The same mathematics in atoms between which a line may break."""


class _MalformedError(Exception):
    pass


def typeset(text: str, latex: str) -> Math:
    """LaTeX that is malformed, or has a command that is not plain mathematics, stays whole and is marked."""
    found = pieces(latex)
    return Math(text, found or (latex,), is_foreign=not found)


@lru_cache(maxsize=1 << 12)
def pieces(latex: str) -> tuple[str, ...]:
    atoms = _read(latex)
    return tuple(_joined(run) + "{}" * (run[-1].source in _BREAKS) for run in _cut([*_opened(atoms)]))


def width(latex: str) -> float:
    return _width(_read(latex))


def _read(latex: str) -> list[_Atom]:
    try:
        return _Reader(latex).until("") if len(latex) <= _LONGEST else []
    except _MalformedError:
        return []


class _Reader:
    def __init__(self, latex: str) -> None:
        self.tokens, self.depth = ["", *reversed(_TOKEN.findall(re.sub(r"\s", " ", latex)))], 0

    def take(self) -> str:
        if not self.tokens[-1]:
            raise _MalformedError
        return self.tokens.pop()

    def until(self, end: str) -> list[_Atom]:
        atoms = []
        while self.tokens[-1] != end:
            atoms.append(self.scripted(_Atom("{}", 0) if self.tokens[-1] in _MARKS else self.nucleus()))
        self.tokens.pop()
        return atoms

    def scripted(self, atom: _Atom) -> _Atom:
        scripts: dict[str, list[_Atom]] = {}
        primes = ""
        while (mark := self.tokens[-1]) in _MARKS:
            self.take()
            if mark in scripts or (mark == "'" and "^" in scripts):
                raise _MalformedError
            if mark == "'":
                primes += mark
            else:
                scripts[mark] = self.argument()
        source = primes + "".join(f"{mark}{{{_joined(scripts[mark])}}}" for mark in sorted(scripts))
        more = 0.7 * max(map(_width, scripts.values()), default=0)
        if source and atom.opened:
            # Only a closing bracket can carry the script.
            *others, last = atom.opened if atom.source.startswith(r"\left") else _bracketed(atom.opened)
            atom = atom._replace(opened=(*others, _Atom(last.source + source, last.width + more)))
        return _Atom(atom.source + source, atom.width + more, atom.opened)

    def argument(self) -> list[_Atom]:
        atom = self.nucleus()
        return self.braced if atom.source.startswith("{") else [atom]

    def delimiter(self) -> str:
        if (token := self.take()) not in _DELIMITERS:
            raise _MalformedError
        return token

    def nucleus(self) -> _Atom:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise _MalformedError
        atom = self.headed(self.take())
        self.depth -= 1
        return atom

    def headed(self, token: str) -> _Atom:
        if token == "{":
            self.braced = self.until("}")
            return _Atom(f"{{{_joined(self.braced)}}}", _width(self.braced))
        if token == r"\left":
            left, inner, right = self.delimiter(), self.until(r"\right"), self.delimiter()
            opened = (_Atom(rf"\Bigl{left}", 1), *inner, _Atom(rf"\Bigr{right}", 1))
            return _Atom(rf"\left{left} {_joined(inner)} \right{right}", _width(opened), opened)
        if token in _SIZES:
            return _Atom(token + self.delimiter(), 1)
        if token in _STACKS:
            return _stacked(token, self.argument(), self.argument())
        if token in _WRAPPERS:
            if token == r"\sqrt" and self.tokens[-1] == "[":
                raise _MalformedError
            inner = self.argument()
            opened = _bracketed(inner, "^{1/2}") if token == r"\sqrt" else ()
            return _Atom(f"{token}{{{_joined(inner)}}}", _width(inner) + 2 * bool(opened), opened)
        if token.endswith("}") and token.startswith(r"\text") and "_" not in token:
            return _Atom(token, 0.85 * (len(token) - 7))
        if token in _SYMBOLS or (token.isascii() and token.isalnum()):
            return _Atom(token, _symbol_width(token))
        raise _MalformedError


def _symbol_width(token: str) -> float:
    if token in _NAMED or token in (r"\sum", r"\prod"):
        return 3
    if token in (",", r"\,", *_DELIMITERS):
        return 0.6
    return 2 if token in _BREAKS else 1.2 if token.isupper() else 1


def _stacked(command: str, top: list[_Atom], bottom: list[_Atom]) -> _Atom:
    source, size = f"{command}{{{_joined(top)}}}{{{_joined(bottom)}}}", max(_width(top), _width(bottom)) + 0.5
    if command == r"\binom" or size <= _WIDEST_WHOLE:
        return _Atom(source, size)
    if _width(bottom) < _WIDEST_WHOLE:
        divisor: Sequence[_Atom] = [_Atom(rf"\frac{{1}}{{{_joined(bottom)}}}", _width(bottom))]
    else:
        divisor = _bracketed(bottom, "^{-1}")
    return _Atom(source, size, (*divisor, _Atom(r"\,", 0), *_bracketed(top)))


def _bracketed(atoms: Sequence[_Atom], script: str = "") -> tuple[_Atom, ...]:
    return _Atom(r"\Bigl(", 1), *atoms, _Atom(rf"\Bigr){script}", 1 + bool(script))


def _width(atoms: Sequence[_Atom]) -> float:
    return sum(atom.width for atom in atoms)


def _joined(atoms: Sequence[_Atom]) -> str:
    """With a space only after a command or around an operator."""
    spaced = (
        f" {x.source} "
        if x.source in _BREAKS
        else x.source + " " * bool(re.search(r"\\[A-Za-z]+$", x.source))
        for x in atoms
    )
    return re.sub(r"(?<!\\)\s+", " ", "".join(spaced)).strip().removesuffix("\\").strip()


def _opened(atoms: Sequence[_Atom]) -> Iterator[_Atom]:
    for atom in atoms:
        yield from _opened(atom.opened) if atom.opened and atom.width > _WIDEST_WHOLE else [atom]


def _cut(atoms: list[_Atom]) -> Iterator[list[_Atom]]:
    """At the weakest joints, and again in each run that is still too wide."""
    ranks, depth = dict[int, tuple[int, int]](), 0
    for place, (atom, following) in enumerate(pairwise(atoms), 1):
        bracket = re.sub(r"^\\[Bb]igg?[lr]?|['^_].*", "", atom.source)
        depth += (bracket in _OPENING) - (bracket in _CLOSING)
        is_sign = place == 1 or atoms[place - 2].source in _BREAKS or atoms[place - 2].source.endswith("(")
        if following.source not in _BREAKS or following.source == "-":
            if atom.source in _BREAKS and not (is_sign and atom.source in "+-"):
                ranks[place] = depth, _BREAKS[atom.source]
            elif atom.source.startswith(r"\text") and atom.source.endswith(" }"):
                ranks[place] = depth, _PAUSE
            elif bracket in _CLOSING or atom.width > WIDEST / 4:
                ranks[place] = depth, _FACTOR + 1
    if _width(atoms) <= WIDEST or not ranks:
        yield from filter(None, [atoms])
        return
    places = [place for place, rank in ranks.items() if rank == min(ranks.values())]
    for start, stop in pairwise([0, *places, len(atoms)]):
        yield from _cut(atoms[start:stop])
