"""Clinical columns that serve as features."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.data.dataset import Dataset, take
from confomics.findings import Refusal, counted, listing
from confomics.guards.codes import synonyms, unknown_codes
from confomics.outcomes.texts import annotation, distinct_values, numbers, spelling_key, to_number

_MOST_LEVELS = 50
_UNLIKELY = 1e-4


@dataclass(frozen=True)
class Covariate:
    column: str
    levels: tuple[str, ...]  # Empty for a number.
    aliases: tuple[tuple[str, str], ...] = ()  # Other spellings of a level, or of a blank.
    blank_share: float | None = None  # In training; None where that was not recorded.

    @property
    def names(self) -> list[str]:
        return [f"{self.column}: {level}" for level in self.levels] or [self.column]

    def texts(self, dataset: Dataset) -> list[str]:
        usual = {spelling_key(text): meaning for text, meaning in self.aliases}
        return [usual.get(spelling_key(text), text) for text in annotation(dataset, self.column, "clinical")]

    def values(self, dataset: Dataset) -> Floats:
        texts = self.texts(dataset)
        if not self.levels:
            return numbers(texts, dataset.samples, self.column)[:, None]
        keys = np.array([spelling_key(text) for text in texts])[:, None]
        return np.where(keys == "", np.nan, keys == np.array([spelling_key(level) for level in self.levels]))

    def refuse_other_meanings(self, dataset: Dataset, rows: Ints) -> None:
        """A value that the fit never saw, or a blank, would silently count as an average patient's."""
        from scipy.special import bdtrc

        texts = take(tuple(self.texts(dataset)), rows)
        known = {"", *map(spelling_key, self.levels)}
        strange = [text for text in distinct_values(texts) if spelling_key(text) not in known]
        if strange and self.levels:
            raise Refusal(
                "unknown-value",
                f"“{self.column}” holds {listing(strange)}, but the model knows only "
                f"{listing(self.levels, 12)}.",
                "Say which of those each one means, or leave those samples out.",
                ("matched",),
            )
        codes = () if self.levels else unknown_codes(texts)
        blank = [dataset.samples[row] for row, text in zip(rows, texts, strict=True) if text in ("", *codes)]
        usual = 1.0 if self.blank_share is None else self.blank_share
        if codes or (blank and bdtrc(len(blank) - 1, len(rows), usual) < _UNLIKELY):
            raise Refusal(
                "blank-values",
                f"“{self.column}” is unknown for {counted(len(blank), 'sample')}, and the model relies on "
                f"it: {listing(blank)}.",
                "Fill in their values, leave those samples out, or make a model without this column.",
            )


def make_covariate(dataset: Dataset, column: str, labelled: Ints, used: Ints) -> Covariate:
    cells = annotation(dataset, column, "clinical")
    given = [text for text in take(cells, used) if text]
    unknown = unknown_codes(given)
    texts = Counter(text for text in given if text not in unknown)
    numeric = sum(not math.isnan(to_number(text)) for text in texts)
    # Two numbers are codes, which another sheet may choose otherwise: 1 and 2 for 0 and 1.
    if len(distinct_values(texts)) != 2 and (numeric == len(texts) or numeric > max(10, len(texts) / 2)):
        covariate = Covariate(column, (), tuple((code, "") for code in unknown))
    else:
        usual = synonyms(given) | dict.fromkeys(unknown if numeric == len(texts) else (), "")
        levels = distinct_values(filter(None, (usual.get(text, text) for text in given)))
        if len(levels) > _MOST_LEVELS:
            raise Refusal(
                "too-many-levels",
                f"The clinical column “{column}” has {len(levels):,} different values, such as "
                f"{listing(levels, 3)}.",
                f"Use numbers, or columns with at most {_MOST_LEVELS} values.",
            )
        covariate = Covariate(column, tuple(levels), tuple(usual.items()))
    return replace(covariate, blank_share=float(np.isnan(covariate.values(dataset)[labelled, 0]).mean()))
