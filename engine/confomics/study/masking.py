"""Transformed values as they would be, had some features not been measured."""

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.data.dataset import take
from confomics.models.transforms import CENTRED, mid_ranks, transform
from confomics.study.encoding import Encoding, Treatment, spans

_FEWEST_FOR_A_PROFILE = 10


def block_spans(encoding: Encoding) -> list[slice]:
    return spans([one.block for one in encoding.treatments])


def column_symbols(encoding: Encoding) -> tuple[str, ...]:
    """Of the columns that the encoding gives, up to the clinical ones."""
    return take(encoding.symbols, encoding.kept[encoding.kept < len(encoding.symbols)])


def lacking_columns(encoding: Encoding, lacking: Bools) -> Bools:
    """From a mask over the features to one over the columns that the encoding gives."""
    return np.append(lacking, False)[encoding.kept.clip(max=len(lacking))]


def renormalised_blocks(encoding: Encoding, lacking: Bools) -> list[tuple[Treatment, slice]]:
    """Those in which the features that remain change too, since totals or ranks are taken over fewer."""
    pairs = zip(encoding.treatments, block_spans(encoding), strict=True)
    return [
        (one, span)
        for one, span in pairs
        if one.needs_every_feature and 0 < lacking[span].sum() < one.block.width
    ]


def masked(values: Matrix, encoding: Encoding, lacking: Bools) -> Matrix:
    """`values` has every feature, and then the clinical columns."""
    values = values.copy()
    values[:, np.flatnonzero(lacking)] = np.nan
    for treatment, span in renormalised_blocks(encoding, lacking):
        values[:, span] = among_themselves(values[:, span], treatment)
    return values


def among_themselves(values: Matrix, treatment: Treatment) -> Matrix:
    """Transformed again, with totals or ranks over only the features that have a value."""
    if treatment.transform in CENTRED:
        return transform("centred", values, 1)
    amounts = _amounts(values) if treatment.transform == "log-cpm" else values
    return transform(treatment.transform, amounts, treatment.floor).astype(np.float32)


def on_training_scale(values: Matrix, encoding: Encoding, lacking: Bools, usual: Floats) -> Matrix:
    """Undoes what the lack does to a usual patient. `values` and `usual` have the encoding's columns."""
    for treatment, span in renormalised_blocks(encoding, lacking):
        inside = columns_in(encoding, span)
        known = inside[~np.isnan(usual[inside])]
        left = ~lacking[encoding.kept[known]]
        if left.sum() < _FEWEST_FOR_A_PROFILE or treatment.transform in CENTRED:
            continue
        values, typical = values.copy(), usual[known]
        if treatment.transform == "log-cpm":
            share = _amounts(typical)[left].sum() / max(_amounts(typical).sum(), 1e-30)
            values[:, inside] = np.log2(1 + share * _amounts(values[:, inside]))
        else:
            whole, part = np.sort(mid_ranks(typical)[left]), np.sort(mid_ranks(typical[left]))
            values[:, inside] += np.interp(values[:, inside], part, whole - part)
    return values


def columns_in(encoding: Encoding, span: slice) -> Ints:
    return np.flatnonzero((encoding.kept >= span.start) & (encoding.kept < span.stop))


def _amounts(log_counts: Floats) -> Floats:
    return np.exp2(log_counts.astype(np.float64)) - 1
