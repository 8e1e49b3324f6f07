"""The measures of a diagnostic test, with 95% intervals that count patients."""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.curves import roc
from confomics.conformal.metrics import Share, patient_share

_Z = 1.959964
_TAIL_OF_EACH = (1 - math.sqrt(0.95)) / 2  # Two independent intervals then hold together at 95%.


@dataclass(frozen=True)
class Estimate:
    """NaN where there is no value, or no interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Diagnostics:
    """Of the single answers. A patient who was referred is in the denominator, and counts as not found."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate


def diagnostics(
    events: Bools,
    ruled_in: Bools,
    ruled_out: Bools,
    patients: Ints,
    prevalence: float | None = None,
    errors_capped: bool = False,
) -> Diagnostics:
    """Without a `prevalence`, the predictive values are at that of these samples.

    Where the errors are capped by construction, the predictive values rest on them and get no interval.
    """

    def share(hits: Bools, among: Bools) -> Share:
        return patient_share(hits[among], patients[among])

    found, cleared = share(ruled_in, events), share(ruled_out, ~events)
    if prevalence is None:
        ppv, npv = estimate(share(events, ruled_in)), estimate(share(~events, ruled_out))
    else:
        ppv = predictive_value(found, share(ruled_in, ~events), prevalence)
        npv = predictive_value(cleared, share(ruled_out, events), 1 - prevalence)
    if errors_capped:
        ppv, npv = Estimate(ppv.value), Estimate(npv.value)
    return Diagnostics(estimate(found), estimate(cleared), ppv, npv)


def estimate(share: Share) -> Estimate:
    return Estimate(share.value, share.low, share.high)


def predictive_value(right: Share, wrong: Share, prevalence: float) -> Estimate:
    """From the shares that get an answer among those for whom it is right, and among the others."""
    if not right.value + wrong.value > 0:
        return Estimate()

    def bayes(true: float, false: float) -> float:
        return prevalence * true / (prevalence * true + (1 - prevalence) * false)

    (right_low, right_high), (wrong_low, wrong_high) = _bounds(right), _bounds(wrong)
    return Estimate(
        bayes(right.value, wrong.value), bayes(right_low, wrong_high), bayes(right_high, wrong_low)
    )


def _bounds(share: Share) -> tuple[float, float]:
    from scipy.special import betaincinv

    hits, misses = share.value * share.patients, (1 - share.value) * share.patients
    low = betaincinv(hits, misses + 1, _TAIL_OF_EACH) if hits > 0 else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL_OF_EACH) if misses > 0 else 1.0
    return float(low), float(high)


def auc(scores: Floats, events: Bools, patients: Ints) -> Estimate:
    """With Newcombe's score interval (2006), which does not shrink to nothing at an AUC of 1."""
    cases, controls = len(np.unique(patients[events])), len(np.unique(patients[~events]))
    if not cases or not controls:
        return Estimate()
    value = roc(scores, events, patients).area
    true = np.linspace(0, 1, 10_001)
    others = (cases + controls) / 2 - 1
    spread = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * spread / (cases * controls)
    possible = true[np.square(true - value) <= _Z**2 * variance]
    return Estimate(value, float(possible.min(initial=value)), float(possible.max(initial=value)))
