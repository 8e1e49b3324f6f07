"""A short list of features and a linear formula on them, which reads nothing else.

Where a sample's overall level depends on how much was sequenced or loaded, the formula takes each feature
relative to reference genes or, without any, to the panel's mean. Its weights then add up to zero.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.caching import cached
from confomics.models.cox import cox
from confomics.models.fitted import LinearFit
from confomics.models.learners.favouring import largest
from confomics.models.learners.learner import SECONDS_PER_PRODUCT, Learned, Learner
from confomics.models.learners.levelling import Levelled
from confomics.models.least_squares import Ridge
from confomics.models.recipe import numbered
from confomics.models.targets import SurvivalTarget, Target

SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
_CLEAR_SIGNAL, _FEWEST_FOR_A_FAINT_SIGNAL = 0.5, 10  # A rank correlation, and a size.
_LEAST_FREEDOM = 0.1
_FEWEST_WITH_A_REFERENCE = 2
_USUAL_REFERENCES = -1  # One for every five features, and at most three.


def panel_settings(
    size: int,
    measured: int,
    required: Sequence[int],
    barred: Sequence[int],
    relative: slice,
    falling: bool,
    references: int | None,
) -> dict[str, float]:
    """A `size` of 0 lets each fit choose. Columns from `measured` on are clinical, and are always used."""
    return (
        Panel.defaults
        | {"size": size, "measured": measured, "relative_from": relative.start, "relative_to": relative.stop}
        | {"falling": int(falling), "references": _USUAL_REFERENCES if references is None else references}
        | numbered("required", *required)
        | numbered("barred", *barred)
    )


class Panel(Learner):
    key = "panel"
    label = "Panel (a linear formula)"
    description = "ridge regression on a short list of features, each chosen for what it adds to the others"
    usual_features = 0
    takes_empty_columns = True
    targets = (Target,)
    defaults: ClassVar = {
        "candidates": 500,
        "search_penalty": 1.0,  # For each patient, like the next.
        "penalty": 1.0,
        "enough": 0.98,  # The share of the best size's lead over chance that a recommended size reaches.
        "tuning_folds": 5,
    }

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 5e-3 + patients * cls.defaults["candidates"] ** 2 * SECONDS_PER_PRODUCT

    @cached
    def levelled(self) -> Levelled:
        recipe = self.recipe
        span = slice(recipe.whole("relative_from"), recipe.whole("relative_to"))
        return Levelled(self.inputs, span, bool(recipe.settings["falling"]))

    @property
    def sizes(self) -> list[int]:
        """Those worth trying."""
        least, most = max(1, len(self._required)), max(1, len(self._required) + len(self._allowed))
        return sorted({min(max(size, least), most) for size in SIZES})

    def fit(self, target: Target) -> Learned:
        size = self.recipe.whole("size") or self.recommended(target)
        return self.formula(self.ranking(target, size), size, target)

    def recommended(self, target: Target) -> int:
        """The smallest size that does nearly as well as the best, by folds within these rows."""
        room_for_a_reference = _FEWEST_WITH_A_REFERENCE * bool(len(self._stable))
        sizes = [size for size in self.sizes if size >= room_for_a_reference] or self.sizes
        outputs = np.zeros((len(sizes), *target.aims.shape))
        for held in self.inputs.progress.quiet().over(target.folds(self.recipe.whole("tuning_folds"))):
            inner, known = Panel(self.inputs.take(~held)), target.take(~held)
            ranking, tested = inner.ranking(known, sizes[-1]), np.flatnonzero(held)
            for at, size in enumerate(sizes):
                columns, mixing, _ = inner._design(ranking, size)
                design = inner.inputs.standard[:, columns] @ mixing
                weights = Ridge(design, inner._penalty(design, known)).fit(known.aims).weights
                outputs[at, held] = self.inputs.standard[np.ix_(tested, columns)] @ mixing @ weights
        # By ranks, which for classes is the AUC: a wider margin where all are right already is worth nothing.
        ranks, aims = outputs.argsort(axis=1).argsort(axis=1), target.aims - target.aims.mean(axis=0)
        leads = (ranks * aims).sum(axis=(1, 2)).clip(0)
        if leads.max() < _CLEAR_SIGNAL * ranks.std() * aims.std() * aims.size:
            leads[np.array(sizes) < min(_FEWEST_FOR_A_FAINT_SIGNAL, sizes[-1])] = -1  # Their lead is luck.
        return sizes[int(np.argmax(leads >= self.recipe.settings["enough"] * leads.max()))]

    def ranking(self, target: Target, count: int) -> Ints:
        """Forward selection, so the first n are the list of that size.

        The penalty is heavy, since a near copy of an earlier pick still averages its noise away.
        """
        pull, best = self.levelled.products(target.contrasts()), self._allowed
        if len(best):
            best = best[
                largest(np.square(pull[:, best]).sum(axis=0), max(count, self.recipe.whole("candidates")))
            ]
        given = np.concatenate([self._clinical, self._required])
        columns = np.concatenate([given, best])
        standard, pull = self.levelled.standard(columns), pull[:, columns]
        products = standard.T @ standard / len(standard)
        room, picks = products.diagonal() + self.recipe.settings["search_penalty"], list[int]()
        basis = np.zeros((min(len(columns), count + len(self._clinical)), len(columns)))
        for step in range(len(basis)):
            gains = np.square(pull).sum(axis=0) / room
            gains[picks] = -1
            picks.append(pick := step if step < len(given) else int(gains.argmax()))
            basis[step] = (products[pick] - basis[:step, pick] @ basis[:step]) / np.sqrt(room[pick])
            pull = pull - np.outer(pull[:, pick] / np.sqrt(room[pick]), basis[step])
            room = np.maximum(room - basis[step] ** 2, 1e-9)
        return columns[picks[len(self._clinical) :]]

    def formula(self, ranking: Ints, size: int, target: Target) -> Learned:
        """It favours the panel in its order: the best first, and the reference genes last."""
        columns, mixing, listed = self._design(ranking, size)
        design = self.inputs.standard[:, columns] @ mixing
        if isinstance(target, SurvivalTarget):
            fitted = cox(design, self._penalty(design, target), target)
        else:
            ridge = Ridge(design, self._penalty(design, target))
            fitted = ridge.fit(target.aims).followed_by(target.link(ridge.left_out(target.aims)))
        return Learned(LinearFit(mixing @ fitted.weights, fitted.intercept), columns, listed)

    def references(self, ranking: Ints, size: int) -> Ints:
        asked, size = self.recipe.whole("references"), min(size, len(ranking))
        count = min(3, (size + 3) // 5) if asked == _USUAL_REFERENCES else asked
        count = max(0, min(count, size - max(1, len(self._required))))
        return self._stable[~np.isin(self._stable, ranking[: size - count])][:count]

    def _design(self, ranking: Ints, size: int) -> tuple[Ints, Floats, Ints]:
        """The columns that are read, in rising order; how they mix into standardised terms; and the panel."""
        references = self.references(ranking, size)
        informative = ranking[~np.isin(ranking, references)][: size - len(references)]
        listed = np.concatenate([informative, references])
        columns = np.sort(np.concatenate([listed, self._clinical]))
        relative, deviations = self.levelled.is_relative(columns), self.inputs.deviations[columns]
        is_reference, mixing = np.isin(columns, references), np.diag(deviations)
        if relative.sum() > 1:
            anchors = is_reference if len(references) else relative
            mixing -= np.outer(anchors * deviations, relative) / anchors.sum()
        mixing = mixing[:, ~is_reference]
        spread = (self.inputs.standard[:, columns] @ mixing).std(axis=0)
        return columns, mixing / np.where(spread > 0, spread, np.inf), listed

    def _penalty(self, design: Floats, target: Target) -> Floats:
        """A weak pick, which may be there by chance, is held back more than a strong one."""
        explained = np.square(target.contrasts() @ design).sum(axis=0)
        merit = explained / (1.01 - explained.clip(max=1)) + 1e-9
        freedom = np.maximum(merit / merit.mean(), _LEAST_FREEDOM) if len(merit) else merit
        return np.diag(self.recipe.settings["penalty"] * len(design) / freedom)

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
        taken = np.concatenate([self._clinical, self._required, self._named("barred")])
        return self.inputs.usable[~np.isin(self.inputs.usable, taken)]

    @cached
    def _stable(self) -> Ints:
        return self.levelled.steadiest[np.isin(self.levelled.steadiest, self._allowed)]
