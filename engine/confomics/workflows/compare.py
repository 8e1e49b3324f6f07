"""The shift report for any two datasets, or for the batches of one. No model or label is needed."""

from dataclasses import replace

import numpy as np

from confomics.data.dataset import Dataset
from confomics.findings import Refusal
from confomics.outcomes.texts import annotation, spelling_key
from confomics.progress import SILENT, Progress
from confomics.shift.compare import FEWEST_PATIENTS, compare
from confomics.shift.comparison import Comparison
from confomics.shift.reference import Reference, blind_panel
from confomics.study.encoding import Encoding, blocks_of, suited_treatments
from confomics.study.masking import column_symbols
from confomics.study.samples import one_per_patient, patient_names, patient_numbers
from confomics.workflows.refit import shared_features

_MOST_BATCHES = 30
_MOST_VALUES = 50_000_000  # Up to this size, the features that moved most are sought among all.


def compare_datasets(
    reference: Dataset, new: Dataset, patient: str | None = None, progress: Progress = SILENT
) -> Comparison:
    if patient is not None and patient not in new.annotations:
        annotation(reference, patient, "patient")
    if patient in new.annotations:
        # A patient on both sides would make the cohorts look more alike than they are.
        arrivals = set(patient_names(new, patient))
        others = [name not in arrivals for name in patient_names(reference, patient)]
        if sum(others) >= FEWEST_PATIENTS:
            reference = reference.take_samples(np.flatnonzero(others))
    reference = shared_features(reference, new)
    panel = blind_panel(reference.features, len(reference.samples))
    small = (len(reference.samples) + len(new.samples)) * len(reference.features) <= _MOST_VALUES
    kept = np.arange(len(reference.features)) if small else panel
    treatments = suited_treatments(reference.values, blocks_of(reference))
    if any(one.transform == "log-cpm" for one in treatments) and (new.values < 0).any():
        treatments = suited_treatments(reference.values, blocks_of(reference), "log")
    encoding = Encoding.of(reference, treatments).narrowed(kept)
    old_rows, new_rows = (
        one_per_patient(np.argsort(side.samples), patient_numbers(side, patient), 0)
        for side in (reference, new)
    )
    blind = np.isin(kept, panel)
    old = Reference.of_rows(
        encoding.apply(encoding.match(reference))[old_rows], np.arange(len(kept)), blind, np.zeros_like(blind)
    )
    values = encoding.apply(encoding.match(new), progress.part(0, 0.1, "Comparing"))
    novelty = old.keep(blind).novelty(values[:, blind], progress.part(0.1, 0.3, "Comparing"))
    comparison = compare(
        old,
        values,
        new_rows,
        novelty,
        features=encoding.names,
        symbols=column_symbols(encoding),
        samples=new.samples,
        names=(reference.name, new.name if new.name != reference.name else f"{new.name} (second)"),
        progress=progress.part(0.3, 1, "Comparing"),
    )
    if comparison is None:
        raise Refusal(
            "too-few-samples",
            f"A test for a shift needs {FEWEST_PATIENTS} patients on each side, and features with values in "
            "both.",
            "Choose larger datasets from the same platform.",
        )
    return comparison


def compare_batches(
    dataset: Dataset, column: str, patient: str | None = None, progress: Progress = SILENT
) -> tuple[Comparison, ...]:
    """Each batch against all the others; of two batches, the second against the first."""
    texts = annotation(dataset, column, "batch")
    keys, patients = np.array([spelling_key(text) for text in texts]), patient_numbers(dataset, patient)
    names = {key: text for key, text in sorted(zip(keys.tolist(), texts, strict=True)) if key}
    large = [key for key in names if len(np.unique(patients[keys == key])) >= FEWEST_PATIENTS]
    if not 2 <= len(large) <= _MOST_BATCHES:
        raise Refusal(
            "no-batches",
            f"“{column}” has {len(large):,} values with {FEWEST_PATIENTS} or more patients each.",
            f"Choose a column with 2 to {_MOST_BATCHES} batches, such as site, plate or run.",
        )
    tested = large[1:] if len(names) == 2 else large
    comparisons = []
    for number, key in enumerate(tested):
        rest = names[large[0]] if len(names) == 2 else "the other batches"
        old = replace(dataset.take_samples(np.flatnonzero((keys != key) & (keys != ""))), name=rest)
        new = replace(dataset.take_samples(np.flatnonzero(keys == key)), name=names[key])
        step = progress.part(number / len(tested), (number + 1) / len(tested))
        comparisons.append(compare_datasets(old, new, patient, step))
    tests = len(comparisons)
    return tuple(replace(one, p_value=min(1.0, one.p_value * tests), tests=tests) for one in comparisons)
