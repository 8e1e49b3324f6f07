"""Finding which samples come from one patient."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset, take
from confomics.guards.batches import names_a_batch
from confomics.guards.codes import says_unknown
from confomics.guards.columns import (
    as_days,
    as_quantity,
    describing_columns,
    feature_as_text,
    vocabulary,
    words,
)
from confomics.guards.likeness import Likeness

_PERSON = vocabulary(
    "patient patients pat pt subject subj usubjid subjid donor individual indiv participant person volunteer "
    "proband case pid ptid patid patno mrn mouse rat animal line cellline paciente"
)
_NAMING = vocabulary(
    "id ids no nr num number code name identifier barcode uuid unique submitter bcr cell study ch 1 anon"
)
_JOINED = re.compile(r"(?i)(?<=[a-z]{3})(id|no|nr|number|code|name)$")
_ISSUERS = vocabulary("study trial lab laboratory hospital biobank")  # Of a patient's number, or a site.
_TRAITS = vocabulary(
    "age date day days week weeks month months year years time timepoint visit bmi weight height score dose "
    "stage grade tissue type subtype histology diagnosis class group cluster treatment drug sex gender race "
    "ethnicity population well position count"
)
_TCGA = re.compile(r"(TCGA)[\W_](\w\w)[\W_]([^\W_]{4})", re.I)
_SEPARATOR = re.compile(r"[-_.: ]+")
_SUFFIX = re.compile(r"(.*\d)(?:[A-Za-z]+\d*)")
_PREFIX = re.compile(r"[A-Za-z]+(\d+)")
_BARCODE = "patient in the TCGA barcode"
_TWINS = "samples that are nearly alike"
_LARGEST_SHARE = 0.25
_MANY_TWINS = 0.3  # Fewer occur among relatives and cell lines.
_MOST_COMPARED = 4000


@dataclass(frozen=True)
class FoundPatients:
    column: str  # A heading, or the words for a part of the sample id.
    names: tuple[str, ...]  # For each row; blank where the sample stands alone.


def _barcode(sample: str) -> str:
    found = _TCGA.search(sample)
    return "-".join(found.groups()).upper() if found else ""


def _parts(start: int, stop: int | None, sample: str) -> str:
    parts = _SEPARATOR.split(sample)
    return "_".join(parts[start:stop]) or sample


def _captured(pattern: re.Pattern[str], sample: str) -> str:
    found = pattern.fullmatch(sample)
    return found[1] if found else sample


_FROM_THE_ID: dict[str, Callable[[str], str]] = {
    _BARCODE: _barcode,
    "sample id without its last part": partial(_parts, 0, -1),
    "first part of the sample id": partial(_parts, 0, 1),
    "first two parts of the sample id": partial(_parts, 0, 2),
    "sample id without its last letters": partial(_captured, _SUFFIX),
    "sample id without its first part": partial(_parts, 1, None),
    "second part of the sample id": partial(_parts, 1, 2),
    "third part of the sample id": partial(_parts, 2, 3),
    "sample id without its first letters": partial(_captured, _PREFIX),
}


def find_patients(
    dataset: Dataset, ignore: Collection[str], outcomes: Sequence[str] = ()
) -> FoundPatients | None:
    """The column, or the part of the sample ids, that best shows repeated patients."""
    likeness = cache(lambda: Likeness(dataset.values))
    best, found = 0.0, None
    tried = set()
    for column, names, declared in _candidates(dataset, ignore):
        if len(set(map(str.casefold, names))) == len(names):
            continue
        groups = _groups(names)
        sizes = np.bincount(groups[groups >= 0])
        if sizes.max(initial=0) < 2 or (groups.tobytes(), declared) in tried:
            continue
        tried.add((groups.tobytes(), declared))
        coded = all(len(name) == 1 or any(map(str.isdigit, name)) for name in set(names) if name)
        if declared and len(sizes) >= (3 if coded else 5):
            standing = 2.0
        elif not dataset.features:
            continue
        elif _many_and_small(sizes, coded and not names_a_batch(column, ())):
            standing = likeness().within(groups)
        elif coded and not names_a_batch(column, ()) and (parts := _nested(groups, sizes, outcomes)):
            standing = min(likeness().within(part) for part in parts)
        else:
            continue
        # Of a patient and that patient's biopsies, both alike, it is the patient who must not be split.
        standing *= 1 + 0.2 * (1 - len(sizes) / sizes.sum())
        if standing > best:
            best, found = standing, FoundPatients(column, _without_unknown(names))
    return found or _unnamed_repeats(dataset, likeness)


def are_alike(dataset: Dataset, names: Sequence[str]) -> bool:
    """Whether the measurements show that samples of one name belong together."""
    return bool(dataset.features) and Likeness(dataset.values).within(_groups(names)) > 0


def patients_from(dataset: Dataset, column: str) -> tuple[str, ...] | None:
    """The names that `column` gives in this dataset, or None if it has no such column."""
    if column in dataset.annotations:
        return _without_unknown(dataset.annotations[column])
    if column in _FROM_THE_ID:
        return tuple(map(_FROM_THE_ID[column], dataset.samples))
    if column == _TWINS:
        return _twin_names(dataset, lambda: Likeness(dataset.values))
    if column in dataset.features:
        return feature_as_text(dataset, dataset.features.index(column))
    return None


def _candidates(dataset: Dataset, ignore: Collection[str]) -> Iterator[tuple[str, Sequence[str], bool]]:
    """Each with its names, and whether it says of itself that it names patients."""
    for column, cells in describing_columns(dataset, ignore, _PERSON).items():
        heading = words(column) if words(column) & _PERSON else words(_JOINED.sub(r" \1", column))
        if heading & _PERSON and heading <= _PERSON | _NAMING:
            yield column, cells, True
        elif not heading & _TRAITS and _could_be_ids(cells):
            issued = heading & _NAMING - _ISSUERS and heading <= _NAMING | _ISSUERS
            if issued or not names_a_batch(column, cells):
                yield column, cells, False
    in_parts = _SEPARATOR.search("".join(dataset.samples))
    for column, derive in _FROM_THE_ID.items():
        if not in_parts and isinstance(derive, partial) and derive.func is _parts:
            continue
        names = tuple(map(derive, dataset.samples))
        if column == _BARCODE or (not names_a_batch("", names) and _could_be_ids(names)):
            yield column, names, column == _BARCODE


def _can_show_twins(dataset: Dataset) -> bool:
    return 12 <= len(dataset.samples) <= _MOST_COMPARED and len(dataset.features) >= 30


def _twin_names(dataset: Dataset, likeness: Callable[[], Likeness]) -> tuple[str, ...]:
    if not _can_show_twins(dataset):
        return ("",) * len(dataset.samples)
    twins = likeness().twins()
    named = {first: min(take(dataset.samples, np.flatnonzero(twins == first))) for first in _repeated(twins)}
    return tuple(named.get(first, "") for first in twins.tolist())


def _repeated(groups: Ints) -> list[int]:
    return np.flatnonzero(np.bincount(groups) > 1).tolist()


def _unnamed_repeats(dataset: Dataset, likeness: Callable[[], Likeness]) -> FoundPatients | None:
    """Repeats that only the measurements show, unless they are what a slide or a day has in common."""
    if not _can_show_twins(dataset) or likeness().share_with_twins() < _MANY_TWINS / 2:
        return None
    names = _twin_names(dataset, likeness)
    rows, count = np.flatnonzero(names), len(set(names) - {""})
    if count < 6 or len(rows) < _MANY_TWINS * len(names):
        return None
    for column, cells in dataset.annotations.items():
        batches = take(cells, rows)
        same = len(set(zip(take(names, rows), batches, strict=True))) == count == len(set(batches))
        if same and (names_a_batch(column, cells) or as_days(cells) is not None):
            return None
    return FoundPatients(_TWINS, names)


def _could_be_ids(cells: Sequence[str]) -> bool:
    numbers = as_quantity(cells)
    if numbers is None:
        return as_days(cells) is None
    return not (np.abs(numbers - numbers.round()) > 0).any()


def _without_unknown(names: Sequence[str]) -> tuple[str, ...]:
    unknown = {name for name, count in Counter(names).items() if count > 1 and says_unknown(name)}
    return tuple("" if name in unknown else name for name in names)


def _groups(names: Sequence[str]) -> Ints:
    """Numbered in natural order, so that 9 lies beside 10; -1 for a blank."""
    keys = [name.casefold() for name in _without_unknown(names)]
    ordered = sorted(set(keys) - {""}, key=lambda key: (len(key), key))
    number = {key: place for place, key in enumerate(ordered)}
    return np.array([number.get(key, -1) for key in keys], np.int64)


def _nested(groups: Ints, sizes: Ints, outcomes: Sequence[str]) -> list[Ints]:
    """The groups of each outcome, if a few of about one size have an outcome each, as eight mice would.

    A site has patients of every outcome, and the subtypes of a disease differ in size.
    """
    pairs = {(group, outcome) for group, outcome in zip(groups.tolist(), outcomes, strict=False) if outcome}
    counts = Counter(outcome for _, outcome in pairs)
    if len(dict(pairs)) < len(pairs) or min(counts.values(), default=0) < 3 or sizes.max() > 2 * sizes.min():
        return []
    return [np.where(np.array(outcomes) == outcome, groups, -1) for outcome in counts]


def _many_and_small(sizes: Ints, coded: bool) -> bool:
    """Words in a few groups are more likely tissues or diagnoses than surnames."""
    typical = float(np.square(sizes).sum() / sizes.sum())
    many = len(sizes) >= (max(6, typical) if coded else max(10, 4 * typical))
    return many and sizes.max() <= _LARGEST_SHARE * sizes.sum()
