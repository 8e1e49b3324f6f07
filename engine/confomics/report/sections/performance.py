"""The Performance section: how good a test the answers make, for each cohort with known outcomes."""

from confomics.report.document import Block, Heading, Section, p_phrase
from confomics.report.measures import measures_table
from confomics.report.reading import Reading
from confomics.results.runs import Analysis


def performance_section(reading: Reading) -> Section | None:
    views = [view for view in reading.views if view.has_truth]
    if not views:
        return None
    blocks: list[Block] = []
    for view in views:
        blocks += [Heading(view.title)] if len(views) > 1 else []
        blocks += view.plain_blocks()
    return Section("performance", "Performance", (*blocks, *_baseline(reading)))


def _baseline(reading: Reading) -> list[Block]:
    if not isinstance(reading.run, Analysis) or not reading.baseline:
        return []
    compared = reading.run.baseline
    verdicts = {
        "useful": "beats",
        "weak": "beats, but by too little to use,",
        "not shown": "is not shown to beat",
    }
    note = (
        f"The plain model {verdicts[compared.verdict]} the one with no features "
        f"({p_phrase(compared.p_value)}). Even that one reaches the level, by ruling little out: coverage "
        "alone does not show that a model is useful."
    )
    named = [("With the features", reading.views[0]), ("With no features", reading.baseline)]
    return [measures_table("With and without the features", "Model", named, [note])]
