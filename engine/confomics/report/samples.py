"""The Samples section: every sample's answer."""

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import ClassEvidence, Cohort, Run
from confomics.arrays import Array, Floats
from confomics.report import intervals, regions
from confomics.report.document import Block, Column, Figure, Group, Section, Symbol, Table, components_figure
from confomics.report.reading import (
    ANSWERS,
    CLASS_INKS,
    Reading,
    as_objects,
    cohort_title,
    remembered,
    sample_names,
)

_USUAL_DIGITS = 4
# Characters in all the class names together, past which a page has no room for these columns.
_ROOM_FOR_P_VALUES, _ROOM_FOR_PLAIN_MODEL = 44, 100


def samples_section(reading: Reading) -> Section:
    figures: list[Block] = [map_figure(reading)] if len(sample_names(reading.run)) > 2 else []
    for each in reading.evaluations:
        if each is (reading.shifted or reading.evaluations[0]):  # The summary shows this one.
            continue
        name = cohort_title(reading.run, each.cohort).lower()
        if reading.has_classes:
            figures.append(regions.region_counts_figure(each, f"Regions of the {name}"))
        else:
            figures.append(intervals.intervals_figure(reading, each, f"Intervals of the {name}"))
    return Section("samples", "Samples", (*figures, samples_table(reading)))


def p_values(cohort: Cohort) -> Floats:
    assert isinstance(cohort.evidence, ClassEvidence)
    return cohort.evidence.p_values


def credibility_and_confidence(p_values: Floats) -> tuple[Floats, Floats]:
    """The largest p-value, and one less the second largest."""
    ordered = np.sort(p_values, axis=-1)
    return ordered[..., -1], 1 - ordered[..., -2]


def truth_texts(evaluation: Evaluation) -> Array:
    return np.where(evaluation.known, _truth_texts(evaluation.cohort), "")


def plain_predictions(evaluation: Evaluation) -> Array:
    classes = evaluation.run.plan.classes
    return as_objects(classes)[evaluation.prediction.astype(int)] if classes else evaluation.prediction


def samples_table(reading: Reading) -> Table:
    run, join, checked = reading.run, reading.joined, reading.evaluated is not None
    names = as_objects([ANSWERS[kind][0] for kind in reading.kinds])
    kinds = names[join(lambda each: np.argmax([each.of_kind(kind) for kind in reading.kinds], axis=0))]
    columns, digits = [_name_column(run)], outcome_digits(run)
    if len(run.cohorts) > 1:
        cohorts = join(lambda each: as_objects([each.cohort.name.capitalize()]).repeat(each.size))
        columns.append(Column("Cohort", cohorts))
    columns.append(Column("Answer", kinds, inks=dict(ANSWERS[kind][:2] for kind in reading.kinds)))
    if reading.has_classes:
        columns.append(Column("Region", join(regions.region_texts)))
        truth = Column("True class", join(truth_texts))
    else:
        columns.append(
            Column("Lower", join(lambda each: np.asarray(each.answers.lower)), "number", digits=digits)
        )
        columns.append(
            Column("Upper", join(lambda each: np.asarray(each.answers.upper)), "number", digits=digits)
        )
        truth = Column("True value", join(lambda each: each.cohort.truth), "number", digits=digits)
    if checked:
        marks = as_objects(["", "Covered", "Missed"])[join(lambda each: each.known.astype(int) + each.missed)]
        columns += [truth, Column("Check", marks, inks={"Missed": "wrong"})]
    fits = sum(map(len, run.plan.classes)) <= _ROOM_FOR_PLAIN_MODEL
    plain = Column(
        "Plain model",
        join(plain_predictions),
        "text" if reading.has_classes else "number",
        fits,
        digits=digits,
    )
    notes = (
        "A p-value says how ordinary the sample would be with that label; it is not the label's probability. "
        "Credibility is the largest of them."
        if reading.has_classes
        else "A small novelty p-value means that the sample is unlike the training data.",
    )
    return Table("Every sample's answer", (*columns, plain, *_lasting_columns(run)), notes)


def map_figure(reading: Reading) -> Figure:
    run, join = reading.run, reading.joined

    def of_kind(kind: str) -> Array:
        return join(lambda each: each.of_kind(kind))

    groups = [Group(ANSWERS[kind][0], of_kind(kind), *ANSWERS[kind][1:]) for kind in reading.kinds]
    missed = join(lambda each: each.missed & ~each.referred)
    if reading.has_classes and len(run.plan.classes) <= len(CLASS_INKS):
        chosen = join(lambda each: np.asarray(each.answers.regions).argmax(axis=1))
        symbols: tuple[Symbol, ...] = ("circle", "square", "star")
        singles = [
            Group(name, of_kind("single") & ~missed & (chosen == at), CLASS_INKS[at], symbols[at % 3])
            for at, name in enumerate(run.plan.classes)
        ]
        groups = [*singles, *groups[1:]]
    else:
        groups[0] = Group(groups[0].label, groups[0].members & ~missed, groups[0].ink)
    return components_figure(
        "Samples by region" if reading.has_classes else "Samples by answer",
        join(lambda each: each.cohort.components),
        run.explained_variance,
        [*groups, Group("Wrong single" if reading.has_classes else "Missed", missed, "wrong", "cross")],
        sample_names(run),
        "Principal components, with their share of the variance. Similar samples lie close together.",
    )


@remembered
def _truth_texts(cohort: Cohort) -> Array:
    return as_objects(cohort.truth_text)


@remembered
def outcome_digits(run: Run) -> int:
    """Enough significant digits to tell the ends of a typical interval apart."""
    evidence = run.cohorts[0].evidence
    if isinstance(evidence, ClassEvidence):
        return _USUAL_DIGITS
    size, width = np.median(np.abs(evidence.plain)), np.median(evidence.upper[:, 0] - evidence.lower[:, 0])
    if not 0 < width < size:
        return _USUAL_DIGITS
    return int(np.clip(np.log10(size / width) + 3, _USUAL_DIGITS, 12))


@remembered
def _name_column(run: Run) -> Column:
    return Column("Sample", sample_names(run))


@remembered
def _lasting_columns(run: Run) -> list[Column]:
    columns, classes = [], run.plan.classes
    if classes:
        p = np.concatenate([p_values(cohort) for cohort in run.cohorts])
        fits = sum(len(f"p({name})  ") for name in classes) <= _ROOM_FOR_P_VALUES
        credibility, confidence = credibility_and_confidence(p)
        columns += [Column(f"p({name})", p[:, at], "p", fits) for at, name in enumerate(classes)]
        columns += [
            Column("Credibility", credibility, "p", not fits),
            Column("Confidence", confidence, "p", False),
        ]
    columns.append(
        Column("Novelty p", np.concatenate([cohort.novelty for cohort in run.cohorts]), "p", not classes)
    )
    for name in dict.fromkeys(name for cohort in run.cohorts for name in cohort.annotations):
        if name != run.spec.outcome:
            columns.append(Column(name, annotation_values(run, name), printed=False))
    return columns


def annotation_values(run: Run, name: str) -> Array:
    parts = [cohort.annotations.get(name) or ("",) * len(cohort.samples) for cohort in run.cohorts]
    return np.concatenate([as_objects(part) for part in parts])
