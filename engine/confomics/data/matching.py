"""Finding a model's features in another dataset, which may name them otherwise."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from confomics.arrays import Bools, Ints, Matrix
from confomics.data.block_names import Named, paired_blocks
from confomics.data.dataset import Dataset
from confomics.data.genes.ids import genes_of, symbols_for_symbols, without_version
from confomics.data.repeats import without_rank
from confomics.findings import Finding, counted, listing

_BY_BLOCK = "in their block"
_BY_VERSION = "without the Ensembl version"
_BY_SPELLING = "as R spells them"
_BY_SYMBOL = "by another symbol of the gene"
_BY_GENE = "by their gene"
_AS_ADOPTED = "as when the model was adopted"
_NOT_AS_ADOPTED = "otherwise than when the model was adopted"

Sources = tuple[tuple[str, ...], ...]  # For each feature, a site's names for it; none where it is the same.


@dataclass(frozen=True, eq=False)
class Matching:
    """Positions and masks run over the model's features."""

    features: Sequence[str]
    dataset: Dataset
    exact: Ints  # The dataset's column of the same name, or -1.
    others: dict[int, list[int]] = field(default_factory=dict)  # The columns that were found another way.
    ways: dict[int, str] = field(default_factory=dict)

    @property
    def renamed(self) -> Bools:
        renamed = np.zeros(len(self.exact), bool)
        renamed[list(self.others)] = True
        return renamed

    @property
    def found(self) -> Bools:
        return (self.exact >= 0) | self.renamed

    @property
    def other_platform(self) -> bool:
        """Whether features were matched by their gene, and so may have been measured in another way."""
        return bool({_BY_GENE, _NOT_AS_ADOPTED} & set(self.ways.values()))

    def sources(self, at: int) -> list[str]:
        """The dataset's names for one of the model's features."""
        if self.exact[at] >= 0:
            return [self.features[at]]
        return [self.dataset.features[column] for column in self.others.get(at, ())]

    def values(self, wanted: Ints) -> Matrix:
        """NaN where not found. Several probes of a gene give the mean of those that a sample has."""
        source, columns, several = self.dataset.values, self.exact[wanted], {}
        for place in np.flatnonzero(self.renamed[wanted]).tolist():
            found = self.others[int(wanted[place])]
            columns[place] = found[0]
            if len(found) > 1:
                several[place] = found
        if not several and np.array_equal(columns, np.arange(source.shape[1])):
            return source
        values = source.take(columns, axis=1)
        values[:, columns < 0] = np.nan
        for place, found in several.items():
            probes = source[:, found].astype(np.float64)
            with np.errstate(invalid="ignore"):
                values[:, place] = np.nansum(probes, axis=1) / np.count_nonzero(~np.isnan(probes), axis=1)
        return values

    @property
    def findings(self) -> tuple[Finding, ...]:
        if not self.others:
            return ()
        counts = {"by name": int((self.exact >= 0).sum()), **Counter(self.ways.values())}
        ways = ", ".join(f"{count:,} {way}" for way, count in counts.items() if count)
        pairs = [f"{self.features[at]} = {self.sources(at)[0]}" for at in self.others]
        message = (
            f"“{self.dataset.name}” has {self.found.sum():,} of the {len(self.features):,} features: {ways}. "
            f"Matched under another name: {listing(pairs, 4)}."
        )
        if combined := sum(len(found) > 1 for found in self.others.values()):
            message += (
                f" For {counted(combined, 'feature')} it measures the gene several times, and each sample "
                "gets the mean of its own values."
            )
        return (Finding("features-matched", "info", message),)


def match_features(
    features: Sequence[str], symbols: Sequence[str], dataset: Dataset, sources: Sources = ()
) -> Matching:
    """`symbols` has one for each feature, or is empty. Each feature of the dataset serves in one way only."""
    if sources:
        return _as_adopted(features, symbols, dataset, sources)
    if tuple(features) == dataset.features:
        return Matching(features, dataset, np.arange(len(features)))
    column_of = {name: at for at, name in enumerate(dataset.features)}
    exact = np.array([column_of.get(name, -1) for name in features], np.intp)
    doubtful = {name for name, repeat in numbered_repeats(features).items() if repeat not in column_of}
    matching = Matching(features, dataset, exact)
    if np.count_nonzero(exact >= 0) < min(len(features), len(column_of)):
        for wanted, offered in paired_blocks(features, dataset):
            _Search(matching, symbols, wanted, offered).run()
    for at in (at for at, name in enumerate(features) if name in doubtful) if doubtful else ():
        exact[at] = -1
    return matching


def numbered_repeats(features: Sequence[str]) -> dict[str, str]:
    """Names such as `A` and `A (2)`, which only their order told apart, each with the second of them."""
    seconds = [name for name in features if name.endswith(" (2)")]
    known = set(features) if seconds else ()
    return {one: name for name in seconds if name[:-4] in known for one in (name[:-4], name)}


def _as_adopted(
    features: Sequence[str], symbols: Sequence[str], dataset: Dataset, sources: Sources
) -> Matching:
    """The guarantee was earned on the site's own probes, so those are read again, and no others."""
    column_of = {name: at for at, name in enumerate(dataset.features)}
    others = {
        at: [column_of[name] for name in names]
        for at, names in enumerate(sources)
        if names and all(name in column_of for name in names)
    }
    if others:
        pairs = zip(features, sources, strict=True)
        exact = np.array([-1 if names else column_of.get(name, -1) for name, names in pairs], np.intp)
        return Matching(features, dataset, exact, others, dict.fromkeys(others, _AS_ADOPTED))
    matching = match_features(features, symbols, dataset)
    for at in np.flatnonzero(matching.found).tolist():
        if sources[at]:
            matching.others.setdefault(at, [int(matching.exact[at])])
            matching.ways[at], matching.exact[at] = _NOT_AS_ADOPTED, -1
    return matching


class _Search:
    """For the features of one block that have no namesake, from the surest way to the least sure."""

    def __init__(self, matching: Matching, symbols: Sequence[str], wanted: Named, offered: Named) -> None:
        self.matching, self.symbols, self.wanted, self.offered = matching, symbols, wanted, offered
        columns = matching.exact.tolist()
        taken = set(columns)
        self.lacking = {at: name for at, name in wanted.items() if columns[at] < 0}
        self.free = {column: name for column, name in offered.items() if column not in taken}

    def run(self) -> None:
        self._pair(_BY_BLOCK, _spelled(self.lacking, str), _spelled(self.free, str))
        self._pair(_BY_VERSION, _spelled(self.lacking, without_version), _spelled(self.free, without_version))
        self._pair(
            _BY_SPELLING, _spelled(self.lacking, _as_in_r), _spelled(self.free, _as_in_r), _is_respelled
        )
        if not self.lacking or not self.free:
            return
        # On the same platform, a missing probe must not be filled with another probe of its gene.
        if len(self.wanted) - len(self.lacking) >= min(len(self.wanted), len(self.offered)) / 2:
            self._pair(_BY_SYMBOL, _by_symbol(self.wanted), _by_symbol(self.offered))
        else:
            self._pair_by_gene()

    def _pair(
        self,
        way: str,
        ours: dict[str, list[int]],
        theirs: dict[str, list[int]],
        fits: Callable[[str, str], bool] = lambda name, other: True,
    ) -> None:
        """One to one: a spelling that two features share, on either side, matches nothing."""
        for key, (at, *rivals) in ours.items():
            columns = theirs.get(key, [])
            alone = not rivals and len(columns) == 1 and at in self.lacking and columns[0] in self.free
            if alone and fits(self.lacking[at], self.free[columns[0]]):
                self._record(at, columns, way)
                del self.free[columns[0]]

    def _pair_by_gene(self) -> None:
        dataset = self.matching.dataset
        owners = np.repeat(np.arange(len(dataset.blocks)), [block.width for block in dataset.blocks])
        theirs: dict[str, list[int]] = defaultdict(list)
        for column, gene in _genes(self.offered, dataset.symbols):
            if column in self.free:
                theirs[gene].append(column)
        for at, gene in _genes(self.wanted, self.symbols):
            columns = theirs.get(gene)
            if columns and at in self.lacking and (not dataset.blocks or np.ptp(owners[columns]) == 0):
                self._record(at, sorted(columns, key=self.free.__getitem__), _BY_GENE)

    def _record(self, at: int, columns: list[int], way: str) -> None:
        self.matching.others[at], self.matching.ways[at] = columns, way
        del self.lacking[at]


def _genes(features: Named, symbols: Sequence[str]) -> Iterator[tuple[int, str]]:
    names = [without_rank(name) for name in features.values()]
    genes = genes_of(names, [symbols[at] for at in features] if symbols else ())
    return ((at, gene) for at, gene in zip(features, genes, strict=True) if gene)


def _spelled(features: Named, spell: Callable[[str], str]) -> dict[str, list[int]]:
    return _by_key(features, list(map(spell, features.values())))


def _by_symbol(features: Named) -> dict[str, list[int]]:
    return _by_key(features, symbols_for_symbols(list(features.values())))


def _by_key(features: Named, keys: Sequence[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = defaultdict(list)
    for at, key in zip(features, keys, strict=True):
        if key:
            positions[key].append(at)
    return positions


def _as_in_r(name: str) -> str:
    """As make.names() writes it."""
    return re.sub(r"[^\w.]", ".", name if name[:1].isalpha() or name[:1] == "." else f"X{name}")


def _is_respelled(name: str, other: str) -> bool:
    """R loses the signs that tell `CD4+` from `CD4-`, and `X1` is also its name for a column without one."""
    doubtful = any("+" in each or each.endswith("-") or each.isdecimal() for each in (name, other))
    return not doubtful and _as_in_r(name) in (name, other)
