"""What a cohort of a given size can support, and how many more patients a wish would need."""

from collections.abc import Sequence

from confomics.conformal.ranks import highest_level, patients_needed
from confomics.findings import Finding, counted, listing, percent
from confomics.methods import TRANSDUCTIVE
from confomics.models.learners.panel import Panel
from confomics.results.plan import Counts, Plan
from confomics.study.spec import AnalysisSpec

_MOST_NAMED = 8


def shortfalls(sizes: Sequence[tuple[str, int]], needed: int) -> str:
    parts = [
        f"{f'“{name}”' if name else 'the cohort'} has {size:,} and needs {max(1, needed - size):,} more"
        for name, size in sizes[:_MOST_NAMED]
    ]
    if len(sizes) > _MOST_NAMED:
        parts.append(f"{len(sizes) - _MOST_NAMED} others fall short too")
    return "; ".join(parts)


def too_few_samples(plan: Plan, counts: Counts, level: float, evaluated: bool = True) -> Finding | None:
    """`evaluated` is False for a locked model, where only its own calibration counts."""
    if not counts.calibrating_patients:
        message = "Without its patients' data this model has nobody to calibrate it, so rules nothing out."
        return Finding(
            "too-few-samples", "warning", message, "It must be adopted on local labelled samples first."
        )
    sizes = [
        min(pool.calibrating, pool.calibrating_in_evaluation) if evaluated else pool.calibrating
        for pool in counts.pools
    ]
    needed, method = patients_needed(level), plan.method
    short = [pool for pool, size in zip(counts.pools, sizes, strict=True) if size < needed]
    if not short:
        return None
    cohort = method.patients_needed(level, counts.folds)
    named = any(pool.name for pool in counts.pools)
    lacking = [(pool.name, pool.patients) for pool in short if pool.patients < cohort]
    message = (
        f"At {percent(level)}, ruling anything out takes {counted(needed, 'calibration patient')}"
        f"{' in each class or group' if named else ''}, and there are as few as {min(sizes):,}. "
    )
    message += (
        "Regions cannot exclude the classes or groups that fall short."
        if named
        else "Regions exclude nothing."
    )
    if lacking:
        message += f" This method then needs {counted(cohort, 'patient')}: {shortfalls(lacking, cohort)}."
    remedies = ["Add patients" if lacking else "Run the analysis again with more patients kept to calibrate"]
    if highest_level(min(sizes)) >= 0.5:
        remedies.append(f"read it at {percent(highest_level(min(sizes)))} or lower")
    if named:
        remedies.append("ask for the overall guarantee without groups")
    if method.leaves_one_out and named and counts.samples > counts.patients:
        remedies.append("use the inductive method, which counts every sample of a patient")
    if (
        TRANSDUCTIVE.patients_needed(level, counts.folds) < cohort
        and lacking
        and plan.outcome.refit_cost(plan.learner)
        and plan.learner is not Panel
    ):
        remedies.append("use the transductive method, which needs fewest")
    return Finding("too-few-samples", "warning", message, ", or ".join(remedies) + ".")


def class_support(spec: AnalysisSpec, plan: Plan, counts: Counts) -> str:
    """What each class gets, in words."""
    level, sizes = spec.confidence, list(zip(plan.classes, counts.class_patients, strict=True))
    needed = plan.method.patients_needed(level, counts.folds)
    text = f"To guarantee each class at {percent(level)} takes {counted(needed, 'patient')} in each"
    if small := [(name, size) for name, size in sizes if size < needed]:
        return f"{text}: {shortfalls(small, needed)}."
    return f"{text}; your smallest class, with {min(counts.class_patients):,}, has enough."


def small_classes(spec: AnalysisSpec, plan: Plan, counts: Counts) -> list[Finding]:
    """For classes to which `auto` could not give the level."""
    promise = plan.outcome.promise(spec, spec.confidence, counts.class_calibrating)
    levels = dict(promise.own_levels)
    short = [name for name in plan.classes if levels.get(name, 0) < spec.confidence]
    if (
        spec.guarantee != "auto"
        or spec.group
        or promise.within
        or not short
        or not counts.calibrating_patients
    ):
        return []
    message = f"{percent(spec.confidence)} holds overall, but not for each class."
    if lower := [f"“{name}” has {percent(levels[name])}" for name in short if name in levels]:
        message += f" Each gets the highest level that it supports: {', '.join(lower[:_MOST_NAMED])}."
    remedy = "Add patients, or choose a lower confidence level."
    if bare := [name for name in short if name not in levels]:
        message += f" There is no level for {listing(bare)}, which may be missed far more often."
        remedy = "Add patients, merge a small class with another, or leave it out."
    if min(counts.class_patients) >= plan.method.patients_needed(spec.confidence, counts.folds):
        return [
            Finding(
                "small-classes", "warning", message, "Ask for the guarantee for each class.", ("guarantee",)
            )
        ]
    return [Finding("small-classes", "warning", f"{message} {class_support(spec, plan, counts)}", remedy)]


def describe_support(spec: AnalysisSpec, plan: Plan, counts: Counts) -> str:
    needed = plan.method.patients_needed(spec.confidence, counts.folds)
    words = f"{percent(spec.confidence)} overall needs {counted(needed, 'patient')}, and "
    if counts.patients < needed:
        return words + shortfalls([("", counts.patients)], needed) + "."
    words += f"you have {counted(counts.patients, 'patient')}."
    return f"{words} {class_support(spec, plan, counts)}" if plan.classes else words
