"""Reading what people type in a column of a sample sheet."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from confomics.arrays import Floats
from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal, listing
from confomics.outcomes.question import Question

MOST_CLASSES = 50
_MOST_CODES = 10  # Up to this many different whole numbers are read as class codes.
_SHORTEST_SAFE_TO_FOLD = 3  # "AA" and "Aa" can be genotypes; "Tumour" and "tumour" are one class.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_number(text: str) -> float:
    """NaN for anything but a finite number."""
    number = float(text) if _NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def annotation(dataset: Dataset, column: str, role: str) -> tuple[str, ...]:
    if column not in dataset.annotations:
        columns = sorted(dataset.annotations, key=lambda name: spelling_key(name) != spelling_key(column))
        raise Refusal(
            "missing-column",
            f"The {role} column “{column}” is not in “{dataset.name}” or its sample sheet.",
            f"Choose one of {listing(columns, 12)}." if columns else "Add a sample sheet that has it.",
        )
    return dataset.annotations[column]


def is_quantity(values: Sequence[str]) -> bool:
    """Numbers that measure something, rather than codes for classes."""
    distinct = set(values) - {""}
    # A unit or a "<" makes a bad number, which is refused by name, rather than one of many classes.
    numeric = {text for text in distinct if re.match(r"[<>≤≥~=\s$€£]*[+\-−]?[.,]?\d", text)}
    numbers = {number for number in map(to_number, numeric) if not math.isnan(number)}
    fractional = len(numbers) > _MOST_CODES / 2 and any(not number.is_integer() for number in numbers)
    all_different = len(numbers) > 4 and len(numbers) > 0.8 * sum(text in distinct for text in values)
    if fractional or all_different or len(numbers) > _MOST_CODES or len(numeric) > MOST_CLASSES:
        return len(numeric) > len(distinct) / 2
    return False


def spelling_key(text: str, keep_case: bool = False) -> str:
    """The same for spellings that mean the same: other spacing, other case, or 1.0 for 1."""
    text = " ".join(text.split())
    if text.endswith("0"):
        text = re.sub(r"^([+-]?\d+)\.0+$", r"\1", text)
    return text if keep_case else text.casefold()


def distinct_values(texts: Iterable[str]) -> list[str]:
    """One spelling of each value, in order."""
    return sorted({spelling_key(text): text for text in sorted(set(texts), reverse=True)}.values())


def unify_spellings(
    values: Sequence[str], column: str, keep_case: bool = False
) -> tuple[list[str], list[Finding]]:
    """Every value in its commonest spelling."""
    spellings: dict[str, list[str]] = {}
    for text, _ in sorted(Counter(values).items(), key=lambda item: (-item[1], item[0])):
        spellings.setdefault(spelling_key(text, keep_case), []).append(text)
    findings = []
    for key, texts in spellings.items():
        if len(texts) == 1:
            continue
        cased = {spelling_key(text, keep_case=True) for text in texts}
        if len(cased) > 1 and 1 < len(key) < _SHORTEST_SAFE_TO_FOLD and key != "no":
            raise Refusal(
                "case-variants",
                f"In “{column}”, {listing(texts)} differ only in case, and may or may not mean the same.",
                "Merge them, or keep them apart.",
                ("merged", "keep_case"),
            )
        findings.append(
            Finding(
                "spellings-merged",
                "warning",
                f"In “{column}”, {listing(texts)} differ only in case or spacing, and count as “{texts[0]}”.",
                "If their case sets them apart, choose to keep case.",
                ("keep_case",),
            )
        )
    usual = {text: texts[0] for texts in spellings.values() for text in texts}
    return [usual[text] for text in values], findings


def meanings(dataset: Dataset, spec: Question) -> list[str | None]:
    """Each outcome after the user's merges: "" if unknown, as without the column, and None if excluded."""
    values = dataset.annotations.get(spec.outcome, ("",) * len(dataset.samples))
    # A value that the user typed exactly wins over another spelling of it.
    exact: dict[str, str | None] = dict(spec.merged)
    exact |= dict.fromkeys(spec.unlabelled, "") | dict.fromkeys(spec.excluded)
    if not exact:
        return list(values)
    loose = {spelling_key(text, spec.keep_case): meaning for text, meaning in exact.items()}
    targets = {target for _, target in spec.merged}

    def meaning(text: str) -> str | None:
        if text in exact or text in targets:
            return exact.get(text, text)
        return loose.get(spelling_key(text, spec.keep_case), text)

    found = {text: meaning(text) for text in set(values)}
    return [found[text] for text in values]


def numbers(texts: Sequence[str], samples: Sequence[str], column: str) -> Floats:
    values = np.array([to_number(text) for text in texts], np.float64)
    wrong = [row for row in np.flatnonzero(np.isnan(values)).tolist() if texts[row]]
    if wrong:
        raise Refusal(
            "not-a-number",
            f"“{column}” should hold numbers, but holds "
            f"{listing(list(dict.fromkeys(texts[row] for row in wrong)))} (first in sample "
            f"“{samples[wrong[0]]}”).",
            "Mark such values as unknown, correct them, or treat the outcome as classes.",
            ("unlabelled", "task"),
        )
    if np.nanmax(np.abs(values), initial=0) > 1e100:
        raise Refusal("not-a-number", f"“{column}” holds numbers above 1e100.", "Correct or rescale them.")
    return values
