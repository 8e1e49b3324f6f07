"""From the user's files to a dataset."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from confomics.data import limits
from confomics.data.absent import add_absent
from confomics.data.append import name_of
from confomics.data.block_names import without_block
from confomics.data.combine import combine
from confomics.data.dataset import Dataset, Source
from confomics.data.edit import as_annotations
from confomics.data.feature_sheets import attach_to_features, describes_features, symbols_of
from confomics.data.inputs import Input, gathered
from confomics.data.join import attach
from confomics.data.options import AUTOMATIC, ReadOptions
from confomics.data.quality import faults
from confomics.data.readers import names
from confomics.data.readers.layout import Hints
from confomics.data.readers.matrix import read_matrix
from confomics.data.readers.part import Part
from confomics.data.readers.plink import without_unknowns
from confomics.data.readers.sheet import Sheet, read_sheet
from confomics.data.repeats import settle_repeats, without_rank
from confomics.data.sample_ids import without_file_ending
from confomics.findings import Finding, Refusal, listing
from confomics.progress import SILENT, Progress

ID_AS_TYPED = "id in the file"

_COUNTED_SAMPLE = re.compile(r"(?:.+: )?(?:row\d{3,}|column \d+)")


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
    with gathered(matrices, sheets, options, progress) as inputs:
        tables = read_sheets(inputs.sheets, options, progress.part(0.03, 0.05))
        parts = _read_matrices(inputs.matrices, hints_from(tables, options), progress.part(0.05, 0.95))
        add_absent(parts, options.known_features)
        part = joined(parts, tables, options, progress.part(0.95, 1, "Joining the files"))
        progress.report(1)
    part.findings[:0] = inputs.findings
    return as_dataset(part, without_file_ending(matrices[0].absolute().name), inputs.sources, options)


def attach_sheets(
    dataset: Dataset, paths: Sequence[Path], options: ReadOptions = AUTOMATIC, progress: Progress = SILENT
) -> Dataset:
    """The dataset with more sheets of samples or features. Its values and names stay as they are."""
    with gathered((), paths, options, progress) as inputs:
        sheets = read_sheets(inputs.sheets, options, progress.part(0.03, 1))
    part = Part(
        dataset.name,
        dataset.values,
        dataset.annotations.get(ID_AS_TYPED, dataset.samples),
        dataset.features,
        dict(dataset.annotations),
        dict(dataset.feature_annotations),
        has_ids=_has_ids(dataset),
        blocks=dataset.blocks,
    )
    attach(part, sheets, _described(dataset))
    symbols = symbols_of(part)
    if symbols and dataset.symbols:
        symbols = tuple(new or old for new, old in zip(symbols, dataset.symbols, strict=True))
    outdated = "samples-not-in-sheet" if part.annotations != dataset.annotations else ""
    earlier = [finding for finding in dataset.findings if finding.code != outdated]
    return replace(
        dataset,
        annotations=part.annotations,
        feature_annotations=part.feature_annotations,
        symbols=symbols or dataset.symbols,
        sources=tuple(dict.fromkeys((*dataset.sources, *inputs.sources))),
        findings=tuple(dict.fromkeys((*earlier, *inputs.findings, *part.findings))),
    )


def _has_ids(dataset: Dataset) -> bool:
    samples = dataset.samples
    if samples[0] in ("0", "V1") and names.is_counter([sample.lstrip("V") for sample in samples]):
        return False
    if any(finding.code == "samples-counted" for finding in dataset.findings):
        return False
    return not all(map(_COUNTED_SAMPLE.fullmatch, samples))


def _described(dataset: Dataset) -> list[bool]:
    """The samples that an earlier sheet has a row for."""
    had_sheet = any(finding.code.startswith("joined-by") for finding in dataset.findings)
    columns = [
        cells for name, cells in dataset.annotations.items() if name not in (ID_AS_TYPED, "source file")
    ]
    return [had_sheet and any(cells[row] for cells in columns) for row in range(len(dataset.samples))]


def hints_from(sheets: Sequence[Sheet], options: ReadOptions) -> Hints:
    of_samples = [sheet for sheet in sheets if not describes_features(sheet)]
    # pandas heads a nameless column 0, which must not claim the matrix's row 0 too.
    numbered = {name for sheet in of_samples for name in sheet.cells if name.isdigit()}
    return Hints(
        frozenset(options.annotation_columns) - numbered,
        frozenset(options.known_features).union(
            without_rank(without_block(name)) for name in options.known_features
        ),
        tuple(
            frozenset(sheet.cells[column]) - {""} for sheet in of_samples for column in sheet.real_ids[:20]
        ),
        tuple(len(sheet) + sheet.may_lack_header() for sheet in of_samples),
    )


def _step(progress: Progress, files: Sequence[Input], at: int) -> Progress:
    return progress.part(at / len(files), (at + 1) / len(files), f"Reading {files[at].path.name}")


def read_sheets(files: Sequence[Input], options: ReadOptions, progress: Progress) -> list[Sheet]:
    return [
        read_sheet(file.path, file.options, options.annotation_columns, _step(progress, files, at))
        for at, file in enumerate(files)
    ]


def _read_matrices(files: Sequence[Input], hints: Hints, progress: Progress) -> list[Part]:
    parts: list[Part] = []
    file_names, held = Counter(file.path.name for file in files), 0
    for at, file in enumerate(files):
        part = read_matrix(file.path, file.options, hints, _step(progress, files, at))
        settle_repeats(part)
        if file_names[file.path.name] > 1 and list(part.samples) == [without_file_ending(file.path.name)]:
            part.samples = [file.path.absolute().parent.name]
        if parts and part.features == parts[0].features:  # With one sample, the names outweigh the values.
            part.features = parts[0].features
            if part.feature_annotations == parts[0].feature_annotations:
                part.feature_annotations = parts[0].feature_annotations
        parts.append(part)
        held += part.values.size
        if at:
            limits.check_values(name_of(parts), held, held)
    return parts


def joined(parts: list[Part], sheets: Sequence[Sheet], options: ReadOptions, progress: Progress) -> Part:
    if any(part.features != parts[0].features for part in parts):  # Symbols must come before the matching.
        for part in parts:
            part.feature_annotations = dict(part.feature_annotations)
        sheets = [
            sheet
            for sheet in sheets
            if not describes_features(sheet) or not sum(attach_to_features(part, sheet) for part in parts)
        ]
    whole = combine(parts, options.combine, progress)
    whole.annotations = without_unknowns(whole.annotations)
    attach(whole, sheets)
    return whole


def as_dataset(part: Part, name: str, sources: tuple[Source, ...], options: ReadOptions) -> Dataset:
    samples, repeated_samples = names.made_unique(part.samples)
    if repeated_samples:
        part.annotations[ID_AS_TYPED] = tuple(part.samples)
        part.findings.append(
            Finding(
                "repeated-sample-ids",
                "warning",
                "Some sample ids occur more than once, and the repeats were numbered: "
                f"{listing(repeated_samples)}.",
                "An analysis counts them as one patient. If they are different people, give each an id.",
            )
        )
    if not part.has_ids and names.is_counter(samples):
        message = "The samples have no ids, and are known by their row numbers."
        part.findings.append(Finding("samples-counted", "info", message))
    dataset = Dataset(
        part.values,
        samples,
        tuple(part.features),
        part.annotations,
        part.feature_annotations,
        name,
        sources,
        tuple(part.findings),
        symbols_of(part),
        part.value_kind,
        part.blocks,
    )
    dataset = as_annotations(dataset, options.annotation_columns)
    return replace(dataset, findings=(*dataset.findings, *faults(dataset)))
