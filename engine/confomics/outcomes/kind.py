"""What every kind of outcome offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.merit import Merit, mean_auc
from confomics.data.dataset import Dataset
from confomics.findings import Finding
from confomics.models.learners.learner import Learner
from confomics.models.pipeline import Training
from confomics.models.targets import Target
from confomics.outcomes.bag import Bag, Known, Refits, Shortcut
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.question import Question
from confomics.outcomes.scorer import HeldOut, Scored, Scorer

UNSEEN_CLASS = -1
# Cross-validated predictions share their training data, which makes the test too eager at 5%.
_BETTER_THAN_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Truth:
    """Each array has an entry for every row of a dataset."""

    values: Floats  # What an answer should hold: a number, a class position or UNSEEN_CLASS; NaN if unknown.
    observed: Floats  # What a fit learns from, with as many columns as the kind needs; NaN if unlabelled.
    texts: tuple[str, ...]
    eligible: Bools  # False where the user excluded the outcome, or set a range that it is outside.

    @property
    def labelled(self) -> Bools:
        return np.count_nonzero(~np.isnan(self.observed), axis=1) > 0


@dataclass(frozen=True, eq=False)
class Room:
    """The patients from whom `auto` may settle how an outcome is ranked, without breaking the proof."""

    observed: Floats
    patients: Ints
    needed: int  # For a pool to have the level, under the method.
    calibrate: bool  # They calibrate too, so the rule has to treat a new patient like them.
    pooled: bool  # Groups or weights already decide among whom a sample is ranked.


@dataclass(frozen=True)
class Promise:
    """The words of a guarantee that depend on the kind."""

    holds: str  # "the region holds the true class"
    level: float  # For everyone.
    within: str = ""  # "each class"
    restriction: str = ""  # "have one of the same classes"
    own_levels: tuple[tuple[str, float], ...] = ()  # Classes whose level is worth naming.
    note: str = ""
    caveat: str = ""  # Why the level is only approximate, if it is.


@dataclass(frozen=True)
class Outcome(ABC):
    """The class is a kind of outcome; an instance is one study's outcome, with all that was settled of it."""

    key: ClassVar[str]
    label: ClassVar[str]
    options: ClassVar[frozenset[str]]  # Those of `Question` that only some kinds take.
    ignores: ClassVar[frozenset[str]] = frozenset()  # Other kinds' options that are harmless here.
    one_fit_only: ClassVar[bool] = False  # It has no cross-conformal form.

    # The remedy, and the options that it means.
    for_a_rare_class: ClassVar[tuple[str, tuple[str, ...]]] = (
        "Add patients, merge it with another class, or exclude it.",
        ("merged", "excluded"),
    )
    by_rising_score: ClassVar[tuple[int, int]] = (0, 1)  # Of two classes, with one raw output between them.

    classes: tuple[str, ...] = ()  # The labels that a region can hold, if any.
    guarantee: str = "overall"  # Or "per-class".

    # Reading a sheet.

    @classmethod
    def recognised(cls, dataset: Dataset, question: Question) -> tuple[dict[str, Any], list[Finding]]:
        """Options that the sheet itself settles, if it holds an outcome of this kind."""
        return {}, []

    @classmethod
    @abstractmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        """Whether `auto` takes these outcomes for this kind. The kinds are asked in order."""

    @classmethod
    @abstractmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        """From the rows that may train a model."""

    def refuse_unanswerable(self, question: Question) -> None:
        """Such as a pick, or a prevalence, of a class that it does not have."""
        return None

    @abstractmethod
    def read(self, dataset: Dataset, question: Question) -> Truth:
        """A dataset without the outcome's columns is wholly unlabelled."""

    @abstractmethod
    def at_new_site(self, truth: Truth, rows: Ints) -> Self:
        """With room for these local outcomes. Refuses those that the model has no place for."""

    def on_scale_of(self, fit: Scorer) -> Self:
        """For a site that adopts this fit, and so cannot choose what it predicts."""
        return self

    def strata(self, observed: Floats) -> Ints:
        """What splits balance and pools go by: the position in `classes`, where there are any."""
        return np.zeros(len(observed), np.int64)

    def truth_of(self, observed: Floats) -> Floats:
        return observed[:, 0]

    # Planning.

    @abstractmethod
    def settled(self, question: Question, room: Room) -> Self: ...

    def blind_share(self, level: float, patients: int) -> float | None:
        """Where a split must not look at the classes: the least share of the patients that calibrates."""
        return None

    def strict(self, level: float) -> float:
        """The level at which calibration is read, for the answers to hold at `level`."""
        return level

    def refit_cost(self, learner: type[Learner]) -> tuple[int, int] | None:
        """The fits for a new sample and for a labelled one; None if exact refits are not possible."""
        return None

    # Fitting and answering.

    @abstractmethod
    def target(self, observed: Floats, patients: Ints | None = None) -> Target: ...

    def fit(self, training: Training, observed: Floats, patients: Ints) -> Scorer:
        return Scorer(training.fit(self.target(observed, patients)))

    @abstractmethod
    def scores(self, scored: Scored, observed: Floats) -> Floats:
        """How strange each row is with its own outcome."""

    @abstractmethod
    def evidence(
        self,
        calibration: Calibration,
        by_fold: Sequence[Scored],
        plain: Floats,
        groups: Ints,
        levels: tuple[float, ...],
        tilt: Tilt | None = None,
    ) -> Evidence: ...

    def refits(self, bag: Bag) -> Refits:
        raise NotImplementedError

    def shortcut(self, known: Known) -> Shortcut | None:
        return None

    def refit_evidence(self, answers: Floats, plain: Floats, levels: tuple[float, ...]) -> Evidence:
        raise NotImplementedError

    @abstractmethod
    def answers(
        self, evidence: Any, truth: Floats, withheld: Bools, batches: Ints, question: Question, level: float
    ) -> Answers: ...

    def among_its_own(self) -> Self:
        """For patients who are left out and put back, and so tip no choice."""
        return self

    def shareable(self, held_out: HeldOut, question: Question) -> HeldOut | None:
        """What a file that is handed on may keep: in order of score, and no patient's own value."""
        ordered = held_out.take(np.lexsort((*np.atleast_2d(held_out.plain.T), held_out.truth)))
        return replace(ordered, patients=renumbered(ordered.patients))

    def unlinked(self, calibration: Calibration) -> Calibration:
        """The same answers, from scores that give no patient's outcome away."""
        return calibration

    # Judging a fit.

    @abstractmethod
    def signal(self, plain: Floats, without: Floats, observed: Floats, patients: Ints) -> tuple[float, str]:
        """A p-value against the model `without` features, and "useful", "weak" or "not shown"."""

    def merit(self, plain: Floats, observed: Floats, patients: Ints, folds: Ints) -> Merit:
        """One figure for cross-validated predictions, by which models are compared."""
        return mean_auc(plain, self.strata(observed), patients, folds)

    @abstractmethod
    def misfit(self, plain: Floats, observed: Floats) -> Floats: ...

    @abstractmethod
    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        """Each standardised feature's signed effect, as `effect_name` describes it."""

    @abstractmethod
    def figures(self, answers: Answers, truth: Floats) -> dict[str, float]:
        """How useful the answers for labelled samples are, by name. A name ending in % is a share."""

    # Words.

    @abstractmethod
    def promise(self, question: Question, level: float, calibrating: Sequence[int]) -> Promise:
        """`calibrating` has the patients of each class."""

    @property
    @abstractmethod
    def effect_name(self) -> str: ...

    @property
    @abstractmethod
    def score_words(self) -> str:
        """The nonconformity score, for a methods paragraph."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, str]:
        """What its options that can be `auto` came to."""

    @property
    def question_words(self) -> str:
        return self.label.lower()

    @property
    def output_names(self) -> tuple[str, ...]:
        """Of the raw outputs, where a fit has several."""
        return self.classes

    @property
    def formula_words(self) -> str:
        """What the raw outputs of a fit are."""
        return ""

    @property
    def notes(self) -> tuple[str, ...]:
        """Further sentences for a methods paragraph."""
        return ()

    @property
    def citations(self) -> tuple[str, ...]:
        return ()


def renumbered(patients: Ints) -> Ints:
    """In order of appearance, since the usual numbers follow the patients' names."""
    _, first, patient = np.unique(patients, return_index=True, return_inverse=True)
    return first.argsort().argsort()[patient]


def above_zero(gains: Floats) -> tuple[float, str]:
    """A `signal` from what the model gains for each patient."""
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    p_value = math.erfc(gains.mean() / (error + 1e-300) / math.sqrt(2)) / 2
    return p_value, "useful" if p_value <= _BETTER_THAN_CHANCE else "not shown"


def patient_means(values: Floats, patients: Ints) -> Floats:
    patient = np.unique(patients, return_inverse=True)[1]
    return np.bincount(patient, values) / np.bincount(patient)
