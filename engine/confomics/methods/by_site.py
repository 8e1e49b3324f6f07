"""Inductive prediction for a site that was never seen: whole sites calibrate, and each weighs the same."""

import math
from typing import ClassVar

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.ranks import patients_needed
from confomics.findings import counted
from confomics.methods.inductive import Inductive
from confomics.methods.splits import LARGEST_CALIBRATION_SHARE, Roster, Split


class BySite(Inductive):
    key: ClassVar[str] = "by-site"
    label: ClassVar[str] = "By site, for sites never seen"
    citation: ClassVar[str] = (
        "Lee Y, Barber RF, Willett R. Distribution-free inference with hierarchical data. arXiv:2306.06342."
    )
    ranks_sites: ClassVar[bool] = True
    repeated_samples: ClassVar[str] = "each site with equal weight"

    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]:
        sites = random.permutation(sites_among(roster, training))
        usual = math.floor(LARGEST_CALIBRATION_SHARE * len(sites))
        size = min(len(sites) - 1, max(usual, patients_needed(roster.level)))
        held = np.isin(roster.sites[training], sites[:size])
        return (Split(training[~held], training[held]),)

    def deciding(self, roster: Roster) -> Ints:
        return self.split(roster, roster.labelled, roster.final_random())[0].fit

    def jurors(self, roster: Roster) -> Ints:
        return np.random.default_rng([roster.seed, 4]).permutation(self.deciding(roster))[
            : len(roster.jurors)
        ]

    def tested(self, roster: Roster, random: np.random.Generator) -> list[tuple[Ints, Ints]]:
        """Whole sites, and so few at a time that the others still support the level."""
        sites = random.permutation(sites_among(roster, roster.labelled))
        spare = max(1, len(sites) - patients_needed(roster.level) - 1)
        count = min(len(sites), max(roster.folds, math.ceil(len(sites) / spare)))
        fold = roster.patients % count
        for place, site in enumerate(sites):
            fold[roster.sites == site] = place % count
        rows, answered = roster.labelled, roster.answered
        return [(rows[fold[rows] != one], answered[fold[answered] == one]) for one in range(count)]

    def words(self, fitting: int, calibrating: int) -> str:
        return (
            f"Hierarchical conformal prediction used the {counted(fitting, 'patient')} of some sites to fit "
            f"and the {calibrating:,} of the other sites to calibrate"
        )


def sites_among(roster: Roster, rows: Ints) -> Ints:
    return np.setdiff1d(roster.sites[rows] if len(roster.sites) else rows[:0], [-1])
