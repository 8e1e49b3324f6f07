"""summary.json: a run's results under fixed names, for scripts."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from confomics.files import replacing
from confomics.report.events import EventReading
from confomics.report.export.records import (
    Record,
    estimate_record,
    picked_fields,
    share_record,
    shares_record,
)
from confomics.report.kinds.view import View
from confomics.report.picks import picks_are_guaranteed
from confomics.report.reading import Reading
from confomics.report.sections.blocks import blocks_record
from confomics.report.sections.matching import matching_record
from confomics.report.sections.panel import panel_record
from confomics.report.sections.sites import sites_record
from confomics.report.sections.summary import plain_sentence
from confomics.report.sections.worth import worth_record
from confomics.results.runs import Analysis
from confomics.shift.comparison import Comparison
from confomics.study.spec import AnalysisSpec


def _run(reading: Reading) -> Record:
    run, origin, effect = reading.run, reading.run.provenance, reading.views[0].effect
    return {
        "kind": run.kind,
        "dataset": origin.dataset_name,
        "confidence": reading.level,
        "status": reading.claim(reading.leading).status,
        "settings": _settings(run.spec) | run.plan.settings | picked_fields(run.plan, "classes", "reason"),
        "requested": _settings(run.requested if isinstance(run, Analysis) else reading.original.spec),
        "counts": _counts(reading),
        "claims": [picked_fields(claim, "guaranteed", "status", "text") for claim in reading.claims],
        "cohorts": {view.cohort.name: _cohort(reading, view) for view in reading.views},
        "findings": [picked_fields(one, "code", "severity", "message", "remedy") for one in reading.findings],
        "exchangeability": [],
        "effect": effect.name,
        "features": [
            picked_fields(
                use, "name", "symbol", "selected_share", "in_model", "contribution", "false_discovery"
            )
            | {"effect": use.effect and effect.sign * use.effect}
            for use in run.features
        ],
        "model_id": origin.model_id,
        "parent_model_id": next(iter(origin.lineage), None),
        "sources": [picked_fields(source, "name", "sha256") for source in origin.sources],
        **picked_fields(origin, "created", "data_hashes", "versions"),
    }


def _analysis(reading: Reading) -> Record:
    run = reading.run
    if not isinstance(run, Analysis) or not reading.baseline:
        return {}
    verdict = {
        "beaten": run.baseline.verdict == "useful",
        **picked_fields(run.baseline, "verdict", "p_value"),
    }
    return {
        "analyses_run": run.tried,
        "exchangeability": [picked_fields(test, "annotation", "p_value") for test in run.exchangeability],
        "baseline": verdict | figures_record(reading.baseline),
    }


def _other_site(reading: Reading) -> Record:
    new = reading.run.cohort("new") or (reading.before and reading.before.cohort)
    record = {"shift": _shift(new.shift)} if new and new.shift else {}
    return record | ({"before": figures_record(reading.before)} if reading.before else {})


# Each gives some keys of the top level.
RECORDS: list[Callable[[Reading], Record]] = [
    _run,
    _analysis,
    _other_site,
    matching_record,
    worth_record,
    blocks_record,
    panel_record,
    sites_record,
]


def summary_record(reading: Reading) -> Record:
    return {key: _strict(value) for more in RECORDS for key, value in more(reading).items()}


def write_summary(reading: Reading, path: Path) -> None:
    write_json(summary_record(reading), path)


def write_json(record: Record, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(_strict(record), indent=2, allow_nan=False) + "\n", encoding="ascii")


def _settings(spec: AnalysisSpec) -> Record:
    estimator = None if spec.estimator is None else repr(spec.estimator)
    return asdict(replace(spec, estimator=estimator))


def _counts(reading: Reading) -> Record:
    counts = reading.run.counts
    sizes = (
        "samples",
        "patients",
        "features",
        "fitting_patients",
        "calibrating_patients",
        "folds",
        "class_patients",
    )
    return picked_fields(counts, *sizes, "constant_features", "set_aside") | {
        "left_out": sum(counts.left_out.values()),
        "left_out_by_reason": counts.left_out,
        "pools": [
            picked_fields(pool, "name", "patients", "calibrating", "calibrating_in_evaluation")
            for pool in counts.pools
        ],
    }


def _cohort(reading: Reading, view: View) -> Record:
    cohort = view.cohort
    record = {
        "summary": plain_sentence(reading, view),
        "status": reading.claim(view).status,
        "conditions": [
            {"name": name, **picked_fields(one, "state", "text")} for name, one in cohort.conditions.checklist
        ],
        **figures_record(view),
    }
    if view.has_truth:
        record["coverage_by_class"] = shares_record(view.by_class)
        record["coverage_by_size"] = shares_record(view.by_size)
        record["coverage_by_prediction"] = shares_record(view.by_prediction)
        record["coverage_by_annotation"] = {
            name: shares_record(named) for name, named in view.by_chosen_columns.items()
        }
        record["brier"] = {each.event.name: each.brier for each in view.events}
        record["diagnostics"] = {each.event.name: _diagnostics(each) for each in view.events}
    if cohort.name == "labelled" and reading.repeats and not cohort.by_construction:
        record["coverage_by_repeat"] = [each.coverage.value for each in (view, *reading.repeats)]
    if view.pick_event and (picks := view.pick_event.picks):
        record["picks"] = {
            "picked": picks.chosen.sum(),
            "error": reading.run.spec.pick_error,
            "guaranteed": picks_are_guaranteed(reading, view),
        }
    if cohort.shift:
        record["shift"] = _shift(cohort.shift)
    if cohort.effective_size is not None:
        record["effective_size"] = cohort.effective_size
    return record


def figures_record(view: View) -> Record:
    return {
        "samples": view.size,
        "patients": view.patients,
        "answers": {kind: view.count(kind) for kind in view.answer_kinds},
        "need_an_expert": view.referred.sum(),
        **({"coverage": share_record(view.coverage)} if view.has_truth else {}),
        **view.record(),
    }


def _diagnostics(reading: EventReading) -> Record:
    estimates = picked_fields(reading.diagnostics, "sensitivity", "specificity", "ppv", "npv") | {
        "auc": reading.auc
    }
    return {name: estimate_record(one) for name, one in estimates.items()}


def _shift(comparison: Comparison) -> Record:
    scale = ("reference_median", "reference_spread", "new_median", "new_spread", "differs")
    return picked_fields(comparison, "p_value", "detected", "statistic") | {
        "reference": comparison.reference_name,
        "new": comparison.new_name,
        "scale": picked_fields(comparison.scale, *scale),
        "moved": {feature.name: feature.difference for feature in comparison.moved},
    }


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity: they become null, and "inf" or "-inf"."""
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    if isinstance(value, np.generic):
        return _strict(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else repr(value)
    return value
