"""The level is an average over calibration sets. This is how far one locked model may lie from it.

The law is exact for inductive calibration without ties (Vovk, arXiv 1209.2673). None is proven for a
transductive model.
"""

import math

from confomics.conformal.ranks import exact


def coverage_quantile(calibrating: int, level: float, share: float) -> float:
    """The coverage below which that share of models lie. It is 1 where nothing can be ruled out."""
    from scipy.special import betaincinv

    missed = math.floor((calibrating + 1) * (1 - exact(level)))
    return float(betaincinv(calibrating + 1 - missed, missed, share)) if missed else 1.0


def patients_to_narrow(calibrating: int, level: float) -> int:
    """About how many halve the gap between the level and the coverage that 95% of models reach."""
    wanted = (level + coverage_quantile(calibrating, level, 0.05)) / 2
    size = calibrating
    while coverage_quantile(size, level, 0.05) < min(wanted, level - 1e-4) or size == calibrating:
        size += max(1, size // 50)
    return size
