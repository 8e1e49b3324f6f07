"""Instruments' files whose table lies among other sections, or has headings on several lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from confomics.data.readers.cells import cells_of
from confomics.data.readers.format import Format, TextReader, as_line
from confomics.data.readers.source import Line
from confomics.data.readers.vendor_table import LUMINEX_QUANTITIES
from confomics.findings import Refusal

_SECTION = re.compile(r'"?\[[A-Z][\w ]+\]"?[\s,;]*$')
_LANE = ("CartridgeID", "Date", "GeneRLF", "FovCount", "FovCounted", "BindingDensity")


def _cut_off(name: str, what: str) -> Refusal:
    return Refusal(
        "cut-off", f"“{name}” is {what} that ends before its table does.", "Export or copy it again."
    )


def _starts(word: str, line: str) -> bool:
    return line.lstrip('" ').startswith(word)


def _separator_after(word: str, line: str) -> str:
    return next((mark for mark in line.partition(word)[2][:2] if mark in ",;"), "\t")


def _read_adat(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    """The reagents' descriptions are over the values, each named in the empty column before them."""
    begin = next((line for _, line in lines if _starts("^TABLE_BEGIN", line)), "")
    above: list[tuple[int, list[str]]] = []
    separator = _separator_after("^TABLE_BEGIN", begin)
    for number, line in lines:
        cells = cells_of(line, separator)
        if not cells[0]:
            above += [(number, cells)] * any(cells)
            continue
        gap = next((row.index("SeqId") for _, row in above if "SeqId" in row), None)
        if gap is None:
            break
        ids = next(row for _, row in above if "SeqId" in row)
        described = [(at, as_line([*row[gap : gap + 1], *[""] * gap, *row[gap + 1 :]])) for at, row in above]
        header = as_line([*cells[:gap], *[""] * (gap + 1 - len(cells[:gap])), *ids[gap + 1 :]])
        rest = (
            lines if separator == "\t" else ((at, as_line(cells_of(text, separator))) for at, text in lines)
        )
        return Format("ADAT", "\t", header_line=number), chain(described, [(number, header)], rest)
    raise _cut_off(name, "a SomaScan ADAT file")


def _read_rcc(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    notes = [line for _, line in takewhile(lambda line: not _starts("<Code_Summary>", line[1]), lines)]
    table: list[Line] = []
    for number, line in lines:
        if _starts("</Code_Summary>", line):
            pairs = (re.split(r'"?[,;\t]"?', note.strip('" '))[:2] for note in notes)
            facts = {pair[0]: pair[-1] for pair in pairs if pair[0] in _LANE and len(pair) == 2}
            return Format("RCC", facts=facts), _plex_sets_apart(table, name)
        table.append((number, line))
    raise _cut_off(name, "a NanoString RCC file")


def _plex_sets_apart(table: list[Line], name: str) -> Iterator[Line]:
    """A PlexSet lane pools up to eight samples, whose probes are of the classes Endogenous1s to 8s."""
    separator = _separator_after("CodeClass", table[0][1]) if table else ","
    probes: dict[tuple[str, ...], tuple[int, dict[str, str]]] = {}
    for number, line in table[1:]:
        cells = cells_of(line, separator)
        if len(cells) > 3 and (plex := re.fullmatch(r"(\D+)([1-8])s", cells[0])):
            probes.setdefault((plex[1], *cells[1:3]), (number, {}))[1][plex[2]] = cells[3]
    if not probes:
        return iter(table)
    sets = sorted({plex for _, counts in probes.values() for plex in counts})
    lane = re.sub(r"(?i)\.rcc(?:\.gz)?$", "", name)
    header = as_line(["CodeClass", "Name", "Accession", *(f"{lane} set {plex}" for plex in sets)])
    rows = (
        (number, as_line([*probe, *(counts.get(plex, "") for plex in sets)]))
        for probe, (number, counts) in probes.items()
    )
    return chain([(table[0][0], header)], rows)


def _olink_rows(first: Sequence[str]) -> int | None:
    """The line with the assays' Olink ids, under the one with their names."""
    named = any(_starts("Assay", line) for line in first[:12])
    return next(
        (at for at, line in enumerate(first[:14]) if named and re.match(r'"?Olink ?ID"?[,;\t]"?OID', line)),
        None,
    )


def _read_olink(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    """The columns of plates and warnings have no Olink id, so the row of assays names them."""
    top: list[Line] = []
    while _olink_rows([line for _, line in top]) is None:
        top.append(next(lines))
    *above, (number, last) = top
    separator = _separator_after("ID", last)
    rows = {cells[0]: cells for _, line in above if (cells := cells_of(line, separator))}
    ids = cells_of(last, separator)
    assays, panels = rows.get("Assay", []), rows.get("Panel", [])
    ids += [""] * (len(assays) - len(ids))
    for at, assay in enumerate(assays):
        if not ids[at]:
            ids[at] = f"{assay} ({panels[at]})" if assays.count(assay) > 1 and at < len(panels) else assay
    header = as_line(["SampleID", *ids[1:]]).replace("\t", separator)
    return Format("text", separator, header_line=number), chain(above, [(number, header)], lines)


def _read_results(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    """Applied Biosystems' software writes the plate's setup and every curve before the results."""
    notes: list[Line] = []
    for number, line in lines:
        if _starts("[Results]", line):
            table = list(takewhile(lambda line: not _SECTION.match(line[1]), lines))
            return Format("text", max("\t,;", key="".join(text for _, text in table[:1]).count)), chain(
                notes, table
            )
        if "Endogenous Control" in line[:40]:
            notes.append((number, line))
    raise Refusal(
        "no-measurements",
        f"“{name}” is a qPCR export without its results.",
        "Export it again with “Results” ticked.",
    )


def _read_luminex(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    """xPONENT writes a table of wells by analytes for each kind of number, one under the other."""
    separator, kind = _separator_after("Program", next(lines)[1]), ""
    analytes: list[str] = []
    wells: dict[tuple[str, ...], tuple[int, dict[str, str]]] = {}
    for number, line in lines:
        first, *cells = cells_of(line, separator) or [""]
        if first == "DataType:":
            kind, analytes = "".join(cells), []
        elif first == "Location" and kind in LUMINEX_QUANTITIES:
            analytes = list(takewhile(lambda title: title not in ("Total Events", ""), cells[1:]))
        elif first:
            for analyte, cell in zip(analytes, cells[1:], strict=False):
                wells.setdefault((first, cells[0], analyte), (number, {}))[1][kind] = cell
    if not wells:
        raise _cut_off(name, "a Luminex export")
    kinds = list(next(iter(wells.values()))[1])
    rows = (
        (number, as_line([*well, *(values.get(kind, "") for kind in kinds)]))
        for well, (number, values) in wells.items()
    )
    return Format("xPONENT", "\t"), chain([(1, as_line(["Location", "Sample", "Analyte", *kinds]))], rows)


def _headed(first_line: str, *headings: str) -> TextReader:
    """For a program that writes no header. In `first_line`, a tab stands for any separator."""
    pattern = re.compile(first_line.replace("\t", "([,;\t])"))

    def read(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
        first = next(lines)
        separator = pattern.split(first[1].replace('"', ""))[1]
        return Format("text", separator, header_first=True), chain(
            [(0, separator.join(headings)), first], lines
        )

    return TextReader(lambda first: pattern.fullmatch(first[0][:300].replace('"', "")), read)


INSTRUMENT_FILES = (
    TextReader(lambda first: any(_starts("^HEADER", line) for line in first[:3]), _read_adat),
    TextReader(lambda first: _starts("<Header>", first[0]), _read_rcc),
    TextReader(lambda first: _starts("Program", first[0]) and "xPONENT" in first[0], _read_luminex),
    TextReader(lambda first: _olink_rows(first) is not None, _read_olink),
    TextReader(
        lambda first: _starts("* ", first[0]) and any(map(_SECTION.match, first[:100])), _read_results
    ),
    _headed(
        "N_unmapped\t[0-9]+\t[0-9]+\t[0-9]+", "gene_id", "unstranded", "stranded_first", "stranded_second"
    ),
    _headed(
        " *[0-9.]+\t[0-9]+\t[0-9]+\t[URDKPCOFGS-][0-9]?\t[0-9]+\t *[A-Za-z][^\\t]*",
        *("percent", "reads of the clade", "reads of its own", "rank", "taxid", "taxon"),
    ),
)
