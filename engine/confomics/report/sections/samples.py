"""The Samples section: every sample's answer."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Array
from confomics.report.chances import chance_columns
from confomics.report.document import Block, Column, Figure, Section, Table, components_figure
from confomics.report.evaluation import ANSWERS
from confomics.report.groups import as_objects
from confomics.report.kinds.view import View
from confomics.report.picks import pick_columns
from confomics.report.reading import Reading
from confomics.report.remembering import remembered
from confomics.results.runs import Run


def samples_section(reading: Reading) -> Section:
    figures: list[Block] = [map_figure(reading)] if len(reading.sample_names) > 2 else []
    for view in reading.views:
        if view is not reading.leading:  # The Summary shows that one.
            figures.append(
                view.answers_figure(f"{view.words.answer.capitalize()}s of the {view.title.lower()}")
            )
    return Section("samples", "Samples", (), (*figures, samples_table(reading)))


def samples_table(reading: Reading) -> Table:
    def columns(view: View) -> list[Column]:
        kinds = view.answer_kinds
        names = as_objects([ANSWERS[kind][0] for kind in kinds])[
            np.argmax([view.of_kind(kind) for kind in kinds], axis=0)
        ]
        marks = as_objects(["", "Covered", "Missed"])[view.known.astype(int) + view.missed]
        return [
            *(
                [Column("Cohort", [view.adjective.capitalize()] * view.size)]
                if len(reading.views) > 1
                else []
            ),
            Column("Answer", names, inks=dict(ANSWERS[kind][:2] for kind in kinds)),
            # Before the answer itself, which can be wide enough to push it off the screen.
            *([Column("Check", marks, inks={"Missed": "wrong"})] if reading.evaluated else []),
            *view.answer_columns(),
            *([view.truth_column()] if reading.evaluated else []),
            view.predictions(),
            *(
                replace(column, name=column.name.capitalize().replace("_", " "))
                for column in pick_columns(view)
            ),
            *view.evidence_columns(),
            # A page has room for one range, where it needs none for the truth.
            *chance_columns(view, None if reading.evaluated or len(view.events) > 2 else view.focus),
            *view.score_columns(),
            Column("Novelty p", view.cohort.novelty, "p", not view.evidence_columns()),
            Column("Status", [reading.claim(view).status] * view.size, printed=False),
        ]

    every = (
        Column("Sample", reading.sample_names),
        *reading.stacked(columns),
        *_annotations(reading.original),
    )
    return Table("Every sample's answer", every, (reading.leading.words.table_note,))


def map_figure(reading: Reading) -> Figure:
    groups = [
        replace(alike[0], members=np.concatenate([group.members for group in alike]))
        for alike in zip(*(view.map_groups() for view in reading.views), strict=True)
    ]
    return components_figure(
        "Samples by answer",
        reading.joined(lambda view: view.cohort.components),
        reading.run.explained_variance,
        groups,
        reading.sample_names,
        "Principal components, with their share of the variance. Similar samples lie close together.",
    )


@remembered
def _annotations(run: Run) -> list[Column]:
    """A column that has no role in the analysis stays on screen."""
    names = dict.fromkeys(name for cohort in run.cohorts for name in cohort.annotations)
    return [
        Column(name, annotation_values(run, name), printed=False, private=name not in run.spec.columns)
        for name in names
        if name != run.spec.outcome
    ]


def annotation_values(run: Run, name: str) -> Array:
    parts = [cohort.annotations.get(name) or ("",) * len(cohort.samples) for cohort in run.cohorts]
    return np.concatenate([as_objects(part) for part in parts])
