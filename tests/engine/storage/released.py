"""Saved files, and the answers that were recorded with them."""

import json
import lzma
from pathlib import Path

import numpy as np
import pytest

from confomics.report import Reading, summary_record

FIXTURES = Path(__file__).parents[2] / "fixtures"


def unpacked(packed, folder):
    path = folder / packed.stem
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    return path


def recorded(packed):
    return json.loads(lzma.decompress(packed.read_bytes()))


def named(project, kind, name):
    return next(entry for entry in project.entries(kind) if entry.name == name)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, np.array(expected, float), rtol=1e-4, atol=1e-5)


def cohorts_of(run):
    return {cohort.name: cohort for cohort in run.cohorts} | (
        {"before": run.before} if hasattr(run, "before") else {}
    )


def answers_of(run):
    """In the form that `assert_answers` expects."""

    def of(cohort):
        arrays = {name: getattr(cohort.evidence, name, None) for name in ("plain", "p_values")}
        record = {"samples": cohort.samples, **listed(arrays | {"novelty": cohort.novelty})}
        for level in (0.8, 0.9):
            found = run.answers(cohort, level)
            record[str(level)] = listed(
                {name: getattr(found, name) for name in ("kind", "regions", "lower", "upper")}
            )
        return record

    def listed(arrays):
        return {name: array.tolist() for name, array in arrays.items() if array is not None}

    return {name: of(cohort) for name, cohort in cohorts_of(run).items()}


def assert_answers(run, cohorts):
    found = cohorts_of(run)
    assert found.keys() == cohorts.keys()
    for name, expected in cohorts.items():
        cohort = found[name]
        assert list(cohort.samples) == expected["samples"]
        assert_close(cohort.novelty, expected["novelty"])
        for array in expected.keys() & {"plain", "p_values"}:
            assert_close(getattr(cohort.evidence, array), expected[array])
        for level in (key for key in expected if key.startswith("0.")):
            answers = run.answers(cohort, float(level))
            assert answers.kind.tolist() == expected[level]["kind"]
            for part in expected[level].keys() - {"kind"}:
                assert_close(getattr(answers, part), expected[level][part])


def figures(record, path=()):
    """Every number of a summary, by its path."""
    if isinstance(record, dict | list):
        items = record.items() if isinstance(record, dict) else enumerate(record)
        return {at: one for key, part in items for at, one in figures(part, (*path, key)).items()}
    return {path: record} if type(record) in (int, float) else {}


def assert_figures(run, summary, without=()):
    found = figures(summary_record(Reading(run)))
    kept = {key: summary[key] for key in summary.keys() - {"settings", "requested"}}
    expected = {
        path: value
        for path, value in figures(kept).items()
        if not any(set(one) <= set(path) for one in without)
    }
    assert {path: found.get(path) for path in expected} == pytest.approx(expected, rel=1e-4, abs=1e-6)
