"""PLINK's .raw genotypes, and its codes for what is not known."""

import re
from collections.abc import Iterator
from itertools import chain

from confomics.data.dataset import Columns
from confomics.data.readers.format import Format, TextReader
from confomics.data.readers.source import Line

_HEADER = re.compile(r"#?FID\s+IID\s+PAT\s+MAT\s+SEX\s+PHENOTYPE\s")
_CODES = {"", "-9", "0", "1", "2"}


def _read(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    first = next(lines)
    separator = "\t" if "\t" in first[1] else " "
    return Format(
        "PLINK .raw", separator, "samples-in-rows", True, id_column=1, text_columns=6, missing=("-9",)
    ), chain([first], lines)


def without_unknowns(columns: Columns) -> Columns:
    """In PLINK's columns, 0 is an unknown parent or sex, and no phenotype beside 1 (control) and 2 (case)."""
    if not {"PAT", "MAT", "SEX"} <= columns.keys():
        return columns
    phenotypes = [
        name for name, cells in columns.items() if name.startswith("PHENO") and {"2"} <= set(cells) <= _CODES
    ]
    return columns | {
        name: tuple("" if cell in ("0", "-9") else cell for cell in columns[name])
        for name in ("PAT", "MAT", "SEX", *phenotypes)
    }


PLINK = TextReader(lambda first: _HEADER.match(first[0]), _read)
