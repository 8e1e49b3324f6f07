"""A dataset and a question, checked against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Ints
from confomics.caching import cached
from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.findings import Finding, Refusal, counted, listing
from confomics.guards.batches import batch_names, find_site
from confomics.guards.leaks import leaked_features
from confomics.methods.splits import Roster
from confomics.models.targets import Target
from confomics.options import AUTO, options_of
from confomics.outcomes import KINDS, foreign_options
from confomics.outcomes.kind import Outcome
from confomics.outcomes.texts import annotation, meanings
from confomics.study.recognition import unused_meanings, with_codes, with_patients
from confomics.study.samples import (
    Samples,
    chosen,
    find_groups,
    in_id_order,
    one_per_patient,
    read_samples,
    without_values,
)
from confomics.study.sites import read_sites, sites_of_patients
from confomics.study.spec import NO_COLUMN, AnalysisSpec

FEWEST_PATIENTS = 4


@dataclass(frozen=True, eq=False)
class Study:
    """The three sets of rows are in order of sample id, so that the order in the file changes nothing."""

    dataset: Dataset
    spec: AnalysisSpec  # With the columns and codes that were found.
    outcome: Outcome
    groups: tuple[str, ...]
    samples: Samples
    labelled: Ints
    unlabelled: Ints
    held_out: Ints
    left_out: dict[str, int]  # The samples that take no part, by the reason.
    findings: tuple[Finding, ...] = ()
    set_aside: tuple[str, ...] = ()  # Features that gave the outcome away.

    @cached
    def drawn(self) -> Ints:
        """One labelled sample of each patient."""
        return one_per_patient(self.labelled, self.samples.patients, self.spec.seed)

    @cached
    def strata(self) -> Ints:
        return self.outcome.strata(self.samples.truth.observed)

    @cached
    def sites(self) -> Ints:
        own = read_sites(self.dataset, self.spec.site_column, self.labelled)[1]
        return sites_of_patients(own, self.samples.patients, self.drawn)

    def target(self, rows: Ints) -> Target:
        return self.outcome.target(self.samples.truth.observed[rows], self.samples.patients[rows])

    def roster(self, per_class: bool) -> Roster:
        spec, patients = self.spec, self.samples.patients
        familiar = np.isin(patients[self.unlabelled], patients[self.labelled])
        return Roster(
            labelled=self.labelled,
            drawn=self.drawn,
            answered=np.concatenate([self.labelled, self.unlabelled[familiar]]),
            patients=patients,
            groups=self.samples.groups,
            strata=self.strata,
            per_class=per_class,
            level=spec.highest_level,
            calibration_share=spec.calibration_share,
            folds=spec.folds,
            repeats=spec.repeats,
            seed=spec.seed,
            sites=self.sites,
        )


def make_study(dataset: Dataset, asked: AnalysisSpec) -> Study:
    dataset = as_annotations(dataset, asked.columns)
    typed = annotation(dataset, asked.outcome, "outcome")
    in_subset = chosen(dataset, asked.subset, "subset") if asked.subset else np.ones(len(typed), bool)
    spec, findings = completed(dataset, asked, take(typed, np.flatnonzero(in_subset)))
    _refuse_bad_roles(dataset, spec)
    dataset = as_annotations(dataset, spec.columns)  # A column that was found may stand among the features.
    findings += unused_meanings(typed, asked)
    held_out = in_subset & (chosen(dataset, spec.holdout, "hold-out") if spec.holdout else False)

    # Outcomes outside the subset are never read, so they cannot be refused.
    inside = {
        name: tuple(
            text if wanted else "" for text, wanted in zip(dataset.annotations[name], in_subset, strict=True)
        )
        for name in spec.outcome_columns
    }
    readable = replace(dataset, annotations=dataset.annotations | inside)
    outcome, noticed = _learn_outcome(readable, spec, np.flatnonzero(in_subset & ~held_out))
    groups = find_groups(dataset, spec, in_subset)
    samples = read_samples(readable, spec, outcome, groups)

    eligible, known = in_subset & samples.truth.eligible, samples.truth.labelled
    empty = eligible & known & without_values(dataset) & (not spec.covariates)
    included = eligible & ~empty
    held_out = included & (held_out | _drawn_out(samples, included & known & ~held_out, spec))
    kin = included & known & ~held_out & np.isin(samples.patients, samples.patients[held_out])
    if kin.any():
        # Leaving most of the training out would answer another question than the one asked.
        refuse = kin.sum() > (included & known & ~held_out).sum() / 2
        findings.append(_patients_on_both_sides(take(dataset.samples, np.flatnonzero(kin)), spec, refuse))
    training = included & ~held_out & ~kin
    reasons = {
        "Outside the subset": ~in_subset,
        "Outcome excluded, or outside the range": in_subset & ~eligible,
        "No values at all": empty,
        "Of a patient who is held out": kin,
    }
    study = Study(
        dataset,
        spec,
        outcome,
        groups,
        samples,
        labelled=in_id_order(dataset, training & known),
        unlabelled=in_id_order(dataset, training & ~known),
        held_out=in_id_order(dataset, held_out),
        left_out={reason: int(rows.sum()) for reason, rows in reasons.items() if rows.any()},
        findings=(*findings, *noticed),
    )
    if len(study.drawn) < FEWEST_PATIENTS:
        raise Refusal(
            "too-few-samples",
            f"Only {counted(len(study.drawn), 'patient')} with a known outcome remain, "
            f"and nothing can be fitted with fewer than {FEWEST_PATIENTS}.",
            "Add labelled patients, or check the patient column, the subset, the hold-out and the range.",
        )
    return _with_site(_without_leaks(study))


def completed(
    dataset: Dataset, spec: AnalysisSpec, typed: tuple[str, ...]
) -> tuple[AnalysisSpec, list[Finding]]:
    """With the codes, the outcome's further columns and the patients that the sheet shows."""
    spec, findings = with_codes(typed, spec)
    for kind in KINDS.values():
        if spec.task in (AUTO, kind.key):
            settings, noticed = kind.recognised(dataset, spec)
            spec, findings = replace(spec, **settings), findings + noticed
    dataset = as_annotations(dataset, spec.outcome_columns)
    for column in spec.outcome_columns:
        annotation(dataset, column, "outcome")
    spec, noticed = with_patients(dataset, spec)
    return spec, findings + noticed


def kind_for(spec: AnalysisSpec, texts: Sequence[str]) -> type[Outcome]:
    return KINDS.get(spec.task) or next(kind for kind in KINDS.values() if kind.suits(spec, texts))


def _learn_outcome(dataset: Dataset, spec: AnalysisSpec, rows: Ints) -> tuple[Outcome, list[Finding]]:
    meant = meanings(dataset, spec)
    texts = [meant[row] or "" for row in rows]
    if not any(texts):
        raise Refusal(
            "no-labels",
            f"No sample has a known outcome in “{spec.outcome}”.",
            "Choose another column, or mark fewer values as unknown or excluded.",
        )
    kind = kind_for(spec, texts)
    refuse_foreign_options(spec, kind)
    return kind.learn(dataset, spec, rows)


def refuse_foreign_options(spec: AnalysisSpec, kind: type[Outcome]) -> None:
    usual = AnalysisSpec(spec.outcome)
    for name in sorted(foreign_options(kind) - kind.ignores):
        if getattr(spec, name) != getattr(usual, name):
            message = (
                f"“{options_of(spec)[name].label}” does not apply to this outcome ({kind.label.lower()})."
            )
            raise Refusal(
                "bad-setting", message, "Leave it out, or say what the outcome holds.", (name, "task")
            )


def _refuse_bad_roles(dataset: Dataset, spec: AnalysisSpec) -> None:
    for column in spec.outcome_columns:
        if column in (spec.patient, spec.site, spec.group, *spec.covariates):
            raise Refusal(
                "outcome-used-twice",
                f"“{column}” is the outcome, so it cannot also be the patient, site, group or a feature.",
                "Choose another column for that role. Classes can each have the guarantee without it.",
            )
    for name, selection in (("subset", spec.subset), ("holdout", spec.holdout)):
        if selection and selection.column == spec.event:
            message = f"Patients cannot be chosen by “{spec.event}”, which is not known at the start."
            raise Refusal("outcome-used-twice", message, "Choose another column.", (name,))
    if not dataset.features and not spec.covariates:
        raise Refusal("no-features", f"“{dataset.name}” has no measurements.", "Load a matrix of features.")
    unknown = set(spec.not_batches) - batch_names(dataset) if spec.not_batches else ()
    for role, columns in (("site", [spec.site_column]), ("subgroup", spec.subgroups), ("batch", unknown)):
        for name in filter(None, columns):
            annotation(dataset, name, role)


def _drawn_out(samples: Samples, among: Bools, spec: AnalysisSpec) -> Bools:
    patients = np.random.default_rng([spec.seed, 5]).permutation(np.unique(samples.patients[among]))
    return np.isin(samples.patients, patients[: round(spec.holdout_share * len(patients))])


def _patients_on_both_sides(names: tuple[str, ...], spec: AnalysisSpec, refuse: bool) -> Finding:
    by = f", going by “{spec.patient_column}”," if spec.patient_column else ""
    message = f"The samples {listing(names)} belong{by} to patients who are also held out"
    if refuse:
        remedy = "Hold out whole patients, or let Confomics make the splits."
        raise Refusal(
            "patient-on-both-sides", f"{message}, which would flatter the result.", remedy, ("holdout",)
        )
    return Finding("patient-on-both-sides", "info", f"{message}, so they were left out of the training.")


def _without_leaks(study: Study) -> Study:
    dataset, rows = study.dataset, study.labelled
    leaked = take(dataset.features, leaked_features(dataset, rows, study.target(rows)))
    if not (leaked := tuple(name for name in leaked if name not in study.spec.real_features)):
        return study
    finding = Finding(
        "leak-set-aside",
        "warning",
        f"Set aside, as unlike the other features and nearly giving the outcome: {listing(leaked)}.",
        "Keep one only if it is a real measurement that every new patient will have.",
        ("real_features",),
        leaked,
    )
    dataset = as_annotations(dataset, leaked)
    return replace(study, dataset=dataset, set_aside=leaked, findings=(*study.findings, finding))


def _with_site(study: Study) -> Study:
    spec = study.spec
    if spec.site is not None:
        return study
    others = {*spec.outcome_columns, spec.patient or NO_COLUMN, *spec.not_batches}
    spec = replace(spec, site=find_site(study.dataset, study.labelled, others) or NO_COLUMN)
    return replace(study, dataset=as_annotations(study.dataset, spec.columns), spec=spec)
