"""Many short lines cut into columns by array operations, with a Python object only for each distinct cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from confomics.arrays import Array, Bools, Ints

Block = tuple[Ints, str]  # Whole lines: their numbers in the file, and their text.

BLOCK_CHARACTERS = 3_000_000
_LINES_IN_A_CELL = 50
_LONGEST_HASHED = 128  # Bytes.
_MIXER = 0x9E3779B97F4A7C15
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_QUOTE, _NEWLINE = b'"\n'


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct texts, in the order in which they first come."""

    texts: list[str]
    codes: Ints  # For each line, a position in `texts`.
    firsts: Ints  # For each text, its first line.

    def at(self, lines: Ints) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes[lines].tolist()))

    def among(self, texts: Iterable[str]) -> Bools:
        return np.array(list(map(set(texts).__contains__, self.texts)), bool)[self.codes]


@dataclass(frozen=True, eq=False)
class Cells:
    numbers: Ints  # Of the lines, in the file.
    raw: Array  # Bytes, with spare ones at the end.
    edges: Ints  # By line and column, the byte before the cell. A further column has the line's end.
    quoted: bool

    @classmethod
    def of(cls, block: Block, separator: str, width: int, quoting: bool = True) -> Self | None:
        """None unless every line has `width` cells, and quotation marks only around whole ones."""
        numbers, text = block
        if not separator.isascii() or (separator == " " and ("\t" in text or not text.isascii())):
            return None
        raw = np.frombuffer(
            f"\n{text}\n{'':_<{_LONGEST_HASHED + 8}}".encode(errors="surrogatepass"), np.uint8
        )
        is_edge = (raw == ord(separator)) | (raw == _NEWLINE)
        edges = np.flatnonzero(is_edge)
        if quoted := quoting and '"' in text:
            is_quote = raw == _QUOTE
            if len(edges) > len(numbers) * width + 1:  # Some separators may be inside a cell.
                edges = edges[~np.logical_xor.accumulate(is_quote)[edges]]
            around = is_quote[1:].take(edges[:-1]) & is_quote.take(edges[1:] - 1) & (np.diff(edges) > 2)
            if 2 * np.count_nonzero(around) != np.count_nonzero(is_quote):
                return None
        if len(edges) != len(numbers) * width + 1 or (raw[edges[::width]] != _NEWLINE).any():
            return None
        if separator == " " and (np.diff(edges) == 1).any():  # Several spaces count as one.
            return None
        return cls(numbers, raw, np.lib.stride_tricks.sliding_window_view(edges, width + 1)[::width], quoted)

    @classmethod
    def of_rows(cls, numbers: Sequence[int], rows: Sequence[Sequence[str]], width: int) -> Self | None:
        text = "\n".join("\0".join([cell.replace("\0", "") for cell in row[:width]]) for row in rows)
        return cls.of((np.array(numbers), text), "\0", width, quoting=False)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, lines: Bools | Ints | slice) -> Self:
        return replace(self, numbers=self.numbers[lines], edges=self.edges[lines])

    def joined(self, column: int) -> str:
        """Its cells, each on a line."""
        starts, lengths = self._spans(column)
        ends = np.cumsum(lengths + 1)
        picked = self.raw[np.repeat(starts + lengths + 1 - ends, lengths + 1) + np.arange(ends[-1])]
        picked[ends - 1] = _NEWLINE
        return str(picked[:-1].data, "utf-8", "surrogatepass")

    def coded(self, column: int) -> Coded:
        codes, firsts = self._hashed(column) or self._one_by_one(column)
        return Coded(self.take(firsts).joined(column).split("\n"), codes, firsts)

    def _spans(self, column: int) -> tuple[Ints, Ints]:
        starts = self.edges[:, column] + 1
        lengths = self.edges[:, column + 1] - starts
        if self.quoted:
            marked = self.raw[starts] == _QUOTE
            return starts + marked, lengths - 2 * marked
        return starts, lengths

    def _hashed(self, column: int) -> tuple[Ints, Ints] | None:
        """None for long cells, or if two that differ share a hash."""
        starts, lengths = self._spans(column)
        if lengths.max() > _LONGEST_HASHED:
            return None
        eight_bytes = np.ndarray(len(self.raw) - 7, "<u8", self.raw, strides=(1,))
        words = [
            eight_bytes[starts + offset] & _LOW_BYTES.take(lengths - offset, mode="clip")
            for offset in range(0, lengths.max(), 8)
        ]
        hashes = np.zeros(len(self), np.uint64)
        for word in words:
            hashes = (hashes ^ hashes >> 32) * _MIXER + word
        codes, firsts = numbered(hashes)
        return (codes, firsts) if all((word[firsts][codes] == word).all() for word in words) else None

    def _one_by_one(self, column: int) -> tuple[Ints, Ints]:
        met: dict[str, int] = {}
        return numbered(
            np.array(list(map(met.setdefault, self.joined(column).split("\n"), range(len(self)))))
        )


def numbered(keys: Array) -> tuple[Ints, Ints]:
    """A number for each key, in the order in which they first come, and where each first comes."""
    runs = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))  # A sorted column has few.
    distinct, codes = np.unique(keys[runs], return_inverse=True)
    firsts = np.full(len(distinct), len(keys))
    np.minimum.at(firsts, codes, runs)
    order, places = np.argsort(firsts), np.empty_like(firsts)
    places[order] = np.arange(len(order))
    return np.repeat(places[codes], np.diff(runs, append=len(keys))), firsts[order]


def whole_lines(texts: Iterable[str], after: int) -> Iterator[Block]:
    """The lines after the first so many, from a text that comes in pieces of any length."""
    pieces, length, done = [], 0, 0

    def block(text: str) -> Iterator[Block]:
        nonlocal done
        first, done = done + 1, done + 1 + _count(text, _NEWLINE)
        if done > after:
            text = text.split("\n", max(0, after + 1 - first))[-1]
            yield np.arange(max(first, after + 1), done + 1), text

    for piece in texts:
        pieces.append(piece)
        length += len(piece)
        if length > BLOCK_CHARACTERS and "\n" in piece:
            text = "".join(pieces)
            end = _last_end(text)
            yield from block(text[:end])
            pieces, length = [text[end + 1 :]], 0
    if last := "".join(pieces).rstrip("\x1a").rstrip("\n"):
        yield from block(last)


def _count(text: str, character: int) -> int:
    """Several times as quick as `str.count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == character))


def _last_end(text: str) -> int:
    """The last line break that is not inside a quoted cell."""
    last = end = text.rfind("\n")
    quotes = _count(text[:end], _QUOTE) if '"' in text else 0
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end
        if (earlier := text.rfind("\n", 0, end)) < 0:
            break
        quotes, end = quotes - text.count('"', earlier, end), earlier
    return last
