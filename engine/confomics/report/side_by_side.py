"""Several runs compared, each at the level that was chosen before it ran."""

from collections.abc import Sequence

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Run
from confomics.findings import counted, percent
from confomics.report.document import (
    Axis,
    Block,
    Dash,
    Figure,
    Line,
    Notice,
    Paragraph,
    Report,
    Section,
    text_table,
)
from confomics.report.levels import LEVEL_AXIS, curves_of, width_axis
from confomics.report.methods import settings_rows
from confomics.report.plain_model import measures_table
from confomics.report.reading import Reading
from confomics.report.shares import coverage_figure
from confomics.report.summary import NO_BETTER, NOT_VALIDATED, is_useless

_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")
_RUNS_TO_A_TABLE = 4


def describe_side_by_side(named_runs: Sequence[tuple[str, Run]]) -> Report:
    named = [(name, Reading(run)) for name, run in named_runs]
    judged = [
        (f"{name}, new samples" if at else name, each)
        for name, reading in named
        for at, each in enumerate(reading.evaluations)
        if not at or each.cohort.name == "new"
    ]
    results = _cautions(named)
    for task, title in (("classes", "Classes"), ("number", "Numbers")):
        if alike := [(name, each) for name, each in judged if each.run.plan.task == task]:
            results += _results(title if len(alike) < len(judged) else "Results", alike)
    sections = (
        Section("results", "Results", tuple(results)),
        Section("settings", "Settings", _settings(named)),
    )
    return Report("Analyses side by side", counted(len(named), "analysis", "analyses"), sections)


def _cautions(named: list[tuple[str, Reading]]) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            "Compare how much each analysis rules out, not its coverage. The best of several tried on one "
            "cohort looks better than it is, and choosing by these results is not covered by any "
            "guarantee: confirm the choice on new samples."
        )
    ]
    runs = [reading.run for _, reading in named]
    unlike: dict[str, set[object]] = {
        "levels": {run.spec.confidence for run in runs},
        "outcomes": {(run.spec.outcome, run.plan.classes) for run in runs},
        "samples": {run.cohorts[0].samples for run in runs},
    }
    if differing := [what for what, values in unlike.items() if len(values) > 1]:
        text = (
            f"These analyses have different {' and '.join(differing)}, so their figures differ for that "
            "reason too."
        )
        blocks.append(Notice("warning", "Not like for like", text))
    for name, reading in named:
        faults = [f"The model is {NO_BETTER}."] * is_useless(reading) + [f"{NOT_VALIDATED}."] * bool(
            reading.shifted
        )
        faults += [claim.text for claim in reading.claims if not claim.guaranteed and not reading.shifted]
        if faults:
            blocks.append(Notice("warning", name, " ".join(faults)))
    return blocks


def _results(title: str, judged: list[tuple[str, Evaluation]]) -> list[Block]:
    levels = {each.level for _, each in judged}
    level = next(iter(levels)) if len(levels) == 1 else None
    named = [(name if level else f"{name} ({percent(each.level)})", each) for name, each in judged]
    blocks: list[Block] = [
        measures_table(f"{title} at {percent(level)}" if level else title, "Analysis", named, [])
    ]
    if checked := [(name, each.coverage) for name, each in named if each.has_truth]:
        blocks.append(coverage_figure("Coverage", checked, level))
    classes = judged[0][1].answers.regions is not None
    lines = []
    for at, (name, each) in enumerate(judged):
        curves = curves_of(each)
        cost = curves.referred / each.size if classes else np.asarray(curves.width)
        lines.append(Line(curves.levels, cost, at, name, _DASHES[at % len(_DASHES)]))
    up = Axis("Need an expert", "share") if classes else width_axis([each for _, each in judged])
    return [*blocks, Figure("The cost at each level", LEVEL_AXIS, up, tuple(lines), "Lower is better.")]


def _settings(named: list[tuple[str, Reading]]) -> tuple[Block, ...]:
    settings = [
        {"Data": reading.run.dataset_name, **dict(settings_rows(reading.run, automatic=""))}
        for _, reading in named
    ]
    rows = [
        [key, *(each.get(key, "–") for each in settings)] for key in {k: 0 for each in settings for k in each}
    ]
    differing = [row for row in rows if len(set(row[1:])) > 1]
    shared = [row[:2] for row in rows if len(set(row[1:])) == 1]
    blocks: list[Block] = []
    for start in range(0, len(named) if differing else 0, _RUNS_TO_A_TABLE):
        part = slice(start + 1, start + 1 + _RUNS_TO_A_TABLE)
        header = ["Setting", *[name for name, _ in named][start : start + _RUNS_TO_A_TABLE]]
        title = "Where they differ" + ", continued" * bool(start)
        blocks.append(text_table(title, header, [[row[0], *row[part]] for row in differing]))
    return (*blocks, text_table("What they share", ["Setting", "Value"], shared)) if shared else tuple(blocks)
