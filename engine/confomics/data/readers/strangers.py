"""Rows or columns among the samples that are no samples: statistics, counters, blanks and pools.

A name alone may mislead, and so may odd values, which a failed sample also has. Unless the name is
unmistakable, it takes two signs.
"""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from confomics.arrays import Floats
from confomics.data.readers import names, words
from confomics.data.readers.part import Part
from confomics.data.readers.set_aside import drop_samples
from confomics.findings import Finding, listing

_CONTROL = re.compile(
    r"(?:pooled|h2o|water|empty)[\W_]*\d*(?:\.\w{1,5})?"
    r"|(?:.*[\W_])?(?:(?:solvent|process|extraction|reagent|field)?blank|(?:[tp]|pooled)?qc(?:pool)?|ntc)"
    r"(?![a-z])(?![\W_]*(?:pass|fail|ok|warn)).*",
    re.IGNORECASE,
)
_FEATURES_SEEN, _FEWEST_FEATURES, _SAMPLES_SEEN, _MOST_DOUBTED = 600, 30, 24, 1_000
_FEATURES_SUMMED, _MOST_SUMMED = 80, 60
_CONTROLS, _UNLIKE = "are named as blanks or controls", "are unlike the samples in name and in values"
_MEANS = {"mean", "avg", "average"}
_EDGE, _MOST_RARE = 3, 12
_FAR = 10  # Times larger or smaller than any other sample.


def set_strangers_aside(part: Part, in_columns: bool, spared: Collection[str]) -> None:
    """`spared` are samples whatever they look like: those of a sheet, and the user's choice."""
    samples = part.samples
    controls = [at for at, name in enumerate(samples) if _CONTROL.fullmatch(name) and name not in spared]
    found = dict.fromkeys(controls if len(controls) < len(samples) / 2 else (), _CONTROLS)
    found |= _unlike(part, in_columns, spared, set(found))
    if not found or len(found) == len(samples):
        return
    for reason in dict.fromkeys(found.values()):
        which = [samples[at] for at in found if found[at] == reason]
        part.findings.append(
            Finding(
                "not-samples",
                "warning" if reason in (_CONTROLS, _UNLIKE) else "info",
                f"In “{part.name}”, these are no samples, since they {reason}: {listing(which, 12)}.",
                "If one is a sample, list it in the sample sheet or mark it as values.",
                ("measurements",),
            )
        )
    drop_samples(part, found)


def _unlike(part: Part, in_columns: bool, spared: Collection[str], gone: set[int]) -> dict[int, str]:
    samples = part.samples
    digits = [any(map(str.isdigit, re.sub(r"(?i)log(?:2|10)", "", name))) for name in samples]
    described = _described(samples, digits)
    worded = _with_words(samples, words.STATISTICS) - set(described)
    usual = [at for at in range(len(samples)) if at not in described and at not in gone]
    if not usual:
        return {}
    odd_names = _unnumbered(digits, usual)
    rare = _rarely_named(samples, digits, usual)
    doubted = [
        at for at in sorted({*described, *odd_names, *rare, *worded} - gone) if samples[at] not in spared
    ]
    if not doubted:
        return {}
    seen = part.values[:, :: len(part.features) // _FEATURES_SEEN + 1].astype(np.float64)
    few = seen[:, :: seen.shape[1] // _FEATURES_SUMMED + 1]
    core = [at for at in usual if at not in odd_names]
    core = (
        typical if len(typical := [at for at in core if at not in rare and at not in worded]) >= 3 else core
    )
    found, look_of = {}, cache(lambda at: _look(seen[at]))
    for place, at in enumerate(doubted[:_MOST_DOUBTED]):
        others = [other for other in core if other != at]
        # SEM is also a cell line, so a short word must stand apart from the samples.
        apart = at in odd_names or not usual[0] < at < usual[-1]
        plainly = at in described and not digits[at] and (described[at] > 3 or apart)
        if plainly or (at in described and not words.TESTS.isdisjoint(words.words_of(samples[at]))):
            found[at] = "are named as statistics or descriptions"
        elif in_columns and at in odd_names and np.isnan(part.values[at]).all():
            found[at] = "are empty, and named unlike the samples"
        elif in_columns and len(part.features) > 5 and (np.diff(part.values[at]) == 1).all():
            found[at] = "only count the rows"
        elif (
            place < _MOST_SUMMED
            and len(others) >= 3
            and (_sums_up(few[at], few[others]) or (at in described and _made_of(seen[at], seen[others])))
        ):
            found[at] = "sum up the others"
        elif len(others) >= 2 and (in_columns or at in described):
            some = map(look_of, others[:: len(others) // _SAMPLES_SEEN + 1])
            signs = _value_signs(look_of(at), list(filter(None, some)))
            if signs and signs + (at in described or at in odd_names) >= 2:
                found[at] = _UNLIKE
    return found


def _rarely_named(samples: Sequence[str], digits: Sequence[bool], usual: Sequence[int]) -> set[int]:
    """Names of a form of their own: at either end, and anywhere if most samples have one form."""
    forms = [names.pattern(samples[at]) for at in usual]
    counts = Counter(forms)
    few = {form for form, count in counts.items() if count <= max(1, len(usual) / 20)}
    if max(counts.values()) <= len(usual) / 2 or sum(counts[form] for form in few) > _MOST_RARE:
        few = set()
    ends = {*usual[:_EDGE], *usual[-_EDGE:]}
    return {
        at
        for at, form in zip(usual, forms, strict=True)
        if form in few or (at in ends and (counts[form] == 1 or not digits[at]))
    }


def _unnumbered(digits: Sequence[bool], usual: Sequence[int]) -> set[int]:
    """Names without a number around those with one, and among them if nearly all have one."""
    numbered = [at for at in usual if digits[at]]
    if len(numbered) < 2:
        return set()
    among = sum(not digits[at] for at in usual if numbered[0] < at < numbered[-1]) <= len(numbered) / 30
    among &= len(numbered) > len(usual) / 2
    return {at for at, has in enumerate(digits) if not has and (among or not numbered[0] < at < numbered[-1])}


def _described(samples: Sequence[str], digits: Sequence[bool]) -> dict[int, int]:
    """Names with a word such as `mean` that the samples do not share, and the length of that word."""
    each = [set(words.words_of(name)) for name in samples]
    numbered = Counter(word for own, has_digit in zip(each, digits, strict=True) if has_digit for word in own)
    everywhere = Counter(word for own in each for word in own)
    telling = {
        word
        for word in everywhere.keys() & (words.STATISTICS | set(words.MEASURES))
        if len(word) > 2
        and (numbered[word] < 3 or word in words.TESTS or word in _MEANS)
        and everywhere[word] <= len(samples) / 2
    }
    return {
        at: len(name) if bare else max(map(len, each[at] & telling))
        for at, name in enumerate(samples)
        if (bare := words.only_describes(name)) or each[at] & telling
    }


def _with_words(samples: Sequence[str], telling: frozenset[str]) -> set[int]:
    """`Peptides (run 2)` may be a statistic and `5 min` a sample, so only the values can tell."""
    found = {at for at, name in enumerate(samples) if not telling.isdisjoint(words.words_of(name))}
    return found if len(samples) - len(found) >= 3 else set()


def _sums_up(values: Floats, others: Floats) -> bool:
    with warnings.catch_warnings(action="ignore"):  # Of features without a value.
        varied = ~np.isnan(values) & (np.nanstd(others, axis=0) > 0)
        if np.count_nonzero(varied) < 10:
            return False
        values, others = values[varied], others[:, varied]
        summaries = (np.nanmean(others, axis=0), np.nansum(others, axis=0), np.nanstd(others, axis=0, ddof=1))
    return any(np.isclose(values, summary, rtol=2e-3, atol=0).mean() > 0.9 for summary in summaries)


def _made_of(values: Floats, others: Floats) -> bool:
    """Whether the values are a mean or a sum of some of the others, such as one group's."""
    whole = ~np.isnan(values) & ~np.isnan(others).any(axis=0) & (np.ptp(others, axis=0) > 0)
    if np.count_nonzero(whole) < 3 * len(others):
        return False
    spread = others[:, whole].std(axis=0)
    target, parts = values[whole] / spread, (others[:, whole] / spread).T
    return bool(np.median(np.abs(target - parts @ np.linalg.lstsq(parts, target)[0])) < 0.02)


@dataclass(frozen=True)
class _Look:
    """One sample's values in brief."""

    whole: bool
    size: float
    ranks: Floats  # Centred and of length 1, so that a product of two is their rank correlation.


def _look(values: Floats) -> _Look | None:
    present = np.abs(values[~np.isnan(values) & (values != 0)])
    if len(values) < _FEWEST_FEATURES or len(present) < 10:
        return None
    filled = np.nan_to_num(values, nan=-np.inf)
    ranks = np.searchsorted(np.sort(filled), filled).astype(np.float64)
    ranks -= ranks.mean()
    return _Look(
        bool((present % 1 == 0).all()), float(np.median(present)), ranks / (np.linalg.norm(ranks) or 1)
    )


def _value_signs(own: _Look | None, others: Sequence[_Look]) -> int:
    """In how many of three ways the values differ: in being whole numbers, in size, and in pattern."""
    if own is None or len(others) < 2:
        return 0
    sizes, ranks = [other.size for other in others], np.array([other.ranks for other in others])
    # Samples on a logarithmic scale agree so closely that a smaller step is far.
    far = 2 if max(sizes) < 1.2 * min(sizes) and len(sizes) > 3 else _FAR
    among = np.median((ranks @ ranks.T)[np.triu_indices(len(others), 1)])
    return (
        int(all(other.whole != own.whole for other in others))
        + int(own.size > far * max(sizes) or own.size < min(sizes) / far)
        + int(among > 0.6 and (ranks @ own.ranks).max() < among / 2)
    )
