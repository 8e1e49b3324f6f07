"""The plan and the conditions for the outputs of a model that the user fitted elsewhere."""

from dataclasses import replace

import numpy as np

from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.findings import Finding, Refusal, listing
from confomics.methods.fixed import FIXED
from confomics.models.learners.given import Given
from confomics.models.learners.linear import Linear
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.options import AUTO
from confomics.planning.automatic import make_plan, settled
from confomics.results.conditions import Condition, failed
from confomics.results.model import Model
from confomics.results.plan import Plan
from confomics.study.own_scores import are_probabilities, only_scores, own_study, scored_classes
from confomics.study.spec import AnalysisSpec
from confomics.study.study import Study

# Each of these asks for something to be fitted.
_OF_A_FIT = (
    "own_rescale",
    "covariates",
    "method",
    "learner",
    "features",
    "tune",
    "normalised",
    "batch_control",
    "weighted",
    "learning_curve",
)
_WORTH_RESCALING = 0.25  # Of the loss without features.
_ASK = "Say whether it did. If it did, give the scores of patients that it never saw."
_SEEN = {
    "no": Condition("vouched", "You vouch that your model never saw these patients."),
    "cross-validated": Condition(
        "untested",
        "The scores are cross-validated, so they come from other fits than the one that will score new "
        "patients. That usually reaches the level, but has no proof.",
    ),
    "unsure": Condition(
        "untested",
        "It is not known whether your model saw these patients.",
        Finding(
            "own-model-unsure",
            "warning",
            "The guarantee holds only if your model never saw these patients, and that is not known.",
            _ASK,
            ("own_model_saw",),
        ),
    ),
    "yes": failed(
        Finding(
            "own-model-saw",
            "warning",
            "Your model saw these patients, so its scores for them are better than a new patient's will be.",
            "Give the scores of patients who had no part in choosing its features, tuning it or fitting it.",
        )
    ),
}


def seen_condition(answer: str) -> Condition:
    return _SEEN[answer]


def seen_locally(vouched: bool) -> Condition:
    """What was said of the parent's patients says nothing of a new site's."""
    unsure = _SEEN["unsure"]
    assert unsure.finding
    asking = replace(unsure.finding, remedy="If it never did, vouch for that.", settings=("fixed_panel",))
    return _SEEN["no"] if vouched else replace(unsure, finding=asking)


def own_model_plan(dataset: Dataset, asked: AnalysisSpec, new_samples: int) -> tuple[Study, Plan]:
    """Probabilities and predictions are taken as they are. Any other score gets a line to the outcome."""
    study = own_study(dataset, asked)
    if (given := _as_given(study)) is not None:
        return given
    spec = replace(study.spec, learner=Linear.key) if asked.learner == AUTO else study.spec
    plan = make_plan(replace(study, spec=spec), new_samples)
    why = "How your model's scores relate to the outcome is learned inside every fit."
    return study, replace(plan, reason=f"{why} {plan.reason}")


def scores_for(model: Model, dataset: Dataset) -> Dataset:
    """New samples, which need scores of the kind that calibrated the model."""
    if not model.spec.own_scores:
        return dataset
    scores = only_scores(as_annotations(dataset, model.columns), model.features)
    gaps = np.isnan(scores.values).any(axis=1)
    checks = [(gaps, "have no score from your model", "Fill in their scores, or leave those samples out.")]
    if model.plan.learner is Given and model.plan.classes:
        what = "have scores that are not probabilities, as those that calibrated this model were"
        checks.append((~are_probabilities(scores.values), what, "Give them from 0 to 1, not in percent."))
    for wrong, what, remedy in checks:
        if wrong.any():
            names = listing(take(scores.samples, np.flatnonzero(wrong)))
            raise Refusal("bad-scores", f"The samples {names} {what}.", remedy)
    return scores


def _as_given(study: Study) -> tuple[Study, Plan] | None:
    spec, classes, usual = study.spec, study.outcome.classes, AnalysisSpec(study.spec.outcome)
    fitted = any(getattr(spec, name) != getattr(usual, name) for name in _OF_A_FIT)
    if fitted or spec.transform != "none" or spec.outcome_scale not in (AUTO, "plain"):
        return None
    if not Given.fits(study.target(study.drawn)):
        return None
    settings: dict[str, float] = {}
    if classes:
        used = np.concatenate([study.labelled, study.unlabelled, study.held_out])
        labels = scored_classes(spec, classes)
        if labels is None or not are_probabilities(study.dataset.values[used]).all():
            return None
        if len(labels) == len(classes):
            study = replace(study, dataset=study.dataset.take_features(np.argsort(labels)))
        elif len(classes) == 2:
            settings["only"] = labels[0]
        else:
            return None
        meaning = f"the probability of {listing([classes[label] for label in labels], 12)}"
    elif len(spec.own_scores) == 1:
        study = own_study(study.dataset, replace(spec, outcome_scale="plain"))
        meaning = f"the prediction of “{spec.outcome}”"
    else:
        return None
    roster, observed = study.roster(per_class=False), study.samples.truth.observed
    plan = replace(
        make_plan(study),
        outcome=settled(study.outcome, spec, FIXED, roster, observed),
        method=FIXED,
        recipe=Recipe(Given.key, settings, seed=spec.seed),
        reason=f"{listing(spec.own_scores, 12)} is taken as {meaning}. Nothing is fitted, so every patient "
        "calibrates.",
    )
    return replace(study, findings=(*study.findings, *_off_scale(study, plan, meaning))), plan


def _off_scale(study: Study, plan: Plan, meaning: str) -> list[Finding]:
    rows, values = study.drawn, study.dataset.values
    target = plan.outcome.target(study.samples.truth.observed[rows])
    given, line = (
        target.loss(Training(recipe, values, rows).fit(target).main.outputs(values, rows))
        for recipe in (plan.recipe, Recipe(Linear.key, dict(Linear.defaults)))
    )
    without = target.loss(np.tile(target.without_features(), (len(rows), 1)))
    # A line gains about 1/n of the loss by chance, and in one cohort of a thousand ten times that.
    if given - line <= _WORTH_RESCALING * without + 10 * values.shape[1] * given / len(rows):
        return []
    return [
        Finding(
            "own-scores-off-scale",
            "warning",
            f"Taken as {meaning}, your scores fit far worse than they could. They may be on another scale, "
            "or run the other way. That costs answers, not the guarantee.",
            "Let Confomics learn how the scores relate to the outcome.",
            ("own_rescale",),
        )
    ]
