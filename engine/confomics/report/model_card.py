"""A locked model's card: what it predicts, for whom, from what, and what it promises. It names no patient."""

import numpy as np

from confomics.findings import counted, listing, percent
from confomics.models.transforms import CENTRED
from confomics.report.document import (
    Block,
    Column,
    KeyFigure,
    KeyFigures,
    Paragraph,
    Report,
    Section,
    Table,
    notices_of,
    sentences,
    table_from,
    text_table,
)
from confomics.report.sections.panel import figure_format, formula_blocks, members_table
from confomics.report.state import state_notice
from confomics.results.claims import model_claim
from confomics.results.formula import panel_of
from confomics.results.model import Model
from confomics.study.encoding import Treatment, spans

_MOST_LISTED = 25
_UNITS = {
    "none": "As in the training file",
    "log": "As in the training file, not logged",
    "log-cpm": "Raw counts, for every feature of the training file",
    "rank": "Any, for every feature of the training file",
}
_TAKEN_AS = {
    "none": "Unchanged",
    "log": "log₂(1 + x)",
    "log-cpm": "log₂(1 + counts per million)",
    "rank": "Ranks within the sample",
}


def describe_model(model: Model) -> Report:
    spec, panel = model.spec, panel_of(model)
    first = (
        Paragraph(_question(model), "lead"),
        state_notice(model_claim(model), model.conditions),
        *_performance(model),
        *notices_of(model.findings),
        _facts(model),
        Paragraph(_what_it_holds(model), "note"),
    )
    listed = [members_table(panel), *formula_blocks(panel, model.plan, spec.confidence)] if panel else []
    inputs = (*_units(model), *listed, *_usual_values(model))
    sections = Section("card", "Card", first), Section("inputs", "What it reads", inputs)
    return Report(f"Model for “{spec.subject}”", f"Model {model.id}", sections)


def _question(model: Model) -> str:
    reads = " and ".join(
        filter(None, [counted(len(model.needed), "feature"), listing(model.spec.covariates)])
    )
    return f"From {reads}, it predicts “{model.spec.subject}”: {model.plan.outcome.question_words}."


def _performance(model: Model) -> list[Block]:
    if (found := model.figures) is None:
        return []
    whom = "local patients" if model.plan.adopted else "patients"
    note = (
        f"At {percent(found.level)}, for {found.patients:,} {whom}, each answered without their own outcome."
    )
    return [KeyFigures(tuple(map(_key_figure, found.values, found.values.values()))), Paragraph(note, "note")]


def _key_figure(name: str, value: float) -> KeyFigure:
    label, form = figure_format(name)
    return KeyFigure(label, value, form)


def _facts(model: Model) -> Table:
    spec, plan, counts = model.spec, model.plan, model.counts
    classes = [f"{name}: {size:,}" for name, size in zip(plan.classes, counts.class_patients, strict=True)]
    rows = [
        ("Population", model.population),
        ("Patients by class", ", ".join(classes)),
        ("Left out", listing(spec.excluded) and f"Patients with the outcome {listing(spec.excluded)}"),
        ("Fitted to", counted(counts.fitting_patients, "patient") if counts.fitting_patients else ""),
        (
            "Calibrated on",
            counted(counts.calibrating_patients, "local patient" if plan.adopted else "patient"),
        ),
        ("Method", plan.method.label),
        ("Learner", plan.learner.label),
        ("Needs in the sheet", listing([*spec.covariates, *filter(None, [spec.group])], 12)),
        ("Lineage", " ← ".join([model.id, *model.lineage]) if model.lineage else "Made from no other model"),
    ]
    return text_table("The model", ["Item", "Value"], [row for row in rows if row[1]])


def _what_it_holds(model: Model) -> str:
    if model.patient_data is None:
        return (
            "This model holds weights, figures for the cohort as a whole and calibration scores, and no "
            "patient's measurements or id. That does not make it anonymous: with a patient's measurements, "
            "one could find their score and its class."
        )
    alone = model.patient_data.alone
    differs = alone and alone.figures is not model.figures
    return sentences(
        "Here the model is kept with its patients' data. An exported file leaves those out.",
        "It is then calibrated anew, and has a card and figures of its own." if differs else "",
    )


def _units(model: Model) -> list[Block]:
    treatments, needed = model.encoding.treatments, model.needed
    rows = [
        (
            one.block.name or "Measurements",
            f"{np.count_nonzero((needed >= span.start) & (needed < span.stop)):,}",
            *_unit(one),
        )
        for one, span in zip(treatments, spans([one.block for one in treatments]), strict=True)
        if one.block.width
    ]
    note = "Values from another platform, or in other units, need the model to be adopted first."
    return (
        [text_table("Units", ["Block", "Features", "To be given as", "Taken as"], rows, [note])]
        if rows
        else []
    )


def _unit(treatment: Treatment) -> tuple[str, str]:
    name = CENTRED.get(treatment.transform, treatment.transform)
    taken = _TAKEN_AS[name] if treatment.floor == 1 else f"log₂(1 + x / {treatment.floor:g})"
    if treatment.transform in CENTRED:
        taken = f"{'x' if name == 'none' else taken}, less the sample's mean over the panel"
    return "Ct values" if treatment.block.value_kind == "ct" else _UNITS[name], taken


def _usual_values(model: Model) -> list[Block]:
    shown = model.feature_use[: None if model.panel else _MOST_LISTED]
    if not shown:
        return []
    groups = model.plan.classes[: len(shown[0].quantiles)] or ("all",)
    medians = [
        Column(
            f"Median, {name}",
            [use.quantiles[at][2] if use.quantiles else np.nan for use in shown],
            "number",
            at < 4,
        )
        for at, name in enumerate(groups)
    ]
    symbols = [use.symbol for use in shown]
    columns = [
        Column("Feature", [use.name for use in shown]),
        Column("Symbol", symbols) if any(symbols) else None,
        Column(
            "Contribution",
            [np.nan if use.contribution is None else use.contribution for use in shown],
            "share",
        ),
        *medians,
    ]
    title = (
        "The features" if len(shown) >= len(model.needed) else f"The {len(shown)} features that matter most"
    )
    return [table_from(title, columns, ["Medians are of the values as the model takes them."])]
