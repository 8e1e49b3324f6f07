"""What a run says about its features. All of it has seen every label, so it is for display only."""

from dataclasses import dataclass

from confomics.arrays import Floats


@dataclass(frozen=True)
class FeatureUse:
    name: str
    symbol: str
    selected_share: float | None  # Of the evaluation's fits; None where nothing was selected.
    in_model: bool  # Selected by the fit on the whole cohort.
    # For each class, or once for a number: 5, 25, 50, 75 and 95% of the transformed training values.
    quantiles: tuple[tuple[float, ...], ...] = ()
    contribution: float | None = None  # Its share of how far the features move the model's score.
    effect: float | None = None  # As the outcome's `effect_name` describes it.
    false_discovery: float | None = None  # Benjamini-Hochberg, over all features.


@dataclass(frozen=True, eq=False)
class Volcano:
    """Every feature or, of very many, the strongest and an even sample of the others."""

    names: tuple[str, ...]
    symbols: tuple[str, ...]
    effects: Floats
    false_discovery: Floats
    tested: int
    discoveries: int  # At a false discovery rate of 5%.
    spreads: Floats | None = None  # Standard deviations within the classes, in the features' own units.
    quantiles: Floats | None = None  # By feature, then as in `FeatureUse`.
