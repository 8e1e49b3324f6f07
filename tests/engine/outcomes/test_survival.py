"""A time to an event: the rule against brute force and lifelines, its reading, and fresh patients."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from confomics import AnalysisSpec, Refusal, Selection
from confomics.conformal.calibration import Calibration
from confomics.conformal.censored import KaplanMeier, concordances
from confomics.methods.transductive import RefittingPredictor
from confomics.outcomes import survival
from confomics.outcomes.follow_up import Coding
from confomics.outcomes.survival import EVENT, EVENT_FREE, LOST, Survival
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.report import Reading, predictions_table, summary_record
from confomics.storage.model_file import load_model, save_model
from confomics.study.study import make_study
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.fitting import make_problem
from confomics.workflows.predict import predict
from tests.simulated import annotated, codes, dataset, read

LEVEL, HORIZON = 0.8, 1.0


def calibration(risks, labels, earliness=None):
    zeros = np.zeros(len(risks), int)
    scores = np.column_stack([np.float32(risks), zeros if earliness is None else earliness])
    return Calibration(scores, np.array(labels), zeros, np.arange(len(risks)), zeros)


def ranked(known, risk, levels=(0.9,)):
    return Survival().ranked(known, np.array([[risk]]), np.zeros(1, int), levels)


def test_the_lost_count_only_where_they_are_stranger():
    strangeness = [*np.arange(1, 9) / 10, 0.3, 0.85, 0.95]
    p_values, _ = ranked(calibration(-np.array(strangeness), [EVENT] * 8 + [LOST] * 3), -0.82)
    assert p_values[0, EVENT] == 3 / 11


def test_a_p_value_is_the_largest_over_all_ways_of_labelling_the_lost():
    random = np.random.default_rng(0)
    for _ in range(20):
        risks, labels, new = random.integers(0, 6, 14), random.permutation([0] * 5 + [1] * 4 + [2] * 5), 3
        largest = np.zeros(2)
        for filling in itertools.product((EVENT, EVENT_FREE), repeat=5):
            filled = labels.copy()
            filled[labels == LOST] = filling
            stranger = risks[filled == EVENT] <= new, risks[filled == EVENT_FREE] >= new
            largest = np.maximum(largest, [(1 + one.sum()) / (1 + len(one)) for one in stranger])
        assert ranked(calibration(risks, labels), new)[0][0].tolist() == largest.tolist()


def test_the_lower_bound_is_calibrated_on_every_time_as_observed():
    times = np.array([2, 4, 5, 7, 8, 9, 12, 15, 20.0])
    observed = np.column_stack([times, [0, 1, 1, 0, 1, 0, 1, 0, 0]])
    scores = Survival().risk_scores(np.zeros(9), observed)
    # Half the risk doubles the second shortest time at 80%, and the shortest at 90%.
    _, lower = ranked(calibration(scores[:, 0], [LOST] * 9, scores[:, 1]), -np.log(2), (0.8, 0.9, 0.95))
    assert lower[0] == pytest.approx([8, 4, 0], rel=0.011)


def test_curves_and_concordance_agree_with_lifelines():
    lifelines, random = pytest.importorskip("lifelines"), np.random.default_rng(1)
    times, events, risks = (
        random.integers(0, 30, 200) * 1.0,
        random.random(200) < 0.6,
        random.integers(0, 9, 200),
    )
    theirs, at = lifelines.KaplanMeierFitter().fit(times, events), np.arange(0, 31, 0.5)
    assert KaplanMeier.of(times, events).after(at) == pytest.approx(
        theirs.survival_function_at_times(at).values
    )
    right, pairs = concordances(times, events, risks)
    assert right.sum() / pairs.sum() == pytest.approx(
        lifelines.utils.concordance_index(times, -risks, events)
    )


def patients(random, size, informative=False, prefix="S"):
    """With informative dropout, those who fall ill against expectation leave just before."""
    values = random.normal(size=(size, 20))
    risk = 0.8 * values[:, :3].sum(axis=1)
    true = random.exponential(np.exp(-risk))
    leaves = random.uniform(0.3, 6, size)
    if informative:
        leaves = np.where(
            (true < HORIZON) & (risk < 0.6) & (random.random(size) < 0.85), 0.7 * true, 2 + leaves
        )
    return dataset(values, prefix, t=np.minimum(true, leaves).round(5), died=1 * (true <= leaves)), true


def fresh_coverage(method, informative, cohorts, fresh, size=70, **settings):
    """Of those with the event, of the others, and of the lower bound, each with its standard error."""
    random, shares = np.random.default_rng(0), []
    for seed in range(cohorts):
        (training, _), (new, true) = patients(random, size, informative), patients(random, fresh, prefix="N")
        spec = AnalysisSpec(
            "t",
            event="died",
            horizon=HORIZON,
            confidence=LEVEL,
            method=method,
            seed=seed,
            folds=2,
            **settings,
        )
        proposal = propose(training, spec)
        outcome, nobody = proposal.plan.outcome, np.zeros(fresh, int)
        problem = make_problem(proposal.study, proposal.plan, training.values)
        evidence = final_predictor(proposal, problem).evidence(
            outcome, new.values, np.arange(fresh), nobody, (LEVEL,)
        )
        found = outcome.answers(evidence, 1.0 * (true > HORIZON), nobody > 0, nobody, spec, LEVEL)
        parts = (found.covered[true <= HORIZON], found.covered[true > HORIZON], found.lower <= true)
        shares.append([(part.sum(), len(part)) for part in parts])
    hits, tried = np.transpose(shares, (2, 1, 0))
    share = hits.sum(axis=1) / tried.sum(axis=1)
    return share, np.sqrt(np.square(hits - share[:, None] * tried).sum(axis=1)) / tried.sum(axis=1)


def final_predictor(proposal, problem):
    if not proposal.plan.method.leaves_one_out:
        return proposal.plan.method.final(problem, proposal.splits, SILENT)
    plain = problem.fit(proposal.study.drawn, SILENT)
    return RefittingPredictor(
        plain, problem.recipe, problem.values, problem.observed, problem.groups, np.zeros(0), None
    )


@pytest.mark.parametrize("informative", [False, True])
@pytest.mark.parametrize(("method", "fresh"), [("transductive", 12), ("inductive", 100), ("cross", 100)])
def test_fresh_patients_reach_the_level(method, fresh, informative):
    share, error = fresh_coverage(method, informative, 25, fresh)
    assert (share >= LEVEL - 2.5 * error).all() and (share < 0.99).all()


def test_dropping_the_lost_fails_under_informative_dropout(monkeypatch):
    assert fresh_coverage("inductive", True, 25, 100, size=200)[0][EVENT] > LEVEL
    monkeypatch.setattr(
        survival, "worst_case_p", lambda stranger, known, lost, own: (own + stranger) / (own + known)
    )
    share, error = fresh_coverage("inductive", True, 25, 100, size=200)
    assert share[EVENT] < LEVEL - 2.5 * error[EVENT]


def test_censoring_weights_are_tighter_and_are_called_approximate():
    data = patients(np.random.default_rng(2), 120)[0]
    exact, weighted = (
        analyse(
            data,
            AnalysisSpec(
                "t", event="died", horizon=2, confidence=LEVEL, censoring_weights=one, method="inductive"
            ),
        ).run
        for one in (False, True)
    )
    assert read(weighted).regions.sum() < read(exact).regions.sum()
    assert [summary_record(Reading(run))["status"] for run in (exact, weighted)] == ["guaranteed", "untested"]
    share, error = fresh_coverage("inductive", False, 25, 100, censoring_weights=True)
    assert (share >= LEVEL - 0.03 - 2.5 * error).all()


@pytest.mark.parametrize(
    ("column", "event", "censored"),
    [
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("vital_status", "Dead", "Alive"),
        ("relapse", "yes", "No"),
        ("status", "1.0", "0"),
        ("DFS_STATUS", "1:Recurred/Progressed", "0:DiseaseFree"),
        ("PFS_STATUS", "1:PROGRESSION", "0:CENSORED"),
        ("recurrence", "recurrence", "no recurrence"),
        ("state", "died of disease", "alive with disease"),
        ("state", "Relapse", "no_relapse"),
    ],
)
def test_the_event_is_recognised(column, event, censored):
    cells = (event, censored, "", "not reported")
    assert Coding.of(cells, column, ()).read(cells, column).tolist() == pytest.approx(
        [1, 0, np.nan, np.nan], nan_ok=True
    )


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("status", "1 2"),
        ("censored", "0 1"),
        ("CNSR", "0 1"),
        ("alive", "yes no"),
        ("status", "A B"),
        ("status", "0 1 2"),
    ],
)
def test_a_doubtful_coding_is_asked_about(column, cells):
    with pytest.raises(Refusal, match="which"):
        Coding.of(cells.split(), column, ())
    assert Coding.of(cells.split(), column, cells.split()[-1:]).events == (cells.split()[-1],)


def test_another_sheet_may_have_other_words_but_not_other_numbers():
    coding = Coding(("2",), ("1",))
    assert coding.read(("Dead", "Alive"), "status").tolist() == [1, 0]
    with pytest.raises(Refusal, match="Match"):
        coding.read(("0", "1"), "status")


@pytest.fixture(scope="module")
def cohort():
    data = patients(np.random.default_rng(3), 90)[0]
    days = (np.array(data.annotations["t"], float) * 365).round().astype(int)
    return replace(data, annotations={}), days, np.array(data.annotations["died"]) == "1"


def observed(data, *args, **settings):
    return make_study(data, AnalysisSpec(*args, **settings)).samples.truth.observed


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%Y", "%Y-%m-%d 00:00:00"])
def test_dates_give_the_days_between(cohort, form):
    data, days, died = cohort
    starts = np.datetime64("2015-01-01") + 7 * np.arange(len(days))
    start, end = ([day.strftime(form) for day in one.tolist()] for one in (starts, starts + days))
    data = annotated(data, diagnosed=start, last=end, died=1 * died)
    assert observed(data, "last", event="died", start="diagnosed")[:, 0].tolist() == days.tolist()
    with pytest.raises(Refusal, match="start"):
        observed(data, "last", event="died")


def test_dates_that_can_be_read_two_ways_are_refused(cohort):
    data, _, died = cohort
    data = annotated(
        data, start=["01/02/2015"] * 90, end=[f"{1 + at % 12:02}/03/2016" for at in range(90)], died=1 * died
    )
    with pytest.raises(Refusal, match="month first"):
        observed(data, "end", event="died", start="start")


def test_the_living_are_not_dropped_where_only_deaths_have_a_time(cohort):
    data, days, died = cohort
    data = annotated(
        data, days_to_death=np.where(died, days.astype(str), ""), vital_status=np.where(died, "Dead", "Alive")
    )
    with pytest.raises(Refusal, match="last contact"):
        observed(data, "days_to_death")
    data = annotated(data, days_to_last_followup=np.where(died, "", days.astype(str)))
    assert observed(data, "days_to_death").tolist() == np.column_stack([days, died]).tolist()


def test_the_whole_way_with_times_of_zero_and_empty_follow_up(cohort, tmp_path):
    data, days, died = cohort
    times = ["0", "0", "", "-3", *map(str, days[4:])]
    made = analyse(
        annotated(data, os_days=times, os_event=1 * died), AnalysisSpec("os_days", confidence=LEVEL)
    )
    assert made.run.counts.patients == 88 and "follow-up-incomplete" in codes(made.run.findings)
    table = predictions_table(Reading(made.run))
    risk, low, high = (np.array(table.column(name).values) for name in ("risk", "low(event)", "high(event)"))
    assert table.length == 90 and (low < high).all() and np.corrcoef(risk, low)[0, 1] > 0.7

    save_model(made.model, tmp_path / "model.cfm")
    alone, (new, _) = load_model(tmp_path / "model.cfm"), patients(np.random.default_rng(4), 80, prefix="N")
    risks, earliness = alone.predictor.calibration.scores.T
    paired = np.exp(1e-6 - risks[:, None] - earliness)[..., None]
    assert np.isclose(paired, days[4:], rtol=1e-7).any(axis=(1, 2)).mean() < 0.2  # No time can be rebuilt.
    assert np.median(read(predict(alone, new), "new").lower) > 0
    local = annotated(
        replace(new, values=new.values * 2 + 5),
        os_days=np.array(new.annotations["t"], float) * 365,
        os_event=new.annotations["died"],
    )
    assert summary_record(Reading(adopt(alone, local).run))["cohorts"]["labelled"]["c_index"]["value"] > 0.65


def test_the_blanks_of_a_column_of_ticks_are_not_dropped(cohort):
    data, days, died = cohort
    data = annotated(data, days=days, relapse=np.where(died, "yes", ""))
    with pytest.raises(Refusal, match="blank"):
        observed(data, "days", event="relapse")
    assert observed(data, "days", event="relapse", event_value=("yes",))[:, 1].tolist() == died.tolist()


def test_patients_cannot_be_chosen_by_their_event(cohort):
    data, days, died = cohort
    with pytest.raises(Refusal, match="not known at the start"):
        observed(
            annotated(data, days=days, died=1 * died), "days", event="died", holdout=Selection("died", ("0",))
        )
