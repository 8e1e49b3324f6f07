"""One learner a file. scikit-learn and XGBoost take seconds to import, so they wait for a fit."""

from confomics.models.learners.blend import Blend
from confomics.models.learners.boosting import Boosting
from confomics.models.learners.forest import Forest
from confomics.models.learners.given import Given
from confomics.models.learners.learner import Learner
from confomics.models.learners.linear import Linear
from confomics.models.learners.panel import Panel
from confomics.models.learners.svm import Svm
from confomics.models.learners.wrapped import Wrapped
from confomics.models.recipe import Recipe

_ALL: tuple[type[Learner], ...] = (Blend, Linear, Svm, Boosting, Forest)
_UNLISTED: tuple[type[Learner], ...] = (Wrapped, Given, Panel)

LEARNERS = {learner.key: learner for learner in _ALL}


def learner_of(recipe: Recipe) -> type[Learner]:
    """A panel, and the user's own estimator and scores, are not among the `LEARNERS` to choose from."""
    return {learner.key: learner for learner in (*_ALL, *_UNLISTED)}[recipe.learner]
