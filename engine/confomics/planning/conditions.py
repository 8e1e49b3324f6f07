"""Where each condition of the guarantee stands for a study's own patients."""

from collections.abc import Sequence

import numpy as np

from confomics.arrays import Ints
from confomics.findings import Finding, counted, listing
from confomics.guards.batches import confounded
from confomics.guards.preselection import chosen_by_a_split, hand_picked, preselection
from confomics.options import AUTO
from confomics.planning.own_model import seen_condition
from confomics.results.conditions import Condition, Conditions, failed
from confomics.study.encoding import Encoding
from confomics.study.recognition import ALIKE_BUT_APART
from confomics.study.study import Study

_LONGEST_SHORTLIST = 10_000
_PRESELECTED = Finding(
    "preselected-features",
    "warning",
    "The features were chosen using the outcome before import, so these results flatter the model.",
    "Load the full matrix, and Confomics will select features inside the guarantee.",
)


def study_conditions(study: Study, encoding: Encoding, required: Sequence[int] = ()) -> Conditions:
    """`required` has the columns that a panel was told to take."""
    return Conditions(
        separate_patients=separate_patients(study),
        blind_features=blind_features(study, encoding, required),
        no_leak=no_leak(study),
        unconfounded=unconfounded(study),
        same_meaning=Condition("established", "These samples were all read and transformed together."),
        same_population=Condition("established", "Each patient is answered from the others of this cohort."),
    )


def separate_patients(study: Study) -> Condition:
    if column := study.spec.patient_column:
        patients = counted(len(study.drawn), "patient")
        return Condition("established", f"“{column}” names {patients}, and every split goes by patient.")
    if doubt := next((one for one in study.findings if one.code == ALIKE_BUT_APART), None):
        return Condition("untested", doubt.message)
    return Condition(
        "vouched", "Each sample is taken for a different patient. Only you can know that this is so."
    )


def no_leak(study: Study) -> Condition:
    spec = study.spec
    aside = f"Set aside for giving the outcome away: {listing(study.set_aside)}. " if study.set_aside else ""
    if kept := [*(name for name in spec.real_features if name in study.dataset.features), *spec.covariates]:
        return Condition(
            "vouched", f"{aside}You vouch that {listing(kept)} will be known before the outcome."
        )
    return Condition("established", aside.strip() or "No column looks like the outcome under another name.")


def blind_features(study: Study, encoding: Encoding, required: Sequence[int]) -> Condition:
    spec, dataset = study.spec, study.dataset
    if spec.preselected:
        return failed(_PRESELECTED)
    if spec.own_scores:
        return seen_condition(spec.own_model_saw)
    if spec.fixed_panel:
        return Condition("vouched", "You vouch that the features were fixed without these samples' outcomes.")
    if 0 < len(dataset.features) <= _LONGEST_SHORTLIST or len(required):
        measured = encoding.narrowed(np.arange(len(dataset.features)))
        values, rows = measured.apply(measured.match(dataset)), _with_held_out(study)
        queue = _in_order_of_calibrating(study)
        finding = preselection(values, rows, study.target(rows))
        if finding := finding or chosen_by_a_split(values, queue, study.target(queue)):
            return failed(finding)
        if len(required):
            finding = hand_picked(values, rows, study.target(rows), np.array(required))
            words = "You vouch that the required features were chosen without these samples' outcomes."
            return failed(finding) if finding else Condition("vouched", words)
    if spec.panel not in (None, AUTO):
        return Condition("vouched", "The panel's size is taken to have been fixed without these outcomes.")
    return Condition(
        "established", "The features show no sign of a shortlist, and every fit selects its own."
    )


def _in_order_of_calibrating(study: Study) -> Ints:
    """As `Roster.hold_back` takes them, whatever the level."""
    roster = study.roster(per_class=False)
    queue = roster.final_random().permutation(study.drawn)
    return queue[np.argsort(np.isin(queue, roster.jurors), kind="stable")]


def _with_held_out(study: Study) -> Ints:
    """A list is chosen on all samples, and shows best on all."""
    rows = study.held_out[study.samples.truth.labelled[study.held_out] & (study.strata[study.held_out] >= 0)]
    return np.append(study.labelled, rows)


def unconfounded(study: Study) -> Condition:
    spec, rows = study.spec, study.labelled
    ignored = {*spec.outcome_columns, *spec.not_batches, *filter(None, [spec.patient_column])}
    if findings := confounded(study.dataset, rows, study.target(rows), ignored, spec.site_column):
        return failed(findings[0])
    if spec.not_batches:
        return Condition("vouched", f"You vouch that {listing(spec.not_batches)} is not a batch.")
    return Condition("established", "No plate, run, date or site that the sheet records follows the outcome.")
