"""Turning a table with a line for each sample and feature into a matrix, a few thousand lines at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, compress, filterfalse, islice

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data import limits
from confomics.data.dataset import Columns
from confomics.data.options import FileOptions
from confomics.data.readers import names
from confomics.data.readers.body import blank_infinities, ragged, text_in_numbers
from confomics.data.readers.cells import clean, extent, is_comment, split
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Layout
from confomics.data.readers.numbers import RowParser
from confomics.data.readers.part import Part, infinities
from confomics.data.readers.set_aside import left_out
from confomics.data.readers.source import Line
from confomics.data.readers.vendor import Aside, Reading, matching
from confomics.findings import Finding, Refusal

Cells = Sequence[list[str]]  # By column of the file.

_CELLS_AT_ONCE, _BYTES_PER_LINE = 100_000, 60
_BETWEEN = "\x01"  # No table holds this character.
_OF_FEATURES = names.ABOUT_FEATURES | {"assay", "assaytype", "lod", "missingfreq", "panel", "pggenes"}


class _Axis:
    """The samples or the features met so far, and the columns that say one thing about each."""

    def __init__(self, keys: list[int], describing: Sequence[int], joined: Sequence[int] = ()) -> None:
        self._keys = keys
        self._places: dict[tuple[str, ...], int] = {}
        self._typed: dict[str, int] = {}
        self._facts: dict[int, list[str]] = {at: [] for at in describing if at != keys[0]}
        self._joined: dict[int, dict[tuple[int, str], None]] = {at: {} for at in joined}

    def __len__(self) -> int:
        return len(self._places)

    def add(self, cells: Cells) -> Ints:
        keys = [cells[at] for at in self._keys]
        typed = keys[0] if len(keys) == 1 else list(map(_BETWEEN.join, zip(*keys, strict=True)))
        known = len(self)
        for key in filterfalse(self._typed.__contains__, dict.fromkeys(typed)):
            self._typed[key] = self._places.setdefault(tuple(map(clean, key.split(_BETWEEN))), len(self))
        places = list(map(self._typed.__getitem__, typed))
        rows = np.array(places)
        new = np.flatnonzero(rows >= known)
        firsts = new[np.unique(rows[new], return_index=True)[1]].tolist()
        for at, facts in list(self._facts.items()):
            facts += map(cells[at].__getitem__, firsts)
            if list(map(facts.__getitem__, places)) != cells[at]:
                del self._facts[at]
        for at, pairs in self._joined.items():
            pairs.update(dict.fromkeys(zip(places, cells[at], strict=True)))
        return rows

    def names(self) -> list[str]:
        return [key[0] for key in self._places]

    def columns(self) -> dict[int, tuple[str, ...]]:
        found = {at: tuple(map(clean, facts)) for at, facts in self._facts.items()}
        for at, pairs in self._joined.items():
            each = defaultdict(list)
            for row, cell in pairs:
                each[row].append(clean(cell))
            found[at] = tuple("; ".join(sorted(filter(None, each[row]))) for row in range(len(self)))
        return {at: cells for at, cells in sorted(found.items()) if any(cells)}


class Pivot:
    def __init__(self, table: Table, layout: Layout, reading: Reading, options: FileOptions) -> None:
        assert reading.sample is not None and reading.feature is not None
        self._table, self._layout, self._reading, self._options = table, layout, reading, options
        self._sample, self._feature, self._value = reading.sample, reading.feature, layout.measured[0]
        vendor, headings = reading.vendor, layout.header.names
        text = [at for at in layout.text if at not in (self._sample, self._feature)]
        self._samples = _Axis(
            list(dict.fromkeys([self._sample, *matching(vendor.sample_parts, headings)])),
            text,
            matching(vendor.kept_of_samples, headings),
        )
        self._features = _Axis([self._feature, *matching(vendor.feature_parts, headings)], text)
        self._parser = RowParser(layout.style, (*options.missing, *vendor.missing))
        self._rules = [
            (rule, at, _test_of(rule)) for rule in vendor.aside for at in matching(rule.column, headings)[:1]
        ]
        self._aside: dict[str, dict[str, None]] = defaultdict(dict)
        self.notes: list[list[str]] = []  # The first lines that name no sample or no feature.

    def read(self) -> Part:
        name, lines, pieces = self._table.name, 0, []
        for numbers, cells in self._chunks():
            pieces.append((self._samples.add(cells), self._features.add(cells), self._values(numbers, cells)))
            lines += len(numbers)
            limits.check_values(name, len(self._samples) * len(self._features))
            limits.check_memory(name, limits.forecast(lines, self._table.share()) * _BYTES_PER_LINE)
        findings = [left_out(name, what, list(found)) for what, found in self._aside.items()]
        if not pieces:
            raise Refusal(
                "no-measurements",
                " ".join([f"“{name}” has no line with a sample's value.", *(it.message for it in findings)]),
                "Choose the file with the measurements.",
            )
        rows, columns, values = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
        del pieces
        findings += infinities(name, blank_infinities(values))
        origins: Ints = np.arange(len(self._samples))
        if self._reading.vendor.repeats == "second run":
            origins, rows = _runs_apart(rows, columns, len(self._features))
            limits.check_values(name, len(origins) * len(self._features))
        elif self._reading.quantity.counted:  # Such a file is in the order of its genes.
            origins = np.argsort(self._samples.names())
            rows = np.argsort(origins)[rows]
        matrix = self._matrix(rows, columns, values, len(origins), findings)
        of_samples, of_features = self._annotations()
        samples = self._samples.names()
        return Part(
            name,
            matrix,
            [samples[at] for at in origins],
            self._features.names(),
            {title: tuple(cells[at] for at in origins) for title, cells in of_samples.items()},
            of_features,
            findings,
        )

    def _chunks(self) -> Iterator[tuple[list[int], Cells]]:
        table, header = self._table, self._layout.header
        lines = chain((line for line in table.head if line[0] > header.line), table.rest)
        while chunk := list(islice(lines, max(1, _CELLS_AT_ONCE // len(header.names)))):
            numbers, cells = self._kept(*(self._at_once(chunk) or self._line_by_line(chunk)))
            if numbers:
                yield numbers, cells

    def _at_once(self, chunk: list[Line]) -> tuple[list[int], Cells] | None:
        """None unless every line is whole, which a mark after each one shows, and names what it should."""
        separator, headings = self._table.separator, self._layout.header.names
        step, end = len(headings) + 1, f"{separator}{_BETWEEN}"
        flat = split(f"{end}{separator}".join([line for _, line in chunk]) + end, separator)
        if len(flat) != step * len(chunk) or flat[step - 1 :: step].count(_BETWEEN) != len(chunk):
            return None
        cells = [flat[at::step] for at in range(step - 1)]
        samples, features = (set(map(str.strip, set(cells[at]))) for at in (self._sample, self._feature))
        if "" in features or not samples.isdisjoint(("", headings[self._sample])):
            return None
        return [number for number, _ in chunk], cells

    def _line_by_line(self, chunk: list[Line]) -> tuple[list[int], Cells]:
        table, headings = self._table, self._layout.header.names
        width, numbers, rows = len(headings), [], []
        for number, line in chunk:
            cells = split(line, table.separator)
            given = len(cells)
            cells += [""] * (width - given)
            sample = cells[self._sample].strip()
            if not sample or not cells[self._feature].strip() or (is_comment(line) and given < width):
                self.notes += [cells] * (len(self.notes) < 100)
            elif (given < width and not self._layout.trimmed) or (given > width and extent(cells) > width):
                raise ragged(table, number, given, width)
            elif sample != headings[self._sample]:
                numbers.append(number)
                rows.append(cells)
        return numbers, [[cells[at] for cells in rows] for at in range(width)]

    def _kept(self, numbers: list[int], cells: Cells) -> tuple[list[int], Cells]:
        for rule, at, applies in self._rules:
            hits = set(filter(applies, set(cells[at])))
            if not hits:
                continue
            named = cells[self._sample if rule.axis == "samples" else self._feature]
            kept = [True] * len(numbers)
            for line in compress(range(len(numbers)), map(hits.__contains__, cells[at])):
                if (name := clean(named[line])) not in self._options.measurements:
                    self._aside[rule.what][name], kept[line] = None, False
            numbers, cells = list(compress(numbers, kept)), [list(compress(it, kept)) for it in cells]
        return numbers, cells

    def _values(self, numbers: list[int], cells: Cells) -> Matrix:
        column, quantity = cells[self._value], self._reading.quantity
        if quantity.counted:
            return np.array(
                [bool(re.match(quantity.counted, cell.strip(), re.I)) for cell in column], np.float32
            )
        values: Floats | None = self._parser.quickly("\t".join(column), "\t", len(column))
        if values is None:
            values, odd = self._parser.carefully([clean(cell) for cell in column])
            if odd:
                raise text_in_numbers(
                    self._table, self._layout, numbers[odd[0]], self._value, clean(column[odd[0]])
                )
        with np.errstate(over="ignore"):
            return np.where(quantity.zero_is_missing & (values == 0), np.nan, values).astype(np.float32)

    def _matrix(
        self, rows: Ints, columns: Ints, values: Matrix, height: int, findings: list[Finding]
    ) -> Matrix:
        vendor, present = self._reading.vendor, ~np.isnan(values)
        matrix = np.full((height, len(self._features)), 0 if vendor.absent_is_zero else np.nan, np.float32)
        places, values, flat = (
            (rows * len(self._features) + columns)[present],
            values[present],
            matrix.ravel(),
        )
        flat[places] = values
        if vendor.repeats in ("replicate", "added"):
            cells, which, counts = np.unique(places, return_inverse=True, return_counts=True)
            sums = np.bincount(which, values)
            flat[cells] = sums if vendor.repeats == "added" else sums / counts
            if vendor.repeats == "replicate" and len(places) > len(cells):
                message = f"In “{self._table.name}”, replicate wells that have a value are averaged."
                findings.append(Finding("replicates-averaged", "info", message))
        elif len(differing := np.flatnonzero(~np.isclose(flat[places], values, rtol=1e-4, atol=0))):
            row, column = divmod(int(places[differing[0]]), len(self._features))
            raise Refusal(
                "repeated-measurement",
                f"“{self._table.name}” has a line for each sample and feature, and more than one value for "
                f"“{self._samples.names()[row]}” and “{self._features.names()[column]}”.",
                "Export it with one value for each sample and feature.",
            )
        return matrix

    def _annotations(self) -> tuple[Columns, Columns]:
        """A column that fits both axes describes the one that its heading suggests, or else the samples."""
        header = self._layout.header
        of_samples, of_features = self._samples.columns(), self._features.columns()
        for at in of_samples.keys() & of_features.keys():
            about_features = names.key(header.names[at]) in _OF_FEATURES
            del (of_samples if about_features else of_features)[at]
        return (
            {header.title(at): cells for at, cells in of_samples.items()},
            {header.title(at): cells for at, cells in of_features.items()},
        )


def _test_of(rule: Aside) -> Callable[[str], bool]:
    return cache(lambda cell: bool(re.match(rule.cell, clean(cell), re.IGNORECASE)))


def _runs_apart(rows: Ints, columns: Ints, width: int) -> tuple[Ints, Ints]:
    """A row for each time that a sample was run: the sample of each such row, and the row of each line."""
    places = rows * width + columns
    order = np.argsort(places, kind="stable")
    ordered = places[order]
    run = np.empty_like(order)
    run[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    most = int(run.max()) + 1
    runs, new_rows = np.unique(rows * most + run, return_inverse=True)
    return runs // most, new_rows
