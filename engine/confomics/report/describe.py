"""The reports that the window, the PDF and the spreadsheet draw."""

from confomics.analysis.results import Run
from confomics.findings import counted, percent
from confomics.report.comparison import describe_comparisons
from confomics.report.coverage import coverage_section
from confomics.report.document import Report
from confomics.report.features import features_section
from confomics.report.methods import data_section, methods_section
from confomics.report.reading import Reading
from confomics.report.samples import samples_section
from confomics.report.shift import shift_section
from confomics.report.side_by_side import describe_side_by_side
from confomics.report.summary import summary_section

__all__ = ["describe", "describe_comparisons", "describe_reading", "describe_side_by_side"]

_TITLES = {
    "analysis": "Predicting “{}”",
    "prediction": "Predictions of “{}” for new samples",
    "recalibration": "“{}” recalibrated at a new site",
}


def describe(run: Run, level: float | None = None) -> Report:
    """At the level chosen before the run, unless another is given."""
    return describe_reading(Reading(run, level))


def describe_reading(reading: Reading) -> Report:
    run = reading.run
    facts = (
        run.dataset_name,
        counted(sum(each.size for each in reading.evaluations), "sample"),
        counted(run.counts.features, "feature"),
        f"{percent(reading.level)} level",
        run.created[:10],
    )
    sections = (
        summary_section(reading),
        data_section(run),
        coverage_section(reading),
        features_section(run),
        shift_section(reading),
        samples_section(reading),
        methods_section(reading),
    )
    return Report(_TITLES[run.kind].format(run.spec.outcome), " · ".join(filter(None, facts)), sections)
