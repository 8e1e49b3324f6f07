"""What new samples are compared with: a part of the training data, or only a summary of it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.progress import SILENT, Progress
from confomics.shift.moments import Moments, discreet_moments, row_blocks, telling_values
from confomics.shift.novelty import NoveltyScorer, withholding_rate
from confomics.shift.profile import SMALLEST_GROUP, Profile, ProfileTest, groups_to_average

_PANEL_VALUES = 4_000_000
_SMALLEST_PANEL, _LARGEST_PANEL = 500, 5000
_FEWEST_MEANS, _CLEARLY_NEARER, _TOO_ALIKE = 3, 0.7, 1e-5


@dataclass(frozen=True, eq=False)
class Summary:
    """Averages, and the patients' novelty scores in sorted order. No patient's row."""

    novelty: NoveltyScorer
    whole: Profile | None  # None for a cohort too small to average.
    by_class: Profile | None

    def keep(self, kept: Bools) -> "Summary":
        whole, by_class = (one and one.keep(kept) for one in (self.whole, self.by_class))
        return Summary(self.novelty.keep(kept), whole, by_class)


@dataclass(frozen=True, eq=False)
class Reference:
    """It has either `values` and `strata`, or `summary`.

    There is one sample for each patient, so that counting and permuting rows counts and permutes patients.
    """

    values: Matrix | None
    columns: Ints
    blind: Bools  # The panel, chosen without a look at any value. Only it enters the test for a shift.
    selected: Bools  # The features that the model leans on.
    strata: Ints | None = None  # Each row's class; None where that is unknown.
    summary: Summary | None = None

    @classmethod
    def of_rows(
        cls, values: Matrix, columns: Ints, blind: Bools, selected: Bools, strata: Ints | None = None
    ) -> "Reference":
        return cls(values, columns, blind, selected, strata)

    @property
    def patients(self) -> int:
        return self.moments.patients if self.values is None else len(self.values)

    @property
    def moments(self) -> Moments:
        return self._novelty.moments

    @property
    def withholding_rate(self) -> float:
        return withholding_rate(self.patients)

    def keep(self, kept: Bools) -> "Reference":
        return Reference(
            None if self.values is None else self.values[:, kept],
            self.columns[kept],
            self.blind[kept],
            self.selected[kept],
            self.strata,
            self.summary and self.summary.keep(kept),
        )

    def shareable(self) -> "Reference":
        if self.values is None:
            return self
        novelty = replace(self._novelty.unordered(), moments=discreet_moments(self.values))
        return replace(self, values=None, strata=None, summary=Summary(novelty, *self._profiles))

    def novelty(self, watched: Matrix, progress: Progress = SILENT) -> Floats:
        """A p-value for each sample; `watched` has the reference's columns."""
        return self._novelty.p_values(watched, progress)

    def own_novelty(self) -> Floats:
        """Of each row among the others."""
        if self.values is None:
            raise ValueError("A summary does not know whose score is whose.")
        return self._novelty.own_p_values()

    def strangeness(self, watched: Matrix) -> tuple[Floats, Floats]:
        """The novelty scores of the reference patients and of `watched`, in deviations of the former."""
        return self._novelty.strangeness(watched)

    def own_scores(self, watched: Matrix) -> tuple[Floats, Floats]:
        """The reference patients' scores, and those that `watched` would have as some of them."""
        return self._novelty.own, self._novelty.as_if_own(watched)

    def offsets(self, watched: Matrix) -> Floats:
        """Each value's departure from the reference, less the mean departure of its own patients."""
        whole, _ = self._profiles
        if whole is None:
            return np.zeros(watched.shape)
        return (self._departures(watched, left_out=False) - whole.mean[0]) * (whole.variance[0] > 0)

    def profile_test(self, watched: Matrix, novelty: Floats, any_mix: bool) -> ProfileTest | None:
        """For one sample of each new patient. None if the reference is too small to average."""
        whole, by_class = self._profiles
        profile = by_class if any_mix else whole
        return profile.test(self._departures(watched, left_out=False), novelty) if profile else None

    def too_alike(self, watched: Matrix) -> bool:
        """Whether the means of these patients lie nearer to the reference's than other patients' could."""
        from scipy.special import chdtr

        (whole, _), old, new = self._profiles, self.moments, Moments.of(watched)
        known = (old.variance > 0) & (old.count == old.patients) & (new.count == new.patients)
        if whole is None or new.patients < SMALLEST_GROUP or known.sum() < _FEWEST_MEANS:
            return False
        squares = np.square(new.mean - old.mean)[known] / old.variance[known]
        ratio = squares.mean() / (1 / old.patients + 1 / new.patients)
        # As many independent features as would vary as much as these correlated ones do.
        freedom = np.clip(whole.variance[0, known].sum() ** 2 / max(whole.noise[0, 0], 1e-30), 1, known.sum())
        return bool(ratio < _CLEARLY_NEARER and chdtr(freedom, ratio * freedom) < _TOO_ALIKE)

    @cached
    def _novelty(self) -> NoveltyScorer:
        if self.summary:
            return self.summary.novelty
        assert self.values is not None
        return NoveltyScorer.of(self.values, self.blind, self.selected)

    @cached
    def _profiles(self) -> tuple[Profile | None, Profile | None]:
        if self.summary:
            return self.summary.whole, self.summary.by_class
        assert self.values is not None
        if self.patients < SMALLEST_GROUP:
            return None, None
        departures, novelty = self._departures(self.values, left_out=True), self.own_novelty()
        departures[:, ~self.blind | telling_values(self.values).any(axis=0)] = 0
        whole = Profile.of(departures, novelty, np.zeros(self.patients, np.int64))
        if self.strata is None or not np.ptp(self.strata):
            return whole, whole
        return whole, Profile.of(departures, novelty, groups_to_average(self.strata))

    def _departures(self, values: Matrix, left_out: bool) -> Matrix:
        departures = np.empty(values.shape, np.float32)
        for rows in row_blocks(values):
            departures[rows] = self.moments.departures(values[rows], left_out)
        departures[np.isnan(departures)] = 0
        return departures


def blind_panel(features: Sequence[str], patients: int) -> Ints:
    """All features or, of a large matrix, a share drawn by a hash of their names."""
    size = int(np.clip(_PANEL_VALUES // patients, _SMALLEST_PANEL, _LARGEST_PANEL))
    return np.sort(np.argsort([zlib.crc32(name.encode()) for name in features], kind="stable")[:size])


def make_reference(
    values: Matrix, rows: Ints, features: Sequence[str], selected: Ints | None, strata: Ints | None = None
) -> Reference:
    """`strata` has the position of the class of each of `rows`, or zeros."""
    panel = blind_panel(features, len(rows))
    leaned_on = panel[:0] if selected is None else selected
    columns = np.union1d(panel, leaned_on)
    return Reference.of_rows(
        values[np.ix_(rows, columns)], columns, np.isin(columns, panel), np.isin(columns, leaned_on), strata
    )
