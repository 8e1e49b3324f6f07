"""The scale on which a number is modelled. It is chosen from a few order statistics, so one more patient
seldom changes it, and the scales to which one could lead are easy to list."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from confomics.arrays import Floats
from confomics.options import AUTO

FORMS = {"plain": "As it is", "log": "Log", "log1p": "Log of 1 plus the value"}
_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_SKEWED = 2  # The upper tail over the lower one.
_HALVINGS = 12
_LOWEST_LOG = -700.0  # Stands for the log of zero.


@dataclass(frozen=True)
class Scale:
    form: str = "plain"

    def modelled(self, own: Floats) -> Floats:
        if self.form == "plain":
            return own
        with np.errstate(divide="ignore"):
            return (np.log if self.form == "log" else np.log1p)(own.clip(0)).clip(_LOWEST_LOG)

    def own(self, modelled: Floats) -> Floats:
        if self.form == "plain":
            return modelled
        with np.errstate(over="ignore"):
            return (
                np.exp(modelled) * (modelled > _LOWEST_LOG)
                if self.form == "log"
                else np.expm1(modelled).clip(0)
            )


PLAIN = Scale()


@dataclass(frozen=True)
class FencedScale:
    """A fit sees no value beyond the fences, so that a few outliers do not steer it. Scores see them all."""

    scale: Scale
    low: float = -math.inf
    high: float = math.inf

    def for_a_fit(self, own: Floats) -> Floats:
        return self.scale.modelled(own).clip(self.low, self.high)


def suited_form(values: Floats, wanted: str = AUTO) -> str:
    """A log scale for an outcome that is never negative and has a long upper tail."""
    if wanted != AUTO or values.min() < 0:
        return "plain" if wanted == AUTO else wanted
    form = "log" if values.min() > 0 else "log1p"
    marks = _marks(values)
    skew, (middle, high, highest) = _skew(marks), marks[2:]
    # A bounded score can be lopsided without having a tail.
    tailed = skew > math.log(_SKEWED) and highest - high > (high - middle) / 2
    return form if tailed and abs(_skew(Scale(form).modelled(marks))) < skew else "plain"


def fenced_scale(values: Floats, wanted: str) -> FencedScale:
    scale = Scale(suited_form(values, wanted))
    lowest, low, _, high, highest = scale.modelled(_marks(values))
    if high - low < 1e-200:
        return FencedScale(scale)
    step = 2.0 ** math.ceil(math.log2(highest - lowest))
    return FencedScale(
        scale, (math.floor(2 * lowest / step) - 2) * step / 2, (math.ceil(2 * highest / step) + 2) * step / 2
    )


def reachable_scales(values: Floats, wanted: str) -> list[FencedScale]:
    """What `fenced_scale` could give with one more value, which is zero or negative only if others are."""
    return _reachable(np.sort(values).astype(np.float64).tobytes(), wanted)


@lru_cache(maxsize=8)
def _reachable(sorted_values: bytes, wanted: str) -> list[FencedScale]:
    values = np.frombuffer(sorted_values)

    def between(low: float, high: float, halvings: int) -> list[FencedScale]:
        ends = [fenced_scale(np.append(values, newcomer), wanted) for newcomer in (low, high)]
        if ends[0] == ends[1] or not halvings:
            return ends
        middle = (low + high) / 2
        return between(low, middle, halvings - 1) + between(middle, high, halvings - 1)

    # The choice changes only while the newcomer lies beside one of the marks.
    beside = (_SHARES * len(values)).astype(np.int64)[:, None] + np.arange(-1, 2)
    probes = np.unique(np.append(values[beside.clip(0, len(values) - 1)], values[[0, -1]]))
    stretches = pairwise([probes[0], *probes])
    return list(dict.fromkeys(one for low, high in stretches for one in between(low, high, _HALVINGS)))


def _marks(values: Floats) -> Floats:
    return np.sort(values)[np.ceil(_SHARES * len(values) - 1e-9).astype(np.int64) - 1]


def _skew(marks: Floats) -> float:
    lowest, _, middle, _, highest = marks
    tiny = 1e-9 * (highest - lowest) + 1e-300
    return math.log(highest - middle + tiny) - math.log(middle - lowest + tiny)
