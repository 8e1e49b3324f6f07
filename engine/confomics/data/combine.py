"""Several matrices as one: studies are appended, and omics of the same samples become blocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from confomics.arrays import Floats
from confomics.data import limits
from confomics.data.append import append, findings_of, name_of
from confomics.data.block_names import block_names, qualified
from confomics.data.dataset import Block, Columns
from confomics.data.readers import names
from confomics.data.readers.part import Part
from confomics.data.sample_ids import barcode_part, loose, match_ids
from confomics.data.value_kind import value_kind
from confomics.findings import Finding, Refusal, counted, listing
from confomics.progress import Progress

_SAME_PROFILE, _OTHER_PROFILE = 0.8, 0.3  # Rank correlations of the features' means in two files.
_SAME_FEATURES = 0.9
_FEWEST_FOR_A_PROFILE = 20
_OF_A_PATIENT = {
    "label",
    "class",
    "outcome",
    "response",
    "diagnosis",
    "group",
    "condition",
    "sex",
    "gender",
    "age",
}
_WHICH = "Choose whether the files hold more samples, or more features of the same samples."


def combine(parts: list[Part], how: str | None, progress: Progress) -> Part:
    """`how` is "samples" or "features" where the user has said what the further files add."""
    if len(parts) == 1:
        return parts[0]
    limits.check_values(name_of(parts), total := sum(part.values.size for part in parts), held=total)
    if how == "features":
        return _side_by_side(parts, [part.name for part in parts])
    one_assay = all(len(part.samples) == 1 and part.features == parts[0].features for part in parts)
    if how == "samples" or one_assay or not _any_sample_twice(parts):
        return append(parts, progress)
    assays: list[list[Part]] = []
    for part in progress.part(0, 0.5).over(parts):
        if fitting := [assay for assay in assays if _belongs(part, assay)]:
            max(fitting, key=lambda assay: _likeness(part, assay[0])).append(part)
        else:
            assays.append([part])
    blocks = [append(assay, progress.quiet()) for assay in assays]
    if len(blocks) == 1:
        return blocks[0]
    if not all(
        any(_same_samples(block, other) for other in blocks if other is not block) for block in blocks
    ):
        return append(parts, progress.part(0.5, 1))
    for block, other in combinations(blocks, 2):
        _refuse_other_patients(block, other)
    return _side_by_side(blocks, [assay[0].name for assay in assays])


def _keys(part: Part) -> set[str]:
    return {barcode_part(name, 12) or loose(name) for name in part.samples} if part.has_ids else set()


def _any_sample_twice(parts: list[Part]) -> bool:
    keys = [_keys(part) for part in parts]
    return len(set().union(*keys)) < sum(map(len, keys))


def _same_samples(part: Part, other: Part) -> bool:
    ours, theirs = _keys(part), _keys(other)
    return len(ours & theirs) > min(len(ours), len(theirs)) / 4


def _refuse_other_patients(part: Part, other: Part) -> None:
    """Two studies may both call their patients S1, S2..."""
    for title, cells in part.annotations.items():
        if names.key(title) in _OF_A_PATIENT and title in other.annotations:
            theirs = dict(zip(other.samples, other.annotations[title], strict=True))
            ours = zip(part.samples, cells, strict=True)
            if differing := [name for name, cell in ours if cell and theirs.get(name, "") not in ("", cell)]:
                raise Refusal(
                    "samples-or-features",
                    f"“{part.name}” and “{other.name}” have the same sample ids, but another “{title}” for "
                    f"{listing(differing)}. They may be different patients.",
                    _WHICH,
                    ("combine",),
                )


def _shared(part: Part, other: Part) -> list[str]:
    theirs = set(other.features)
    return [feature for feature in part.features if feature in theirs]


def _likeness(part: Part, other: Part) -> tuple[float, bool]:
    return len(_shared(part, other)) / max(len(part.features), len(other.features)), _alike(part, other)


def _belongs(part: Part, assay: list[Part]) -> bool:
    """Whether the part holds more samples of this assay, or the same samples measured again."""
    shared = _shared(part, assay[0])
    if len(shared) < min(len(part.features), len(assay[0].features)) / 2:
        return part.absent == assay[0].absent and part.value_kind == assay[0].value_kind
    twin = next((other for other in assay if _same_samples(part, other)), None)
    return twin is None or _same_assay(part, twin)


def _same_assay(part: Part, other: Part) -> bool:
    """For files that share both their samples' ids and their features' names."""
    share, alike = _likeness(part, other)
    profile = _profile_correlation(part, other)
    if profile >= _SAME_PROFILE or (alike and share >= 0.5):
        return True
    if share >= _SAME_FEATURES and (profile >= _OTHER_PROFILE or _kind(part) == _kind(other)):
        raise Refusal(
            "samples-or-features",
            f"“{other.name}” and “{part.name}” have the same sample ids and feature names, but values on "
            "different scales. They could be two studies, or two omics of the same samples.",
            _WHICH,
            ("combine",),
        )
    return False


def _some_values(part: Part) -> Floats:
    some = part.values[:: len(part.samples) // 50 + 1, :: len(part.features) // 1000 + 1]
    return some[~np.isnan(some)]


def _kind(part: Part) -> tuple[str, bool, bool]:
    values = _some_values(part)
    return (
        value_kind(part.values),
        bool((values == values.round()).all()),
        bool((values < 0).sum() > len(values) / 10),
    )


def _alike(part: Part, other: Part) -> bool:
    """Whether the values are of one kind, with a like spread and level."""
    ours, theirs = _some_values(part), _some_values(other)
    if min(len(ours), len(theirs)) < 100:  # Too few to show a difference.
        return True
    lows, highs = np.array([np.percentile(ours, [5, 95]), np.percentile(theirs, [5, 95])]).T
    overlap = highs.min() - lows.max() >= (highs.max() - lows.min()) / 3
    return bool(overlap) and _kind(part)[1] == _kind(other)[1]


def _profile_correlation(part: Part, other: Part) -> float:
    shared = names.spread(_shared(part, other), 2000)
    if len(shared) < _FEWEST_FOR_A_PROFILE:
        return 0.0
    ranks = []
    for each in (part, other):
        column_of = {feature: at for at, feature in enumerate(each.features)}
        means = np.nan_to_num(each.values[:200, [column_of[feature] for feature in shared]]).mean(axis=0)
        ranks.append(np.searchsorted(np.sort(means), means))
    return float(np.corrcoef(ranks)[0, 1]) if np.ptp(ranks, axis=1).all() else 0.0


def _side_by_side(parts: list[Part], files: Sequence[str]) -> Part:
    samples, places, findings = _aligned(parts)
    labels = block_names(files)
    widths = [len(part.features) for part in parts]
    limits.check_values(name_of(parts), len(samples) * sum(widths), held=len(samples) * sum(widths))
    values, start = np.full((len(samples), sum(widths)), np.nan, np.float32), 0
    for part, rows, width in zip(parts, places, widths, strict=True):
        values[rows, start : start + width] = part.values
        start += width

    counts = Counter(feature for part in parts for feature in part.features)
    features: list[str] = []
    described = [part.feature_annotations for part in parts]
    for part, label in zip(parts, labels, strict=True):
        # Where an unlisted feature is 0, a model must be able to tell which of its features those are.
        collides = part.absent == 0 or any(counts[feature] > 1 for feature in part.features)
        features += [qualified(feature, label) for feature in part.features] if collides else part.features
    about_features = {
        title: tuple(
            cell
            for columns, width in zip(described, widths, strict=True)
            for cell in columns.get(title, [""] * width)
        )
        for title in dict.fromkeys(title for columns in described for title in columns)
    }
    return Part(
        name_of(parts),
        values,
        samples,
        names.made_unique(features)[0],
        _annotations(parts, places, samples),
        about_features,
        [*findings_of(parts), *_block_findings(parts, labels, samples, places), *findings],
        any(part.has_ids for part in parts),
        blocks=tuple(
            Block(label, len(part.features), part.value_kind)
            for part, label in zip(parts, labels, strict=True)
        ),
    )


def _aligned(parts: list[Part]) -> tuple[list[str], list[list[int]], list[Finding]]:
    """All the samples, and the place among them of each part's."""
    samples: list[str] = []
    places, findings = [], []
    for part in parts:
        if repeated := names.made_unique(part.samples)[1]:
            raise Refusal(
                "repeated-id",
                f"“{part.name}” has several samples called {listing(repeated)}, so they cannot be paired "
                "with those of the other files.",
                "Give each sample an id of its own, the same in every file.",
            )
        if not part.has_ids and len(part.samples) != len(parts[0].samples):
            raise Refusal(
                "unmatched-ids",
                f"“{part.name}” has no sample ids, and not as many samples as “{parts[0].name}”.",
                "Give the samples the same ids in every file.",
            )
        rows, how = _one_to_one(part.samples, samples)
        if samples and not rows:
            raise Refusal(
                "unmatched-ids",
                f"The samples of “{part.name}” ({listing(part.samples, 3)}) are not those of "
                f"“{parts[0].name}” ({listing(samples, 3)}).",
                "Give the samples the same ids in every file.",
            )
        if how:
            pairs = [f"{samples[row]} = {part.samples[at]}" for at, row in rows.items()]
            message = f"The samples of “{part.name}” were matched {how}: {listing(pairs)}."
            findings.append(Finding("inexact-ids", "info", message))
        for at, sample in enumerate(part.samples):
            if at not in rows:
                rows[at] = len(samples)
                samples.append(sample)
        places.append([rows[at] for at in range(len(part.samples))])
    return samples, places, findings


def _one_to_one(ids: Sequence[str], samples: Sequence[str]) -> tuple[dict[int, int], str]:
    found, how = match_ids(ids, samples)
    rows = {at: own[0] for at, own in enumerate(found) if own}
    back, how_back = match_ids(samples, ids)  # Either file may have the shorter barcodes.
    claims = Counter(own[0] for own in back if own)
    rows |= {
        own[0]: row for row, own in enumerate(back) if own and claims[own[0]] == 1 and own[0] not in rows
    }
    claims = Counter(rows.values())
    return {
        at: row for at, row in rows.items() if claims[row] == 1 or ids[at] == samples[row]
    }, how or how_back


def _annotations(parts: list[Part], places: list[list[int]], samples: list[str]) -> Columns:
    columns: dict[str, list[str]] = {}
    for part, rows in zip(parts, places, strict=True):
        for title, cells in part.annotations.items():
            known = columns.get(title, [""] * len(samples))
            if any(cell and known[row] not in ("", cell) for row, cell in zip(rows, cells, strict=True)):
                title, known = f"{title} ({part.name})", [""] * len(samples)  # Each assay has its own plates.
            for row, cell in zip(rows, cells, strict=True):
                known[row] = cell or known[row]
            columns[title] = known
    return {title: tuple(cells) for title, cells in columns.items()}


def _block_findings(
    parts: list[Part], labels: list[str], samples: list[str], places: list[list[int]]
) -> Iterator[Finding]:
    sizes = ", ".join(
        f"“{label}” ({counted(len(part.features), 'feature')})"
        for part, label in zip(parts, labels, strict=True)
    )
    yield Finding(
        "blocks",
        "info",
        f"The files hold different omics of the same samples, and were joined by sample id: {sizes}.",
        "If they are different patients who only have the same ids, append them as more samples.",
        ("combine",),
    )
    for label, rows in zip(labels, places, strict=True):
        if absent := [samples[row] for row in sorted(set(range(len(samples))).difference(rows))]:
            message = f"“{label}” was not measured for {counted(len(absent), 'sample')}: {listing(absent)}."
            yield Finding("samples-lack-block", "info", message)
