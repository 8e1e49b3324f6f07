"""A short list of features and a linear formula on them, which reads nothing else.

Where a sample's overall level depends on how much was sequenced or loaded, the formula takes each feature
relative to reference genes, or to the panel's mean. Its weights then add up to zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.cox import cox
from confomics.models.fitted import LinearFit
from confomics.models.inputs import Inputs
from confomics.models.learners.favouring import largest
from confomics.models.learners.learner import SECONDS_PER_PRODUCT, Learned, Learner
from confomics.models.least_squares import Ridge
from confomics.models.recipe import numbered
from confomics.models.targets import SurvivalTarget, Target

SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
_FEATURES_FOR_A_LEVEL = 500
_USUAL_REFERENCES = -1  # One for every five features, and at most three.


def panel_settings(
    size: int, measured: int, required: Sequence[int], barred: Sequence[int], relative: slice, references: int | None
) -> dict[str, float]:
    """A `size` of 0 lets each fit choose. Columns from `measured` on are clinical, and are always used."""
    return (
        Panel.defaults
        | {"size": size, "measured": measured, "relative_from": relative.start, "relative_to": relative.stop}
        | {"references": _USUAL_REFERENCES if references is None else references}
        | numbered("required", *required)
        | numbered("barred", *barred)
    )


@dataclass(frozen=True, eq=False)
class Ranking:
    """The first n of `picks` are the best list of that size."""

    picks: Ints
    stable: Ints  # Possible reference genes, the steadiest first.


class Panel(Learner):
    key = "panel"
    label = "Panel (a linear formula)"
    description = (
        "ridge regression on a short list of features, chosen one by one for what each adds to the others"
    )
    usual_features = 0
    takes_empty_columns = True
    targets = (Target,)
    defaults = {
        "candidates": 500,
        "search_penalty": 1.0,  # For each patient, like the next.
        "penalty": 0.5,
        "enough": 0.95,  # The share of the best gain that a recommended size reaches.
        "tuning_folds": 5,
    }

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 5e-3 + patients * cls.defaults["candidates"] ** 2 * SECONDS_PER_PRODUCT

    def fit(self, target: Target) -> Learned:
        size = self.recipe.whole("size") or self.recommended(target)
        return self.formula(self.ranking(target, size), size, target)

    def recommended(self, target: Target) -> int:
        """The smallest size that does nearly as well as the best, by folds within these rows."""
        sizes = [size for size in SIZES if size >= len(self._required)] or [len(self._required)]
        outputs = np.zeros((len(sizes), *target.aims.shape))
        for held in self.inputs.progress.quiet().over(target.folds(self.recipe.whole("tuning_folds"))):
            inner, known, tested = Panel(self.inputs.take(~held)), target.take(~held), self.inputs.standard[held]
            ranking = inner.ranking(known, sizes[-1])
            for at, size in enumerate(sizes):
                columns, design, _ = inner._design(ranking, size)
                fitted = Ridge(design.of(inner.inputs.standard[:, columns]), inner._penalty(design)).fit(target.aims[~held])
                outputs[at, held] = fitted.outputs(design.of(tested[:, columns]))
        centred = target.aims - target.aims.mean(axis=0)
        gains = np.array([np.sum(one * centred) / (np.linalg.norm(one - one.mean(axis=0)) + 1e-300) for one in outputs])
        return sizes[int(np.argmax(gains.clip(0) ** 2 >= self.recipe.settings["enough"] * gains.max().clip(0) ** 2))]

    def ranking(self, target: Target, count: int) -> Ranking:
        """Forward selection under a heavy ridge penalty, which lets a near copy of a pick still count."""
        standard, contrasts = self.inputs.standard, target.contrasts()
        pull = (contrasts @ standard - np.outer(contrasts @ self._level, self._share_of_level)) / self._spread
        allowed = self._allowed
        best = allowed[largest(np.square(pull[:, allowed]).sum(axis=0), max(count, self.recipe.whole("candidates")))] if len(allowed) else allowed
        given = np.concatenate([self._clinical, self._required])
        columns = np.concatenate([given, best])
        steady, pull = self.steadied(columns), pull[:, columns].astype(np.float64)
        products = steady.T @ steady / len(steady)
        room, picks = products.diagonal() + self.recipe.settings["search_penalty"], []
        basis = np.zeros((min(len(columns), count + len(self._clinical)), len(columns)))
        for step in range(len(basis)):
            gains = np.square(pull).sum(axis=0) / room
            gains[picks] = -1
            picks.append(pick := step if step < len(given) else int(gains.argmax()))
            basis[step] = (products[pick] - basis[:step, pick] @ basis[:step]) / np.sqrt(room[pick])
            pull = pull - np.outer(pull[:, pick] / np.sqrt(room[pick]), basis[step])
            room = np.maximum(room - basis[step] ** 2, 1e-9)
        return Ranking(columns[picks[len(self._clinical) :]], self._stable)

    def formula(self, ranking: Ranking, size: int, target: Target) -> Learned:
        columns, design, listed = self._design(ranking, size)
        values, penalty = design.of(self.inputs.standard[:, columns]), self._penalty(design)
        if isinstance(target, SurvivalTarget):
            fitted = cox(values, penalty, target)
        else:
            ridge = Ridge(values, penalty)
            fitted = ridge.fit(target.aims).followed_by(target.link(ridge.left_out(target.aims)))
        return Learned(LinearFit(design.mixing @ fitted.weights, fitted.intercept), columns, listed)

    def steadied(self, columns: Ints) -> Matrix:
        """Standardised after taking out each sample's overall level."""
        level = np.outer(self._level, self._share_of_level[columns])
        return ((self.inputs.standard[:, columns] - level) / self._spread[columns]).astype(np.float32)

    def references(self, ranking: Ranking, size: int) -> Ints:
        asked = self.recipe.whole("references")
        count = min(3, (size + 2) // 5) if asked == _USUAL_REFERENCES else asked
        count = max(0, min(count, size - max(1, len(self._required))))
        return ranking.stable[~np.isin(ranking.stable, ranking.picks[: size - count])][:count]

    def _design(self, ranking: Ranking, size: int) -> "tuple[Ints, _Design, Ints]":
        """The columns that are read, in rising order; how they combine; and the panel, best first."""
        references = self.references(ranking, size)
        listed = np.concatenate([ranking.picks[: size - len(references)], references])
        columns = np.sort(np.concatenate([listed, self._clinical]))
        relative, deviations = self._share_of_level[columns] > 0, self.inputs.deviations[columns]
        anchors = np.isin(columns, references) if len(references) else relative
        mixing = np.diag(deviations)
        if relative.sum() > 1:
            mixing -= np.outer(anchors * deviations, relative) / anchors.sum()
        mixing = mixing[:, ~np.isin(columns, references)]
        spread = (self.inputs.standard[:, columns] @ mixing).std(axis=0)
        return columns, _Design(mixing / np.where(spread > 0, spread, np.inf)), listed

    def _penalty(self, design: "_Design") -> Floats:
        return self.recipe.settings["penalty"] * len(self.inputs.standard) * np.eye(design.mixing.shape[1])

    def _named(self, name: str) -> Ints:
        return np.array(self.recipe.series(name), np.int64)

    @cached
    def _clinical(self) -> Ints:
        return self.inputs.usable[self.inputs.usable >= self.recipe.whole("measured")]

    @cached
    def _required(self) -> Ints:
        return self._named("required")[np.isin(self._named("required"), self.inputs.usable)]

    @cached
    def _allowed(self) -> Ints:
        return np.setdiff1d(self.inputs.usable, np.concatenate([self._clinical, self._required, self._named("barred")]))

    @cached
    def _bright(self) -> Ints:
        """The features to be taken relatively that are measured best."""
        usable, recipe = self.inputs.usable, self.recipe
        relative = usable[(usable >= recipe.whole("relative_from")) & (usable < recipe.whole("relative_to"))]
        count = min(_FEATURES_FOR_A_LEVEL, len(relative) // 4 + 10)
        return relative[largest(self.inputs.means[relative], count)] if len(relative) else relative

    @cached
    def _level(self) -> Floats:
        if not len(bright := self._bright):
            return np.zeros(len(self.inputs.standard))
        level = np.median(self.inputs.standard[:, bright] * self.inputs.deviations[bright], axis=1)
        return level - level.mean()

    @cached
    def _share_of_level(self) -> Floats:
        """What a unit of the level is in each standardised column."""
        shares, span = np.zeros(len(self.inputs.deviations)), slice(self.recipe.whole("relative_from"), self.recipe.whole("relative_to"))
        np.divide(1, self.inputs.deviations[span], out=shares[span], where=self.inputs.deviations[span] > 0)
        return shares

    @cached
    def _spread(self) -> Floats:
        """Of each standardised column, less the level."""
        shares, level = self._share_of_level, self._level
        if not shares.any():
            return np.ones(len(shares))
        shared = level.astype(np.float32) @ self.inputs.standard / len(level)
        return np.sqrt(np.maximum(1 - 2 * shares * shared + shares**2 * level.var(), 1e-4))

    @cached
    def _stable(self) -> Ints:
        bright = np.intersect1d(self._bright, self._allowed)
        return bright[np.argsort(self._spread[bright] * self.inputs.deviations[bright], kind="stable")]


@dataclass(frozen=True, eq=False)
class _Design:
    mixing: Floats

    def of(self, standard: Matrix) -> Floats:
        return standard @ self.mixing
