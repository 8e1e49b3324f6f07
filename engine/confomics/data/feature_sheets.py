"""Sheets that describe features, and the gene symbols that follow from them or from the names."""

from collections.abc import Sequence

from confomics.data.genes.ids import symbols_for_ids, without_version
from confomics.data.genes.table import symbol_by
from confomics.data.readers import names
from confomics.data.readers.part import Part
from confomics.data.readers.sheet import Sheet
from confomics.data.repeats import as_typed
from confomics.findings import Finding, Refusal, listing

_SYMBOLS = ("genesymbol", "genesymbols", "symbol", "symbols", "hugosymbol", "hgncsymbol", "prgenesymbol")
_SYMBOL_COLUMNS = (*_SYMBOLS, "genename", "genenames", "genes", "pggenes", "identifier", "gene")
_ENTREZ_COLUMNS = ("entrez", "entrezid", "entrezgene", "entrezgeneid", "ncbigeneid")
_ID_COLUMNS = ("ensembl", "ensemblid", "ensemblgeneid", "geneid", "geneids", "uniprot", "uniprotid")


def describes_features(sheet: Sheet) -> bool:
    if sheet.is_platform or not sheet.real_ids:
        return sheet.is_platform
    column = sheet.real_ids[0]
    if any(names.key(heading) in _SYMBOLS for heading in sheet.cells):
        return True
    return names.key(column) in names.FEATURE_IDS or (
        len(sheet) > 1000 and names.look_like_features(sheet.cells[column])
    )


def attach_to_features(part: Part, sheet: Sheet) -> bool:
    """Add the sheet's columns to the part's feature annotations, if it lists the part's features."""
    if not describes_features(sheet) and len(sheet) == len(part.samples) == len(part.features):
        return False
    typed = as_typed(part)
    for column in sheet.real_ids:
        index: dict[str, list[int]] = {}
        for row, cell in enumerate(sheet.cells[column]):
            index.setdefault(without_version(cell), []).append(row)
        rows = [
            index.get(name) or index.get(without_version(plain), [])
            for name, plain in zip(part.features, typed, strict=True)
        ]
        shared = [feature for feature, found in zip(typed, rows, strict=True) if found]
        by_chance = not sheet.is_platform and all(map(str.isdigit, shared)) and len(shared) < len(typed) / 2
        if len(shared) > min(len(index), len(typed)) / 2 and not by_chance:
            _add_columns(part, sheet, column, rows)
            message = f"“{sheet.name}” describes {len(shared):,} of the {len(typed):,} features."
            part.findings.append(Finding("features-described", "info", message))
            return True
    return False


def other_platform(sheet: Sheet, part: Part) -> Refusal:
    return Refusal(
        "unmatched-ids",
        f"“{sheet.name}” does not have the features of “{part.name}” ({listing(part.features, 3)}).",
        "Choose the annotation of this platform. For a GEO series, that is the GPL that the series names.",
    )


def symbols_of(part: Part) -> tuple[str, ...]:
    """For each feature, from the first column that has one, or else from its id. Empty if none is known."""
    typed = as_typed(part)
    columns = {names.key(title): cells for title, cells in part.feature_annotations.items()}
    sources: list[Sequence[str]] = [columns[word] for word in _SYMBOL_COLUMNS if word in columns]
    if not sources or not all(sources[0]):
        for word in _ENTREZ_COLUMNS:
            if word in columns:
                sources.append(
                    [symbol_by("entrez").get(cell.removesuffix(".0"), "") for cell in columns[word]]
                )
        sources += [symbols_for_ids(columns[word]) for word in _ID_COLUMNS if word in columns]
        start = 0
        of_names: list[str] = []
        for width in [block.width for block in part.blocks] or [len(typed)]:
            of_names += symbols_for_ids(typed[start : start + width])
            start += width
        sources.append(of_names)
    sources = [cells for cells in sources if any(cells)]
    if len(sources) == 1:
        return tuple(sources[0])
    return tuple(next(filter(None, cells), "") for cells in zip(*sources, strict=True))


def _add_columns(part: Part, sheet: Sheet, key: str, rows: list[list[int]]) -> None:
    """A probe with rows for several genes gets them all, as a platform lists them."""
    for name, cells in sheet.cells.items():
        if name != key and not name.startswith("GO:"):  # These alone are larger than most matrices.
            earlier = part.feature_annotations.get(name, [""] * len(rows))
            part.feature_annotations[name] = tuple(
                " /// ".join(dict.fromkeys(cells[row] for row in found if cells[row])) or old
                for found, old in zip(rows, earlier, strict=True)
            )
