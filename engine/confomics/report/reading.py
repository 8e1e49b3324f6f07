"""A run read at one confidence level: what every section of its report starts from."""

from collections.abc import Callable
from functools import cached_property, wraps
from itertools import accumulate
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from confomics.analysis.claims import Claim, claim, findings_at
from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Cohort, Run
from confomics.arrays import Array, Ints
from confomics.findings import Finding, Refusal, counted, percent
from confomics.report.document import Ink, Symbol

Key = TypeVar("Key")
T = TypeVar("T")

# How each kind of answer is named and drawn.
ANSWERS: dict[str, tuple[str, Ink, Symbol]] = {
    "single": ("Single", "single", "circle"),
    "interval": ("Interval", "single", "circle"),
    "uncertain": ("Uncertain", "uncertain", "triangle"),
    "none": ("No label fits", "none", "diamond"),
    "withheld": ("Withheld", "withheld", "square"),
}
CLASS_ANSWERS = ("single", "uncertain", "none", "withheld")
NUMBER_ANSWERS = ("interval", "withheld")
CLASS_INKS = (0, 2, 7, 4, 6, 9)


def remembered(make: Callable[[Key], T]) -> Callable[[Key], T]:
    """For what does not change with the level. It is kept as long as its run or cohort is."""
    made: WeakKeyDictionary[Key, T] = WeakKeyDictionary()

    @wraps(make)
    def recall(key: Key) -> T:
        if key not in made:
            made[key] = make(key)
        return made[key]

    return recall


class Reading:
    def __init__(self, run: Run, level: float | None = None) -> None:
        self.run = run
        self.level = run.spec.confidence if level is None else level
        if self.level not in run.levels:
            raise Refusal(
                "bad-setting",
                f"This run cannot be read at {percent(self.level)}.",
                "Choose a whole percentage from 50 to 99, or 97.5, 99.5 or 99.9.",
            )
        self.has_classes = run.plan.task == "classes"
        self.kinds = CLASS_ANSWERS if self.has_classes else NUMBER_ANSWERS
        self.evaluations = [Evaluation(run, cohort, self.level) for cohort in run.cohorts]
        self._starts = [0, *accumulate(each.size for each in self.evaluations)]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return findings_at(self.run, self.level)

    @cached_property
    def evaluated(self) -> Evaluation | None:
        """The cohort that shows how well the model does: the labelled one, or else a new one with labels."""
        return next((each for each in self.evaluations if each.has_truth), None)

    @cached_property
    def shifted(self) -> Evaluation | None:
        """The new cohort, if it differs from the training data."""
        return next(
            (each for each in self.evaluations if each.cohort.name == "new" and is_shifted(each.cohort)), None
        )

    @cached_property
    def before(self) -> Evaluation | None:
        """A recalibration's local samples, as the parent model answered them."""
        return Evaluation(self.run, self.run.before, self.level) if self.run.before else None

    def claim(self, cohort: Cohort) -> Claim:
        return claim(self.run, cohort, self.level)

    @cached_property
    def claims(self) -> list[Claim]:
        """Those to print. Beside a shifted new cohort, another's guarantee would be read as its own."""
        cohorts = [self.shifted.cohort] if self.shifted else self.run.cohorts
        return list(dict.fromkeys(map(self.claim, cohorts)))

    def at_level(self, cohort: Cohort) -> str:
        """Where nothing is guaranteed, the level is only a setting."""
        level = percent(self.level)
        return (
            f"At {level} confidence" if self.claim(cohort) in self._guarantees else f"At the {level} setting"
        )

    @cached_property
    def _guarantees(self) -> list[Claim]:
        return [each for each in self.claims if each.guaranteed]

    def rows(self, evaluation: Evaluation) -> Ints:
        """Where a cohort's samples are in the table of all samples."""
        at = self.evaluations.index(evaluation)
        return np.arange(self._starts[at], self._starts[at + 1])

    def locate(self, row: int) -> tuple[Evaluation, int]:
        at = int(np.searchsorted(self._starts, row, "right")) - 1
        return self.evaluations[at], row - self._starts[at]

    def joined(self, part: Callable[[Evaluation], Array]) -> Array:
        """A value for each row of the table of all samples."""
        return np.concatenate([part(each) for each in self.evaluations])


def is_shifted(cohort: Cohort) -> bool:
    return bool(cohort.shift and cohort.shift.detected)


def cohort_adjective(run: Run, cohort: Cohort) -> str:
    return "local" if cohort.name == "labelled" and run.kind == "recalibration" else cohort.name


def cohort_title(run: Run, cohort: Cohort) -> str:
    return f"{cohort_adjective(run, cohort).capitalize()} samples"


def class_ink(run: Run, position: int) -> Ink:
    """While there are colours enough, a class takes none that stands for a kind of answer."""
    return CLASS_INKS[position] if 0 <= position < len(run.plan.classes) <= len(CLASS_INKS) else position


def unit(evaluation: Evaluation) -> str:
    return "patient" if evaluation.patients == evaluation.size else "sample"


def head_count(evaluation: Evaluation, adjective: str = "") -> str:
    """Such as “74 patients”, or “78 samples from 39 patients”."""
    counted_samples = counted(evaluation.size, f"{adjective} {unit(evaluation)}".strip())
    repeated = evaluation.patients != evaluation.size
    return (
        f"{counted_samples} from {counted(evaluation.patients, 'patient')}" if repeated else counted_samples
    )


def as_objects(texts: tuple[str, ...] | list[str]) -> Array:
    """Unlike a fixed-width array, this does not grow with the longest text."""
    return np.array(texts, dtype=object)


@remembered
def sample_names(run: Run) -> Array:
    return np.concatenate([as_objects(cohort.samples) for cohort in run.cohorts])
