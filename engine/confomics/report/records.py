"""predictions.csv and summary.json: a run's results under fixed names, for scripts."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.files import replacing
from confomics.report.coverage import grouping_columns
from confomics.report.document import Column, Table
from confomics.report.reading import Reading, as_objects, sample_names
from confomics.report.regions import region_texts
from confomics.report.samples import p_values, plain_predictions, truth_texts
from confomics.report.shares import Named
from confomics.report.summary import plain_sentence
from confomics.shift.comparison import Comparison


def predictions_table(reading: Reading) -> Table:
    join, classes = reading.joined, reading.run.plan.classes
    columns = [
        Column("sample", sample_names(reading.run)),
        Column("cohort", join(lambda each: as_objects([each.cohort.name]).repeat(each.size))),
        Column("truth", join(truth_texts))
        if classes
        else Column("truth", join(lambda each: each.cohort.truth), "number"),
        Column("prediction", join(plain_predictions), "text" if classes else "number"),
        Column("answer", join(lambda each: each.answers.kind)),
    ]
    if classes:
        p = join(lambda each: p_values(each.cohort))
        columns.append(Column("region", join(region_texts)))
        columns += [Column(f"p({name})", p[:, at], "p") for at, name in enumerate(classes)]
    else:
        columns.append(Column("lower", join(lambda each: np.asarray(each.answers.lower)), "number"))
        columns.append(Column("upper", join(lambda each: np.asarray(each.answers.upper)), "number"))
    return Table("Predictions", tuple(columns))


def write_summary(reading: Reading, path: Path) -> None:
    text = json.dumps(_strict(summary_record(reading)), indent=2, allow_nan=False)
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="ascii")


def summary_record(reading: Reading) -> dict[str, Any]:
    run = reading.run
    record: dict[str, Any] = {
        "kind": run.kind,
        "dataset": run.dataset_name,
        "confidence": reading.level,
        "settings": asdict(run.spec) | asdict(run.plan),
        "requested": asdict(run.spec),
        "counts": asdict(run.counts),
        "claims": [{"guaranteed": claim.guaranteed, "text": claim.text} for claim in reading.claims],
        "cohorts": {each.cohort.name: _cohort(reading, each) for each in reading.evaluations},
        "findings": [asdict(finding) for finding in reading.findings],
        "exchangeability": [asdict(test) for test in run.exchangeability],
        "features": [
            {
                "name": use.name,
                "symbol": use.symbol,
                "selected_share": use.selected_share,
                "in_model": use.in_model,
            }
            for use in run.features
        ],
        "model_id": run.model_id,
        "parent_model_id": run.parent_model_id,
        "created": run.created,
        "sources": [asdict(source) for source in run.sources],
        "data_hashes": run.data_hashes,
        "versions": run.versions,
    }
    if (new := run.cohort("new") or run.before) and new.shift:
        record["shift"] = _shift(new.shift)
    if run.baseline:
        without = Evaluation(run, run.cohorts[0], reading.level, run.baseline.evidence)
        record["baseline"] = {
            "beaten": run.baseline.beaten,
            "p_value": run.baseline.p_value,
            **_figures(without),
        }
    if reading.before:
        record["before"] = _figures(reading.before)
    return record


def _cohort(reading: Reading, evaluation: Evaluation) -> dict[str, Any]:
    cohort = evaluation.cohort
    record = {"summary": plain_sentence(reading, evaluation), **_figures(evaluation)}
    if evaluation.has_truth:
        columns = grouping_columns(reading.run)[cohort.name][0]
        record["coverage_by_class"] = _shares(evaluation.by_class)
        record["coverage_by_size"] = _shares(evaluation.by_size)
        record["coverage_by_annotation"] = {name: _shares(evaluation.by_annotation(name)) for name in columns}
    if cohort.name == "labelled" and reading.run.repeats and not cohort.by_construction:
        record["coverage_by_repeat"] = [each.coverage.value for each in evaluation.repeats()]
    if cohort.shift:
        record["shift"] = _shift(cohort.shift)
    if cohort.effective_size is not None:
        record["effective_size"] = cohort.effective_size
    return record


def _figures(evaluation: Evaluation) -> dict[str, Any]:
    classes = evaluation.answers.regions is not None
    kinds = ("single", "uncertain", "none", "withheld") if classes else ("interval", "withheld")
    record: dict[str, Any] = {
        "samples": evaluation.size,
        "patients": evaluation.patients,
        "answers": {kind: evaluation.count(kind) for kind in kinds},
        "need_an_expert": evaluation.referred.sum(),
    }
    if classes:
        record["undecided"] = (evaluation.count("uncertain") + evaluation.count("withheld")) / evaluation.size
    else:
        record["median_width"] = evaluation.median_width
    if evaluation.has_truth:
        record["coverage"] = asdict(evaluation.coverage)
        record["plain_model"] = asdict(evaluation.plain_classes if classes else evaluation.plain_number)
        if classes:
            record["error_among_single"] = asdict(evaluation.single_error)
    return record


def _shares(named: Named) -> dict[str, Any]:
    return {name: asdict(share) for name, share in named}


def _shift(comparison: Comparison) -> dict[str, Any]:
    return {
        "p_value": comparison.p_value,
        "detected": comparison.detected,
        "statistic": comparison.statistic,
        "reference": comparison.reference_name,
        "new": comparison.new_name,
        "scale": asdict(comparison.scale),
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
