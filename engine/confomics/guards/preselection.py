"""Noticing a list of features that was chosen with the outcome: hardly any of them is weak."""

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.findings import Finding
from confomics.guards.association import ranked, unit_columns
from confomics.guards.columns import evenly
from confomics.models.targets import Target
from confomics.parallel import blocks

_FEWEST, _MOST = 4, 1500
_SHORT_LIST, _LONGEST_PANEL = 300, 100
_STRONG = 4.0  # An F statistic: about p = 0.05 for two classes.
_WEAK = 0.25  # A p-value. A list that reaches down to it has hardly been selected.
_BY_CHANCE = 2e-4
_BIN = 0.7
_BEHIND, _FAR_BEHIND = 2.4, 3.5  # Standard errors: three honest lists in a hundred, and one in a thousand.


def preselection(values: Matrix, rows: Ints, target: Target) -> Finding | None:
    """`values` are transformed."""
    columns = evenly(values.shape[1], _MOST if len(rows) < 1000 else _MOST // 3)
    sample = values[np.ix_(rows, columns)].astype(np.float64)
    standard = unit_columns(sample)
    varied = (standard != 0).any(axis=0)
    if varied.sum() < _FEWEST:
        return None
    standard = standard[:, varied]
    outcome = _basis(unit_columns(target.aims))
    if not outcome.shape[1] or len(rows) < outcome.shape[1] + 6:
        return None
    statistics = _statistics(standard, outcome)
    # The list may have come from a t test or from a rank test. Either leaves most features fairly strong.
    edged = np.median(statistics) > 1 and (
        _lacks_weak_features(standard, outcome)
        or _lacks_weak_features(ranked(standard), _basis(ranked(target.aims)))
    )
    if not edged and not _heaped(standard, outcome, statistics):
        return None
    return Finding(
        "preselected-features",
        "warning",
        f"The {values.shape[1]:,} features look like a list that was chosen by comparing these same samples: "
        "too few are only weakly related to the outcome. If so, the results flatter the model.",
        "Load the full matrix, and Confomics will select features inside the guarantee. If the list was "
        "fixed without these samples' outcomes, say that it is a fixed panel.",
        ("fixed_panel",),
    )


def chosen_by_a_split(values: Matrix, rows: Ints, target: Target) -> Finding | None:
    """Whether the features suit the patients who would choose a panel far better than those who would not.

    `rows` are in the random order in which patients are kept aside, so only our own list can do that.
    """
    if values.shape[1] > _LONGEST_PANEL or (count := len(rows)) < 20:
        return None
    features, outcome = unit_columns(values[rows].astype(np.float64)), _basis(unit_columns(target.aims))
    links = features.T @ outcome
    fitted = features @ np.linalg.solve(features.T @ features + 0.3 * np.eye(len(links)), links)
    misfit = ranked(np.square(outcome - fitted).sum(axis=1, keepdims=True))[:, 0]
    aside = np.arange(count // 5, 2 * count // 3)
    lags = np.cumsum(misfit)[aside - 1] * np.sqrt(count * (count - 1) / (aside * (count - aside)))
    weakest, usual = np.percentile(np.square(links).sum(axis=1) * count, [0, 50])
    all_middling = (
        len(links) >= 2 * _FEWEST and outcome.shape[1] / 2 < weakest and usual < outcome.shape[1] + 10
    )
    if lags.max() < (_BEHIND if all_middling else _FAR_BEHIND):
        return None
    return Finding(
        "preselected-features",
        "warning",
        f"The {values.shape[1]:,} features look like a panel that Confomics chose from these same samples. "
        "Analysed again, they would flatter the model.",
        "Use the panel's own model, or load the full matrix. If the list was fixed without these samples' "
        "outcomes, say that it is a fixed panel.",
        ("fixed_panel",),
    )


def hand_picked(values: Matrix, rows: Ints, target: Target, required: Ints) -> Finding | None:
    """Whether a panel's `required` features lead these data, but by no more than chance could."""
    from scipy.special import fdtrc

    outcome = _basis(unit_columns(target.aims))
    if not (freedom := outcome.shape[1]) or len(rows) < freedom + 6:
        return None
    standard = (unit_columns(values[rows, span]) for span in blocks(values.shape[1], 4000))
    statistics = np.concatenate([_statistics(part, outcome) for part in standard])
    own = statistics[required]
    leading = own >= np.sort(statistics)[-max(len(required), len(statistics) // 20)]
    beyond_chance = fdtrc(freedom, len(rows) - freedom - 1, own) * len(statistics) < 0.05
    if np.count_nonzero(leading & ~beyond_chance) < max(2, len(required) / 2):
        return None
    return Finding(
        "preselected-features",
        "warning",
        "The required features are among those that follow the outcome best in these same samples, as if "
        "they were taken from an earlier analysis. If so, the results flatter the model.",
        "Let the panel choose them. If they were fixed without these samples' outcomes, say so.",
        ("required", "fixed_panel"),
    )


def _basis(aims: Floats) -> Floats:
    axes, sizes, _ = np.linalg.svd(aims, full_matrices=False)
    # A drug panel can have more outcomes than patients.
    return axes[:, sizes > 1e-6][:, : 1 + len(aims) // 5]


def _statistics(features: Floats, outcome: Floats) -> Floats:
    """Each feature's F statistic."""
    explained, freedom = np.square(outcome.T @ features).sum(axis=0).clip(1e-12, 1 - 1e-9), outcome.shape[1]
    return explained / (1 - explained) * (len(features) - freedom - 1) / freedom


def _heaped(features: Floats, outcome: Floats, statistics: Floats) -> bool:
    """Whether many features lie just past a cut-off, which shows even if others were added to the list.

    Whatever the true effects, chance blurs each by 1 or more. Of three neighbouring bins, the middle one
    can then hold little more than a third.
    """
    from scipy.special import betainc

    # Features with few different values share their statistics for that reason.
    probe, freedom = np.sort(features[evenly(len(features), 100)], axis=0), outcome.shape[1]
    graded = np.count_nonzero(np.diff(probe, axis=0), axis=0) > 0.7 * len(probe)
    strengths, usual = np.where(graded, np.sqrt(freedom * statistics), -9), 0.39 if freedom == 1 else 0.45
    for cut in np.sqrt(freedom) + np.arange(0.1, 3.5, 0.1):
        bins = np.floor((strengths - cut) / _BIN)
        near, heap = np.count_nonzero(np.abs(bins) <= 1), np.flatnonzero(bins == 0)
        if len(heap) >= max(10, 0.55 * near):
            worth = _independent(features[:, heap], outcome) / len(heap)
            if betainc(worth * len(heap), worth * (near - len(heap)) + 1, usual) < _BY_CHANCE / 20:
                return True
    return False


def _lacks_weak_features(features: Floats, outcome: Floats) -> bool:
    from scipy.special import fdtrc

    (patients, count), freedom = features.shape, outcome.shape[1]
    if not freedom or patients < freedom + 6:
        return False
    statistics = np.sort(_statistics(features, outcome))
    # Effects that differ between several classes add up, and so are less often near zero.
    strengths = np.sqrt((statistics - 1).clip(1e-12)) ** np.sqrt(freedom)
    independent = _independent(features, outcome)
    if count > _SHORT_LIST:
        if not _crowded_at_the_edge(np.sqrt(statistics)):
            return False
        independent = max(independent, 50)
    elif count >= 8 and statistics[count // 50] >= _STRONG * min(freedom, 2) * (1 if count >= 20 else 2):
        return True
    # Unselected statistics scatter by 1 or more, so a short list that does not needs less other evidence.
    huddled = count < 15 and np.sqrt(freedom * statistics).std() < 0.5
    # A few weak ones may have been added by hand, such as housekeeping genes.
    edges = [count * percent // 100 for percent in (2, 10, 20)]
    return any(
        _chance_of_gap(strengths, edge, independent) < (100 if huddled else 1) * _BY_CHANCE
        for edge in edges
        if fdtrc(freedom, patients - freedom - 1, statistics[edge]) < _WEAK
    )


def _crowded_at_the_edge(strengths: Floats) -> bool:
    """A cut-off leaves a steep lower side. A shift in every feature leaves a bell."""
    low, middle, high = np.percentile(strengths, [10, 50, 90])
    return bool(high - middle > 1.25 * (middle - low))


def _independent(features: Floats, outcome: Floats) -> float:
    """How many independent features would be as telling as these, which rise and fall together."""
    count, some = features.shape[1], features[:, :_SHORT_LIST]
    residuals = unit_columns(some - outcome @ (outcome.T @ some))
    patients, probed = residuals.shape
    squares = (np.square(residuals.T @ residuals).sum() - probed) / (probed * (probed - 1))
    return float(count / (1 + (count - 1) * max(0.0, squares - 1 / (patients - 1))))


def _chance_of_gap(strengths: Floats, edge: int, independent: float) -> float:
    """The chance that so few features are weaker than the one at `edge`; 1 unless the gap is wide.

    Unselected effects are no rarer near zero than further out. At worst, then, they are uniform,
    and the ratio of two of them in order has a beta law.
    """
    from scipy.special import betainc

    count, chance = len(strengths), 1.0
    for far in (count // 2, count * 9 // 10):
        ratio = float(strengths[edge] / strengths[far])
        below, between = (max(1.0, number * independent / count) for number in (edge + 1, far - edge))
        if ratio > max(0.3, 2.5 * (edge + 1) / (far + 1)):
            chance = min(chance, float(betainc(between, below, 1 - ratio)))
    return chance
