"""The HTML that results show in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

_MOST_ROWS = 30
_CELL = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'


def html_table(caption: str, rows: Iterable[Sequence[object]], *, columns: Sequence[str] = ()) -> str:
    """A caption and the first rows. Text stays text: markup is escaped, and MathJax is told to keep out."""
    shown = list(islice(rows, _MOST_ROWS + 1))
    shown[_MOST_ROWS:] = [["..."]] * (len(shown) > _MOST_ROWS)
    lines = [_row("th", columns)] * bool(columns) + [_row("td", row) for row in shown]
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(caption)}</b>'
        f"<table>{''.join(lines)}</table></div>"
    )


def _row(tag: str, cells: Sequence[object]) -> str:
    return f"<tr>{''.join(f'<{tag} {_CELL}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"
