"""The model of `confomics.analyse` behind scikit-learn's conventions: its answers, without the evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from confomics.api.keywords import typed_options
from confomics.api.warning import warn_of
from confomics.arrays import Array, Bools, Floats, Matrix
from confomics.data.dataset import Dataset
from confomics.data.matching import Matching
from confomics.findings import Finding, Refusal, listing
from confomics.options import bad_value
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.question import HIGHEST_LEVEL, LOWEST_LEVEL
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.results.support import too_few_samples
from confomics.study.spec import AnalysisSpec
from confomics.study.study import FEWEST_PATIENTS
from confomics.workflows.fitting import make_problem
from confomics.workflows.locking import jury_of

_CHECKS: dict[str, Any] = {"dtype": np.float32, "order": "C", "ensure_all_finite": "allow-nan"}
# In brackets, so that no feature has the same name.
_OUTCOME, _PATIENT = "(y)", "(groups)"
_PARAMETERS = ("estimator", "confidence", "method", "learner", "features")
# The others need a sample sheet, or belong to the evaluation.
_OPTIONS = (
    "class_levels",
    "guarantee",
    "score",
    "order",
    "outcome_scale",
    "normalised",
    "transform",
    "tune",
    "calibration_share",
    "fixed_panel",
    "real_features",
)


class Interval(NamedTuple):
    lower: Floats
    upper: Floats


class RefusedValue(Refusal, ValueError):
    """scikit-learn's tools expect bad input to raise a ValueError."""


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        found = refusal.finding
        raise RefusedValue(found.code, found.message, found.remedy, found.settings) from None


class _Conformal(BaseEstimator):
    def __init__(
        self,
        estimator: Any = None,
        *,
        confidence: float = 0.95,
        method: str = "auto",
        learner: str = "auto",
        features: int | str = "auto",
        options: Mapping[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.confidence = confidence
        self.method = method
        self.learner = learner
        self.features = features
        self.options = options
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "plan_")

    @_as_value_errors()
    def _fit(self, values: Matrix, outcomes: Sequence[str], groups: Any, **fixed: Any) -> None:
        annotations = {_OUTCOME: tuple(outcomes)}
        if groups is not None:
            check_consistent_length(values, groups)
            annotations[_PATIENT], fixed["patient"] = _patient_names(groups), _PATIENT
        given = {name: getattr(self, name) for name in _PARAMETERS} | {"seed": self.random_state or 0}
        asked = typed_options(given, AnalysisSpec, given) | typed_options(
            self.options or {}, AnalysisSpec, _OPTIONS
        )
        spec = AnalysisSpec(_OUTCOME, **(fixed | asked))
        proposal = propose(self._dataset(values, annotations), spec)
        study, plan, encoding = proposal.study, proposal.plan, proposal.encoding
        problem = make_problem(study, plan, encoding.apply(encoding.match(study.dataset)))
        self._predictor = plan.method.final(problem, proposal.splits, SILENT)
        self._spec, self._encoding, self._jury = study.spec, encoding, jury_of(proposal)
        self._counts, self.conditions_, self.plan_ = proposal.counts, proposal.conditions, plan
        warn_of([*proposal.findings, *self._too_few(spec.highest_level)], stacklevel=5)

    def _too_few(self, level: float) -> Iterator[Finding]:
        return filter(None, [too_few_samples(self.plan_, self._counts, level, evaluated=False)])

    def _dataset(self, values: Matrix, annotations: dict[str, tuple[str, ...]]) -> Dataset:
        names = tuple(getattr(self, "feature_names_in_", ()))
        if len(set(names)) != values.shape[1]:
            names = _numbered("x%d", values.shape[1])
        return Dataset(values, _numbered("row%07d", len(values)), names, annotations, name="X")

    def _new(self, X: Any) -> tuple[Matching, Matrix]:
        check_is_fitted(self)
        dataset = self._dataset(validate_data(self, X, reset=False, **_CHECKS), {})
        with _as_value_errors():
            matching = self._encoding.match(dataset)
            return matching, self._encoding.apply(matching)

    def _plain(self, X: Any) -> Floats:
        _, values = self._new(X)
        return self._predictor.plain.score(values, np.arange(len(values))).plain

    def _evidence(self, X: Any, level: float) -> tuple[Evidence, Bools]:
        """Also the samples that would have changed the automatic transform, which get no answer."""
        matching, values = self._new(X)
        rows = np.arange(len(values))
        evidence = self._predictor.evidence(self.plan_.outcome, values, rows, 0 * rows, (level,))
        if self._jury is None:
            return evidence, rows < 0
        return evidence, self._jury.overruled_by(matching, rows, self._encoding.treatments)

    @_as_value_errors()
    def _answers(self, X: Any, confidence: float | None) -> Answers:
        check_is_fitted(self)
        level = self._spec.confidence if confidence is None else confidence
        if not LOWEST_LEVEL <= level <= HIGHEST_LEVEL:
            raise bad_value("confidence", level, f"a number from {LOWEST_LEVEL} to {HIGHEST_LEVEL}")
        if confidence is not None:
            warn_of(self._too_few(level), stacklevel=5)
        evidence, withheld = self._evidence(X, level)
        unknown, together = np.full(len(withheld), np.nan), np.zeros(len(withheld), np.int64)
        return self.plan_.outcome.answers(evidence, unknown, withheld, together, self._spec, level)


class ConformalClassifier(ClassifierMixin, _Conformal):
    """Sets of classes that hold the true one for at least `confidence` of new patients.

    `estimator` replaces the built-in `learner`. Gaps are filled, features standardised and, with `features`,
    selected inside each of its fits. `options` takes further options of `confomics.analyse`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each sample's patient."""
        values, y = validate_data(self, X, y, ensure_min_samples=FEWEST_PATIENTS, **_CHECKS)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        names = tuple(str(label).strip() for label in self.classes_)
        task = "auto" if "order" in (self.options or {}) else "classes"
        self._fit(values, [names[at] for at in positions], groups, task=task, literal=names, keep_case=True)
        known = self.plan_.classes
        if sorted(known) != sorted(names):
            del self.plan_
            message = f"The labels {listing(names, 12)} were read as the classes {listing(known, 12)}."
            raise RefusedValue("bad-setting", message, "Give each class one label that is not blank.")
        self._columns = [known.index(name) for name in names]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The plain model's support for each class. It carries no guarantee."""
        return self._plain(X)[:, self._columns]

    def predict(self, X: Any) -> Array:
        """The plain model's best guess."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_set(self, X: Any, confidence: float | None = None) -> Bools:
        """Samples by `classes_`."""
        regions = self._answers(X, confidence).regions
        return np.asarray(regions)[:, self._columns]

    def predict_p(self, X: Any) -> Floats:
        """Conformal p-values, as samples by `classes_`."""
        evidence, withheld = self._evidence(X, self.confidence)
        return np.where(withheld[:, None], 1.0, evidence.arrays()["p_values"][:, self._columns])


class ConformalRegressor(RegressorMixin, _Conformal):
    """Intervals that hold the true value for at least `confidence` of new patients.

    The parameters are those of `ConformalClassifier`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each sample's patient."""
        values, y = validate_data(self, X, y, ensure_min_samples=FEWEST_PATIENTS, y_numeric=True, **_CHECKS)
        outcomes = [repr(float(value)) for value in y]
        whole = {text for text in outcomes if text.endswith(".0")}  # Only those can look like a code.
        self._fit(values, outcomes, groups, task="number", literal=tuple(whole))
        return self

    def predict(self, X: Any) -> Floats:
        """The plain model's best guess."""
        return self._plain(X)

    def predict_interval(self, X: Any, confidence: float | None = None) -> Interval:
        answers = self._answers(X, confidence)
        return Interval(np.asarray(answers.lower), np.asarray(answers.upper))


@lru_cache(maxsize=4)
def _numbered(pattern: str, count: int) -> tuple[str, ...]:
    return tuple(map(pattern.__mod__, range(count)))


def _patient_names(groups: Any) -> tuple[str, ...]:
    import pandas as pd

    numbers = pd.factorize(column_or_1d(np.asarray(groups, object)))[0]
    if (numbers < 0).any():
        raise Refusal("bad-setting", "Some samples have no patient in “groups”.", "Name every patient.")
    return tuple(f"patient{number:07d}" for number in numbers)
