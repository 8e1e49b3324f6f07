"""Ordered classes: each sample's answer is a range of them."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from confomics.arrays import Array
from confomics.caching import cached
from confomics.report.document import Column
from confomics.report.groups import as_objects
from confomics.report.kinds import regions
from confomics.report.kinds.classes import ClassView
from confomics.report.kinds.view import Effect, Measure


class OrderedView(ClassView):
    words: ClassVar = replace(
        ClassView.words,
        output="a range of ordered classes, and a range for each one's probability",
        how_to_read="Each sample gets the range of classes that could not be ruled out at the chosen level. "
        "One class is a single answer. A wider range needs an expert, but still says what the sample is "
        "not. Coverage is how often the range held the true class.",
    )

    @cached
    def readings(self) -> Array:
        distinct, codes = regions.distinct_regions(self)
        return as_objects([self.region_name(labels) if labels else "" for labels in distinct])[codes]

    def region_name(self, labels: tuple[str, ...]) -> str:
        (lowest, *_, highest) = self.outcome.classes
        if len(labels) < 2 or len(labels) == len(self.outcome.classes):
            return super().region_name(labels)
        if labels[-1] == highest:
            return f"{labels[0]} or higher"
        return f"{labels[-1]} or lower" if labels[0] == lowest else f"{labels[0]} to {labels[-1]}"

    @property
    def effect(self) -> Effect:
        return Effect(self.outcome.effect_name, sides=(self.outcome.classes[0], self.outcome.classes[-1]))

    def measures(self) -> list[Measure]:
        narrowed = np.mean(self.regions.any(axis=1) & ~self.regions.all(axis=1))
        return [*super().measures(), Measure("Some class ruled out", "share", float(narrowed))]

    def answer_columns(self) -> list[Column]:
        return [Column("Region", self.readings)]

    def csv_columns(self) -> list[Column]:
        return [*super().csv_columns(), Column("reading", self.readings)]

    def sample_sentence(self, at: int) -> str:
        if self.regions[at].sum() < 2 or self.regions[at].all():
            return super().sample_sentence(at)
        return f"the answer is “{self.readings[at]}”. To narrow that, it needs an expert."
