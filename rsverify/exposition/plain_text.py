"""Blocks as lines of plain text, each indented by its depth."""

from collections.abc import Iterable, Iterator

from rsverify.exposition.document import Block, Fold, Items, Model, Paragraph, Table, plain

_INDENT = "  "


def lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield (f"{block.label}: " * bool(block.label) + plain(block.line)).rstrip()
        elif isinstance(block, Fold):
            yield plain(block.summary)
        elif isinstance(block, Items):
            for item in block.items:
                yield f"{item.mark or '-'} {plain(item.line)}".rstrip()
                yield from (_INDENT + line for line in lines(item.body))
        elif isinstance(block, Model):
            yield from lines([Paragraph(block.caption), block.table])
        elif isinstance(block, Table):
            yield from map(" | ".join, [block.columns, *(map(plain, row) for row in block.rows)])
        else:
            yield block.text
