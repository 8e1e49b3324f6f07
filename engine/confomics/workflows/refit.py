"""Learning a model again on the features that another dataset has too."""

import math

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.findings import Refusal, counted
from confomics.guards.batches import batch_names
from confomics.models.scaling import standardise
from confomics.models.targets import relevance
from confomics.models.transforms import mid_ranks
from confomics.planning.proposal import propose
from confomics.results.model import Model
from confomics.study.encoding import Encoding
from confomics.study.spec import AnalysisSpec
from confomics.workflows.intake import empty_columns

_SURPRISING = 3.1  # Standard errors: one honest list in a thousand.
_FEW = 10


def shared_features(training: Dataset, new: Dataset) -> Dataset:
    """The training data, cut to the features that `new` has values for."""
    columns = _shared_columns(training, new)
    return training if len(columns) == len(training.features) else training.take_features(columns)


def _shared_columns(training: Dataset, new: Dataset) -> Ints:
    matching = Encoding.of(training, ()).match(new)
    found = np.flatnonzero(matching.found)
    return found[~empty_columns(matching.values(found))]


def training_for(model: Model, training: Dataset, spec: AnalysisSpec, new: Dataset) -> Dataset:
    """As `shared_features`, unless `new`'s list of features may have come from these patients' outcomes."""
    # A plate or a date among the features has to stay in sight of the guards.
    kept = set(take(training.features, _shared_columns(training, new)))
    training = as_annotations(training, [*spec.columns, *model.spec.columns, *(batch_names(training) - kept)])
    shared = training.take_features(np.flatnonzero([name in kept for name in training.features]))
    names, shown = set(shared.features), {use.name for use in model.feature_use}
    if len(names) == len(training.features):
        return shared
    own_picks = len(training.features) > 2 * len(shown) and len(names & shown) > len(names) / 2
    if own_picks or (not spec.fixed_panel and _favoured(training, spec, names)):
        raise Refusal(
            "selected-features",
            f"The {counted(len(names), 'feature')} of “{new.name}” are among those that follow the "
            "outcome best in the training data. A model refitted on them would look far better than it is.",
            "Make a panel from the first analysis, which selects inside the guarantee, or adopt the model on "
            "labelled samples that had no part in choosing the features.",
        )
    return shared


def _favoured(training: Dataset, spec: AnalysisSpec, names: set[str]) -> bool:
    """Whether the named features rank higher, by their link to the outcome, than a blind choice would."""
    proposal = propose(training, spec)
    study, encoding = proposal.study, proposal.encoding
    standard, _ = standardise(encoding.apply(encoding.match(study.dataset)), study.drawn)
    ranks = mid_ranks(relevance(standard, study.target(study.drawn)))
    chosen = ranks[[name in names for name in encoding.names]]
    if len(chosen) < _FEW:
        return bool(chosen.mean() > 0.8)
    error = math.sqrt((1 - len(chosen) / len(ranks)) / (12 * len(chosen)))
    # Another platform's genes follow the outcome a little better too, by being the well-measured ones.
    return bool(chosen.mean() - 0.5 > max(_SURPRISING * error, (1 - len(chosen) / len(ranks)) / 8))
