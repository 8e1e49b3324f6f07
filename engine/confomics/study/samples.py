"""Who is in a dataset: each sample's outcome, patient and group, as the spec reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Ints
from confomics.data.dataset import Dataset, take
from confomics.data.load import ID_AS_TYPED
from confomics.findings import Refusal, listing
from confomics.guards.patients import patients_from
from confomics.outcomes.kind import Outcome, Truth
from confomics.outcomes.texts import annotation, distinct_values, spelling_key
from confomics.study.spec import AnalysisSpec, Selection

UNSEEN_GROUP = -1
_MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class Samples:
    """Each array has an entry for every row of the dataset."""

    truth: Truth
    patients: Ints  # Numbered by name, so that the order of rows does not change a split.
    groups: Ints


def read_samples(dataset: Dataset, spec: AnalysisSpec, outcome: Outcome, groups: Sequence[str]) -> Samples:
    group_of = np.zeros(len(dataset.samples), np.int64)
    if spec.group is not None:
        place = {spelling_key(name): number for number, name in enumerate(groups)}
        keys = map(spelling_key, annotation(dataset, spec.group, "group"))
        group_of = np.array([place.get(key, UNSEEN_GROUP) for key in keys])
    return Samples(outcome.read(dataset, spec), patient_numbers(dataset, spec.patient_column), group_of)


def chosen(dataset: Dataset, selection: Selection, role: str) -> Bools:
    texts = annotation(dataset, selection.column, role)
    wanted = {spelling_key(value) for value in selection.values}
    among = np.array([spelling_key(text) in wanted for text in texts], bool)
    if not among.any():
        raise Refusal(
            "empty-selection",
            f"No sample has {listing(selection.values)} in “{selection.column}”.",
            f"For the {role}, choose among {listing(sorted(set(texts) - {''}), 12)}.",
        )
    return among


def with_matches(dataset: Dataset, matched: Sequence[tuple[str, str]]) -> Dataset:
    """Each pair is "column:value" and the value that it means."""
    columns = dict(dataset.annotations)
    for named, meaning in matched:
        column = max((name for name in columns if named.startswith(f"{name}:")), key=len, default=None)
        if column is None:
            message = f"“{named}” does not start with a column of “{dataset.name}” and a colon."
            raise Refusal("bad-setting", message, "Write it like sex:female.", ("matched",))
        value = spelling_key(named[len(column) + 1 :])
        pairs = zip(dataset.annotations[column], columns[column], strict=True)
        columns[column] = tuple(meaning if spelling_key(typed) == value else text for typed, text in pairs)
    return replace(dataset, annotations=columns) if matched else dataset


def find_groups(dataset: Dataset, spec: AnalysisSpec, included: Bools) -> tuple[str, ...]:
    if spec.group is None:
        return ()
    groups = distinct_values(take(annotation(dataset, spec.group, "group"), np.flatnonzero(included)))
    if len(groups) > _MOST_GROUPS:
        raise Refusal(
            "too-many-groups",
            f"“{spec.group}” has {len(groups):,} different values, and at most {_MOST_GROUPS} can be groups.",
            "Choose a column such as site, sex or tissue.",
        )
    return tuple(groups)


def patient_names(dataset: Dataset, column: str | None) -> tuple[str, ...]:
    """Without a column, or where it is blank, the sample's id stands in; a repeated id is one patient."""
    ids = dataset.annotations.get(ID_AS_TYPED, dataset.samples)
    named = (column and patients_from(dataset, column)) or ("",) * len(ids)
    # Two spellings taken for one patient cost little; one patient taken for two voids the guarantee.
    return tuple(
        spelling_key(name) if name else f"\t{sample}" for name, sample in zip(named, ids, strict=True)
    )


def patient_numbers(dataset: Dataset, column: str | None) -> Ints:
    """Copies of one sample are one patient too, whatever they are called."""
    names = patient_names(dataset, column)
    number = {name: place for place, name in enumerate(sorted(set(names)))}
    patients = np.array([number[name] for name in names], np.int64)
    for copies in dataset.copies:
        patients[np.isin(patients, patients[copies])] = patients[copies].min()
    return patients


def without_values(dataset: Dataset) -> Bools:
    values = dataset.values
    empty = np.asarray(np.isnan(values[:, :: max(1, values.shape[1] // 200)]).all(axis=1))
    empty[empty] = np.isnan(values[empty]).all(axis=1)
    return empty


def in_id_order(dataset: Dataset, among: Bools) -> Ints:
    return np.array(sorted(np.flatnonzero(among).tolist(), key=dataset.samples.__getitem__), np.int64)


def one_per_patient(rows: Ints, patients: Ints, seed: int) -> Ints:
    """One of `rows` for each patient, drawn blind to outcome and values."""
    shuffled = np.random.default_rng([seed, 1]).permutation(rows)
    return shuffled[np.unique(patients[shuffled], return_index=True)[1]]
