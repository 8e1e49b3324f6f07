"""Explaining the scores that a run shows. A training patient's comes from the fold that had not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints, Matrix
from confomics.caching import cached
from confomics.data.dataset import Dataset
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold
from confomics.outcomes.scorer import Scorer
from confomics.planning.proposal import Proposal, propose
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.results.runs import Analysis, Cohort, Run
from confomics.workflows.explain import Explanation, explanation
from confomics.workflows.fitting import make_problem


@dataclass(frozen=True, eq=False)
class Why:
    explanation: Explanation
    seen: bool = False  # The fit that is explained had the patient's outcome, unlike the one that answered.


class Explainer:
    def __init__(self, run: Run, model: Model, datasets: Sequence[Dataset]) -> None:
        """`datasets` are the run's own and then, if it had one, its second."""
        self._run, self._model, self._datasets = run, model, datasets
        self._fits: dict[Fold, Scorer] = {}
        self._values: dict[str, Matrix] = {}

    def explain(self, cohort: Cohort, rows: Ints, progress: Progress = SILENT) -> Iterator[Why]:
        own = cohort.name != "new" and isinstance(self._run, Analysis)
        for row in progress.over(rows.tolist()):
            left_out = self._left_out(cohort, row, progress.quiet()) if own else None
            yield left_out or Why(self._by_the_model(cohort, row), own and cohort.name == "labelled")

    def _by_the_model(self, cohort: Cohort, row: int) -> Explanation:
        encoding, sample = self._model.encoding, cohort.samples[row]
        if cohort.name not in self._values:
            dataset = self._datasets[-1 if cohort.name == "new" else 0]
            place = {name: at for at, name in enumerate(dataset.samples)}
            own = dataset.take_samples(np.array([place[name] for name in cohort.samples]))
            # The run's own clinical columns, which may have been renamed or matched.
            self._values[cohort.name] = encoding.apply(
                encoding.match(replace(own, annotations=cohort.annotations))
            )
        return explanation(self._model.predictor.plain, encoding, self._values[cohort.name], row, sample)

    @cached
    def _proposal(self) -> Proposal:
        assert isinstance(self._run, Analysis)
        return propose(self._datasets[0], self._run.requested, next(iter(self._datasets[1:]), None))

    @cached
    def _problem(self) -> Problem:
        study, encoding = self._proposal.study, self._proposal.encoding
        return make_problem(study, self._run.plan, encoding.apply(encoding.match(study.dataset)))

    @cached
    def _tested(self) -> dict[str, tuple[Fold, int]]:
        names, folds = self._proposal.study.dataset.samples, self._proposal.splits.evaluations[0]
        return {names[row]: (fold, row) for fold in folds for row in fold.test.tolist()}

    def _left_out(self, cohort: Cohort, at: int, progress: Progress) -> Why | None:
        """None unless fitting the fold again gives the very score that the run holds."""
        if (sample := cohort.samples[at]) not in self._tested:
            return None
        (fold, row), problem, encoding = self._tested[sample], self._problem, self._proposal.encoding
        if fold not in self._fits:
            self._fits[fold] = problem.fit(self._proposal.plan.method.fitting(fold), progress)
        scorer, rows = self._fits[fold], np.array([row])
        plain, stored = scorer.score(problem.values, rows).plain[0], cohort.evidence.plain
        if not np.allclose(np.clip(plain, stored.min(), stored.max()), stored[at], 0, 1e-3 * np.ptp(stored)):
            return None
        return Why(explanation(scorer, encoding, problem.values, row, sample))
