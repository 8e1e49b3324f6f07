"""The quality control report of a model's history."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.conformal.metrics import Share, patient_share
from confomics.findings import Finding, counted, percent
from confomics.report.document import (
    Axis,
    Band,
    Block,
    Column,
    Figure,
    Group,
    Ink,
    KeyFigure,
    KeyFigures,
    Layer,
    Notice,
    Paragraph,
    Places,
    Report,
    Rule,
    Section,
    Table,
    curve,
    notices_of,
    point_layers,
    table_from,
    text_table,
)
from confomics.report.document.charts import evenly
from confomics.report.document.figures import Dash
from confomics.report.evaluation import ANSWERS
from confomics.report.shares import interval_words
from confomics.report.state import STATUS_WORDS
from confomics.results.drift import periods, standing, tracks
from confomics.results.history import History
from confomics.shift.alarm import ALARM_AT

_RECENT = 20  # Samples in a running mean.
_MOST_DELIVERIES, _MOST_SAMPLES = 26, 200
_NOT_COMPLETE = 0.9
_WORDS = {str(status): words for status, words in STATUS_WORDS.items()}
_LINES: dict[str, tuple[Ink, Dash]] = {
    "measurements": ("accent", "solid"),
    "batches": (4, "dotted"),
    "outcomes": (2, "dashed"),
}
_HOW = (
    "Each patient's first sample is ranked among the patients that the model was made on, and all earlier "
    "ones: by how unusual its measurements are and, once the outcome is known, by how badly it was answered. "
    "Batches are tested for a shift too. Evidence builds up while any of the three stays high. If nothing "
    "changes, the chance that the alarm is ever raised is at most 5%, however long the model is used. A "
    "quiet alarm does not prove that the answers are right; only outcomes show that."
)


def describe_history(history: History, name: str = "", findings: tuple[Finding, ...] = ()) -> Report:
    stream, dates = (
        history.stream,
        [one for one in (history.stream.dates[0], history.stream.dates[-1]) if one],
    )
    blocks: list[Block] = [
        _state(history),
        KeyFigures(_key_figures(history)),
        _control_chart(history),
        _evidence_chart(history),
        *_running_coverage(history),
        *notices_of(findings),
        _deliveries(history),
        *_log(history),
        Paragraph(_HOW, "note"),
    ]
    facts = (
        name,
        f"model {history.model_id}, made on {history.population}",
        counted(len(stream), "sample"),
        " to ".join(dict.fromkeys(dates)),
    )
    section = Section("monitor", "Quality control", tuple(blocks), (_samples(history),))
    return Report(
        f"Monitoring the model of “{history.spec.outcome}”", " · ".join(filter(None, facts)), (section,)
    )


def coverage_so_far(history: History, rows: Ints | None = None) -> Share:
    rows = np.arange(len(history.stream)) if rows is None else rows
    rows = rows[history.answers.known[rows]]
    patients = np.unique(history.stream.patients[rows], return_inverse=True)[1]
    return patient_share(history.answers.covered[rows], patients)


def _state(history: History) -> Notice:
    stream, against = history.stream, standing(history, len(history.stream))
    if (alarm := history.alarm) and against and against.finding:
        text = (
            f"{against.text} That was sample {alarm.at + 1:,}, and the drift seems to have begun near "
            f"“{stream.samples[alarm.onset]}”, sample {alarm.onset + 1:,}. Answers are not guaranteed. "
            f"{against.finding.remedy}"
        )
        return Notice("error", "Alarm", text)
    since = counted(len(stream) - history.start, "sample")
    since += " since the cause was recorded" if history.causes else ""
    if against:
        return Notice("info", "No alarm, but a doubt", against.text)
    if len(stream) - history.start < _RECENT:
        return Notice(
            "info", "No alarm yet", f"It has seen {since}, and a drift takes about {_RECENT} to show."
        )
    return Notice("good", "No alarm", f"No drift has shown in {since}.")


def _key_figures(history: History) -> tuple[KeyFigure, ...]:
    stream, coverage = history.stream, coverage_so_far(history)
    highest = max(track.evidence[-1:].max(initial=0) for track in tracks(history, *periods(history)[-1]))
    deliveries = counted(len(set(stream.deliveries)), "delivery", "deliveries")
    by_chance = f"about {history.withholding_rate * len(stream):,.0f} expected by chance"
    note = interval_words(coverage) if coverage.samples else "no outcomes yet"
    return (
        KeyFigure("Answered", len(stream), "count", f"in {deliveries}"),
        KeyFigure("Evidence of a drift", highest, "number", f"the alarm is at {ALARM_AT}", 2),
        KeyFigure("Withheld", int(stream.withheld.sum()), "count", by_chance),
        KeyFigure(f"Coverage, set to {percent(history.spec.confidence)}", coverage.value, "share", note),
    )


def _sequence_axis(history: History) -> Axis:
    size = len(history.stream)
    return Axis("Sample, in order", "count", (0.5 - 0.01 * size, 0.5 + 1.01 * max(size, 5)))


def _events(history: History) -> list[Layer]:
    return [
        *(Rule(one.at + 1, "wrong", "" if at else "Alarm", "solid") for at, one in enumerate(history.alarms)),
        *(
            Rule(one.after + 0.5, "text", "" if at else "Cause recorded", "dotted")
            for at, one in enumerate(history.causes)
        ),
    ]


def _running_mean(values: Floats) -> Floats:
    sums, ends = np.append(0, np.cumsum(values)), np.arange(1, len(values) + 1)
    starts = (ends - _RECENT).clip(0)
    return (sums[ends] - sums[starts]) / (ends - starts)


def _control_chart(history: History) -> Figure:
    from scipy.special import ndtri

    stream, half_step = history.stream, 0.5 / (history.reference_patients + 1)
    x, y = np.arange(1.0, len(stream) + 1), -ndtri(stream.novelty.clip(2 * half_step) - half_step)
    groups = [
        Group("Answered", ~stream.withheld, "muted"),
        Group("Withheld", stream.withheld, "uncertain", "square"),
    ]
    start = min(len(x), _RECENT // 4) - 1
    layers = (
        Rule(0, "muted", "", "dotted", lying=True),
        *point_layers(x, y, groups),
        curve(x[start:], _running_mean(y)[start:], "accent", f"Mean of the last {_RECENT}"),
        *_events(history),
    )
    top = 0.3 - float(ndtri(half_step))
    caption = (
        "Each sample's rank among the patients that the model was made on, as a normal score. Ordinary "
        "samples scatter about 0, and one at the top is more unusual than any of those patients."
    )
    places, up = Places(stream.samples, x, y, selectable=False), Axis("How unusual", limits=(-top, top))
    return Figure("Control chart", _sequence_axis(history), up, layers, caption, wide=True, places=places)


def _evidence_chart(history: History) -> Figure:
    layers: list[Layer] = [Rule(np.log10(ALARM_AT), "wrong", "Limit", lying=True)]
    named: set[str] = set()
    for period in periods(history):
        for track in tracks(history, *period):
            label, (ink, dash) = "" if track.sign in named else track.sign.capitalize(), _LINES[track.sign]
            layers.append(curve(track.rows + 1.0, np.log10(track.evidence).clip(-2, 3), ink, label, dash))
            named.add(track.sign)
    up = Axis(
        "Evidence", limits=(-2.1, 3.1), ticks=tuple((power, f"{10.0**power:,g}") for power in range(-2, 4))
    )
    caption = f"The alarm is raised when a line first reaches {ALARM_AT}."
    layers += [replace(one, label="") for one in _events(history)]
    return Figure("Evidence of a drift", _sequence_axis(history), up, tuple(layers), caption)


def _running_coverage(history: History) -> list[Block]:
    answers, level = history.answers, history.spec.confidence
    if not len(known := np.flatnonzero(answers.known)):
        return [
            Paragraph("No outcome is known yet. Add them as they come back, to see the running coverage.")
        ]
    ends = evenly(len(known), 100)
    shares = [coverage_so_far(history, known[: end + 1]) for end in ends]
    x, (value, low, high) = known[ends] + 1.0, np.array([(one.value, one.low, one.high) for one in shares]).T
    recent = _running_mean(answers.covered[known].astype(float))[_RECENT - 1 :]
    layers: list[Layer] = [
        Band(x, low, high, "accent"),
        Rule(level, "muted", f"Level {percent(level)}", lying=True),
        curve(x, value, "accent", "So far, with 95% CI"),
        *(
            [curve(known[_RECENT - 1 :] + 1.0, recent, 2, f"Last {_RECENT}", "dotted")]
            if len(recent) > 1
            else []
        ),
    ]
    caption = (
        f"Of the {counted(len(known), 'sample')} with a known outcome. A withheld one counts as covered."
    )
    if len(known) < _NOT_COMPLETE * len(history.stream):
        caption += " If outcomes come back for some kinds of patient more than for others, this is biased."
    bottom = min(level - 0.2, value[len(value) // 10 :].min(), recent.min(initial=1)) - 0.03
    return [
        Figure(
            "Running coverage",
            _sequence_axis(history),
            Axis("Coverage", "share", (bottom, 1.02)),
            tuple(layers),
            caption,
        )
    ]


def _deliveries(history: History) -> Table:
    stream, members = history.stream, dict[str, list[int]]()
    for row, name in enumerate(stream.deliveries):
        members.setdefault(name, []).append(row)
    names = list(members)[-_MOST_DELIVERIES:]
    rows = [np.array(members[name]) for name in names]
    shares, dates = [coverage_so_far(history, own) for own in rows], [stream.dates[own[0]] for own in rows]
    states = [dict.fromkeys(stream.status[row] for row in own) for own in rows]
    columns = [
        Column("Delivery", names),
        Column("From", dates) if any(dates) else None,
        Column("Samples", list(map(len, rows)), "count"),
        Column("Withheld", [stream.withheld[own].sum() for own in rows], "count"),
        Column("Outcomes", [one.samples for one in shares], "count"),
        Column("Coverage", [one.value for one in shares], "share"),
        Column(
            "As answered", [", then ".join(_WORDS[one].lower() for one in own).capitalize() for own in states]
        ),
    ]
    note = f"The last {len(names)} of {len(members):,}." if len(members) > len(names) else ""
    return table_from("Deliveries", columns, [note])


def _log(history: History) -> list[Table]:
    stream = history.stream
    events = [
        *(
            (one.at + 1, stream.dates[one.at], f"Alarm, from the {one.sign}, at “{stream.samples[one.at]}”")
            for one in history.alarms
        ),
        *((one.after, one.date, f"Cause recorded: {one.text}") for one in history.causes),
    ]
    rows = [(f"{at:,}", date, text) for at, date, text in sorted(events, key=lambda one: one[0])]
    return (
        [text_table("Alarms and their causes", ("After sample", "Date", "Event"), rows)]
        if history.causes
        else []
    )


def _samples(history: History) -> Table:
    first = max(0, len(history.stream) - _MOST_SAMPLES)
    rows = np.arange(first, len(history.stream))
    stream, answers = history.stream.take(rows), history.answers
    covered = np.where(answers.known, np.where(answers.covered, "Yes", "No"), "")[rows]
    columns = [
        Column("No.", rows + 1, "count"),
        Column("Sample", stream.samples),
        Column("Date", stream.dates) if any(stream.dates) else None,
        Column("Answer", [ANSWERS[kind][0] for kind in answers.kind[rows]]),
        Column("Novelty p", stream.novelty, "p"),
        Column("Covered", covered) if answers.known.any() else None,
        Column("As answered", [_WORDS[one] for one in stream.status]),
    ]
    return table_from("The samples", columns, [f"The last {len(rows)}." if first else ""])
