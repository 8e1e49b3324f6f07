"""A smooth kernel on many features, with lines on the most relevant.

The kernel finds a faint signal spread over the genome, and the lines a strong one in a few genes.
The kernel needs no outcome, so a refit under other labels redoes only the small linear parts.
"""

from collections.abc import Sequence

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.learners.background import Background
from confomics.models.learners.blend_classes import ClassBlend
from confomics.models.learners.blend_numbers import NumberBlend
from confomics.models.learners.blend_refits import OneBag, guided, refitted
from confomics.models.learners.blend_several import fit_several
from confomics.models.learners.joining import KnownRows
from confomics.models.learners.learner import SECONDS_PER_PRODUCT, Joining, Learned, Learner, tuning
from confomics.models.recipe import Recipe, numbered
from confomics.models.several import SeveralTarget
from confomics.models.targets import ClassTarget, SurvivalTarget, Target


class Blend(Learner):
    key = "blend"
    label = "Blend of kernel and linear ridge"
    description = (
        "ridge regression that combines a Gaussian kernel on the most variable features with linear "
        "terms on selected ones and, for classes, a kernel on the ranks of the most telling"
    )
    usual_features = 0
    linear_in_outcome = True
    refits_quickly = True
    takes_empty_columns = True
    targets = (Target,)
    defaults = (
        {
            "background_features": 5000,
            "landmarks": 400,
            "landmarks_per_feature": 8,
            "exact_kernel": 1,  # Solved without approximation where every row is a landmark.
            "plain_line_penalty": 0.01,  # For each feature.
            "small_block": 30,  # The most columns of a block that may do without the others.
            "small_block_penalty": 5.0,
            "favoured_features": 100,
            "screenings": 4,
            "doubt": 8,
            "sparse_hint": 0.85,  # Screening has to cut the kernel's squared error to this share.
            "sparse_hint_in_refits": 0.85,  # Without it, a refit screens as an ordinary fit does.
            "sparse_features": 40,  # The most that the stepwise search takes.
            "sparse_candidates": 30,  # Taken up at each pass over all features.
            "sparse_passes": 8,
            "sparse_patience": 20,
            "sparse_prior": 100,
            "sparse_unexplained": 0.5,  # Of the kernel's squared error.
            "sparse_evidence": 1.7,
            "sparse_evidence_in_refits": 1.0,  # They select on each outcome's fifth, which hides some.
            "finer_guide_rows": 160,  # Up to here, a refit that fits its fifths closely gets twentieths.
            "inner_folds": 5,
            "correcting_features": 40,  # With 0, classes take the favoured features of largest F instead.
            "likely_from": 0.35,  # See `earned`.
            "likely_from_for_events": 0.7,  # A refit under each fate would follow that fate too closely.
            "likely_gain": 0.6,
            "sure_gain": 3.0,
            "ranked_features": 150,
            "rank_segments": 8,
            "rank_landmarks": 64,
            "rank_exact_rows": 128,
            "rank_penalty": 1.0,
            "rank_share": 0.4,
            "plain_odds": 3,  # See `refitted`.
            "link_share": 0.25,
            # Transductive refits use these three; an ordinary fit picks from the series below.
            "penalty_for_classes": 0.35,
            "penalty_for_numbers": 1.3,
            "emphasis": 0.0,  # A prior that the line has whatever it has earned.
        }
        | numbered("penalty", 0.1, 0.5, 2.5)
        | numbered("emphasis", 0.0)
        | tuning(0.3, 3.0)
    )

    @classmethod
    def preparing_seconds(cls, patients: int, width: int) -> float:
        landmarks = min(patients, cls.defaults["landmarks"], cls.defaults["landmarks_per_feature"] * width)
        products = patients * landmarks * (min(width, cls.defaults["background_features"]) + 6 * landmarks)
        return super().preparing_seconds(patients, width) + products * SECONDS_PER_PRODUCT

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 2e-4 + 6 * patients * min(kept, cls.defaults["favoured_features"]) ** 2 * SECONDS_PER_PRODUCT

    def fit(self, target: Target) -> Learned:
        match target:
            case ClassTarget():
                return self._classes.fit(target)
            case SeveralTarget():
                self._several = fit_several(self._background, target)
                return self._several.learned
            case SurvivalTarget():
                return self._numbers.fit_survival(target)
        return self._numbers.fit(target)

    def own_outputs(self, target: Target) -> Floats:
        if isinstance(target, SeveralTarget):  # Asked only after a fit to it.
            return self._several.left_out
        return self.relabelled([target])[0]

    def relabelled(self, targets: Sequence[Target]) -> Floats:
        if not self.recipe.optional("rank_share"):
            return np.array([one.linked(self._classes.left_out(one)) for one in targets])
        return refitted(self._bag, np.array([one.aims for one in targets]), self.recipe)

    @classmethod
    def joining(cls, recipe: Recipe, values: Matrix, rows: Ints, classes: bool) -> Joining | None:
        if classes and recipe.optional("rank_share"):
            return KnownRows.of(recipe, values, rows, recipe.settings["penalty_for_classes"])
        if not classes and recipe.optional("sparse_hint_in_refits"):
            return KnownRows.of(recipe, values, rows, recipe.settings["penalty_for_numbers"])
        return None

    def reguided(self, guides: Sequence[Target], aims: Floats) -> Floats:
        if not self.recipe.optional("sparse_hint_in_refits"):
            return super().reguided(guides, aims)
        errors, sparse = guided(self._bag_for_numbers, guides, aims, self.recipe)
        for at, few in sparse.items():
            if line := NumberBlend(self._stepped).nearly_determining(guides[at], few):
                errors[at] = line.left_out_residuals(aims[at])
        return errors

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        return self._numbers.left_out_residuals(guide, aims)

    @cached
    def _background(self) -> Background:
        return Background(self.inputs, self.strength)

    @cached
    def _classes(self) -> ClassBlend:
        return ClassBlend(self._background)

    @cached
    def _numbers(self) -> NumberBlend:
        return NumberBlend(self._background)

    @cached
    def _bag(self) -> OneBag:
        return OneBag(self._stepped, self.recipe.settings["penalty_for_classes"])

    @cached
    def _bag_for_numbers(self) -> OneBag:
        return OneBag(self._stepped, self.recipe.settings["penalty_for_numbers"])

    @cached
    def _stepped(self) -> Background:
        return Background(self.inputs, self.strength, stepped=True)
