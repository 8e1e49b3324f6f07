"""The measures of a diagnostic test, with 95% intervals that count patients."""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.curves import roc, sample_weights
from confomics.conformal.metrics import Share, clopper_pearson, patient_share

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
    mix: Floats | None = None,
) -> Diagnostics:
    """Without a `prevalence`, the predictive values are at that of these samples.

    `mix` weighs the samples for them, where those without the event are of several classes.
    Where the errors are capped by construction, the predictive values rest on them and get no interval.
    """

    def share(hits: Bools, among: Bools) -> Share:
        return patient_share(hits[among], patients[among])

    def rate(hits: Bools, among: Bools) -> _Rate:
        return _rate(hits[among], patients[among], np.ones(among.sum()) if mix is None else mix[among])

    found, cleared = share(ruled_in, events), share(ruled_out, ~events)
    if prevalence is None:
        ppv, npv = estimate(share(events, ruled_in)), estimate(share(~events, ruled_out))
    else:
        ppv = _predictive_value(rate(ruled_in, events), rate(ruled_in, ~events), prevalence)
        npv = _predictive_value(rate(ruled_out, ~events), rate(ruled_out, events), 1 - prevalence)
    if errors_capped:
        ppv, npv = Estimate(ppv.value), Estimate(npv.value)
    return Diagnostics(estimate(found), estimate(cleared), ppv, npv)


def estimate(share: Share) -> Estimate:
    return Estimate(share.value, share.low, share.high)


@dataclass(frozen=True)
class _Rate:
    value: float
    patients: float

    @property
    def bounds(self) -> tuple[float, float]:
        return clopper_pearson(self.value * self.patients, self.patients, _TAIL_OF_EACH)


def _rate(hits: Bools, patients: Ints, mix: Floats) -> _Rate:
    """Patients of unequal weight count as fewer (Kish's effective size)."""
    weights = mix * sample_weights(patients)
    if not weights.sum():
        return _Rate(math.nan, 0)
    totals = np.bincount(patients, weights)
    return _Rate(
        min(1.0, float(weights @ hits / weights.sum())), float(totals.sum() ** 2 / (totals @ totals))
    )


def _predictive_value(right: _Rate, wrong: _Rate, prevalence: float) -> Estimate:
    """From the shares that get an answer among those for whom it is right, and among the others."""
    if not right.value + wrong.value > 0:
        return Estimate()

    def bayes(true: float, false: float) -> float:
        return prevalence * true / (prevalence * true + (1 - prevalence) * false)

    (right_low, right_high), (wrong_low, wrong_high) = right.bounds, wrong.bounds
    return Estimate(
        bayes(right.value, wrong.value), bayes(right_low, wrong_high), bayes(right_high, wrong_low)
    )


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
