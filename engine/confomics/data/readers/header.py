"""Finding the line that names the columns, among titles, comments and data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from confomics.data.options import NO_HEADER, FileOptions, Role
from confomics.data.readers import names
from confomics.data.readers.cells import clean, extent, is_comment, split
from confomics.data.readers.format import Table
from confomics.data.readers.numbers import MISSING_NUMBER, looks_numeric
from confomics.findings import Refusal

Row = tuple[int, list[str]]  # A line's number and its cells.

ROW_NAMES = "(row names)"
_GLIMPSE = 60  # Cells of a row that are enough to tell words from numbers.
_LATEST_HEADER = 12  # Rows after the first that could be the header.


@dataclass(frozen=True)
class Header:
    line: int  # NO_HEADER if the file starts with data.
    names: list[str]  # One for each column; "" where it has none.
    above: list[Row]  # Titles and comments.
    below: list[Row]  # The first rows of data, not cleaned.

    def find(self, column: str) -> int | None:
        if column in self.names:
            return self.names.index(column)
        if re.fullmatch(r"#[0-9]{1,9}", column) and 0 < int(column[1:]) <= len(self.names):
            return int(column[1:]) - 1
        return None

    def title(self, column: int) -> str:
        return self.names[column] or (ROW_NAMES if column == 0 and self.line else f"column {column + 1}")


def find_header(
    table: Table,
    options: FileOptions,
    role: Role,
    expected: Collection[str] = (),
    known: Collection[str] = (),
    rows: list[Row] | None = None,
) -> Header:
    """`expected` are names that the header may hold, such as the outcome's; `known` are ids."""
    rows = rows or [(number, split(line, table.separator)) for number, line in table.head]
    if options.header_row is None:
        at, named = (0, True) if table.format.header_first else _guess(table, rows, role, expected, known)
    elif options.header_row == NO_HEADER:
        at, named = _first_full_row(table, rows), False
    else:
        at, named = next((at for at, row in enumerate(rows) if row[0] == options.header_row), -1), True
        if at < 0:
            raise _ask(f"{table.place(options.header_row).capitalize()} of “{table.name}” is empty.")
    return header_at(rows, at, named)


def header_at(rows: list[Row], at: int, named: bool = True) -> Header:
    below = rows[at + named :]
    data = [cells for _, cells in below if not is_comment(cells[0])] or [cells for _, cells in below]
    if not named:
        return Header(NO_HEADER, [""] * _usual([extent(cells) for cells in data]), rows[:at], below)
    headings = [clean(cell) for cell in rows[at][1]]
    if len(headings[0]) > 1 and names.key(headings[0]) in names.IDS:
        headings[0] = headings[0].lstrip("# ")
    return Header(rows[at][0], _aligned(headings, data), rows[:at], below)


def _usual(sizes: Sequence[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=0)


def _aligned(headings: list[str], data: list[list[str]]) -> list[str]:
    """A heading for each column, although some programs end lines with a separator."""
    named = extent(headings)
    if headings[0] == "#" and all(len(cells) == named - 1 for cells in data):  # As NumPy writes a header.
        return headings[1:named]
    if named and _lacks_corner(headings, named, data):
        return ["", *headings[:named]]
    return headings[: max([named, *(extent(cells) for cells in data)])]


def _lacks_corner(headings: list[str], named: int, data: list[list[str]]) -> bool:
    """R writes no heading above the row names."""
    if sum(len(cells) > named for cells in data) <= len(data) / 2:
        return False
    longer = [cells for cells in data if extent(cells) == named + 1]
    if names.key(headings[0]) in names.IDS and any("." in row[1] and looks_numeric(row[1]) for row in longer):
        return False
    if len(headings) == named:
        if len(longer) > len(data) / 10:
            return True
        # The last column may be empty, so see whether the first heading is one more of the series.
        series = {re.sub(r"\d+", "9", heading) for heading in headings[:_GLIMPSE]}
        return len(series) == 1 < named and not looks_numeric(data[-1][0])
    # A spreadsheet pads the short header at the wrong end.
    if len(longer) <= len(data) / 2 or not headings[0] or names.is_id_heading(headings[0]):
        return False
    return looks_numeric(longer[-1][named]) and not looks_numeric(longer[-1][0])


def _first_full_row(table: Table, rows: list[Row]) -> int:
    plain = [at for at, (_, line) in enumerate(table.head) if not is_comment(line)] or [0]
    later = [rows[at][1] for at in plain[len(plain) // 2 :]]
    width = _usual([extent(cells) for cells in later])
    margin = min(next((at for at, cell in enumerate(cells) if cell.strip()), 0) for cells in later)
    for at in plain:
        cells = rows[at][1][margin:]
        filled = sum(bool(cell.strip()) for cell in cells[:_GLIMPSE])
        if not filled or cells[0].rstrip().endswith(":"):
            continue
        if width - margin <= 2:
            # Above two columns, a lone cell is a title if the next row could be the header.
            padded = len(cells) > 1 or (at + 1 < len(rows) and _names_ids(rows[at + 1][1]))
            if extent(cells) >= width - margin or not (padded or " " in cells[0].strip()):
                return at
        elif filled > max(1, min(width - margin, _GLIMPSE) / 2) and extent(cells) >= (width - margin) * 0.6:
            return at
    return plain[0]


def _guess(
    table: Table, rows: list[Row], role: Role, expected: Collection[str], known: Collection[str]
) -> tuple[int, bool]:
    """The position of the header, or of the first row of data, and whether it is a header."""
    at = _first_full_row(table, rows)
    cells = rows[at][1]
    if not _names_ids(cells):
        above = takewhile(lambda row: is_comment(table.head[row][1]), reversed(range(at)))
        comments = [row for row in above if extent(rows[row][1]) >= max(2, extent(cells))]
        with_ids = [row for row in comments if _names_ids(rows[row][1])]
        if with_ids or (comments and _numbers(cells) > 0.5):
            return (with_ids or comments)[0], True
    if not _names_ids(cells, expected):
        for later in range(at + 1, min(at + _LATEST_HEADER, len(rows) - 1)):
            candidate = rows[later][1]
            if _names_ids(candidate[:3], expected if role == "sheet" else ()) and _is_better(
                candidate, rows, later
            ):
                return later, True
            if _numbers(candidate) > 0.5:
                break
    if role == "matrix" and at + 2 < len(rows):
        following = rows[at + 1][1]
        groups_above_ids = names.distinct_share(cells[1:]) <= 0.5 and names.distinct_share(following[1:]) == 1
        title = extent(cells) < extent(following) and names.distinct_share(following[1:]) == 1
        if (groups_above_ids or title) and not _numbers(following) and not _numbers(cells):
            return (at + 1, True) if _numbers(rows[at + 2][1]) > 0.5 else (at, True)
    some = cells[1:_GLIMPSE]
    if len({clean(cell) for cell in some if clean(cell) in known}) > 0.9 * len(some) > 4:
        return at, True
    return at, not _is_data(table, cells, [row for _, row in rows[at + 1 :]], role)


def _names_ids(cells: Sequence[str], expected: Collection[str] = ()) -> bool:
    return any(names.key(cell) in names.IDS or clean(cell) in expected for cell in cells[:_GLIMPSE])


def _is_better(candidate: list[str], rows: list[Row], at: int) -> bool:
    """A word such as "patient" also occurs as a class; a heading occurs once, in a row of distinct names."""
    words = {(column, cell) for column, cell in enumerate(candidate[:3]) if cell.strip()}
    repeated = any(word in words for _, cells in rows[at + 1 :] for word in enumerate(cells[:3]))
    return not repeated and names.distinct_share(candidate[: extent(candidate)]) > 0.5


def _numbers(cells: Sequence[str]) -> float:
    """The share of numbers among the cells after the first that hold something."""
    filled = [cell for cell in cells[1:_GLIMPSE] if cell.strip().lower() not in MISSING_NUMBER]
    return sum(map(looks_numeric, filled)) / max(len(filled), 1)


def _is_data(table: Table, cells: list[str], below: list[list[str]], role: Role) -> bool:
    if not below or _names_ids(cells[:3]) or not cells[0].strip() or len(cells) == len(below[0]) - 1:
        return False
    if role == "sheet":  # Beyond this, only the matrix can show that a sheet has no header.
        return looks_numeric(cells[-1]) and not cells[-1].strip().isdigit()
    if _numbers(cells) <= 0.5 or names.key(cells[0]) in names.UNNAMED - {"1"}:
        return False
    numbers = [cell.strip() for cell in cells[1 : extent(cells)][:2000] if looks_numeric(cell)]
    if (
        len(numbers) == 1
        or len(set(numbers)) < len(numbers)
        or names.pattern(cells[0]) == names.pattern(below[0][0]) != "a"
    ):
        return not (_ascending(numbers) and looks_numeric(cells[0]))
    if _ascending(numbers):
        return False
    if not all(number.isdigit() for number in numbers):
        return True
    if any(
        not cell.strip().isdigit() for row in below[:5] for cell in row[1:_GLIMPSE] if looks_numeric(cell)
    ):
        return False
    raise _ask(f"The first row of “{table.name}” holds whole numbers, which could be names or measurements.")


def _ascending(numbers: Sequence[str]) -> bool:
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        return False
    steps = {(first < second) - (first > second) for first, second in pairwise(values)}
    return len(values) > 5 and steps in ({1}, {-1})


def _ask(problem: str) -> Refusal:
    return Refusal("which-header", problem, "Choose the header row, or 0 if there is none.", ("header_row",))
