"""Why one sample got its score."""

import numpy as np

from confomics.report.document import Axis, Block, sentences, show, waterfall
from confomics.report.kinds.view import View
from confomics.report.sections.features import feature_label
from confomics.workflows.explain import Explanation

_STEPS = 10


def why_blocks(view: View, at: int, why: Explanation | None) -> list[Block]:
    if why is None:
        return []
    weights, title, directions = view.explained(at, len(why.baseline))
    moves = why.contributions @ weights
    order = np.argsort(-np.abs(moves), kind="stable")[: np.count_nonzero(moves)]
    largest, rest = (order, order[:0]) if len(order) <= _STEPS + 1 else (order[:_STEPS], order[_STEPS:])
    steps = [
        (
            f"{feature_label(why.features[one], why.symbols[one])} = "
            f"{show(float(why.values[one]), 'number')}",
            float(moves[one]),
        )
        for one in largest.tolist()
    ]
    steps += [(f"{len(rest):,} other features", float(moves[rest].sum()))] if len(rest) else []
    if not steps:
        return []
    caption = sentences(
        "Exact contributions to the plain model's score, starting from an average patient. Values are as "
        "the model sees them.",
        "The locked model has seen this patient; the answer above was made without them."
        if view.seen_by_model
        else "",
    )
    return [
        waterfall(
            "Why it got this score", steps, float(why.baseline @ weights), Axis(title), directions, caption
        )
    ]
