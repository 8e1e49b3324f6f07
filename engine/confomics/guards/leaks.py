"""Columns among the features that are no measurement, and nearly give the outcome away."""

import re
from collections import Counter

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data.dataset import Dataset, take
from confomics.data.genes.table import symbol_by
from confomics.guards.association import ranked, share_explained, stretches, unit_columns
from confomics.guards.columns import edge_columns, evenly, vocabulary, whole_numbered, words
from confomics.models.targets import Target
from confomics.parallel import blocks

_AFTERWARDS = vocabulary(
    "risk probability prediction predicted pred outcome response responder survival followup follow event "
    "death dead died vital relapse recurrence progression censored os pfs dfs rfs"
)
_CLERICAL = _AFTERWARDS | vocabulary(
    "score prob label class target diagnosis dx status stage grade severity days months years weeks time "
    "date id number nr index accession barcode code order batch plate run visit age dose treatment therapy "
    "arm cohort group cluster subtype patient sample case"
)
_JOINED = re.compile(r"score|risk|surviv|followup|days|months|status|outcome|label|number|diagnos|prognos")
_GENE_PART = re.compile(r"(?<![A-Za-z])(?:[A-Z]+|[A-Z][a-z])\d[A-Za-z\d]*")  # ID1 and Nr4a3 are genes.
_ACCESSION = re.compile(r"\d{3}|^[^a-z]*$|^.{41}")
_NEARLY = 0.7  # For two classes, an area under the ROC curve of 0.85.
_SMALL_WORDS = vocabulary("to of at from since last up")
_SCREENED_VALUES = 20_000_000
_SHORTLIST = 60
_RARE = 0.05


def leaked_features(dataset: Dataset, rows: Ints, target: Target) -> Ints:
    """The columns that nearly give the outcome, and differ from the other features in two ways or more."""
    if len(dataset.features) < 3 or len(rows) < 8:
        return np.zeros(0, np.int64)
    edges = edge_columns(len(dataset.features))
    suspects = np.union1d(edges, _strongest(dataset.values, rows, target))
    values = dataset.values[np.ix_(rows, suspects)].astype(np.float64)
    usual = _Usual(dataset, rows)
    leaks = [
        column
        for column, cells in zip(suspects.tolist(), values.T, strict=True)
        if _copies_a_number(cells, target)
        or (
            usual.differences(column, cells) >= 2
            and _gives_the_outcome(dataset.features[column], cells, target)
        )
    ]
    return np.array(leaks if len(leaks) < len(dataset.features) else [], np.int64)


def _strongest(values: Matrix, rows: Ints, target: Target) -> Ints:
    """No column can be skipped, so a wide matrix is screened on fewer samples, of every outcome."""
    strata = np.unique(target.strata, return_inverse=True)[1]
    order = np.argsort(strata, kind="stable")
    # Evenly by outcome as well as by sample, or a rare class would be missed.
    weights = np.cumsum(1 / np.bincount(strata)[strata[order]] / (strata.max() + 1) + 1 / len(rows))
    count = int(np.clip(_SCREENED_VALUES // values.shape[1], 40, 160))
    some = order[np.unique(np.searchsorted(weights, np.linspace(0, 2, count + 2)[1:-1]))]
    aims = ranked(target.aims[some]).T.astype(np.float32)
    strengths = []
    for span in blocks(values.shape[1], 4000):
        block = values[rows[some], span]
        # Days to death are missing for the living.
        block = np.where(np.isnan(block), np.fmin.reduce(block, axis=0) - 1, block)
        strengths.append(np.abs(aims @ unit_columns(block - block[0])).max(axis=0))
    return np.argsort(-np.concatenate(strengths))[:_SHORTLIST]


def _copies_a_number(cells: Floats, target: Target) -> bool:
    """In any units. No measurement puts the patients in exactly the outcome's order."""
    aims = target.aims[:, 0]
    if abs(np.corrcoef(aims.argsort().argsort(), np.nan_to_num(cells).argsort().argsort())[0, 1]) < 0.99:
        return False
    return len(np.unique(aims)) >= 20 and abs(np.prod(ranked(np.c_[aims, cells]), axis=1).sum()) > 0.9995


def _gives_the_outcome(name: str, cells: Floats, target: Target) -> bool:
    """Of what is known only after the outcome, any clear link is too much."""
    nearly = _NEARLY if _AFTERWARDS.isdisjoint(_clerical_words(name)) else 0
    aims, count = ranked(target.aims), len(cells)
    # Against the best that a column can do, which is low where a class is rare.
    ceilings = np.abs(np.sort(aims, axis=0).T @ ranked(np.arange(count, dtype=np.float64)[:, None])[:, 0])
    for known in (cells, np.where(np.isnan(cells), np.inf, cells)):
        correlations = np.abs(aims.T @ ranked(known[:, None])[:, 0])
        if ((correlations >= nearly * ceilings) & (correlations > min(0.8, 3.3 / count**0.5))).any():
            return True
    # A lab number may run in blocks of cases and blocks of controls.
    return bool(share_explained(target.aims, stretches(np.nan_to_num(cells, nan=-np.inf)), 0.5, 0.002))


class _Usual:
    """What this matrix's features are like, from an even sample of them."""

    def __init__(self, dataset: Dataset, rows: Ints) -> None:
        self._names = dataset.features
        columns = evenly(len(self._names), 1000)
        names = take(self._names, columns)
        self._few = max(1, _RARE * len(columns))
        self._shapes = Counter(map(_shape, names))
        self._alike = sum(size for _, size in self._shapes.most_common(5)) >= 0.8 * len(names)
        self._words = Counter(word for name in names for word in words(name))
        self._all_clerical = np.mean([bool(_clerical_words(name)) for name in names]) > 0.5
        self._prose = np.mean([_is_phrase(name) for name in names]) > 0.2
        self._rows = evenly(len(rows), 100)
        values = dataset.values[np.ix_(rows[self._rows], columns)].astype(np.float64)
        self._kinds = Counter(whole_numbered(values).tolist())
        low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        varied, steps = low < high, np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0) > 0, axis=0)
        self._codes = sum(map(_is_a_code, values[:, varied & (steps < 4)].T[:200]))
        self._middles, self._widths = np.sort((low + high)[varied] / 2), np.sort((high - low)[varied])

    def differences(self, column: int, cells: Floats) -> int:
        """A heading from a sample sheet counts twice. Place counts only beside an unusual name."""
        too_large_for_decimals = bool((np.abs(cells) > 2**20).any())
        whole = bool(whole_numbered(cells[:, None])[0])
        other_kind = self._kinds[whole] <= self._few and not too_large_for_decimals
        count = other_kind + self._is_off_scale(cells[self._rows])
        if _is_a_counter(cells) or (_is_a_code(cells) and self._codes <= min(3, self._few)):
            count += 2 * _names_no_gene(self._names[column])
        if self._is_clerical(self._names[column]):
            return count + 2
        if not self._is_unusual(self._names[column]):
            return count
        before, after = self._names[:column][::-1], self._names[column + 1 :]
        return count + 1 + any(all(map(self._is_pasted, beyond)) for beyond in (before, after))

    def _is_pasted(self, name: str) -> bool:
        return self._is_clerical(name) or self._shapes[_shape(name)] <= self._few

    def _is_unusual(self, name: str) -> bool:
        """Words, among names of a few other shapes."""
        rare = self._alike and self._shapes[_shape(name)] <= self._few
        return rare and not _ACCESSION.search(name) and name.upper() not in symbol_by("symbol")

    def _is_clerical(self, name: str) -> bool:
        """Not by a word that the measurements share, nor by one in a protein's or pathway's name."""
        own = [word for word in _clerical_words(name) if self._words[word] <= max(3, 4 * self._few)]
        enough = len(words(name) - _SMALL_WORDS) / 2 if self._prose and _is_phrase(name) else 0
        return len(own) > enough and not self._all_clerical

    def _is_off_scale(self, cells: Floats) -> bool:
        if len(self._widths) < 5 or np.isnan(cells).all():
            return False
        low, high, skip = np.nanmin(cells), np.nanmax(cells), max(1, len(self._widths) // 50)
        narrow, wide = self._widths[skip], self._widths[-1 - skip]
        lowest, highest = self._middles[skip] - wide, self._middles[-1 - skip] + wide
        return not (narrow / 3 <= high - low <= 4 * wide and lowest <= (low + high) / 2 <= highest)


def _is_a_code(cells: Floats) -> bool:
    """A few values, of which none is rare."""
    values, sizes = np.unique(cells[~np.isnan(cells)], return_counts=True)
    return bool(1 < len(values) <= 4 and sizes.min() >= 0.2 * len(cells))


def _is_a_counter(cells: Floats) -> bool:
    steps = np.diff(np.sort(cells))
    return bool(len(steps) >= 20 and steps.min() > 0 and np.mean(steps == 1) > 0.9)


def _names_no_gene(name: str) -> bool:
    """`IDH1_mutated` is a marker, however it is coded."""
    return not any(len(part) > 2 and part in symbol_by("symbol") for part in re.split(r"[\W_]", name))


def _clerical_words(name: str) -> list[str]:
    return [word for word in words(_GENE_PART.sub("", name)) if word in _CLERICAL or _JOINED.search(word)]


def _is_phrase(name: str) -> bool:
    return bool(re.search(r" |[A-Za-z]{2}[_.]+[A-Za-z]{2}", name))


def _shape(name: str) -> str:
    """`ENSG0001.4` and `ENSG0002.11` have one shape, and `risk_score` another."""
    for letters, mark in (("[a-z]+", "a"), ("[A-Z]+", "A"), (r"\d+", "0")):
        name = re.sub(letters, mark, name)
    return name[:6]
