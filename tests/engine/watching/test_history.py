import zipfile
from dataclasses import replace

import numpy as np
import pytest

from confomics.findings import Refusal
from confomics.report.monitoring import coverage_so_far, describe_history
from confomics.results.claims import claim
from confomics.results.history import History
from confomics.storage.histories import entered, history_entry
from confomics.storage.model_file import save_model
from confomics.storage.project import Project
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.history import add_outcomes, record_cause, remember
from confomics.workflows.monitor import MonitorSpec, monitor
from confomics.workflows.predict import predict
from confomics.workflows.sequence import by_date
from confomics.workflows.share import shareable
from tests.simulated import annotated, codes, cohort


def samples(seed, size, drift=0.0, start=0, classes=2, effect=2.0):
    data = cohort(np.random.default_rng(seed), size, 30, classes, effect, prefix=f"W{seed}-")
    data.values[start:, 10:] += drift
    return replace(data, name=f"week {seed}", annotations={"y": data.annotations["y"]})


def unlabelled(data):
    return replace(data, annotations={})


def fitted(**kind):
    return shareable(
        analyse(samples(0, 160, **kind), AnalysisSpec("y", confidence=0.9, method="inductive", folds=2)).model
    )


@pytest.fixture(scope="module")
def model():
    return fitted()


def deliver(history, model, data):
    history, run = remember(history, model, predict(model, data))
    return history, claim(run, run.cohort("new"), 0.9).status


def test_a_drift_raises_the_alarm_soon_after_it_begins_and_voids_what_follows(model):
    made = monitor(model, unlabelled(samples(1, 120, 0.8, start=60)))
    alarm = made.history.alarm
    assert 60 <= alarm.at < 90 and abs(alarm.onset - 60) < 8
    assert set(made.status[:50]) == {"guaranteed"} and set(made.status[alarm.at :]) == {"void"}
    assert made.status[alarm.at - 1] == "untested"


def test_a_faint_drift_of_all_features_shows_in_the_batches_first():
    def wide(seed, size):
        return cohort(np.random.default_rng(seed), size, 1000, prefix=f"W{seed}-")

    model = analyse(wide(0, 80), AnalysisSpec("y", method="inductive", folds=2, site="none")).model
    data = unlabelled(wide(1, 60))
    data.values[10:] += 0.17
    assert monitor(model, data).history.alarm.sign == "batches"
    history = None
    for rows in np.split(np.arange(60), 12):
        history, _ = deliver(history, model, data.take_samples(rows))
    assert history.alarm.sign == "batches" and history.alarm.at >= 14


def test_steady_streams_stay_quiet(model):
    assert not any(monitor(model, samples(seed, 200)).history.alarm for seed in range(1, 5))


def test_after_an_alarm_no_week_is_green_until_the_cause_is_recorded(model):
    history, states = None, []
    for week in range(1, 11):
        history, status = deliver(history, model, unlabelled(samples(week, 10, 1.0 * (3 <= week <= 8))))
        states.append(status)
    assert states[:2] == ["guaranteed"] * 2 and "guaranteed" not in states[3:] and states[-2:] == ["void"] * 2
    history, status = deliver(record_cause(history, "A new lot"), model, unlabelled(samples(11, 10)))
    assert status == "guaranteed" and history.alarm is None and len(history.alarms) == 1
    assert describe_history(history).sections[0].blocks[0].title == "No alarm yet"


def test_samples_sent_one_at_a_time_end_in_an_alarm(model):
    history, data = None, unlabelled(samples(1, 14, 1.5))
    for row in range(14):
        history, status = deliver(history, model, data.take_samples(np.array([row])))
        assert status != "guaranteed"
    assert status == "void"


def test_a_sample_or_a_patient_counts_once(model):
    odd, history = unlabelled(samples(1, 2, 3.0)), None
    for _ in range(8):
        history, _ = deliver(history, model, odd)
    assert len(history.stream) == 2 and not history.alarm
    visits = annotated(samples(2, 30, 3.0), patient=["A", "B"] * 15)
    assert not monitor(model, visits, MonitorSpec(patient="patient")).history.alarm
    assert monitor(model, visits, MonitorSpec(patient="none")).history.alarm


@pytest.mark.parametrize("classes", [2, 0])
def test_outcomes_added_later_give_coverage_and_show_a_drift_that_the_measurements_hide(classes, tmp_path):
    model, data, sheet = fitted(classes=classes), samples(1, 60, classes=classes), tmp_path / "outcomes.csv"
    history, _ = deliver(None, model, unlabelled(data))

    def added(outcomes):
        rows = [f"{sample},{one}" for sample, one in zip(data.samples, outcomes, strict=True)]
        sheet.write_text("\n".join(["id,y", *rows[::-1], "stranger,"]))
        return add_outcomes(history, [sheet])[0]

    right, run = added(data.annotations["y"]), predict(model, data)
    assert (
        coverage_so_far(right).hits == run.answers(run.cohort("new"), 0.9).covered.sum() and not right.alarm
    )
    assert added(np.roll(data.annotations["y"], 1)).alarm.sign == "outcomes"
    with pytest.raises(Refusal, match="nonsense"):
        added(["nonsense"] * 60)


def test_outcomes_that_come_back_only_for_the_misses_raise_no_alarm(model):
    data = samples(1, 400)
    run = predict(model, data)
    missed = ~run.answers(run.cohort("new"), 0.8).covered
    assert missed.sum() > 40
    assert not monitor(model, annotated(data, y=np.where(missed, data.annotations["y"], ""))).history.alarm


def test_a_file_sorted_by_class_is_no_drift():
    def lopsided(seed, size):
        data = samples(seed, size)
        data.values[np.array(data.annotations["y"]) == "class 1"] *= 1.6
        return data

    model = shareable(analyse(lopsided(0, 160), AnalysisSpec("y", method="inductive", folds=2)).model)
    data = lopsided(1, 120)
    data = data.take_samples(np.argsort(data.annotations["y"]))
    made = monitor(model, data)
    assert not made.history.alarm and "sorted-by-class" in codes(made.run.findings)
    assert not deliver(None, model, unlabelled(data))[0].alarm
    assert monitor(model, unlabelled(data)).history.alarm  # Nothing shows that this one is sorted.


def test_dates_put_shuffled_files_in_order(model):
    days = np.datetime64("2026-01-01") + np.arange(90)
    data = annotated(samples(1, 90, 1.0, start=50), run_date=days, birth_date=days[::-1])
    made = monitor(model, data.take_samples(np.random.default_rng(0).permutation(90)))
    assert made.history.stream.samples == data.samples
    assert made.history.alarm == monitor(model, data, MonitorSpec(date="none")).history.alarm


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("13/02/2026", "01/03/2026", "20/01/2026"), [2, 0, 1]),
        (("02/13/2026", "03/01/2026", "01/20/2026"), [2, 0, 1]),
        (("01/05/2026", "01/12/2026", "02/02/2026"), [0, 1, 2]),
        (("2026-01-02 2:00 PM", "2026-01-02 9:30 AM", "2026-01-01"), [2, 1, 0]),
        (("10", "9", "2"), [2, 1, 0]),
        (("01/02/2026", "03/01/2026", "02/03/2026"), "before or after the month"),
        (("2026-01-02", "", "2026-01-01"), "no date or number for “b”"),
    ],
)
def test_dates_as_people_write_them(cells, expected):
    if isinstance(expected, str):
        with pytest.raises(Refusal, match=expected):
            by_date("abc", {"when": cells}, "when", np.arange(3))
    else:
        assert by_date("abc", {"when": cells}, "when", np.arange(3))[1].tolist() == expected


def test_the_history_is_in_the_project_and_never_in_the_model_s_file(model, tmp_path):
    path, drifted = tmp_path / "p.confomics", predict(model, samples(1, 30, 1.5))
    with Project.create(path) as project:
        entered(project, project.add_model(model).id, drifted, "first")
    with Project.open(path) as project:
        again = project.add_model(model).id
        run = entered(project, again, predict(model, samples(2, 6)), "second")
        assert "drift-alarm" in codes(run.findings) and len(project.entries("history")) == 1
        assert len(project.load(history_entry(project, again).id, History).stream) == 36
        save_model(project.model(again), tmp_path / "model.cfm")
    with zipfile.ZipFile(tmp_path / "model.cfm") as file:
        assert not any(b"W1-" in file.read(name) for name in file.namelist())
