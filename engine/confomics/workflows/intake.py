"""Giving a dataset to a locked model: matched by name and read as in training, or refused."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.data.identity import Sketch
from confomics.data.matching import Matching, numbered_repeats
from confomics.findings import Finding, Refusal, counted, listing
from confomics.guards.again import sampled_before, scored_before
from confomics.guards.patients import patients_from
from confomics.planning.own_model import scores_for
from confomics.progress import SILENT, Progress
from confomics.results.conditions import Condition
from confomics.results.matches import Matches, matches_of
from confomics.results.model import Model
from confomics.shift.comparison import Comparison
from confomics.shift.leading import (
    MOST_LEADING,
    beyond_p_value,
    leading_p_values,
    output_p_value,
    with_leading,
)
from confomics.shift.reference import Reference
from confomics.study.masking import (
    among_themselves,
    block_spans,
    columns_in,
    lacking_columns,
    renormalised_blocks,
)
from confomics.study.omics import in_own_pool, with_omics
from confomics.study.recognition import with_codes, with_patients
from confomics.study.samples import Samples, one_per_patient, read_samples, with_matches
from confomics.study.spec import AnalysisSpec, UseSpec
from confomics.workflows.lacking import WAYS_ON, Lack, of_blocks, weights

AS_IT_IS = UseSpec()
# A feature that had gaps in training may lack a value in a few new samples, unless that is this unlikely.
_UNLIKELY_GAP = 1e-4
_FULL_OF_GAPS = 0.005
_MOST_WEIGHT_FILLED = 0.1
_RUN_AGAIN = (
    "The model tells features of one name apart by their order, which another file need not keep. Run its "
    "analysis again from the files, or adopt it on what can be matched."
)


@dataclass(frozen=True, eq=False)
class Intake:
    """A dataset as a model sees it."""

    model: Model  # Without what the dataset lacks.
    spec: AnalysisSpec  # The model's, with this dataset's patient column and codes.
    matching: Matching
    samples: Samples
    values: Matrix
    findings: tuple[Finding, ...] = ()
    lack: Lack | None = None

    @property
    def dataset(self) -> Dataset:
        return self.matching.dataset

    @cached
    def lacking(self) -> Bools:
        """Over the model's features."""
        return self.lack.features if self.lack else ~self.matching.found

    @cached
    def present(self) -> Bools:
        return ~lacking_columns(self.model.encoding, self.lacking)

    @cached
    def reference(self) -> Reference:
        """Cut to the features that the dataset has."""
        reference, present = self.model.reference, self.present[self.model.reference.columns]
        return reference if present.all() else reference.keep(present)

    @property
    def same_meaning(self) -> Condition:
        if self.matching.other_platform:
            text = "Features were matched by their gene, and may be measured in another way."
            return Condition("untested", text)
        if self.lack:
            return self.lack.condition
        return Condition("established", "Every feature and clinical value was matched by name.")

    @property
    def matches(self) -> Matches | None:
        return matches_of(self.matching, self.model.encoding.symbols, self.lacking)

    def watched(self, rows: Ints) -> Matrix:
        if len(rows) > len(self.values) / 2:  # One axis at a time is several times as quick.
            return self.values.take(self.reference.columns, axis=1)[rows]
        return self.values[np.ix_(rows, self.reference.columns)]

    def parts(self, rows: Ints, answering: bool = False) -> list[tuple["Intake", Ints]]:
        """The rows by the omics blocks that they lack, the most numerous first.

        Those with a pool of their own are answered by the whole model, but judged on what they have.
        """
        gaps = self.block_gaps if answering else _by_pattern(self._lacking_blocks)
        found = [(self.without(blocks), rows[among[rows]]) for blocks, among in gaps.items()]
        return sorted((part for part in found if len(part[1])), key=lambda part: -len(part[1]))

    def novelty(self, rows: Ints, progress: Progress = SILENT) -> Floats:
        p_values = np.empty(len(self.values))
        for part, own in self.parts(rows):
            p_values[own] = part.reference.novelty(part.watched(own), progress.quiet())
        return np.where(self.too_gappy, 1 / (self.reference.patients + 1) / 2, p_values)[rows]

    @cached
    def too_gappy(self) -> Bools:
        """Samples that lack much of what the fit leans on, where the training patients had it all."""
        model, found = self.model, np.zeros(len(self.values), bool)
        usual = np.append(_usual_gaps(model), 1)[model.encoding.kept.clip(max=len(model.features))]
        for part, own in self.parts(np.arange(len(found))) if np.isnan(self.values.max()) else ():
            gaps = np.isnan(self.values[own]) & part.present & (usual == 0)
            found[own] = gaps.any() and gaps @ weights(model) > _MOST_WEIGHT_FILLED
        return found

    @cached
    def block_gaps(self) -> dict[tuple[int, ...], Bools]:
        """The rows that lack each set of blocks. Those who have a pool of their own need no other model."""
        model, gaps = self.model, self._lacking_blocks.copy()
        if gaps.any():
            gaps[in_own_pool(gaps, model.encoding, model.spec, model.groups)] = False
        return _by_pattern(gaps)

    @cached
    def _lacking_blocks(self) -> Bools:
        model, spans = self.model, block_spans(self.model.encoding)
        gaps = np.zeros((len(self.values), len(spans)), bool)
        for at, span in enumerate(spans if len(spans) > 1 else ()):
            columns = columns_in(model.encoding, span)
            if self.present[columns].any():
                gaps[:, at] = empty_columns(self.values[:, columns].T)
        if gaps.any():
            gaps[empty_columns(self.values[:, model.encoding.kept < len(model.features)].T)] = False
        return gaps

    def without(self, blocks: tuple[int, ...]) -> "Intake":
        if not blocks:
            return self
        lack = Lack(
            self.lack.whole if self.lack else self.model, self.lacking | of_blocks(self.model, blocks)
        )
        return replace(self, model=lack.model, lack=lack)

    def with_leading(self, shift: Comparison, rows: Ints, plain: Floats | None = None) -> Comparison:
        """Adds the tests of the features that the model leans on most, and of its score.

        `plain` has the score of every row of the dataset, if it has been worked out.
        """
        model, drawn = self.model, one_per_patient(rows, self.samples.patients, self.spec.seed)
        leading = np.flatnonzero(self.present[model.shown])[:MOST_LEADING]
        uses, by_name, of_output = [model.feature_use[at] for at in leading], {}, 1.0
        sizes = np.array(model.counts.class_patients or [model.counts.patients])
        quantiles = np.array([use.quantiles for use in uses], np.float64)
        if quantiles.shape[1:2] == sizes.shape:
            found = leading_p_values(quantiles, sizes, self.values[np.ix_(drawn, model.shown[leading])])
            by_name = {use.name: float(one) for use, one in zip(uses, found, strict=True)}
        if (own := model.predictor.held_out) and own.exact and own.plain.ndim > own.truth.ndim:
            new = model.predictor.plain.score(self.values, drawn).plain if plain is None else plain[drawn]
            of_output = output_p_value(own.plain, own.truth.astype(np.int64), own.patients, new)
        elif (reference := self.reference).values is not None and reference.strata is not None:
            watched = np.isin(reference.columns, model.shown[leading])
            if watched.any():
                new = self.values[np.ix_(drawn, reference.columns[watched])]
                of_output = beyond_p_value(reference.values[:, watched], reference.strata, new)
        return with_leading(shift, by_name, of_output)

    def seen_before(self, rows: Ints, progress: Progress = SILENT) -> Ints:
        """The rows that this model, or one that it was adopted from, is known to have seen."""
        if (held := self.model.patient_data) is None:
            return rows[scored_before(*self.reference.own_scores(self.watched(rows)))]
        shared, encoding = self.present[held.seen.columns], self.model.encoding
        columns = held.seen.columns[shared]
        known, new = held.seen.values[:, shared], self.values[np.ix_(rows, columns)]
        for treatment, span in renormalised_blocks(encoding, self.lacking):
            if (inside := np.isin(columns, columns_in(encoding, span))).any():
                for side in (known, new):
                    side[:, inside] = among_themselves(side[:, inside], treatment)
        sketch = Sketch(np.arange(len(columns)), known)
        again = sketch.recognises(new, np.arange(len(rows)), np.ones(len(columns), bool), progress)
        # Another sample of a training patient does harm only where its outcome is held against the model.
        if self.reference.values is not None and self.samples.truth.labelled[rows].any():
            again |= sampled_before(self.reference.values, self.watched(rows))
            progress.check()
        return rows[again]

    def is_the_training_cohort(self, rows: Ints) -> bool:
        """All that a model without its patients' data can tell."""
        drawn = one_per_patient(rows, self.samples.patients, self.spec.seed)
        return self.model.patient_data is None and self.reference.too_alike(self.watched(drawn))


def _by_pattern(gaps: Bools) -> dict[tuple[int, ...], Bools]:
    if not gaps.any():
        return {(): np.ones(len(gaps), bool)}
    return {
        tuple(np.flatnonzero(pattern).tolist()): (gaps == pattern).all(axis=1)
        for pattern in np.unique(gaps, axis=0)
    }


def take_in(model: Model, dataset: Dataset, use: UseSpec = AS_IT_IS, progress: Progress = SILENT) -> Intake:
    matching = matched(model, dataset, use)
    dataset, (lack, gaps) = matching.dataset, _lacking(model, matching)
    if lack and not lack.is_small:
        raise Refusal(
            "missing-features",
            f"The model needs {counted(len(lack.names), 'feature')} that “{dataset.name}” lacks or holds no "
            f"value for: {listing(lack.names, 20 if len(lack.names) <= 20 else 5)}.",
            _RUN_AGAIN if any(map(numbered_repeats(model.features).__contains__, lack.names)) else WAYS_ON,
        )
    spec, findings = local_spec(model, dataset, use)
    samples = read_samples(dataset, spec, model.plan.outcome, model.groups)
    values = model.encoding.apply(matching, progress)
    if lack:
        lack.refuse_if_unsafe()
        model, values = lack.model, lack.restored(values)
        findings.append(lack.finding)
    data = Intake(model, spec, matching, samples, values, (), lack)
    return replace(data, findings=(*matching.findings, *findings, *_gap_findings(data, gaps)))


def matched(model: Model, dataset: Dataset, use: UseSpec) -> Matching:
    """The dataset's features, columns and clinical values, as the model names them."""
    dataset = as_annotations(scores_for(model, dataset), [*model.columns, *filter(None, [use.patient])])
    matching = model.encoding.match(with_matches(dataset, use.matched))
    for covariate in model.encoding.covariates:
        covariate.refuse_other_meanings(matching.dataset, np.arange(len(dataset.samples)))
    return with_omics(matching, model.encoding, model.spec, model.groups)


def local_spec(model: Model, dataset: Dataset, use: UseSpec) -> tuple[AnalysisSpec, list[Finding]]:
    """Where the dataset lacks the model's patient column, its own is looked for."""
    own = model.spec.patient_column
    patient = use.patient or (own if own and patients_from(dataset, own) is not None else None)
    spec, found = with_patients(dataset, replace(model.spec, patient=patient))
    spec, coded = with_codes(dataset.annotations.get(spec.outcome, ()), spec, model.plan.outcome)
    # The codes are the model's to settle, so their remedy does not apply here.
    return spec, [*found, *(replace(one, remedy="", settings=()) for one in coded)]


def missing_features(model: Model, dataset: Dataset) -> tuple[str, ...]:
    """None if the model can do without them."""
    try:
        lack, _ = _lacking(model, model.encoding.match(dataset))
    except Refusal:
        return model.needed_features
    return lack.names if lack and not lack.is_small else ()


def empty_columns(values: Matrix) -> Bools:
    return np.isnan(np.fmax.reduce(values, axis=0))


def _usual_gaps(model: Model) -> Floats:
    """In data that are full of gaps, a feature that had none in training can still have one next time."""
    patchy = model.missing_share.sum() > _FULL_OF_GAPS * len(model.features)
    return model.missing_share.clip(1 / (model.counts.samples + 2) if patchy else 0)


def _lacking(model: Model, matching: Matching) -> tuple[Lack | None, Ints]:
    """What the dataset lacks, if the model needs any of it, and the needed features that only have gaps."""
    needed, lacking = model.needed, ~matching.found
    values = matching.values(needed)
    usual, empty = _usual_gaps(model)[needed], empty_columns(values)
    lacking[needed] |= empty & (usual ** len(values) < _UNLIKELY_GAP)
    for span in block_spans(model.encoding):
        inside = (needed >= span.start) & (needed < span.stop)
        if empty[inside].all() and lacking[needed[inside]].any():
            lacking[span] = True
    gaps = needed[np.isnan(values.max(axis=0)) & ~lacking[needed]]
    return Lack(model, lacking) if lacking[needed].any() else None, gaps


def _gap_findings(data: Intake, gaps: Ints) -> list[Finding]:
    model, findings = data.model, []
    for blocks, among in data.block_gaps.items():
        if blocks and (lack := data.without(blocks).lack):
            lack.refuse_if_unsafe()
            samples = take(data.dataset.samples, np.flatnonzero(among))
            names = tuple(model.encoding.treatments[at].block.name for at in blocks)
            message = f"{listing(samples)} lack {listing(names)}, and are ranked among patients without it."
            findings.append(Finding("blocks-lacking", "info", message))
            gaps = gaps[~lack.features[gaps]]
    if samples := take(data.dataset.samples, np.flatnonzero(data.too_gappy)):
        message = f"{listing(samples)} lack values that carry much of the fit's weight, so get no answer."
        findings.append(Finding("too-many-gaps", "warning", message, "Measure those features again."))
    if names := take(model.features, gaps):
        message = (
            f"{counted(len(names), 'feature')} of the model have gaps in “{data.dataset.name}”, "
            f"which were filled as in training: {listing(names)}."
        )
        findings.append(Finding("new-values-filled", "info", message))
    return findings
