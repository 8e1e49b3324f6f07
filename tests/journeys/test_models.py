"""Locked models: exported, opened elsewhere, applied to new samples and adopted at a new site."""

import numpy as np

from confomics.analysis.model import load_model
from tests.journeys.cohorts import write_cohort
from tests.journeys.user import answering, file_named, press, settle, words


def test_an_exported_model_gives_a_colleague_the_same_answers(analysed, tmp_path):
    user, path, told = analysed, tmp_path / "model.cfm", []
    matrix, _ = write_cohort(tmp_path, "next month", samples=12, seed=1)

    def predict():
        user.press("Predict new samples")
        user.drop(matrix)
        user.press("Next")
        return user.run("Predict").cohort("new").evidence.p_values

    def read_and_agree(dialog):
        told.append(words(dialog))
        press(dialog, "Choose where to save…")

    at_home = predict()
    user.show("model")
    with answering(read_and_agree, file_named(path)):
        user.press("Export the model…")
    assert all(sentence in told[0] for sentence in load_model(path).contents())
    user.menu("New project")
    user.drop(path)
    np.testing.assert_array_equal(predict(), at_home)
    assert at_home.shape == (12, 2)


def test_missing_features_are_named_and_the_model_can_be_refitted_without_them(user, cohort, tmp_path):
    step = user.ask(cohort, "response")
    user.choose(step.samples.subset.column, "site")
    step.samples.subset.values.tick(["North"])
    settle()
    user.review("90%")
    user.run()
    user.press("Predict new samples")
    user.drop(*write_cohort(tmp_path, "panel", samples=20, seed=1, first_gene=2))
    user.press("Next")
    assert "GENE0" in words(user.page) and not user.page.next_button.isEnabled()
    user.press("Refit on the shared features first")
    run = user.run("Predict")
    assert (run.kind, run.counts.features, len(run.cohort("new").samples)) == ("prediction", 38, 20)
    assert run.counts.samples == 42 and len(user.names("model")) == 2


def test_adopting_at_a_site_with_another_scale_and_another_column_name(analysed, tmp_path):
    user = analysed
    user.menu("Adopt at a new site")
    user.drop(*write_cohort(tmp_path, "site B", samples=40, seed=1, scale=50, outcome="Ansprechen"))
    user.press("Next")
    step = user.page.review
    assert not user.page.next_button.isEnabled()
    user.choose(step.matches["response"], "Ansprechen")
    assert "patient" in user.page.hint.text()
    user.choose(step.patient, "patient")
    assert "another scale" in words(step) and step.ranks.isChecked()
    run = user.run("Adopt")
    assert (run.kind, run.plan.transform, len(run.cohort("labelled").samples)) == (
        "recalibration",
        "rank",
        40,
    )
    assert run.counts.patients == 20
    _, ranked, adopted = user.window.workspace.entries("model")
    assert adopted.parent_id == ranked.id


def test_adopting_after_a_prediction_starts_from_its_samples_if_they_have_outcomes(analysed, tmp_path):
    user = analysed

    def source_after_predicting(*files):
        user.show("model")
        user.menu("Predict new samples")
        user.drop(*files)
        user.press("Next")
        user.run("Predict")
        user.press("Adopt at a new site")
        return user.page.data.source.value

    matrix, sheet = write_cohort(tmp_path, "site B", samples=40, seed=1)
    assert source_after_predicting(matrix) is None
    assert source_after_predicting(matrix, sheet) == user.window.workspace.entries("dataset")[-1].id
    assert user.page.next_button.isEnabled()


def test_comparing_two_datasets_and_the_batches_of_one(user, cohort, tmp_path):
    def compare(against):
        user.press("Next")
        user.choose(user.page.question.against, against)
        user.choose(user.page.question.patient, None)

    def found():
        return user.window.workspace.project.comparisons(user.window.entry.id)

    user.menu("Compare datasets or batches")
    user.drop(*cohort)
    compare(None)
    user.press("Next")
    user.drop(write_cohort(tmp_path, "other", seed=1, scale=3)[0])
    user.run("Compare")
    assert [each.detected for each in found()] == [True]

    user.show("dataset", 0)
    user.press("Compare")
    compare("site")
    user.run("Compare")
    assert {found()[0].reference_patients, found()[0].new_patients} == {42, 18}
