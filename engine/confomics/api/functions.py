"""The three commands, on data frames, AnnData, arrays or paths. Their options are the command line's."""

import os
from dataclasses import replace
from typing import Any

from confomics.api.keywords import settings_from
from confomics.api.result import Result
from confomics.api.warning import naming_options, warn_of
from confomics.data.dataset import Dataset
from confomics.data.frames import to_dataset
from confomics.data.options import ReadOptions
from confomics.findings import Refusal
from confomics.results.model import Model
from confomics.storage.model_file import load_model
from confomics.study.spec import AnalysisSpec, PredictSpec, UseSpec
from confomics.workflows import adopt as adopting
from confomics.workflows import analyse as analysing
from confomics.workflows import predict as predicting

ModelLike = Model | Result | str | os.PathLike[str]


def analyse(
    matrix: Any,
    samples: Any = None,
    *,
    outcome: Any,
    new: Any = None,
    new_samples: Any = None,
    **options: Any,
) -> Result:
    """Fit a model, and answer each labelled sample without its own patient.

    `outcome` names a column of `samples` or of the matrix; without a sheet it may be a series or an array.
    `new` is a second cohort. `estimator` is a scikit-learn estimator to use as the learner.
    """
    with naming_options():
        if samples is None and hasattr(outcome, "shape"):
            samples, name = outcome, getattr(outcome, "name", None)
            outcome = "outcome" if name is None else name
        spec, reading = settings_from(options | {"outcome": outcome}, AnalysisSpec)
        if new is None and new_samples is not None:
            raise Refusal(
                "bad-setting", "There is a sheet of new samples, but no matrix.", "Add it.", ("new",)
            )
        reading = replace(reading, annotation_columns=spec.columns)
        dataset, second = to_dataset(matrix, samples, reading), None
        if new is not None:
            # The new cohort's orientation follows from its feature names, whatever was set for the first.
            alike = replace(reading, matrix=replace(reading.matrix, orientation=None))
            second = to_dataset(new, new_samples, replace(alike, known_features=dataset.features))
        made = analysing.analyse(dataset, spec, new=second)
    result = Result(made.run, made.model)
    warn_of(result.findings)
    return result


def predict(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> Result:
    """Answer new samples with a model, the result that made it, or its file."""
    with naming_options():
        model, (use, reading) = _as_model(model), settings_from(options, PredictSpec)
        result = Result(
            predicting.predict(model, _for_model(model, matrix, samples, use, reading), use), model
        )
    warn_of(result.findings)
    return result


def recalibrate(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> Result:
    """Adopt a model at a new site, on its labelled samples."""
    with naming_options():
        model, (use, reading) = _as_model(model), settings_from(options, adopting.AdoptSpec)
        made = adopting.adopt(model, _for_model(model, matrix, samples, use, reading), use)
    result = Result(made.run, made.model)
    warn_of(result.findings)
    return result


def _as_model(given: ModelLike) -> Model:
    if isinstance(given, str | os.PathLike):
        return load_model(given)
    if not isinstance(given, Model | Result):
        message = f"The first argument is a {type(given).__name__}, not a model."
        raise Refusal("not-the-model", message, "Give a result, its model, or the path of a .cfm file.")
    return given.model if isinstance(given, Result) else given


def _for_model(model: Model, matrix: Any, samples: Any, use: UseSpec, reading: ReadOptions) -> Dataset:
    columns = (*model.columns, *filter(None, [use.patient]))
    return to_dataset(
        matrix, samples, replace(reading, annotation_columns=columns, known_features=model.features)
    )
