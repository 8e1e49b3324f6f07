"""How many patients fit and calibrate, in all and in each pool."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.calibration import peers
from confomics.methods.splits import Roster, Splits
from confomics.outcomes.kind import Outcome
from confomics.results.plan import Counts, Plan, Pool
from confomics.study.study import Study


def count(study: Study, plan: Plan, splits: Splits) -> Counts:
    method, roster = plan.method, splits.roster
    final = method.calibrating(roster, splits.final)
    evaluated = [method.calibrating(roster, fold) for folds in splits.evaluations for fold in folds]
    available = final if method.leaves_one_out else roster.labelled
    return Counts(
        samples=len(study.labelled),
        patients=len(study.drawn),
        features=len(study.dataset.features) + len(study.spec.covariates),
        left_out=study.left_out,
        fitting_patients=len(np.unique(roster.patients[method.fitting(splits.final)])),
        calibrating_patients=len(np.unique(roster.patients[final])),
        folds=0 if method.leaves_one_out else len(splits.evaluations[0]),
        class_patients=class_sizes(plan.outcome, roster, roster.labelled),
        class_calibrating=class_sizes(plan.outcome, roster, final),
        pools=pools(
            plan.outcome, study.groups, roster, available, final, [] if method.leaves_one_out else evaluated
        ),
        set_aside=study.set_aside,
    )


def recount(
    counts: Counts, outcome: Outcome, groups: tuple[str, ...], roster: Roster, calibrating: Ints
) -> Counts:
    """For a fixed fit that other rows calibrate."""
    return replace(
        counts,
        calibrating_patients=len(np.unique(roster.patients[calibrating])),
        class_calibrating=class_sizes(outcome, roster, calibrating),
        pools=pools(outcome, groups, roster, roster.labelled, calibrating, []),
    )


def class_sizes(outcome: Outcome, roster: Roster, rows: Ints) -> tuple[int, ...]:
    patients, strata = roster.patients[rows], roster.strata[rows]
    return tuple(len(np.unique(patients[strata == label])) for label in range(len(outcome.classes)))


def pools(
    outcome: Outcome,
    groups: tuple[str, ...],
    roster: Roster,
    available: Ints,
    final: Ints,
    evaluated: list[Ints],
) -> tuple[Pool, ...]:
    """Each class and group that has a guarantee of its own. Nothing `evaluated` means leave-one-out."""

    def pool(label: int | None, class_name: str, group: int, group_name: str) -> Pool:
        def size(rows: Ints) -> int:
            among = peers(roster.strata[rows], roster.groups[rows], label, group)
            return len(np.unique(roster.patients[rows[among]]))

        fewest = min(map(size, evaluated), default=max(0, size(final) - 1))
        return Pool(", ".join(filter(None, (class_name, group_name))), size(available), size(final), fewest)

    labels = list(enumerate(outcome.classes)) if outcome.guarantee == "per-class" else [(None, "")]
    named = [name or "(blank)" for name in groups] or [""]
    return tuple(
        pool(label, name, group, title) for group, title in enumerate(named) for label, name in labels
    )
