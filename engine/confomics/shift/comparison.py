"""How a cohort differs from a reference cohort."""

from dataclasses import dataclass

from confomics.arrays import Floats

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class MovedFeature:
    name: str
    difference: float  # Of the means, in pooled standard deviations.
    reference_quantiles: Floats  # At 5, 25, 50, 75 and 95%.
    new_quantiles: Floats
    symbol: str = ""


@dataclass(frozen=True)
class ScaleChange:
    """The median and interquartile range of all values in each cohort."""

    reference_median: float
    reference_spread: float
    new_median: float
    new_spread: float
    differs: bool


@dataclass(frozen=True, eq=False)
class Comparison:
    reference_name: str
    new_name: str
    statistic: float  # MMD²; from averages, the distance in standard deviations of what chance gives.
    permuted: Floats  # The statistic after each permutation of the patients; empty for a test from averages.
    p_value: float
    reference_patients: int  # As tested: a large cohort is subsampled.
    new_patients: int
    features_tested: int
    reference_components: Floats  # Two principal components of the pooled cohorts.
    new_components: Floats
    explained_variance: tuple[float, ...]
    moved: tuple[MovedFeature, ...]
    scale: ScaleChange
    novelty: Floats  # The p-value of each new sample, in the order of `new_components`.
    new_samples: tuple[str, ...]
    tests: int = 1  # The p-value has been multiplied by this number of tests made together.
    any_mix: bool = False  # Another mix of the same classes does not count as a shift.
    # Without them `reference_components` is empty, and the reference's quantiles and both sides of
    # `scale` are those of a normal curve with the same mean and variance.
    has_reference_rows: bool = True
    leading: str = ""  # In words, what gave `p_value`, where the test over all features did not.

    @property
    def from_averages(self) -> bool:
        return not len(self.permuted)

    @property
    def detected(self) -> bool:
        return self.p_value <= SIGNIFICANCE
