"""GEO's series matrix, DataSet and platform files: notes on the samples, then a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from confomics.data.dataset import Columns
from confomics.data.readers.cells import cells_of, extent
from confomics.data.readers.format import Format, TextReader
from confomics.data.readers.geo_family import cut_off, read_family
from confomics.data.readers.geo_samples import Notes, is_wanted, sample_columns
from confomics.data.readers.source import Line
from confomics.findings import Refusal

PLATFORM = "GEO platform annotation"

_START = re.compile(r'"?(?:!Series_|!Sample_|\^(?:DATABASE|DATASET|Annotation|PLATFORM|SERIES|SAMPLE))', re.I)
_TABLE_BEGIN = re.compile(r'"?!(series_matrix|dataset|platform)_table_begin', re.I)


def read_geo(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    notes: list[str] = []
    separator, in_note = "\t", False
    for number, line in lines:
        if begin := _TABLE_BEGIN.match(line):
            break
        if line.startswith(("^SERIES", "^SAMPLE")):
            return read_family(chain([(number, line)], lines), name)
        if in_note and not line.lstrip('"').startswith(("!", "^", "#")):  # A line break in a field.
            notes[-1] += f" {line}" if line else ""
        elif in_note := line.lstrip('"').startswith(("!Sample_", "!subset_", "^SUBSET")):
            notes.append(line)
            if line.startswith(("!Sample_title,", "!Sample_title;")):  # Saved again by a spreadsheet.
                separator = line[len("!Sample_title")]
    else:
        raise cut_off(name)
    table, kind = _until_end(lines, name), begin[1].lower()
    if kind == "platform":
        return Format(PLATFORM, "\t", header_first=True, id_column=0), table
    series = kind == "series_matrix"
    samples, annotations = _series_notes(notes, separator, name) if series else _subsets(notes)
    return Format(
        "GEO series matrix" if series else "GEO DataSet",
        separator,
        "samples-in-columns",
        header_first=True,
        id_column=0,
        text_columns=1 if series else 2,
        samples=samples,
        annotations=annotations,
    ), table


def _until_end(lines: Iterator[Line], name: str) -> Iterator[Line]:
    for number, line in lines:
        if line.startswith(("!", '"!')) and "_table_end" in line:
            for _ in lines:  # A packed file's checksum is only tested at its end.
                pass
            return
        yield number, line
    raise cut_off(name)


def _series_notes(notes: list[str], separator: str, name: str) -> tuple[tuple[str, ...], Columns]:
    rows = [cells_of(line, separator) for line in notes]
    samples = next((row[1 : extent(row)] for row in rows if row[0] == "!Sample_geo_accession"), [])
    wanted: Notes = []
    for heading, *cells in rows:
        heading = heading.removeprefix("!Sample_")
        if not is_wanted(heading):
            continue
        if samples and (len(cells) < len(samples) or extent(cells) > len(samples)):
            raise Refusal(
                "ragged",
                f"In “{name}”, the line !Sample_{heading} does not have one entry for each sample.",
                "Download the file again.",
            )
        wanted.append((heading, cells[: len(samples)]))
    return tuple(samples), sample_columns(wanted, len(samples))


def _subsets(notes: list[str]) -> tuple[tuple[str, ...], Columns]:
    subsets: list[dict[str, str]] = [{}]
    for line in notes:
        if line.startswith("^"):
            subsets.append({})
        field, _, value = line.partition("=")
        subsets[-1][field.strip()] = value.strip()
    traits: dict[str, dict[str, str]] = defaultdict(dict)
    for subset in subsets:
        for sample in filter(None, subset.get("!subset_sample_id", "").split(",")):
            traits[subset.get("!subset_type", "subset")][sample.strip()] = subset.get(
                "!subset_description", ""
            )
    samples = tuple(dict.fromkeys(sample for values in traits.values() for sample in values))
    return samples, {trait: tuple(values.get(s, "") for s in samples) for trait, values in traits.items()}


GEO = TextReader(lambda first: _START.match(first[0]), read_geo)
