"""The few figures by which ways of answering are compared, as a table."""

from collections.abc import Sequence

from confomics.report.document import Table, table_of
from confomics.report.kinds.view import Measure, View


def measures(view: View) -> list[Measure]:
    listed = [measure for measure in view.measures() if measure.tabled]
    return [Measure("Coverage", "share", view.coverage.value), *listed, *view.plain_measures()]


def measures_table(
    title: str, heading: str, named: Sequence[tuple[str, View]], notes: Sequence[str] = ()
) -> Table:
    """The views are all of one kind of outcome."""
    rows = [(f"{name} *" if view.coverage.by_construction else name, measures(view)) for name, view in named]
    fixed = any(view.coverage.by_construction for _, view in named)
    return table_of(
        title,
        [(heading, "text"), *((measure.label, measure.format) for measure in rows[0][1])],
        [(name, *(measure.value for measure in figures)) for name, figures in rows],
        [
            "* The coverage, and so the errors, are by construction: no test of the model." if fixed else "",
            *notes,
        ],
    )
