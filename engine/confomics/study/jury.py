"""Keeping the automatic transform inside the proof where every patient calibrates.

The transform is judged from a few samples drawn at random. A new sample is treated like the others if it
could have been drawn too. Where it would have been, and would have changed the verdict, it gets no answer.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Ints, Matrix
from confomics.data.matching import Matching
from confomics.study.encoding import Treatment, suited_treatments

_VALUES_FOR_A_DRAW = 64


@dataclass(frozen=True, eq=False)
class Jury:
    values: Matrix  # As they were imported.
    patients: int  # From whom they were drawn.
    wanted: str

    def overruled_by(self, matching: Matching, rows: Ints, verdict: tuple[Treatment, ...]) -> Bools:
        found, blocks = np.flatnonzero(matching.found), [one.block for one in verdict]
        overrules = np.zeros(len(rows), bool)
        # The draw is made from the sample's own values, so that it is the same alone and in any batch.
        marks = matching.values(found[:: len(found) // _VALUES_FOR_A_DRAW + 1])[rows]
        seats = np.array([zlib.crc32(mark.tobytes()) % (self.patients + 1) for mark in marks])
        drawn = np.flatnonzero(seats < len(self.values))
        if not len(drawn):
            return overrules
        values = matching.values(np.arange(len(matching.found)))[rows[drawn]]
        for at, sample in zip(drawn, values, strict=True):
            jurors = self.values.copy()
            jurors[seats[at], found] = sample[found]
            overrules[at] = suited_treatments(jurors, blocks, self.wanted) != verdict
        return overrules
