"""A site's samples, checked against the model that it wants to adopt. Nothing is fitted yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools
from confomics.data.dataset import Dataset, take
from confomics.data.matching import Matching
from confomics.findings import Finding, Refusal, counted, listing
from confomics.methods.calibrated import CalibratedPredictor
from confomics.options import AUTO, automatic_or, check_options, option
from confomics.outcomes.scorer import Scorer
from confomics.planning.local_labels import LocalSplit, local_split, local_support
from confomics.progress import SILENT, Progress
from confomics.results.matches import Matches, matches_of
from confomics.results.model import Model
from confomics.study.omics import without_omics
from confomics.study.samples import find_groups, in_id_order, read_samples
from confomics.study.spec import UseSpec
from confomics.study.study import FEWEST_PATIENTS, Study
from confomics.workflows.intake import Intake, empty_columns, local_spec, matched
from confomics.workflows.predict import TRAINING_COHORT, refuse_repeats_in_a_batch


@dataclass(frozen=True)
class AdoptSpec(UseSpec):
    fixed_panel: bool = option(
        False,
        "These samples had no part in choosing the features",
        "You vouch that the model's features were chosen without the outcomes of these local samples. For "
        "the scores of your own model, you vouch that it never saw these patients.",
    )
    each_class: bool = option(
        False,
        "Guarantee each class",
        "Keeps enough patients of every class to calibrate, even if fewer are then left to align.",
    )
    no_batches: bool = option(
        False,
        "No column of these samples is a batch",
        "You vouch that a local column which follows the outcome had no effect on how they were measured.",
        advanced=True,
    )
    direction: str = option(
        AUTO,
        "Direction of the values",
        "Ct values fall as expression rises. Automatic judges by the file, the means and the outcomes.",
        choices=automatic_or({"same": "As in the training data", "reversed": "Reversed, as Ct values are"}),
        advanced=True,
    )
    frozen: bool = option(
        False,
        "Keep the fit as it is",
        "Every labelled patient calibrates, and no feature is aligned. Only for the same platform and units.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        check_options(self)


@dataclass(frozen=True, eq=False)
class LocalSite:
    seen_by_parent: Intake  # With gaps for what the site does not measure.
    study: Study
    split: LocalSplit
    measured: Bools  # Over the parent's features.

    @property
    def measured_columns(self) -> Bools:
        """Over the columns that the parent's encoding gives."""
        kept = self.seen_by_parent.model.encoding.kept
        return np.append(self.measured, True)[kept.clip(max=len(self.measured))]

    @property
    def matches(self) -> Matches | None:
        parent = self.seen_by_parent
        return matches_of(parent.matching, parent.model.encoding.symbols, ~self.measured)

    @property
    def plan_words(self) -> str:
        """What the local patients are used for."""
        patients, split = self.study.samples.patients, self.split
        aligning, calibrating = (
            len(np.unique(patients[rows])) for rows in (split.aligning, split.calibrating)
        )
        if not aligning:
            return f"The parent's fit is frozen, and {counted(calibrating, 'local patient')} calibrate it."
        return (
            f"{counted(aligning, 'local patient')}, drawn at random, align each feature to the site, and "
            f"{calibrating:,} others calibrate."
        )

    @property
    def findings(self) -> list[Finding]:
        model = self.seen_by_parent.model
        read = parent_fit(model).pipeline.columns
        if not len(lacking := read[~self.measured_columns[read]]):
            return []
        message = (
            f"The site measures {len(read) - len(lacking):,} of the model's {len(read):,} features. The "
            "others stay at their training mean, and the guarantee allows for that: "
            f"{listing(take(model.encoding.names, lacking))}."
        )
        return [Finding("features-unmeasured", "info", message)]


def local_site(model: Model, dataset: Dataset, use: AdoptSpec, progress: Progress = SILENT) -> LocalSite:
    matching = matched(model, dataset, use)
    dataset = matching.dataset
    spec, findings = local_spec(model, dataset, use)
    samples = read_samples(dataset, spec, model.plan.outcome, model.groups)
    values = model.encoding.apply(_readable(model, matching), progress.quiet())
    data = Intake(model, spec, matching, samples, values, (*matching.findings, *findings))
    study = _local_study(data, use, progress)
    split, measured = local_split(study, align=not (use.frozen or model.spec.own_scores)), matching.found
    if len(split.aligning):  # Those who calibrate have no say in what is read.
        measured = ~empty_columns(matching.values(np.arange(len(model.features)))[split.aligning])
    site = LocalSite(data, study, split, measured)
    _refuse_what_cannot_be_read(site, use)
    return site


def parent_fit(model: Model) -> Scorer:
    """The fit that saw most patients, without their rows."""
    predictor = model.predictor
    whole = predictor.whole if isinstance(predictor, CalibratedPredictor) else None
    return (whole or predictor.plain).shareable()


def _readable(model: Model, matching: Matching) -> Matching:
    """A parent that was trained on counts refuses negative values, but its answers are only for show."""
    if all(one.transform != "log-cpm" for one in model.encoding.treatments):
        return matching
    return replace(matching, dataset=replace(matching.dataset, values=matching.dataset.values.clip(0)))


def _refuse_what_cannot_be_read(site: LocalSite, use: AdoptSpec) -> None:
    model = site.seen_by_parent.model
    read = parent_fit(model).pipeline.columns
    if len(read) and not site.measured_columns[read].any():
        raise Refusal(
            "missing-features",
            f"“{site.study.dataset.name}” has values for none of the features that the model reads, such as "
            f"{listing(take(model.encoding.names, read))}.",
            "Measure some of them, or make a model from the features that the site has.",
        )
    if use.direction == "reversed" and not len(site.split.aligning):
        message = "Reversed values have to be aligned, and no local sample is left for that."
        raise Refusal("too-few-samples", message, local_support(model), ("direction", "frozen"))


def _require_outcomes(dataset: Dataset, columns: Sequence[str], blank_will_do: bool) -> None:
    """The model has fixed their headings, so no other column can be chosen."""
    if not (absent := [name for name in columns if name not in dataset.annotations]):
        return
    others = [name for name in dataset.annotations if name not in columns]
    remedy = "Add a sample sheet with the local outcomes under the model's headings."
    if others:
        remedy = f"Give the local outcomes the model's headings. The other columns are {listing(others, 12)}."
    if blank_will_do and len(absent) < len(columns):
        remedy += " For an outcome that the site does not measure, add a blank column: it gets no interval."
    message = (
        f"The model's outcome needs {listing(absent)}, which “{dataset.name}” and its sample sheet lack."
    )
    raise Refusal("missing-column", message, remedy)


def _local_study(data: Intake, use: AdoptSpec, progress: Progress) -> Study:
    model, dataset, spec = data.model, data.dataset, without_omics(data.spec)
    _require_outcomes(dataset, spec.outcome_columns, blank_will_do=bool(spec.further_outcomes))
    if model.spec.patient_column and not spec.patient_column and use.patient is None:
        raise Refusal(
            "missing-column",
            f"The model counts patients by “{model.spec.patient_column}”, which the local samples lack.",
            "Name their patient column, or “none” if each sample is a different patient.",
            ("patient",),
        )
    spec, truth = replace(spec, guarantee="per-class") if use.each_class else spec, data.samples.truth
    groups = find_groups(dataset, spec, truth.eligible)
    labelled, unlabelled = (
        in_id_order(dataset, truth.eligible & part) for part in (truth.labelled, ~truth.labelled)
    )
    samples = read_samples(dataset, spec, model.plan.outcome, groups)
    if (patients := len(np.unique(samples.patients[labelled]))) < FEWEST_PATIENTS:
        message = f"Only {counted(patients, 'local patient')} have a known outcome."
        raise Refusal("too-few-samples", message, local_support(model))
    if len(again := data.seen_before(labelled, progress)):
        names = listing(take(dataset.samples, again))
        message = f"The model has already seen the samples {names}, or others of the same patients."
        raise Refusal("training-samples-again", message, "Adopt it on new patients only.")
    if data.is_the_training_cohort(np.concatenate([labelled, unlabelled])):
        raise Refusal(TRAINING_COHORT.code, TRAINING_COHORT.message, TRAINING_COHORT.remedy)
    refuse_repeats_in_a_batch(data, labelled)
    outcome = model.plan.outcome.on_scale_of(parent_fit(model)).at_new_site(truth, labelled)
    excluded = int(np.count_nonzero(~truth.eligible))
    left_out = {"Outcome excluded, or outside the range": excluded} if excluded else {}
    return Study(dataset, spec, outcome, groups, samples, labelled, unlabelled, labelled[:0], left_out)
