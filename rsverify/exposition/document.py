"""What a description is made of. A `str` is always plain text, which a renderer must escape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from rsverify.mdp import MDP

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Math:
    """Mathematics in a line of text, or as a block on lines of its own."""

    text: str
    pieces: tuple[str, ...]
    """LaTeX for mathematics mode. Each piece stands alone, and a line may break between any two."""
    is_foreign: bool = False
    """The LaTeX is malformed, or has a command that is not plain mathematics, so TeX must not be given it."""

    @property
    def latex(self) -> str:
        return " ".join(self.pieces)


@dataclass(frozen=True)
class Link:
    """A claim that is described too."""

    id: str


@dataclass(frozen=True)
class Code:
    """Text for a fixed-width font: a name or a command in a line of text, or a block."""

    text: str


Span: TypeAlias = str | Math | Link | Code
Line: TypeAlias = tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    line: Line
    label: str = ""
    """A word or two that lead it, such as "Reading"."""


@dataclass(frozen=True)
class Item:
    line: Line
    body: tuple["Block", ...] = ()
    mark: str = ""
    """What other lines call it, such as "(2)". Without one it has a bullet."""


@dataclass(frozen=True)
class Items:
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Fold:
    """Routine detail. A page shows it on request, and paper and the terminal give only the summary."""

    summary: Line
    body: tuple["Block", ...]


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class Model:
    """An MDP. The caption and the table say all of it, and a page may draw it as well."""

    mdp: MDP
    caption: Line
    table: Table


Block: TypeAlias = Paragraph | Math | Code | Items | Fold | Table | Model


@dataclass(frozen=True)
class Typeset:
    """The statement that was checked, from its term, and the proof that the kernel accepted."""

    statement: tuple[Block, ...] = ()
    proof: tuple[Block, ...] = ()


@dataclass(frozen=True)
class Section:
    kind: str
    """statement, checked, evidence, proof, argument, counterexample, repair, relations or reproduce."""
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Description:
    id: str
    title: str
    place: str
    standing: str
    """The verdict as it is always to be shown, such as "refuted by written argument"."""
    sections: tuple[Section, ...]


def plain(line: Line) -> str:
    return "".join(x if isinstance(x, str) else x.id if isinstance(x, Link) else x.text for x in line)


def listed(lines: Sequence[tuple[_Item, ...]], last: str = " and ") -> tuple[_Item | str, ...]:
    """a, b and c."""
    joints = ["", *[", "] * (len(lines) - 2), last]
    spans = list[_Item | str]()
    for joint, line in zip(joints, lines, strict=False):
        spans += [joint, *line] if joint else line
    return tuple(spans)
