"""The further questions that an analysis answers by fitting again. Each fills a field of its run."""

from collections.abc import Callable
from dataclasses import dataclass

from confomics.progress import Progress
from confomics.results.model import Model
from confomics.results.runs import Cohort
from confomics.study.study import Study
from confomics.workflows.blocks import block_worth
from confomics.workflows.fitting import Fitted
from confomics.workflows.sites import leave_sites_out
from confomics.workflows.worth import added_value, learning_curve


@dataclass(frozen=True)
class Extra:
    doing: str
    cost: Callable[[Study], float]  # Relative to the main evaluation; 0 where there is nothing to do.
    answer: Callable[[Fitted, Model, Cohort, Progress], object]


EXTRAS = {
    "sites": Extra(
        "Leaving each site out",
        lambda study: 0.4 * bool(study.spec.site_column),
        lambda it, _, labelled, step: leave_sites_out(it.proposal, it.problem, labelled, step),
    ),
    "added_value": Extra(
        "Comparing with the clinical columns",
        lambda study: 0.6 * bool(study.spec.covariates),
        lambda it, _, __, step: added_value(it.proposal, it.problem, it.fit, step),
    ),
    "blocks": Extra(
        "Comparing the omics",
        lambda study: 0 if study.spec.panel else 0.6 * len(study.dataset.blocks),
        lambda it, model, _, step: block_worth(it.proposal, it.problem, it.fit, model, step),
    ),
    "learning_curve": Extra(
        "Drawing the learning curve",
        lambda study: study.spec.learning_curve,
        lambda it, _, __, step: learning_curve(it.proposal, it.problem, it.fit, step),
    ),
}
