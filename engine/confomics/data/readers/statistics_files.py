"""Stata and SPSS files, as lines of text with each code replaced by its label."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from confomics.data import limits
from confomics.data.options import FileOptions, Role
from confomics.data.readers.format import BinaryReader, Format, Opened, as_line
from confomics.data.readers.source import Line, OpenFile
from confomics.findings import Refusal

_BYTES_PER_CELL = 40
# Before Stata 13, the version, the byte order and the kind of file take a byte each.
_OLD_STATA = tuple(bytes([version, order, 1, 0]) for version in range(110, 116) for order in (1, 2))


def _reader(program: str, starts: tuple[bytes, ...], function: str) -> BinaryReader:
    def lines(file: OpenFile) -> Iterator[Line]:
        with file.seekable() as stream:
            columns, labels = _read(stream, function, file.name, program)
        yield 1, as_line(columns)
        texts = [_texts(values, labels.get(name, {})) for name, values in columns.items()]
        yield from enumerate(map(as_line, zip(*texts, strict=True)), 2)

    def open_lines(file: OpenFile, options: FileOptions, role: Role) -> Opened:
        return Opened(Format(f"{program} data", "\t", header_first=True), lines(file), lambda: 1.0)

    return BinaryReader(starts, open_lines)


def _read(stream: IO[bytes], function: str, name: str, program: str) -> tuple[dict[str, Any], dict[str, Any]]:
    import pyreadstat

    read = getattr(pyreadstat, function)
    try:
        about = read(stream, metadataonly=True, output_format="dict")[1]
        cells = (about.number_rows or 0) * about.number_columns
        if cells > limits.MOST_TEXT_CELLS:
            limits.refuse_size(name, f"cells in a file from {program}", limits.MOST_TEXT_CELLS)
        limits.check_memory(name, cells * _BYTES_PER_CELL)
        stream.seek(0)
        columns, about = read(stream, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ArithmeticError, ValueError) as error:
        raise Refusal(
            "damaged-file",
            f"“{name}” is a file from {program} that is damaged or cut off.",
            f"Copy it again, or export it from {program} as CSV.",
        ) from error
    return columns, about.variable_value_labels


def _texts(values: Sequence[Any], labels: Mapping[Any, str]) -> Iterator[str]:
    """A quantity with a label for a few of its values, such as "90 or older", keeps its numbers."""
    present = {value for value in values if value is not None and value == value}
    is_quantity = len(present - labels.keys()) > 10 and not any(isinstance(value, str) for value in present)
    for value in values:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            yield ""
        elif value in labels and not is_quantity:
            yield labels[value]
        else:
            yield f"{value:.15g}" if isinstance(value, float) else str(value)


STATA = _reader("Stata", (b"<stata_dta>", *_OLD_STATA), "read_dta")
SPSS = _reader("SPSS", (b"$FL2", b"$FL3"), "read_sav")
