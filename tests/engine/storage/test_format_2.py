"""Files of format 2. tests/fixtures/format_2/write.py says how they were made."""

import pytest

from confomics.report import Reading, describe, describe_history, summary_record
from confomics.storage.model_file import load_model
from confomics.storage.project import Project
from confomics.workflows.predict import predict
from tests.engine.storage.released import FIXTURES, assert_answers, figures, named, recorded, unpacked

FOLDER = FIXTURES / "format_2"
EXPECTED = recorded(FOLDER / "every_kind.json.xz")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project.open(unpacked(FOLDER / "every_kind.confomics.xz", tmp_path_factory.mktemp("2"))) as project:
        yield project


def dataset(project, name):
    return project.dataset(named(project, "dataset", name).id)


def test_datasets_histories_and_comparisons(project):
    assert {name: dataset(project, name).content_hash for name in EXPECTED["datasets"]} == EXPECTED[
        "datasets"
    ]
    assert project.comparisons(named(project, "comparisons", "comparison").id)[0].detected
    history = project.load(named(project, "history", "classes").id, object)
    assert history.alarms and history.causes[0].text == "A new reagent"
    assert describe_history(history, "classes").sections


@pytest.mark.parametrize("name", EXPECTED["runs"])
def test_a_run_keeps_its_answers_and_its_figures(project, name):
    run, expected = project.run(named(project, "analysis", name).id), EXPECTED["runs"][name]
    assert_answers(run, expected["cohorts"])
    found = {"/".join(map(str, path)): one for path, one in figures(summary_record(Reading(run))).items()}
    assert {path: found.get(path) for path in expected["figures"]} == pytest.approx(
        expected["figures"], 1e-4, 1e-6
    )
    assert describe(run).sections


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_answers_as_it_did(project, name):
    model, expected = project.model(named(project, "model", name).id), EXPECTED["models"][name]
    assert_answers(predict(model, dataset(project, expected["dataset"])), expected["cohorts"])


@pytest.mark.parametrize("name", EXPECTED["files"])
def test_an_exported_model_answers_as_it_did(project, name):
    assert_answers(predict(load_model(FOLDER / name), dataset(project, "new")), EXPECTED["files"][name])
