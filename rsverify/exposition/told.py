"""A proof as it is to be told, in terms that can still be evaluated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from rsverify.exposition.document import Link
from rsverify.terms import Term

Steps: TypeAlias = frozenset[int]
"""The numbers of the steps that a reason cites."""
Words: TypeAlias = tuple[str | Term | Link | Steps, ...]


@dataclass(frozen=True)
class Told:
    """Wherever `given` holds, so do the `claims`, by the `reason` or by the `body`.

    It is a step if it has a number, a heading if it has a `lead`, and otherwise the end of an argument.
    """

    claims: tuple[Term, ...] = ()
    reason: Words = ()
    given: tuple[Term, ...] = ()
    body: tuple["Told", ...] = ()
    number: int = 0
    lead: str = ""

    def walk(self) -> Iterator["Told"]:
        yield self
        for told in self.body:
            yield from told.walk()
