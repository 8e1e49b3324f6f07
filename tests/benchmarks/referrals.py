"""Referrals and interval widths on held-out patients of every public cohort, beside the peers.

    python -m tests.benchmarks.referrals DATA [--cache FOLDER] [--cohort NAME]...

A fifth of the patients at a time is answered by a model that was locked on the others. A referral is any
answer but a single label: several labels, none, or a withheld sample.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np

from confomics.study.encoding import Encoding, blocks_of, suited_treatments
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.benchmarks.cohorts import CLASSES, NUMBERS, folds_of, labelled, patients_of
from tests.public_cohorts import PUBLISHED_RECIPE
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


def contenders(classes):
    """Two folds of evaluation are quicker, and give the same locked model under the overall guarantee."""
    if not classes:
        level = {"confidence": NUMBER_LEVEL}
        return {"Defaults": level, "Recipe": level | {"method": "inductive", "learner": "forest", "folds": 2}}
    overall = {"guarantee": "overall", "folds": 2}
    return {"Defaults": {}, "Overall": overall, "Recipe": overall | PUBLISHED_RECIPE}


def with_best_peers(found):
    """The peer that is best on average under each guarantee, and the best for each cohort in hindsight."""
    peers = [name for name in next(iter(found.values())) if name.startswith(("crepes", "MAPIE"))]
    groups = [[name for name in peers if ("each class" in name) == each] for each in (False, True)]

    def cost(name):
        return sum(
            row[name][0] / (1 if cohort in CLASSES else row["Defaults"][0]) for cohort, row in found.items()
        )

    best = [min(group, key=cost) for group in groups if group]
    return {
        cohort: {name: pair for name, pair in row.items() if name not in peers}
        | {name: row[name] for name in best}
        | {"Best in hindsight": min(row[name] for name in groups[0])}
        for cohort, row in found.items()
    }


def print_table(found, form):
    found = with_best_peers(found)
    names = list(next(iter(found.values())))
    costs, covered = np.array([list(row.values()) for row in found.values()]).transpose(2, 0, 1)
    lines = {cohort: map(form.format, row) for cohort, row in zip(found, costs, strict=True)}
    if form.endswith("%}"):
        lines["Mean"] = map(form.format, costs.mean(axis=0))
        lines["Quartiles"] = (
            f"{low:.0%}–{high:.0%}" for low, high in np.percentile(costs, [25, 75], axis=0).T
        )
        gaps = 100 * (costs - costs[:, :1])
    else:
        gaps = 100 * (costs / costs[:, :1] - 1)
    errors = gaps.std(axis=0) / max(1, len(gaps) - 1) ** 0.5
    lines["Above the defaults ± SE"] = map("{:+.1f} ± {:.1f}".format, gaps.mean(axis=0), errors)
    lines["Covered"] = map("{:.1%}".format, covered.mean(axis=0))
    for head, cells in ({"Cohort": names, "---": ["---"] * len(names)} | lines).items():
        print(f"| {head} | {' | '.join(cells)} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the peers' results, which take most of the time")
    parser.add_argument("--cohort", action="append", choices=[*CLASSES, *NUMBERS], metavar="NAME")
    args = parser.parse_args()
    for cohorts, form in ((CLASSES, "{:.1%}"), (NUMBERS, "{:.3g}")):
        found = {}
        for name in filter(cohorts.__contains__, args.cohort or cohorts):
            cohort = cohorts[name]
            data = labelled(cohort, args.data)
            found[name] = {key: ours(cohort, data, **one) for key, one in contenders(name in CLASSES).items()}
            found[name] |= cached_peers(name, cohort, data, args.cache)
        if found:
            print_table(found, form)


if __name__ == "__main__":
    main()
