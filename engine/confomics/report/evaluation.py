"""How a cohort's answers at one level compare with its true outcomes, whatever the kind of outcome."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.caching import cached
from confomics.conformal.metrics import Share, patient_share
from confomics.findings import counted
from confomics.methods.method import Repeat
from confomics.outcomes.kind import UNSEEN_CLASS
from confomics.report.document import Ink, Symbol
from confomics.report.export.spreadsheet_text import SEPARATOR
from confomics.report.groups import Parts, chosen_columns, coded, groups_by
from confomics.results.runs import Adoption, Cohort, Run

UNSEEN_NAME = "Not a class of the model"

# How each kind of answer is named and drawn.
ANSWERS: dict[str, tuple[str, Ink, Symbol]] = {
    "single": ("Single", "single", "circle"),
    "interval": ("Interval", "single", "circle"),
    "uncertain": ("Uncertain", "uncertain", "triangle"),
    "none": ("No label fits", "none", "diamond"),
    "withheld": ("Withheld", "withheld", "square"),
}
_LINE = 34  # Characters beside a bar.
CLASS_INKS = (0, 2, 7, 4, 6, 9)

Shares = list[tuple[str, Share]]


class Evaluation(ABC):
    """Each figure is worked out when first asked for. `instead` replaces the cohort's own evidence."""

    def __init__(self, run: Run, cohort: Cohort, level: float, instead: Repeat | None = None) -> None:
        self.run, self.cohort, self.level = run, cohort, level
        self.evidence, self.batches = (instead or cohort).evidence, (instead or cohort).batches
        self.answers = run.answers(cohort, level, instead)
        self.known = self.answers.known
        self.size = len(cohort.samples)
        self.has_truth = bool(self.known.any())
        self._of_kind: dict[str, Bools] = {}

    def with_evidence(self, instead: Repeat) -> Self:
        return type(self)(self.run, self.cohort, self.level, instead)

    @property
    @abstractmethod
    def referred(self) -> Bools:
        """The samples that need an expert."""

    def region_name(self, labels: tuple[str, ...]) -> str:
        if len(labels) < len(self.run.plan.classes):
            return _within_a_line(labels) or "No label"
        return "Both labels" if len(labels) == 2 else f"All {len(labels)} labels"

    def of_kind(self, kind: str) -> Bools:
        if kind not in self._of_kind:
            self._of_kind[kind] = self.answers.kind == kind
        return self._of_kind[kind]

    def count(self, kind: str) -> int:
        return int(self.of_kind(kind).sum())

    @cached
    def patients(self) -> int:
        return int(np.count_nonzero(np.bincount(self.cohort.patients)))

    @cached
    def missed(self) -> Bools:
        return self.known & ~self.answers.covered

    @cached
    def wrong(self) -> Bools:
        """Missed, and no expert was asked."""
        return self.missed & ~self.referred

    def share(self, hits: Bools, among: Bools) -> Share:
        """Among samples with a known outcome, of whether or not the answer held it."""
        among = among & self.known
        fixed = self.cohort.by_construction and self.fixed_by_ranking(among)
        return patient_share(hits[among], self.cohort.patients[among], fixed)

    @cached
    def coverage(self) -> Share:
        return self.share(self.answers.covered, self.known)

    def coverage_of(self, parts: Parts) -> Shares:
        shares = [(name, self.share(self.answers.covered, among)) for name, among in parts]
        return [(name, share) for name, share in shares if share.samples]

    @cached
    def class_members(self) -> Parts:
        """The true classes that have samples here."""
        classes = self.run.plan.classes
        named = [*enumerate(classes), (UNSEEN_CLASS, UNSEEN_NAME)] if classes else []
        return [(name, members) for at, name in named if (members := self.cohort.truth == at).any()]

    @cached
    def rarest_by_sites(self) -> tuple[int, str] | None:
        """Of the classes that are ranked apart, the one that the fewest sites have, with their number."""
        cells = self.cohort.annotations.get(self.run.spec.site or "")
        if not cells or not self.ranked_by_class:
            return None
        sites = np.array(cells)
        return min(
            ((len(set(sites[among]) - {""}), name) for name, among in self.class_members), default=None
        )

    @cached
    def by_class(self) -> Shares:
        return self.coverage_of(self.class_members)

    @cached
    def by_chosen_columns(self) -> dict[str, Shares]:
        columns = [name for name in chosen_columns(self.run) if name in self.cohort.annotations]
        found = {name: self.coverage_of(groups_by(self.cohort, name, self.known)) for name in columns}
        return {name: shares for name, shares in found.items() if shares}

    @cached
    def by_fold(self) -> Floats:
        shares = self.coverage_of([("", self.batches == fold) for fold in np.unique(self.batches)])
        return np.array([share.value for _, share in shares])

    @cached
    def rows(self) -> Ints:
        """Where its samples are in the table of all the run's samples."""
        cohorts = self.run.cohorts
        earlier = cohorts[: cohorts.index(self.cohort)] if self.cohort in cohorts else ()
        return sum(len(each.samples) for each in earlier) + np.arange(self.size)

    @property
    def adjective(self) -> str:
        return cohort_adjective(self.run, self.cohort)

    @property
    def title(self) -> str:
        return cohort_title(self.run, self.cohort)

    @property
    def unit(self) -> str:
        return "patient" if self.patients == self.size else "sample"

    def head_count(self, adjective: str = "") -> str:
        """Such as “74 patients”, or “78 samples from 39 patients”."""
        samples = counted(self.size, f"{adjective} {self.unit}".strip())
        return samples if self.unit == "patient" else f"{samples} from {counted(self.patients, 'patient')}"

    @cached
    def _pools(self) -> Ints:
        """Samples that were ranked together share a number."""
        pools: Ints = np.zeros(self.size, np.intp)
        if self.run.spec.group in self.cohort.annotations:
            pools = coded(self.cohort.annotations[self.run.spec.group])[1]
        if self.ranked_by_class:
            truth = np.nan_to_num(self.cohort.truth).astype(np.intp) - UNSEEN_CLASS
            pools = pools * (len(self.run.plan.classes) + 1) + truth
        return pools

    @property
    def ranked_by_class(self) -> bool:
        return self.run.plan.outcome.guarantee == "per-class"

    def fixed_by_ranking(self, among: Bools) -> bool:
        """The ranking fixes the coverage of each pool, and so of any part made of whole pools."""
        return not np.isin(self._pools[self.known & ~among], self._pools[among]).any()


def _within_a_line(labels: tuple[str, ...]) -> str:
    """Each label is cut by itself, since a cut through the middle of all would hide some."""
    for most in range(_LINE, 2, -1):
        cut = [one if len(one) <= most else f"{one[: most - 1]}…" for one in labels]
        if len(SEPARATOR.join(cut)) <= _LINE:
            break
    distinct = len(labels) > 1 and len(set(cut)) == len(labels)
    return SEPARATOR.join(cut if distinct else labels)


def cohort_adjective(run: Run, cohort: Cohort) -> str:
    if cohort.name == "labelled":
        return "local" if isinstance(run, Adoption) else "labelled"
    held_out = run.kind == "analysis" and (run.spec.holdout or run.spec.holdout_share)
    return "held-out" if cohort.name == "new" and held_out else cohort.name


def cohort_title(run: Run, cohort: Cohort) -> str:
    return f"{cohort_adjective(run, cohort).capitalize()} samples"


def class_ink(run: Run, position: int) -> Ink:
    """While there are colours enough, a class takes none that stands for a kind of answer."""
    return CLASS_INKS[position] if 0 <= position < len(run.plan.classes) <= len(CLASS_INKS) else position
