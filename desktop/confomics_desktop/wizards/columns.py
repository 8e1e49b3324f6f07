"""The annotations of a dataset, counted and put into words for the user to choose from."""

from collections import Counter
from collections.abc import Container

from confomics import NO_COLUMN, Dataset, counted

Tallies = dict[str, Counter[str]]

MOST_GROUPS = 200
NO_PATIENT_COLUMN = (NO_COLUMN, "None: each sample is a different patient")
_VALUES_NAMED = 4


def tally(dataset: Dataset) -> Tallies:
    return {name: Counter(values) for name, values in dataset.annotations.items()}


def distinct(counts: Counter[str]) -> int:
    return len(counts) - ("" in counts)


def column_options(
    tallies: Tallies, without: Container[object] = (), groups: bool = False
) -> list[tuple[str, str]]:
    """With `groups`, only the columns that sort the samples into a few groups."""
    return [
        (name, f"{name}  ({_contents(counts)})")
        for name, counts in tallies.items()
        if name not in without and (not groups or _forms_groups(counts))
    ]


def value_options(counts: Counter[str]) -> list[tuple[str, str]]:
    return [
        (value, f"{value or '(blank)'}  ({counted(counts[value], 'sample')})") for value in sorted(counts)
    ]


def size_in_words(dataset: Dataset) -> str:
    return f"{counted(len(dataset.samples), 'sample')} × {counted(len(dataset.features), 'feature')}"


def _forms_groups(counts: Counter[str]) -> bool:
    return 1 < len(counts) <= MOST_GROUPS and len(counts) < counts.total()


def _contents(counts: Counter[str]) -> str:
    if distinct(counts) > _VALUES_NAMED:
        return f"{distinct(counts):,} different values"
    return ", ".join(value[:24] for value, _ in counts.most_common() if value) or "empty"
