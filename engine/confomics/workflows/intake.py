"""Giving a dataset to a locked model: matched by name and read as in training, or refused."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Ints, Matrix
from confomics.caching import cached
from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.data.matching import Matching
from confomics.findings import Finding, Refusal, counted, listing
from confomics.guards.patients import patients_from
from confomics.planning.own_model import scores_for
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.shift.reference import Reference
from confomics.study.recognition import with_codes, with_patients
from confomics.study.samples import Samples, read_samples, with_matches
from confomics.study.spec import AnalysisSpec, UseSpec

AS_IT_IS = UseSpec()
# A feature that had gaps in training may lack a value in a few new samples, unless that is this unlikely.
_UNLIKELY_GAP = 1e-4
_FULL_OF_GAPS = 0.005


@dataclass(frozen=True, eq=False)
class Intake:
    """A dataset as a model sees it."""

    model: Model
    spec: AnalysisSpec  # The model's, with this dataset's patient column and codes.
    matching: Matching
    samples: Samples
    values: Matrix
    findings: tuple[Finding, ...] = ()

    @property
    def dataset(self) -> Dataset:
        return self.matching.dataset

    @cached
    def present(self) -> Bools:
        return self.model.encoding.present(self.matching)

    @cached
    def reference(self) -> Reference:
        """Cut to the features that the dataset has."""
        reference, present = self.model.reference, self.present[self.model.reference.columns]
        return reference if present.all() else reference.keep(present)

    def watched(self, rows: Ints) -> Matrix:
        return self.values[np.ix_(rows, self.reference.columns)]

    def seen_before(self, rows: Ints) -> Ints:
        """The rows that this model, or one that it was adopted from, is known to have seen."""
        if (held := self.model.patient_data) is None:
            return rows[:0]
        return rows[held.seen.recognises(self.values, rows, self.present)]


def take_in(model: Model, dataset: Dataset, use: UseSpec = AS_IT_IS, progress: Progress = SILENT) -> Intake:
    dataset = scores_for(model, dataset)
    dataset = with_matches(
        as_annotations(dataset, [*model.columns, *filter(None, [use.patient])]), use.matched
    )
    matching = model.encoding.match(dataset)
    lacking, gaps = _lacking(model, matching)
    if lacking.any():
        names = take(model.features, model.needed[lacking])
        raise Refusal(
            "missing-features",
            f"The model needs {counted(len(names), 'feature')} that “{dataset.name}” lacks or holds no "
            f"value for: {listing(names, 20)}.",
            "Add them to the file, adopt the model on what this site measures, or make a panel.",
        )
    for covariate in model.encoding.covariates:
        covariate.refuse_other_meanings(dataset, np.arange(len(dataset.samples)))
    spec, findings = local_spec(model, dataset, use)
    if gaps.any():
        names = take(model.features, model.needed[gaps])
        message = (
            f"{counted(len(names), 'feature')} of the model have gaps in “{dataset.name}”, "
            f"which were filled as in training: {listing(names)}."
        )
        findings.append(Finding("new-values-filled", "info", message))
    samples = read_samples(dataset, spec, model.plan.outcome, model.groups)
    values = model.encoding.apply(matching, progress)
    return Intake(model, spec, matching, samples, values, (*matching.findings, *findings))


def local_spec(model: Model, dataset: Dataset, use: UseSpec) -> tuple[AnalysisSpec, list[Finding]]:
    """Where the dataset lacks the model's patient column, its own is looked for."""
    own = model.spec.patient_column
    patient = use.patient or (own if own and patients_from(dataset, own) is not None else None)
    spec, found = with_patients(dataset, replace(model.spec, patient=patient))
    spec, coded = with_codes(dataset.annotations.get(spec.outcome, ()), spec, model.plan.outcome)
    return spec, found + coded


def missing_features(model: Model, dataset: Dataset) -> tuple[str, ...]:
    try:
        return take(model.features, model.needed[_lacking(model, model.encoding.match(dataset))[0]])
    except Refusal:
        return model.needed_features


def empty_columns(values: Matrix) -> Bools:
    return np.isnan(np.fmax.reduce(values, axis=0))


def _lacking(model: Model, matching: Matching) -> tuple[Bools, Bools]:
    """Of the needed features: those to refuse, and those with gaps."""
    needed = model.needed
    values = matching.values(needed)
    # In data that are full of gaps, a feature that had none in training can still have one next time.
    patchy = model.missing_share.sum() > _FULL_OF_GAPS * len(model.features)
    usual = model.missing_share[needed].clip(1 / (model.counts.samples + 2) if patchy else 0)
    surprising = usual ** len(values) < _UNLIKELY_GAP
    return ~matching.found[needed] | (empty_columns(values) & surprising), np.isnan(values.max(axis=0))
