"""Turning a table with a line for each sample and feature into a matrix, a block of lines at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data import limits
from confomics.data.dataset import Columns
from confomics.data.options import FileOptions
from confomics.data.readers import names
from confomics.data.readers.body import blank_infinities, ragged, text_in_numbers
from confomics.data.readers.cells import clean, extent, is_comment, records, split
from confomics.data.readers.columns import Block, Cells, Coded, numbered
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Layout
from confomics.data.readers.numbers import RowParser
from confomics.data.readers.part import Part, infinities
from confomics.data.readers.set_aside import left_out
from confomics.data.readers.vendor import Aside, Reading, matching
from confomics.findings import Finding, Refusal
from confomics.parallel import blocks

_VALUES_AT_ONCE = 20_000
_BYTES_PER_LINE, _BYTES_WITH_REPEATS = 16, 60  # Repeats are found by sorting all the lines.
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

    def add(self, cells: Cells, named: Coded) -> Ints:
        """Each line's place. `named` is the first key's column."""
        typed, codes, firsts = named.texts, named.codes, named.firsts
        if further := [cells.coded(at) for at in self._keys[1:]]:
            for part in further:
                codes, firsts = numbered(codes * len(part.texts) + part.codes)
            typed = list(map(_BETWEEN.join, zip(*(key.at(firsts) for key in (named, *further)), strict=True)))
        new = []
        for at in np.flatnonzero(~np.array(list(map(self._typed.__contains__, typed)))).tolist():
            known, key = len(self), tuple(map(clean, typed[at].split(_BETWEEN)))
            self._typed[typed[at]] = self._places.setdefault(key, known)
            new += [at] * (len(self) - known)
        places = list(map(self._typed.__getitem__, typed))
        for at, facts in list(self._facts.items()):
            column = cells.coded(at)
            facts += column.at(firsts[new])
            one_each = (column.codes[firsts][codes] == column.codes).all()
            if not one_each or list(map(facts.__getitem__, places)) != column.at(firsts):
                del self._facts[at]
        rows = np.array(places, np.min_scalar_type(len(self)))[codes]
        for at, pairs in self._joined.items():
            column = cells.coded(at)
            lines = numbered(codes * len(column.texts) + column.codes)[1]
            pairs.update(dict.fromkeys(zip(rows[lines].tolist(), column.at(lines), strict=True)))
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
        each = _BYTES_PER_LINE if self._reading.vendor.repeats == "same" else _BYTES_WITH_REPEATS
        for cells, of_sample, of_feature in self._chunks():
            parsed = [self._values(cells.take(some)) for some in blocks(len(cells), _VALUES_AT_ONCE)]
            places = self._samples.add(cells, of_sample), self._features.add(cells, of_feature)
            pieces.append((*places, np.concatenate(parsed)))
            lines += len(cells)
            if lines > limits.MOST_LONG_LINES:
                limits.refuse_size(name, "lines", limits.MOST_LONG_LINES)
            limits.check_values(name, len(self._samples) * len(self._features))
            limits.check_memory(name, limits.forecast(lines, self._table.share()) * each)
        findings = [left_out(name, what, list(found)) for what, found in self._aside.items()]
        if not pieces:
            raise Refusal(
                "no-measurements",
                " ".join([f"“{name}” has no line with a sample's value.", *(it.message for it in findings)]),
                "Choose the file with the measurements.",
            )
        findings += infinities(name, sum(blank_infinities(values) for _, _, values in pieces))
        origins: Ints = np.arange(len(self._samples))
        if self._reading.vendor.repeats == "second run":
            rows, columns, values = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
            origins, rows = _runs_apart(rows.astype(np.int64), columns, len(self._features))
            limits.check_values(name, len(origins) * len(self._features))
            pieces = [(rows, columns, values)]
        elif self._reading.quantity.counted:  # Such a file is in the order of its genes.
            origins = np.argsort(self._samples.names())
            pieces = [(np.argsort(origins)[rows], columns, values) for rows, columns, values in pieces]
        matrix = self._matrix(pieces, len(origins), findings)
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

    def _chunks(self) -> Iterator[tuple[Cells, Coded, Coded]]:
        """The lines that hold a measurement, with their samples and their features."""
        table, headings = self._table, self._layout.header.names
        for block in table.blocks(self._layout.header.line):
            cells = Cells.of(block, table.separator, len(headings))
            keys = self._keys(cells) if cells else None
            if not keys or not self._all_named(*keys):
                cells, keys = self._line_by_line(block), None
            if cells and (kept := self._kept(cells)):
                yield kept, *(keys if keys and kept is cells else self._keys(kept))

    def _keys(self, cells: Cells) -> tuple[Coded, Coded]:
        return cells.coded(self._sample), cells.coded(self._feature)

    def _all_named(self, samples: Coded, features: Coded) -> bool:
        unnamed = {"", self._layout.header.names[self._sample]}
        return all(map(str.strip, features.texts)) and unnamed.isdisjoint(map(str.strip, samples.texts))

    def _line_by_line(self, block: Block) -> Cells | None:
        table, headings = self._table, self._layout.header.names
        width, numbers, rows = len(headings), [], []
        lines = zip(block[0].tolist(), block[1].split("\n"), strict=True)
        for number, line in records(lines, table.separator, table.name):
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
        return Cells.of_rows(numbers, rows, width)

    def _kept(self, cells: Cells) -> Cells:
        for rule, at, applies in self._rules:
            if not cells or not (hits := set(filter(applies, (column := cells.coded(at)).texts))):
                continue
            aside = column.among(hits)
            named = cells.take(aside).coded(self._sample if rule.axis == "samples" else self._feature)
            unwanted = [text for text in named.texts if clean(text) not in self._options.measurements]
            for text in unwanted:
                self._aside[rule.what][clean(text)] = None
            aside[np.flatnonzero(aside)] = named.among(unwanted)
            cells = cells.take(~aside)
        return cells

    def _values(self, cells: Cells) -> Matrix:
        quantity = self._reading.quantity
        if quantity.counted:
            coded = cells.coded(self._value)
            counts = [bool(re.match(quantity.counted, text.strip(), re.I)) for text in coded.texts]
            return np.array(counts, np.float32)[coded.codes]
        text = cells.joined(self._value)
        values: Floats | None = self._parser.quickly(text, "\n", len(cells))
        if values is None:
            column = [clean(cell) for cell in text.split("\n")]
            values, odd = self._parser.carefully(column)
            if odd:
                number = int(cells.numbers[odd[0]])
                raise text_in_numbers(self._table, self._layout, number, self._value, column[odd[0]])
        with np.errstate(over="ignore"):
            return np.where(quantity.zero_is_missing & (values == 0), np.nan, values).astype(np.float32)

    def _matrix(
        self, pieces: list[tuple[Ints, Ints, Matrix]], height: int, findings: list[Finding]
    ) -> Matrix:
        vendor, width = self._reading.vendor, len(self._features)
        matrix = np.full((height, width), 0 if vendor.absent_is_zero else np.nan, np.float32)
        flat = matrix.ravel()

        def measured() -> Iterator[tuple[Ints, Matrix]]:
            for rows, columns, values in pieces:
                present = ~np.isnan(values)
                yield (rows.astype(np.int64) * width + columns)[present], values[present]

        if vendor.repeats in ("replicate", "added"):
            places, values = map(np.concatenate, zip(*measured(), strict=True))
            cells, which, counts = np.unique(places, return_inverse=True, return_counts=True)
            sums = np.bincount(which, values)
            flat[cells] = sums if vendor.repeats == "added" else sums / counts
            if vendor.repeats == "replicate" and len(places) > len(cells):
                message = f"In “{self._table.name}”, replicate wells that have a value are averaged."
                findings.append(Finding("replicates-averaged", "info", message))
            return matrix
        for places, values in measured():
            flat[places] = values
        for places, values in measured():
            if len(differing := np.flatnonzero(~np.isclose(flat[places], values, rtol=1e-4, atol=0))):
                row, column = divmod(int(places[differing[0]]), width)
                raise Refusal(
                    "repeated-measurement",
                    f"“{self._table.name}” has a line for each sample and feature, and more than one value "
                    f"for “{self._samples.names()[row]}” and “{self._features.names()[column]}”.",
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
