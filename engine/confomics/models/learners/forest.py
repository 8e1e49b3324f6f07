"""A random forest."""

from typing import Any

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.learners.forest_fit import ForestFit
from confomics.models.learners.learner import Learned, Learner, tuning
from confomics.models.targets import ClassTarget, Target
from confomics.parallel import in_parallel


class Forest(Learner):
    key = "forest"
    label = "Random forest"
    description = "a random forest"
    citation = "Breiman (2001), Random forests, Machine Learning 45, 5–32"
    library = ("scikit-learn", "sklearn")
    defaults = {"trees": 150, "leaf_for_classes": 1, "leaf_for_numbers": 5} | tuning(3.0, 8.0)

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 0.03 + 2e-5 * patients * kept**0.5

    def fit(self, target: Target) -> Learned:
        return Learned(self._grow(target)[0])

    def own_outputs(self, target: Target) -> Floats:
        """Out of bag: each row is answered by the trees that never drew it."""
        forest, draws = self._grow(target)
        unseen = (draws == 0).T[:, :, None]
        votes = (forest.value[forest.leaves(self.inputs.standard)] * unseen).sum(axis=1)
        return forest.from_votes(votes / np.maximum(unseen.sum(axis=1), 1))

    def _grow(self, target: Target) -> tuple[ForestFit, Ints]:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        standard, seed = np.asfortranarray(self.inputs.standard), self.recipe.seed
        size, width = standard.shape
        chances = np.full(size, 1 / size)
        draws = np.random.default_rng(seed).multinomial(size, chances, self.recipe.whole("trees"))
        if classifies := isinstance(target, ClassTarget):
            leaf, tried = self.recipe.settings["leaf_for_classes"], width**0.5
        else:
            leaf, tried = self.recipe.settings["leaf_for_numbers"], min(width / 3, 3 * width**0.5)

        def grow(number: int) -> Any:
            # On class indicators squared error is the Gini impurity, and absent classes keep their column.
            tree = DecisionTreeRegressor(
                max_features=max(1, round(tried)),
                min_samples_leaf=round(self.strength * leaf),
                random_state=(seed + number) % 2**32,
            )
            with config_context(skip_parameter_validation=True):
                return tree.fit(standard, target.aims, draws[number].astype(float), check_input=False).tree_

        trees = in_parallel(grow, range(len(draws)), self.inputs.progress)
        roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        offsets = np.repeat(roots, [tree.node_count for tree in trees])[:, None]
        children = np.where(children < 0, np.arange(len(children))[:, None], children + offsets)
        forest = ForestFit(
            roots,
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            children.astype(np.int32),
            np.concatenate([tree.value[:, :, 0] for tree in trees]),
            classifies,
        )
        return forest, draws
