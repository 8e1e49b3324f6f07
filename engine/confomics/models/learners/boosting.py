"""Gradient-boosted trees, by XGBoost."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from confomics.arrays import Array, Floats
from confomics.caching import cached
from confomics.models.fitted import Fitted
from confomics.models.learners.learner import Learned, Learner, tuning
from confomics.models.targets import ClassTarget, NumberTarget, SurvivalTarget, Target
from confomics.parallel import free_cores


@dataclass(frozen=True, eq=False)
class BoostedFit(Fitted):
    model: Array  # Bytes in XGBoost's own UBJSON format.
    centre: float
    scale: float
    kind: Literal["xgboost"] = "xgboost"

    @cached
    def booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.model))

    def outputs(self, standard: Floats) -> Floats:
        margins = self.booster.inplace_predict(standard, predict_type="margin").astype(np.float64)
        return margins.reshape(len(standard), -1) * self.scale + self.centre

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        """XGBoost's own, whose baseline is the mean output of the training rows."""
        import xgboost

        # One more row gives the baseline even if no row is asked about.
        data = xgboost.DMatrix(np.pad(standard, ((0, 1), (0, 0))), nthread=1)
        found = self.booster.predict(data, pred_contribs=True, strict_shape=True).astype(np.float64)
        found *= self.scale
        return found[-1, :, -1] + self.centre, found[:-1, :, :-1].transpose(0, 2, 1)


class Boosting(Learner):
    key = "xgboost"
    label = "XGBoost"
    description = "gradient-boosted trees (XGBoost)"
    citation = "Chen and Guestrin (2016), XGBoost: a scalable tree boosting system, KDD, 785–794"
    library = ("XGBoost", "xgboost")
    usual_features = 50
    targets = (Target,)
    defaults = {"rounds": 100, "depth": 3, "learning_rate": 0.1, "bins": 64} | tuning(3.0, 0.5)

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return (0.01 + 3e-4 * kept + 2e-7 * patients * kept) * outputs

    def fit(self, target: Target) -> Learned:
        import xgboost

        settings: dict[str, object] = {
            "eta": self.recipe.settings["learning_rate"],
            "max_depth": round(self.recipe.settings["depth"] / self.strength),
            "max_bin": self.recipe.whole("bins"),
            "nthread": free_cores(),
            "seed": self.recipe.seed,
        }
        labels, centre, scale = target.values, 0.0, 1.0
        match target:
            case ClassTarget():
                settings |= {"objective": "multi:softprob", "num_class": target.classes}
            case NumberTarget():
                labels, centre, scale = target.standardised()
            case SurvivalTarget():
                # XGBoost reads censoring from the sign, which a time of zero lacks.
                labels = (target.ranks + 1) * np.where(target.events, 1, -1)
                settings |= {"objective": "survival:cox", "base_score": 1.0}
        data = xgboost.DMatrix(self.inputs.standard, labels, nthread=free_cores())
        booster = xgboost.Booster(settings, [data])
        for number in range(self.recipe.whole("rounds")):
            self.inputs.progress.check()
            booster.update(data, number)
        return Learned(BoostedFit(np.frombuffer(booster.save_raw("ubj"), np.uint8), centre, scale))
