"""The text of a Coq file: the library, then what is generated, each less what the theorem does not use."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from rsverify.coq.expressions import APPLIED, CLOSED, Expression, Written, bracketed, layout
from rsverify.kernel.forms import Atom

LIBRARY = ("numbers", "algebra", "laws", "ranges", "calculus", "limits")
LOADING_INTERVAL = "From Interval Require Import Tactic."
_LONGEST_UNNAMED = 70
_WORD = re.compile(r"[^\W\d][\w']*")
_DECLARED = re.compile(r"^(?:Lemma|Definition|Fixpoint|Inductive|Ltac) (\w+)", re.MULTILINE)
_CONSTRUCTOR = re.compile(r"(?::=|\|) ([A-Z]\w*)")
_COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
Item = tuple[frozenset[str], str]
"""The names that a text declares, and the text. One that declares nothing is always kept."""


def words(text: str) -> set[str]:
    return set(_WORD.findall(_COMMENT.sub("", text)))


def needed(items: Sequence[Item], user: str) -> list[str]:
    """The texts that `user` rests on, in their order."""
    wanted, kept = words(user), []
    for names, text in reversed(items):
        if not names or not names.isdisjoint(wanted):
            kept.append(text)
            wanted |= words(text)
    return kept[::-1]


@cache
def library(name: str) -> list[Item]:
    """A file of the library, by paragraphs."""
    items = []
    for text in (files(__package__) / "library" / f"{name}.v").read_text("utf-8").strip().split("\n\n"):
        constructors = _CONSTRUCTOR.findall(text) if "Inductive" in text else []
        items.append((frozenset([*_DECLARED.findall(text), *constructors]), text))
    return items


class Script:
    """Holds the lemmas and definitions that are generated, and gives out names."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.variables: dict[Atom, str] = {}
        self._counts = Counter[str]()
        self._declared: dict[str, str] = {}
        self._written: dict[Expression, Written] = {}

    def fresh(self, stem: str) -> str:
        self._counts[stem] += 1
        return f"{stem}{self._counts[stem]}"

    def add(self, name: str, text: str) -> str:
        self.items.append((frozenset([name]), text))
        return name

    def declare(self, keyword: str, stem: str, rest: str) -> str:
        """The name of a declaration, which is made once however often it is asked for."""
        if rest not in self._declared:
            name = self._declared[rest] = self.fresh(stem)
            self.add(name, f"{keyword} {name} {rest}")
        return self._declared[rest]

    def lemma(self, stem: str, statement: str, proof: str) -> str:
        return self.declare("Lemma", stem, f"{statement}.\nProof. {proof}. Qed.")

    def computed(self, test: str) -> str:
        return self.lemma("check", f": {test} = true", "exact computed")

    def by_interval(self, statement: str, options: str, first: str = "") -> str:
        """Loading Coq's Interval takes a second, so a file does it only if it has such a lemma."""
        if not self._counts["bound"]:
            self.add("interval", LOADING_INTERVAL)
        return self.lemma("bound", statement, f"{first}interval with ({options})")

    def variable(self, x: Atom) -> str:
        """The prime and the number keep it apart from every name of Coq's and of the library's."""
        if x not in self.variables:
            stem = re.sub("[^A-Za-z]", "", x.name)[:12] or "x"
            self.variables[x] = self.fresh(f"{stem}'")
        return self.variables[x]

    def names(self, variables: Iterable[Atom]) -> list[str]:
        return [self.variable(x) for x in sorted(variables, key=lambda x: x.key)]

    def written(self, expression: Expression) -> Written:
        """A long expression is defined once, as a function of its variables."""
        if expression.op == "var":
            return self.variable(expression.datum), CLOSED
        if expression not in self._written:
            text, binding = layout(expression, self.written)
            if len(text) > _LONGEST_UNNAMED:
                names = self.names(expression.variables)
                name = self.declare("Definition", "term", f"{binders(names)}:= {text}.")
                text, binding = " ".join([name, *names]), APPLIED if names else CLOSED
            self._written[expression] = text, binding
        return self._written[expression]

    def text(self, expression: Expression, least: int = CLOSED) -> str:
        return bracketed(self.written(expression), least)

    def in_full(self, expression: Expression) -> Written:
        return self.written(expression) if expression.op == "var" else layout(expression, self.in_full)


def binders(names: Sequence[str]) -> str:
    return f"({' '.join(names)} : R) " if names else ""
