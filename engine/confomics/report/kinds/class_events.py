"""Each class as a yes-or-no question, at the prevalence where the test will be used."""

import re
from functools import partial

import numpy as np

from confomics.arrays import Floats
from confomics.outcomes.classes import Classes
from confomics.outcomes.question import Question
from confomics.report.evaluation import Evaluation
from confomics.report.events import Event

_ABSENCE = re.compile(
    r"\b(controls?|ctrl|healthy|normal|neg(ative)?|benign|no|not|none|absent|free|false|0)\b|^non",
    re.IGNORECASE,
)


def events_of(evaluation: Evaluation, outcome: Classes) -> list[Event]:
    run, regions, single = evaluation.run, evaluation.answers.regions, evaluation.of_kind("single")
    assert regions is not None
    shares = prevalences(outcome, run.spec, np.array(run.counts.class_patients, float))
    mix = None if shares is None or len(shares) == 2 else _weights(evaluation, shares)
    return [
        Event(
            name,
            f"“{name}”",
            partial(_lead, at),
            partial(np.equal, at),
            single & regions[:, at],
            single & ~regions[:, at],
            run.held_out,
            None if shares is None else float(shares[at]),
            mix,
        )
        for at, name in enumerate(outcome.classes)
    ]


def _lead(position: int, support: Floats) -> Floats:
    """The log odds, which keep apart the samples whose support for a class has rounded to 1."""
    rest = support[:, :position].sum(axis=1) + support[:, position + 1 :].sum(axis=1)
    return np.log(support[:, position].astype(float) + 1e-300) - np.log(rest.astype(float) + 1e-300)


def prevalences(outcome: Classes, question: Question, sizes: Floats) -> Floats | None:
    """The classes without a stated one share what is left, as they do in the study."""
    stated = {outcome.position(name, question): share for name, share in question.prevalence}
    if not stated:
        return None
    shares = np.maximum(sizes, 1)
    shares[list(stated)] = 0
    shares *= max(1 - sum(stated.values()), 1e-9) / max(shares.sum(), 1)
    shares[list(stated)] = list(stated.values())
    return shares / shares.sum()


def _weights(evaluation: Evaluation, shares: Floats) -> Floats:
    weights = np.zeros(evaluation.size)
    for at, share in enumerate(shares):
        members = evaluation.cohort.truth == at
        weights[members] = share / max(len(np.unique(evaluation.cohort.patients[members])), 1)
    return weights


def sought_class(outcome: Classes, question: Question) -> int:
    """A guess at the class that the test is to find. It decides only what is shown first."""
    classes = outcome.classes
    present = [name for name in reversed(classes) if not _ABSENCE.search(name.replace("_", " "))]
    with_level = [name for name, _ in question.class_levels]
    stated = [*(name for name, _ in question.prevalence), question.pick]
    guesses = [*stated, *(name for name in with_level if name in present), *present, *with_level, classes[-1]]
    return outcome.position(next(filter(None, guesses)), question)
