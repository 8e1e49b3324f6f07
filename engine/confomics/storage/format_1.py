"""From a document of format 1, as version 0.1.0 saved it, to one of format 2.

Nothing here reads the engine: what 0.1.0 left unsaid is written out, so that it cannot drift.
A field that a schema declares as `Added` needs no line here.
"""

import math
from typing import Any

import numpy as np

from confomics.storage.format_1_conditions import cohort_conditions, model_conditions

Document = dict[str, Any]

_USUAL_LEVELS = (*(percent / 100 for percent in range(50, 100)), 0.975, 0.995, 0.999)
_RUNS = {"analysis": "Analysis", "prediction": "Prediction", "recalibration": "Adoption"}
_TO_OWN_UNITS: dict[str, Any] = {"plain": np.asarray, "log": np.exp, "log1p": np.expm1}
# fmt: off
_LEARNER_CONSTANTS: dict[str, dict[str, float]] = {
    "blend": {
        "background_features": 5000, "landmarks": 400, "landmarks_per_feature": 8, "favoured_features": 100,
        "plain_line_penalty": 0.01, "screenings": 4, "doubt": 8, "inner_folds": 5,
        "penalty_for_classes": 0.5, "penalty_for_numbers": 1.3, "emphasis": 2.0,
        "penalty_1": 0.1, "penalty_2": 0.5, "penalty_3": 2.5,
        "emphasis_1": 0.0, "emphasis_2": 0.1, "emphasis_3": 0.5, "emphasis_4": 2.0, "emphasis_5": 10.0,
        "emphasis_6": 100.0, "tuning_1": 0.3, "tuning_2": 3.0,
    },
    "linear": {"penalty_per_feature": 1.0, "tuning_1": 0.1, "tuning_2": 0.01, "tuning_3": 10.0},
    "svm": {
        "cost_times_features": 0.25, "log_odds_per_margin": 2.0, "tube": 0.1,
        "tuning_1": 0.1, "tuning_2": 10.0,
    },
    "xgboost": {
        "rounds": 100, "depth": 3, "learning_rate": 0.1, "bins": 64, "tuning_1": 3.0, "tuning_2": 0.5,
    },
    "forest": {"trees": 150, "leaf_for_classes": 1, "leaf_for_numbers": 5, "tuning_1": 3.0, "tuning_2": 8.0},
}
# fmt: on


def upgraded(document: Document) -> Document:
    holds, content = document["holds"], document["content"]
    if holds == "Run":
        holds, content = _RUNS[content["kind"]], _run(content)
    elif holds == "Model":
        content = _model(content)
    return {"holds": holds, "format": 2, "content": content}


def _only(old: Document, *keys: str) -> Document:
    return {key: old[key] for key in keys}


def _run(old: Document) -> Document:
    levels = sorted({*_USUAL_LEVELS, old["spec"]["confidence"]})
    lineage = list(filter(None, [old["parent_model_id"]]))

    def answered(part: Document) -> Document:
        return part | {"evidence": _evidence(part["evidence"], levels)}

    def cohort(part: Document) -> Document:
        return answered(part) | {
            "observed": part["truth"][:, None],
            "conditions": cohort_conditions(old, part),
        }

    provenance = _only(old, "dataset_name", "sources", "data_hashes", "versions", "created", "model_id")
    run = _only(old, "features", "explained_variance", "withholding_rate", "findings") | {
        **_settings(old, old["counts"]["features"], adopted=bool(lineage)),
        "cohorts": [cohort(part) for part in old["cohorts"]],
        "levels": levels,
        "provenance": provenance | {"lineage": lineage},
    }
    if old["kind"] == "analysis":
        baseline = _only(answered(old["baseline"]), "evidence", "p_value")
        run["baseline"] = baseline | {"verdict": "useful" if old["baseline"]["beaten"] else "not shown"}
        run["repeats"] = [answered(part) for part in old["repeats"]]
        run |= {"requested": old["spec"], "exchangeability": old["exchangeability"]}
    if old["kind"] == "recalibration":
        run["before"] = cohort(old["before"])
    return run


def _evidence(old: Document, levels: list[float]) -> Document:
    if old["kind"] == "classes":
        return {"type": "p-values", **_only(old, "plain", "p_values")}
    return {"type": "intervals", "levels": levels, **_only(old, "plain", "lower", "upper")}


def _model(old: Document) -> Document:
    encoding, lineage = old["encoding"], list(filter(None, [old["parent_id"]]))
    settings = _settings(old, len(encoding["features"]), adopted=bool(lineage))
    plan = settings["plan"]
    return _only(old, "id", "groups", "reference", "missing_share", "shown", "feature_use", "findings") | {
        **settings,
        "lineage": lineage,
        "population": f"{old['counts']['patients']:,} patients of a dataset whose name was not recorded",
        "conditions": model_conditions(old),
        "figures": None,
        "encoding": _only(encoding, "features", "covariates", "kept")
        | {"symbols": [], "treatments": plan["treatments"]},
        "predictor": _predictor(old["predictor"], old["plan"]["outcome_scale"], plan["recipe"]),
        "patient_data": _only(old, "seen", "calibration_rows"),
    }


def _predictor(old: Document, scale: str, recipe: Document) -> Document:
    def scorer(pipeline: Document) -> Document:
        stages = {key: _stage(pipeline[key]) for key in ("main", "difficulty") if pipeline[key] is not None}
        return {"pipeline": pipeline | stages, "scale": {"form": scale}}

    common = {"plain": scorer(old["plain"]), "held_out": None}
    if old["kind"] == "transductive":
        observed = _TO_OWN_UNITS[scale](old["known"].astype(np.float64))[:, None]
        kept = _only(old, "values", "groups", "check_scores")
        return {"type": "refitting", "recipe": recipe, "observed": observed, **kept, **common}
    calibration = _only(old["calibration"], "scores", "labels", "groups", "patients", "folds")
    fold_models = [scorer(pipeline) for pipeline in old["fold_models"]]
    return {"type": "calibrated", "fold_models": fold_models, "calibration": calibration, **common}


def _stage(old: Document) -> Document:
    fitted = dict(old["fitted"])
    fitted["type"] = fitted.pop("kind")
    if fitted["type"] == "blend":
        fitted["linear"] = _only(fitted["linear"], "weights", "intercept")
    return old | {"fitted": fitted}


def _settings(old: Document, width: int, adopted: bool) -> Document:
    """The spec, the plan and the counts of a run or a model."""
    spec, plan = old["spec"], old["plan"]
    block = {"name": "", "width": width, "value_kind": ""}
    recipe = _only(plan, "learner", "features", "fill_low") | _only(spec, "tune", "seed")
    recipe |= {"settings": _LEARNER_CONSTANTS[plan["learner"]] | {"tuning_folds": 3}}
    return {
        "spec": spec | {"patient": "none" if spec["patient"] is None else spec["patient"]},
        "counts": _counts(old["counts"], plan),
        "plan": {
            **_only(plan, "method", "reason"),
            "outcome": _outcome(plan),
            "recipe": recipe | {"difficulty": spec["normalised"]},
            "treatments": [{"block": block, "transform": plan["transform"], "floor": plan["log_floor"]}],
            "adopted": adopted,
        },
    }


def _outcome(plan: Document) -> Document:
    common, scale = {"type": plan["task"], **_only(plan, "classes", "guarantee")}, plan["outcome_scale"]
    if plan["task"] == "classes":
        return common | _only(plan, "score", "ranked_apart") | {"own_levels": False}
    bounds = {"lowest": -math.inf if scale == "plain" else 0.0, "highest": math.inf}
    return common | bounds | {"scale": scale, "wanted_scale": scale, "fenced": False}


def _counts(old: Document, plan: Document) -> Document:
    """The calibration patients of each class stay empty where they were not recorded."""
    by_class = []
    if old["calibrating_patients"] == old["patients"]:
        by_class = old["class_patients"]
    elif plan["guarantee"] == "per-class" and len(old["pools"]) == len(plan["classes"]):
        by_class = [pool["calibrating"] for pool in old["pools"]]
    left_out = {"Outside the subset or range, or excluded": old["left_out"]} if old["left_out"] else {}
    return old | {"left_out": left_out, "class_calibrating": by_class}
