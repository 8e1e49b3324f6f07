"""What an analyst gets from MAPIE and crepes, around tuned scikit-learn and XGBoost models.

Each function takes training rows, their outcomes and patients, and new rows. It gives the answers of every
pairing of a model and a conformal method, by name.
"""

import numpy as np
from crepes import WrapClassifier, WrapRegressor
from mapie.classification import CrossConformalClassifier
from mapie.regression import CrossConformalRegressor
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

_MOST_FEATURES = 5000
_TREES = {"n_estimators": 100, "random_state": 0, "n_jobs": 1}
_BOOSTING = _TREES | {"learning_rate": 0.1, "max_bin": 32, "colsample_bytree": 0.3}


def prepared(values, new):
    """The most variable features, filled and standardised, without a look at the outcome."""
    filler = SimpleImputer().fit(values)
    values, new = filler.transform(values), filler.transform(new)
    spread = values.std(axis=0)
    kept = np.argsort(-spread)[: min(_MOST_FEATURES, np.count_nonzero(spread))]
    scaler = StandardScaler().fit(values[:, kept])
    return scaler.transform(values[:, kept]), scaler.transform(new[:, kept])


def _tuned(models, merit, scoring, splitter, values, outcomes, patients):
    """Tuned on the three quarters that fit, so that the quarter that calibrates stays unseen."""
    fit, held = next(splitter(4, shuffle=True, random_state=0).split(values, outcomes, patients))
    for name, (model, kept, setting, tried) in models.items():
        selection = [SelectKBest(merit, k=kept)] if kept < values.shape[1] else []
        pipeline = make_pipeline(*selection, model)
        grid = {f"{pipeline.steps[-1][0]}__{setting}": tried}
        search = GridSearchCV(pipeline, grid, scoring=scoring, cv=splitter(3))
        yield name, search.fit(values[fit], outcomes[fit], groups=patients[fit]).best_estimator_, held


def regions(values, labels, patients, new, level):
    models = {
        "ridge logistic": (LogisticRegression(), _MOST_FEATURES, "C", [0.003, 0.03, 1]),
        "logistic on 100": (LogisticRegression(), 100, "C", [0.01, 0.1, 1]),
        "forest": (RandomForestClassifier(**_TREES), 200, "min_samples_leaf", [1, 4]),
        "XGBoost": (XGBClassifier(**_BOOSTING), 200, "max_depth", [2, 4]),
    }
    found = {}
    for name, model, held in _tuned(
        models, f_classif, "neg_log_loss", StratifiedGroupKFold, values, labels, patients
    ):
        for each_class in (False, True):
            split = WrapClassifier(model).calibrate(values[held], labels[held], class_cond=each_class, seed=0)
            sets = split.predict_set(new, confidence=level, smoothing=False, labels=False)
            found[f"crepes{', each class' * each_class}, {name}"] = sets.astype(bool)
        cross = CrossConformalClassifier(clone(model), level, cv=StratifiedGroupKFold(5), random_state=0)
        cross.fit_conformalize(values, labels, groups=patients)
        found[f"MAPIE, {name}"] = cross.predict_set(new)[1][:, :, 0]
    return found


def intervals(values, outcomes, patients, new, level):
    width, spread = values.shape[1], outcomes.std()
    models = {
        "ridge": (Ridge(), _MOST_FEATURES, "alpha", [0.03 * width, 0.3 * width, 3 * width, 30 * width]),
        "lasso": (Lasso(tol=1e-3), _MOST_FEATURES, "alpha", [0.02 * spread, 0.05 * spread, 0.12 * spread]),
        "forest": (RandomForestRegressor(max_features=0.1, **_TREES), 200, "min_samples_leaf", [2, 8]),
        "XGBoost": (XGBRegressor(**_BOOSTING), 200, "max_depth", [1, 3]),
    }
    found = {}
    for name, model, held in _tuned(models, f_regression, "r2", GroupKFold, values, outcomes, patients):
        split = WrapRegressor(model).calibrate(values[held], outcomes[held], seed=0)
        found[f"crepes, {name}"] = split.predict_int(new, confidence=level)
        cross = CrossConformalRegressor(clone(model), level, cv=5, random_state=0)
        found[f"MAPIE, {name}"] = cross.fit_conformalize(values, outcomes).predict_interval(new)[1][:, :, 0]
    return found
