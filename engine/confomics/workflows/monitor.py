"""Answering samples as a sequence, and watching it for a drift."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset
from confomics.data.edit import as_annotations
from confomics.findings import Finding, gravest_first
from confomics.options import option
from confomics.progress import SILENT, Progress
from confomics.results.claims import claim
from confomics.results.conditions import Condition
from confomics.results.drift import standing
from confomics.results.history import History, Stream
from confomics.results.model import Model
from confomics.results.runs import Cohort, Prediction
from confomics.shift.compare import FEWEST_PATIENTS
from confomics.study.spec import NO_COLUMN, PredictSpec, UseSpec
from confomics.workflows.history import extended, stream_of, with_population
from confomics.workflows.intake import Intake, take_in
from confomics.workflows.predict import predict
from confomics.workflows.sequence import by_date, sorted_by_class

_FEWEST_WATCHED = 10  # The alarm could hardly sound on fewer.
_BATCH, _MOST_SMALL_BATCHES = 5, 100
_QUIET = Condition("established", "The cumulative alarm stayed quiet, which is no proof.")
_DOUBTFUL = Condition(
    "untested", "The alarm stayed quiet, but taken together these samples differ from training."
)
_TOO_EARLY = Condition(
    "untested", "Too few samples came before the drift, or so far, to say that all was well."
)


@dataclass(frozen=True)
class MonitorSpec(UseSpec):
    date: str | None = option(
        None,
        "Date column",
        "Puts the samples in order, by dates or by numbers such as the week. It is found unless you name "
        "one, or “none” for the order of the files.",
        metavar="COLUMN|none",
    )


@dataclass(frozen=True, eq=False)
class Monitored:
    run: Prediction  # In the order of the files.
    history: History
    status: tuple[str, ...]  # Of each of the run's samples.


_USUAL = MonitorSpec()


def monitor(
    model: Model, dataset: Dataset, use: MonitorSpec = _USUAL, progress: Progress = SILENT
) -> Monitored:
    dataset = as_annotations(dataset, [use.date] if use.date else [])
    rows = np.arange(len(dataset.samples))
    dated = None if use.date == NO_COLUMN else by_date(dataset.samples, dataset.annotations, use.date, rows)
    run = predict(model, dataset, PredictSpec(use.patient, use.matched), progress.part(0, 0.8))
    (cohort,) = run.cohorts
    dates = dataset.annotations[dated[0]] if dated else ("",) * len(rows)
    stream = replace(stream_of(model, run, cohort, dataset.name), dates=dates)
    order, told = _order(model, cohort, stream, dated)
    stream = _in_batches(
        take_in(model, dataset, replace(use, patient=run.spec.patient)),
        cohort,
        stream,
        order,
        progress.part(0.8, 1, "Watching for a drift"),
    )
    history = extended(None, model, replace(stream, shifted=np.zeros(len(rows), bool)).take(order))

    alarm, tested = history.alarm, cohort.conditions.same_population
    clear = alarm.onset if alarm else len(history.stream)
    before = (
        _DOUBTFUL if tested.state == "failed" and not alarm else _QUIET if clear >= _FEWEST_WATCHED else None
    )
    before = before or (_TOO_EARLY if alarm else tested)
    earlier, run = (with_population(run, cohort, one) for one in (before, standing(history, 0) or before))
    places = np.arange(len(history.stream))
    status = np.full(len(places), claim(earlier, earlier.cohorts[0], run.spec.confidence).status, object)
    if alarm:
        status[(places >= alarm.onset) & (status == "guaranteed")] = "untested"
        status[alarm.at :] = "void"
    status_of = dict(zip(history.stream.keys.tolist(), status.tolist(), strict=True))
    return Monitored(
        replace(run, findings=gravest_first((*run.findings, told))),
        replace(history, stream=replace(history.stream, status=tuple(status))),
        tuple(status_of[key] for key in stream.keys.tolist()),
    )


def _in_batches(data: Intake, cohort: Cohort, stream: Stream, order: Ints, progress: Progress) -> Stream:
    """Tests every few patients together, as weekly deliveries would be. Averages make that quick."""
    if cohort.shift is None:
        return stream
    any_mix = cohort.shift.any_mix
    firsts = order[np.sort(np.unique(stream.patients[order], return_index=True)[1])]
    p_values, sizes, start = stream.batch_p.copy(), stream.batch_size.copy(), 0
    while (end := start + max(_BATCH, start // _MOST_SMALL_BATCHES)) <= len(firsts):
        progress.report(start / len(firsts))
        rows, start = firsts[start:end], end
        usual, own = data.parts(rows)[0]
        if len(own) < FEWEST_PATIENTS:
            continue
        if test := usual.reference.profile_test(usual.watched(own), cohort.novelty[own], any_mix):
            shift, plain = replace(cohort.shift, p_value=test.p_value), cohort.evidence.plain
            p_values[rows[-1]] = usual.with_leading(shift, own, plain if usual is data else None).p_value
            sizes[rows[-1]] = len(rows)
    return replace(stream, batch_p=p_values, batch_size=sizes)


def _order(
    model: Model, cohort: Cohort, stream: Stream, dated: tuple[str, Ints] | None
) -> tuple[Ints, Finding]:
    """Samples of one date, or of one undated file, keep their order unless it follows their class."""
    order = dated[1].copy() if dated else np.arange(len(stream))
    together, mixed = np.array(stream.dates if dated else stream.deliveries, object)[order], False
    labels = np.where(np.isnan(cohort.observed[:, 0]), np.nan, model.plan.outcome.strata(cohort.observed))
    for rows in np.split(order, np.flatnonzero(together[1:] != together[:-1]) + 1):
        if sorted_by_class(labels[rows]):
            rows[:], mixed = rows[np.argsort(stream.keys[rows])], True
    message = f"The samples were taken in the order of {f'“{dated[0]}”' if dated else 'the files'}."
    if not mixed:
        return order, Finding("sequence-read", "info", message, "", ("date",))
    message += " Some were sorted by class, which is no order in time, so those were shuffled."
    return order, Finding("sorted-by-class", "warning", message, "Add the date of each sample.", ("date",))
