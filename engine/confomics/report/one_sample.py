"""One sample's result. Nothing in it names another sample."""

from dataclasses import replace

from confomics.findings import listing
from confomics.report.chances import chance_blocks
from confomics.report.document import (
    Block,
    KeyFigure,
    KeyFigures,
    Notice,
    Paragraph,
    Report,
    Section,
    notices_of,
    sentences,
)
from confomics.report.kinds.view import View
from confomics.report.picks import pick_blocks
from confomics.report.reading import Reading
from confomics.report.state import level_notices, state_notice, weakness_notices
from confomics.report.why import why_blocks
from confomics.workflows.explain_run import Why

_WITHHELD = "Withheld: this sample is unlike the training data, so nothing is ruled out. It needs an expert."


def describe_sample(reading: Reading, row: int, why: Why | None = None) -> Report:
    """It leaves out most findings and the names of files, which may quote other patients' ids."""
    run = reading.run
    view, at = reading.locate(row)
    claim = reading.claim(view)
    shown = claim.status == "untested" or (claim in reading.claims and claim.guaranteed)
    blocks = [
        *sample_blocks(reading, row, why),
        *([replace(state_notice(claim, view.cohort.conditions), checks=())] if shown else []),
        *level_notices(reading),
        *notices_of([finding for finding in reading.findings if finding.code == "too-few-samples"]),
        Paragraph(
            "Coverage is an average over patients. It is not the chance that this one answer is right. "
            f"Model {run.provenance.model_id}, built on {run.counts.patients:,} patients.",
            "note",
        ),
    ]
    subtitle = f"Outcome: {run.spec.subject} · {run.provenance.created[:10]}"
    return Report(
        f"Sample {view.cohort.samples[at]}",
        subtitle,
        (Section("sample", "", tuple(blocks)),),
        single_page=True,
    )


def sample_blocks(reading: Reading, row: int, why: Why | None = None, narrow: bool = False) -> list[Block]:
    """In a `narrow` column the plots stand one below the other, and the reasons would be out of sight."""
    view, at = reading.locate(row)
    withheld = view.answers.kind[at] == "withheld"
    novelty = KeyFigure("Novelty p", float(view.cohort.novelty[at]), "p", "small if it is unusual")
    (chance, chances), reasons = chance_blocks(view, at), why_blocks(view, at, why)
    return [
        *_void_notices(reading, view),
        *weakness_notices(reading, remedy=False),
        Paragraph(_WITHHELD if withheld else f"{reading.at_level(view)}, {view.sample_sentence(at)}", "lead"),
        *chance,
        *pick_blocks(view, at),
        *([Paragraph(view.truth_sentence(at))] if view.known[at] else []),
        *view.sample_blocks(at),
        *(reasons + chances if narrow else chances + reasons),
        KeyFigures((*view.sample_figures(at), novelty)),
    ]


def _void_notices(reading: Reading, view: View) -> list[Notice]:
    """They name the conditions only, since the reasons may quote other samples."""
    claim, conditions = reading.claim(view), view.cohort.conditions
    if claim.status != "void":
        return []
    failed = [name for name, condition in conditions.checklist if condition.state == "failed"]
    text = sentences(
        "This answer has no guarantee.",
        f"The conditions that failed: {listing(failed, 6)}." if failed else "",
    )
    return [Notice("error", state_notice(claim, conditions).title, text)]
