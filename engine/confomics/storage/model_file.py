"""A model's file, which is safe to hand on, and the second file that may hold its patients' data."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from confomics.files import replacing
from confomics.findings import Refusal
from confomics.methods.transductive import RefittingPredictor
from confomics.results.model import Model
from confomics.storage.archive import damaged, read_archive, write_archive
from confomics.storage.schema import OneOf
from confomics.storage.schemas.model import MODEL, WHOLE_MODEL, WholeModel
from confomics.workflows.share import shareable

_EITHER = OneOf(MODEL, WHOLE_MODEL)


def patient_data_path(model_path: Path) -> Path:
    return model_path.parent / f"{model_path.stem}.patient-data.cfd"


def save_model(model: Model, path: str | os.PathLike[str], patient_data: bool = False) -> None:
    """The file holds no patient's row. With `patient_data`, a second file beside it has the whole model."""
    path, clean = Path(path), shareable(model)
    with replacing(path) as draft:
        _write(clean, draft)
        if patient_data and model.patient_data:
            with replacing(patient_data_path(path)) as second:
                _write(WholeModel(clean.id, model), second)


def load_model(path: str | os.PathLike[str]) -> Model:
    """With its patients' data, if their file lies beside it."""
    path = Path(path)
    model, beside = _read(path, "model"), patient_data_path(path)
    if isinstance(model, WholeModel):
        raise Refusal(
            "not-the-model",
            f"“{path.name}” holds the patients' data of a model.",
            "Choose the .cfm file beside it, which finds this one by itself.",
        )
    if model.patient_data is None and os.path.isfile(beside):
        whole = _read(beside, "file of patients' data")
        if isinstance(whole, WholeModel) and whole.belongs_to == model.id:
            model = whole.model
    try:
        _try_out(model)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(path.name, "model") from error
    return model


def _write(content: Model | WholeModel, path: Path) -> None:
    with path.open("wb") as file:
        write_archive(_EITHER, content, file)


def _read(path: Path, noun: str) -> Any:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal(
            "cannot-read",
            f"The {noun} “{path}” cannot be opened: {error.strerror}.",
            "Check the name and the folder.",
        ) from error
    with file:
        return read_archive(_EITHER, file, path.name, noun)


def _try_out(model: Model) -> None:
    """Parts that are each well formed may not fit together, and a file of format 1 has no checksum."""
    row, first = np.zeros((1, len(model.encoding.names)), np.float32), np.zeros(1, np.int64)
    predictor, outcome = model.predictor, model.plan.outcome
    row.take(model.shown, axis=1)
    row.take(model.reference.columns, axis=1)
    if model.patient_data:
        row.take(model.patient_data.seen.columns, axis=1)
    plain = predictor.plain.score(row, first).plain
    fitting = len(model.missing_share) == len(model.features) >= len(model.needed)
    if isinstance(predictor, RefittingPredictor):
        fitting &= predictor.values.shape[1] == row.shape[1]
        outcome.scores(predictor.plain.score(row, first.repeat(len(predictor.values))), predictor.observed)
    else:
        predictor.evidence(outcome, row, first, first, (model.spec.confidence,))
    if not fitting or (outcome.classes and plain.ndim > 1 and plain.shape[1] != len(outcome.classes)):
        raise ValueError("its parts differ in size")
