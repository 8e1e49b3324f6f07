"""Putting a cohort's results together: its evidence, its novelty, its shift and its conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, places
from confomics.data.dataset import take, take_columns
from confomics.data.pca import principal_components
from confomics.findings import Finding, Severity, listing
from confomics.methods.calibrated import CalibratedPredictor
from confomics.methods.method import Repeat
from confomics.outcomes.evidence import Evidence, gathered, offered_levels
from confomics.outcomes.kind import UNSEEN_CLASS
from confomics.progress import Progress
from confomics.results.conditions import Condition, Conditions, failed
from confomics.results.runs import Cohort, CohortName, Picking
from confomics.shift.compare import FEWEST_PATIENTS, compare
from confomics.shift.comparison import Comparison
from confomics.study.masking import column_symbols
from confomics.study.samples import UNSEEN_GROUP, one_per_patient
from confomics.workflows.diagnostics import after_the_outcomes
from confomics.workflows.intake import Intake

_FEWEST_TO_CLEAR = 10


@dataclass(frozen=True, eq=False)
class Answered:
    """A cohort, the rows that it came from, and what there is to say about it."""

    cohort: Cohort
    data: Intake
    rows: Ints
    findings: tuple[Finding, ...] = ()


def evidence_for(data: Intake, rows: Ints, progress: Progress) -> Evidence:
    outcome, levels = data.model.plan.outcome, offered_levels(data.spec.confidence)
    parts = [
        (own, part.model.predictor.evidence(outcome, data.values, own, data.samples.groups, levels, progress))
        for part, own in data.parts(rows, answering=True)
    ]
    return gathered(parts, rows)


def labelled_cohort(data: Intake, rows: Ints, drawn: Ints, tested: Repeat) -> Answered:
    """The patients that the reference was `drawn` from. They define what is usual, so none is withheld."""
    novelty, others = np.empty(len(data.values)), np.setdiff1d(rows, drawn)
    novelty[drawn], novelty[others] = (
        data.reference.own_novelty(),
        data.reference.novelty(data.watched(others)),
    )
    cohort = _cohort("labelled", data, rows, tested.evidence, novelty[rows], data.model.conditions)
    return Answered(
        replace(cohort, batches=tested.batches, by_construction=not data.model.counts.folds), data, rows
    )


def screened_cohort(
    name: CohortName, data: Intake, rows: Ints, evidence: Evidence, progress: Progress
) -> Answered:
    """Samples that the model never saw: each is checked for novelty, and all together for a shift."""
    model, novelty, (usual, tested) = data.model, data.novelty(rows, progress), data.parts(rows)[0]
    ids = take(data.dataset.samples, tested)
    shift = compare(
        usual.reference,
        usual.watched(tested),
        one_per_patient(np.argsort(ids), data.samples.patients[tested], data.spec.seed),
        novelty[places(rows, tested)],
        features=model.encoding.names,
        symbols=column_symbols(model.encoding),
        samples=ids,
        names=("Training data", "New cohort" if name == "new" else "Unlabelled samples"),
        seed=data.spec.seed,
        progress=progress.part(0.4, 1),
        any_mix=model.plan.outcome.guarantee == "per-class",
    )
    progress.check()
    shift = shift and usual.with_leading(shift, tested)
    progress.check()
    withheld = novelty <= data.reference.withholding_rate
    if jury := model.patient_data and model.patient_data.jury:
        withheld |= jury.overruled_by(data.matching, rows, model.encoding.treatments)
    conditions = _conditions(name, data, rows, shift, progress)
    if model.plan.method.ranks_sites and shift and withheld.mean() < 0.5:
        text = "The guarantee allows for a site's own shift, and most samples are like the training data."
        conditions = replace(conditions, same_population=Condition("established", text))
    cohort = _cohort(name, data, rows, evidence, novelty, conditions)
    # The model's guarantee does not reach outcomes that the user left out, so they are not scored.
    eligible = data.samples.truth.eligible[rows]
    cohort = replace(
        cohort,
        truth=np.where(eligible, cohort.truth.T, np.nan).T,
        observed=np.where(eligible[:, None], cohort.observed, np.nan),
        withheld=withheld,
        shift=shift,
        picking=_picking(data, rows, evidence),
    )
    cohort = replace(cohort, conditions=after_the_outcomes(cohort, model))
    progress.check()
    return Answered(cohort, data, rows, tuple(_findings(cohort, data, rows)))


def with_components(parts: Sequence[Answered]) -> tuple[tuple[Cohort, ...], tuple[float, ...]]:
    """The cohorts with shared principal components, on features chosen blind to the outcome."""
    reference = min((part.data.reference for part in parts), key=lambda one: len(one.columns))
    columns = reference.columns[reference.blind]
    components, explained = principal_components(
        np.vstack([part.data.values[np.ix_(part.rows, columns)] for part in parts])
    )
    split = np.split(components, np.cumsum([len(part.rows) for part in parts])[:-1])
    return tuple(
        replace(part.cohort, components=own) for part, own in zip(parts, split, strict=True)
    ), explained


def _cohort(
    name: CohortName, data: Intake, rows: Ints, evidence: Evidence, novelty: Floats, conditions: Conditions
) -> Cohort:
    truth = data.samples.truth
    return Cohort(
        name=name,
        samples=take(data.dataset.samples, rows),
        patients=data.samples.patients[rows],
        annotations=take_columns(data.dataset.annotations, rows),
        truth=truth.values[rows],
        observed=truth.observed[rows],
        truth_text=take(truth.texts, rows),
        evidence=evidence,
        conditions=conditions,
        batches=np.zeros(len(rows), np.int64),
        novelty=novelty,
        withheld=np.zeros(len(rows), bool),
        feature_values=data.values[np.ix_(rows, data.model.shown)],
        components=np.zeros((len(rows), 2)),
    )


def _picking(data: Intake, rows: Ints, evidence: Evidence) -> Picking | None:
    model = data.model
    if list(data.block_gaps) != [()]:  # No one model answers them all.
        return None
    if (own := model.predictor.held_out) and own.exact:
        return Picking(evidence.plain, own)
    alone = model.patient_data and model.patient_data.alone
    split: CalibratedPredictor | None = alone.predictor if alone else None
    if split and split.held_out and split.held_out.exact:
        return Picking(split.plain.score(data.values, rows).plain, split.held_out)
    return None


def _conditions(
    name: CohortName, data: Intake, rows: Ints, shift: Comparison | None, progress: Progress
) -> Conditions:
    conditions = replace(
        data.model.conditions,
        same_meaning=_same_meaning(data, shift),
        same_population=_same_population(name, shift),
    )
    if name != "new" or not len(again := data.seen_before(rows, progress)):
        return conditions
    message = (
        f"{len(again):,} of the {len(rows):,} new samples repeat a training sample, so their answers are not "
        f"out-of-sample: {listing(take(data.dataset.samples, again))}."
    )
    remedy = "For those, read the labelled results of the analysis instead."
    return replace(
        conditions, separate_patients=failed(Finding("training-samples-again", "warning", message, remedy))
    )


def _same_meaning(data: Intake, shift: Comparison | None) -> Condition:
    if shift and shift.detected and shift.scale.differs:
        return Condition("failed", "The values are on another scale than in training.")
    return data.same_meaning


def _same_population(name: CohortName, shift: Comparison | None) -> Condition:
    if shift is None:
        text = f"A test for a shift takes {FEWEST_PATIENTS} patients, so these were only checked one by one."
        return Condition("untested", text)
    if not shift.detected and shift.new_patients < _FEWEST_TO_CLEAR:
        text = f"With fewer than {_FEWEST_TO_CLEAR} patients, the test would miss a shift that matters."
        return Condition("untested", text)
    if not shift.detected:
        return Condition("established", "A test found no shift from the training data, which is no proof.")
    message = (
        f"The {name} samples differ from the training data more than chance allows (p = {shift.p_value:.3f})."
    )
    if name == "new":
        return failed(
            Finding("shift-detected", "warning", message, "Adopt the model on labelled samples of that site.")
        )
    remedy = "Read their regions as hints, and have an expert confirm them."
    return failed(Finding("unlabelled-differ", "warning", message, remedy))


def _within_chance(withheld: Bools, rate: float) -> bool:
    """Some ordinary samples are always withheld. In a small batch, even one is worth a warning."""
    expected = rate * len(withheld)
    return len(withheld) >= _FEWEST_TO_CLEAR and withheld.sum() <= expected + 3 * np.sqrt(expected)


def _findings(cohort: Cohort, data: Intake, rows: Ints) -> list[Finding]:
    findings = []

    def note(
        code: str, among: Bools, what: str, remedy: str, *settings: str, severity: Severity = "warning"
    ) -> None:
        if among.any():
            names = listing(take(cohort.samples, np.flatnonzero(among)))
            message = f"{among.sum():,} of the {len(among):,} {cohort.name} samples {what}: {names}."
            findings.append(Finding(code, severity, message, remedy, settings))

    note(
        "samples-withheld",
        cohort.withheld,
        "are unlike the training data, so get no answer",
        "Refer them to an expert.",
        severity="info" if _within_chance(cohort.withheld, data.reference.withholding_rate) else "warning",
    )
    unseen = cohort.truth == UNSEEN_CLASS if data.model.plan.classes else np.zeros(len(rows), bool)
    labels = listing(sorted(set(take(cohort.truth_text, np.flatnonzero(unseen)))))
    what = f"have a class that the model never saw ({labels}), and count as missed"
    note("unseen-class", unseen, what, "If it is another name for one of the model's, match it.", "matched")
    what = f"have a value of “{data.spec.group}” that is new to the model, so nothing is ruled out for them"
    note(
        "unseen-group",
        data.samples.groups[rows] == UNSEEN_GROUP,
        what,
        "Match it, or add patients of that group.",
        "matched",
    )
    return findings
