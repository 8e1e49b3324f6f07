"""The Panel section: what each size gives, the locked list, and its formula."""

import numpy as np

from confomics.findings import counted, listing, percent
from confomics.options import AUTO
from confomics.report.document import (
    Axis,
    Block,
    Column,
    Figure,
    Format,
    Paragraph,
    Points,
    Rule,
    Section,
    Table,
    curve,
    number,
    sentences,
    show,
    table_from,
)
from confomics.report.export.records import Record
from confomics.report.reading import Reading
from confomics.report.sections.features import feature_label
from confomics.results.panel import CHOSEN, REFERENCE, Formula, Member, Panel, SizeCurve
from confomics.results.plan import Plan
from confomics.results.runs import Analysis, Run

_TICKS = (1, 2, 5, 10, 20, 50, 100)
_MOST_PRINTED = 6  # Columns of weights.
_DIGITS = 6
_LONGEST_FORMULA = 25  # Terms, outside the appendix.


def panel_section(reading: Reading) -> Section | None:
    run = reading.original
    if run.panel is None:
        return None
    sizes = _size_blocks(run, run.panel) if isinstance(run, Analysis) else [_lead(run, run.panel)]
    blocks = (*sizes, members_table(run.panel))
    formula = tuple(formula_blocks(run.panel, run.plan, run.spec.confidence))
    if len(run.panel.members) > _LONGEST_FORMULA:
        return Section("panel", "Panel", blocks, formula)
    return Section("panel", "Panel", (*blocks, *formula))


def panel_record(reading: Reading) -> Record:
    if (panel := reading.run.panel) is None:
        return {}
    sizes, formula = panel.curve, panel.formula
    record = {
        "features": [one.name for one in panel.members],
        "symbols": [one.symbol for one in panel.members],
        "references": [one.name for one in panel.members if one.role == REFERENCE],
        "stability": [one.stability for one in panel.members],
        "stand_ins": {one.name: [other.name for other in one.stand_ins] for one in panel.members},
        "recommended": sizes.recommended,
        "curve": [
            {"size": size, **_keyed(one)} for size, one in zip(sizes.sizes, sizes.figures, strict=True)
        ],
        "full_model": _keyed(sizes.full_model),
    }
    if formula:
        weights = dict(zip(formula.terms, formula.weights.tolist(), strict=True))
        record["formula"] = {
            "intercepts": formula.intercepts.tolist(),
            "weights": weights,
            "cuts": formula.cuts,
        }
    return {"panel": record}


def _keyed(figures: dict[str, float]) -> Record:
    return {name.removesuffix(" %").lower().replace(" ", "_"): value for name, value in figures.items()}


def _lead(run: Run, panel: Panel, *more: str) -> Paragraph:
    references = sum(one.role == REFERENCE for one in panel.members)
    among = f", {references} of them for reference" if references else ""
    others = listing(run.spec.covariates) if run.spec.covariates else "no other"
    reads = f"The model reads {counted(len(panel.members), 'feature')}{among}, and {others}."
    return Paragraph(sentences(reads, *more), "lead")


def figure_format(name: str) -> tuple[str, Format]:
    return name.removesuffix(" %"), "share" if name.endswith("%") else "number"


def _size_blocks(run: Analysis, panel: Panel) -> list[Block]:
    sizes, size, level = panel.curve, len(panel.members), run.spec.confidence
    name = next(iter(sizes.full_model))
    (label, form), own = figure_format(name), sizes.figures[sizes.sizes.index(size)][name]
    full = show(sizes.full_model[name], form)
    compared = f"{label} at {percent(level)}: {show(own, form)}, against {full} with every feature."
    advice = (
        "That is the recommended size."
        if sizes.recommended == size
        else f"The recommended size is {sizes.recommended}."
    )
    note = (
        "Every fold selected its own features, so the curves are not flattered. The recommended size is the "
        "smallest that did nearly as well as the best among the patients who fitted the model; those who "
        "calibrate it had no say. Trying several sizes and keeping the best is selection too."
    )
    if run.spec.panel == AUTO:
        note += " For the Summary every fold also chose its own size, so the figures there differ a little."
    return [
        _lead(run, panel, compared, advice),
        *(_size_figure(sizes, one, size) for one in sizes.full_model),
        Paragraph(note, "note"),
    ]


def _size_figure(sizes: SizeCurve, name: str, size: int) -> Figure:
    (label, form), at = figure_format(name), np.log10(sizes.sizes)
    values = np.array([one[name] for one in sizes.figures])
    own = np.array(sizes.sizes) == size
    layers = (
        Rule(sizes.full_model[name], "muted", "Every feature", lying=True),
        Rule(float(np.log10(sizes.recommended)), "muted", "Recommended", "dotted"),
        curve(at, values, "accent"),
        Points(at[own], values[own], "accent", "This panel", size=10),
    )
    across = Axis("Features", ticks=tuple((float(np.log10(tick)), str(tick)) for tick in _TICKS))
    return Figure(f"{label} by the size of the panel", across, Axis(label, form), layers)


def members_table(panel: Panel) -> Table:
    members = panel.members
    stand_ins = list(map(_stand_ins, members))
    return table_from(
        "The locked list",
        [
            Column("Feature", [one.name for one in members]),
            Column("Symbol", [one.symbol for one in members])
            if any(one.symbol not in ("", one.name) for one in members)
            else None,
            Column("Role", [one.role for one in members])
            if any(one.role != CHOSEN for one in members)
            else None,
            Column("Stability", [one.stability for one in members], "share"),
            Column("Could stand in (correlation)", stand_ins) if any(stand_ins) else None,
        ],
        [
            "Stability is the share of the folds that picked it too. An unstable pick is usually one of "
            "several that would do as well.",
            "To use a stand-in, make the panel again with it required and the other barred."
            if any(stand_ins)
            else "",
        ],
    )


def _stand_ins(member: Member) -> str:
    """By symbol, except for probes of one gene."""
    symbols = [member.symbol, *(one.symbol for one in member.stand_ins)]
    return ", ".join(
        f"{one.symbol if one.symbol and symbols.count(one.symbol) == 1 else one.name} "
        f"({number(one.correlation, 2)})"
        for one in member.stand_ins
    )


def formula_blocks(panel: Panel, plan: Plan, level: float) -> list[Block]:
    if (formula := panel.formula) is None:
        return []
    several, symbols = len(formula.intercepts) > 1, {one.name: one.symbol for one in panel.members}
    headings = [f"Weight for {name}" for name in plan.outcome.output_names] if several else ["Weight"]
    weights = np.vstack([formula.intercepts, formula.weights]).T
    columns = [
        Column(
            "Term", ["Intercept", *(feature_label(name, symbols.get(name, "")) for name in formula.terms)]
        ),
        Column("Value, from the measurement x", ["1", *formula.readings]),
        *(
            Column(heading, own, "number", heading in headings[:_MOST_PRINTED], digits=_DIGITS)
            for heading, own in zip(headings, weights, strict=True)
        ),
    ]
    notes = [
        f"A score is the sum of weight times value. {plan.outcome.formula_words}",
        _cut_words(formula, plan, level),
        f"A page has room for {_MOST_PRINTED} of them; the workbook has all."
        if len(headings) > _MOST_PRINTED
        else "",
    ]
    return [table_from("The formula", columns, notes)]


def _cut_words(formula: Formula, plan: Plan, level: float) -> str:
    if not formula.cuts:
        return ""
    up_to, from_on = (show(cut, "number", _DIGITS) for cut in formula.cuts)
    low, high = (plan.classes[at] for at in plan.outcome.by_rising_score)
    return (
        f"At {percent(level)}, “{low}” is ruled out above a score of {up_to}, and “{high}” below {from_on}. "
        "The app also withholds a sample that is unlike the training data, which a spreadsheet cannot."
    )
