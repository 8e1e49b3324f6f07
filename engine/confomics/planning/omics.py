"""Whether the patients who lack a block of omics are ranked among themselves."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset, take
from confomics.findings import Finding, counted
from confomics.planning.automatic import make_plan
from confomics.results.plan import Plan
from confomics.study.omics import OMICS, lacking_blocks, with_patterns, without_omics
from confomics.study.spec import AnalysisSpec
from confomics.study.study import Study, make_study


def planned(dataset: Dataset, spec: AnalysisSpec, new_samples: int) -> tuple[Study, Plan]:
    study = make_study(dataset, without_omics(spec))
    plan = make_plan(study, new_samples)
    study = _with_pools(study, plan)
    if study.spec.group == OMICS:
        asked = replace(study.spec, guarantee="per-class") if _by_class(study) else study.spec
        plan = make_plan(replace(study, spec=asked), new_samples)
    return study, plan


def _by_class(study: Study) -> bool:
    return bool(study.outcome.classes) and study.spec.guarantee != "overall"


def _with_pools(study: Study, plan: Plan) -> Study:
    """A pattern of blocks is a pool of its own if that costs no class its guarantee."""
    dataset, spec, blocks = study.dataset, study.spec, study.dataset.blocks
    if not blocks or not (lacking := lacking_blocks(dataset.values, blocks))[study.labelled].any():
        return study
    dataset = with_patterns(dataset, lacking, blocks)
    patterns = np.array(take(dataset.annotations[OMICS], study.drawn))
    names = np.unique(patterns).tolist()
    pools = tuple(
        name for name in names if _is_enough(study, plan, study.strata[study.drawn[patterns == name]])
    )
    if (
        len(pools) < 2
        or spec.panel
        or spec.group
        or spec.weighted
        or spec.batch_control
        or plan.method.ranks_sites
    ):
        pools, spec = (), replace(spec, subgroups=(*spec.subgroups, OMICS))
    else:
        dataset, spec = with_patterns(dataset, lacking, blocks, pools), replace(spec, group=OMICS)
        groups = np.array([pools.index(name) for name in dataset.annotations[OMICS]])
        study = replace(study, groups=pools, samples=replace(study.samples, groups=groups))
    findings = _findings({name: int((patterns == name).sum()) for name in names if name != "all"}, pools)
    return replace(study, dataset=dataset, spec=spec, findings=(*study.findings, *findings))


def _is_enough(study: Study, plan: Plan, strata: Ints) -> bool:
    spec, outcome = study.spec, plan.outcome
    needed = plan.method.patients_needed(spec.highest_level, spec.folds)
    if not _by_class(study):
        return len(strata) >= needed
    return bool(np.bincount(strata, minlength=len(outcome.classes))[: len(outcome.classes)].min() >= needed)


def _findings(sizes: dict[str, int], pools: tuple[str, ...]) -> list[Finding]:
    def counts(apart: bool) -> str:
        return "; ".join(
            f"{counted(size, 'patient')} {name}" for name, size in sizes.items() if (name in pools) == apart
        )

    findings = []
    if words := counts(apart=True):
        message = f"Ranked among patients with the same omics, so the level holds for them too: {words}."
        findings.append(Finding("blocks-ranked-apart", "info", message))
    if words := counts(apart=False):
        message = (
            f"Ranked together with the others here: {words}. For a new patient with such a gap, the "
            "others lose the same block, and the level holds if the gap has nothing to do with the patient."
        )
        findings.append(Finding("blocks-ranked-together", "info", message))
    return findings
