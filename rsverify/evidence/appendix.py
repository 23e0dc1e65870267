"""Descriptions as a LaTeX document, for pdflatex with nothing but the base packages."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rsverify.claims import Result
from rsverify.errors import InputError
from rsverify.evidence.describing import describe
from rsverify.evidence.escaping import escaped
from rsverify.evidence.wording import MEANINGS, MODEL_LABELLED, outcome, tally
from rsverify.exposition.document import (
    Block,
    Code,
    Description,
    Fold,
    Item,
    Items,
    Line,
    Link,
    Math,
    Model,
    Paragraph,
    Span,
    Table,
    listed,
    plain,
)
from rsverify.exposition.tex import width
from rsverify.files import write_whole
from rsverify.papers.folder import Paper
from rsverify.papers.overview import overview

_SIGNATURE = "% An appendix written by rsverify, format 1."
_PREAMBLE = r"""
\documentclass[10pt,a4paper]{article}
\usepackage{amsmath,amssymb,array,longtable}
\usepackage[margin=25mm]{geometry}
\begin{document}
% To use it in a paper, load the same packages and copy from here to \endgroup.
\begingroup
\raggedright \parskip=3pt \lineskiplimit=2pt \lineskip=3pt \binoppenalty=9000 \relpenalty=5000
\LTpre=4pt \LTpost=4pt \LTleft=0pt
\newcommand{\rsline}[3]{{\leftskip=#1em\noindent\llap{#2\ }#3\par}}
\newcommand{\rsformula}[2]{{\leftskip=#1em\hangindent=2em\noindent#2\par}}
\newcommand{\rshead}[1]{\par\smallskip\noindent\textbf{#1.}\ }
"""
_LEFT_OUT = ("relations", "reproduce")
_INDENT, _DEEPEST = 2.5, 8
_LETTERS_IN_A_LINE = 96


def check_appendix_path(path: Path) -> None:
    """Refuse what could not be written, or would be lost, before any time is spent on checking."""
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if not earlier.readline(100).startswith(_SIGNATURE.partition(",")[0].encode()):
                raise InputError(f"{path} is not an appendix that rsverify wrote; choose another name")


def write_appendix(
    results: Sequence[Result], path: Path, papers: Sequence[Paper] = (), *, is_ledger: bool = False
) -> None:
    check_appendix_path(path)
    lines = _Writer(results, is_ledger).document(papers)
    write_whole(path, _SIGNATURE + _PREAMBLE + "\n".join(lines) + "\n\\endgroup\n\\end{document}\n")


class _Writer:
    def __init__(self, results: Sequence[Result], is_ledger: bool) -> None:
        self.is_ledger, self.current = is_ledger, ""
        self.first_printed: dict[tuple[Line, str], tuple[str, str]] = {}
        self.results, self.by_id = results, {result.id: result for result in results}
        self.numbers = {id: number for number, id in enumerate(self.by_id, 1)}

    def document(self, papers: Sequence[Paper]) -> Iterator[str]:
        yield r"\section*{Statements, proofs and counterexamples}"
        yield from self.blocks(list(self.opening(papers)))
        unopened = list(papers)
        for result in self.results:
            for paper in [paper for paper in unopened if result.id.startswith(f"{paper.id}.")]:
                unopened.remove(paper)
                yield rf"\section*{{\raggedright {escaped(paper.citation)}}}"
            yield from self.claim(describe(result, self.results))

    def opening(self, papers: Sequence[Paper]) -> Iterator[Block]:
        summary = overview(papers, self.results)
        for source in (source for source in summary.sources if source.theorems):
            yield Paragraph((), source.paper.citation)
            for theorem in source.theorems:
                yield Paragraph(
                    (Link(theorem.result.id), f": {theorem.words} {outcome(theorem.result, self.by_id)}")
                )
        yield from (Paragraph((fault.words,), fault.title) for fault in summary.faults)
        meanings = " ".join(f"{verdict.capitalize()}: {meaning}." for verdict, meaning in MEANINGS.items())
        yield Paragraph((f"Checked by rsverify: {tally(self.results)}. {meanings}",), "Verdicts")
        yield Paragraph(
            (
                MODEL_LABELLED + " " if self.is_ledger else "",
                "A proof is told from its certificate, which has every step.",
            )
        )

    def claim(self, description: Description) -> Iterator[str]:
        self.current = description.id
        heading = f"{self.numbers[description.id]}. {description.title}: {description.standing}"
        yield rf"\subsection*{{\raggedright {self.span(heading)}}}"
        if description.title != description.id:
            place = (f"; {description.place}",) * bool(description.place)
            yield rf"{{\small {self.line((Code(description.id), *place))}\par}}\nopagebreak"
        for section in description.sections:
            if section.kind not in _LEFT_OUT:
                first, *others = section.blocks
                if not isinstance(first, Paragraph):
                    first, others = Paragraph(()), list(section.blocks)
                yield rf"\rshead{{{section.title}}}{self.labelled(first)}\par"
                yield from [r"\nopagebreak"] * (not first.line)
                yield from self.blocks(others)

    def blocks(self, blocks: Sequence[Block], depth: int = 0) -> Iterator[str]:
        margin = _INDENT * min(depth, _DEEPEST)
        for block in blocks:
            if isinstance(block, Paragraph):
                line = rf"\rsline{{{margin}}}{{}}{{{self.labelled(block)}}}"
                yield line + r"\nopagebreak" * (not block.line)
            elif isinstance(block, Fold):
                yield from self.blocks([Paragraph(block.summary)], depth)
            elif isinstance(block, Items):
                for item in self.unrepeated(block.items):
                    mark = escaped(item.mark) or r"$\bullet$"
                    line = rf"\rsline{{{margin + _INDENT}}}{{{mark}}}{{{self.line(item.line)}}}"
                    yield line + r"\nopagebreak" * bool(item.body)
                    yield from self.blocks(item.body, depth + 1)
            elif isinstance(block, Model):
                yield from self.blocks([Paragraph(block.caption), block.table], depth)
            elif isinstance(block, Table):
                yield from self.table(block)
            else:
                yield rf"\rsformula{{{margin + _INDENT}}}{{{self.span(block)}}}"

    def unrepeated(self, items: Sequence[Item]) -> Iterator[Item]:
        """Written proofs share most of their lines, which are printed once."""

        def first(item: Item) -> tuple[str, str]:
            """The claim under which it was first printed, and its mark there."""
            if not (item.mark and len(item.body) == 1 and isinstance(item.body[0], Math)):
                return self.current, item.mark
            return self.first_printed.setdefault(
                (item.line[:1], item.body[0].text), (self.current, item.mark)
            )

        for id, group in groupby(items, lambda item: first(item)[0]):
            run = list(group)
            if id == self.current or len(run) == 1:
                yield from run
            else:
                marks = _spans([first(item)[1] for item in run])
                yield Item((f"to {run[-1].mark} are {marks} of ", Link(id), "."), mark=run[0].mark)

    def table(self, table: Table) -> Iterator[str]:
        """A column gets what its cells need, and the wide ones share what is left."""
        needs = [
            max(len(name), *map(_letters, cells)) + 2.0
            for name, *cells in zip(table.columns, *table.rows, strict=True)
        ]
        room = _LETTERS_IN_A_LINE - 3.0 * len(needs)
        for count, place in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
            needs[place] = min(needs[place], room / (len(needs) - count))
            room -= needs[place]
        columns = "".join(
            rf">{{\raggedright\arraybackslash}}p{{{x / _LETTERS_IN_A_LINE:.3f}\linewidth}}" for x in needs
        )
        yield rf"{{\small\begin{{longtable}}{{@{{}}{columns}@{{}}}}"
        yield " & ".join(map(escaped, table.columns)) + r" \\ \hline \noalign{\vskip3pt} \endhead"
        yield from (" & ".join(map(self.line, row)) + r" \\ \noalign{\vskip3pt}" for row in table.rows)
        yield r"\end{longtable}}"

    def labelled(self, paragraph: Paragraph) -> str:
        return rf"\textit{{{self.span(paragraph.label)}.}} " * bool(paragraph.label) + self.line(
            paragraph.line
        )

    def line(self, line: Line) -> str:
        return "".join(map(self.span, line))

    def span(self, span: Span) -> str:
        if isinstance(span, str):
            return escaped(span, sets_symbols=self.is_ledger)
        if isinstance(span, Link):
            known = self.by_id.get(span.id)
            name = self.span(known.about.title) if known and known.about.title else self.span(Code(span.id))
            return name + (rf"~[{self.numbers[span.id]}]" if known else "")
        if isinstance(span, Math) and not span.is_foreign:
            return "$\\displaystyle " + "".join(map(_with_break, span.pieces[:-1])) + span.pieces[-1] + "$"
        return rf"\texttt{{{escaped(span.text)}}}"


def _spans(marks: Sequence[str]) -> str:
    """Such as "(D1), (H1) to (H4) and (H7)"."""
    pairs = sorted((mark[1:].rstrip("0123456789)"), int(re.sub(r"\D", "", mark))) for mark in marks)
    spans = []
    for (letter, _), run in groupby(enumerate(pairs), lambda x: (x[1][0], x[1][1] - x[0])):
        numbers = [number for _, (_, number) in run]
        spans.append((" to ".join(dict.fromkeys(f"({letter}{k})" for k in (numbers[0], numbers[-1]))),))
    return "".join(listed(spans))


def _with_break(piece: str) -> str:
    """A line would rather break after a sign than between two factors."""
    is_sign = piece.endswith("{}") and not piece.endswith(r"\,{}")
    return f"{piece}\\penalty{0 if is_sign else 900}\\relax\n"


def _letters(cell: Line) -> float:
    return sum(
        1.5 * width(x.latex) if isinstance(x, Math) and not x.is_foreign else len(plain((x,))) for x in cell
    )
