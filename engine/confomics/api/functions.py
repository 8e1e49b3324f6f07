"""The commands, on data frames, AnnData, arrays or paths. Their options are the command line's."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from confomics.api.keywords import settings_from
from confomics.api.result import MonitorResult, Result
from confomics.api.warning import naming_options, warn_of
from confomics.data.dataset import Dataset
from confomics.data.frames import to_dataset
from confomics.data.limits import free_memory
from confomics.findings import Refusal
from confomics.results.model import Model
from confomics.storage.model_file import load_model
from confomics.study.spec import AnalysisSpec, PredictSpec, UseSpec
from confomics.workflows import adopt as adopting
from confomics.workflows import analyse as analysing
from confomics.workflows import explain as explaining
from confomics.workflows import monitor as monitoring
from confomics.workflows import predict as predicting

if TYPE_CHECKING:
    import pandas as pd

Use = TypeVar("Use", bound=UseSpec)
ModelLike = Model | Result | str | os.PathLike[str]
_BYTES_PER_CONTRIBUTION = 100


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

    `outcome` names a column of `samples` or of the matrix, or is a series or an array.
    Several numbers are a list of names, or a data frame.
    `new` is a second cohort. `estimator` is a scikit-learn estimator to use as the learner.
    """
    with naming_options():
        samples, (first, *further) = _named_outcomes(samples, outcome)
        named = {"outcome": first} | ({"further_outcomes": further} if further else {})
        spec, reading = settings_from(options | named, AnalysisSpec)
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
    return _warned(Result(made.run, made.model))


def predict(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> Result:
    """Answer new samples with a model, the result that made it, or its file."""
    with naming_options():
        model, dataset, use = _inputs(model, matrix, samples, options, PredictSpec)
        return _warned(Result(predicting.predict(model, dataset, use), model))


def recalibrate(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> Result:
    """Adopt a model at a new site, on its labelled samples."""
    with naming_options():
        made = adopting.adopt(*_inputs(model, matrix, samples, options, adopting.AdoptSpec))
    return _warned(Result(made.run, made.model))


def monitor(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> Result:
    """Answer samples as a sequence, in the order of their rows or of a `date` column, and watch for drift."""
    with naming_options():
        model, dataset, use = _inputs(model, matrix, samples, options, monitoring.MonitorSpec)
        return _warned(MonitorResult(monitoring.monitor(model, dataset, use), model))


def explain(model: ModelLike, matrix: Any, samples: Any = None, **options: Any) -> "pd.DataFrame":
    """A row for each sample, feature and output. With its `baseline`, a sample's add up to that output."""
    import pandas as pd

    with naming_options():
        model, dataset, use = _inputs(model, matrix, samples, options, UseSpec)
        _refuse_too_many_rows(model, dataset)
        found = explaining.explain(model, dataset, dataset.samples, use)
    first = found[0]
    outputs = (
        (model.plan.classes or model.spec.outcome_columns)
        if len(first.baseline) > 1
        else [model.spec.outcome]
    )
    rows = pd.MultiIndex.from_product(
        [dataset.samples, first.features, outputs], names=["sample", "feature", "output"]
    )
    return rows.to_frame(index=False).assign(
        value=np.repeat([one.values for one in found], len(outputs)),
        contribution=np.ravel([one.contributions for one in found]),
        baseline=np.ravel([np.broadcast_to(one.baseline, one.contributions.shape) for one in found]),
    )


def _refuse_too_many_rows(model: Model, dataset: Dataset) -> None:
    outputs = len(model.plan.classes) or 1 + len(model.spec.further_outcomes)
    rows = len(dataset.samples) * len(model.predictor.plain.pipeline.main.scaler.columns) * outputs
    if rows * _BYTES_PER_CONTRIBUTION > free_memory():
        message = f"These contributions would have {rows:,} rows, which is more than the free memory holds."
        raise Refusal("out-of-memory", message, "Explain fewer samples at a time.")


def _named_outcomes(samples: Any, outcome: Any) -> tuple[Any, list[Any]]:
    """Outcomes that are given as values become a further sheet."""
    import pandas as pd

    if isinstance(outcome, list | tuple | pd.Index):
        if len(set(outcome)) == len(outcome) and not any(isinstance(one, float) for one in outcome):
            return samples, list(outcome) or [""]
        outcome = np.array(outcome)  # Names do not repeat.
    if not isinstance(outcome, pd.DataFrame | pd.Series | pd.Categorical | np.ndarray):
        return samples, [outcome]
    sheet = pd.DataFrame(outcome)
    if isinstance(sheet.columns, pd.RangeIndex):
        sheet = sheet.rename(columns=lambda at: "outcome" if sheet.shape[1] == 1 else f"outcome {at + 1}")
    if samples is None:
        return sheet, list(sheet)
    if isinstance(samples, pd.DataFrame):
        samples = samples.drop(columns=list(sheet), errors="ignore")
    return [*samples, sheet] if isinstance(samples, list) else [samples, sheet], list(sheet)


def _warned(result: Result) -> Result:
    warn_of(result.findings, stacklevel=4)
    return result


def _as_model(given: ModelLike) -> Model:
    if isinstance(given, str | os.PathLike):
        return load_model(given)
    if not isinstance(given, Model | Result):
        message = f"The first argument is a {type(given).__name__}, not a model."
        raise Refusal("not-the-model", message, "Give a result, its model, or the path of a .cfm file.")
    return given.model if isinstance(given, Result) else given


def _inputs(
    given: ModelLike, matrix: Any, samples: Any, options: dict[str, Any], holder: type[Use]
) -> tuple[Model, Dataset, Use]:
    model, (use, reading) = _as_model(given), settings_from(options, holder)
    columns = (*model.columns, *filter(None, [use.patient, options.get("date")]))
    reading = replace(reading, annotation_columns=columns, known_features=model.features)
    return model, to_dataset(matrix, samples, reading), use
