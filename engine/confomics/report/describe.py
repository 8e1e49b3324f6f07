"""A run's report, which the window, the PDF and the spreadsheet draw."""

from collections.abc import Callable

from confomics.findings import counted
from confomics.report.document import Report, Section
from confomics.report.reading import Reading
from confomics.report.sections.blocks import blocks_section
from confomics.report.sections.coverage import coverage_section
from confomics.report.sections.features import features_section
from confomics.report.sections.matching import matching_section
from confomics.report.sections.methods import methods_section
from confomics.report.sections.panel import panel_section
from confomics.report.sections.patients import patients_section
from confomics.report.sections.performance import performance_section
from confomics.report.sections.samples import samples_section
from confomics.report.sections.shift import shift_section
from confomics.report.sections.sites import sites_section
from confomics.report.sections.summary import summary_section
from confomics.report.sections.worth import added_value_section, learning_curve_section
from confomics.results.runs import Run

# In the order of the PDF. One that has nothing to say of a run gives None.
SECTIONS: list[Callable[[Reading], Section | None]] = [
    summary_section,
    patients_section,
    performance_section,
    added_value_section,
    blocks_section,
    learning_curve_section,
    sites_section,
    coverage_section,
    panel_section,
    features_section,
    shift_section,
    matching_section,
    samples_section,
    methods_section,
]

_TITLES = {
    "analysis": "Predicting “{}”",
    "prediction": "Predictions of “{}” for new samples",
    "recalibration": "“{}” adopted at a new site",
}


def describe(run: Run, level: float | None = None) -> Report:
    """At the level chosen before the run, unless another is given."""
    return describe_reading(Reading(run, level))


def describe_reading(reading: Reading) -> Report:
    run = reading.run
    facts = (
        run.provenance.dataset_name,
        counted(sum(view.size for view in reading.views), "sample"),
        counted(run.counts.features, "feature"),
        reading.leading.level_words.removeprefix("the "),
        run.provenance.created[:10],
    )
    sections = tuple(filter(None, (make(reading) for make in SECTIONS)))
    return Report(_TITLES[run.kind].format(run.spec.subject), " · ".join(filter(None, facts)), sections)
