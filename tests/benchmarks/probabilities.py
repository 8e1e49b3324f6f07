"""Probability ranges: their Brier score on held-out patients, and their speed beside venn-abers.

python -m tests.benchmarks.probabilities DATA
"""

import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegressionCV

from confomics.conformal.venn_abers import probability_range
from confomics.report import Reading
from confomics.study.spec import Selection
from confomics.workflows.analyse import analyse
from confomics.workflows.intake import take_in
from tests.benchmarks.cohorts import CLASSES, folds_of, labelled

FOLDS = 5


def held_out(cohort, root):
    """For each fold: the default analysis of the others, and tuned logistic regression's probabilities."""
    data = labelled(cohort, root)
    folds = folds_of(cohort, data, FOLDS)
    data = replace(data, annotations=data.annotations | {"fold": tuple(map(str, folds))})
    for fold in range(FOLDS):
        made = analyse(data, cohort.spec(holdout=Selection("fold", (str(fold),)), site="none"))
        yield made.run, logistic(made, data)


def logistic(made, data):
    """On the same transformed values. Ridge is unchanged by a rotation, which makes it quick."""
    values, place = (
        take_in(made.model, data).values.astype(float),
        {name: at for at, name in enumerate(data.samples)},
    )
    old, new = (
        values[[place[name] for name in made.run.cohort(part).samples]] for part in ("labelled", "new")
    )
    mean, spread = np.nanmean(old, axis=0), np.nanstd(old, axis=0)
    old, new = (np.nan_to_num((one - mean) / np.where(spread > 0, spread, np.inf)) for one in (old, new))
    sizes, vectors = np.linalg.eigh(old @ old.T)
    vectors = vectors[:, sizes > 1e-6] / np.sqrt(sizes[sizes > 1e-6])
    peer = LogisticRegressionCV(Cs=np.logspace(-4, 2, 10), scoring="neg_log_loss", max_iter=300)
    peer.fit(old @ old.T @ vectors, made.run.cohort("labelled").truth.astype(int))
    return peer.predict_proba(new @ old.T @ vectors)


def brier_scores(folds):
    """Ours and the peer's: each class against the rest, averaged. A withheld sample counts too."""
    errors = []
    for run, peers in folds:
        view = Reading(run).leading
        truth = view.cohort.truth[:, None] == np.arange(len(view.events))
        ours = np.column_stack([each.range.merged for each in view.events])
        errors.append(np.square(np.stack([ours, peers]) - truth).mean(axis=2))
    return np.hstack(errors).mean(axis=1)


def rows(scratch):
    """Work, peer, our seconds, the peer's, and the least that peer ÷ ours should be."""
    from venn_abers import VennAbers

    for size, new_size in ((200, 1_000), (2_000, 10_000), (10_000, 100_000)):
        random = np.random.default_rng(0)
        scores, new = random.random(size), random.random(new_size)
        events = random.random(size) < scores

        def peer(scores=scores, events=events, new=new):
            fitted = VennAbers()
            fitted.fit(np.column_stack([1 - scores, scores]), events.astype(int))
            return fitted.predict_proba(np.column_stack([1 - new, new]))

        ours = _seconds(
            lambda scores=scores, events=events, new=new: probability_range(scores, events, new).merged
        )
        yield (
            f"Probability ranges, {size:,} calibrating and {new_size:,} new",
            "venn-abers",
            ours,
            _seconds(peer),
            5,
        )


def _seconds(work):
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for work, _, ours, theirs, _ in rows(None):
        print(f"{work}: {theirs / ours:.1f} times as fast as venn-abers")
    scores = {}
    for name, cohort in CLASSES.items():
        scores[name] = ours, theirs = brier_scores(held_out(cohort, Path(sys.argv[1])))
        print(f"{name}: {ours:.4f}; tuned logistic regression {theirs:.4f}", flush=True)
    ours, theirs = np.array(list(scores.values())).T
    print(
        f"Mean of {len(ours)}: {ours.mean():.4f} against {theirs.mean():.4f}; lower on "
        f"{(ours < theirs).sum()}."
    )
