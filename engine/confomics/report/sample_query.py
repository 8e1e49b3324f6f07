"""Sorting, searching and filtering the table of samples, as an order of its rows."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from confomics.arrays import Array, Bools, Ints
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress
from confomics.report.document import Column, Table
from confomics.report.evaluation import ANSWERS, cohort_title
from confomics.report.kinds.view import View
from confomics.report.reading import Reading
from confomics.report.remembering import remembered
from confomics.report.sections.samples import annotation_values
from confomics.results.runs import Run

_MOST_VALUES, _MOST_CHOICES = 30, 300
_DIGITS = re.compile(r"\d+")
_SORTED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Subset:
    """The samples of a cohort, of a true class, or with a value of an annotation."""

    label: str
    by: Literal["cohort", "truth", "region", "annotation"]
    value: str
    column: str = ""


@dataclass(frozen=True)
class Query:
    show: str = "all"  # A key of `answer_filters`.
    subset: Subset | None = None
    search: str = ""
    sort_column: int | None = None
    descending: bool = False


def answer_filters(reading: Reading) -> dict[str, str]:
    filters = {"all": "All answers", "expert": "Needs an expert"}
    if reading.evaluated:
        filters["wrong"] = "Wrong (truth missed)"
        filters |= {key: label for key, (label, _) in reading.evaluated.filters().items()}
    if reading.leading.pick_event:
        filters["picked"] = "Picked"
    kinds = reading.leading.answer_kinds
    return filters | {kind: "Single answer" if kind == "single" else ANSWERS[kind][0] for kind in kinds}


@remembered
def subsets(run: Run) -> list[Subset]:
    found = [Subset(cohort_title(run, c), "cohort", c.name) for c in run.cohorts if len(run.cohorts) > 1]
    if any(np.isfinite(cohort.truth).any() for cohort in run.cohorts):
        found += [Subset(f"True class: {name}", "truth", name) for name in run.plan.classes]
    found += [Subset(f"Region holds: {name}", "region", name) for name in run.plan.classes]
    for name in dict.fromkeys(name for cohort in run.cohorts for name in cohort.annotations):
        values = {value for cohort in run.cohorts for value in set(cohort.annotations.get(name, ()))}
        if name != run.spec.outcome and 1 < len(values) <= _MOST_VALUES and len(found) < _MOST_CHOICES:
            ordered = sorted(values, key=_natural)
            found += [
                Subset(f"{name}: {value or 'no value'}", "annotation", value, name) for value in ordered
            ]
    return found


def rows_for(reading: Reading, table: Table, query: Query, progress: Progress = SILENT) -> Ints:
    kept = reading.joined(lambda view: _shown(view, query.show))
    if query.subset:
        kept = kept & _members(reading, query.subset)
    if needle := query.search.strip().casefold():
        texts = [column.values for column in table.columns if column.format == "text"]
        kept = kept & np.any([_holding(values, needle) for values in progress.over(texts)], axis=0)
    rows = np.flatnonzero(kept)
    if query.sort_column is None:
        return rows
    keys = _sort_keys(table.columns[query.sort_column])[rows]
    return rows[np.argsort(-keys if query.descending else keys, kind="stable")]


def _shown(view: View, show: str) -> Bools:
    if show == "picked":
        picks = view.pick_event and view.pick_event.picks
        return picks.chosen if picks else np.zeros(view.size, bool)
    shown = {"all": np.ones(view.size, bool), "expert": view.referred, "wrong": view.missed}
    shown |= {key: members for key, (_, members) in view.filters().items()}
    return shown.get(show, view.of_kind(show))


def _members(reading: Reading, subset: Subset) -> Bools:
    if subset.by == "cohort":
        return reading.joined(lambda each: np.full(each.size, each.cohort.name == subset.value))
    if subset.by == "annotation":
        return annotation_values(reading.run, subset.column) == subset.value
    at = reading.run.plan.classes.index(subset.value)
    if subset.by == "truth":
        return reading.joined(lambda each: each.cohort.truth == at)
    return reading.joined(lambda each: np.asarray(each.answers.regions)[:, at])


def _holding(texts: Sequence[str] | Array, needle: str) -> Bools:
    matches = {text for text in set(texts) if needle in text.casefold()}
    return np.fromiter(map(matches.__contains__, texts), bool, len(texts))


@remembered
def _sort_keys(column: Column) -> Array:
    """Numbers that sort as the values do. Blanks are NaN, which comes last in both directions."""
    if column.format != "text":
        return np.asarray(column.values, float)
    distinct = list(dict.fromkeys(column.values))
    try:
        key = {text: float(text or "nan") for text in distinct}
    except ValueError:
        # In parts, since one long sort would keep the interpreter from the window.
        parts = [sorted(distinct[part], key=_natural) for part in blocks(len(distinct), _SORTED_AT_ONCE)]
        key = {
            text: place if text else np.nan for place, text in enumerate(heapq.merge(*parts, key=_natural))
        }
    return np.array([key[text] for text in column.values], float)


def _natural(text: str) -> str:
    """S2 before S10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())
