"""The outcome as the learners see it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.fitted import IMPOSSIBLE, LinearFit, softmax
from confomics.models.least_squares import diagonal

_OUTLIER_FENCE = 5  # Interquartile ranges.
_LEAST_LOG_RISK = -300  # Keeps every total of risks above zero.


class Target(ABC):
    values: Array
    patients: Ints | None  # Where rows share a patient, folds inside a fit keep them together.

    @abstractmethod
    def take(self, rows: Ints | Bools) -> Self: ...

    def _patients_of(self, rows: Ints | Bools) -> Ints | None:
        return None if self.patients is None else self.patients[rows]

    @property
    @abstractmethod
    def aims(self) -> Floats:
        """What least squares aims at: a column for each raw output of a learner."""

    @property
    def strata(self) -> Array:
        """Rows that are alike in this are spread over the folds."""
        return self.values

    def fenced(self) -> Self:
        """With far outliers pulled in, so that a few of them do not steer a fit."""
        return self

    def without_features(self) -> Floats:
        """The raw outputs that suit a patient of whom nothing is known."""
        return self.aims.mean(axis=0)

    def loss(self, outputs: Floats) -> float:
        return float(np.square(outputs - self.aims).sum())

    def pull(self, outputs: Floats) -> tuple[Floats, float]:
        """The gradient of the log-likelihood in the raw outputs, and a bound on its curvature."""
        return self.aims - outputs, 1.0

    def link(self, held_out: Floats) -> LinearFit:
        """From least-squares estimates of the aims to raw outputs."""
        return LinearFit(np.eye(1), np.zeros(1))

    def linked(self, held_out: Floats) -> Floats:
        return self.link(held_out).outputs(held_out)

    def contrasts(self, among: Bools | None = None) -> Matrix:
        """Rows whose squared products with a standardised feature add up to the variance explained."""
        among = np.ones(len(self.values), bool) if among is None else among
        centred = (self.aims - self.aims[among].mean(axis=0)) * among[:, None]
        sizes = self._sizes(centred, among)
        return (centred / np.sqrt(np.where(sizes > 0, sizes, np.inf) * among.sum())).T.astype(np.float32)

    def _sizes(self, centred: Floats, among: Bools) -> Floats:
        return np.square(centred).sum(axis=0)

    def folds(self, count: int) -> list[Bools]:
        """Folds inside one fit, dealt in order of outcome so that each resembles the whole."""
        patients = np.arange(len(self.values)) if self.patients is None else self.patients
        _, first, patient = np.unique(patients, return_index=True, return_inverse=True)
        fold = np.empty(len(first), np.int64)
        fold[np.argsort(self.strata[first], kind="stable")] = np.arange(len(fold)) % count
        return [fold[patient] == number for number in range(min(count, len(fold)))] if len(fold) > 1 else []


@dataclass(frozen=True, eq=False)
class NumberTarget(Target):
    """Its one raw output is the number itself."""

    values: Floats
    patients: Ints | None = None

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], patients=self._patients_of(rows))

    @property
    def aims(self) -> Floats:
        return self.values[:, None]

    def fenced(self) -> Self:
        rare_low, low, high, rare_high = np.percentile(self.values, [2, 25, 75, 98])
        reach = _OUTLIER_FENCE * (high - low)
        return replace(
            self, values=self.values.clip(min(low - reach, rare_low), max(high + reach, rare_high))
        )

    def standardised(self) -> tuple[Floats, float, float]:
        """The values with mean 0 and variance 1, then their centre and scale."""
        centre, scale = float(self.values.mean()), float(self.values.std()) or 1.0
        return (self.values - centre) / scale, centre, scale


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    """`values` are positions among the `classes`. The raw outputs are their log-odds."""

    values: Ints
    classes: int
    patients: Ints | None = None

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], patients=self._patients_of(rows))

    @cached
    def aims(self) -> Floats:
        return np.eye(self.classes)[self.values]

    def without_features(self) -> Floats:
        shares = self.aims.mean(axis=0)
        return np.log(shares, out=np.full(self.classes, IMPOSSIBLE), where=shares > 0)

    def loss(self, outputs: Floats) -> float:
        return super().loss(softmax(outputs))

    def pull(self, outputs: Floats) -> tuple[Floats, float]:
        return self.aims - softmax(outputs), 0.5

    def link(self, held_out: Floats) -> LinearFit:
        return LinearFit(*discriminant(self.aims, held_out))

    def _sizes(self, centred: Floats, among: Bools) -> Floats:
        return self.aims[among].sum(axis=0)


@dataclass(frozen=True, eq=False)
class SurvivalTarget(Target):
    """`values` are times, of the event or of the last follow-up. The raw output is a log relative risk."""

    values: Floats
    events: Bools
    patients: Ints | None = None

    def take(self, rows: Ints | Bools) -> Self:
        return replace(
            self, values=self.values[rows], events=self.events[rows], patients=self._patients_of(rows)
        )

    @cached
    def aims(self) -> Floats:
        """Events less those expected without features: the first Newton step of a Cox fit aims at these."""
        return (self.events - self.expected_events(np.zeros(len(self.values))))[:, None]

    @property
    def strata(self) -> Array:
        return self.ranks + np.where(self.events, len(self.values), 0)

    @cached
    def ranks(self) -> Ints:
        """The place of each time among the distinct times."""
        return np.unique(self.values, return_inverse=True)[1]

    def without_features(self) -> Floats:
        return np.zeros(1)

    def expected_events(self, log_risks: Floats) -> Floats:
        """Over each row's own follow-up, under Breslow's baseline hazard."""
        risks, at_risk = self._at_risk(log_risks)
        return risks * np.cumsum(np.bincount(self.ranks, self.events) / at_risk)[self.ranks]

    def loss(self, outputs: Floats) -> float:
        """Minus the log of Cox's partial likelihood."""
        risks, at_risk = self._at_risk(outputs[:, 0])
        return float(np.log(at_risk[self.ranks] / risks)[self.events > 0].sum())

    def pull(self, outputs: Floats) -> tuple[Floats, float]:
        expected = self.expected_events(outputs[:, 0])
        return (self.events - expected)[:, None], float(expected.max())

    def _at_risk(self, log_risks: Floats) -> tuple[Floats, Floats]:
        """Relative risks, and their total over those who are still followed at each distinct time."""
        risks = np.exp((log_risks - log_risks.max()).clip(_LEAST_LOG_RISK))
        return risks, np.cumsum(np.bincount(self.ranks, risks)[::-1], dtype=np.float64)[::-1]


def relevance(standard: Matrix, target: Target, among: Bools | None = None) -> Matrix:
    """Each feature's F statistic, up to a factor that all features share."""
    products = target.contrasts(among) @ standard
    return f_statistics(np.einsum("ij,ij->j", products, products))


def f_statistics(explained: Matrix) -> Matrix:
    explained = np.minimum(explained, np.float32(1 - 1e-6))
    return explained / (1 - explained)


def discriminant(members: Floats, held_out: Floats) -> tuple[Floats, Floats]:
    """Weights and intercepts from held-out estimates of the class indicators `members` to log-odds.

    Least squares alone hides a class that lies between two others. Leading axes make a stack of problems.
    """
    size, classes = members.shape[-2:]
    sizes = np.ones(size) @ members
    shares = sizes / size
    means = members.mT @ held_out / np.maximum(sizes, 1)[..., None]
    scatter = held_out - members @ means
    covariance = scatter.mT @ scatter / size
    diagonal(covariance)[:] += (diagonal(covariance).sum(axis=-1, keepdims=True) + 0.1) / size
    weights = np.linalg.solve(covariance, means.mT)
    intercept = np.log(np.maximum(shares, 1e-12)) - np.vecdot(means, weights.mT) / 2
    # Held-out outputs of useless features lean away from the truth, which is nothing to learn from.
    useful = (np.vecdot(shares, diagonal(means) - np.ones(size) @ held_out / size) > 0)[..., None]
    weights = np.where(useful[..., None], weights, np.eye(classes))
    return weights, np.where(sizes > 0, np.where(useful, intercept, 0), IMPOSSIBLE)
