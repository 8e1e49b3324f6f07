"""A panel's model written out, so that a spreadsheet can check it."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.methods.calibrated import CalibratedPredictor
from confomics.models.fitted import softmax
from confomics.models.transforms import CENTRED
from confomics.outcomes.scorer import Scored
from confomics.results.model import Model
from confomics.results.panel import Formula, Panel
from confomics.study.encoding import Treatment, spans

_FARTHEST_SCORE, _HALVINGS = 600.0, 44


def panel_of(model: Model) -> Panel | None:
    """As the model is now: an adopted one has other weights, and may have lost some features."""
    if model.panel is None:
        return None
    members = tuple(one for one in model.panel.members if one.name in model.features)
    return replace(model.panel, members=members, formula=_formula(model))


def _formula(model: Model) -> Formula | None:
    encoding, stage = model.encoding, model.predictor.plain.pipeline.main
    if any(one.transform in ("log-cpm", "rank") for one in encoding.treatments):
        return None
    scaler, width = stage.scaler, len(stage.scaler.columns)
    at_means, *moved = stage.fitted.outputs(np.vstack([np.zeros(width), np.eye(width)]))
    slopes = (np.reshape(moved, (width, len(at_means))) - at_means) / scaler.deviation[:, None]
    weights, readings = np.zeros((len(encoding.names), len(at_means))), ["x"] * len(encoding.names)
    weights[scaler.columns], intercepts = slopes, at_means - scaler.mean @ slopes
    for one, span in zip(encoding.treatments, spans([one.block for one in encoding.treatments]), strict=True):
        own = np.flatnonzero((encoding.kept >= span.start) & (encoding.kept < span.stop))
        if one.transform in CENTRED:
            weights[own] -= weights[own].mean(axis=0)
        for column in own:
            readings[column] = _reading(one)
    if len(intercepts) == 2:
        weights, intercepts = np.diff(weights), np.diff(intercepts)
    return Formula(encoding.names, tuple(readings), weights, intercepts, _cuts(model))


def _reading(treatment: Treatment) -> str:
    if CENTRED.get(treatment.transform, treatment.transform) == "none":
        return "x"
    return "log2(1 + x)" if treatment.floor == 1 else f"log2(1 + x / {treatment.floor:g})"


def _cuts(model: Model) -> tuple[float, ...]:
    """Found by asking the model itself, so they cannot disagree with its answers."""
    predictor, outcome, spec = model.predictor, model.plan.outcome, model.spec
    if (
        len(outcome.classes) != 2
        or spec.group
        or spec.batch_control
        or not isinstance(predictor, CalibratedPredictor)
    ):
        return ()
    two_outputs, nobody = bool(predictor.plain.pipeline.classes), np.zeros(2, np.int64)

    def kept(scores: Floats) -> Bools:
        predicted = softmax(np.column_stack([0 * scores, scores])) if two_outputs else scores
        scored = Scored(predicted, np.ones(2), predictor.plain.scale)
        evidence = outcome.evidence(predictor.calibration, [scored], scored.plain, nobody, (spec.confidence,))
        regions = outcome.answers(
            evidence, nobody * np.nan, nobody > 0, nobody, spec, spec.confidence
        ).regions
        assert regions is not None
        return regions[(0, 1), outcome.by_rising_score]

    inside, outside = np.array([-1, 1]) * _FARTHEST_SCORE, np.array([1, -1]) * _FARTHEST_SCORE
    never = kept(outside)
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        holds = kept(middle)
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    return tuple(np.where(never, outside * np.inf, inside).tolist())
