"""Columns of text, with missing values and numbers spelled one way."""

from collections.abc import Iterable, Mapping, Sequence

from confomics.data.dataset import Columns
from confomics.data.options import FileOptions
from confomics.data.readers import names
from confomics.data.readers.numbers import (
    DASHES,
    MISSING,
    MISSING_NUMBER,
    NumberStyle,
    guess_style,
    looks_numeric,
)
from confomics.findings import Finding


def tidy(
    columns: Mapping[str, Sequence[str]], file: str, separator: str, options: FileOptions
) -> tuple[Columns, list[Finding]]:
    missing = MISSING | {spelling.strip().lower() for spelling in options.missing}
    distinct = {name: {cell for cell in cells} for name, cells in columns.items()}  # noqa: C416
    numeric = {name for name, cells in distinct.items() if _is_numeric(cells, missing)}
    whole_file = guess_style((cell for name in numeric for cell in list(distinct[name])[:200]), separator)
    tidied, findings = {}, []
    for name, cells in columns.items():
        gaps = missing | _other_gaps(distinct[name], name in numeric)
        spelling = {cell: "" for cell in distinct[name] if cell.lower() in gaps}
        odd = [
            cell for cell in distinct[name] if name in numeric and not cell.isdigit() and cell not in spelling
        ]
        if odd and not names.is_id_heading(name):
            style = (
                NumberStyle(options.decimal, True) if options.decimal else guess_style(odd[:5000], separator)
            )
            style = whole_file if isinstance(style, str) else style
            if isinstance(style, str):
                findings.append(_ambiguous(file, name, style))
            else:
                spelling |= {cell: style.plain(cell) or cell for cell in odd if not cell.endswith("%")}
        tidied[name] = tuple(spelling.get(cell, cell) for cell in cells)
    return tidied, findings


def _is_numeric(cells: Iterable[str], missing: frozenset[str]) -> bool:
    numbers = 0
    for cell in cells:
        if looks_numeric(cell):
            numbers += 1
        elif cell.lower() not in missing and cell.lower() not in MISSING_NUMBER:
            return False
    return numbers > 0


def _other_gaps(cells: set[str], numeric: bool) -> frozenset[str]:
    """`None` beside doses of 1 and 2 may be a class, and so is `-` beside `+`."""
    if numeric and len(cells) > 10:
        return MISSING_NUMBER
    signs = any(cell.endswith("+") or cell.lower().startswith("pos") for cell in cells)
    return frozenset() if signs or len(cells - DASHES - {""}) < 2 else DASHES


def _ambiguous(file: str, column: str, example: str) -> Finding:
    return Finding(
        "which-decimal",
        "warning",
        f"In “{file}”, “{example}” could have a decimal mark or a mark between thousands, "
        f"so the column “{column}” is kept as it was typed.",
        "To use it as a number, choose the decimal mark.",
        ("decimal",),
    )
