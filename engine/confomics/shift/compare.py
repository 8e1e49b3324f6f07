"""Comparing a new cohort with a reference."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data.pca import principal_components
from confomics.models.scaling import standardise
from confomics.progress import SILENT, Progress
from confomics.shift.comparison import Comparison, MovedFeature, ScaleChange
from confomics.shift.mmd import PERMUTATIONS, gaussian_kernel, mmd_test
from confomics.shift.moments import Moments
from confomics.shift.reference import Reference

FEWEST_PATIENTS = 3
MOST_PATIENTS = 2000  # Of each cohort, since the kernel grows with the square.
_MOVED_FEATURES = 12
_LARGEST_EFFECT = 200  # For a feature that is constant within each cohort.
_PERCENTILES = (5, 25, 50, 75, 95)
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(each / 100) for each in _PERCENTILES])


def compare(
    reference: Reference,
    new: Matrix,
    one_per_patient: Ints,
    novelty: Floats,
    *,
    features: Sequence[str],
    samples: tuple[str, ...],
    names: tuple[str, str],
    seed: int = 0,
    progress: Progress = SILENT,
    any_mix: bool = False,
    symbols: Sequence[str] = (),
) -> Comparison | None:
    """`new` has the reference's columns. None if either cohort is too small to test.

    With `any_mix`, a cohort that only holds the reference's classes in other shares has not shifted.
    """
    if min(reference.patients, len(one_per_patient)) < FEWEST_PATIENTS or not reference.blind.any():
        return None
    old, random = reference.values, np.random.default_rng(seed)
    old_rows, new_rows = (
        random.permutation(rows)[:MOST_PATIENTS] for rows in (np.arange(reference.patients), one_per_patient)
    )
    tested = new[new_rows]
    if old is not None and not any_mix:
        pooled = np.vstack([side.compress(reference.blind, axis=1) for side in (old[old_rows], tested)])
        standard, _ = standardise(pooled, np.arange(len(pooled)), progress=progress.part(0, 0.2))
        kernel = gaussian_kernel(standard)
        progress.report(0.4)
        test = mmd_test(kernel, len(old_rows), seed)
        statistic, permuted, p_value, patients = test.statistic, test.permuted, test.p_value, len(old_rows)
    elif averaged := reference.profile_test(tested, novelty[new_rows], any_mix):
        statistic, permuted, patients = averaged.statistic, np.zeros(0), reference.patients
        p_value = max(averaged.p_value, 1 / (PERMUTATIONS + 1))  # Its far tail is not known that well.
    else:
        return None
    progress.report(0.7)

    drawn = [new] if old is None else [old, new]
    components, explained = principal_components(
        np.vstack([side.compress(reference.blind, axis=1) for side in drawn])
    )
    progress.report(0.85)
    moved = _moved(reference, tested, features, symbols)
    progress.check()
    return Comparison(
        *names,
        statistic=statistic,
        permuted=permuted,
        p_value=p_value,
        reference_patients=patients,
        new_patients=len(new_rows),
        features_tested=int(reference.blind.sum()),
        reference_components=components[: -len(new)],
        new_components=components[-len(new) :],
        explained_variance=explained,
        moved=moved,
        scale=scale_change(reference.moments if old is None else old, tested),
        novelty=novelty,
        new_samples=samples,
        any_mix=any_mix,
        has_reference_rows=old is not None,
    )


def _moved(
    reference: Reference, new: Matrix, features: Sequence[str], symbols: Sequence[str]
) -> tuple[MovedFeature, ...]:
    before, after = reference.moments, Moments.of(new)
    difference, count = after.mean - before.mean, np.maximum(before.count + after.count, 1)
    within = (before.count * before.variance + after.count * after.variance) / count
    measured = np.flatnonzero((before.count > 0) & (after.count > 0) & ((within > 0) | (difference != 0)))
    effect = difference / np.sqrt(np.maximum(within, np.square(difference / _LARGEST_EFFECT)) + 1e-300)

    def quantiles(column: int) -> Floats:
        if reference.values is None:
            return before.mean[column] + np.sqrt(before.variance[column]) * _NORMAL_QUANTILES
        return np.nanpercentile(reference.values[:, column], _PERCENTILES)

    return tuple(
        MovedFeature(
            features[reference.columns[column]],
            float(effect[column]),
            quantiles(column),
            np.nanpercentile(new[:, column], _PERCENTILES),
            symbols[reference.columns[column]] if reference.columns[column] < len(symbols) else "",
        )
        for column in measured[np.argsort(-np.abs(effect[measured]), kind="stable")[:_MOVED_FEATURES]]
    )


def scale_change(old: Matrix | Moments, new: Matrix) -> ScaleChange:
    if isinstance(old, Moments):
        old_median, old_spread = _as_if_normal(old)
        new_median, new_spread = _as_if_normal(Moments.of(new))
    else:
        old_median, old_spread = _median_and_spread(old)
        new_median, new_spread = _median_and_spread(new)
    smaller, larger = sorted((old_spread, new_spread))
    differs = abs(new_median - old_median) > 0.5 * larger or larger > 1.5 * smaller
    return ScaleChange(old_median, old_spread, new_median, new_spread, differs)


def _as_if_normal(moments: Moments) -> tuple[float, float]:
    shares = moments.count / max(1, moments.count.sum())
    mean = float(shares @ moments.mean)
    deviation = np.sqrt(shares @ (moments.variance + np.square(moments.mean - mean)))
    return mean, float(deviation * (_NORMAL_QUANTILES[3] - _NORMAL_QUANTILES[1]))


def _median_and_spread(values: Matrix) -> tuple[float, float]:
    """Of the nonzero values: sparse data would otherwise have a median and a spread of zero."""
    sample = values[:: len(values) // 200 + 1]
    sample = sample[np.abs(sample) > 0]
    sample.sort()  # It is quicker than selecting, which then has nothing to do.
    low, median, high = (
        np.percentile(sample, [25, 50, 75], overwrite_input=True) if len(sample) else (0, 0, 0)
    )
    return float(median), float(high - low)
