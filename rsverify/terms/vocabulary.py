"""What the names in a statement stand for: sequences, definitions, random variables and distributions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rsverify.terms.building import joined, substituted
from rsverify.terms.spaces import Space
from rsverify.terms.term import Term, variable

_HELD = variable("the outcome")


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Term


@dataclass
class Vocabulary:
    sequences: set[str] = field(default_factory=set)
    arities: dict[str, int] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    space: Space | None = None
    values: set[str] = field(default_factory=set)
    """The names that some text uses other than before a bracket, as a function would stand."""
    ends: list[Term] = field(default_factory=list)
    """Those of the ranges that bind nothing, as in k in 1..n."""
    spellings: dict[str, str] = field(default_factory=dict)
    """The LaTeX symbol that each name stands for."""
    notes: list[str] = field(default_factory=list)

    def is_random(self, name: str) -> bool:
        return self.space is not None and name in (*self.space.randoms, *self.space.laws)

    def has(self, name: str) -> bool:
        return name in self.sequences or name in self.definitions or self.is_random(name)

    def expanded(self, name: str, arguments: Sequence[Term]) -> Term:
        """A mean in the definition must bind the outcome in the arguments, which substitution would avoid."""
        parameters, body = self.definitions[name]
        held = {self.space.outcome.args[0]: _HELD} if self.space else {}
        values = (substituted(argument, held) for argument in arguments)
        term = substituted(body, dict(zip(parameters, values, strict=True)))
        done = {_HELD: self.space.outcome} if self.space else {}
        for part in term.parts():
            build = joined if part.op in ("add", "mul") else Term
            done.setdefault(part, build(part.op, *(done.get(x, x) for x in part.args)))
        return done[term]
