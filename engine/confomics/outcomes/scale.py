"""The scale on which a number is modelled. It is chosen from a few order statistics, so one more patient
seldom changes it, and the scales to which one could lead are easy to list."""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats
from confomics.options import AUTO

FORMS = {"plain": "As it is", "log": "Log", "log1p": "Log of 1 plus the value"}
_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_SKEWED = 2  # The upper tail over the lower one.
_FENCE = 5  # Interquartile ranges.
_LOWEST_LOG = -700.0  # Stands for the log of zero.


@dataclass(frozen=True)
class Scale:
    """Beyond the fences `low` and `high`, values are drawn in, so that a few outliers do not steer a fit."""

    form: str = "plain"
    low: float = -math.inf
    high: float = math.inf

    def modelled(self, own: Floats) -> Floats:
        values = own
        if self.form != "plain":
            with np.errstate(divide="ignore"):
                values = (np.log if self.form == "log" else np.log1p)(own.clip(0)).clip(_LOWEST_LOG)
        return self._beyond(values, np.log1p)

    def own(self, modelled: Floats) -> Floats:
        with np.errstate(over="ignore"):
            values = self._beyond(modelled, np.expm1)
            if self.form == "plain":
                return values
            return np.exp(values) * (values > _LOWEST_LOG) if self.form == "log" else np.expm1(values).clip(0)

    def _beyond(self, values: Floats, bend: np.ufunc) -> Floats:
        if math.isinf(self.high):
            return values
        inside, unit = values.clip(self.low, self.high), (self.high - self.low) / 8
        return inside + np.copysign(unit * bend(bend(np.abs(values - inside) / unit)), values - inside)


PLAIN = Scale()


def suited_form(values: Floats, wanted: str = AUTO) -> str:
    """A log scale for an outcome that is never negative and has a long upper tail."""
    if wanted != AUTO or values.min() < 0:
        return "plain" if wanted == AUTO else wanted
    form = "log" if values.min() > 0 else "log1p"
    marks = _marks(values)
    skew = _skew(marks)
    return form if skew > math.log(_SKEWED) and abs(_skew(Scale(form).modelled(marks))) < skew else "plain"


def fenced_scale(values: Floats, wanted: str) -> Scale:
    form = suited_form(values, wanted)
    _, low, _, high, _ = Scale(form).modelled(_marks(values))
    if high - low < 1e-200:
        return Scale(form)
    reach = 2.0 ** math.ceil(math.log2(_FENCE * (high - low)))
    step = reach / 4
    return Scale(form, math.floor(low / step) * step - reach, math.ceil(high / step) * step + reach)


def reachable_scales(values: Floats, wanted: str) -> list[Scale]:
    """What `fenced_scale` could give with one more value, which is zero or negative only if others are."""
    ordered = np.sort(values)
    near = (_SHARES * len(values)).astype(np.int64)[:, None] + np.arange(-2, 3)
    newcomers = np.unique(ordered[np.append(near, [0, len(values)]).clip(0, len(values) - 1)])
    scales = {fenced_scale(np.append(values, newcomer), wanted) for newcomer in newcomers}
    # Where no value passes a fence, the narrowest fences give the widest interval, and stand for the rest.
    alike: dict[tuple[str, bytes], Scale] = {}
    for scale in sorted(scales, key=lambda one: (one.form, one.low, one.high)):
        key = (scale.form, scale.modelled(values).tobytes())
        other = alike.get(key, scale)
        alike[key] = Scale(scale.form, max(scale.low, other.low), min(scale.high, other.high))
    return list(alike.values())


def _marks(values: Floats) -> Floats:
    return np.quantile(values, _SHARES, method="inverted_cdf")


def _skew(marks: Floats) -> float:
    lowest, _, middle, _, highest = marks
    tiny = 1e-9 * (highest - lowest) + 1e-300
    return math.log(highest - middle + tiny) - math.log(middle - lowest + tiny)
