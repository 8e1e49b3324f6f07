"""The data frames and matrices in R's .rds and .RData files, as lines of text. No R code is run."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from confomics.data import limits
from confomics.data.options import FileOptions, Role
from confomics.data.readers.excel import WhichWorksheet
from confomics.data.readers.format import BinaryReader, Format, Opened, as_line
from confomics.data.readers.source import Line, OpenFile
from confomics.findings import Refusal

_TIMES_ITS_SIZE, _CELLS_AT_ONCE = 6, 100_000
_REMEDY = "In R, save the table with write.csv, and add that file."


def _open(file: OpenFile, options: FileOptions, role: Role) -> Opened:
    tables = _read(file)
    name = _choose(tables, options.worksheet, role, file.name)
    form = Format("R data", "\t", header_first=True)
    names = tuple(tables) if len(tables) > 1 else ()
    return Opened(form, _lines(tables[name], file), lambda: 1.0, names, name if names else "")


def _read(file: OpenFile) -> dict[str, Any]:
    import pandas as pd
    from rdata import conversion, parser

    content = bytearray()
    for block in file.blocks():
        content += block
        limits.check_memory(file.name, _TIMES_ITS_SIZE * limits.forecast(len(content), file.share()))
    classes = {
        **conversion.DEFAULT_CLASS_MAP,
        # The library's own would take a code of 0 for the last level.
        "factor": lambda codes, about: pd.Categorical.from_codes(np.ma.filled(codes, 0) - 1, about["levels"]),
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # Of classes that it reads as plain lists.
            saved = conversion.convert(
                parser.parse_data(bytes(content)),
                classes,
                default_encoding="utf-8",
            )
            tables = dict(_tables(saved, ""))
    except MemoryError:
        raise
    except Exception as error:  # The library has no exceptions of its own.
        message = f"“{file.name}” is an R data file that is cut off, or holds objects that only R can read."
        raise Refusal("damaged-file", message, _REMEDY) from error
    if not tables:
        message = f"“{file.name}” is an R data file without a data frame or a matrix with names."
        raise Refusal("not-a-table", message, _REMEDY)
    return tables


def _tables(saved: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Also those in lists, such as the counts and the samples of a DGEList."""
    if isinstance(saved, dict):
        for key, part in saved.items():
            yield from _tables(part, f"{name}${key}" if name else str(key))
    elif getattr(saved, "ndim", 0) == 2 and saved.size and not isinstance(saved, np.ndarray):
        yield name, saved.to_pandas() if hasattr(type(saved), "to_pandas") else saved


def _choose(tables: dict[str, Any], wanted: str | None, role: Role, file: str) -> str:
    if wanted is not None and wanted not in tables:
        raise WhichWorksheet(file, f"has no table called “{wanted}”", tuple(tables))
    if wanted is not None:
        return wanted
    fitting = [
        name
        for name, table in tables.items()
        if (table.select_dtypes("number").shape[1] > 0.8 * table.shape[1]) == (role == "matrix")
    ] or list(tables)
    if len(fitting) > 1:
        raise WhichWorksheet(file, "has several tables that could hold the data", tuple(tables))
    return fitting[0]


def _lines(table: Any, file: OpenFile) -> Iterator[Line]:
    limits.check_values(file.name, table.size)
    if table.index.dtype.kind != "i":  # Otherwise R only counts the rows.
        table = table.reset_index(names="", allow_duplicates=True)
    yield 1, as_line(map(str, table.columns))
    step = max(1, _CELLS_AT_ONCE // table.shape[1])
    for top in range(0, len(table), step):
        file.progress.check()
        strip = table.iloc[top : top + step]
        for number, cells in enumerate(strip.astype(object).where(strip.notna(), "").to_numpy(), top + 2):
            yield number, as_line(map(_text, cells))


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).removesuffix(" 00:00:00")


R_DATA = BinaryReader((b"RDX2\n", b"RDX3\n", b"X\n\0\0\0\x02", b"X\n\0\0\0\x03"), _open)
