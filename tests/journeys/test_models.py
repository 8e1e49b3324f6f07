"""Locked models: exported, opened elsewhere, applied to new samples and adopted at a new site."""

import numpy as np

from confomics.storage.model_file import load_model
from tests.journeys.cohorts import retype, write_cohort
from tests.journeys.user import answering, file_named, press, settle, words


def test_an_exported_model_holds_no_patients_and_answers_for_a_colleague(analysed, tmp_path):
    user, path, told = analysed, tmp_path / "handed on" / "model.cfm", []
    path.parent.mkdir()

    def read_and_agree(dialog):
        told.append(words(dialog))
        press(dialog, "Choose where to save…")

    user.show("model")
    with answering(read_and_agree, file_named(path)):
        user.press("Export the model…")
    assert "no patient's measurements" in told[0] and "anonym" not in told[0]
    assert list(path.parent.iterdir()) == [path] and load_model(path).patient_data is None
    user.menu("New project")
    user.drop(path)
    user.press("Predict new samples")
    user.drop(*write_cohort(tmp_path, "next month", samples=40, seed=1))
    user.press("Next")
    run = user.run("Predict")
    answers = run.answers(run.cohort("new"), 0.9)
    assert answers.covered.mean() >= 0.75 and np.mean(answers.kind == "single") > 0.5


def test_a_covariate_s_unknown_values_must_be_matched_and_then_answer_as_the_known_ones(
    user, cohort, tmp_path
):
    step = user.ask(cohort, "response")
    step.samples.covariates.tick(["sex"])
    settle()
    user.review("90%")
    user.run()

    def predict(files):
        user.show("model")
        user.press("Predict new samples")
        user.drop(*files)
        user.press("Next")

    files = write_cohort(tmp_path, "later", samples=12, seed=1)
    predict(files)
    expected = user.run("Predict").cohort("new").evidence.p_values
    retype(files[1], ",F,", ",weiblich,")
    predict(files)
    assert "“weiblich”" in user.page.hint.text()
    user.choose(user.page.review.values.choices["sex", "weiblich"], "F")
    np.testing.assert_array_equal(user.run("Predict").cohort("new").evidence.p_values, expected)


def test_a_model_is_not_refitted_on_the_features_that_it_selected(user, tmp_path):
    files = write_cohort(tmp_path, genes=600)
    chosen = {use.name for use in user.analyse(files, "response", level="90%", features=15).features[:15]}
    matrix, _ = write_cohort(tmp_path, "panel", samples=20, genes=600, seed=1)
    header, *rows = matrix.read_text().splitlines()
    matrix.write_text("\n".join([header, *(row for row in rows if row.partition(",")[0] in chosen)]))
    user.press("Predict new samples")
    user.drop(matrix)
    user.press("Next")
    user.press("Refit on the shared features first")
    user.press("Predict")
    assert user.page.problem.findings[0].code == "selected-features"
    assert len(user.names("analysis")) == 1


def test_a_sheet_can_be_attached_after_the_import(user, cohort, tmp_path):
    symbols = tmp_path / "annotation.csv"
    symbols.write_text("gene,symbol\n" + "".join(f"GENE{at},SYM{at}\n" for at in range(40)))
    user.drop(cohort[0])
    user.press("Next")
    user.press("Close")
    with answering(file_named(cohort[1])):
        user.press("Attach a sheet…")
    assert "“response”" in words(user.window.banner) and user.names("dataset") == ["study"]
    user.press("Analyse")
    user.choose(user.page.question.outcome, "response")
    user.choose(user.page.question.study.features, "all")
    user.review()
    user.run()
    user.show("dataset")
    with answering(file_named(symbols)):
        user.press("Attach a sheet…")
    assert user.names("dataset") == ["study", "study – with annotation"]
    assert user.window.workspace.project.dataset(user.window.entry.id).symbols[:2] == ("SYM0", "SYM1")


def test_every_id_that_was_matched_inexactly_can_be_seen(user, cohort):
    retype(cohort[1], "study-0", "Study_0")
    user.drop(*cohort)
    assert "spells 60 ids differently" in words(user.page)
    user.press("Next")
    user.press("Close")
    user.unfold(user.page.joined)
    shown = user.page.sheet.model()
    assert [shown.index(59, at).data() for at in (0, 1)] == ["study-059", "Study_059"]


def test_missing_features_are_named_and_the_model_can_be_refitted_without_them(user, cohort, tmp_path):
    step = user.ask(cohort, "response")
    user.choose(step.samples.subset.column, "site")
    step.samples.subset.values.tick(["North"])
    settle()
    user.review("90%")
    user.run()
    user.press("Predict new samples")
    user.drop(*write_cohort(tmp_path, "panel", samples=20, seed=1, first_gene=0, genes=30))
    user.press("Next")
    assert "GENE3" in words(user.page) and not user.page.next_button.isEnabled()
    user.press("Refit on the shared features first")
    run = user.run("Predict")
    assert (run.kind, run.counts.features, len(run.cohort("new").samples)) == ("prediction", 30, 20)
    assert run.counts.samples == 42 and len(user.names("model")) == 2


def test_adopting_at_a_site_with_another_scale_and_another_column_name(analysed, tmp_path):
    user = analysed
    user.menu("Adopt at a new site")
    user.drop(
        *write_cohort(tmp_path, "site B", samples=40, seed=1, scale=50, outcome="Ansprechen", repeated=True)
    )
    user.press("Next")
    step = user.page.review
    assert not user.page.next_button.isEnabled()
    user.choose(step.matches["response"], "Ansprechen")
    assert "“patient”" in words(step.findings)
    run = user.run("Adopt")
    assert (run.kind, run.counts.patients) == ("recalibration", 20)
    first, adopted = user.window.workspace.entries("model")
    assert adopted.parent_id == first.id


def test_samples_on_another_scale_are_noticed_before_they_are_answered(analysed, tmp_path):
    user = analysed
    for scale, warned in ((1, False), (50, True)):
        user.menu("Predict new samples")
        user.drop(*write_cohort(tmp_path, f"times {scale}", samples=20, seed=1, scale=scale))
        user.press("Next")
        assert ("adopt the model" in words(user.page)) == warned
        user.press("Close")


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
