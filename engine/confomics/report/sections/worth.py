"""What the omics add to the clinical columns, and what more patients would add."""

from dataclasses import asdict, replace
from typing import cast

import numpy as np

from confomics.findings import listing
from confomics.report.document import (
    Axis,
    Band,
    Block,
    Figure,
    ForestRow,
    Format,
    Paragraph,
    Points,
    Rule,
    Section,
    Table,
    curve,
    forest_plot,
    p_phrase,
    sentences,
    table_of,
)
from confomics.report.export.records import Record
from confomics.report.reading import Reading
from confomics.results.runs import Analysis
from confomics.results.worth import Contest, Estimate, Gain

ADDED_VALUE = "Added value"
_WITH_THEM = {"better": "better", "not shown": "not shown to be better", "worse": "worse"}
_FLATTERED = "A condition of the guarantee has failed, which may flatter this too."
_OF_MORE_PATIENTS = {
    "better": "The model was still improving, so more patients would probably help",
    "not shown": "It is not shown that more patients would help",
    "worse": "The model did better with fewer patients, so more are unlikely to help",
}


def worth_sentences(reading: Reading) -> list[Block]:
    """The verdicts of both sections, for the Summary."""
    sections = filter(None, (added_value_section(reading), learning_curve_section(reading)))
    return [replace(cast(Paragraph, section.blocks[0]), style="body") for section in sections]


def added_value_section(reading: Reading) -> Section | None:
    run = reading.run
    if not isinstance(run, Analysis) or not (contest := run.added_value):
        return None
    added, gain = "your model's scores" if run.spec.own_scores else "the omics", contest.gains[0]
    says = f"{added} say something about the outcome beyond {listing(run.spec.covariates)}"
    says = says[0].upper() + says[1:] if gain.adds else f"It is not shown that {says}"
    yet = "Yet with" if gain.adds != (gain.verdict == "better") else "With"
    words = sentences(
        f"{says} ({p_phrase(gain.knows_more)}).",
        f"{yet} them the model is {_WITH_THEM[gain.verdict]}: {gain_words(contest, gain)}.",
        _FLATTERED if run.cohorts[0].conditions.status == "void" else "",
    )
    figure, gains, models = contest_blocks(contest)
    return Section("added_value", ADDED_VALUE, (Paragraph(words, "lead"), figure, gains), (models,))


def learning_curve_section(reading: Reading) -> Section | None:
    run = reading.run
    if not isinstance(run, Analysis) or not (contest := run.learning_curve):
        return None
    sizes = {one.name: one.patients for one in contest.contenders}
    words = "The cohort is too small to fit half of it."
    for gain in contest.gains:
        span = f"from {sizes[gain.over]:,} to {sizes[gain.of]:,} patients in a fit"
        words = f"{_OF_MORE_PATIENTS[gain.verdict]}: {span}, {gain_words(contest, gain)}."
    patients = np.array(list(sizes.values()), float)
    value, low, high = np.array(
        [[one.merit.value, one.merit.low, one.merit.high] for one in contest.contenders]
    ).T
    figure = Figure(
        "Learning curve",
        Axis("Patients in a fit", "count", (0, 1.05 * patients[-1])),
        Axis(contest.measure),
        (
            Band(patients, low, high, "accent", "95% interval"),
            Rule(contest.chance, "muted", "Chance", lying=True),
            curve(patients, value, "accent"),
            Points(patients, value, "accent"),
        ),
        f"The same {contest.folds} folds of patients were answered by models that saw fewer of the others.",
        wide=True,
    )
    rows = [(one.patients, *_figures(one.merit)) for one in contest.contenders]
    table = table_of("Learning curve", [("Patients in a fit", "count"), *_header(contest)], rows)
    return Section(
        "learning_curve", "More patients", (Paragraph(words, "lead"), figure), (table,), "Performance"
    )


def contest_blocks(contest: Contest) -> tuple[Figure, Table, Table]:
    """The models drawn, the gains, and the models in figures."""
    rows = [ForestRow(one.name, one.merit.value, one.merit.low, one.merit.high) for one in contest.contenders]
    caption = (
        f"Each model was fitted and tested on the same {contest.folds} folds of patients. Lines are 95% "
        "intervals."
    )
    chance = Rule(contest.chance, "muted", "Chance")
    figure = forest_plot(f"{contest.measure} of each model", rows, Axis(contest.measure), chance, caption)
    models = [(one.name, *_figures(one.merit)) for one in contest.contenders]
    return figure, _gains(contest), table_of("Each model", [("Model", "text"), *_header(contest)], models)


def gain_words(contest: Contest, gain: Gain) -> str:
    merits = {one.name: one.merit.value for one in contest.contenders}
    _, interval = _figures(gain.difference)
    return (
        f"the {contest.measure} goes from {_decimals(merits[gain.over])} to {_decimals(merits[gain.of])} "
        f"(95% interval of the change {interval})"
    )


def worth_record(reading: Reading) -> Record:
    run = reading.run
    if not isinstance(run, Analysis):
        return {}
    contests = {"added_value": run.added_value, "learning_curve": run.learning_curve}
    return {key: contest_record(contest) for key, contest in contests.items() if contest}


def contest_record(contest: Contest) -> Record:
    return {
        "measure": contest.measure,
        "models": [
            {"name": one.name, "patients": one.patients, "columns": one.columns, **asdict(one.merit)}
            for one in contest.contenders
        ],
        "gains": [
            {
                "of": one.of,
                "over": one.over,
                **asdict(one.difference),
                "p_value": one.p_value,
                "knows_more": one.knows_more,
            }
            for one in contest.gains
        ],
    }


def _gains(contest: Contest) -> Table:
    rows = [
        (
            one.of,
            one.over,
            f"{_decimals(one.difference.value)} ({_figures(one.difference)[1]})",
            one.p_value,
            one.knows_more,
        )
        for one in contest.gains
    ]
    header: list[tuple[str, Format]] = [
        ("Model", "text"),
        ("Against", "text"),
        (f"Gain in {contest.measure} (95% interval)", "text"),
        ("p, of the gain", "p"),
        ("p, knows more", "p"),
    ]
    notes = [
        "“Knows more” asks whether the model predicts what the other "
        "leaves unexplained, which shows with fewer patients (Shah and Peters, Annals of Statistics, 2020).",
        "Tests and intervals count patients, and allow for the folds' shared training data. Patients are "
        "compared within their fold, so a figure can differ a little from those under Performance.",
    ]
    return table_of("Models compared", header, rows, notes)


def _header(contest: Contest) -> list[tuple[str, Format]]:
    return [(contest.measure, "number"), ("95% interval", "text")]


def _figures(estimate: Estimate) -> tuple[float, str]:
    return round(estimate.value, 3), f"{_decimals(estimate.low)} to {_decimals(estimate.high)}"


def _decimals(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")
