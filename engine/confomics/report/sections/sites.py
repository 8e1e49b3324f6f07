"""The Sites section: what each site got when the model was made without it."""

from collections.abc import Sequence

import numpy as np

from confomics.findings import counted, percent
from confomics.report.document import (
    Axis,
    Block,
    Column,
    Figure,
    ForestRow,
    Mark,
    Paragraph,
    Rule,
    Section,
    Table,
    forest_plot,
    matrix_plot,
    sentences,
    share,
    show,
    table_from,
)
from confomics.report.export.records import Record
from confomics.report.groups import SMALL_GROUPS_NOTE
from confomics.report.reading import Reading
from confomics.results.runs import Analysis
from confomics.results.site_figures import SiteFigures, site_figures
from confomics.results.sites import SitesLeftOut, level_for_unseen_site, sites_needed

_MOST_DRAWN = 16
_USUAL, _SHORT = Mark("With 95% CI"), Mark("Short beyond chance", "wrong", "triangle")


def sites_section(reading: Reading) -> Section | None:
    if not (found := _left_out(reading)):
        return None
    sites, figures = found
    table, long = _table(reading, sites, figures), len(figures) > _MOST_DRAWN
    blocks: list[Block] = [
        Paragraph(sites_sentence(reading), "lead"),
        Paragraph(_unseen_site(reading, sites)),
        _forest(reading, sites, figures),
        *_matrix(sites),
        *([] if long else [table]),
        Paragraph(sentences(_influence(sites), _how(reading, sites)), "note"),
    ]
    return Section("sites", "Each site left out", tuple(blocks), (table,) if long else (), tab="Sites")


def sites_sentence(reading: Reading) -> str:
    if not (found := _left_out(reading)):
        return ""
    sites, figures = found
    worst, best = (end(figures, key=lambda one: one.coverage.value) for end in (min, max))
    opening = f"With each “{sites.column}” left out in turn, coverage"
    if worst.coverage.value == best.coverage.value:
        return f"{opening} was {share(best.coverage.value)} in all of them."
    return f"{opening} ran from {worst.coverage.value:.0%} (“{worst.name}”) to {best.coverage.value:.0%}."


def sites_figure(reading: Reading) -> Figure | None:
    """For the Summary, unless that is about new samples."""
    found = _left_out(reading) if reading.leading.cohort.name == "labelled" else None
    return found and _forest(reading, *found, most=8)


def sites_record(reading: Reading) -> Record:
    if not (found := _left_out(reading)):
        return {"sites": []} if isinstance(reading.run, Analysis) else {}
    sites, figures = found
    transfer, names = sites.transfer, sites.names
    return {
        "sites": [
            {
                "name": one.name,
                "patients": one.patients,
                "coverage": one.coverage.value,
                "single": one.single,
                "low": one.coverage.low,
                "high": one.coverage.high,
                "short": one.short,
            }
            for one in figures
        ],
        "across_sites": {
            "column": sites.column,
            "method": sites.method.key,
            "level_supported": level_for_unseen_site(len(names)),
            "calibrated_by_site": sites.method.ranks_sites,
            "predicts_the_site": sites.influence.site_dominates,
            "transfer": transfer
            and {
                "measure": transfer.measure,
                "sites": [names[at] for at in transfer.sites],
                "values": transfer.merits[:-1].tolist(),
            },
        },
    }


def _left_out(reading: Reading) -> tuple[SitesLeftOut, list[SiteFigures]] | None:
    run = reading.run
    if not isinstance(run, Analysis) or run.sites is None:
        return None
    figures = site_figures(run.sites, run.cohorts[0], run.plan.outcome, run.spec, reading.level)
    return (run.sites, figures) if figures else None


def _forest(
    reading: Reading, sites: SitesLeftOut, figures: Sequence[SiteFigures], most: int = _MOST_DRAWN
) -> Figure:
    caption = f"Each “{sites.column}” was answered by a model that never saw it."
    if len(figures) > most:
        caption += f" These are the {most} lowest of {len(figures):,}."
        figures = sorted(figures, key=lambda one: one.coverage.value)[:most]
    rows = [
        ForestRow(
            one.name, one.coverage.value, one.coverage.low, one.coverage.high, _SHORT if one.short else _USUAL
        )
        for one in figures
    ]
    level = reading.views[0].lowest_level
    start = max(0.0, np.floor(10 * np.nanmin([level, *(row.low for row in rows)]) - 0.2) / 10)
    axis = Axis("Coverage", "share", (start - 0.01, 1.01))
    return forest_plot(
        "Each site left out", rows, axis, Rule(level, "muted", f"Level {percent(level)}"), caption
    )


def _matrix(sites: SitesLeftOut) -> list[Figure]:
    if (transfer := sites.transfer) is None:
        return []
    names = tuple(sites.names[at] for at in transfer.sites)
    shades = np.nan_to_num((transfer.merits - transfer.chance) / (1 - transfer.chance)).clip(0, 1)
    texts = [
        [show(value, "number") if value != value else f"{value:.2f}" for value in row]
        for row in transfer.merits
    ]
    caption = (
        f"The plain model's {transfer.measure}, where {transfer.chance:g} is chance. A cell is blank where a "
        "site lacks the outcomes to train or to test."
    )
    across = Axis("Tested at", names=tuple(str(at + 1) for at in range(len(names))))
    down = Axis(
        "Trained at", names=(*(f"{at + 1}  {name}" for at, name in enumerate(names)), "All the others")
    )
    return [matrix_plot("Train here, test there", across, down, shades, texts, caption)]


def _table(reading: Reading, sites: SitesLeftOut, figures: Sequence[SiteFigures]) -> Table:
    pooled = dict(reading.views[0].by_chosen_columns.get(sites.column, []))
    remarks = [f"Short of {percent(reading.views[0].lowest_level)}" if one.short else "" for one in figures]
    among = [pooled[one.name].value if one.name in pooled else np.nan for one in figures]
    columns = [
        Column(sites.column, [one.name for one in figures]),
        Column("Patients", [one.patients for one in figures], "count"),
        Column("Covered when left out", [one.coverage.value for one in figures], "share"),
        Column("95% CI from", [one.coverage.low for one in figures], "share"),
        Column("to", [one.coverage.high for one in figures], "share"),
        None if sites.method.ranks_sites else Column("When pooled", among, "share"),
        *(
            Column(
                name.removesuffix(" %"),
                [one.usefulness[name] for one in figures],
                "share" if name.endswith("%") else "number",
            )
            for name in figures[0].usefulness
        ),
        Column("Remark", remarks) if any(remarks) else None,
    ]
    notes = [SMALL_GROUPS_NOTE if len(figures) < len(sites.names) else ""]
    return table_from("What each site got when it was left out", columns, notes)


def _unseen_site(reading: Reading, sites: SitesLeftOut) -> str:
    count, level = len(sites.names), reading.level
    if sites.method.ranks_sites:
        highest = level_for_unseen_site(int(sites.calibrating[0]) + 1)
        return (
            f"This model is calibrated by site: {sites.calibrating[0]:,} of the {count:,} are ranked as "
            f"patients usually are, which supports up to {percent(highest)} at a site that it never saw. "
            "The level is an average over sites, so one site can fall below it."
        )
    which = ""
    if (rarest := reading.views[0].rarest_by_sites) and rarest[0] < count:
        count, which = rarest[0], f" with “{rarest[1]}”"
    supported = f"For a site that was never seen, {counted(count, 'site')}{which} support at most "
    supported += percent(level_for_unseen_site(count))
    if count < sites_needed(level):
        return (
            f"{supported}; {percent(level)} would take {sites_needed(level):,}. So this model's level is for "
            "this mix of sites only. At a new one, adopt it on local labelled samples."
        )
    return (
        f"{supported}. This model's level is for this mix of sites. To "
        "have it at a new one, with less precise answers, run the analysis with the method “By site”."
    )


def _influence(sites: SitesLeftOut) -> str:
    return (
        f"Of the variance in the model's output, “{sites.column}” alone explains {sites.influence.site:.0%}, "
        f"and the outcome alone {sites.influence.outcome:.0%}."
    )


def _how(reading: Reading, sites: SitesLeftOut) -> str:
    parts, own = len(np.unique(sites.tested.batches)), sites.method is reading.run.plan.method
    return sentences(
        f"The {len(sites.names):,} sites were left out in {parts:,} parts."
        if parts < len(sites.names)
        else "",
        "" if own else "For speed these fits were inductive, so their answers are a little less precise.",
        "No sample was withheld here for being unlike the training data.",
    )
