"""The Patients section: what became of every sample, and who the patients are."""

import math
from collections import Counter

import numpy as np

from confomics.arrays import Bools
from confomics.findings import counted, listing
from confomics.outcomes.texts import is_quantity, to_number
from confomics.report.document import (
    NO_VALUE,
    Block,
    Paragraph,
    Section,
    Table,
    number,
    sentences,
    table_of,
    text_table,
)
from confomics.report.groups import (
    SMALL_GROUPS_NOTE,
    SMALLEST_GROUP,
    chosen_columns,
    patients_among,
)
from confomics.report.kinds.view import View
from confomics.report.reading import Reading
from confomics.report.settings import split_sentence, when_analysed
from confomics.results.runs import Prediction, Run

_MOST_CLASS_COLUMNS, _MOST_VALUES = 3, 15
_HIDDEN = f"< {SMALLEST_GROUP}"


def patients_section(reading: Reading) -> Section:
    run = reading.run
    patients = "No column names the patient, so each sample counts as a different one."
    if run.spec.patient_column:
        patients = (
            f"Patients are named by “{run.spec.patient_column}”, and a patient's samples always stay "
            "together."
        )
    blocks = (Paragraph(f"{patients} {split_sentence(run)}"), _flow(reading), *_characteristics(reading))
    return Section("data", "Patients", blocks, tuple(_pools(run)), tab="Methods")


def _flow(reading: Reading) -> Table:
    """A prediction's counts are its model's, so their exclusions are not its own."""
    run, spec = reading.run, reading.run.spec
    left_out = (
        {}
        if isinstance(run, Prediction)
        else {why: count for why, count in run.counts.left_out.items() if count}
    )
    total = sum(view.size for view in reading.views) + sum(left_out.values())
    rows: list[tuple[float | str, ...]] = [("Samples in the data", total, math.nan)]
    rows += [(f"Left out: {why}", count, math.nan) for why, count in left_out.items()]
    marked = [0]
    for view in reading.views:
        marked.append(len(rows))
        rows.append((view.title, view.size, view.patients))
        parts = [*view.class_members, ("Outcome unknown", ~view.known)] if view.has_truth else []
        rows += [
            (f"– {name}", int(among.sum()), patients_among(view.cohort, among))
            for name, among in parts
            if among.any()
        ]
    notes = [
        f"The subset is “{spec.subset.column}”: {listing(spec.subset.values)}."
        if spec.subset and when_analysed(run)
        else "",
        f"Held out is “{spec.holdout.column}”: {listing(spec.holdout.values)}."
        if spec.holdout and when_analysed(run)
        else "",
        f"The outcomes left out are {listing(spec.excluded)}." if spec.excluded and left_out else "",
        "The results speak only for patients like those that were kept." if left_out else "",
    ]
    return table_of(
        "Patient flow",
        [("Step", "text"), ("Samples", "count"), ("Patients", "count")],
        rows,
        [sentences(*notes)],
        marked,
    )


def _characteristics(reading: Reading) -> list[Block]:
    """Only of the columns that the user chose. Each patient is described by their first sample."""
    run, first = reading.run, reading.views[0]
    names = [
        name
        for name in dict.fromkeys([*run.spec.covariates, *chosen_columns(run)])
        if name in first.cohort.annotations
    ]
    if not names or first.patients < SMALLEST_GROUP:
        return []
    parts = [(view.adjective.capitalize(), view, np.ones(view.size, bool)) for view in reading.views]
    if len(first.class_members) <= _MOST_CLASS_COLUMNS:
        parts[1:1] = [(name, first, members) for name, members in first.class_members]
    parts = [(title, view, among & _first_samples(view, among)) for title, view, among in parts]
    parts = [part for part in parts if part[2].sum() >= SMALLEST_GROUP]
    rows = [["Patients", *(f"{among.sum():,}" for *_, among in parts)]]
    for name in names:
        texts = first.cohort.annotations[name]
        if is_quantity([text for text in texts if text]) and name != run.spec.site_column:
            rows.append(
                [f"{name}, median (IQR)", *(_quartiles(view, name, among) for _, view, among in parts)]
            )
            continue
        named = dict.fromkeys(
            value
            for _, view, among in parts
            if name in view.cohort.annotations
            for value in _common_values(view, name, among)
        )
        for value in list(named)[:_MOST_VALUES]:
            rows.append(
                [
                    f"{name}: {value or 'no value'}",
                    *(_tally(view, name, value, among) for _, view, among in parts),
                ]
            )
        if more := list(named)[_MOST_VALUES:]:
            rows.append([f"{name}: {len(more):,} more values", *[""] * len(parts)])
    notes = [
        "Only the columns that were chosen as clinical features, subgroups or the site are described.",
        SMALL_GROUPS_NOTE,
    ]
    return [
        text_table(
            "Characteristics of the patients", ["Characteristic", *(part[0] for part in parts)], rows, notes
        )
    ]


def _first_samples(view: View, among: Bools) -> Bools:
    rows = np.flatnonzero(among)
    return np.isin(np.arange(view.size), rows[np.unique(view.cohort.patients[rows], return_index=True)[1]])


def _values(view: View, column: str, among: Bools) -> list[str]:
    texts = view.cohort.annotations.get(column)
    return [texts[row] for row in np.flatnonzero(among).tolist()] if texts else []


def _common_values(view: View, column: str, among: Bools) -> list[str]:
    return [
        value
        for value, count in Counter(_values(view, column, among)).most_common()
        if count >= SMALLEST_GROUP
    ]


def _quartiles(view: View, column: str, among: Bools) -> str:
    values = np.array([to_number(text) for text in _values(view, column, among)], float)
    if len(values := values[np.isfinite(values)]) < SMALLEST_GROUP:
        return NO_VALUE
    first, median, third = map(number, np.quantile(values, (0.25, 0.5, 0.75)).tolist())
    return f"{median} ({first} to {third})"


def _tally(view: View, column: str, value: str, among: Bools) -> str:
    if not (values := _values(view, column, among)):
        return NO_VALUE
    count = values.count(value)
    return _HIDDEN if 0 < count < SMALLEST_GROUP else f"{count:,} ({count / len(values):.0%})"


def _pools(run: Run) -> list[Block]:
    counts = run.counts
    rows = [(pool.name, pool.patients, pool.calibrating) for pool in counts.pools if pool.name]
    rows = rows or list(zip(run.plan.classes, counts.class_patients, counts.class_calibrating, strict=False))
    note = (
        f"The model rests on {counted(counts.samples, 'sample')} from {counted(counts.patients, 'patient')}."
    )
    if not rows:
        return []
    return [
        table_of(
            "Patients behind the model",
            [("Class or group", "text"), ("Patients", "count"), ("Calibrating", "count")],
            rows,
            [note],
        )
    ]
