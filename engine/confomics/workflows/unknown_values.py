"""The values in other samples' sheets that a model has no meaning for, so that the user can match them."""

from collections.abc import Sequence
from dataclasses import dataclass

from confomics.data.dataset import Dataset
from confomics.outcomes.kind import UNSEEN_CLASS
from confomics.outcomes.texts import distinct_values, spelling_key
from confomics.results.model import Model
from confomics.study.covariates import Covariate
from confomics.study.recognition import with_codes


@dataclass(frozen=True)
class UnknownValues:
    column: str
    values: tuple[str, ...]
    known: tuple[str, ...]
    required: bool = True  # Nothing can be answered until they are matched.


def unknown_to_covariates(covariates: Sequence[Covariate], dataset: Dataset) -> list[UnknownValues]:
    found = []
    for covariate in covariates:
        if covariate.levels and covariate.column in dataset.annotations:
            known = {"", *map(spelling_key, covariate.levels)}
            values = [
                text for text in distinct_values(covariate.texts(dataset)) if spelling_key(text) not in known
            ]
            found.append(UnknownValues(covariate.column, tuple(values), covariate.levels))
    return [one for one in found if one.values]


def unknown_to_model(model: Model, dataset: Dataset) -> list[UnknownValues]:
    outcome, found = model.plan.outcome, unknown_to_covariates(model.encoding.covariates, dataset)
    if not outcome.classes or not set(model.spec.outcome_columns) <= dataset.annotations.keys():
        return found
    spec, _ = with_codes(dataset.annotations[model.spec.outcome], model.spec, outcome)
    truth = outcome.read(dataset, spec)
    unseen = distinct_values(
        text for text, at in zip(truth.texts, truth.values, strict=True) if at == UNSEEN_CLASS
    )
    return (
        [UnknownValues(spec.outcome, tuple(unseen), outcome.classes, required=False), *found]
        if unseen
        else found
    )
