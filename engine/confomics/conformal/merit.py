"""How well cross-validated predictions discriminate, as one term for each patient.

The mean of the terms is the figure, and their spread gives its standard error (its influence function).
Two models are compared by the differences of their terms, as DeLong and others (1988) compare two AUCs.
"""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.censored import concordances
from confomics.conformal.curves import sample_weights


@dataclass(frozen=True, eq=False)
class Merit:
    """Higher is better, and 1 is perfect."""

    name: str
    chance: float  # What a useless model gets.
    terms: Floats  # NaN where no pair of patients can be compared.


def concordance(name: str, risks: Floats, times: Floats, events: Bools, patients: Ints, folds: Ints) -> Merit:
    """Harrell's C. Only patients of one fold are paired, since each fold's model has a scale of its own."""
    patient = np.unique(patients, return_inverse=True)[1]
    weights = sample_weights(patient)
    right, paired = np.zeros((2, len(risks)))
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        right[rows], paired[rows] = concordances(times[rows], events[rows], risks[rows], weights[rows])
    if not (total_pairs := weights @ paired / 2):
        return Merit(name, 0.5, np.full(patient.max() + 1, np.nan))
    value = weights @ right / 2 / total_pairs
    influence = np.bincount(patient, weights * (right - value * paired)) / total_pairs
    return Merit(name, 0.5, value + len(influence) * influence)


def mean_auc(support: Floats, labels: Ints, patients: Ints, folds: Ints) -> Merit:
    """Of each class against the rest."""
    each = [
        concordance("", support[:, label], 1.0 * (labels != label), labels == label, patients, folds).terms
        for label in (np.unique(labels) if support.shape[1] > 2 else [1])
    ]
    known = [terms for terms in each if not np.isnan(terms[0])] or each
    return Merit("AUC" if support.shape[1] == 2 else "Mean AUC", 0.5, np.mean(known, axis=0))


def partial_products(predicted: Floats, aims: Floats, given: Floats, patients: Ints) -> Floats:
    """Terms whose mean is zero if the predictions say nothing of the aims beyond the `given` columns.

    This is the generalised covariance measure (Shah and Peters, 2020), with least squares for both residuals.
    """
    both = np.hstack([predicted.reshape(len(aims), -1), aims]).astype(np.float64)
    design = np.column_stack([np.ones(len(aims)), given])
    left = both - design @ np.linalg.lstsq(design, both, rcond=1e-6)[0]
    left[:, left.std(axis=0) <= 1e-6 * both.std(axis=0)] = 0
    products = np.prod(np.hsplit(left, 2), axis=0).sum(axis=1)
    patient = np.unique(patients, return_inverse=True)[1]
    return np.bincount(patient, products * sample_weights(patient)).astype(np.float64)


def explained_share(predicted: Floats, truth: Floats, patients: Ints) -> Merit:
    patient = np.unique(patients, return_inverse=True)[1]
    weights = sample_weights(patient)
    errors, spread = (
        np.bincount(patient, weights * np.square(truth - centre))
        for centre in (predicted, np.average(truth, weights=weights))
    )
    whole = spread.mean() or np.nan
    left = errors.mean() / whole
    return Merit("R²", 0.0, 1 - left - (errors - left * spread) / whole)
