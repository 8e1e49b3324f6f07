"""How the model's features were found in the samples' file."""

from collections import Counter

from confomics.findings import counted
from confomics.report.document import Column, Paragraph, Section, Table, table_from, table_of
from confomics.report.export.records import Record
from confomics.report.reading import Reading
from confomics.report.remembering import remembered
from confomics.results.matches import LACKING, Matches
from confomics.results.runs import Run

_PRINTED = 40


def matching_section(reading: Reading) -> Section | None:
    return _section(reading.original)


def matching_record(reading: Reading) -> Record:
    return {"matched": _counts(matches)} if (matches := reading.run.matches) else {}


@remembered
def _section(run: Run) -> Section | None:
    if (matches := run.matches) is None:
        return None
    counts, total = _counts(matches), matches.by_name + len(matches.features)
    lacking = counts.get(LACKING, 0)
    lead = f"The samples have {total - lacking:,} of the model's {counted(total, 'feature')}."
    if lacking and run.kind != "recalibration" and (shown := run.features[:20]):
        absent = set(matches.features[len(matches.features) - lacking :])
        lost = sum(use.name in absent for use in shown)
        lead += f" Of the {len(shown)} that it leans on most, they lack {lost or 'none'}."
    overview = table_of(
        "How the features were found",
        [("Found", "text"), ("Features", "count"), ("Share", "share")],
        [(way[0].upper() + way[1:], count, count / total) for way, count in counts.items()],
        [
            "Where several probes measure one gene, each sample gets the mean of its own values."
            if any(", " in names for names in matches.sources)
            else "",
            "A name that could mean several genes is never matched."
            if len(matches.features) > lacking
            else "",
        ],
    )
    return Section(
        "matching", "Features matched", (Paragraph(lead), overview), (_listed(matches),), tab="Shift"
    )


def _counts(matches: Matches) -> dict[str, int]:
    return ({"by name": matches.by_name} if matches.by_name else {}) | Counter(matches.ways)


def _listed(matches: Matches) -> Table:
    printed = len(matches.features) <= _PRINTED
    columns = {
        "Feature of the model": matches.features,
        "Symbol": matches.symbols,
        "In the file": matches.sources,
        "Found": matches.ways,
    }
    return table_from(
        "Features that were not found by name",
        [Column(name, texts, printed=printed) for name, texts in columns.items() if any(texts)],
    )
