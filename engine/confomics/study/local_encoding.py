"""The encoding of an adopted model: the features that its site measures, read as that site gives them."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Bools
from confomics.data.dataset import Dataset, take
from confomics.data.matching import Matching
from confomics.study.encoding import Encoding, Treatment, blocks_of, spans


def local_encoding(parent: Encoding, matching: Matching, measured: Bools) -> Encoding:
    """`measured` runs over the parent's features. Totals and ranks are then taken over those alone."""
    found = np.flatnonzero(measured)
    blocks = [one.block for one in parent.treatments]
    treatments = tuple(
        replace(one, block=replace(one.block, width=int(measured[span].sum())))
        for one, span in zip(parent.treatments, spans(blocks), strict=True)
    )
    # The clinical columns follow the features, and all stay.
    stays = np.append(measured, np.ones(sum(len(one.names) for one in parent.covariates), bool))
    sources = tuple(tuple(matching.sources(at)) if at in matching.others else () for at in found.tolist())
    return replace(
        parent,
        features=take(parent.features, found),
        symbols=parent.symbols and take(parent.symbols, found),
        treatments=treatments,
        kept=np.searchsorted(np.flatnonzero(stays), parent.kept[stays[parent.kept]]),
        sources=sources if any(sources) else (),
    )


def local_kind(treatment: Treatment, dataset: Dataset) -> str:
    """What the reader knows the dataset's values for that block to be."""
    blocks = blocks_of(dataset)
    namesakes = [one for one in blocks if one.name == treatment.block.name or len(blocks) == 1]
    return namesakes[0].value_kind if namesakes else ""
