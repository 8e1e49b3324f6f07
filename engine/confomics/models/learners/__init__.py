"""One learner a file. scikit-learn and XGBoost take seconds to import, so they wait for a fit."""

from confomics.models.fitted import Fitted, LinearFit
from confomics.models.learners.blend import Blend
from confomics.models.learners.blend_fit import BlendFit
from confomics.models.learners.boosting import BoostedFit, Boosting
from confomics.models.learners.forest import Forest
from confomics.models.learners.forest_fit import ForestFit
from confomics.models.learners.learner import Learner
from confomics.models.learners.linear import Linear
from confomics.models.learners.svm import Svm

_ALL: tuple[type[Learner], ...] = (Blend, Linear, Svm, Boosting, Forest)

LEARNERS = {learner.key: learner for learner in _ALL}
FORMS: dict[str, type[Fitted]] = {form.kind: form for form in (LinearFit, BlendFit, BoostedFit, ForestFit)}
