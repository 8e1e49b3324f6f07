"""Classes in an order, such as grades. A sample's answer is a range of them, without a gap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.conformal.merit import Merit, concordance
from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal, listing
from confomics.outcomes.classes import Classes
from confomics.outcomes.question import Question


@dataclass(frozen=True)
class Ordered(Classes):
    """`classes` run from the lowest to the highest."""

    key: ClassVar[str] = "ordered"
    label: ClassVar[str] = "Ordered classes"
    options: ClassVar[frozenset[str]] = frozenset({"order", "class_levels", "prevalence"})

    @classmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        return bool(question.order)

    @classmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        outcome, findings = super().learn(dataset, question, rows)
        places = [outcome.position(name, question) for name in question.order]
        if sorted(places) != list(range(len(outcome.classes))):
            raise Refusal(
                "bad-setting",
                f"“{question.outcome}” has the classes {listing(outcome.classes, 12)}, and the order names "
                f"{listing(question.order, 12) or 'none'}.",
                "Name each of these once, from the lowest to the highest, or merge it or leave it out.",
                ("order",),
            )
        return replace(outcome, classes=tuple(outcome.classes[place] for place in places)), findings

    def merit(self, plain: Floats, observed: Floats, patients: Ints, folds: Ints) -> Merit:
        expected, everyone = plain @ np.arange(plain.shape[1]), np.ones(len(plain), bool)
        return concordance("C-index", expected, -observed[:, 0], everyone, patients, folds)

    def label_scores(self, probabilities: Floats) -> Floats:
        """The ranked probability score: the mean squared error over the cuts between classes."""
        size = len(self.classes)
        below, at_most = (
            probabilities.cumsum(axis=-1)[..., None, :-1],
            np.arange(size)[:, None] <= np.arange(size - 1),
        )
        return np.square(below - at_most).mean(axis=-1).astype(np.float32)

    def regions(
        self, p_values: Floats, withheld: Bools, batches: Ints, question: Question, level: float
    ) -> Bools:
        kept = super().regions(p_values, withheld, batches, question, level)
        return (kept.cumsum(axis=1) > 0) & (kept[:, ::-1].cumsum(axis=1) > 0)[:, ::-1]

    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        grades = observed[:, 0]
        return ((grades - grades.mean()) / (grades.std() or 1) / len(grades)).astype(np.float32) @ standard

    @property
    def effect_name(self) -> str:
        return f"Correlation with the order from “{self.classes[0]}” to “{self.classes[-1]}”"

    @property
    def score_words(self) -> str:
        return "the ranked probability score"

    @property
    def settings(self) -> dict[str, str]:
        return {"guarantee": self.guarantee}

    @property
    def notes(self) -> tuple[str, ...]:
        return (*super().notes, "A class between two that were kept was kept too.")
