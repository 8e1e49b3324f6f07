"""Several omics: how each was treated, and what it adds to the others."""

from confomics.findings import listing
from confomics.models.transforms import TRANSFORMS
from confomics.report.document import Paragraph, Section, sentences, table_of
from confomics.report.export.records import Record
from confomics.report.reading import Reading
from confomics.report.sections.worth import ADDED_VALUE, contest_blocks, contest_record
from confomics.results.blocks import ALL_BLOCKS, alone
from confomics.results.runs import Analysis
from confomics.results.worth import Contest, Gain

_IMPROVES, _ONLY_KNOWS = "Yes", "Not shown, but it knows more"
_WEIGHT = (
    "Weight is the block's share of the model's squared slopes. A block can have weight and add nothing, if "
    "the others hold the same information. Every model is judged on all patients, with or without its blocks."
)


def blocks_section(reading: Reading) -> Section | None:
    run = reading.run
    if not isinstance(run, Analysis) or not (worth := run.blocks):
        return None
    contest, treatments = worth.contest, run.plan.treatments
    verdicts = list(map(_adds, contest.gains)) if contest else ["Not tested"] * len(treatments)
    rows = [
        (one.block.name, one.block.width, patients, TRANSFORMS[one.transform], weight, verdict)
        for one, patients, weight, verdict in zip(
            treatments, worth.patients, worth.weights, verdicts, strict=True
        )
    ]
    table = table_of(
        "The omics",
        [
            ("Block", "text"),
            ("Features", "count"),
            ("Patients", "count"),
            ("Transform", "text"),
            ("Weight", "share"),
            ("Improves the model", "text"),
        ],
        rows,
        [
            _WEIGHT,
            "The clinical columns are in every model, and hold the rest of the weight."
            if run.spec.covariates
            else "",
        ],
    )
    if not contest:
        return Section("blocks", "Each omics", (table,), tab=ADDED_VALUE)
    figure, *details = contest_blocks(contest)
    lead = Paragraph(_verdict(contest, [one.block.name for one in treatments]), "lead")
    return Section("blocks", "Each omics", (lead, table, figure), tuple(details), ADDED_VALUE)


def blocks_record(reading: Reading) -> Record:
    run = reading.run
    if not isinstance(run, Analysis) or not (worth := run.blocks):
        return {}
    each = [
        {
            "name": one.block.name,
            "features": one.block.width,
            "patients": patients,
            "transform": one.transform,
            "weight": weight,
        }
        for one, patients, weight in zip(run.plan.treatments, worth.patients, worth.weights, strict=True)
    ]
    return {"blocks": each, "block_comparison": worth.contest and contest_record(worth.contest)}


def _verdict(contest: Contest, names: list[str]) -> str:
    merits = {one.name: one.merit.value for one in contest.contenders}
    best = max(names, key=lambda name: merits[alone(name)])
    improving, knowing = (
        [name for name, gain in zip(names, contest.gains, strict=True) if _adds(gain) == verdict]
        for verdict in (_IMPROVES, _ONLY_KNOWS)
    )
    return sentences(
        f"The model is worse without {'any one of ' if len(improving) > 1 else ''}{listing(improving)}."
        if improving
        else "No block is shown to improve on the others.",
        f"{listing(knowing)} {'knows' if len(knowing) == 1 else 'each know'} something that the others do "
        "not, but a gain from it is not shown."
        if knowing
        else "",
        f"{contest.measure}: {merits[ALL_BLOCKS]:.3f} with all of them, and {merits[alone(best)]:.3f} with "
        f"the best alone, “{best}”.",
    )


def _adds(gain: Gain) -> str:
    """Knowing more shows with fewer patients than a better model does, and must not pass for one."""
    return _IMPROVES if gain.verdict == "better" else _ONLY_KNOWS if gain.adds else "Not shown"
