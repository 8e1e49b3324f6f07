"""A GEO family file, which has a table for each sample, as the table of a series matrix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from confomics.arrays import Array
from confomics.data import limits
from confomics.data.readers import names
from confomics.data.readers.format import Format, as_line
from confomics.data.readers.geo_samples import Notes, is_wanted, sample_columns
from confomics.data.readers.source import Line
from confomics.findings import Refusal, listing

_ABOUT_PROBES = ("genesymbol", "symbol", "entrezgeneid")


@dataclass
class _Family:
    name: str
    samples: list[str] = field(default_factory=list)
    notes: list[dict[str, list[str]]] = field(default_factory=list)
    probes: dict[str, int] = field(default_factory=dict)
    values: dict[int, Array] = field(default_factory=dict)  # By sample: as typed, in the order of `probes`.
    about_probes: dict[str, dict[str, str]] = field(default_factory=dict)

    def read_platform(self, rows: Iterator[list[str]]) -> None:
        kept = {at: title for at, title in enumerate(next(rows, [])) if names.key(title) in _ABOUT_PROBES}
        for cells in rows:
            for at, title in kept.items():
                self.about_probes.setdefault(title, {})[cells[0]] = cells[at] if at < len(cells) else ""

    def read_sample(self, rows: Iterator[list[str]]) -> None:
        headings = [heading.upper() for heading in next(rows, [])]
        if "VALUE" not in headings or not self.samples:
            raise Refusal(
                "no-measurements",
                f"In “{self.name}”, a sample's table has no column VALUE.",
                "Use the series matrix file or the series' supplementary file.",
            )
        at = headings.index("VALUE")
        found = {cells[0]: cells[at][:40].encode() if at < len(cells) else b"" for cells in rows}
        places = [self.probes.setdefault(probe, len(self.probes)) for probe in found]
        typed = np.array(list(found.values()), "S")
        self.values[len(self.samples) - 1] = column = np.zeros(len(self.probes), typed.dtype)
        column[places] = typed
        size = len(self.probes) * len(self.values)
        limits.check_values(self.name, size)
        limits.check_memory(self.name, size * typed.itemsize)

    def lines(self) -> Iterator[str]:
        yield as_line(["ID_REF", *self.about_probes, *self.samples])
        width = max((column.itemsize for column in self.values.values()), default=1)
        table = np.zeros((len(self.probes), len(self.samples)), f"S{width}")
        while self.values:
            sample, column = self.values.popitem()
            table[: len(column), sample] = column
        for probe, row in zip(self.probes, table, strict=True):
            about = [cells.get(probe, "") for cells in self.about_probes.values()]
            yield as_line([probe, *about]) + "\t" + b"\t".join(row.tolist()).decode()


def read_family(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    family, announced = _Family(name), set()
    for _, line in lines:
        key, _, value = (piece.strip() for piece in line.partition("="))
        if key == "^SAMPLE":
            family.samples.append(value)
            family.notes.append({})
        elif key == "!Series_sample_id":
            announced.add(value)
        elif key.lower() == "!platform_table_begin":
            family.read_platform(_rows(lines, name))
        elif key.lower() == "!sample_table_begin":
            family.read_sample(_rows(lines, name))
        elif family.notes and key.startswith("!Sample_") and is_wanted(key := key.removeprefix("!Sample_")):
            family.notes[-1].setdefault(key, []).append(value)
    if not family.samples or announced.difference(family.samples):
        raise cut_off(name)
    platforms = list(dict.fromkeys(gpl for notes in family.notes for gpl in notes.get("platform_id", ())))
    if len(platforms) > 1 and family.probes:
        raise Refusal(
            "several-platforms",
            f"“{name}” holds samples from several platforms: {listing(platforms)}.",
            "Download the series matrix file of each platform, and add those with their annotations.",
        )
    most: Counter[str] = Counter()
    for notes in family.notes:
        most |= {key: len(values) for key, values in notes.items()}
    rows: Notes = [
        (key, ["".join(notes.get(key, [])[place : place + 1]) for notes in family.notes])
        for key, count in most.items()
        for place in range(count)
    ]
    return Format(
        "GEO family file",
        "\t",
        "samples-in-columns",
        header_first=True,
        id_column=0,
        text_columns=1 + len(family.about_probes),
        samples=tuple(family.samples),
        annotations=sample_columns(rows, len(family.samples)),
    ), enumerate(family.lines(), 1)


def _rows(lines: Iterator[Line], name: str) -> Iterator[list[str]]:
    for _, line in lines:
        if line.startswith("!") and "_table_end" in line:
            return
        if line:
            yield line.split("\t")
    raise cut_off(name)


def cut_off(name: str) -> Refusal:
    return Refusal(
        "cut-off",
        f"“{name}” is a GEO file that stops before the end of its table.",
        "Download it again; for a series, choose the “Series Matrix File”.",
    )
