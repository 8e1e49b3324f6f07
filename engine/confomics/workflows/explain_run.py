"""Explaining the scores that a run shows. A training patient's comes from the fold that had not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints, Matrix
from confomics.caching import cached
from confomics.data.dataset import Dataset, take
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold
from confomics.outcomes.scorer import Scorer
from confomics.planning.proposal import Proposal, propose
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.results.runs import Analysis, Cohort, Run
from confomics.workflows.explain import Explanation, batches, explanations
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
        for some in progress.over(batches(self._model, rows)):
            found = self._left_out(cohort, some, progress.quiet()) if own else {}
            if others := [row for row in some.tolist() if row not in found]:
                for row, one in zip(others, self._by_the_model(cohort, np.array(others)), strict=True):
                    found[row] = Why(one, own and cohort.name == "labelled")
            yield from map(found.__getitem__, some.tolist())

    def _by_the_model(self, cohort: Cohort, rows: Ints) -> list[Explanation]:
        encoding, samples = self._model.encoding, take(cohort.samples, rows)
        if cohort.name not in self._values:
            dataset = self._datasets[-1 if cohort.name == "new" else 0]
            place = {name: at for at, name in enumerate(dataset.samples)}
            own = dataset.take_samples(np.array([place[name] for name in cohort.samples]))
            # The run's own clinical columns, which may have been renamed or matched.
            self._values[cohort.name] = encoding.apply(
                encoding.match(replace(own, annotations=cohort.annotations))
            )
        return explanations(self._model.predictor.plain, encoding, self._values[cohort.name], rows, samples)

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

    def _left_out(self, cohort: Cohort, rows: Ints, progress: Progress) -> dict[int, Why]:
        """Only the rows for which fitting the fold again gives the very score that the run holds."""
        by_fold: dict[Fold, list[tuple[int, int]]] = {}
        for at in rows.tolist():
            if tested := self._tested.get(cohort.samples[at]):
                by_fold.setdefault(tested[0], []).append((at, tested[1]))
        found, stored = {}, cohort.evidence.plain
        for fold, pairs in by_fold.items():
            problem, (places, own) = self._problem, np.array(pairs).T
            if fold not in self._fits:
                self._fits[fold] = problem.fit(self._proposal.plan.method.fitting(fold), progress)
            scorer, samples = self._fits[fold], take(cohort.samples, places)
            plain = scorer.score(problem.values, own).plain.clip(stored.min(), stored.max())
            explained = explanations(scorer, self._proposal.encoding, problem.values, own, samples)
            for at, score, one in zip(places.tolist(), plain, explained, strict=True):
                if np.allclose(score, stored[at], 0, 1e-3 * np.ptp(stored)):
                    found[at] = Why(one)
        return found
