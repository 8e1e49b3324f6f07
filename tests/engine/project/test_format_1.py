import json
import shutil

import numpy as np
import pytest

from confomics.analysis.model import load_model
from confomics.analysis.predict import predict
from confomics.project.store import Project
from confomics.report import describe
from tests.engine.project.format_1 import EXPECTED, EXPORTED, MODEL, PROJECT, numbers

expected = json.loads(EXPECTED.read_text())


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project.open(shutil.copy(PROJECT, tmp_path_factory.mktemp("format") / PROJECT.name)) as project:
        yield project


def named(project, kind, name):
    return next(entry for entry in project.entries(kind) if entry.name == name)


def assert_answers(result, recorded):
    np.testing.assert_allclose(numbers(result), recorded, rtol=1e-4, atol=1e-5)


def new_samples(project):
    return project.dataset(named(project, "dataset", "new").id)


def test_datasets_comparisons_and_notes(project):
    hashes = {entry.name: project.dataset(entry.id).content_hash for entry in project.entries("dataset")}
    assert hashes == expected["datasets"]
    shift = named(project, "comparisons", "shift")
    assert (shift.note, project.comparisons(shift.id)[0].p_value) == ("A note on Müller-α", expected["shift"])


def test_links(project):
    analysis, model = named(project, "analysis", EXPORTED), named(project, "model", EXPORTED)
    prediction = named(project, "analysis", "prediction")
    assert analysis.model_id == prediction.model_id == model.id
    assert named(project, "model", "recalibration").parent_id == model.id
    assert (analysis.run_kind, prediction.run_kind) == ("analysis", "prediction")
    assert analysis in project.dependents(named(project, "dataset", "new").id)


@pytest.mark.parametrize("name", expected["runs"])
def test_a_stored_run_keeps_its_results_and_gives_a_report(project, name):
    result = project.run(named(project, "analysis", name).id)
    assert_answers(result, expected["runs"][name])
    assert describe(result).sections


@pytest.mark.parametrize("name", expected["models"])
def test_a_stored_model_answers_as_it_did(project, name):
    model = project.model(named(project, "model", name).id)
    assert_answers(predict(model, new_samples(project)), expected["models"][name])


def test_an_exported_model_answers_as_it_did(project):
    assert_answers(predict(load_model(MODEL), new_samples(project)), expected["models"][EXPORTED])
