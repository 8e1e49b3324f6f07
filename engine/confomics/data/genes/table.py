"""The bundled table of the HUGO Gene Nomenclature Committee. CREDIT.txt has its date and licence."""

import gzip
from functools import cache
from importlib.resources import files


@cache
def _columns() -> dict[str, list[str]]:
    text = gzip.decompress(files(__package__).joinpath("hgnc.tsv.gz").read_bytes()).decode()
    headings = text[: text.index("\n")].split("\t")
    cells = text.removesuffix("\n").replace("\n", "\t").split("\t")
    return {name: cells[len(headings) + at :: len(headings)] for at, name in enumerate(headings)}


@cache
def symbol_by(column: str) -> dict[str, str]:
    """The current symbol for each entry of a column, or "" for an entry that several genes have."""
    symbols: dict[str, str] = {}
    for cell, symbol in zip(_columns()[column], _columns()["symbol"], strict=True):
        for entry in cell.split(", ") if cell else ():
            symbols[entry] = symbol if symbols.get(entry, symbol) == symbol else ""
    return symbols
