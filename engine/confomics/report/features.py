"""The Features section: which measurements the model leans on, and how steadily."""

import numpy as np

from confomics.analysis.results import Cohort, FeatureUse, Run
from confomics.arrays import Floats
from confomics.findings import counted
from confomics.report.document import (
    Axis,
    Bars,
    Block,
    Cells,
    Column,
    Figure,
    Layer,
    Paragraph,
    Places,
    Rule,
    Section,
    Table,
    evenly,
    thinning_note,
)
from confomics.report.reading import as_objects, cohort_title, remembered

_DRAWN, _HEAT_COLUMNS = 20, 120
_FEWEST_FOR_HEAT = 5  # Samples.
_MOST_MEDIANS, _MOST_NAMED = 4, 6  # Classes.
_STABLE = 0.8
_HEAT_LIMIT = 2.5  # Standard deviations.


def feature_label(feature: FeatureUse) -> str:
    return f"{feature.symbol} ({feature.name})" if feature.symbol not in ("", feature.name) else feature.name


def centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    """Of each column, leaving out missing values."""
    present = np.ma.masked_invalid(values.astype(float))
    spread = present.std(axis=0).filled(1)
    return present.mean(axis=0).filled(0), np.where(spread > 0, spread, 1)


@remembered
def features_section(run: Run) -> Section:
    shares = np.array([feature.selected_share for feature in run.features], float)
    selected, every = bool(np.isfinite(shares).any()), counted(run.counts.features, "feature")
    if run.plan.features:
        sentence = f"Each fit selects {min(run.plan.features, run.counts.features):,} of the {every} anew."
    else:
        sentence = f"The model draws on all {every}" + (
            ", and each fit selects some to lean on." if selected else "."
        )
    if selected:
        stable = int((shares >= _STABLE).sum())
        at_least = "At least " * (stable == len(shares) < run.counts.features)
        sentence += (
            f" {at_least}{stable:,} {'was' if stable == 1 else 'were'} selected in {_STABLE:.0%} of the "
            "fits or more."
        )
    order = "The most often selected" if selected else "Those that follow the outcome most closely"
    blocks: list[Block] = [
        Paragraph(sentence, "lead"),
        Paragraph(
            f"{order} come first. A useful feature need not be a cause, "
            "and one that was passed over may only resemble another. The confidence level says nothing "
            "about this list."
        ),
    ]
    if run.features and len(run.cohorts[0].samples) >= _FEWEST_FOR_HEAT:
        blocks.append(_heat_map(run, run.cohorts[0]))
    if selected:
        blocks.append(_stability_figure(run.features, shares))
    if run.features:
        blocks.append(_table(run, shares if selected else None))
    return Section("features", "Features", tuple(blocks))


def _stability_figure(features: tuple[FeatureUse, ...], shares: Floats) -> Figure:
    """A few features lie in named rows; many stand side by side, and hovering names them."""
    names, kept = tuple(map(feature_label, features)), np.array([feature.in_model for feature in features])
    many = len(names) > _DRAWN
    at = np.arange(len(names), dtype=float) + many
    layers = (
        Bars(at[kept], np.zeros(kept.sum()), shares[kept], "single", "In the final model", standing=many),
        Bars(at[~kept], np.zeros((~kept).sum()), shares[~kept], "withheld", "Not in it", 0.35, many),
    )
    often = Axis("Share of the fits", "share", (0, 1))
    return Figure(
        "How often each feature was selected",
        Axis("Features, in the order of the table below", "count", (0.3, len(at) + 0.7)) if many else often,
        often if many else Axis(names=names),
        tuple(layer for layer in layers if len(layer.at)),
        "Fits share most of their samples, so they agree with each other more than with a new cohort.",
        wide=True,
        places=Places(names, at, None, selectable=False) if many else None,
        row_height=15,
    )


def _heat_map(run: Run, cohort: Cohort) -> Figure:
    known = bool(np.isfinite(cohort.truth).all())
    plain = cohort.evidence.plain
    outcome = cohort.truth if known else plain.argmax(axis=1) if run.plan.classes else plain
    order = np.argsort(outcome, kind="stable")
    drawn = order[evenly(len(order), _HEAT_COLUMNS)]
    values = cohort.feature_values[:, :_DRAWN]
    centre, spread = centre_and_spread(values)
    shades = ((values[drawn] - centre) / spread).T / _HEAT_LIMIT
    layers: list[Layer] = [Cells(shades, key=(f"−{_HEAT_LIMIT} SD", f"+{_HEAT_LIMIT} SD"))]
    ticks, key = [(len(drawn) * 0.1, "Low"), (len(drawn) * 0.9 - 1, "High")], ""
    if run.plan.classes:
        classes, starts, sizes = np.unique(outcome[drawn].astype(int), return_index=True, return_counts=True)
        names = [run.plan.classes[at] if at >= 0 else "Other" for at in classes]
        if len(names) > _MOST_NAMED:
            key = " Classes: " + "; ".join(f"{at + 1} {name}" for at, name in enumerate(names)) + "."
            names = [str(at + 1) for at in range(len(names))]
        ticks = list(zip((starts + (sizes - 1) / 2).tolist(), names, strict=True))
        layers += [Rule(start - 0.5, "text", dash="solid") for start in starts[1:].tolist()]
    by = ("true " if known else "predicted ") + ("class" if run.plan.classes else "value")
    return Figure(
        "The leading features in each sample",
        Axis(f"{cohort_title(run, cohort)}, by {by}", limits=(-0.5, len(drawn) - 0.5), ticks=tuple(ticks)),
        Axis(names=tuple(map(feature_label, run.features[:_DRAWN]))),
        tuple(layers),
        "Each row is centred and scaled."
        + " These features were picked for following the outcome, so even noise would show a pattern here."
        * (cohort.name == "labelled" and run.kind == "analysis")
        + thinning_note(len(order), _HEAT_COLUMNS)
        + key,
        wide=True,
        places=Places(as_objects(cohort.samples)[drawn], np.arange(len(drawn), dtype=float), None, drawn),
        row_height=14,
    )


def _table(run: Run, shares: Floats | None) -> Table:
    features, groups = run.features, run.plan.classes
    columns = [Column("Feature", [feature.name for feature in features])]
    if any(feature.symbol for feature in features):
        columns.append(Column("Symbol", [feature.symbol for feature in features]))
    if not all(feature.in_model for feature in features):
        columns.append(
            Column("In the final model", ["Yes" if feature.in_model else "No" for feature in features])
        )
    if shares is not None:
        columns.append(Column("Selected in", shares, "share"))
    notes: tuple[str, ...] = ()
    if features[0].quantiles and len(groups) <= _MOST_MEDIANS:
        quantiles = np.array([feature.quantiles for feature in features])
        shown = quantiles[:, :, 2].T if groups else quantiles[:, 0, 1:4].T
        titles = [f"Median, {name}" for name in groups] or ["Lower quartile", "Median", "Upper quartile"]
        columns += [Column(title, values, "number") for title, values in zip(titles, shown, strict=False)]
        notes = ("The values are of the training samples, after the transform.",)
    return Table(f"The {counted(len(features), 'leading feature')}", tuple(columns), notes)
