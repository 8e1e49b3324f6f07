"""Keeping a model's history: its answers as they are given, and outcomes and causes as they become known."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.data.dataset import Dataset
from confomics.data.load import ID_AS_TYPED, attach_sheets
from confomics.data.options import ReadOptions
from confomics.findings import Finding, Refusal, counted, gravest_first, listing
from confomics.guards.codes import says_unknown
from confomics.outcomes.texts import annotation, spelling_key
from confomics.results.claims import claim
from confomics.results.conditions import Condition
from confomics.results.drift import standing, with_alarm
from confomics.results.history import Cause, History, Stream
from confomics.results.model import Model
from confomics.results.runs import Cohort, Run
from confomics.study.recognition import with_codes
from confomics.study.samples import UNSEEN_GROUP
from confomics.workflows.sequence import by_date

R = TypeVar("R", bound=Run)


def remember(history: History | None, model: Model, run: R, name: str = "") -> tuple[History | None, R]:
    """The history with the run's answers, and the run with what the history has against them."""
    for cohort in run.cohorts:
        if cohort.name == "labelled":
            continue
        stream = stream_of(model, run, cohort, name or run.provenance.dataset_name)
        # A file has no order unless it is dated, and one that is sorted by class would look like a drift.
        order: Ints = np.argsort(stream.keys)
        if dated := by_date(cohort.samples, cohort.annotations, None, order):
            stream, order = replace(stream, dates=cohort.annotations[dated[0]]), dated[1]
        before = len(history.stream) if history else 0
        history = extended(history, model, _as_one_batch(stream.take(order), cohort, history))
        against = standing(history, before) if cohort.effective_size is None else None
        if against and (against.state == "failed" or cohort.conditions.status == "guaranteed"):
            run = with_population(run, cohort, against)
        now = claim(run, run.cohort(cohort.name) or cohort, run.spec.confidence).status
        status = history.stream.status[:before] + (now,) * (len(history.stream) - before)
        history = replace(history, stream=replace(history.stream, status=status))
    return history, run


def _as_one_batch(stream: Stream, cohort: Cohort, history: History | None) -> Stream:
    """Its test counts only if it says something new: no patient in it has been seen before."""
    if not cohort.shift or (history and np.isin(stream.patients, history.stream.patients).any()):
        return stream
    stream = _distinct(stream)
    last = np.arange(len(stream)) == len(stream) - 1
    return replace(
        stream, batch_p=np.where(last, cohort.shift.p_value, np.nan), batch_size=last * len(stream)
    )


def _distinct(stream: Stream) -> Stream:
    return stream.take(np.sort(np.unique(stream.keys, return_index=True)[1]))


def with_population(run: R, cohort: Cohort, condition: Condition) -> R:
    changed = replace(cohort, conditions=replace(cohort.conditions, same_population=condition))
    outdated = cohort.conditions.same_population.finding
    findings = (*filter(None, [condition.finding]), *(one for one in run.findings if one != outdated))
    cohorts = tuple(changed if one is cohort else one for one in run.cohorts)
    return replace(run, cohorts=cohorts, findings=gravest_first(findings))


def stream_of(model: Model, run: Run, cohort: Cohort, name: str) -> Stream:
    spec, size = run.spec, len(cohort.samples)
    ids = cohort.annotations.get(ID_AS_TYPED, cohort.samples)
    keys = _keys(
        [
            one.encode(errors="replace") + row.tobytes()
            for one, row in zip(ids, cohort.feature_values, strict=True)
        ]
    )
    _, first, patient = np.unique(cohort.patients, return_index=True, return_inverse=True)
    names = [
        b"" if says_unknown(cell) else spelling_key(cell).encode(errors="replace")
        for cell in cohort.annotations.get(spec.patient_column or "", ("",) * size)
    ]
    group_of = {spelling_key(group): number for number, group in enumerate(model.groups)}
    groups = [
        group_of.get(spelling_key(cell), UNSEEN_GROUP)
        for cell in cohort.annotations.get(spec.group or "", ())
    ]
    return Stream(
        samples=tuple(ids),
        deliveries=cohort.annotations.get("source file", (name,) * size),
        dates=(run.provenance.created[:10],) * size,
        keys=keys,
        patients=np.where(list(map(bool, names)), _keys(names), keys[first][patient]),
        groups=np.array(groups or [0] * size, np.int64),
        novelty=cohort.novelty,
        withheld=cohort.withheld,
        shifted=np.full(size, cohort.conditions.same_population.state == "failed"),
        batch_p=np.full(size, np.nan),
        batch_size=np.zeros(size, np.int64),
        evidence=cohort.evidence,
        truth=cohort.truth,
        truth_text=cohort.truth_text,
        status=(claim(run, cohort, spec.confidence).status,) * size,
    )


def extended(history: History | None, model: Model, stream: Stream) -> History:
    """A sample that is answered again is counted once, and may bring its outcome."""
    stream = _distinct(stream)
    if history is None:
        return with_alarm(History.of(model, stream))
    row_of = {key: row for row, key in enumerate(history.stream.keys.tolist())}
    rows = np.array([row_of.get(key, -1) for key in stream.keys.tolist()], np.int64)
    again = stream.take(np.flatnonzero(rows >= 0))
    earlier = _with_outcomes(history.stream, rows[rows >= 0], again.truth, again.truth_text)
    return with_alarm(replace(history, stream=earlier.followed_by(stream.take(np.flatnonzero(rows < 0)))))


def add_outcomes(history: History, sheets: Sequence[Path]) -> tuple[History, Finding]:
    """From sheets with the samples' ids and the model's outcome column. A blank changes nothing."""
    stream, spec, outcome = history.stream, history.spec, history.plan.outcome
    times = Counter(stream.samples)
    bare = Dataset(np.zeros((len(times), 0), np.float32), tuple(times), (), name="the history")
    sheet = attach_sheets(bare, sheets, ReadOptions(annotation_columns=spec.outcome_columns))
    if any(one.code == "joined-by-order" for one in sheet.findings):
        raise Refusal("no-ids", "The sheet has no column of sample ids.", "Add the ids that the samples had.")
    truth = outcome.read(sheet, with_codes(annotation(sheet, spec.outcome, "outcome"), spec, outcome)[0])
    given = np.flatnonzero(truth.labelled & truth.eligible)
    if len(given):
        outcome.at_new_site(truth, given)  # Refuses what the model has no place for.
    shared = [sheet.samples[at] for at in given if times[sheet.samples[at]] > 1]
    given = np.array([at for at in given if times[sheet.samples[at]] == 1], np.int64)
    row_of = {sample: row for row, sample in enumerate(stream.samples)}
    rows = np.array([row_of[sheet.samples[at]] for at in given], np.int64)
    stream = _with_outcomes(stream, rows, truth.values[given], [truth.texts[at] for at in given])
    message = f"The sheet gave the outcomes of {counted(len(rows), 'sample')} of the history."
    told = Finding("outcomes-added", "info", message)
    if shared:
        message += f" Several samples have the id {listing(shared)}, so those were left as they are."
        told = Finding("outcomes-added", "warning", message, "Predict their files again, with the outcomes.")
    return with_alarm(replace(history, stream=stream)), told


def record_cause(history: History, text: str) -> History:
    """Answers from now on can be guaranteed again. Earlier ones stay as they were given."""
    if not text.strip():
        raise Refusal("no-cause", "The cause is empty.", "Say what was wrong, and what was done about it.")
    cause = Cause(len(history.stream), text.strip(), date.today().isoformat())
    return replace(history, causes=(*history.causes, cause))


def _with_outcomes(stream: Stream, rows: Ints, truth: Floats, texts: Sequence[str]) -> Stream:
    values, words = stream.truth.copy(), list(stream.truth_text)
    for row, value, text in zip(rows.tolist(), truth, texts, strict=True):
        if text:
            values[row], words[row] = np.where(np.isnan(value), values[row], value), text
    return replace(stream, truth=values, truth_text=tuple(words))


def _keys(contents: Sequence[bytes]) -> Ints:
    return np.array([int.from_bytes(hashlib.sha256(one).digest()[:7]) for one in contents], np.int64)
