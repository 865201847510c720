"""Tables of numbers, as spreadsheets and instruments save them."""

import csv
import io
import json
import re

import numpy as np
from numpy.typing import NDArray

from .files import PathLike, reading

MAX_BYTES = 1 << 28
#: Of the start of a file, which tells its layout.
_SAMPLE_LENGTH = 1 << 16


class Table(dict[str, NDArray[np.float64]]):
    """Columns by name. `units` has what the rows between the names and the numbers say of each."""

    units: dict[str, str]


#: A line number and the cells on that line.
Row = tuple[int, list[str]]

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?", re.ASCII)
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)|#(N/A|[A-Z/0]+[!?])", re.IGNORECASE)
_REMARKS = re.compile(r"note|comment|remark|label|name|descr", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ".,"}


def _rows(text: str, delimiter: str) -> list[Row]:
    """Without blank lines and comments."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not a row of a table: {error}") from None
    return [
        (line, cells)
        for line, cells in rows
        if any(cells) and (not cells[0].startswith("#") or _NOT_FINITE.fullmatch(cells[0]))
    ]


def _numbers_in(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell) or _NOT_FINITE.fullmatch(cell)) for cell in cells)


def _delimiter(text: str) -> str:
    """The one that leaves the most rows of nothing but numbers. Commas may be decimal marks."""
    sample = text[:_SAMPLE_LENGTH]

    def score(delimiter: str) -> tuple[int, int]:
        rows = [[cell for cell in cells if cell] for _, cells in _rows(sample, delimiter)]
        counts = [(_numbers_in(cells), len(cells)) for cells in rows if len(cells) > 1]
        return sum(n == size for n, size in counts), sum(n > 0 for n, _ in counts)

    return max("\t;,| ", key=score)


def _check_decimal_marks(rows: list[Row], delimiter: str) -> None:
    marked = {
        mark: [(line, cell) for line, cells in rows for cell in cells if mark in cell]
        for mark in ".,"
    }
    if marked["."] and marked[","]:
        (line, cell), (other_line, other) = marked[","][0], marked["."][0]
        raise ValueError(
            f"line {line} has {cell!r} and line {other_line} has {other!r}: use one decimal mark, "
            "and no thousands separators"
        )
    # Spreadsheets that separate cells with semicolons use decimal commas, and the others points.
    suspect = "." if delimiter == ";" else ","
    if marked[suspect] and all(_GROUPED[suspect].fullmatch(cell) for _, cell in marked[suspect]):
        line, cell = marked[suspect][0]
        raise ValueError(
            f"{cell!r} on line {line} may be a decimal or thousands: save the table with commas "
            "between cells, decimal points, and no thousands separators"
        )


def _value(cell: str, line: int, name: str) -> float:
    if not _NUMBER.fullmatch(cell):
        found = f"{cell[:40]!r}, which is not a number" if cell else "no value"
        raise ValueError(f"line {line}, column {name!r}, has {found}")
    number = float(cell.replace(",", ".").removesuffix("%"))
    if abs(number) == float("inf"):
        raise ValueError(f"line {line}, column {name!r}, has {cell[:40]!r}, which is too large")
    return number / 100 if cell.endswith("%") else number


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _is_value(cell: str) -> bool:
    """A number or an attempt at one, as opposed to a label or a remark."""
    return bool(re.match(r"\W*\d", cell) or _NOT_FINITE.fullmatch(cell))


def _headings(preamble: list[Row], used: list[int]) -> list[list[str]]:
    """The lines just above the data that speak of each of its columns. A title does not."""
    headings: list[list[str]] = []
    for _, cells in reversed(preamble):
        if sum(bool(_cell(cells, i)) for i in used) < max(len(used) - 1, min(len(used), 2)):
            break
        headings.insert(0, cells)
    return headings


def _names(header: list[str], used: list[int]) -> list[str]:
    names = [" ".join(_cell(header, i).split()) or f"column_{k + 1}" for k, i in enumerate(used)]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two columns are called {name!r}")
    return names


def _counts_rows(data: list[Row], tail: NDArray[np.float64]) -> bool:
    """pandas and R save row numbers first, under no name."""
    numbers = [cells[0] for _, cells in data]
    return any(
        numbers == [str(i + start) for i in range(len(data))]
        and np.array_equal(tail[:, :1].ravel(), start + len(data) + np.arange(len(tail)))
        for start in (0, 1)
    )


def _plain_rows(text: str, delimiter: str, before: list[Row]) -> NDArray[np.float64] | None:
    """The text, if it is nothing but more finite numbers like the rows just before it."""
    mark = "," if delimiter != "," and "," in text else "."
    cells = [cell for _, row in before for cell in row]
    # Only a number with no other reading tells a decimal mark from a thousands separator.
    is_decimal = any(mark in cell and not _GROUPED[mark].fullmatch(cell) for cell in cells)
    if not cells or _numbers_in(cells) < len(cells) or not text.strip():
        return None
    if mark in text and (not is_decimal or (mark == "," and "." in text)):
        return None
    lines = io.BytesIO(text.replace(mark, ".").encode())
    try:
        values = np.loadtxt(lines, delimiter=delimiter.strip(" ") or None, comments=None, ndmin=2)
    except ValueError:
        return None
    return values if values.shape[1] == len(before[-1][1]) and np.isfinite(values).all() else None


def _head_and_tail(text: str, delimiter: str) -> tuple[list[Row], NDArray[np.float64]]:
    """Rows to look at cell by cell, and the values of any plain rows after them."""
    if cut := text.find("\n", _SAMPLE_LENGTH) + 1:
        head = _rows(text[:cut], delimiter)
        if (tail := _plain_rows(text[cut:], delimiter, head[-100:])) is not None:
            return head, tail
    return _rows(text, delimiter), np.empty((0, 0))


def _parse(text: str) -> Table:
    delimiter = _delimiter(text)
    rows, tail = _head_and_tail(text, delimiter)
    # The data starts at the first row that is mostly numbers, so that a fault in it is reported.
    first = next(
        (
            index
            for index, (_, cells) in enumerate(rows)
            if 2 * _numbers_in(cells) > sum(map(bool, cells))
            or _numbers_in([next(filter(None, cells))])
        ),
        None,
    )
    if first is None:
        raise ValueError("it has no rows of numbers")
    data = rows[first:]
    width = max(len(cells) for _, cells in data)
    used = [i for i in range(width) if any(_is_value(_cell(cells, i)) for _, cells in data)]
    header, *units = _headings(rows[:first], used) or [[]]
    for i, name in enumerate(header):
        # Skipping it would make another column stand in for it.
        if name and not _REMARKS.search(name) and not any(_cell(cells, i) for _, cells in data):
            raise ValueError(f"column {name!r} has no values: fill it, or remove it")
    if len(used) > 2 and header[:1] == [""] and _counts_rows(data, tail):
        used = used[1:]
    columns = list(zip(used, _names(header, used), strict=True))
    # A faulty first row looks like one of units, but the only number among units is 1.
    if units and any(_numbers_in([cell]) and cell != "1" for cell in units[-1]):
        for i, name in columns:
            _value(_cell(units[-1], i), rows[first - 1][0], name)
    table = Table(
        (
            name,
            np.append(
                [_value(_cell(cells, i), line, name) for line, cells in data], tail[:, i : i + 1]
            ),
        )
        for i, name in columns
    )
    table.units = {name: " ".join(_cell(cells, i) for cells in units) for i, name in columns}
    _check_decimal_marks(data, delimiter)
    return table


def read_table(path: PathLike) -> Table:
    """Each column's values by its name, in file order; `column_1`... if there is no header.

    Cells may be separated by commas, semicolons, tabs or spaces, with decimal points or commas.
    Title rows, blank rows, columns of text, row numbers and # comments are skipped, and 5% is 0.05.
    Anything else that is not a number, or is ambiguous, raises a ValueError that names its line.
    """
    with reading(path) as file:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB, which is too large for a table")
        content = file.read_bytes()
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise ValueError("it is a workbook: save the sheet as CSV")
        # Numbers are ASCII, so a legacy code page can only mar a column's name.
        text = content.decode(json.detect_encoding(content), errors="replace")
        return _parse(text.replace("\N{MINUS SIGN}", "-"))
