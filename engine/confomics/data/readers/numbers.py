"""Numbers and missing values, as people and programs spell them."""

import math
import re
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import orjson

from confomics.arrays import Floats
from confomics.data.readers.short_numbers import short_numbers

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "<na>", "null", "\\n", "?", "#n/a", "#na", "#nv"}
    | {"#num!", "#div/0!", "#value!", "#ref!", "#name?", "#null!", "#zahl!", "#wert!", "(blank)"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[pending]", "[discrepancy]"}
)
DASHES = frozenset({"-", "--", "---", "'--", "–", "—", "."})
# Among words, each of these could be a class.
MISSING_NUMBER = MISSING | DASHES | {"none", "nd", "n.d.", "n/d", "missing", "filtered", "n. def.", "nil"}
NOT_AMPLIFIED = frozenset({"undetermined", "undet.", "undet", "no ct", "no cq", "noct"})
MISSING_NUMBER |= NOT_AMPLIFIED

_NUMBER = re.compile(
    r"\s*'?[-+−–]?(?:(?:\d+(?:[.,'’ \xa0\u202f]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+−]?\d+)? ?%?"
    r"|inf(?:inity)?)\s*",
    re.ASCII | re.IGNORECASE,
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_PLAIN = str.maketrans("−–", "--", "'’ \xa0\u202f")
_OTHER_MARK = {".": ",", ",": "."}
_GAP = -1.2345e307  # Stands for a missing value where only numbers can be written.
_FEWEST_FOR_ARRAYS = 1_500
_END = -91_827_364


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    grouped: bool = False  # The other mark stands between thousands.

    def plain(self, cell: str) -> str | None:
        """The number as Python spells it, or None if the cell is no number in this style."""
        if not looks_numeric(cell):
            return None
        text, other = cell.strip().translate(_PLAIN), _OTHER_MARK[self.decimal]
        if text.endswith("%"):
            text = text[:-1] + "e-2"
        if other in text:
            whole, mark, fraction = text.partition(self.decimal)
            if not _GROUPED[other].fullmatch(whole) or not (self.grouped or mark or whole.count(other) > 1):
                return None
            text = whole.replace(other, "") + mark + fraction
        text = text.replace(",", ".")
        try:
            float(text)
        except ValueError:
            return None
        return text


def guess_style(cells: Iterable[str], separator: str) -> NumberStyle | str:
    """The style of the numbers among `cells`, or the cell that leaves it open, such as 1,234."""
    sure: Counter[str] = Counter()
    either: dict[str, str] = {}
    whole_numbers = False
    for cell in filter(looks_numeric, cells):
        text = cell.strip().translate(_PLAIN)
        last = max(".,", key=text.rfind)
        if last not in text:
            whole_numbers = True
        elif not _GROUPED[last].fullmatch(text):
            sure[last] += 1
        elif text.count(last) > 1:
            sure[_OTHER_MARK[last]] += 1
            either[last] = text
        else:
            either[last] = text
    if sure:
        decimal = sure.most_common(1)[0][0]
        return NumberStyle(decimal, _OTHER_MARK[decimal] in either and len(sure) == 1)
    if "," in either:
        return (
            NumberStyle(",") if separator == ";" and not whole_numbers and len(either) == 1 else either[","]
        )
    return either["."] if either and separator == ";" and whole_numbers else NumberStyle()


class RowParser:
    """Turns rows of cells into numbers."""

    def __init__(self, style: NumberStyle, missing: Iterable[str]) -> None:
        self._style = style
        self._missing = MISSING_NUMBER | {spelling.strip().lower() for spelling in missing}
        self.not_amplified = False  # Whether a cell said so, as only qPCR does.
        self._gaps: list[str] = []  # The spellings of "missing" met so far.
        # A missing value that is spelled as a number, such as -999.
        self._codes = [float(plain) for spelling in missing if (plain := style.plain(spelling))]

    def quickly(self, text: str, separator: str, count: int) -> Floats | None:
        """None unless `text` is exactly `count` plain numbers.

        A row of numbers is nearly a JSON array. orjson reads that faster than a CSV
        parser does, and its grammar is strict, so anything doubtful is left to `carefully`.
        """
        if separator != "," and _OTHER_MARK[self._style.decimal] in text:
            return None
        if self._style.decimal == ",":
            if separator == ",":
                return None
            text = text.replace(",", ".")
        text = text.replace(separator, ",")
        # A number that is long is seldom alone, and trying costs more than it saves on a short row.
        is_short = count > _FEWEST_FOR_ARRAYS and len(text) < 9 * count
        if is_short and (short := short_numbers(text)) is not None:
            return self._without_codes(short) if len(short) == count else None
        gaps = False
        if self._gaps:
            text, before = f",{text},", len(text)
            for gap in self._gaps:
                text = text.replace(gap, f",{_GAP},").replace(gap, f",{_GAP},")
            text = text[1:-1]
            gaps = len(text) != before
        if "r" in text or "s" in text:  # JSON's true and false would pass for 1 and 0.
            return None
        try:
            values = np.frombuffer(struct.Struct(f"{count}d").pack(*orjson.loads(f"[{text}]")))
        except (ValueError, struct.error):
            return None
        return self._without_codes(np.where(values == _GAP, np.nan, values) if gaps else values)

    def many(self, rows: Sequence[str], separator: str, count: int) -> Floats | None:
        """As `quickly`, for many rows. A mark after each shows that none lent a cell to the next."""
        text = f"{separator}{_END}{separator}".join(rows)
        values = self.quickly(f"{text}{separator}{_END}", separator, len(rows) * (count + 1))
        if values is None or (values[count :: count + 1] != _END).any():
            return None
        return values.reshape(len(rows), -1)[:, :count]

    def carefully(self, cells: Sequence[str]) -> tuple[Floats, list[int]]:
        """The values, and the positions of the cells that are neither a number nor missing."""
        values, texts = [], []
        for position, cell in enumerate(cells):
            value = math.nan
            if (word := cell.strip().lower()) in self._missing:
                self.not_amplified |= word in NOT_AMPLIFIED
                if (
                    len(self._gaps) < 4
                    and len(cell) < 15
                    and f",{cell}," not in self._gaps
                    and "," not in cell
                ):
                    self._gaps.append(f",{cell},")
            elif plain := self._style.plain(cell):
                value = float(plain)
            else:
                texts.append(position)
            values.append(value)
        return self._without_codes(np.array(values)), texts

    def _without_codes(self, values: Floats) -> Floats:
        return np.where(np.isin(values, self._codes), np.nan, values) if self._codes else values
