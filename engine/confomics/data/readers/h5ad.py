"""AnnData files, read with h5py alone."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

import numpy as np

from confomics.arrays import Matrix
from confomics.data import limits
from confomics.data.dataset import Columns
from confomics.data.options import FileOptions, Role
from confomics.data.readers.annotations import tidy
from confomics.data.readers.body import blank_infinities
from confomics.data.readers.cells import clean
from confomics.data.readers.excel import WhichWorksheet
from confomics.data.readers.format import BinaryReader, Format, Opened, as_line
from confomics.data.readers.part import Part, infinities
from confomics.data.readers.source import OpenFile
from confomics.findings import Finding, Refusal, counted
from confomics.parallel import blocks

_BLOCK_VALUES = 2**20
_PREVIEWED_ROWS, _PREVIEWED_COLUMNS = 60, 150
_HEAP_ENTRY = struct.Struct("<H6xQ")


class _CheckedHeaps:
    """A stream for h5py. HDF5 keeps text in heaps, and loops for ever on one with a damaged entry."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.read, self.seek, self.tell = stream.read, stream.seek, stream.tell

    def readinto(self, buffer: Any) -> int:
        start, content = self.tell(), self.read(len(buffer))
        if content.startswith(b"GCOL\x01"):
            self._check_heap(start, int.from_bytes(content[8:16], "little"))
            self.seek(start + len(content))
        memoryview(buffer)[: len(content)] = content
        return len(content)

    def _check_heap(self, start: int, length: int) -> None:
        self.seek(start)
        heap, at = self.read(min(length, limits.LONGEST_LINE)), _HEAP_ENTRY.size
        while at + _HEAP_ENTRY.size <= len(heap):
            index, size = _HEAP_ENTRY.unpack_from(heap, at)
            step = _HEAP_ENTRY.size + (size + 7) // 8 * 8 if index else size  # Entry 0 is the free space.
            if not 0 < step <= length - at:
                raise OSError("damaged heap")
            at += step


@contextmanager
def open_h5ad(file: OpenFile) -> Iterator[Any]:
    import h5py

    try:
        with file.seekable() as stream, h5py.File(_CheckedHeaps(stream), "r") as store:
            yield store
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise Refusal(
            "damaged-file",
            f"“{file.name}” is damaged, cut off, or an HDF5 file that is not AnnData (h5ad).",
            "Copy it again, or write it with a current version of anndata.",
        ) from error


def _layers(store: Any, name: str) -> tuple[str, ...]:
    """Those with values: an X of None may be written as an empty entry."""
    named = ("X", *(f"layers/{layer}" for layer in store.get("layers", ())), "raw/X")
    layers = tuple(
        layer for layer in named if layer in store and getattr(store[layer], "shape", ()) is not None
    )
    if not layers and "_index" in store["obs"].attrs:
        raise Refusal(
            "no-measurements",
            f"“{name}” describes its samples, but has no values in X or in a layer.",
            "Use it as the sample sheet, or write it again with its values.",
        )
    return layers


def read_h5ad(file: OpenFile, options: FileOptions) -> Part:
    with open_h5ad(file) as store:
        layers = _layers(store, file.name)
        layer = options.worksheet or layers[0]
        if layer not in layers:
            raise WhichWorksheet(file.name, f"has no layer called “{layer}”", layers)
        values, infinite = _values(store[layer], file)
        samples, annotations = read_frame(store["obs"], file.name)
        features, about_features = read_frame(store["raw/var" if layer == "raw/X" else "var"], file.name)
        if values.shape != (len(samples), len(features)) or not values.size:
            raise ValueError("the names do not fit the matrix")
    if options.orientation == "samples-in-columns":
        values = np.ascontiguousarray(values.T)
        samples, features, annotations, about_features = features, samples, about_features, annotations
    size = f"{counted(len(samples), 'sample')} × {counted(len(features), 'feature')}"
    message = f"“{file.name}” has {size} in {layer}."
    findings = [Finding("read-as", "info", message), *infinities(file.name, infinite)]
    annotations, _ = tidy(annotations, file.name, "\t", options)
    return Part(file.name, values, samples, features, annotations, about_features, findings)


def _values(node: Any, file: OpenFile) -> tuple[Matrix, int]:
    dense = hasattr(node, "shape")
    rows, columns = map(int, node.shape if dense else _attribute(node, "shape", "h5sparse_shape"))
    limits.check_values(file.name, rows * columns)
    values, infinite = np.zeros((rows, columns), np.float32), 0
    by_column = not dense and "csc" in str(_attribute(node, "encoding-type", "h5sparse_format"))
    lines = values.T if by_column else values
    for span in file.progress.over(blocks(len(lines), _BLOCK_VALUES // max(lines.shape[1], 1))):
        with np.errstate(over="ignore"):
            if dense:
                lines[span] = node[span]
            else:
                starts = node["indptr"][span.start : span.stop + 1].astype(np.int64)
                stored, lengths = slice(starts[0], starts[-1]), np.diff(starts)
                if lengths.max() > 2 * lines.shape[1]:
                    raise ValueError("more entries than cells")
                owner = np.repeat(np.arange(len(lengths)), lengths)
                np.add.at(
                    lines[span], (owner, node["indices"][stored]), node["data"][stored].astype(np.float32)
                )
        infinite += blank_infinities(lines[span])
    return values, infinite


def read_frame(node: Any, name: str) -> tuple[tuple[str, ...], Columns]:
    """The ids and the columns of `obs` or `var`."""
    if hasattr(node, "dtype"):  # Before anndata 0.7, one array of records.
        index, *others = node.dtype.names
        columns = {}
        for column in others:
            levels = node.file.get(f"uns/{column}_categories")
            cells = node.fields(column)
            columns[column] = _texts(cells, name) if levels is None else _levels(cells, levels, name)
        return _texts(node.fields(index), name), columns
    ids = _column(node[_attribute(node, "_index")], name)
    columns = {str(column): _column(node[column], name) for column in _attribute(node, "column-order")}
    if any(len(cells) != len(ids) for cells in columns.values()):
        raise ValueError("columns of unequal length")
    return ids, columns


def _column(node: Any, name: str) -> tuple[str, ...]:
    if hasattr(node, "dtype"):
        levels = _attribute(node, "categories")
        return _texts(node, name) if levels is None else _levels(node, node.file[levels], name)
    if "codes" in node:
        return _levels(node["codes"], node["categories"], name)
    cells = _texts(node["values"], name)
    return tuple("" if absent else cell for cell, absent in zip(cells, node["mask"][:], strict=True))


def _levels(codes: Any, levels: Any, name: str) -> tuple[str, ...]:
    labels = _column(levels, name)
    return tuple("" if int(code) < 0 else labels[int(code)] for code in _texts(codes, name))


def _attribute(node: Any, *names: str) -> Any:
    """The first of `names` that the node has, or None."""
    for name in names:
        if name in node.attrs:
            _check_type(node.attrs.get_id(name).dtype)
            return node.attrs[name]
    return None


def _check_type(dtype: Any) -> None:
    """Damage can turn text into a list of numbers, and HDF5 ends the process when it reads that."""
    if (dtype.metadata or {}).get("vlen", str) not in (str, bytes):
        raise ValueError("neither text nor numbers")


def _texts(node: Any, name: str) -> tuple[str, ...]:
    _check_type(node.dtype)
    if len(node) > limits.MOST_LINES:
        limits.refuse_size(name, "samples or features", limits.MOST_LINES)
    return tuple(clean(cell.decode() if isinstance(cell, bytes) else str(cell)) for cell in node[:])


def _first_values(store: Any, layer: str, name: str) -> list[tuple[str, ...]]:
    """Sparse values are not shown."""
    samples = read_frame(store["obs"], name)[0][:_PREVIEWED_ROWS]
    features = read_frame(store["raw/var" if layer == "raw/X" else "var"], name)[0][:_PREVIEWED_COLUMNS]
    dense = hasattr(store[layer], "shape")
    values = store[layer][: len(samples), : len(features)] if dense else [[""] * len(features)] * len(samples)
    return [("", *features), *((sample, *map(str, row)) for sample, row in zip(samples, values, strict=True))]


def _open(file: OpenFile, options: FileOptions, role: Role) -> Opened:
    form = Format("AnnData (h5ad)", "\t", header_first=True)
    with open_h5ad(file) as store:
        if role == "sheet":
            ids, columns = read_frame(store["obs"], file.name)
            rows = [("", *columns), *zip(ids, *columns.values(), strict=True)]
            return Opened(form, enumerate(map(as_line, rows), 1), lambda: 1.0)
        layers = _layers(store, file.name)
        layer = options.worksheet if options.worksheet in layers else layers[0]
        rows = _first_values(store, layer, file.name)
    form = replace(form, orientation="samples-in-rows", id_column=0)
    return Opened(form, enumerate(map(as_line, rows), 1), lambda: 1.0, layers, layer)


H5AD = BinaryReader((b"\x89HDF",), _open, read_h5ad)
