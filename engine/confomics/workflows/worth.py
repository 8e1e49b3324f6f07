"""Models on fewer columns or fewer patients, cross-validated on the folds of an analysis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Floats, Ints, places
from confomics.conformal.merit import Merit, partial_products
from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.methods.splits import deal
from confomics.models.learners.blend import Blend
from confomics.models.recipe import Recipe
from confomics.models.scaling import standardise
from confomics.models.transforms import mid_ranks
from confomics.parallel import in_parallel
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.worth import Contender, Contest, Estimate, Gain

_CLINICAL, _BOTH = "Clinical alone", "Both"
_EIGHTHS = (1, 2, 4, 6)  # Of the patients.
_FEWEST_TO_FIT = 8
_ROWS_TO_A_COLUMN = 8
# Each patient also trains the other folds' models, which their own term does not show. For a model that is
# linear in the outcomes and finds nothing, that doubles the variance.
_SHARED_TRAINING = math.sqrt(2)


@dataclass(frozen=True, eq=False)
class Entrant:
    """How a model differs from that of the analysis."""

    columns: Ints | None = None  # Of the problem's matrix, in rising order.
    recipe: Recipe | None = None
    eighths: int = 8


AS_ANALYSED = Entrant()


def added_value(proposal: Proposal, problem: Problem, fit: Fit, progress: Progress) -> Contest | None:
    """None unless there are both measurements and clinical columns."""
    omics, clinical = np.split(np.arange(problem.values.shape[1]), [len(proposal.encoding.features)])
    if not len(omics) or not len(clinical):
        return None
    # A learner that was chosen for omics may do badly on a few columns, which would flatter the gain.
    usual = Recipe(Blend.key, dict(Blend.defaults), seed=problem.recipe.seed)
    alone = "Scores alone" if proposal.study.spec.own_scores else "Omics alone"
    entrants = {_CLINICAL: Entrant(clinical, usual), alone: Entrant(omics), _BOTH: AS_ANALYSED}
    return contest(proposal, problem, fit, entrants, [(_BOTH, _CLINICAL), (_BOTH, alone)], progress)


def learning_curve(proposal: Proposal, problem: Problem, fit: Fit, progress: Progress) -> Contest | None:
    """None unless it was asked for. Its one gain is that of the last doubling."""
    if not proposal.study.spec.learning_curve:
        return None
    enough = [one for one in _EIGHTHS if one * proposal.counts.fitting_patients >= 8 * _FEWEST_TO_FIT]
    entrants = {f"{one}/8": Entrant(eighths=one) for one in enough} | {"8/8": AS_ANALYSED}
    return contest(proposal, problem, fit, entrants, [("8/8", "4/8")] if 4 in enough else [], progress)


def contest(
    proposal: Proposal,
    problem: Problem,
    fit: Fit,
    entrants: Mapping[str, Entrant],
    pairs: Sequence[tuple[str, str]],
    progress: Progress,
) -> Contest | None:
    """Tests the first of each pair against the second. None if the folds hold nobody to compare."""
    roster, folds = proposal.splits.roster, proposal.splits.evaluations[0]
    rows, tested = roster.labelled, fit.repeats[0].take(np.arange(len(roster.labelled)))
    order = places(np.concatenate([fold.test for fold in folds]), rows)

    def entered(name: str, step: Progress) -> tuple[Contender, Merit, Floats]:
        entrant = entrants[name]
        fitting = [_part(proposal, proposal.plan.method.fitting(fold), entrant.eighths) for fold in folds]
        plain, own = tested.evidence.plain, _as_entered(problem, entrant)
        if entrant is not AS_ANALYSED:

            def predicted(at: int) -> Floats:
                return own.fit(fitting[at], step).score(own.values, folds[at].test).plain

            outputs = in_parallel(predicted, range(len(folds)), step, own.most_fits_at_once)
            plain = np.concatenate(outputs)[order]
        merit = problem.outcome.merit(plain, problem.observed[rows], problem.patients[rows], tested.batches)
        patients = round(np.mean([len(np.unique(problem.patients[one])) for one in fitting]))
        found = _estimate(merit.terms)
        bounded = Estimate(found.value, max(found.low, 0 if merit.chance else -math.inf), min(found.high, 1))
        return Contender(name, patients, own.values.shape[1], bounded), merit, plain

    shares = np.linspace(0, 1, len(entrants) + 1)
    results = {name: entered(name, progress.part(*shares[at : at + 2])) for at, name in enumerate(entrants)}
    contenders, merits, _ = zip(*results.values(), strict=True)
    if math.isnan(contenders[0].merit.value):
        return None

    def gain(of: str, over: str) -> Gain:
        (_, merit, plain), (_, rival, rivals_plain) = results[of], results[over]
        differences = merit.terms - rival.terms
        beyond = _beyond(problem, rows, tested.batches, plain, rivals_plain, entrants[over].columns)
        two_sided = 2 * min(_above_zero(differences), _above_zero(-differences))
        return Gain(of, over, _estimate(differences), two_sided, min(1.0, 2 * _above_zero(beyond)))

    gains = tuple(gain(*pair) for pair in pairs)
    return Contest(merits[0].name, merits[0].chance, len(folds), contenders, gains)


def _as_entered(problem: Problem, entrant: Entrant) -> Problem:
    recipe, columns = entrant.recipe or problem.recipe, entrant.columns
    if columns is None:
        return replace(problem, recipe=recipe)
    widths = np.diff(np.searchsorted(columns, np.cumsum([0, *recipe.blocks])))
    unbroken = columns[-1] - columns[0] == len(columns) - 1  # Then the matrix need not be copied.
    values = problem.values[:, columns[0] : columns[-1] + 1] if unbroken else problem.values.take(columns, 1)
    return replace(problem, values=values, recipe=replace(recipe, blocks=tuple(widths[widths > 0].tolist())))


def _part(proposal: Proposal, rows: Ints, eighths: int) -> Ints:
    """Whole patients, with the mix of outcomes that all have. A smaller part lies within a larger one."""
    roster = proposal.splits.roster
    if eighths == 8:
        return rows
    patients, first = np.unique(roster.patients[rows], return_index=True)
    random = np.random.default_rng([roster.seed, 14, *patients[:16].tolist()])
    hands = deal(rows[first], roster.strata, 8, random)
    taken = np.concatenate([hands[at] for at in (0, 4, 2, 6, 1, 5)[:eighths] if at < len(hands)])
    return rows[np.isin(roster.patients[rows], roster.patients[taken])]


def _error(terms: Floats) -> float:
    return _SHARED_TRAINING * float(terms.std(ddof=1)) / math.sqrt(len(terms))


def _estimate(terms: Floats) -> Estimate:
    from scipy.special import stdtrit

    value, reach = float(terms.mean()), float(stdtrit(len(terms) - 1, 0.975)) * _error(terms)
    return Estimate(value, value - reach, value + reach)


def _above_zero(terms: Floats) -> float:
    from scipy.special import stdtr

    return float(stdtr(len(terms) - 1, -terms.mean() / max(_error(terms), 1e-12)))


def _beyond(
    problem: Problem, rows: Ints, folds: Ints, plain: Floats, rival: Floats, columns: Ints | None
) -> Floats:
    """A few columns are also allowed for themselves, so that merely repeating one of them earns nothing."""
    target = problem.outcome.target(problem.observed[rows]).fenced()
    own, given = (np.apply_along_axis(mid_ranks, 0, one.reshape(len(rows), -1)) for one in (plain, rival))
    parts = [given, folds[:, None] == np.unique(folds)]
    if columns is not None and len(columns) * _ROWS_TO_A_COLUMN <= len(rows):
        standard = standardise(problem.values[np.ix_(rows, columns)], np.arange(len(rows)))[0].clip(-4, 4)
        parts += [standard, standard**2, standard**3]
    return partial_products(own, target.aims, np.hstack(parts), problem.patients[rows])
