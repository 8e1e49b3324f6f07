"""Referrals and interval widths on held-out patients of every public cohort, beside the peers.

    python -m tests.benchmarks.referrals DATA [--cache FOLDER] [--cohort NAME]...

A fifth of the patients at a time is answered by a model that was locked on the others. A referral is any
answer but a single label: several labels, none, or a withheld sample.
"""

import json
import warnings

import numpy as np

from confomics.study.encoding import Encoding, blocks_of, suited_treatments
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.benchmarks.cohorts import CLASSES, folds_of, patients_of
from tests.simulated import read

CLASS_LEVEL, NUMBER_LEVEL = 0.95, 0.9


def splits(cohort, data):
    folds = folds_of(cohort, data)
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]


def ours(cohort, data, **settings):
    """The share referred or the mean width, and the share covered."""
    costs, covered = [], []
    for training, held in splits(cohort, data):
        model = analyse(data.take_samples(training), cohort.spec(**settings)).model
        found = read(predict(model, data.take_samples(held)), "new")
        answered = found.kind != "withheld"
        costs.append(found.kind != "single" if model.plan.classes else (found.upper - found.lower)[answered])
        covered.append(found.covered)
    return [np.concatenate(costs).mean(), np.concatenate(covered).mean()]


def transformed(data):
    encoding = Encoding.of(data, suited_treatments(data.values, blocks_of(data)))
    return encoding.apply(encoding.match(data))


def theirs(cohort, data, classes):
    """The same two figures for each peer, which is given the transform that Confomics chooses."""
    from tests.benchmarks import peers

    values, patients, texts = transformed(data), patients_of(cohort, data), data.annotations[cohort.outcome]
    truth = np.unique(texts, return_inverse=True)[1] if classes else np.array(texts, float)
    answer, level = (peers.regions, CLASS_LEVEL) if classes else (peers.intervals, NUMBER_LEVEL)
    figures = {}
    for training, held in splits(cohort, data):
        old, new = peers.prepared(values[training], values[held])
        with warnings.catch_warnings(action="ignore"):
            answers = answer(old, truth[training], patients[training], new, level)
        for name, found in answers.items():
            if classes:
                pair = found.sum(axis=1) != 1, found[np.arange(len(held)), truth[held]]
            else:
                pair = found[:, 1] - found[:, 0], (found[:, 0] <= truth[held]) & (truth[held] <= found[:, 1])
            figures.setdefault(name, []).append(pair)
    return {name: np.hstack(pairs).mean(axis=1).tolist() for name, pairs in figures.items()}


def cached_peers(name, cohort, data, cache):
    if cache and (file := cache / f"{name}.json").exists():
        return json.loads(file.read_text())
    found = theirs(cohort, data, name in CLASSES)
    if cache:
        cache.mkdir(exist_ok=True)
        file.write_text(json.dumps(found))
    return found
