"""Letting local outcomes correct a fit: a ridge regression that starts from the fit's own outputs."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.models.fitted import Fitted, LinearFit
from confomics.models.pipeline import Pipeline, Stage
from confomics.models.targets import SurvivalTarget, Target
from confomics.shift.moments import row_blocks

FEWEST_TO_REFINE = 5
FEWEST_TO_TUNE = 30
_FOLDS = 5
_USUAL_FREEDOM = 1.0
_FREEDOMS = (0.0, 0.3, 1.0, 3.0, 10.0)
_LOG_ODDS_FREEDOM = 10  # A label says less than a number, so log-odds have to move further.
_NUMBER_OFFSET = 10.0
_MOST_STEPS = 300
_MOST_OF_ONE_PATIENT = 0.25  # Of the variance of any sum of the weights.


@dataclass(frozen=True, eq=False)
class RefinedFit(Fitted):
    parent: Fitted
    correction: LinearFit
    kind: Literal["refined"] = "refined"

    def outputs(self, standard: Floats) -> Floats:
        return self.parent.outputs(standard) + self.correction.outputs(standard)

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        baseline, shares = self.parent.contributions(standard)
        offset, corrections = self.correction.contributions(standard)
        return baseline + offset, shares + corrections

    @property
    def holds_patients(self) -> bool:
        return self.parent.holds_patients

    def shareable(self) -> Fitted:
        return replace(self, parent=self.parent.shareable())


def refined(pipeline: Pipeline, values: Matrix, rows: Ints, target: Target) -> Pipeline:
    """`target` is that of `rows`. With enough of them, cross-validation says how far to move."""
    scaler, target = pipeline.main.scaler, target.fenced()
    standard, outputs = np.empty((len(rows), len(scaler.columns))), pipeline.main.outputs(values, rows)
    for part in row_blocks(standard):
        standard[part] = scaler.apply(values, rows[part])
    read = max(1, len(scaler.columns))
    offset, reach = (1.0, _LOG_ODDS_FREEDOM / read) if pipeline.classes else (_NUMBER_OFFSET, 1 / read)
    if isinstance(target, SurvivalTarget):  # Its likelihood is blind to an offset.
        offset = 0.0
    products = standard @ standard.T * reach

    def held_out_loss(freedom: float) -> float:
        kernel, corrected = offset + freedom * products, outputs.astype(np.float64)
        for out in target.folds(_FOLDS):
            duals = _duals(kernel[np.ix_(~out, ~out)], outputs[~out], target.take(~out))
            corrected[out] += kernel[np.ix_(out, ~out)] @ duals
        return target.loss(corrected)

    freedom = min(_FREEDOMS, key=held_out_loss) if len(rows) >= FEWEST_TO_TUNE else _USUAL_FREEDOM
    duals = _duals(offset + freedom * products, outputs, target)
    weights = standard.T @ _discreet(duals) * freedom * reach
    duals = _duals(np.full(products.shape, offset), outputs + standard @ weights, target)
    correction = LinearFit(weights, offset * duals.sum(axis=0))
    return replace(pipeline, main=Stage(scaler, RefinedFit(pipeline.main.fitted, correction)))


def _discreet(duals: Floats) -> Floats:
    """Weights are sums of patients' rows, so one patient who pulls far more than the rest could be read off.

    Such pulls are eased. Where that cannot be done, with few patients for many classes, there are none.
    """
    duals = duals.copy()
    for _ in range(_MOST_STEPS):
        basis, strengths, _ = np.linalg.svd(duals, full_matrices=False)
        shares = np.square(basis[:, strengths > 1e-6 * strengths[0]]).sum(axis=1)
        if shares.max() <= _MOST_OF_ONE_PATIENT:
            return duals
        duals[shares > _MOST_OF_ONE_PATIENT] *= 0.9
    return 0 * duals


def _duals(kernel: Floats, outputs: Floats, target: Target) -> Floats:
    """Each patient's pull on the fit, which at the optimum equals what the fit still gets wrong."""
    duals, bound, step = np.zeros(outputs.shape), 0.0, np.eye(len(kernel))
    for _ in range(_MOST_STEPS):
        pull, curvature = target.pull(outputs + kernel @ duals)
        if curvature > bound:  # Steps that allow for the highest curvature never overshoot.
            bound, step = curvature, np.linalg.inv(kernel * curvature + np.eye(len(kernel)))
        change = step @ (pull - duals)
        duals += change
        if np.abs(change).max() <= 1e-5 * np.abs(duals).max():
            break
    return duals
