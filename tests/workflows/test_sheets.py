"""Traps whose right answer is no coverage: what is read, what is said and what leaves the lab."""

from dataclasses import replace

import numpy as np
import pytest

import confomics
from tests.simulated import codes
from tests.workflows.lab import LABELS, Lab
from tests.workflows.traps import in_two_batches, shortlisted, visits

pytestmark = pytest.mark.filterwarnings("ignore::confomics.ConfomicsWarning")


@pytest.fixture
def lab(tmp_path):
    return Lab(0, tmp_path)


def accuracy(rows):
    return (rows["prediction"] == rows["truth"]).mean()


def test_a_patient_is_never_on_both_sides_of_a_hold_out(lab):
    cohort, names = visits(lab, "classes", patients=40)
    rows = np.arange(120)
    made = lab.analyse(
        cohort.annotated(PID=names, part=(rows % 3 == 0) & (rows < 45)), holdout={"part": "True"}
    )
    assert made.run.counts.patients == 25 and accuracy(made.predictions.query("cohort == 'new'")) < 0.8
    with pytest.raises(confomics.Refusal, match="PID"):
        lab.analyse(cohort.annotated(PID=names, part=rows % 3), holdout={"part": "0"})


def test_second_visits_are_no_second_cohort(lab):
    people = lab.patients()
    first, second = (
        lab.cohort(people.values + 1.5 * lab.noise(48), people.truth, subject=range(48)) for _ in range(2)
    )
    others = lab.patients()
    others = lab.cohort(others.values + 1.5 * lab.noise(48), others.truth, subject=range(48))
    for new, flagged in ((second, True), (others, False)):
        matrix, sheet = lab.files(new)
        made = lab.analyse(first, new=matrix, new_samples=sheet)
        assert (made.run.cohort("new").conditions.separate_patients.state == "failed") == flagged


def test_what_the_user_vouches_for_is_said_to_be_theirs(lab):
    cohort, batch = in_two_batches(lab, "classes")
    cases = {
        "unconfounded": lab.analyse(cohort.annotated(run=batch), not_batches=["run"]),
        "no_leak": lab.analyse(cohort.with_feature("risk", batch), real_features=["risk"]),
        "blind_features": lab.analyse(shortlisted(lab, "classes", 30), fixed_panel=True),
    }
    for name, made in cases.items():
        assert made.guarantee.guaranteed and getattr(lab.exported(made).conditions, name).state == "vouched"


def test_no_patient_column_is_untested_where_the_values_say_otherwise(lab):
    cohort, names = visits(lab, "classes")
    assert lab.analyse(cohort.annotated(patient=names), patient="none").guarantee.status == "untested"
    counted_from_one = lab.patients().annotated(patient=np.arange(48) % 16)
    assert lab.analyse(counted_from_one, patient="none").guarantee.guaranteed


def test_codes_and_other_spellings_make_no_classes_and_widen_no_interval(lab):
    cohort = lab.patients()
    typed = np.where(cohort.truth == "case", "Yes", "No").astype(object)
    typed[:6] = "999", "-9", "Unknown", "not reported", "Y", "N"
    made = lab.analyse(cohort.annotated(y=typed))
    assert made.run.plan.classes == ("No", "Yes") and made.run.counts.patients == 44
    cohort = lab.patients(kind="number")
    rows = lab.analyse(cohort.annotated(y=np.r_[[999] * 4, [-9] * 4, 30 + cohort.truth[8:]])).predictions
    assert (rows["upper"] - rows["lower"]).max() < 6


def test_a_sign_is_part_of_a_sample_id(lab):
    cohort = lab.patients()
    plus, minus = (replace(cohort, ids=np.array([f"D0_CD4{sign}", *cohort.ids[1:]])) for sign in "+-")
    rows = lab.analyse((lab.matrix(plus), lab.sheet(minus))).predictions.set_index("sample")
    assert rows.loc["D0_CD4+", "cohort"] == "unlabelled"


def test_a_sample_without_values_teaches_nothing(lab):
    cohort = lab.patients()
    cohort.values[:2] = np.nan
    assert lab.analyse(cohort).run.counts.left_out == {"No values at all": 2}


def test_a_held_out_site_has_no_say_in_what_auto_chooses(lab):
    cohort, away = lab.patients(90, "number"), np.arange(90) >= 40
    values = np.where(away[:, None], np.exp(3 * cohort.values), cohort.values + 8)
    both = lab.cohort(values, np.where(away, np.exp(4 * cohort.truth), cohort.truth + 9).round(3), away=away)
    alone, beside = lab.analyse(both[~away]), lab.analyse(both, holdout={"away": "True"})
    columns = ["sample", "lower", "upper"]
    assert beside.predictions.query("cohort == 'labelled'")[columns].equals(alone.predictions[columns])


def test_a_column_that_nobody_chose_is_not_exported(lab, tmp_path):
    cohort = lab.patients().annotated(
        surname=["Okafor", "Lindqvist"] * 24, hiv=["seropositive"] * 9 + ["seronegative"] * 39
    )
    cohort = cohort.annotated(site=["Lonely Isle"] + ["Leeds"] * 23 + ["York"] * 24)
    summary = repr(lab.analyse(cohort).summary)
    assert "Leeds" in summary and not any(word in summary for word in ("Okafor", "sero", "Lonely"))


def test_models_that_differ_have_different_ids(lab):
    files = lab.files(lab.patients())
    made = [lab.analyse(files, **options) for options in ({}, {"features": 5}, {"method": "inductive"})]
    assert len({one.model.id for one in made} | {lab.exported(made[0]).id}) == 4


def test_a_fair_model_is_seldom_condemned_and_noise_always(lab):
    def condemned(strength):
        values = lab.noise(60, 20)
        outcome = strength * values[:, :2].sum(axis=1) + lab.random.normal(size=60)
        made = lab.analyse(lab.cohort(values, outcome.round(3)), method="inductive")
        return "no-better-than-baseline" in codes(made.findings)

    assert sum(condemned(0.6) for _ in range(6)) <= 1 and all(condemned(0) for _ in range(3))


def test_a_batch_of_one_class_keeps_its_guarantee(lab):
    made = lab.analyse(lab.patients(80, effect=2))
    for model in (made, lab.exported(made)):
        cases = lab.cohort(lab.measured(np.full(30, 2)), LABELS[[1] * 30])
        assert set(lab.predict(model, cases).predictions["status"]) == {"guaranteed"}
