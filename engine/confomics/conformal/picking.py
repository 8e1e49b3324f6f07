"""Picking likely responders, with the share of wrong picks controlled (Jin and Candès, arXiv 2210.01408)."""

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.curves import patient_parts
from confomics.conformal.ranks import patient_weights, weight_at_least


def pick_p_values(scores: Floats, responded: Bools, patients: Ints, new: Floats) -> Floats:
    """Small if few held-out patients scored as high and did not respond."""
    weights, own = patient_weights(patients)
    higher = weight_at_least(scores[~responded], weights[~responded], new)
    return np.asarray((own + higher) / (own + weights.sum()), float)


def left_out_pick_p_values(scores: Floats, responded: Bools, patients: Ints) -> Floats:
    """For the held-out samples themselves, each from the outcomes of other patients only."""
    p_values = np.empty(len(scores))
    for own in patient_parts(patients):
        p_values[own] = pick_p_values(scores[~own], responded[~own], patients[~own], scores[own])
    return p_values


def picked(p_values: Floats, error: float) -> Bools:
    """Benjamini-Hochberg: on average, at most the share `error` of those picked did not respond."""
    ordered = np.sort(p_values)
    steps = error * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)
    # The slack keeps a p-value that equals its step, whatever rounding does to either.
    return p_values <= ordered[ordered <= steps * (1 + 1e-12)].max(initial=-1.0)
