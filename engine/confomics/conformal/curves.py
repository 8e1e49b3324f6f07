"""How well a score or a probability tells an event from its absence. Each patient counts once."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.metrics import Share, patient_share

_PARTS = 10
_PATIENTS_TO_A_BIN, _FEWEST_BINS, _MOST_BINS = 20, 3, 10


def sample_weights(patients: Ints) -> Floats:
    """They add up to 1 for each patient."""
    return 1 / np.bincount(patients)[patients]


def patient_parts(patients: Ints) -> list[Bools]:
    """A few parts with whole patients, each of which can be judged by the rest."""
    parts = np.unique(patients, return_inverse=True)[1] % _PARTS
    return [parts == part for part in np.unique(parts)]


@dataclass(frozen=True, eq=False)
class Roc:
    """The shares that are called positive at each cut, from none to all."""

    cuts: Floats  # A score at or above its cut is positive.
    true_positive: Floats
    false_positive: Floats

    @property
    def area(self) -> float:
        """Ties count half."""
        heights = (self.true_positive[1:] + self.true_positive[:-1]) / 2
        return float(np.clip(np.diff(self.false_positive) @ heights, 0, 1))

    def precision(self, prevalence: float) -> Floats:
        """At each cut but the first, where nobody is positive."""
        right = prevalence * self.true_positive[1:]
        return right / (right + (1 - prevalence) * self.false_positive[1:])

    def net_benefit(self, thresholds: Floats, prevalence: float) -> Floats:
        """Of acting at or above each probability (Vickers and Elkin, 2006). The scores are probabilities."""
        at = np.searchsorted(-self.cuts, -thresholds, "right") - 1
        return net_benefit(self.true_positive[at], self.false_positive[at], thresholds, prevalence)


def net_benefit(true: Floats | float, false: Floats | float, thresholds: Floats, prevalence: float) -> Floats:
    return prevalence * true - (1 - prevalence) * false * thresholds / (1 - thresholds)


def roc(scores: Floats, events: Bools, patients: Ints) -> Roc:
    """It needs samples with the event and without."""
    distinct, place = np.unique(-scores, return_inverse=True)

    def running_share(among: Bools) -> Floats:
        running = np.cumsum(np.bincount(place[among], sample_weights(patients[among]), len(distinct)))
        return np.append(0, running / running[-1])

    return Roc(np.append(np.inf, -distinct), running_share(events), running_share(~events))


def brier_score(probabilities: Floats, events: Bools, patients: Ints) -> float:
    return float(np.average(np.square(probabilities - events), weights=sample_weights(patients)))


def calibration_bins(probabilities: Floats, events: Bools, patients: Ints) -> list[tuple[float, Share]]:
    """For groups of about one size: the mean probability, and the share that had the event."""
    count = int(np.clip(len(np.unique(patients)) // _PATIENTS_TO_A_BIN, _FEWEST_BINS, _MOST_BINS))
    bins = quantile_bins(probabilities, count)
    groups = [bins == at for at in np.unique(bins)]
    return [
        (
            float(np.average(probabilities[group], weights=sample_weights(patients[group]))),
            patient_share(events[group], patients[group]),
        )
        for group in groups
    ]


def quantile_bins(values: Floats, count: int) -> Ints:
    """From 0 for the lowest. Equal values stay together, so a bin may be empty."""
    return np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
