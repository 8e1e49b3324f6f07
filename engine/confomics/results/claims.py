"""What may be promised at a level. Every guarantee that is printed comes from here."""

from dataclasses import dataclass, replace

from confomics.findings import Finding, gravest_first, percent
from confomics.results.conditions import Conditions, Status
from confomics.results.model import Model
from confomics.results.runs import Cohort, Prediction, Run
from confomics.results.support import too_few_samples


@dataclass(frozen=True)
class Claim:
    status: Status
    text: str

    @property
    def guaranteed(self) -> bool:
        return self.status == "guaranteed"


def findings_at(run: Run, level: float) -> tuple[Finding, ...]:
    """Where classes have their own levels, each pool has to support that of its class."""
    promise, pools = run.plan.outcome.promise(run.spec, level, run.counts.class_calibrating), run.counts.pools
    own = dict(promise.own_levels if promise.within else ())
    levels = {pool: own.get(pool.name, max(own.values(), default=level)) for pool in pools}
    too_few = (
        too_few_samples(
            run.plan,
            replace(run.counts, pools=tuple(pool for pool in pools if levels[pool] == one)),
            one,
            evaluated=not isinstance(run, Prediction),
        )
        for one in sorted(set(levels.values()) or {level})
    )
    return gravest_first(filter(None, [*too_few, *run.findings]))


def claim(run: Run, cohort: Cohort, level: float) -> Claim:
    if cohort.effective_size is None or cohort.conditions.status == "void":
        return _claim(run, cohort.conditions, level)
    holds = run.plan.outcome.promise(run.spec, level, run.counts.class_calibrating).holds
    return Claim(
        "untested",
        f"Weighted towards this cohort, {holds} for about {percent(level)} of patients. This is "
        "approximate: the weights are estimates, and it assumes that only the mix of patients changed, "
        "not how the outcome follows from the features. The weighted calibration set counts as "
        f"{cohort.effective_size:.0f} patients.",
    )


def model_claim(model: Model) -> Claim:
    """For patients like those that it was made on."""
    return _claim(model, model.conditions, model.spec.confidence)


def _claim(made: Run | Model, conditions: Conditions, level: float) -> Claim:
    spec, plan, counts = made.spec, made.plan, made.counts
    if reasons := conditions.in_state("failed"):
        opening = (
            "Not validated on this cohort." if conditions.same_population in reasons else "No guarantee."
        )
        return Claim("void", " ".join([opening, *(reason.text for reason in reasons)]))
    if not counts.calibrating_patients:
        return Claim(
            "untested", "This model rules nothing out until it is adopted on local labelled samples."
        )

    promise = plan.outcome.promise(spec, level, counts.class_calibrating)
    pools = " and ".join(filter(None, (promise.within, spec.group and f"each value of “{spec.group}”")))
    words = (
        f"{percent(promise.level)} of new patients{pools and f' in {pools}'}, on average, {promise.holds}."
    )
    if promise.own_levels:
        words += (
            f" By class: {', '.join(f'{percent(own)} for “{name}”' for name, own in promise.own_levels)}."
        )
    like = "the local patients" if plan.adopted else "the training patients"
    like = like if counts.fitting_patients else "the patients who calibrated it"
    if plan.method.ranks_sites:
        like = "the training sites"
    also = promise.restriction and f", and {promise.restriction}"
    origin = "a new site, drawn like" if plan.method.ranks_sites else "the same population as"
    words += f" They must come from {origin} {like}{also}."
    if plan.method.ranks_sites:
        words += " The average is over sites."
    pooled = [pool.calibrating for pool in counts.pools]
    if caveat := plan.method.caveat(promise.level, pooled) or promise.caveat:
        return Claim("untested", f"For about {words} {caveat}")
    if doubts := conditions.in_state("untested"):
        reason = " ".join(doubt.text for doubt in doubts)
        return Claim(
            "untested", f"Not yet shown for these samples. {reason} The model is set so that for {words}"
        )
    return Claim(
        "guaranteed", f"For at least {words} One study can fall above or below that. {promise.note}".strip()
    )
