"""What an adoption changed for the local samples, and what more labels would give."""

from confomics.findings import counted
from confomics.planning.local_labels import label_goals
from confomics.report.document import Block, Heading, Notice, Paragraph, Table, share, table_of
from confomics.report.measures import measures_table
from confomics.report.reading import Reading
from confomics.report.shares import coverage_figure, overall_and_classes


def before_and_after_table(reading: Reading) -> Table:
    assert reading.before
    withheld = reading.before.count("withheld")
    return measures_table(
        "Before and after the adoption",
        "Model",
        [("Before", reading.before), ("After", reading.views[0])],
        [
            f"Before: the model as it came. It withheld {counted(withheld, 'sample')}, ruling nothing out."
            if withheld
            else "",
            "After: no sample aligns or calibrates the model that answers it.",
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
        Heading("What the adoption changed"),
        Paragraph(
            f"As it came, the model covered {share(before.coverage.value)} of the local samples and sent "
            f"{int(before.referred.sum()):,} of {before.size:,} to an expert. Adopted, it sends "
            f"{int(after.referred.sum()):,}.",
            "lead",
        ),
        Paragraph(reading.run.plan.reason),
        coverage_figure("Coverage before and after", paired, reading.level),
        _goals_table(reading),
    ]


def _goals_table(reading: Reading) -> Table:
    spec, counts = reading.run.spec, reading.run.counts
    return table_of(
        "How many local labels, for what",
        [("Labelled patients", "count"), ("Give", "text"), ("Here", "text")],
        [
            (
                one.patients,
                f"{one.goal}. {one.note}",
                "Reached" if counts.patients >= one.patients else f"{one.patients - counts.patients:,} more",
            )
            for one in label_goals(spec, counts.class_patients)
        ],
    )


def recalibration_verdict(reading: Reading) -> Notice:
    view = reading.views[0]
    if not reading.claim(view).guaranteed:
        text = "The Summary says which condition is not met. Local calibration cannot make up for it."
        return Notice("warning", "Verdict: adopted, without a guarantee", text)
    text = (
        "The new model judges novelty against this site, and answers each later sample by itself. Next step: "
        "use it for this site's samples, and add their outcomes to its history as they become known."
    )
    if view.referred.mean() > 0.5:
        text = (
            "The guarantee holds, but most samples need an expert. Next step: label more local samples, or "
            "lower the level."
        )
    return Notice("info", "Verdict: adopted for this site", text)
