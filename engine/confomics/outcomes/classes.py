"""An outcome of named classes. A sample's answer is the set of those that cannot be ruled out."""

import math
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.conformal.batch_control import controlled_regions
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.ranks import error_rate, highest_level, kept, patients_needed
from confomics.conformal.scores import SCORES, class_scores
from confomics.data.dataset import Dataset, take
from confomics.findings import Finding, Refusal, counted, listing, percent
from confomics.models.learners.learner import Learner
from confomics.models.targets import ClassTarget, Target
from confomics.models.transforms import mid_ranks
from confomics.options import AUTO
from confomics.outcomes.bag import Bag, Known, Refits, Shortcut
from confomics.outcomes.class_refits import ClassRefits, JoinedClasses
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.kind import (
    UNSEEN_CLASS,
    Outcome,
    Promise,
    Room,
    Truth,
    above_zero,
    patient_means,
)
from confomics.outcomes.question import Question
from confomics.outcomes.scorer import Scored
from confomics.outcomes.texts import MOST_CLASSES, meanings, spelling_key, to_number, unify_spellings

FEWEST_FOR_OWN_LEVEL = 9  # A smaller class cannot be learned, and would enter most regions.
_BY_SIZE = np.array(["none", "single", "uncertain", "withheld"])

# The p-values with the given classes ranked among their own, and the least that each could be.
Ranking = Callable[[Container[int]], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class ClassEvidence(Evidence):
    p_values: Floats  # A column for each class.


@dataclass(frozen=True)
class Classes(Outcome):
    key: ClassVar[str] = "classes"
    label: ClassVar[str] = "Classes"
    options: ClassVar[frozenset[str]] = frozenset({"class_levels", "prevalence", "score", "batch_control"})
    ignores: ClassVar[frozenset[str]] = frozenset({"outcome_scale"})

    score: str = "hinge"
    ranked_apart: tuple[int, ...] = ()  # The classes that are ranked only among their own.
    own_levels: bool = False  # Beside the overall guarantee, each class has the highest that it supports.

    @classmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        return True

    @classmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        meant = meanings(dataset, question)
        texts, merges = unify_spellings(
            [meant[row] or "" for row in rows], question.outcome, question.keep_case
        )
        # Among several classes the margin leaves fewer patients undecided. With two it is the same.
        usual = "margin-odds" if len(set(texts) - {""}) > 2 else "hinge"
        score = usual if question.score == AUTO else question.score
        outcome = cls(_class_names(texts, question.outcome), score=score)
        outcome.refuse_unanswerable(question)
        return outcome, merges

    def refuse_unanswerable(self, question: Question) -> None:
        asked = {"class_levels": dict(question.class_levels), "prevalence": dict(question.prevalence)}
        for setting, named in (asked | {"pick": [question.pick] if question.pick else []}).items():
            if unknown := [name for name in named if self.position(name, question) == UNSEEN_CLASS]:
                message = f"“{question.outcome}” has no class {listing(unknown)}."
                raise Refusal(
                    "bad-setting", message, f"Choose among {listing(self.classes, 12)}.", (setting,)
                )
        if sum(share for _, share in question.prevalence) > 1 + 1e-9:
            raise Refusal(
                "bad-setting", "The prevalences add up to over 100%.", "Lower them.", ("prevalence",)
            )

    def position(self, text: str, question: Question) -> int:
        keys = [spelling_key(name, question.keep_case) for name in self.classes]
        key = spelling_key(text, question.keep_case)
        return keys.index(key) if key in keys else UNSEEN_CLASS

    def read(self, dataset: Dataset, question: Question) -> Truth:
        meant = meanings(dataset, question)
        found = {text: self.position(text, question) for text in set(meant) if text}
        values = np.array([found[text] if text else math.nan for text in meant], np.float64)
        texts = (
            self.classes[int(at)] if at >= 0 else text or "" for at, text in zip(values, meant, strict=True)
        )
        return Truth(
            values, values[:, None], tuple(texts), np.array([text is not None for text in meant], bool)
        )

    def at_new_site(self, truth: Truth, rows: Ints) -> Self:
        if len(unseen := rows[truth.values[rows] == UNSEEN_CLASS]):
            raise Refusal(
                "unseen-class",
                f"The local samples have the class {listing(sorted(set(take(truth.texts, unseen))))}, "
                f"and the model knows only {listing(self.classes, 12)}.",
                "Match it to one of the model's classes, or leave the outcome of those samples blank.",
                ("matched",),
            )
        return self

    def strata(self, observed: Floats) -> Ints:
        return np.nan_to_num(observed[:, 0]).astype(np.int64)

    def settled(self, question: Question, room: Room) -> Self:
        every = tuple(range(len(self.classes)))
        overall = replace(self, guarantee="overall", ranked_apart=(), own_levels=False)
        per_class = replace(overall, guarantee="per-class", ranked_apart=every)
        if question.class_levels and question.guarantee == "overall":
            raise Refusal(
                "bad-setting",
                "A class can have its own level only under the guarantee for each class.",
                "Leave the guarantee on automatic.",
                ("guarantee", "class_levels"),
            )
        if question.guarantee == "per-class" or question.class_levels:
            return per_class
        if question.guarantee == "overall" or question.batch_control or room.pooled:
            return overall
        labels = self.strata(room.observed)
        sizes = [len(np.unique(room.patients[labels == label])) for label in every]
        short = tuple(label for label in every if sizes[label] < room.needed)
        if not short:
            return per_class
        # If one more patient would complete the only short class, a new patient of that class tips the
        # choice, and so is ranked within it.
        tips = room.calibrate and len(short) == 1 and sizes[short[0]] == room.needed - 1
        # By the margin, a small class that the model cannot learn would enter most regions.
        score = "hinge" if question.score == AUTO else self.score
        return replace(overall, ranked_apart=short if tips else (), own_levels=True, score=score)

    def among_its_own(self) -> Self:
        return replace(self, ranked_apart=()) if self.guarantee == "overall" else self

    def refit_cost(self, learner: type[Learner]) -> tuple[int, int] | None:
        return len(self.classes), len(self.classes) - 1

    def target(self, observed: Floats, patients: Ints | None = None) -> Target:
        return ClassTarget(values=self.strata(observed), classes=len(self.classes), patients=patients)

    def label_scores(self, probabilities: Floats) -> Floats:
        return class_scores(self.score, probabilities)

    def scores(self, scored: Scored, observed: Floats) -> Floats:
        return self.label_scores(scored.predicted)[np.arange(len(observed)), self.strata(observed)]

    def p_values(self, rank: Ranking, left_out: Bools | bool = False) -> Floats:
        """With `own_levels`, a class stays if either ranking keeps it, and both guarantees hold.

        `left_out` marks each sample's class if its patient counts towards that class's size in the model.
        """
        overall, _ = rank(self.ranked_apart)
        if not self.own_levels:
            return overall
        own, least = rank(range(len(self.classes)))
        counts = (own > least) & (least <= 1 / (FEWEST_FOR_OWN_LEVEL + 1 - np.asarray(left_out)))
        return np.where(counts, np.maximum(overall, own), overall)

    def evidence(
        self,
        calibration: Calibration,
        by_fold: Sequence[Scored],
        plain: Floats,
        groups: Ints,
        levels: tuple[float, ...],
        tilt: Tilt | None = None,
    ) -> Evidence:
        scores = self.label_scores(np.stack([one.predicted for one in by_fold]))

        def rank(apart: Container[int]) -> tuple[Floats, Floats]:
            found = calibration.p_values(scores, groups, apart, tilt)
            if not self.own_levels:
                return found, found
            return found, calibration.p_values(np.full_like(scores, np.inf), groups, apart, tilt)

        return ClassEvidence(plain, self.p_values(rank))

    def refits(self, bag: Bag) -> Refits:
        return ClassRefits(self, bag)

    def shortcut(self, known: Known) -> Shortcut | None:
        return JoinedClasses.of(self, known)

    def refit_evidence(self, answers: Floats, plain: Floats, levels: tuple[float, ...]) -> Evidence:
        return ClassEvidence(plain, answers)

    @property
    def takes_class_levels(self) -> bool:
        return self.guarantee == "per-class" or self.own_levels

    def levels(self, question: Question, level: float) -> list[float]:
        """Of each class."""
        asked = question.class_levels if self.takes_class_levels else ()
        own = {self.position(name, question): chosen for name, chosen in asked}
        return [own.get(label, level) for label in range(len(self.classes))]

    def regions(
        self, p_values: Floats, withheld: Bools, batches: Ints, question: Question, level: float
    ) -> Bools:
        levels = self.levels(question, level)
        regions = np.column_stack([kept(column, own) for column, own in zip(p_values.T, levels, strict=True)])
        if question.batch_control:
            for batch in np.unique(batches):
                rows = batches == batch
                regions[rows] = controlled_regions(p_values[rows], withheld[rows], level)
        return regions

    def answers(
        self,
        evidence: ClassEvidence,
        truth: Floats,
        withheld: Bools,
        batches: Ints,
        question: Question,
        level: float,
    ) -> Answers:
        regions = self.regions(evidence.p_values, withheld, batches, question, level)
        regions[withheld] = True
        sizes = regions.sum(axis=1)
        kind = _BY_SIZE[np.where(withheld, 3, np.minimum(sizes, 2))]
        prediction = np.where(regions | (sizes == 0)[:, None], evidence.plain, -np.inf).argmax(axis=1)
        covered = (truth >= 0) & regions[np.arange(len(truth)), np.nan_to_num(truth).astype(np.int64)]
        return Answers(kind, prediction, ~np.isnan(truth), covered, regions)

    def signal(self, plain: Floats, without: Floats, observed: Floats, patients: Ints) -> tuple[float, str]:
        """Does the true class rank higher than chance?"""
        members = np.eye(len(self.classes))[self.strata(observed)]
        # Folds differ in their class shares, which the support without features holds and nothing else.
        support = np.log(plain + 1e-12) - np.log(without + 1e-12)
        ranks = np.column_stack([mid_ranks(column.round(9)) - 0.5 for column in support.T])
        return above_zero(patient_means(((members - members.mean(axis=0)) * ranks).sum(axis=1), patients))

    def misfit(self, plain: Floats, observed: Floats) -> Floats:
        return -plain[np.arange(len(plain)), self.strata(observed)]

    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        members = np.eye(len(self.classes), dtype=np.float32)[self.strata(observed)]
        shares = members.mean(axis=0)[:, None]
        balance = np.maximum(shares * (1 - shares), 1e-9)
        difference = members.T @ standard / len(standard) / balance
        within = difference / np.sqrt(np.maximum(1 - balance * difference**2, 1e-4))
        if len(self.classes) == 2:
            return within[1]
        return np.take_along_axis(within, (balance * difference**2).argmax(axis=0)[None], axis=0)[0]

    def figures(self, answers: Answers, truth: Floats) -> dict[str, float]:
        right = (answers.prediction == truth)[answers.known]
        return {
            "Single answers %": float(np.mean(answers.kind == "single")),
            "Accuracy %": float(right.mean()) if len(right) else math.nan,
        }

    def promise(self, question: Question, level: float, calibrating: Sequence[int]) -> Promise:
        levels = self.levels(question, level)
        own = list(zip(self.classes, levels, strict=True))
        if self.own_levels:
            own = [
                (name, chosen if size >= patients_needed(chosen) else highest_level(size))
                for (name, chosen), size in zip(own, calibrating, strict=True)
                if size >= FEWEST_FOR_OWN_LEVEL
            ]
        elif len(set(levels)) == 1:
            own = []
        note = "The level is not the chance that a single answer is right."
        if question.batch_control:
            wrong = percent(error_rate(level))
            note = f"Among the single answers of a batch, at most {wrong} are wrong on average."
        within = "each class" if self.guarantee == "per-class" else ""
        holds, same = "the region holds the true class", "have one of the same classes"
        return Promise(holds, min(levels), within, same, tuple(own), note)

    @property
    def effect_name(self) -> str:
        if len(self.classes) == 2:
            return f"“{self.classes[1]}” minus “{self.classes[0]}”, in standard deviations"
        return "The most distinct class minus the rest, in standard deviations"

    @property
    def score_words(self) -> str:
        return SCORES[self.score].description

    @property
    def settings(self) -> dict[str, str]:
        return {"score": self.score, "guarantee": self.guarantee}

    @property
    def question_words(self) -> str:
        return f"one of {listing(self.classes, 12)}"

    @property
    def formula_words(self) -> str:
        if len(self.classes) == 2:
            return f"It is the log odds of “{self.classes[1]}”."
        return "The model's support for a class is exp(its score), over the sum of that for all classes."

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.own_levels:
            return ()
        return (
            f"A class with {FEWEST_FOR_OWN_LEVEL} or more calibration patients was also kept where a ranking "
            "within that class kept it, at the highest level that its size supports.",
        )

    @property
    def citations(self) -> tuple[str, ...]:
        return tuple(filter(None, [SCORES[self.score].citation]))


def _class_names(texts: Sequence[str], column: str) -> tuple[str, ...]:
    sizes = Counter(text for text in texts if text)
    if len(sizes) < 2:
        raise Refusal(
            "single-class",
            f"The outcome “{column}” has only one class, {listing(list(sizes))}, so there is nothing to "
            "predict.",
            "Choose a column with two or more classes, or add samples of another class.",
        )
    if len(sizes) > MOST_CLASSES or max(sizes.values()) == 1:
        raise Refusal(
            "too-many-classes",
            f"The outcome “{column}” has {len(sizes):,} different values in "
            f"{counted(sizes.total(), 'sample')}, such as {listing(list(sizes), 3)}.",
            f"Choose another column, treat it as a number, or merge values into at most {MOST_CLASSES} "
            "classes.",
        )
    numeric = not any(math.isnan(to_number(text)) for text in sizes)
    return tuple(sorted(sizes, key=lambda text: (to_number(text) if numeric else 0, text.casefold(), text)))
