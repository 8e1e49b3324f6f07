"""How many local samples an adoption takes, and what each of them is used for."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.ranks import exact
from confomics.findings import Finding, counted, percent
from confomics.methods import INDUCTIVE
from confomics.results.model import Model
from confomics.results.plan import Counts, Plan
from confomics.results.support import class_support, shortfalls, small_classes
from confomics.shift.alignment import FEWEST_TO_ALIGN
from confomics.shift.refinement import FEWEST_TO_TUNE
from confomics.study.spec import AnalysisSpec
from confomics.study.study import Study

_ENOUGH_TO_ALIGN = 8
_ONE_IN = 3  # Of the labelled patients aligns; the others calibrate.
_MOST_ALIGNING = 300
_MOST_WITH_UNLABELLED = 20
_SHORTFALL, _ASSURANCE = 0.05, 0.95


@dataclass(frozen=True, eq=False)
class LocalSplit:
    """No patient is on both sides, which is what keeps the guarantee exact."""

    aligning: Ints  # Rows, labelled or not. Empty if too few can be spared.
    calibrating: Ints


@dataclass(frozen=True)
class LabelGoal:
    goal: str
    patients: int  # Labelled ones, in all.
    note: str


def calibrators_needed(level: float) -> int:
    return INDUCTIVE.patients_needed(level, folds=0)


def local_split(study: Study, align: bool) -> LocalSplit:
    """Drawn at random. It looks at classes and groups only where each is ranked by itself."""
    patients, labelled = study.samples.patients, study.labelled
    random = np.random.default_rng([study.spec.seed, 11])
    chosen = _spared(study, random.permutation(np.unique(patients[labelled]))) if align else []
    helpers = np.setdiff1d(patients[study.unlabelled], patients[labelled])
    if align and len(chosen) < _ENOUGH_TO_ALIGN:
        chosen += random.permutation(helpers)[: _MOST_WITH_UNLABELLED - len(chosen)].tolist()
    if len(chosen) < FEWEST_TO_ALIGN:
        return LocalSplit(labelled[:0], labelled)
    everyone = np.concatenate([labelled, study.unlabelled])
    return LocalSplit(
        everyone[np.isin(patients[everyone], chosen)], labelled[~np.isin(patients[labelled], chosen)]
    )


def _spared(study: Study, shuffled: Ints) -> list[int]:
    spec, rows = study.spec, study.labelled
    blind = study.outcome.blind_share(spec.highest_level, len(shuffled)) is not None
    by_class = not blind and (spec.guarantee == "per-class" or bool(spec.class_levels))
    keys = np.column_stack([study.samples.groups[rows], study.strata[rows] if by_class else 0 * rows])
    pools = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    member = np.zeros((shuffled.max() + 1, pools.max() + 1), bool)
    member[study.samples.patients[rows], pools] = True
    spare = member.sum(axis=0) - calibrators_needed(spec.highest_level)
    wanted, chosen = _aligning(len(shuffled)), list[int]()
    for patient in shuffled.tolist():
        if len(chosen) < wanted and (spare[member[patient]] > 0).all():
            chosen.append(patient)
            spare -= member[patient]
    return chosen


def _aligning(patients: int) -> int:
    return min(max(_ENOUGH_TO_ALIGN, patients // _ONE_IN), _MOST_ALIGNING)


def _to_leave(calibrating: int) -> int:
    """The fewest labelled patients of whom that many calibrate."""
    return next(size for size in count(calibrating) if size - _aligning(size) >= calibrating)


@cache
def assured_size(level: float) -> int:
    """Calibration patients from which one model's own coverage, a Beta variable, is nearly sure to be close.

    The chance is not monotone in the size, so this is the size after the last one that fails.
    """
    from scipy.special import betainc

    sizes = np.arange(1, 2000)
    missed = np.array([math.floor((size + 1) * (1 - exact(level))) for size in sizes.tolist()])
    falls_short = betainc(sizes + 1 - missed, missed.clip(1), level - _SHORTFALL) > 1 - _ASSURANCE
    return int(sizes[falls_short | (missed == 0)].max()) + 1


def label_goals(spec: AnalysisSpec, sizes: tuple[int, ...]) -> list[LabelGoal]:
    """From the cheapest to the dearest. `sizes` are those of the classes, if there are any."""
    level, needed = spec.confidence, calibrators_needed(spec.highest_level)
    goals = [
        LabelGoal(
            f"A guarantee of {percent(level)}",
            needed,
            f"To align the features too, add {_ENOUGH_TO_ALIGN} samples, which need no outcome.",
        ),
        LabelGoal(
            "A fit that is aligned to the site",
            needed + _ENOUGH_TO_ALIGN,
            f"{_ENOUGH_TO_ALIGN} of them align the features, so that fewer need an expert.",
        ),
        LabelGoal(
            f"This model's own coverage above {percent(round(level - _SHORTFALL, 6))}",
            _to_leave(assured_size(level)),
            f"With {percent(_ASSURANCE)} assurance. The guarantee itself is an average over adoptions.",
        ),
        LabelGoal(
            "A fit that learns what is particular to the site",
            _ONE_IN * FEWEST_TO_TUNE,
            "Cross-validation then decides how far the local outcomes move it.",
        ),
    ]
    if sizes:
        rarest = max(1, min(sizes)) / sum(sizes)
        note = f"If you ask for it, and at these class shares: it takes {needed} of each class."
        patients = max(math.ceil(needed / rarest), needed * len(sizes) + _ENOUGH_TO_ALIGN)
        goals.append(LabelGoal("A guarantee for each class", patients, note))
    return sorted(goals, key=lambda one: one.patients)


def small_local_classes(spec: AnalysisSpec, plan: Plan, counts: Counts) -> list[Finding]:
    """Those who align do not calibrate, so a class can fall short although it has enough patients."""
    found, needed = small_classes(spec, plan, counts), calibrators_needed(spec.confidence)
    if not found:
        return []
    short = [
        (name, size) for name, size in zip(plan.classes, counts.class_patients, strict=True) if size < needed
    ]
    remedy = "Adopt again and ask for a guarantee for each class."
    if short:
        remedy = (
            f"To ask for a guarantee for each class, label {needed} in each: {shortfalls(short, needed)}."
        )
    message = found[0].message.removesuffix(f" {class_support(spec, plan, counts)}")
    return [replace(found[0], message=message, remedy=remedy, settings=("each_class",))]


def local_support(model: Model) -> str:
    """How many local patients are needed, in words."""
    needed = counted(calibrators_needed(model.spec.highest_level), "labelled local patient")
    if model.spec.own_scores:  # They are never aligned.
        return f"{percent(model.spec.confidence)} needs {needed}."
    return (
        f"{percent(model.spec.confidence)} needs {needed}, and {_ENOUGH_TO_ALIGN} more, labelled or not, "
        "to align the features to the site."
    )
