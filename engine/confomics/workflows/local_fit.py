"""Moving a parent's fit to a site's own scale, from local patients who will not calibrate it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.data.matching import Matching
from confomics.models.pipeline import Pipeline
from confomics.models.transforms import CENTRED, transform
from confomics.options import AUTO
from confomics.outcomes.scorer import Scorer
from confomics.shift.alignment import Site, balancing_weights
from confomics.shift.compare import scale_change
from confomics.shift.reference import Reference
from confomics.shift.refinement import FEWEST_TO_REFINE, refined
from confomics.study.encoding import Encoding, Treatment, spans, suited_treatments
from confomics.study.local_encoding import local_kind
from confomics.study.study import Study

# Evidence on the direction of the values, in units of a t statistic.
_FOR_AGREEING_MEANS, _FOR_READ_AS_CT, _FOR_THE_RANGE_OF_CT = 3, 2.5, 2
_MOST_FROM_LABELS, _REVERSED_BELOW = 6, -1.5
_RANGE_OF_CT = (15, 40)
_VALUES_FOR_A_MEDIAN = 1_000_000


@dataclass(frozen=True, eq=False)
class LocalFitter:
    parent: Scorer  # Cut to the columns of `values`.
    study: Study
    values: Matrix
    clinical: Bools
    training_sizes: Ints  # Of each class.
    direction: str
    one_side_is_ct: bool

    def fit(self, rows: Ints) -> Scorer:
        if not len(rows):
            return self.parent
        site = self._site(rows)
        pipeline = replace(site, falling=self.falls(rows, site)).aligned(self.parent.pipeline)
        if len(labelled := self.refining(rows)):
            pipeline = refined(pipeline, self.values, labelled, self.study.target(labelled))
        return replace(self.parent, pipeline=pipeline)

    def refining(self, rows: Ints) -> Ints:
        """One labelled sample of each patient, if there are enough."""
        labelled = rows[np.isin(rows, self.study.drawn)]
        return labelled if len(labelled) >= FEWEST_TO_REFINE else rows[:0]

    def falls(self, rows: Ints, site: Site | None = None) -> bool:
        """Whether local values fall where the parent's rise. A wrong guess costs answers, not coverage."""
        if self.direction != AUTO or not len(rows):
            return self.direction == "reversed"
        site, scaler = site or self._site(rows), self.parent.pipeline.main.scaler
        omics = ~self.clinical[scaler.columns]
        local = site.values[:, scaler.columns[omics]]
        if np.isnan(local).all():
            return False
        here, there = (
            _RANGE_OF_CT[0] < _median(side) < _RANGE_OF_CT[1] for side in (local, scaler.mean[omics])
        )
        evidence = (
            self._label_evidence(site, rows)
            + _FOR_AGREEING_MEANS * site.agreement(scaler)
            - _FOR_READ_AS_CT * self.one_side_is_ct
            - _FOR_THE_RANGE_OF_CT * (here != there)
        )
        return bool(evidence < _REVERSED_BELOW)

    def _site(self, rows: Ints) -> Site:
        samples = self.study.samples
        strata = np.where(samples.truth.labelled[rows], self.study.strata[rows], -1)
        _, patient, sizes = np.unique(samples.patients[rows], return_inverse=True, return_counts=True)
        weights = balancing_weights(strata, self.training_sizes) / sizes[patient]
        return Site(self.values[rows], weights, self.clinical)

    def _label_evidence(self, site: Site, rows: Ints) -> float:
        """How much better the outcomes follow the fit as it is than with the values reversed."""
        if not len(labelled := self.refining(rows)):
            return 0.0
        rising, falling = (
            _outputs(replace(site, falling=one).aligned(self.parent.pipeline), self.values, labelled)
            for one in (False, True)
        )
        lead, aims = (one - one.mean(axis=0) for one in (rising - falling, self.study.target(labelled).aims))
        correlation = float((lead * aims).sum() / (np.linalg.norm(lead) * np.linalg.norm(aims) + 1e-300))
        statistic = correlation * math.sqrt((len(labelled) - 2) / max(1e-9, 1 - correlation**2))
        return float(np.clip(statistic, -_MOST_FROM_LABELS, _MOST_FROM_LABELS))


def _median(values: Floats) -> float:
    """Of an even sample of the features, where they are very many."""
    return float(np.nanmedian(values[..., :: values.size // _VALUES_FOR_A_MEDIAN + 1]))


def _outputs(pipeline: Pipeline, values: Matrix, rows: Ints) -> Matrix:
    return pipeline.predict(values, rows).reshape(len(rows), -1)


def local_treatments(encoding: Encoding, matching: Matching, rows: Ints, trained: Reference) -> Encoding:
    """A block keeps its transform if that puts the `rows` on the training scale; otherwise it gets its own.

    `trained` is the parent's reference, with this encoding's column numbers.
    """

    def treated(parent: Treatment, span: slice) -> Treatment:
        block = replace(parent.block, value_kind=local_kind(parent, matching.dataset))
        watched = encoding.kept[trained.columns]
        inside = (watched >= span.start) & (watched < span.stop)
        if not block.width or parent.transform == "rank":
            return replace(parent, block=block)
        raw = matching.values(np.arange(span.start, span.stop))[rows]
        if inside.any() and not (parent.transform == "log-cpm" and (raw < 0).any()):
            values = transform(parent.transform, raw, parent.floor)[:, watched[inside] - span.start]
            if not scale_change(trained.moments.keep(inside), values).differs:
                return replace(parent, block=block)
        own = suited_treatments(raw, [block])[0]
        if parent.transform not in CENTRED:
            return own
        return replace(own, transform="centred" if own.transform == "none" else "log-centred")

    pairs = zip(encoding.treatments, spans([one.block for one in encoding.treatments]), strict=True)
    return replace(encoding, treatments=tuple(treated(*pair) for pair in pairs))
