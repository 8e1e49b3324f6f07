"""Writing down a run, with what is needed to repeat it."""

import platform
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib import import_module
from typing import Any, TypeVar

from confomics import __version__
from confomics.data.dataset import Dataset
from confomics.findings import Finding, gravest_first
from confomics.outcomes.evidence import offered_levels
from confomics.results.formula import panel_of
from confomics.results.model import Model
from confomics.results.runs import Provenance, Run
from confomics.study.spec import AnalysisSpec
from confomics.workflows.cohorts import Answered, with_components

R = TypeVar("R", bound=Run)


def record(
    kind: type[R],
    model: Model,
    spec: AnalysisSpec,
    datasets: Sequence[Dataset],
    parts: Sequence[Answered],
    findings: Iterable[Finding],
    **particular: Any,
) -> R:
    """`particular` has the fields that only this kind of run has."""
    cohorts, explained_variance = with_components(parts)
    of_cohorts = (
        one
        for part in parts
        for one in (*part.cohort.conditions.findings, *part.findings, *part.data.findings)
    )
    of_files = (one for dataset in datasets for one in dataset.findings)
    libraries = filter(None, [("NumPy", "numpy"), model.plan.learner.library])
    return kind(
        spec=spec,
        plan=model.plan,
        counts=model.counts,
        cohorts=cohorts,
        features=model.feature_use,
        held_out=model.predictor.held_out,
        levels=offered_levels(spec.confidence),
        explained_variance=explained_variance,
        withholding_rate=model.reference.withholding_rate,
        findings=gravest_first([*of_cohorts, *model.findings, *findings, *of_files]),
        provenance=Provenance(
            dataset_name=datasets[0].name,
            sources=tuple(dict.fromkeys(source for dataset in datasets for source in dataset.sources)),
            data_hashes=tuple(dataset.content_hash for dataset in datasets),
            versions={"Confomics": __version__, "Python": platform.python_version()}
            | {name: import_module(module).__version__ for name, module in libraries},
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            model_id=model.id,
            lineage=model.lineage,
        ),
        panel=panel_of(model),
        matches=parts[-1].data.matches,
        **particular,
    )
