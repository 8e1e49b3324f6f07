"""Explaining the scores that a run shows. A training patient's comes from the fold that had not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints
from confomics.caching import cached
from confomics.data.dataset import Dataset, take, take_columns
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold
from confomics.outcomes.scorer import Scorer
from confomics.planning.proposal import Proposal, propose
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.results.runs import Analysis, Cohort, Run
from confomics.study.spec import NO_COLUMN, UseSpec
from confomics.workflows.analyse import make_problem
from confomics.workflows.explain import Explanation, explain

_AT_ONCE = 20  # Samples. Each has a contribution for every feature.


@dataclass(frozen=True, eq=False)
class Why:
    explanation: Explanation
    seen: bool = False  # The fit that is explained had the patient's outcome, unlike the one that answered.


class Explainer:
    def __init__(self, run: Run, model: Model, datasets: Sequence[Dataset]) -> None:
        """`datasets` are the run's own and then, if it had one, its second."""
        self._run, self._model, self._datasets = run, model, datasets
        self._fits: dict[Fold, Scorer] = {}

    def explain(self, cohort: Cohort, rows: Ints, progress: Progress = SILENT) -> Iterator[Why]:
        own = cohort.name != "new" and isinstance(self._run, Analysis)
        for start in progress.over(range(0, len(rows), _AT_ONCE)):
            part = rows[start : start + _AT_ONCE].tolist()
            found = {row: self._left_out(cohort, row, progress.quiet()) if own else None for row in part}
            rest = [row for row, why in found.items() if why is None]
            locked = self._by_the_model(cohort, np.array(rest)) if rest else []
            seen = own and cohort.name == "labelled"
            by_model = {row: Why(one, seen) for row, one in zip(rest, locked, strict=True)}
            yield from (found[row] or by_model[row] for row in part)

    def _by_the_model(self, cohort: Cohort, rows: Ints) -> list[Explanation]:
        """With the clinical columns as the run read them, which may have been renamed or matched."""
        dataset, names = self._datasets[-1 if cohort.name == "new" else 0], take(cohort.samples, rows)
        own = dataset.take_samples(np.array([dataset.samples.index(name) for name in names]))
        own = replace(own, annotations=take_columns(cohort.annotations, rows))
        return explain(self._model, own, names, UseSpec(NO_COLUMN))

    @cached
    def _proposal(self) -> Proposal:
        assert isinstance(self._run, Analysis)
        return propose(self._datasets[0], self._run.requested, *self._datasets[1:])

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
        read, baseline, moves = scorer.pipeline.contributions(problem.values, rows)
        symbols = tuple(encoding.symbols[one] if one < len(encoding.symbols) else "" for one in read.tolist())
        return Why(
            Explanation(
                sample, take(encoding.names, read), symbols, problem.values[row, read], baseline, moves[0]
            )
        )
