"""From the user's files to a dataset."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event

from confomics.data.append import append
from confomics.data.dataset import Dataset, Source
from confomics.data.edit import as_annotations
from confomics.data.join import attach
from confomics.data.options import AUTOMATIC, ReadOptions
from confomics.data.quality import faults
from confomics.data.readers import names
from confomics.data.readers.layout import Hints
from confomics.data.readers.matrix import read_matrix
from confomics.data.readers.part import Part
from confomics.data.readers.sheet import Sheet, read_sheet
from confomics.data.sample_ids import without_file_ending
from confomics.findings import Finding, Refusal, listing
from confomics.progress import SILENT, Progress

ID_AS_TYPED = "id in the file"
_SYMBOLS = ("genesymbol", "genesymbols", "symbol", "symbols", "hugosymbol", "hgncsymbol", "prgenesymbol")
_SYMBOL_COLUMNS = (*_SYMBOLS, "genename", "genenames", "genes", "pggenes", "identifier")


def load_dataset(
    matrices: Sequence[Path],
    sheets: Sequence[Path] = (),
    options: ReadOptions = AUTOMATIC,
    progress: Progress = SILENT,
) -> Dataset:
    """`sheets` describe samples or features. Raises a `Refusal` where it would have to guess blindly."""
    if not matrices:
        raise Refusal(
            "no-measurements", "No file holds measurements.", "Add the matrix of samples and features."
        )
    paths, abandoned = list(dict.fromkeys([*matrices, *sheets])), Event()
    with ThreadPoolExecutor(1) as hasher:
        digests = [hasher.submit(_sha256, path, abandoned) for path in paths]
        try:
            part = _read(matrices, sheets, options, progress)
            progress.report(1)
            sources = {
                path: Source(path.name, digest.result()) for path, digest in zip(paths, digests, strict=True)
            }
        finally:
            abandoned.set()
    _refuse_copies([sources[path] for path in matrices])
    dataset = _dataset(part, without_file_ending(matrices[0].name), tuple(sources.values()))
    dataset = as_annotations(dataset, options.annotation_columns)
    return replace(dataset, findings=(*dataset.findings, *faults(dataset)))


def hints_from(sheets: Sequence[Sheet], options: ReadOptions) -> Hints:
    of_samples = [sheet for sheet in sheets if not describes_features(sheet)]
    # pandas heads a nameless column 0, which must not claim the matrix's row 0 too.
    numbered = {name for sheet in of_samples for name in sheet.cells if name.isdigit()}
    return Hints(
        frozenset(options.annotation_columns) - numbered,
        frozenset(options.known_features),
        tuple(
            frozenset(sheet.cells[column]) - {""} for sheet in of_samples for column in sheet.real_ids[:20]
        ),
        tuple(len(sheet) + sheet.may_lack_header() for sheet in of_samples),
    )


def describes_features(sheet: Sheet) -> bool:
    if sheet.is_platform or not sheet.real_ids:
        return sheet.is_platform
    column = sheet.real_ids[0]
    if any(names.key(heading) in _SYMBOLS for heading in sheet.cells):
        return True
    return names.key(column) in names.FEATURE_IDS or (
        len(sheet) > 1000 and names.look_like_features(sheet.cells[column])
    )


def _read(matrices: Sequence[Path], sheets: Sequence[Path], options: ReadOptions, progress: Progress) -> Part:
    def step(path: Path, at: int, count: int, start: float, end: float) -> Progress:
        return progress.part(start, end).part(at / count, (at + 1) / count, f"Reading {path.name}")

    tables = [
        read_sheet(
            path, options.of("sheet", path), options.annotation_columns, step(path, at, len(sheets), 0, 0.03)
        )
        for at, path in enumerate(sheets)
    ]
    hints = hints_from(tables, options)
    parts: list[Part] = []
    for at, path in enumerate(matrices):
        parts.append(
            read_matrix(path, options.of("matrix", path), hints, step(path, at, len(matrices), 0.03, 0.95))
        )
        if parts[-1].features == parts[0].features:  # In a file of one sample, the names outweigh the values.
            parts[-1].features = parts[0].features
    part = append(parts, progress.part(0.95, 1, "Joining the files"))
    attach(part, tables)
    return part


def _sha256(path: Path, abandoned: Event) -> str:
    digest = hashlib.sha256()
    if not path.is_file():  # The reader says so, and opening a pipe here would wait for ever.
        return ""
    try:
        with path.open("rb") as file:
            while not abandoned.is_set() and (block := file.read(2**23)):
                digest.update(block)
    except OSError as error:
        raise Refusal(
            "cannot-read", f"“{path.name}” could not be read to its end.", "Copy it again."
        ) from error
    return digest.hexdigest()


def _refuse_copies(sources: Sequence[Source]) -> None:
    seen: dict[str, str] = {}
    for source in sources:
        if source.sha256 in seen:
            raise Refusal(
                "same-file-twice",
                f"“{seen[source.sha256]}” and “{source.name}” have the same content, so its "
                "samples would count twice.",
                "Remove one of them.",
            )
        seen[source.sha256] = source.name


def _dataset(part: Part, name: str, sources: tuple[Source, ...]) -> Dataset:
    samples, repeated_samples = names.made_unique(part.samples)
    features, repeated_features = names.made_unique(part.features)
    if repeated_samples:
        part.annotations[ID_AS_TYPED] = tuple(part.samples)
        part.findings.append(
            Finding(
                "repeated-sample-ids",
                "warning",
                "Some sample ids occur more than once, and the repeats were numbered: "
                f"{listing(repeated_samples)}.",
                f"If they are the same patient, choose “{ID_AS_TYPED}” as the patient column.",
            )
        )
    if repeated_features:
        message = "Some feature names occur more than once. All are kept, and the repeats were numbered"
        part.findings.append(
            Finding("repeated-features", "info", f"{message}: {listing(repeated_features)}.")
        )
    columns = {names.key(column): cells for column, cells in part.feature_annotations.items()}
    symbols = next((columns[word] for word in _SYMBOL_COLUMNS if word in columns), ())
    findings = tuple(part.findings)
    return Dataset(
        part.values,
        samples,
        features,
        part.annotations,
        part.feature_annotations,
        name,
        sources,
        findings,
        symbols,
        part.value_kind,
        part.blocks,
    )
