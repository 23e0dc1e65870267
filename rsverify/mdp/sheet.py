"""Delimited text as people and their programs save it. MDP files and policy files are both read here."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import compress, islice
from pathlib import Path
from typing import TypeVar

from rsverify.errors import InputError, notify
from rsverify.mdp import limits
from rsverify.mdp.labels import is_numeric, label_text, listed
from rsverify.mdp.notation import Notation

_DELIMITERS = ",;\t| "
_TITLE_LINES = 100
_MISSING = {"", "NA", "NaN", "nan", "<NA>", "#N/A", "missing", "NULL"}
_WHOLE = re.compile(r"-?\d+(,00?)?")
_Value = TypeVar("_Value")


class NoHeaderError(InputError):
    """No line names the columns, so the file may not be a table at all."""


@dataclass(frozen=True)
class Sheet:
    """The wanted columns of a file, as stripped text, and the line that each row starts on."""

    columns: dict[str, list[str]]
    lines: list[int]
    delimiter: str
    headings: dict[str, str]
    """What the file calls each column."""

    def labels(self, name: str) -> list[str]:
        """A column of states or actions, spelled as an MDP spells them."""
        return self.read(name, self._unpadded(name, _label))

    def numbers(self, *names: str) -> list[list[Fraction]]:
        """Columns of exact numbers. They are read together because they share one decimal mark."""
        notation = Notation.of((cell for name in names for cell in self.columns[name]), self.delimiter)
        return [self.read(name, notation.read) for name in names]

    def steps(self, name: str) -> list[int | None]:
        """A column of steps, with None for an empty cell."""
        return self.read(name, self._unpadded(name, step_of))

    def where(self, keep: Sequence[bool]) -> "Sheet":
        columns = {name: list(compress(cells, keep)) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=list(compress(self.lines, keep)))

    def _unpadded(self, name: str, read: Callable[[str], _Value]) -> Callable[[str], _Value]:
        """In a column of whole numbers 3,0 is 3. Beside 3,1 it is a name, such as a pair of coordinates."""
        is_whole = self.delimiter != "," and all(map(_WHOLE.fullmatch, set(self.columns[name]) - {""}))
        return (lambda cell: read(cell.partition(",")[0])) if is_whole else read

    def read(self, name: str, read: Callable[[str], _Value]) -> list[_Value]:
        """A column with `read` applied to each cell. A refusal names the line."""
        cells, values = self.columns[name], {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(cell)
            except InputError as error:
                raise type(error)(f"line {self.lines[cells.index(cell)]}, column {name}: {error}") from None
        return [values[cell] for cell in cells]


def read_sheet(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    is_kept: Callable[[str], bool] | None = None,
) -> Sheet:
    """Find the header that has the `required` columns and read the rows below it.

    `aliases` maps other headings, in lower case without spaces or punctuation, to a column's name. Any other
    column whose heading `is_kept` comes under that heading.
    """
    text = limits.read_text(path)
    if "\0" in text:
        raise InputError('the file is binary or UTF-16, not UTF-8 text; save it as "CSV UTF-8"')
    limits.check_transitions(max(map(text.count, "\r\n")) - _TITLE_LINES)
    file = io.StringIO(text, newline=None)
    line, delimiter, header = _header(file, required, aliases or {})
    positions = find_columns(header, required, optional, aliases or {}, is_kept)
    rows = list(_rows(file, delimiter, line, header))
    if not rows:
        raise InputError(f"there are no rows below the header on line {line}")
    # Between commas, an extra cell could be half of a decimal, unless R's quotation marks show otherwise.
    if (delimiter != "," or '\n"1",' in text) and _has_row_names(rows, len(header)):
        rows = [(line, cells[1:]) for line, cells in rows]
    for line, cells in rows:
        _fit(line, cells, len(header), delimiter)
    columns = {name: [cells[position] for _, cells in rows] for name, position in positions.items()}
    headings = {name: header[position] for name, position in positions.items()}
    return Sheet(columns, [line for line, _ in rows], delimiter, headings)


def find_columns(
    header: Sequence[str],
    required: Sequence[str],
    optional: Sequence[str],
    aliases: Mapping[str, str],
    is_kept: Callable[[str], bool] | None = None,
) -> dict[str, int]:
    """The position of each known or kept column. The user is told of any other that has a heading."""
    names = _names(header, aliases)
    if missing := [name for name in required if name not in names]:
        raise InputError(f"there is no column {', '.join(missing)}; the columns are {listed(header)}")
    known = [name for name in (*required, *optional) if name in names]
    if repeated := [name for name in known if names.count(name) > 1]:
        raise InputError(f"there are {names.count(repeated[0])} columns for {repeated[0]}; keep one")
    positions, ignored = {name: names.index(name) for name in known}, []
    for position, (heading, name) in enumerate(zip(header, names, strict=True)):
        if name in known or re.fullmatch(r"|x|index|row|unnamed\d+|indexlevel\d+", name):
            continue
        if not (is_kept and is_kept(heading)):
            ignored.append(heading)
        elif positions.setdefault(heading, position) != position:
            raise InputError(f"there are {header.count(heading)} columns for {heading}; keep one")
    if ignored:
        notify(f"ignored the column{'s' * (len(ignored) > 1)} {listed(ignored)}")
    return positions


def plain_heading(heading: str) -> str:
    """In lower case, without spaces or punctuation. A prime is spelled out, since s' is not s."""
    primed = re.sub(r"^(\w+)['\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}]$", r"\1prime", heading.casefold())
    return re.sub(r"[\W_]", "", primed)


def sheet_text(rows: Iterable[Sequence[object]]) -> str:
    """Rows as comma-separated text. Pass labels through `label_cell`."""
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue()


def label_cell(label: str) -> str:
    """`label`, behind an apostrophe if it would pass for a formula or a gap. `Sheet.labels` undoes this."""
    return f"'{label}" if _needs_apostrophe(label) else label


def _needs_apostrophe(label: str) -> bool:
    bare = label.lstrip("'")
    return not is_numeric(label) and (bare in _MISSING or bare.startswith(tuple("=+-@")) or is_numeric(bare))


def _label(cell: str) -> str:
    if cell in _MISSING:
        raise InputError(f"{cell!r} marks a missing value" if cell else "the cell is empty")
    if cell.startswith("'") and (_needs_apostrophe(cell[1:]) or is_numeric(cell[1:])):
        cell = cell[1:]
    return label_text(cell)


def step_of(cell: str) -> int | None:
    if not cell:
        return None
    text = _label(cell)
    if not (text.isascii() and text.isdigit()):
        raise InputError(f"{cell!r} is not a step; steps are whole numbers counted from 0")
    return limits.checked_step(int(text))


def _names(header: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """Each heading's column. An alias gives way to the column's own name, and a letter or two to a word."""
    plain = list(map(plain_heading, header))
    present = set(plain)
    spelled_out = {aliases.get(name) for name in plain if len(name) > 2}

    def column(name: str) -> str:
        meant = aliases.get(name, name)
        return name if meant in present or (len(name) <= 2 and meant in spelled_out) else meant

    return list(map(column, plain))


def _header(
    file: io.StringIO, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and headings. It is found by its names, so nothing is guessed."""
    nearest: tuple[int, int, list[str]] = (len(required), 0, [])
    for line, text in enumerate(islice(iter(file.readline, ""), _TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            # NumPy's savetxt puts a comment sign before the header.
            heading = text[: csv.field_size_limit()].lstrip("# ")
            header = _trimmed(next(csv.reader([heading], delimiter=delimiter, skipinitialspace=True), []))
            names = _names(header, aliases)
            missing = [name for name in required if name not in names]
            if not missing:
                return line, delimiter, header
            nearest = min(nearest, (len(missing), line, missing))
    _, line, missing = nearest
    found = f"the header on line {line} has no column {', '.join(missing)}" if line else "found no header"
    raise NoHeaderError(f"{found}; the file needs a line that names the columns {', '.join(required)}")


def _trimmed(cells: Iterable[str]) -> list[str]:
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def _rows(
    file: io.StringIO, delimiter: str, above: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    line = above + 1
    try:
        for raw in reader:
            cells = _trimmed(raw)
            is_comment = len(cells) < len(header) and raw[:1] and raw[0].startswith("#")
            if cells and cells != header and not is_comment:
                yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None


def _has_row_names(rows: list[tuple[int, list[str]]], width: int) -> bool:
    """R's write.table numbers the rows from 1 and gives that column no heading, not even an empty one."""
    return len(rows) > 1 and all(
        len(cells) == width + 1 and cells[0] == str(count) for count, (_, cells) in enumerate(rows, start=1)
    )


def _fit(line: int, cells: list[str], width: int, delimiter: str) -> None:
    if len(cells) > width:
        advice = "; with commas between cells, write decimals with a point" if delimiter == "," else ""
        raise InputError(f"line {line} has {len(cells)} cells, but the header has {width}{advice}")
    if len(cells) == 1 < width:
        raise InputError(
            f"line {line} is the single cell {cells[0][:60]!r}, but the header has {width}; remove the line, "
            "begin it with #, or check its separators and quotation marks"
        )
    cells += [""] * (width - len(cells))
