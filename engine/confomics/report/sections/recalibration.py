"""What a recalibration changed for the local samples."""

from confomics.findings import counted
from confomics.report.document import Block, Heading, Notice, Paragraph, Table, share
from confomics.report.measures import measures_table
from confomics.report.reading import Reading
from confomics.report.shares import coverage_figure, overall_and_classes


def before_and_after_table(reading: Reading) -> Table:
    assert reading.before
    withheld = reading.before.count("withheld")
    return measures_table(
        "Before and after the recalibration",
        "Model",
        [("Before", reading.before), ("After", reading.views[0])],
        [
            "After: each sample is answered with the calibration of the other local patients.",
            f"Before: {counted(withheld, 'sample')} withheld, for which nothing was ruled out."
            * bool(withheld),
        ],
    )


def before_and_after_blocks(reading: Reading) -> list[Block]:
    before, after = reading.before, reading.views[0]
    assert before
    earlier = dict(overall_and_classes(before))
    paired = [
        (f"{name}, {when}", figure)
        for name, later in overall_and_classes(after)
        for when, figure in (("before", earlier[name]), ("after", later))
    ]
    return [
        Heading("What the recalibration changed"),
        Paragraph(
            f"The parent model covered {share(before.coverage.value)} of the local samples and sent "
            f"{int(before.referred.sum()):,} to an expert. Recalibrated, it sends "
            f"{int(after.referred.sum()):,}.",
            "lead",
        ),
        before_and_after_table(reading),
        coverage_figure("Coverage before and after", paired, reading.level),
    ]


def recalibration_verdict(reading: Reading) -> Notice:
    text = (
        "The new model judges novelty against this site. Next step: use it for this site's samples, and "
        "check its coverage as their outcomes become known."
    )
    if reading.views[0].referred.mean() > 0.5:
        text = (
            "Most samples need an expert. Next step: label more local samples or lower the level; if the "
            "scale differs, refit the parent with within-sample ranks and recalibrate that."
        )
    return Notice("info", "Verdict: recalibrated for this site", text)
