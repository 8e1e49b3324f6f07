"""Several runs compared, each at the level that was chosen before it ran."""

from collections import defaultdict
from collections.abc import Sequence

from confomics.findings import counted, listing, percent
from confomics.report.document import (
    DASHES,
    NO_VALUE,
    Block,
    Figure,
    Line,
    Notice,
    Paragraph,
    Report,
    Section,
    text_table,
)
from confomics.report.kinds.view import View
from confomics.report.levels import LEVEL_AXIS
from confomics.report.measures import measures_table
from confomics.report.reading import Reading
from confomics.report.settings import settings_rows
from confomics.report.shares import coverage_figure
from confomics.report.state import state_notice, weakness_notices
from confomics.results.runs import Run

_RUNS_TO_A_TABLE, _CURVES_TO_A_FIGURE = 4, 6


def describe_side_by_side(named_runs: Sequence[tuple[str, Run]]) -> Report:
    named = [(name, Reading(run)) for name, run in named_runs]
    by_kind: dict[str, list[tuple[str, View]]] = defaultdict(list)
    for name, reading in named:
        by_kind[reading.run.plan.outcome.label].append((name, first := reading.views[0]))
        if reading.leading is not first:
            by_kind[reading.run.plan.outcome.label].append(
                (f"{name}, {reading.leading.title.lower()}", reading.leading)
            )
    results = _cautions(named)
    for label, alike in by_kind.items():
        results += _results(label if len(by_kind) > 1 else "Results", alike)
    sections = (
        Section("results", "Results", tuple(results)),
        Section("settings", "Settings", _settings(named)),
    )
    return Report("Analyses side by side", counted(len(named), "analysis", "analyses"), sections)


def _cautions(named: list[tuple[str, Reading]]) -> list[Block]:
    """One line for each cause, however many analyses share it."""
    advice = (
        "Compare how much each analysis rules out, not its coverage. The best of several tried on one "
        "cohort looks better than it is, and choosing by these results is not covered by any guarantee: "
        "confirm the choice on new samples."
    )
    runs = [reading.run for _, reading in named]
    unlike: dict[str, set[object]] = {
        "levels": {reading.leading.level_words for _, reading in named},
        "outcomes": {(run.spec.outcome, run.plan.classes) for run in runs},
        "samples": {run.cohorts[0].samples for run in runs},
    }
    lines = []
    if differing := [what for what, values in unlike.items() if len(values) > 1]:
        lines.append(f"Not like for like: these analyses have different {' and '.join(differing)}.")
    sharing: dict[str, list[str]] = defaultdict(list)
    for name, reading in named:
        state = state_notice(reading.claim(reading.leading), reading.leading.cohort.conditions)
        for notice in (*weakness_notices(reading), *([] if state.tone == "good" else [state])):
            sharing[notice.title].append(name)
    lines += [
        f"{cause}: {'all of them' if len(names) == len(named) > 1 else listing(names, 12)}."
        for cause, names in sharing.items()
    ]
    return [Paragraph(advice), *([Notice("warning", "Read with care", "\n".join(lines))] if lines else [])]


def _results(title: str, judged: list[tuple[str, View]]) -> list[Block]:
    first = judged[0][1]
    level = (
        first.level
        if all(view.level == first.level and not view.own_levels() for _, view in judged)
        else None
    )
    named = [(name if level else f"{name} ({view.level_words})", view) for name, view in judged]
    blocks: list[Block] = [
        measures_table(f"{title} at {percent(level)}" if level else title, "Analysis", named)
    ]
    if checked := [(name, view.coverage) for name, view in named if view.has_truth]:
        blocks.append(coverage_figure("Coverage", checked, level))
    axis = first.cost_axis([view for _, view in judged])
    for start in range(0, len(judged), _CURVES_TO_A_FIGURE):
        lines = tuple(
            Line(view.sweep.levels, view.sweep[view.cost], at, name, DASHES[at % len(DASHES)])
            for at, (name, view) in enumerate(judged[start : start + _CURVES_TO_A_FIGURE])
        )
        title = "The cost at each level, continued" if start else "The cost at each level"
        blocks.append(Figure(title, LEVEL_AXIS, axis, lines, "Lower is better."))
    return blocks


def _settings(named: list[tuple[str, Reading]]) -> tuple[Block, ...]:
    settings = [
        {"Data": reading.run.provenance.dataset_name, **dict(settings_rows(reading.run, automatic=""))}
        for _, reading in named
    ]
    keys = dict.fromkeys(key for each in settings for key in each)
    rows = [[key, *(each.get(key, NO_VALUE) for each in settings)] for key in keys]
    differing = [row for row in rows if len(set(row[1:])) > 1]
    shared = [row[:2] for row in rows if len(set(row[1:])) == 1]
    blocks: list[Block] = []
    for start in range(0, len(named) if differing else 0, _RUNS_TO_A_TABLE):
        part = slice(start + 1, start + 1 + _RUNS_TO_A_TABLE)
        header = ["Setting", *[name for name, _ in named][start : start + _RUNS_TO_A_TABLE]]
        title = "Where they differ, continued" if start else "Where they differ"
        blocks.append(text_table(title, header, [[row[0], *row[part]] for row in differing]))
    return (*blocks, text_table("What they share", ["Setting", "Value"], shared)) if shared else tuple(blocks)
