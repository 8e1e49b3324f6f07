"""A Parquet file as lines of tab-separated text, so that every layout is known in it too."""

from collections.abc import Iterator
from typing import Any

from confomics.data import limits
from confomics.data.options import FileOptions, Role
from confomics.data.readers.format import BinaryReader, Format, Opened, as_line, as_lines
from confomics.data.readers.source import Line, OpenFile
from confomics.findings import Refusal

_CELLS_AT_ONCE = 200_000


class _Rows:
    def __init__(self, file: OpenFile) -> None:
        self._file = file

    def lines(self) -> Iterator[Line]:
        from arro3.io import read_parquet

        try:
            with self._file.seekable() as stream:
                yield from self._of_batches(read_parquet(stream, batch_size=1024))
        except BaseException as error:  # The library raises plain exceptions, and panics.
            if type(error) is not Exception and type(error).__name__ != "PanicException":
                raise
            raise Refusal(
                "damaged-file",
                f"“{self._file.name}” is a Parquet file that is damaged, cut off or not a plain table.",
                "Copy it again, or export the data as CSV.",
            ) from error

    def _of_batches(self, batches: Any) -> Iterator[Line]:
        from arro3.core import DataType

        headings = list(batches.schema.names)
        # pandas puts the row names last.
        order = sorted(range(len(headings)), key=lambda at: headings[at] != "__index_level_0__")
        yield 1, as_line("" if headings[at] == "__index_level_0__" else headings[at] for at in order)
        number, step = 2, max(1, _CELLS_AT_ONCE // len(headings))
        for batch in batches:
            for top in range(0, batch.num_rows, step):
                self._file.progress.check()
                strip = batch.slice(top, min(step, batch.num_rows - top))
                columns = (strip.column(at).cast(DataType.string()).to_pylist() for at in order)
                yield from enumerate(as_lines([cell or "" for cell in column] for column in columns), number)
                number += strip.num_rows
            if number > self._file.most_lines:
                limits.refuse_size(self._file.name, "lines", self._file.most_lines)


def _open(file: OpenFile, options: FileOptions, role: Role) -> Opened:
    # The library reads in jumps, so the place in the file says nothing about the share that is done.
    return Opened(Format("Parquet", "\t", header_first=True), _Rows(file).lines(), lambda: 1.0)


PARQUET = BinaryReader((b"PAR1",), _open)
