"""Deciding each `auto`, from sizes and the kind of values. Nothing here tries a model on the labels."""

from dataclasses import replace

from confomics.arrays import Floats
from confomics.conformal.ranks import patients_needed
from confomics.findings import Refusal
from confomics.methods import BY_SITE, INDUCTIVE, METHODS, TRANSDUCTIVE
from confomics.methods.method import Method, Workload
from confomics.methods.splits import Roster, Splits
from confomics.models.learners import LEARNERS, learner_of
from confomics.models.learners.wrapped import Wrapped
from confomics.models.recipe import Recipe
from confomics.options import AUTO
from confomics.outcomes.kind import Outcome, Room
from confomics.planning.panel import as_a_panel
from confomics.planning.sites import checked_for_sites, plenty_of_sites
from confomics.results.plan import Plan
from confomics.study.encoding import Treatment, blocks_of, suited_treatments
from confomics.study.spec import ALL_FEATURES, AnalysisSpec
from confomics.study.study import Study

_USUAL_LEARNER = "blend"
_MOST_TRANSDUCTIVE_PATIENTS = 1500
_MOST_TRANSDUCTIVE_SECONDS = 20
_LARGE_COHORT, _MOST_SECONDS_A_SAMPLE = 400, 0.05
_SMALL_COHORT = 3  # Times the calibration patients that the level needs.
_WHY_TRANSFORM = {
    "log-cpm": "look like counts, so they become log counts per million",
    "log": "span orders of magnitude, so they are logged",
}


def make_plan(study: Study, new_samples: int = 0) -> Plan:
    spec, dataset, roster = study.spec, study.dataset, study.roster(False).suited_to(study.outcome)
    learner = LEARNERS[_USUAL_LEARNER if spec.learner == AUTO else spec.learner]
    if spec.estimator is not None:
        learner = Wrapped
    features = learner.usual_features if spec.features is None else spec.features
    recipe = Recipe(
        learner.key,
        dict(learner.defaults),
        features=ALL_FEATURES if features >= len(dataset.features) + len(spec.covariates) else features,
        tune=spec.tune,
        difficulty=spec.normalised,
        seed=spec.seed,
        # Clinical columns are one more block, so that they do not drown among the measurements.
        blocks=tuple(one.width for one in blocks_of(dataset)) if dataset.blocks or spec.covariates else (),
        estimator=spec.estimator,
    )
    method, why = _method(study, workload(study, recipe), new_samples)
    _refuse_what_has_no_proof(study, method, recipe)
    spec = checked_for_sites(study, method, roster)
    treatments = suited_treatments(dataset.values[method.jurors(roster)], blocks_of(dataset), spec.transform)
    reasons = [why]
    if spec.panel:
        recipe, treatments = as_a_panel(study, recipe, treatments)
    elif spec.learner == AUTO and spec.estimator is None:
        reasons.append("The blend suits a signal in a few features as well as one spread over many.")
    if spec.transform == AUTO:
        reasons += map(_why_treated, treatments)
    outcome = settled(study.outcome, spec, method, roster, study.samples.truth.observed)
    reason = " ".join(filter(None, reasons)) or "The method and the model were set by hand."
    return Plan(outcome, method, recipe, treatments, reason)


def splits_for(study: Study, plan: Plan) -> Splits:
    roster = replace(study.roster(per_class=False), snug=bool(study.spec.panel))
    return plan.method.splits(roster.suited_to(plan.outcome))


def settled(
    outcome: Outcome, spec: AnalysisSpec, method: Method, roster: Roster, observed: Floats
) -> Outcome:
    # Counting the patients who calibrate gives each class its guarantee sooner, which a panel needs. The
    # price is that a class one patient short is hardly ever ruled out.
    one_each = len(roster.drawn) == len(roster.labelled)
    counts_all = bool(spec.panel and outcome.classes) and one_each and not method.ranks_sites
    rows = roster.labelled if counts_all else method.deciding(roster)
    needed, pooled = (
        method.patients_needed(spec.confidence, roster.folds),
        spec.group is not None or spec.weighted,
    )
    room = Room(
        observed[rows], roster.patients[rows], needed, counts_all or method.everyone_calibrates, pooled
    )
    return outcome.settled(spec, room)


def workload(study: Study, recipe: Recipe, new_samples: int = 0) -> Workload:
    others = len(study.labelled) - len(study.drawn) + len(study.unlabelled) + len(study.held_out)
    return Workload(
        outcome=study.outcome,
        learner=learner_of(recipe),
        features=recipe.features,
        tune=recipe.tune,
        width=len(study.dataset.features),
        patients=len(study.drawn),
        others=others + new_samples,
        folds=study.spec.folds,
        repeats=study.spec.repeats,
    )


def _why_treated(treatment: Treatment) -> str:
    why, name = _WHY_TRANSFORM.get(treatment.transform), treatment.block.name
    return f"The values{name and f' of “{name}”'} {why}." if why else ""


def _method(study: Study, work: Workload, new_samples: int) -> tuple[Method, str]:
    spec = study.spec
    if spec.method != AUTO:
        return METHODS[spec.method], ""
    if spec.batch_control or spec.weighted or spec.normalised:
        return INDUCTIVE, "The options chosen need the inductive method."
    if plenty_of_sites(study):
        return BY_SITE, f"“{spec.site}” has enough values to give the guarantee for one that was never seen."
    if spec.panel:
        return INDUCTIVE, "The patients who calibrate a panel have no say in its features or its weights."
    small = work.patients < _SMALL_COHORT * patients_needed(spec.confidence)
    if not work.outcome.refit_cost(work.learner) or not (
        small or (work.learner.refits_quickly and not spec.tune)
    ):
        return (
            INDUCTIVE,
            "The inductive method keeps the guarantee without refitting this model for each sample.",
        )
    seconds = TRANSDUCTIVE.refit_seconds(work)
    each_new = TRANSDUCTIVE.refit_seconds(replace(work, others=work.others + 1)) - seconds
    patience = _MOST_TRANSDUCTIVE_SECONDS * (10 if small else 1)
    # A large cohort loses little by being split, so its model should also be quick to predict with.
    slow_to_predict = work.patients > _LARGE_COHORT and each_new > _MOST_SECONDS_A_SAMPLE
    quick = seconds <= patience and each_new * new_samples <= 3 * patience and not slow_to_predict
    if quick and work.patients <= _MOST_TRANSDUCTIVE_PATIENTS:
        return (
            TRANSDUCTIVE,
            f"The transductive method lets all {work.patients:,} patients both fit and calibrate.",
        )
    return INDUCTIVE, "At this size the inductive method is much quicker, with the same guarantee."


def _refuse_what_has_no_proof(study: Study, method: Method, recipe: Recipe) -> None:
    spec, outcome, learner = study.spec, study.outcome, learner_of(recipe)
    one_split = not method.everyone_calibrates and len(study.drawn) == len(study.labelled)
    change = "Turn the option off, or change the method."
    if not learner.fits(study.target(study.drawn)):
        message = f"{learner.label} cannot learn this outcome ({outcome.label.lower()})."
        raise Refusal("bad-setting", message, "Leave the learner on automatic.", ("learner",))
    if method.everyone_calibrates and outcome.one_fit_only:
        message = f"This outcome ({outcome.label.lower()}) needs the inductive method."
        raise Refusal("bad-setting", message, "Leave the method on automatic.", ("method",))
    if method.leaves_one_out and not outcome.refit_cost(learner):
        message = f"The transductive method has no exact answer for this outcome with {learner.label}."
        remedy = "Choose the blend or the linear model, or the inductive or cross-conformal method."
        raise Refusal("bad-setting", message, remedy, ("learner", "method"))
    if spec.normalised and method.leaves_one_out:
        message = "Difficulty-normalised intervals need the inductive or cross-conformal method."
        raise Refusal("bad-setting", message, change, ("normalised", "method"))
    if spec.batch_control and not one_split:
        message = "Control of wrong single answers needs the inductive method and one sample per patient."
        raise Refusal("bad-setting", message, change, ("batch_control", "method"))
    if spec.batch_control and (
        spec.guarantee == "per-class" or spec.class_levels or spec.group or spec.weighted
    ):
        message = "Control of wrong single answers is proven only for the overall, unweighted guarantee."
        remedy = "Turn the option off, or drop the per-class guarantee, the group and the weights."
        raise Refusal("bad-setting", message, remedy, ("batch_control",))
    if spec.weighted and not one_split:
        message = "Weighting for a covariate shift needs the inductive method and one sample per patient."
        raise Refusal("bad-setting", message, change, ("weighted", "method"))
