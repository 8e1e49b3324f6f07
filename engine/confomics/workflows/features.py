"""Looking over a study's features: which are unusable, which follow the outcome, and which the model uses."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.data.dataset import take
from confomics.data.value_kind import missing_means_low
from confomics.findings import Finding, Refusal, counted, listing
from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.methods.splits import Roster
from confomics.models.scaling import standardise
from confomics.models.targets import relevance
from confomics.parallel import blocks, in_parallel
from confomics.progress import Progress
from confomics.results.features import FeatureUse, Volcano
from confomics.study.encoding import Encoding

_MOST_SHOWN = 100
_STRONGEST_DRAWN, _OTHERS_DRAWN = 1000, 1000
_ROWS_FOR_CONTRIBUTIONS, _MOST_CONTRIBUTIONS = 30, 10_000_000
_VALUES_PER_BLOCK = 1_000_000
_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True, eq=False)
class Survey:
    """Of each column. It has seen every label, so nothing that is fitted may use it."""

    missing_share: Floats
    varies: Bools
    relevance: Floats
    effects: Floats
    false_discovery: Floats


def survey(problem: Problem, roster: Roster, progress: Progress) -> Survey:
    rows, observed = roster.drawn, problem.observed[roster.drawn]
    target = problem.outcome.target(observed).fenced()

    def look(columns: slice) -> tuple[Floats, Bools, Floats, Floats]:
        block = problem.values[rows, columns]
        standard, scaler = standardise(block, np.arange(len(rows)))
        missing = np.isnan(block).mean(axis=0) if np.isnan(block.min()) else np.zeros(block.shape[1])
        return (
            missing,
            scaler.deviation > 0,
            relevance(standard, target),
            problem.outcome.effects(standard, observed),
        )

    parts = in_parallel(look, blocks(problem.values.shape[1], _VALUES_PER_BLOCK // len(rows)), progress)
    missing, varies, merit, effects = (np.concatenate(part) for part in zip(*parts, strict=True))
    if not varies.any():
        raise Refusal(
            "no-features",
            "Every feature is constant or empty in the labelled samples.",
            "Check that the matrix holds the measurements, and that the transform suits it.",
        )
    contrasts = max(1, int(np.linalg.matrix_rank(target.contrasts(), 1e-5)))
    return Survey(missing, varies, merit, effects, _false_discovery(merit, varies, contrasts, len(rows)))


def _false_discovery(merit: Floats, varies: Bools, contrasts: int, patients: int) -> Floats:
    """Benjamini-Hochberg on each feature's F test."""
    from scipy.special import fdtrc

    order, freedom = np.flatnonzero(varies), max(1, patients - contrasts - 1)
    order = order[np.argsort(merit[order])]
    p_values = fdtrc(contrasts, freedom, merit[order].astype(np.float64) * freedom / contrasts)
    rates = np.ones(len(merit))
    rates[order] = np.minimum.accumulate(p_values * len(order) / np.arange(len(order), 0, -1))
    return rates


def feature_findings(found: Survey, names: tuple[str, ...], problem: Problem, rows: Ints) -> list[Finding]:
    findings, asked, usable = [], problem.recipe.features, int(found.varies.sum())
    if idle := take(names, np.flatnonzero(~found.varies)):
        message = f"{counted(len(idle), 'feature')} with one value or none were dropped: {listing(idle)}."
        findings.append(Finding("features-dropped", "info", message))
    if asked > usable:
        message = f"{asked:,} features were asked for, but only {usable:,} are usable. All of them are used."
        findings.append(Finding("fewer-features", "info", message))
    if found.missing_share[found.varies].any():
        low = missing_means_low(problem.values[rows[:: len(rows) // 200 + 1]])
        filler = "lowest value, since faint features go missing most" if low else "mean"
        share = found.missing_share[found.varies].mean()
        message = f"{share:.1%} of the values are missing. Each fit fills a gap with the feature's {filler}."
        findings.append(Finding("values-filled", "info", message))
    if copies := take(names, np.flatnonzero(found.relevance > 1e4)):
        message = f"{listing(copies)} gives the outcome exactly, and may be the outcome under another name."
        remedy = "If new patients will not have it, leave it out."
        findings.append(Finding("feature-repeats-outcome", "warning", message, remedy))
    return findings


def most_used(
    problem: Problem, rows: Ints, fit: Fit, found: Survey, encoding: Encoding
) -> tuple[Ints, tuple[FeatureUse, ...]]:
    """The columns to show, by how far they move the score, and what to say of each."""
    pipeline, width = fit.predictor.plain.pipeline, len(encoding.names)
    shares = np.bincount(np.concatenate([rows[:0], *fit.selections]), minlength=width) / max(
        1, len(fit.selections)
    )
    in_model = found.varies if pipeline.selected is None else np.isin(np.arange(width), pipeline.selected)
    weight, explained = np.zeros(width), problem.recipe.estimator is None
    if explained:
        # The fit without landmarks is nearly the same, and its contributions cost next to nothing.
        size = len(pipeline.columns) * problem.observed.shape[1]
        count = np.clip(_MOST_CONTRIBUTIONS // max(1, size), 4, _ROWS_FOR_CONTRIBUTIONS)
        read, _, moves = pipeline.shareable().contributions(problem.values, rows[:: len(rows) // count + 1])
        weight[read] = np.abs(moves - moves.mean(axis=0)).mean(axis=(0, 2))
    candidates = np.flatnonzero(in_model | (shares > 0) if in_model.any() else found.varies)
    shown = candidates[np.lexsort((-found.relevance[candidates], -weight[candidates]))][:_MOST_SHOWN]
    quantiles = _by_class(problem, rows, shown)
    return shown, tuple(
        FeatureUse(
            name=encoding.names[column],
            symbol=encoding.symbols[column] if column < len(encoding.symbols) else "",
            selected_share=float(shares[column]) if fit.selections else None,
            in_model=bool(in_model[column]),
            quantiles=tuple(map(tuple, quantiles[place].tolist())),
            contribution=float(weight[column] / (weight.sum() or 1)) if explained else None,
            effect=float(found.effects[column]),
            false_discovery=float(found.false_discovery[column]),
        )
        for place, column in enumerate(shown.tolist())
    )


def volcano(found: Survey, encoding: Encoding, shown: Ints, problem: Problem, rows: Ints) -> Volcano:
    usable = np.flatnonzero(found.varies)
    ranked = usable[np.argsort(-found.relevance[usable], kind="stable")]
    others = ranked[_STRONGEST_DRAWN :: max(1, -(-(len(ranked) - _STRONGEST_DRAWN) // _OTHERS_DRAWN))]
    drawn = np.unique(np.concatenate([ranked[:_STRONGEST_DRAWN], others, shown]))
    symbols = tuple(encoding.symbols[one] if one < len(encoding.symbols) else "" for one in drawn.tolist())
    discoveries = int(np.count_nonzero(found.false_discovery <= 0.05))
    rates = found.false_discovery[drawn]
    return Volcano(
        take(encoding.names, drawn),
        symbols,
        found.effects[drawn],
        rates,
        len(usable),
        discoveries,
        _spreads(problem, rows, drawn),
        _by_class(problem, rows, drawn),
    )


def _spreads(problem: Problem, rows: Ints, columns: Ints) -> Floats:
    rows = rows[:: len(rows) * len(columns) // _VALUES_PER_BLOCK + 1]
    standard, scaler = standardise(problem.values[np.ix_(rows, columns)], np.arange(len(rows)))
    strata = problem.outcome.strata(problem.observed[rows])
    between = sum(
        np.mean(strata == one) * standard[strata == one].mean(axis=0) ** 2 for one in np.unique(strata)
    )
    return np.sqrt(np.maximum(1 - between, 1e-4)) * scaler.deviation


def _by_class(problem: Problem, rows: Ints, columns: Ints) -> Floats:
    """Quantiles by column and class. A very large class is thinned."""
    strata = problem.outcome.strata(problem.observed[rows])
    classes = [rows[strata == one] for one in range(len(problem.outcome.classes) or 1)]
    thinned = (own[:: len(own) * len(columns) // _VALUES_PER_BLOCK + 1] for own in classes)
    return np.array([_quantiles(problem.values[np.ix_(own, columns)]) for own in thinned]).transpose(2, 0, 1)


def _quantiles(values: Matrix) -> Floats:
    """Each lies between two samples' values, so is not one patient's. NaN for a column without any."""
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=0) - 1, 0)
    below = np.outer(_QUANTILES, last).astype(np.int64)
    ordered = np.vstack([np.sort(values, axis=0), np.full(values.shape[1], np.nan)])
    lower, upper = (np.take_along_axis(ordered, at, axis=0) for at in (below, np.minimum(below + 1, last)))
    return (lower + upper) / 2
