"""From ids and symbols to current symbols. A name that leaves doubt gives ""."""

import re
from collections.abc import Sequence

import numpy as np

from confomics.data.genes.table import symbol_by
from confomics.data.readers.names import spread

_ENSEMBL = re.compile(r"(ENS[A-Z]*[GTP]\d{11})(?:\.\d+)?(_at)?")
_UNIPROT = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?")
_FASTA = re.compile(r"(?:sp|tr)\|([^|;]+)\|[^|;]*")
_TWO_NAMES = re.compile(r"([^|]+)\|([^|]+)|(\S+) \((\S+)\)")  # `TP53|7157`, `TP53 (7157)`
_SITE = re.compile(r"cg\d{8}|ch\.\w+\.\d+|rs\d+")  # Lies in a gene, but does not measure it.
_NO_SYMBOL = frozenset({"", "na", "n/a", "nan", "null", "none", "unknown", "?", "-", "--", "---", "."})
_KNOWN_SHARE = 0.3  # Any list of short names holds a few symbols by chance.
_ENTREZ_ODDS = 1e4
_NEIGHBOURS = 50


def without_version(name: str) -> str:
    match = _ENSEMBL.fullmatch(name)
    return match[1] if match and not match[2] else name


def symbols_for_ids(names: Sequence[str]) -> list[str]:
    """For Ensembl, UniProt and Entrez ids. The table is only read if some names look like those."""
    some = spread(names)
    if sum(name.isdecimal() for name in some) > len(some) / 2:
        known = symbol_by("entrez") if _are_entrez(names) else {}
        return [known.get(name, "") for name in names]
    if any(name.startswith("ENSG") for name in some):
        return [_of_ensembl(name) for name in names]
    accessions = [name for name in some if _UNIPROT.match(name) or _FASTA.match(name)]
    if len(accessions) > len(some) / 2 and not _one_series(names):
        return [_of_proteins(name) for name in names]
    return [""] * len(names)


def symbols_for_symbols(names: Sequence[str]) -> list[str]:
    """For a list of current and older symbols. An older one does not count beside its current one."""
    some = spread(names)
    official = sum(name in symbol_by("symbol") or name in symbol_by("previous_symbols") for name in some)
    if official < _KNOWN_SHARE * len(some) or _one_series(names):
        return [""] * len(names)
    symbols = [_of_symbol(name) for name in names]
    present = set(names)
    return [
        "" if symbol != name and symbol in present else symbol
        for name, symbol in zip(names, symbols, strict=True)
    ]


def genes_of(names: Sequence[str], annotated: Sequence[str]) -> list[str]:
    """A key that is the same for features of one gene. `annotated` are their symbols, or empty."""
    by_id, by_symbol = symbols_for_ids(names), symbols_for_symbols(names)
    genes = []
    for name, given, of_id, of_symbol in zip(
        names, annotated or [""] * len(names), by_id, by_symbol, strict=True
    ):
        if _SITE.match(name):
            genes.append("")
        elif of_id and name.startswith("ENSG"):
            genes.append(of_id)
        else:
            genes.append(_of_annotation(given) or of_id or of_symbol or _of_two_names(name) or _as_is(name))
    return genes


def _of_symbol(name: str) -> str:
    for column in ("symbol", "previous_symbols", "alias_symbols"):
        if (symbol := symbol_by(column).get(name)) is not None:
            return symbol
    return ""


def _of_annotation(cell: str) -> str:
    """A probe of several genes keeps their list, which only another probe of just those genes has."""
    if cell.lower() in _NO_SYMBOL or cell.isdecimal():
        return ""
    listed = {_of_symbol(name) or _as_is(name) for name in re.split(r"\s*(?:///|[;,])\s*", cell) if name}
    return "" if "" in listed else " /// ".join(sorted(listed))


def _as_is(name: str) -> str:
    """A name that the table lacks, such as a mouse gene's, still equals itself."""
    if match := _ENSEMBL.fullmatch(name):
        return match[1]
    known = any(name in symbol_by(column) for column in ("symbol", "previous_symbols", "alias_symbols"))
    return "" if known else name


def _of_ensembl(name: str) -> str:
    match = _ENSEMBL.fullmatch(name.partition("|")[0])
    return symbol_by("ensembl").get(match[1], "") if match else ""


def _of_proteins(group: str) -> str:
    """The table has reviewed entries only, so the others in a protein group say nothing."""
    matches = (_UNIPROT.fullmatch(name.strip()) for name in _FASTA.sub(r"\1", group).split(";"))
    symbols = {symbol_by("uniprot").get(match[1]) for match in matches if match} - {None}
    return symbols.pop() or "" if len(symbols) == 1 else ""


def _of_two_names(name: str) -> str:
    """A symbol with an id, which must name the same gene."""
    if not (match := _TWO_NAMES.fullmatch(name)):
        return ""
    first, second = filter(None, match.groups())
    for symbol, other in ((first, second), (second, first)):
        gene = symbol_by("entrez").get(other) or _of_ensembl(other)
        if gene and gene == _of_symbol(symbol):
            return gene
    return ""


def _one_series(names: Sequence[str]) -> bool:
    """F2, F3... or P00001, P00002... are made up, although some are also genes or proteins."""
    some = spread(names)
    if len({name.rstrip("0123456789") for name in some}) > 1:
        return False
    numbers = [int(digits[0]) for name in names if (digits := re.search(r"\d{1,18}$", name))]
    return len(numbers) > 1 and max(numbers) - min(numbers) < 20 * len(numbers)


def _are_entrez(names: Sequence[str]) -> bool:
    """Whether the numbers hit the table's ids far more often than their neighbours do.

    Most small numbers are some gene's id, so the share of hits alone would let row numbers pass.
    """
    numbers = np.unique([int(name) for name in names if name.isdecimal() and len(name) < 12])
    if len(numbers) < 2 or numbers[-1] - numbers[0] < 1.25 * len(numbers):
        return False
    ids = np.sort([int(entry) for entry in symbol_by("entrez")])
    hit = np.isin(numbers, ids)
    near = np.searchsorted(ids, numbers + _NEIGHBOURS, "right") - np.searchsorted(ids, numbers - _NEIGHBOURS)
    chance = ((near - hit) / (2 * _NEIGHBOURS)).clip(0.01, 0.99)
    evidence = max(
        np.log(np.where(hit, share / chance, (1 - share) / (1 - chance))).sum() for share in (0.7, 0.98)
    )
    return bool(hit.mean() > 0.5 and evidence > np.log(_ENTREZ_ODDS))
