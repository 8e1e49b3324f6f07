"""Sites and batches, and whether the outcome goes with one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.data.dataset import Columns, Dataset, take
from confomics.findings import Finding
from confomics.guards.association import share_explained, stretches
from confomics.guards.codes import says_unknown, unknown_codes
from confomics.guards.columns import as_days, as_quantity, describing_columns, vocabulary, words
from confomics.models.targets import ClassTarget, NumberTarget, Target

_PLACES = vocabulary(
    "site siteid centre center hospital clinic institution institute lab laboratory biobank zentrum tss "
    "facility standort city provider supplier vendor"
)
_COLLECTIONS = vocabulary("study studyid cohort dataset series gse trial country")
_RUNS = vocabulary(
    "batch plate run slide chip array sentrix beadchip flowcell lane plex lot kit reagent instrument machine "
    "scanner sequencer platform operator technician file filename rack gel pool experiment "
    "hyb hybridization hybridisation prep extraction processing shipment box freezer session analyst tmt "
    "cartridge spectrometer platte lauf charge messtag lote lotto placa"
)
_SEQUENCE = vocabulary("date datum dt day year order injection run scan scanned acquired acquisition")
_HANDLING = vocabulary(
    "scan scanned run injection acquisition acquired extraction processing processed hybridization "
    "hybridisation hyb sequencing prep assay measurement collection sampling analysis"
)
_CLINICAL = vocabulary(
    "tumour tumor primary metastasis metastatic met biopsy body anatomic anatomical tissue organ lesion "
    "disease infection resection relapse recurrence progression death birth dob diagnosis dx onset surgery "
    "follow followup last discharge response treatment therapy group arm condition status type stage "
    "grade score result value level count size cgh germinal yield protocol"
)
_JOINED = re.compile(r"batch|plate(?!let)|flow.?cell|sentrix|(?:scan|run)(?:date|day|id|order)|source.site")
_LABELLED = re.compile(r"(?:batch|plate|run|slide|chip|lane|lot|site|cent(?:er|re)|plex)[\W_]*(?:\d+|[a-z])")
_UNAFFECTED = re.compile(r"control|ctrl|healthy|normal|\bcases?\b|\bhc\b", re.I)
_DATE_IN_THE_ID = "the date in the sample id"
_IN_THE_ID = {
    "the plate in the TCGA barcode": re.compile(r"TCGA\W\w\w\W\w{4}\W\w{3}\W\w{3}\W(\w{4})", re.I),
    "the slide in the sample id": re.compile(r"(\d{10,12})_R\d\dC\d\d"),
    "the batch in the sample id": re.compile(r"(?<![a-z])((?:plate|batch|run|slide)[-_ ]?\d+)", re.I),
    "the plate before the well in the sample id": re.compile(r"\b(P\d\d?)[-_.][A-H](?:0\d|1[0-2])$"),
    "the lane in the sample id": re.compile(r"_(L00\d)(?!\d)"),
    _DATE_IN_THE_ID: re.compile(r"(?<![^\W_])(20[0-3]\d-?(?:0[1-9]|1[0-2])-?[0-3]\d)(?!\d)"),
}
_NAMES = _PLACES | _COLLECTIONS | _RUNS
_CONFOUNDED = 0.3  # As when four in five cases are on one plate, and four in five controls on another.
_BY_CHANCE = 0.003
_SMALLEST_SITE = 5
_MOST_SITES = 50
_MOST_CODES = 10


def find_site(dataset: Dataset, rows: Ints, ignore: Collection[str]) -> str | None:
    """A column of a few sites, studies or batches, each of which could be left out in turn."""
    standings = {}
    for name, cells in _batch_columns(dataset, ignore).items():
        sizes = Counter(cell for cell in take(cells, rows) if cell)
        large = [size for size in sizes.values() if size >= _SMALLEST_SITE]
        if len(large) > 1 and len(sizes) <= _MOST_SITES and sum(large) >= 0.7 * len(rows):
            heading = words(name)
            standings[name] = (
                bool(heading & _PLACES),
                bool(heading & _COLLECTIONS - {"country"}),
                "file" not in heading,
                -len(sizes),
            )
    return max(standings, key=standings.__getitem__, default=None)


def confounded(
    dataset: Dataset, rows: Ints, target: Target, ignore: Collection[str], site: str | None = None
) -> list[Finding]:
    """One finding, for the batch that tells most of the outcome. `site` is a batch whatever its name."""
    shares: dict[str, float] = {}
    for name, batches, ordered in _batchings(dataset, ignore, site):
        known = _one_per_patient_and_batch(batches[rows], target)
        if len(known) >= max(2, len(rows) // 10):
            values = batches[rows][known]
            groups = stretches(values) if ordered else values.astype(np.int64)
            share = share_explained(target.aims[known], groups, _CONFOUNDED, _BY_CHANCE)
            shares[name] = max(share, shares.get(name, 0.0))
    if not any(shares.values()):
        return []
    name = max(shares, key=shares.__getitem__)
    return [
        Finding(
            "confounded",
            "warning",
            f"The outcome goes with {name if name in _IN_THE_ID else f'“{name}”'}, which alone accounts for "
            f"{shares[name]:.0%} of its variation. "
            "A model cannot tell such a batch from the biology, and may fail on any other batch.",
            "Measure patients of every outcome side by side, or keep to the batches that have them. Only if "
            "it had no effect on how the samples were handled, say that it is not a batch.",
            ("not_batches",),
            (name,),
        )
    ]


def confounded_column(dataset: Dataset, column: str) -> list[Finding]:
    """As `confounded`, for a column that may become the outcome."""
    cells = dataset.annotations[column]
    unknown = {"", *unknown_codes(cells)}
    rows = np.flatnonzero([cell not in unknown for cell in cells])
    values, labels = np.unique(take(cells, rows), return_inverse=True)
    numbers = as_quantity(take(cells, rows)) if len(values) > _MOST_CODES else None
    if len(values) < 2 or (numbers is None and len(values) > _MOST_SITES) or names_a_batch(column, cells):
        return []
    target = ClassTarget(labels, len(values)) if numbers is None else NumberTarget(numbers)
    return confounded(dataset, rows, target, [column])


def batch_names(dataset: Dataset) -> set[str]:
    """All that a finding could name as a batch."""
    return {*describing_columns(dataset, (), _NAMES | _SEQUENCE), *_IN_THE_ID}


def names_a_batch(heading: str, cells: Sequence[str]) -> bool:
    if _JOINED.search(heading.casefold()):
        return True
    if words(heading) & _NAMES and not words(heading) & _CLINICAL:
        return True
    return any(cells) and all(_LABELLED.fullmatch(cell.casefold()) for cell in cells if cell)


def _batch_columns(dataset: Dataset, ignore: Collection[str]) -> Columns:
    return {
        name: cells
        for name, cells in describing_columns(dataset, ignore, _NAMES).items()
        if names_a_batch(name, cells) and not _restates(name, cells, dataset, ignore)
    }


def _restates(name: str, cells: Sequence[str], dataset: Dataset, roles: Collection[str]) -> bool:
    """Whether a `cohort` or `study` merely names the diagnoses."""
    if not words(name) & _COLLECTIONS or words(name) & (_RUNS | _PLACES):
        return False
    own = {cell.casefold() for cell in cells if cell[:1].isalpha() and len(cell) > 1}
    taken = {cell.casefold() for role in roles for cell in set(dataset.annotations.get(role, ()))}
    return bool(own & taken) or any(map(_UNAFFECTED.search, own))


def _batchings(
    dataset: Dataset, ignore: Collection[str], site: str | None
) -> Iterator[tuple[str, Floats, bool]]:
    """A name, each sample's batch or NaN, and whether neighbouring batches belong together."""
    columns = _batch_columns(dataset, ignore)
    if site in dataset.annotations and site not in ignore:
        columns[site] = dataset.annotations[site]
    for name, cells in columns.items():
        yield name, _numbered(cells), False
    for name, cells in describing_columns(dataset, ignore, _NAMES | _SEQUENCE).items():
        if (times := _times_of_handling(name, cells)) is not None:
            yield name, times, False
            yield name, times, True
    for name, pattern in _IN_THE_ID.items():
        if name not in ignore:
            parts = [found[1] if (found := pattern.search(sample)) else "" for sample in dataset.samples]
            yield name, _numbered(parts), False
            if name == _DATE_IN_THE_ID:
                yield name, _numbered(parts), True


def _times_of_handling(name: str, cells: Sequence[str]) -> Floats | None:
    """When each sample was handled, if the column says so. A date in the illness is no such time."""
    heading = words(name)
    handled = bool(heading & _HANDLING or _JOINED.search(name.casefold()))
    if heading & _CLINICAL and not handled:
        return None
    if (days := as_days(cells)) is not None:
        return days
    numbered = (
        heading & {"date", "datum"}
        or heading == {"year"}
        or (handled and heading & _SEQUENCE)
        or _JOINED.search(name.lower())
    )
    if not numbered or heading & {"score", "result", "value"}:
        return None
    times = as_quantity(["" if says_unknown(cell) else cell for cell in cells])
    if times is None:
        times = _numbered(cells)
    return np.where(np.isfinite(times), np.unique(times, return_inverse=True)[1], np.nan)


def _numbered(cells: Sequence[str]) -> Floats:
    names = sorted(cell for cell in set(cells) if cell and not says_unknown(cell))
    number = {cell: place for place, cell in enumerate(names)}
    return np.array([number.get(cell, np.nan) for cell in cells], np.float64)


def _one_per_patient_and_batch(batches: Floats, target: Target) -> Ints:
    """A patient's repeats share a slide and an outcome without the one causing the other."""
    known = np.flatnonzero(~np.isnan(batches))
    if target.patients is None:
        return known
    return known[np.unique(np.c_[target.patients, batches, target.aims][known], axis=0, return_index=True)[1]]
