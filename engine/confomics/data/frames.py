"""Data frames, arrays and AnnData objects as datasets, by the rules that files follow."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from confomics.arrays import Array, Ints, Matrix
from confomics.data import limits
from confomics.data.block_names import block_names
from confomics.data.dataset import Columns, Dataset
from confomics.data.inputs import gathered
from confomics.data.load import as_dataset, attach_sheets, hints_from, joined, load_dataset, read_sheets
from confomics.data.options import AUTOMATIC, PLAIN_TABLE, FileOptions, Orientation, ReadOptions, Role
from confomics.data.readers import names
from confomics.data.readers.annotations import tidy
from confomics.data.readers.cells import clean
from confomics.data.readers.layout import Hints
from confomics.data.readers.matrix import read_matrix
from confomics.data.readers.orientation import Axes, find_orientation
from confomics.data.readers.part import Part, infinities
from confomics.data.readers.shapes import understand
from confomics.data.readers.source import open_file
from confomics.data.readers.strangers import set_strangers_aside
from confomics.data.readers.table import open_table
from confomics.data.repeats import settle_repeats
from confomics.findings import Finding, Refusal, counted
from confomics.parallel import blocks
from confomics.progress import SILENT

_NAME = "data"
_CELLS_AS_TEXT = 100_000  # A smaller frame is simply written out and read like a file.
_FEWEST_ROWS = 5
_COLUMNS_TURNED = 256
_AS_WRITTEN: dict[str, Any] = {"separator": "\t", "decimal": ".", "header_row": 1}


def to_dataset(data: Any, samples: Any = None, options: ReadOptions = AUTOMATIC) -> Dataset:
    """`data` is a data frame, an array, AnnData, a dataset, or a path. It is never changed.

    Several of them come in a list, or in a dictionary whose keys name the omics.
    `samples` is a data frame, a series or a path, or a list of them. A sequence of outcomes will do too.
    """
    with TemporaryDirectory(prefix="confomics-") as name:
        folder = Path(name)
        sheets, options = _as_sheet_files(samples, folder, options)
        if isinstance(data, Dataset):
            return attach_sheets(data, sheets, options) if sheets else data
        given = list(data) if isinstance(data, list | tuple) else [data]
        if all(map(_is_path, given)):
            return load_dataset([Path(path) for path in given], sheets, options)
        with gathered((), sheets, options, SILENT) as inputs:
            tables = read_sheets(inputs.sheets, options, SILENT)
        hints = hints_from(tables, options)
        if isinstance(data, Mapping) and data:
            named = dict(zip(block_names([str(key) for key in data]), data.values(), strict=True))
        elif all(_is_path(item) or len(getattr(item, "shape", ())) == 2 for item in given):
            named = {_numbered(_NAME, at, given): item for at, item in enumerate(given)}
        else:
            named = {_NAME: data}  # A list of rows.
        (folder / "matrices").mkdir()
        parts = [_part(item, folder / "matrices" / key, options.matrix, hints) for key, item in named.items()]
    return as_dataset(joined(parts, tables, options, SILENT), _NAME, inputs.sources, options)


def _is_path(item: Any) -> bool:
    return isinstance(item, str | os.PathLike)


def _numbered(name: str, at: int, among: Sequence[Any]) -> str:
    return f"{name} {at + 1}" if len(among) > 1 else name


def _as_sheet_files(samples: Any, folder: Path, options: ReadOptions) -> tuple[list[Path], ReadOptions]:
    if samples is None:
        return [], options
    several = isinstance(samples, list | tuple) and all(
        hasattr(item, "to_csv") or isinstance(item, os.PathLike) or (isinstance(item, str) and "." in item)
        for item in samples
    )
    given = list(samples) if several else [samples]
    paths, each = [], dict(options.each)
    for at, item in enumerate(given):
        path = Path(item) if _is_path(item) else folder / _numbered("samples", at, given)
        if not _is_path(item):
            _write(_as_frame(item, options), path)
            key: tuple[Role, Path] = ("sheet", path)
            each[key] = replace(options.sheet, **_AS_WRITTEN)
        paths.append(path)
    return paths, replace(options, each=each)


def _as_frame(sheet: Any, options: ReadOptions) -> Any:
    import pandas as pd

    if not isinstance(sheet, pd.DataFrame | dict):
        series = sheet if isinstance(sheet, pd.Series) else pd.Series(np.ravel(np.asarray(sheet, object)))
        unnamed = next(iter(options.annotation_columns), "outcome")
        sheet = series.to_frame(unnamed if series.name is None else series.name)
    return pd.DataFrame(sheet).convert_dtypes()  # A gap has made floats of 0 and 1.


def _write(frame: Any, path: Path) -> None:
    if frame.columns.nlevels > 1:
        raise Refusal(
            "not-a-table", "The data frame has several levels of headings.", "Give each column one name."
        )
    frame.to_csv(path, sep="\t", lineterminator="\n", chunksize=len(frame) or None)


def _part(data: Any, path: Path, options: FileOptions, hints: Hints) -> Part:
    if _is_path(data):
        part = read_matrix(Path(data), options, hints, SILENT)
    elif hasattr(data, "obs") and hasattr(data, "var"):
        part = _of_anndata(data, path.name, options)
    elif hasattr(data, "iloc") and data.ndim == 2:
        part = _of_frame(data, path, replace(options, **_AS_WRITTEN), hints)
    else:
        part = _of_array(data, path.name, options, hints)
    settle_repeats(part)
    return part


def _copied(numbers: Any, name: str, in_rows: bool) -> tuple[Matrix, list[Finding]]:
    try:
        shape = np.shape(numbers)
        if len(shape) != 2 or 0 in shape:
            raise ValueError(f"its shape is {shape}")
        limits.check_values(name, shape[0] * shape[1])
        if hasattr(numbers, "toarray"):
            numbers = numbers.astype(np.float32).toarray()
        with np.errstate(over="ignore"):
            if np.ma.isMaskedArray(numbers):
                numbers = np.ma.filled(numbers.astype(np.float32), np.nan)
            values = _by_rows(np.asarray(numbers) if in_rows else np.asarray(numbers).T)
    except (TypeError, ValueError) as error:
        raise Refusal(
            "not-a-table",
            f"“{name}” is not a table of numbers: {error}.",
            "Give a data frame, AnnData, a path, or an array with a row for each sample.",
        ) from error
    infinite = np.isinf(values)
    values[infinite] = np.nan
    size = f"{counted(len(values), 'sample')} × {counted(values.shape[1], 'feature')}"
    message = f"“{name}” has {size}. The samples are its {'rows' if in_rows else 'columns'}."
    return values, [Finding("read-as", "info", message), *infinities(name, int(infinite.sum()))]


def _by_rows(numbers: Array) -> Matrix:
    """A copy. A data frame's values mostly lie by columns, and a few of those at a time stay in the cache."""
    values, width = np.empty(numbers.shape, np.float32), numbers.shape[1]
    for columns in blocks(width, width if numbers.strides[0] > numbers.strides[1] else _COLUMNS_TURNED):
        values[:, columns] = numbers[:, columns]
    return values


def _of_array(array: Any, name: str, options: FileOptions, hints: Hints) -> Part:
    """The samples are the rows, unless only the columns are as many as the rows of a sheet."""
    shape = getattr(array, "shape", ())
    turned = [length in hints.sheet_lengths for length in shape] == [False, True]
    in_rows = options.orientation == "samples-in-rows" if options.orientation else not turned
    values, findings = _copied(array, name, in_rows)
    # Not 0, 1, 2..., which a shuffled index of the sheet would claim.
    samples = [f"row{row:03d}" for row in range(1, len(values) + 1)]
    features = [f"feature {column}" for column in range(1, values.shape[1] + 1)]
    return Part(name, values, samples, features, findings=findings, has_ids=False)


def _of_anndata(data: Any, name: str, options: FileOptions) -> Part:
    layers = {"X": data.X} | {f"layers/{key}": data.layers[key] for key in getattr(data, "layers", ()) if key}
    layers = {key: layer for key, layer in layers.items() if layer is not None}
    chosen = options.worksheet or next(iter(layers), "X")
    layer = layers.get(chosen, layers.get(f"layers/{chosen}"))
    if layer is None:
        raise Refusal(
            "no-measurements",
            f"“{name}” has no values in {chosen}.",
            f"Choose one of its layers: {', '.join(layers) or 'it has none'}.",
            ("worksheet",),
        )
    in_rows = options.orientation != "samples-in-columns"
    values, findings = _copied(layer.to_memory() if hasattr(layer, "to_memory") else layer, name, in_rows)
    obs, var = (data.obs, data.var) if in_rows else (data.var, data.obs)
    annotations, _ = tidy(_columns(obs), name, "\t", replace(options, decimal="."))
    return Part(name, values, _texts(obs.index), _texts(var.index), annotations, _columns(var), findings)


def _texts(cells: Any) -> tuple[str, ...]:
    return tuple("" if gap else clean(str(cell)) for cell, gap in zip(cells, cells.isna(), strict=True))


def _columns(frame: Any) -> Columns:
    titles, _ = names.made_unique([str(title) for title in frame.columns])
    return {
        title: _texts(cells.convert_dtypes()) for title, (_, cells) in zip(titles, frame.items(), strict=True)
    }


def _of_frame(frame: Any, path: Path, options: FileOptions, hints: Hints) -> Part:
    if frame.size > _CELLS_AS_TEXT and (part := _of_plain_frame(frame, path, options, hints)):
        return part
    _write(frame, path)
    try:
        return read_matrix(path, options, hints, SILENT)
    except Refusal as refusal:
        if refusal.finding.code != "which-orientation":
            raise
    return read_matrix(path, replace(options, orientation="samples-in-rows"), hints, SILENT)


def _picked(frame: Any, columns: Ints) -> Any:
    """A slice copies nothing."""
    together = len(columns) and (np.diff(columns) == 1).all()
    return frame.iloc[:, slice(columns[0], columns[-1] + 1) if together else columns]


def _of_plain_frame(frame: Any, path: Path, options: FileOptions, hints: Hints) -> Part | None:
    """The reader judges the first rows, and the numbers are copied. None if that is not enough."""
    if frame.index.nlevels > 1:
        return None
    _write(frame.head(max(_FEWEST_ROWS, min(300, _CELLS_AS_TEXT // frame.shape[1]))), path)
    with open_file(path, SILENT) as file:
        table = open_table(file, options, "matrix")
        layout = understand(table, options, hints)
    if layout.reading or options.references:
        return None
    if layout.id_column is None or len(layout.header.names) != frame.shape[1] + 1 or 0 in layout.measured:
        return None
    measured = _picked(frame, np.array(layout.measured, np.int64) - 1)
    dtypes = set(measured.dtypes)
    text = {at: _texts(frame.iloc[:, at - 1].convert_dtypes() if at else frame.index) for at in layout.text}
    ids = text.pop(layout.id_column)
    summaries = names.TOTALS | names.UNASSIGNED
    if any(dtype.kind not in "iuf" for dtype in dtypes) or not all(
        name and not layout.is_text_row(name) and names.key(name) not in summaries for name in ids
    ):
        return None
    orientation: Orientation = "samples-in-rows"
    with suppress(Refusal):
        orientation = find_orientation(table, layout, Axes(ids, len(ids), ()), options, hints)[0]
    in_rows = orientation == "samples-in-rows"
    uniform = len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)
    numbers = measured.to_numpy() if uniform else measured.to_numpy(np.float32, na_value=np.nan)
    values, findings = _copied(numbers, path.name, in_rows)
    of_rows = {
        layout.header.title(at): cells for at, cells in text.items() if at or not names.is_counter(cells)
    }
    heading = layout.header.names[layout.id_column]
    if in_rows:
        if heading in hints.annotations or names.key(heading) in names.PATIENT_IDS:
            of_rows[heading] = ids
        part = Part(path.name, values, ids, layout.labels, tidy(of_rows, path.name, "\t", options)[0])
        part.has_ids = not (names.key(heading) in names.UNNAMED and names.is_counter(ids))
    else:
        part = Part(path.name, values, layout.labels, ids, feature_annotations=of_rows)
        part.has_ids = not (layout.labels[0] == "0" and names.is_counter(layout.labels))
    part.findings = findings
    if options.quantity != PLAIN_TABLE:
        set_strangers_aside(part, not in_rows, set(options.measurements).union(*hints.sheet_ids))
    return part
