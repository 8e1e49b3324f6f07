"""The Features section: which measurements move the model, which way, and how surely."""

from dataclasses import replace
from typing import Any

import numpy as np

from confomics.findings import counted
from confomics.report.document import (
    Axis,
    Block,
    Box,
    Cells,
    Choices,
    Column,
    Figure,
    Format,
    Group,
    Layer,
    Paragraph,
    Places,
    Rule,
    Section,
    Table,
    Texts,
    box_plot,
    evenly,
    point_layers,
    sentences,
    table_from,
    thinning_note,
)
from confomics.report.evaluation import class_ink
from confomics.report.groups import as_objects
from confomics.report.kinds import view_of
from confomics.report.kinds.view import Effect, View
from confomics.report.reading import Reading
from confomics.report.remembering import remembered
from confomics.results.features import FeatureUse, Volcano
from confomics.results.runs import Analysis, Run

_DRAWN, _LEADING, _HEAT_COLUMNS, _NAMED_IN_VOLCANO = 20, 12, 120, 8
_FEWEST_TO_DRAW = 5  # Samples.
_MOST_MEDIANS, _MOST_NAMED, _MOST_BOXES = 4, 6, 12  # Classes.
_HEAT_LIMIT = 2.5  # Standard deviations.
_DISCOVERY = 0.05
_WIDEST_ON_A_LOG_SCALE = 12  # A standard deviation. Raw intensities have no common scale to draw on.
_SMALLEST_RATE = 1e-100


def feature_label(name: str, symbol: str) -> str:
    return f"{symbol} ({name})" if symbol not in ("", name) else name


def _labels(run: Run) -> list[str]:
    return [feature_label(feature.name, feature.symbol) for feature in run.features]


def features_section(reading: Reading) -> Section | None:
    """Nothing in it depends on the level."""
    fitted = reading.run.features and reading.run.counts.fitting_patients
    return _section(reading.original) if fitted else None


@remembered
def _section(run: Run) -> Section:
    view = view_of(run, run.cohorts[0], run.spec.confidence)
    volcano = run.volcano if isinstance(run, Analysis) else None
    every, kept = counted(run.counts.features, "feature"), min(run.plan.recipe.features, run.counts.features)
    shares = np.array([feature.contribution for feature in run.features[:10]], float)
    lead = sentences(
        ""
        if run.panel
        else f"Each fit selects {kept:,} of the {every} anew."
        if kept
        else f"The model is given all {every}.",
        f"The first {len(shares)} make {shares.sum():.0%} of what moves its score."
        if len(run.features) > 10 and np.isfinite(shares).all()
        else "",
        f"{volcano.discoveries:,} follow the outcome at a false discovery rate of 5%." if volcano else "",
    )
    caution = (
        "A useful feature need not be a cause, and one that was passed over may only resemble another. The "
        "confidence level says nothing about this list."
    )
    blocks: list[Block] = [Paragraph(lead, "lead"), *([_volcano_figure(view, volcano)] if volcano else [])]
    blocks += [*_box_figures(view, volcano), _table(view, _LEADING), Paragraph(caution, "note")]
    details: list[Block] = [_heat_map(view)] if view.size >= _FEWEST_TO_DRAW else []
    details += [_table(view, len(run.features), medians=True)] if len(run.features) > _LEADING else []
    return Section("features", "Features", tuple(blocks), tuple(details), "Panel" if run.panel else "")


def _volcano_figure(view: View, volcano: Volcano) -> Figure:
    run, effect = view.run, view.effect
    names = list(map(feature_label, volcano.names, volcano.symbols))
    x, y = (
        effect.sign * volcano.effects.astype(float),
        -np.log10(volcano.false_discovery.clip(_SMALLEST_RATE).astype(float)),
    )
    across, meaning = "Effect", f"Effect: {effect.name}."
    measured = np.array([not name.startswith(run.spec.covariates) for name in volcano.names])
    if (
        volcano.spreads is not None
        and measured.any()
        and volcano.spreads[measured].max() < _WIDEST_ON_A_LOG_SCALE
    ):
        x = np.where(measured, x * volcano.spreads, np.nan)
        logged = all(one.transform in ("log", "log-cpm") for one in run.plan.treatments)
        across = (
            ("log₂ fold change" if logged else "Difference of the means")
            if effect.is_difference
            else "Effect × the feature's SD"
        )
        meaning = f"Features on the right are higher with {effect.sides[1]}." if effect.sides else meaning
    leading, found = np.isin(names, _labels(run)[:_LEADING]), volcano.false_discovery <= _DISCOVERY
    drawn = np.isfinite(x)
    groups = [
        Group("Others", drawn & ~leading & ~found, "withheld"),
        Group("FDR ≤ 5%", drawn & ~leading & found, 0, "diamond"),
        Group("Leading", drawn & leading, 5, "triangle"),
    ]
    top = [at for at in np.argsort(-y, kind="stable")[:_NAMED_IN_VOLCANO].tolist() if drawn[at]]
    caption = sentences(
        meaning,
        f"Of {volcano.tested:,} features, the strongest and a sample of the rest are drawn."
        if volcano.tested > len(names)
        else "",
    )
    layers: tuple[Layer, ...] = (
        Rule(-np.log10(_DISCOVERY), "muted", lying=True),
        *(
            replace(layer, size=4 if at < 2 else 7)
            for at, group in enumerate(groups)
            for layer in point_layers(x, y, [group], np.arange(len(x)))
        ),
        Texts(x[top], y[top], [_brief(volcano.symbols[at] or volcano.names[at]) for at in top]),
    )
    places = Places(names, x, y, selectable=False)
    return Figure("Volcano plot", Axis(across), Axis("−log₁₀ FDR"), layers, caption, places=places)


def _brief(name: str) -> str:
    """Both ends, since species of one genus begin alike."""
    return name if len(name) <= 16 else f"{name[:8]}…{name[-7:]}"


def _box_figures(view: View, volcano: Volcano | None) -> list[Figure]:
    """What is drawn on request does not refer to the run, which could then never be freed."""
    run, values = view.run, view.cohort.feature_values
    leading = (
        {name: at for at, name in enumerate(_labels(run))} if view.known.sum() >= _FEWEST_TO_DRAW else {}
    )
    trained: dict[str, Any] = {
        feature_label(one.name, one.symbol): one.quantiles for one in run.features if one.quantiles
    }
    if volcano and volcano.quantiles is not None:
        others = zip(map(feature_label, volcano.names, volcano.symbols), volcano.quantiles, strict=True)
        trained |= dict(sorted(others, key=lambda pair: pair[0].casefold()))
    names, whose, outcome = list(leading | trained), view.adjective, run.spec.outcome
    parts = [(name, class_ink(run, at), among) for at, (name, among) in enumerate(view.outcome_parts())]
    groups = [(name, class_ink(run, at)) for at, name in enumerate(run.plan.classes or ["All"])]

    def figure(at: int) -> Figure:
        if own := (name := names[at]) in leading:
            boxes = [Box.of(part, ink, values[among, leading[name]]) for part, ink, among in parts]
        else:
            boxes = [Box(*group, five) for group, five in zip(groups, trained[name], strict=True)]
        caption = (
            f"Of the {whose if own else 'training'} samples, after the transform. Boxes hold the middle "
            "half, and whiskers 90%."
        )
        drawn = box_plot(name, boxes[:_MOST_BOXES], Axis("Value"), caption)
        return replace(drawn, x=replace(drawn.x, title=outcome))

    return [replace(figure(0), choices=Choices(names, figure))] if names else []


def _heat_map(view: View) -> Figure:
    run, cohort = view.run, view.cohort
    outcome, classes = view.outcome_order()
    order = np.argsort(outcome, kind="stable")
    drawn = order[evenly(len(order), _HEAT_COLUMNS)]
    values = np.ma.masked_invalid(cohort.feature_values[:, :_DRAWN].astype(float))
    shades = ((values[drawn] - values.mean(axis=0)) / values.std(axis=0)).filled(np.nan).T / _HEAT_LIMIT
    layers: list[Layer] = [Cells(shades, key=(f"−{_HEAT_LIMIT} SD", f"+{_HEAT_LIMIT} SD"))]
    ticks, key = [(len(drawn) * 0.1, "Low"), (len(drawn) * 0.9 - 1, "High")], ""
    if classes:
        present, starts, sizes = np.unique(outcome[drawn].astype(int), return_index=True, return_counts=True)
        names = [classes[at] if at >= 0 else "Other" for at in present]
        if len(names) > _MOST_NAMED:
            key = "Classes: " + "; ".join(f"{at + 1} {name}" for at, name in enumerate(names)) + "."
            names = [str(at + 1) for at in range(len(names))]
        ticks = list(zip((starts + (sizes - 1) / 2).tolist(), names, strict=True))
        layers += [Rule(start - 0.5, "text", dash="solid") for start in starts[1:].tolist()]
    by = f"{'true' if view.known.all() else 'predicted'} {view.words.truth}"
    picked = "These features were picked for following the outcome, so even noise would show a pattern here."
    return Figure(
        "The leading features in each sample",
        Axis(f"{view.title}, by {by}", limits=(-0.5, len(drawn) - 0.5), ticks=tuple(ticks)),
        Axis(names=tuple(_labels(run)[:_DRAWN])),
        tuple(layers),
        sentences(
            "Each row is centred and scaled.",
            picked if isinstance(run, Analysis) else "",
            thinning_note(len(order), _HEAT_COLUMNS).strip(),
            key,
        ),
        wide=True,
        places=Places(as_objects(cohort.samples)[drawn], np.arange(len(drawn), dtype=float), None, drawn),
        row_height=14,
    )


def _table(view: View, most: int, medians: bool = False) -> Table:
    run, effect = view.run, view.effect
    features, groups = run.features[:most], run.plan.classes

    def column(name: str, field: str, format: Format, sign: int = 1) -> Column | None:
        values = sign * np.array([getattr(feature, field) for feature in features], float)
        return Column(name, values, format, digits=2) if np.isfinite(values).any() else None

    directions = [_direction(feature, effect, groups) for feature in features]
    if selected := column("Selected in", "selected_share", "share"):  # Clinical columns are in every fit.
        clinical = [feature.name.partition(": ")[0] in run.spec.covariates for feature in features]
        selected = replace(selected, values=np.where(clinical, np.nan, np.asarray(selected.values)))
    columns = [
        Column("Feature", [feature.name for feature in features]),
        Column("Symbol", [feature.symbol for feature in features])
        if any(one.symbol for one in features)
        else None,
        column("Contribution", "contribution", "share"),
        column("Effect", "effect", "number", effect.sign),
        Column("Higher with" if effect.sides else "Stands out in", directions) if any(directions) else None,
        column("FDR", "false_discovery", "number"),
        selected,
    ]
    notes = [
        "Contribution is the feature's share of how far the features move the model's score."
        if columns[2]
        else "",
        f"Effect: {effect.name}. FDR is Benjamini and Hochberg's false discovery rate." if columns[3] else "",
        "“Selected in” is the share of the fits that singled it out." if selected else "",
    ]
    if medians and features[0].quantiles and len(groups) <= _MOST_MEDIANS:
        middles = np.array([feature.quantiles for feature in features])[:, :, 2].T
        titles = [f"Median, {name}" for name in groups] or ["Median"]
        columns += [
            Column(title, values, "number", False) for title, values in zip(titles, middles, strict=False)
        ]
    return table_from(f"The {counted(len(features), 'leading feature')}", columns, notes)


def _direction(feature: FeatureUse, effect: Effect, classes: tuple[str, ...]) -> str:
    if effect.sides:
        return effect.sides[effect.sign * feature.effect > 0] if feature.effect else ""
    if not feature.effect or not feature.quantiles:
        return ""
    middles = np.nan_to_num(np.sign(feature.effect) * np.mean(feature.quantiles, axis=1), nan=-np.inf)
    return f"{classes[int(middles.argmax())]}, {'high' if feature.effect > 0 else 'low'}"
