"""No file that is meant to be handed on holds a training patient's measurements, outcome or id."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from confomics import AnalysisSpec, model_claim
from confomics.storage.model_file import load_model, patient_data_path, save_model
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.simulated import cohort

_SIZE, _WIDTH, _RUN = 120, 40, 6


def arrays_in(path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    text = b"".join(parts.values()).decode("latin-1")
    return [np.load(io.BytesIO(part)) for name, part in parts.items() if name.endswith(".npy")], text


def patients_found(path, data):
    """Those of whom the file has the id, a row on any linear scale of the features, or a column of them."""
    arrays, text = arrays_in(path)
    found = {row for row, name in enumerate(data.samples) if name in text}
    values = data.values.astype(float)
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    numbers = np.unique(
        np.concatenate([one.ravel() for one in arrays if one.dtype.kind == "f"]).astype(np.float32)
    )
    found |= set(np.flatnonzero(np.isin(data.values, numbers).sum(axis=1) >= _RUN))
    for array in (one.astype(float) for one in arrays if one.ndim == 2 and np.isfinite(one).all()):
        for table in (array, array.T):
            if table.shape[1] == _WIDTH:
                alike = np.maximum(_correlations(table, values), _correlations(table, standard))
                found |= set(np.flatnonzero((alike > 0.95).any(axis=0)))
            if (
                table.shape[1] == _SIZE
                and (_correlations(np.sort(table), np.sort(values.T)) > 1 - 1e-9).any()
            ):
                found |= set(range(_SIZE))
    return found


def _correlations(first, second):
    one, two = (part - part.mean(axis=1, keepdims=True) for part in (first, second))
    return one @ two.T / (np.outer(np.linalg.norm(one, axis=1), np.linalg.norm(two, axis=1)) + 1e-300)


@pytest.fixture(scope="module", params=[2, 0], ids=["classes", "number"])
def data(request):
    return cohort(np.random.default_rng(0), _SIZE, _WIDTH, request.param, prefix="PATIENT")


@pytest.mark.usefixtures("few_trees")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "inductive"},
        {"method": "cross"},
        {"learner": "svm", "method": "inductive"},
        {"learner": "forest", "method": "inductive"},
        {"learner": "xgboost", "method": "inductive"},
        {"panel": 10},
    ],
    ids=str,
)
def test_an_exported_model_holds_no_patient(data, settings, tmp_path):
    path = tmp_path / "model.cfm"
    save_model(
        analyse(data, AnalysisSpec("y", confidence=0.9, folds=2, **settings)).model, path, patient_data=True
    )
    assert not patients_found(path, data)
    assert len(patients_found(patient_data_path(path), data)) > _SIZE / 2  # The search can find them.
    if "class" not in data.annotations["y"][0]:
        outcomes = np.array(data.annotations["y"], float)
        numbers = np.concatenate([one.ravel() for one in arrays_in(path)[0] if one.dtype.kind == "f"])
        assert (
            np.isclose(outcomes[:, None], numbers[np.isfinite(numbers)], rtol=1e-7, atol=0).any(axis=1).sum()
            < 3
        )

    patient_data_path(path).unlink()
    alone, local = (
        load_model(path),
        cohort(np.random.default_rng(1), _SIZE, _WIDTH, len(load_model(path).plan.classes), prefix="LOCAL"),
    )
    strange = replace(local, values=local.values + 30 * (np.arange(_SIZE) < 2)[:, None].astype(np.float32))
    assert predict(alone, strange).cohorts[0].withheld[:2].all()
    assert predict(alone, replace(local, values=local.values + 1)).cohorts[0].shift.detected
    save_model(adopt(alone, local).model, path)
    assert not patients_found(path, local)


def test_a_cohort_too_small_to_split_gives_a_model_that_must_be_adopted(tmp_path):

    small = cohort(np.random.default_rng(0), 24, _WIDTH, effect=2)
    save_model(analyse(small, AnalysisSpec("y")).model, tmp_path / "model.cfm")
    claim = model_claim(load_model(tmp_path / "model.cfm"))
    assert not claim.guaranteed and "adopted" in claim.text
