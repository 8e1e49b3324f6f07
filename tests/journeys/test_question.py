"""What the wizard finds by itself, what the user can vouch for, and the clinical question."""

import numpy as np

from tests.journeys.cohorts import add_column, retype, write_cohort
from tests.journeys.user import settle, words


def status(run):
    return run.cohorts[0].conditions.status


def test_the_patient_and_site_columns_are_proposed_and_can_be_overruled(user, tmp_path):
    step = user.ask(write_cohort(tmp_path, repeated=True), "response")
    assert (step.study.patient.value, step.study.site.value) == ("patient", "site")
    assert "60 samples from 30 patients" in words(step.study)
    user.choose(step.study.patient, "none")
    assert "“patient”" in words(step.study.findings)
    user.choose(step.outcome, "grade")
    assert step.study.patient.value == "none"


def test_codes_and_synonyms_are_shown_as_recognised_and_can_be_taken_as_typed(user, cohort):
    add_column(cohort[1], "relapse", ["No", "Yes"] * 24 + ["Y"] * 6 + ["not reported"] * 6)
    step = user.ask(cohort, "relapse")
    meanings = {value: choice.value for value, choice in step.values.rows.choices.items()}
    assert meanings == {"No": "keep", "Yes": "keep", "Y": ("Yes",), "not reported": "unknown"}
    assert words(step.values).splitlines().count("recognised") == 2
    user.choose(step.values.rows.choices["Y"], "keep")
    user.review("80%")
    run = user.run()
    assert set(run.plan.classes) == {"No", "Yes", "Y"} and len(run.cohort("unlabelled").samples) == 6


def test_a_flagged_batch_voids_the_guarantee_unless_the_user_vouches_for_it(user, cohort):
    add_column(cohort[1], "plate", ["plate 1", "plate 2"] * 30)
    step = user.ask(cohort, "response")
    assert "plate" in words(step.study.findings)
    user.review("80%")
    assert status(user.run()) == "void"
    user.press("Change settings")
    user.press("2  Question")
    user.press("I vouch that “plate” did not affect the measuring")
    assert not user.page.question.study.findings.findings
    user.press("4  Review")
    run = user.run()
    assert status(run) == "guaranteed" and run.cohorts[0].conditions.unconfounded.state == "vouched"


def test_a_shortlist_is_noticed_and_a_fixed_panel_can_be_vouched_for(user, cohort):
    matrix, random = cohort[0], np.random.default_rng(0)
    values = random.normal(size=(3000, 60))
    best = np.argsort(-np.abs(values[:, 1::2].mean(axis=1) - values[:, ::2].mean(axis=1)))[:100]
    header = matrix.read_text().splitlines()[0]
    matrix.write_text("\n".join([header, *(f"G{at}," + ",".join(map(str, values[at])) for at in best)]))
    step = user.ask(cohort, "response")
    assert [finding.code for finding in step.study.findings.findings] == ["preselected-features"]
    user.press("No: a panel that was fixed without these samples")
    user.review("80%")
    assert user.run().cohorts[0].conditions.blind_features.state == "vouched"


def test_rule_out_and_rule_in_set_each_class_s_level_within_what_the_cohort_supports(user, cohort):
    user.ask(cohort, "response")
    user.press("Next")
    user.unfold(user.page.confidence.fold)
    step = user.page.confidence

    def misses():
        return {name: box.chosen for name, box in step.clinical.misses.items()}

    user.choose(step.clinical.condition, "responder")
    user.press("Rule it out")
    assert misses() == {"responder": 0.05, "non-responder": 0.2}
    user.press("Rule it in")
    assert misses() == {"responder": 0.2, "non-responder": 0.05}
    user.press("99%")
    assert misses() == {"responder": 0.2, "non-responder": 0.04}  # 30 patients support 96%, and not 97%.
    user.press("90%")
    step.clinical.misses["responder"].choose(0.3)
    step.clinical.prevalence.setText("250")
    settle()
    assert "prevalence" in user.page.hint.text()
    step.clinical.prevalence.setText("2,5")
    settle()
    user.press("Next")
    spec = user.run().requested
    assert (spec.class_levels, spec.prevalence) == ((("responder", 0.7),), (("responder", 0.025),))
    user.press("Change settings")
    assert user.run().requested == spec


def test_picks_are_asked_for_a_class_or_a_side_of_the_threshold_and_come_back(user, cohort):
    for outcome, pick in (("response", "responder"), ("dose", "below")):
        user.ask(cohort, outcome)
        user.press("Next")
        user.unfold(user.page.confidence.fold)
        clinical = user.page.confidence.clinical
        user.choose(clinical.pick, pick)
        clinical.pick_error.choose(0.2)
        if outcome == "dose":
            assert "threshold" in user.page.hint.text()
            clinical.threshold.setText("28")
        settle()
        user.press("Next")
        user.page.review.advanced.controls["method"].choose("inductive")
        settle()
        spec = user.run().requested
        assert (spec.pick, spec.pick_error) == (pick, 0.2)
        user.press("Change settings")
        assert user.page.confidence.clinical.fields()["pick"] == pick
        user.press("Close")


def test_a_level_for_a_class_does_not_outlast_the_class(user, cohort):
    step = user.ask(cohort, "grade")
    user.press("Next")
    user.unfold(user.page.confidence.fold)
    user.press("Rule it out")
    user.press("Back")
    user.choose(step.values.rows.choices["low"], "exclude")
    user.choose(step.values.rows.choices["HI"], "keep")
    user.review("80%")
    assert not user.run().spec.class_levels


def test_a_second_dataset_s_other_spellings_are_matched_before_the_run(user, cohort, tmp_path):
    step = user.ask(cohort, "response")
    step.samples.covariates.tick(["sex"])
    user.choose(step.samples.validation, "second")
    user.press("Next")
    later = write_cohort(tmp_path, "later", samples=30, seed=1)
    retype(later[1], ",F,", ",weiblich,")
    user.drop(*later)
    user.review("80%")
    assert "weiblich" in user.page.hint.text()
    user.choose(user.page.review.values.choices["sex", "weiblich"], "F")
    assert user.run().spec.matched == (("sex:weiblich", "F"),)


def test_names_say_how_analyses_differ_and_each_knows_how_many_were_run(user, cohort):
    user.analyse(cohort, "response")
    user.press("Change settings")
    user.press("2  Question")
    samples = user.page.question.samples
    user.choose(samples.validation, "holdout")
    user.choose(samples.holdout.column, "site")
    samples.holdout.values.tick(["South"])
    settle()
    user.press("4  Review")
    user.run()
    user.menu("Run again")
    user.analyse(cohort, "dose")
    assert user.names("analysis") == [
        "response in study",
        "response in study – South held out",
        "response in study – South held out, run 2",
        "dose in study",
    ]
    for position, tried in ((0, 2), (2, 2), (3, 1)):
        user.show("analysis", position)
        assert user.page.run.tried == tried
