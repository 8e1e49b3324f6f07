"""The one state of a guarantee, with its checklist, and what outranks every figure."""

from confomics.findings import Finding, percent
from confomics.report.document import Block, Check, Notice, Tone
from confomics.report.kinds import view_of
from confomics.report.kinds.view import View
from confomics.report.reading import Reading
from confomics.results.claims import Claim
from confomics.results.conditions import Conditions, State, Status
from confomics.results.runs import Analysis

NOT_VALIDATED = "Not validated on this cohort"
STATUS_WORDS: dict[Status, str] = {
    "guaranteed": "Guaranteed",
    "untested": "Not yet guaranteed",
    "void": "No guarantee",
}
_TONES: dict[Status, Tone] = {"guaranteed": "good", "untested": "info", "void": "error"}
_STATES: dict[State, tuple[Tone, str]] = {
    "established": ("good", "Established"),
    "vouched": ("good", "Vouched for"),
    "untested": ("info", "Untested"),
    "failed": ("error", "Failed"),
}
_WEAK = "no-better-than-baseline"


def state_notice(claim: Claim, conditions: Conditions, *more: str) -> Notice:
    """Green, neutral or red. It gives the remedy of each failed condition, and then `more`."""
    title, text = STATUS_WORDS[claim.status], claim.text
    for opening in (NOT_VALIDATED, title):
        if text.startswith(f"{opening}. "):
            title, text = opening, text.removeprefix(f"{opening}. ")
    remedies = dict.fromkeys(finding.remedy for finding in told_by_state(claim, conditions))
    checks = tuple(
        Check(*_STATES[condition.state], f"{name}. {condition.text}")
        for name, condition in conditions.checklist
    )
    return Notice(_TONES[claim.status], title, " ".join(filter(None, [text, *remedies, *more])), checks)


def told_by_state(claim: Claim, conditions: Conditions) -> list[Finding]:
    return [finding for finding in conditions.findings if finding.message in claim.text]


def weakness(reading: Reading) -> Finding | None:
    return next((finding for finding in reading.findings if finding.code == _WEAK), None)


def weakness_notices(reading: Reading, remedy: bool = True) -> list[Notice]:
    if not (finding := weakness(reading)):
        return []
    run = reading.run
    weak = run.baseline.verdict == "weak" if isinstance(run, Analysis) else "too weakly" in finding.message
    return [
        Notice(
            "warning",
            "Too weak to use" if weak else "Not shown to be useful",
            str(finding) if remedy else finding.message,
        )
    ]


def level_notices(reading: Reading) -> list[Notice]:
    """Where the levels on show are not those that were chosen before the run."""
    run, now = reading.original, reading.views[0]
    if reading.run is run and reading.level == run.spec.confidence:
        return []
    chosen = view_of(run, run.cohorts[0], run.spec.confidence)
    if chosen.level_words == now.level_words:
        return []
    before = chosen.level_words if chosen.own_levels() else percent(chosen.level)
    text = f"The level chosen before the run was {before}. Report both, if you report this one."
    return [
        Notice("info", "Read at other levels" if now.own_levels() else f"Read at {percent(now.level)}", text)
    ]


def reminders(reading: Reading, view: View) -> list[Block]:
    """Above a cohort's figures, where they could be taken for a guarantee."""
    if reading.claim(view).status == "void":
        return [
            Notice(
                "warning",
                STATUS_WORDS["void"],
                "No guarantee stands behind these figures. The Summary says why.",
            )
        ]
    if reading.claim(reading.leading).status == "void":
        text = (
            f"These figures do not carry over to the {reading.leading.adjective} samples. The Summary says "
            "why."
        )
        return [Notice("warning", "Training samples only", text)]
    return []


def tried_sentence(reading: Reading) -> str:
    run = reading.run
    if not isinstance(run, Analysis):
        return ""
    if run.tried is None:
        return (
            "Other analyses of this outcome and dataset were not counted. If you ran several, report how "
            "many: the best of them looks better than it is."
        )
    if run.tried == 1:
        return "This is the only analysis that was run on this outcome and dataset."
    return (
        f"{run.tried:,} analyses were run on this outcome and dataset. The best of several looks better "
        "than it is, so confirm the one that you choose on new patients."
    )
