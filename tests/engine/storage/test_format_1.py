"""Files that version 0.1.0 saved. tests/fixtures/format_1/write.py says how."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from confomics.report import describe, describe_model
from confomics.results.claims import claim
from confomics.storage.model_file import load_model
from confomics.storage.project import Project
from confomics.workflows.predict import predict
from tests.engine.storage.content import cohort, refusal_code
from tests.engine.storage.released import (
    FIXTURES,
    assert_answers,
    assert_close,
    assert_figures,
    named,
    recorded,
    unpacked,
)

FOLDER = FIXTURES / "format_1"
EXPECTED = recorded(FOLDER / "every_kind.json.xz")
FIRST_EXPECTED = json.loads((FOLDER / "expected.json").read_text())
# Columns that the user did not choose stay out of exports, and a count that is capped has no interval.
NO_LONGER_GIVEN = [["coverage_by_annotation"], ["error_among_single", "low"], ["error_among_single", "high"]]


@pytest.fixture(scope="module")
def first_project(tmp_path_factory):
    with Project.open(
        shutil.copy(FOLDER / "study.confomics", tmp_path_factory.mktemp("old") / "p")
    ) as project:
        yield project


def dataset(project, name):
    return project.dataset(named(project, "dataset", name).id)


def test_datasets_and_comparisons(released):
    hashes = {entry.name: released.dataset(entry.id).content_hash for entry in released.entries("dataset")}
    assert hashes == EXPECTED["datasets"]
    for name, expected in EXPECTED["comparisons"].items():
        found = released.comparisons(named(released, "comparisons", name).id)
        assert [[one.statistic, one.p_value] for one in found] == expected


def test_links_and_notes(first_project):
    project, name = first_project, "inductive xgboost classes"
    analysis, prediction = named(project, "analysis", name), named(project, "analysis", "prediction")
    assert analysis.model_id == prediction.model_id == named(project, "model", name).id
    assert named(project, "model", "recalibration").parent_id == analysis.model_id
    assert (analysis.run_kind, prediction.run_kind) == ("analysis", "prediction")
    assert analysis in project.dependents(named(project, "dataset", "new").id)
    assert named(project, "comparisons", "shift").note == "A note on Müller-α"


@pytest.mark.parametrize("name", EXPECTED["runs"])
def test_a_run_keeps_its_answers_and_its_guarantee(released, name):
    run, expected = released.run(named(released, "analysis", name).id), EXPECTED["runs"][name]
    assert_answers(run, expected["cohorts"])
    summary = expected["summary"]
    assert_figures(run, summary, NO_LONGER_GIVEN)
    assert describe(run).sections
    assert (run.kind, run.provenance.model_id) == (summary["kind"], summary["model_id"])
    assert run.plan.settings.items() <= summary["settings"].items()
    guaranteed = all(claim(run, cohort, run.spec.confidence).guaranteed for cohort in run.cohorts)
    assert guaranteed == all(one["guaranteed"] for one in summary["claims"])


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_answers_as_it_did(released, name):
    model, expected = released.model(named(released, "model", name).id), EXPECTED["models"][name]
    assert_answers(predict(model, dataset(released, expected["dataset"])), expected["cohorts"])
    assert describe_model(model).sections


@pytest.mark.parametrize("name", ["default classes", "inductive blend dose"])
def test_an_exported_model_answers_as_it_did(released, name):
    model = load_model(FOLDER / f"{name.replace(' ', '_')}.cfm")
    assert_answers(predict(model, dataset(released, "plain new")), EXPECTED["models"][name]["cohorts"])


@pytest.mark.parametrize("name", FIRST_EXPECTED["models"])
def test_models_of_few_features_answer_as_they_did(first_project, name):
    run = predict(first_project.model(named(first_project, "model", name).id), dataset(first_project, "new"))
    new = run.cohorts[0]
    answers = run.answers(new, 0.8)
    regions = [new.evidence.p_values] if run.plan.classes else [answers.lower, answers.upper]
    assert_close(np.column_stack([*regions, new.novelty, new.evidence.plain]), FIRST_EXPECTED["models"][name])


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_the_public_project_opens_whole(public_data, tmp_path):
    path = tmp_path / "aml.confomics"
    shutil.copyfile(public_data / "released" / "aml_format_1.confomics", path)
    with Project.open(path) as project:
        assert all(project.load(entry.id, object) is not None for entry in project.entries())
        assert all(describe(project.run(entry.id)).sections for entry in project.entries("analysis"))
        entry = next(one for one in project.entries("analysis") if one.run_kind == "prediction")
        stored = project.run(entry.id).cohorts[0]
        data = project.dataset(entry.new_dataset_id or entry.dataset_id).take_samples(np.arange(5))
        again = predict(project.model(entry.model_id), data).cohorts[0]
    assert_close(again.evidence.p_values, stored.evidence.p_values[:5])


def test_a_project_keeps_its_format_until_something_is_added(tmp_path):
    path = unpacked(FOLDER / "every_kind.confomics.xz", tmp_path)
    before = path.read_bytes()
    with Project.open(path) as project:
        project.run(project.entries("analysis")[0].id)
    assert path.read_bytes() == before
    with Project.open(path) as project:
        project.rename(1, "renamed")
        with project._database.reading() as connection:
            connection.execute("PRAGMA max_page_count = 1")
        assert refusal_code(project.add_dataset, cohort(100, 5000)) == "disk-full"
    assert format_of(path) == 1
    with Project.open(path) as project:
        project.add_dataset(cohort())
    assert format_of(path) == 2  # Which is what makes 0.1.0 say that a newer version saved it.
    with Project.open(path) as project:
        name = "default number"
        assert_answers(project.run(named(project, "analysis", name).id), EXPECTED["runs"][name]["cohorts"])
