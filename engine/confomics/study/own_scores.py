"""A study whose only features are the outputs of the user's own model."""

import re
from dataclasses import replace

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.data.dataset import Dataset, take
from confomics.data.edit import as_annotations
from confomics.findings import Refusal, counted, listing
from confomics.options import AUTO
from confomics.outcomes.texts import numbers, spelling_key
from confomics.study.spec import AnalysisSpec
from confomics.study.study import FEWEST_PATIENTS, Study, make_study

_MOST_OTHER_COLUMNS = 200  # More are measurements, not a sheet.
_POSITIVE_OF = {("0", "1"), ("no", "yes"), ("false", "true"), ("negative", "positive")}


def own_study(dataset: Dataset, spec: AnalysisSpec) -> Study:
    """Samples without a score take no part, as the model's own training samples in the same sheet."""
    if twice := [name for name in spec.own_scores if name in spec.columns or spec.own_scores.count(name) > 1]:
        message = f"“{twice[0]}” holds your model's scores, so it cannot have a second role."
        raise Refusal("bad-setting", message, "Name each column once.", ("own_scores",))
    if spec.own_classes and len(spec.own_classes) != len(spec.own_scores):
        message = f"There are {len(spec.own_classes)} classes for {counted(len(spec.own_scores), 'score')}."
        raise Refusal("bad-setting", message, "Name one class for each score.", ("own_classes",))
    scores = only_scores(as_annotations(dataset, spec.columns), spec.own_scores)
    transform = "none" if spec.transform == AUTO else spec.transform
    # A good model's score nearly gives the outcome, and is no leak.
    study = make_study(scores, replace(spec, real_features=spec.own_scores, transform=transform))
    study = replace(study, spec=replace(study.spec, real_features=()))
    return _without(study, np.isnan(scores.values.sum(axis=1)))


def only_scores(dataset: Dataset, columns: tuple[str, ...]) -> Dataset:
    """With these columns as its features, whether they were read as measurements or from a sheet."""
    if lacking := [name for name in columns if name not in (*dataset.features, *dataset.annotations)]:
        raise Refusal(
            "missing-column",
            f"The score column {listing(lacking)} is not in “{dataset.name}” or its sample sheet.",
            f"It has {listing((*dataset.features, *dataset.annotations), 12)}.",
            ("own_scores",),
        )

    def read(name: str) -> Floats:
        if name in dataset.features:
            return dataset.values[:, dataset.features.index(name)]
        return numbers(dataset.annotations[name], dataset.samples, name)

    values = np.column_stack([read(name) for name in columns]).astype(np.float32)
    if len(dataset.features) <= _MOST_OTHER_COLUMNS:
        dataset = as_annotations(dataset, set(dataset.features) - set(columns))
    others = {name: texts for name, texts in dataset.annotations.items() if name not in columns}
    return Dataset(values, dataset.samples, columns, others, {}, dataset.name, dataset.sources)


def are_probabilities(values: Floats) -> Bools:
    """For each row. Several have to add up to 1, as nearly as two decimals can."""
    adding_up = np.abs(values.sum(axis=1) - 1) <= 0.01 * values.shape[1]
    return ((values >= 0) & (values <= 1)).all(axis=1) & (adding_up | (values.shape[1] == 1))


def scored_classes(spec: AnalysisSpec, classes: tuple[str, ...]) -> list[int] | None:
    """The class that each column stands for, as the user or its name says. None if that is not clear."""
    keys = [spelling_key(name, spec.keep_case) for name in classes]
    if spec.own_classes:
        named = [spelling_key(name, spec.keep_case) for name in spec.own_classes]
        if not set(named) <= set(keys) or len(set(named)) < len(named):
            message = f"The scores cannot stand for {listing(spec.own_classes, 12)}."
            remedy = f"Name a different class for each, among {listing(classes, 12)}."
            raise Refusal("bad-setting", message, remedy, ("own_classes",))
        return [keys.index(name) for name in named]
    found = [_named_in(column, classes) for column in spec.own_scores]
    if found == [None] and tuple(map(spelling_key, classes)) in _POSITIVE_OF:
        return [1]
    clear = [label for label in dict.fromkeys(found) if label is not None]
    return clear if len(clear) == len(found) else None


def _named_in(column: str, classes: tuple[str, ...]) -> int | None:
    """The longest name wins, so that “p_non_responder” is not taken for “responder”."""

    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"[^\W_]+|[+-]$", spelling_key(text).rstrip(")]")), ""])

    inside = sorted((len(words(name)), at) for at, name in enumerate(classes) if words(name) in words(column))
    return inside[-1][1] if inside and (len(inside) == 1 or inside[-1][0] > inside[-2][0]) else None


def _without(study: Study, unscored: Bools) -> Study:
    parts = {name: getattr(study, name) for name in ("labelled", "unlabelled", "held_out")}
    left_out = dict(study.left_out)
    lost = left_out.pop("No values at all", 0) + sum(int(unscored[rows].sum()) for rows in parts.values())
    if not lost:
        return study
    kept = {name: rows[~unscored[rows]] for name, rows in parts.items()}
    study = replace(study, **kept, left_out=left_out | {"No score from your model": lost})
    if len(study.drawn) < FEWEST_PATIENTS:
        raise Refusal(
            "too-few-samples",
            f"Only {counted(len(study.drawn), 'patient')} have both a score and a known outcome. These have "
            f"no score: {listing(take(study.dataset.samples, np.flatnonzero(unscored)))}.",
            "Check the score column, or add patients.",
            ("own_scores",),
        )
    return study
