"""Filling in what the user left unsaid, from what the sheet shows."""

from collections.abc import Sequence
from dataclasses import replace

from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal, listing
from confomics.guards.codes import doubtful_codes, synonyms, unknown_codes
from confomics.guards.patients import are_alike, find_patients, patients_from
from confomics.outcomes.kind import Outcome
from confomics.outcomes.texts import annotation, spelling_key
from confomics.study.spec import NO_COLUMN, AnalysisSpec

ALIKE_BUT_APART = "patient-column-unused"


def with_patients(dataset: Dataset, spec: AnalysisSpec) -> tuple[AnalysisSpec, list[Finding]]:
    if spec.patient_column is not None:
        if patients_from(dataset, spec.patient_column) is None:
            annotation(dataset, spec.patient_column, "patient")
        return spec, []
    roles = set(replace(spec, subset=None, holdout=None).columns)
    found = find_patients(dataset, roles, dataset.annotations.get(spec.outcome, ()))
    if found is None:
        return replace(spec, patient=NO_COLUMN), []
    about = ("patient",), (found.column,)
    if spec.patient == NO_COLUMN:
        if not are_alike(dataset, found.names):
            return spec, []
        message = (
            f"Each sample was taken for a different patient, but those that share “{found.column}” are far "
            "more alike than chance, which can flatter the results."
        )
        return spec, [Finding(ALIKE_BUT_APART, "warning", message, "Choose it as the patient.", *about)]
    message = f"“{found.column}” groups the samples as patients would, so it was taken for the patient."
    remedy = "If it is something else, choose another patient column, or none."
    return replace(spec, patient=found.column), [Finding("patients-found", "info", message, remedy, *about)]


def with_codes(
    texts: Sequence[str], spec: AnalysisSpec, model: Outcome | None = None
) -> tuple[AnalysisSpec, list[Finding]]:
    """Outcomes that mean "unknown", or that are another name for a class. A `model`'s classes stay."""
    classes = model.classes if model else ()
    said = (*spec.unlabelled, *spec.excluded, *(value for value, _ in spec.merged))
    settled, literal = set(map(spelling_key, said)), set(map(spelling_key, (*spec.literal, *classes)))
    texts = [text for text in texts if text and not (settled and spelling_key(text) in settled)]
    unknown = tuple(text for text in unknown_codes(texts) if spelling_key(text) not in literal)
    texts = [text for text in texts if text not in unknown]
    if not model and (
        doubtful := [text for text in doubtful_codes(texts) if spelling_key(text) not in literal]
    ):
        raise Refusal(
            "doubtful-codes",
            f"In “{spec.outcome}”, {listing(doubtful)} may be a real outcome, or a code for unknown.",
            "Mark it as unknown, or have it taken as typed.",
            ("unlabelled", "literal"),
        )
    # A model's class has to be the commonest spelling.
    usual = synonyms([*texts, *classes * (len(texts) + 1)])
    merged = tuple((text, name) for text, name in usual.items() if spelling_key(text) not in literal)
    findings, remedy = [], "If that is wrong, have them taken as typed."
    if unknown:
        message = f"Taken as unknown in “{spec.outcome}”: {listing(unknown)}."
        findings.append(Finding("unknown-codes", "info", message, remedy, ("literal",), unknown))
    if merged:
        pairs = ", ".join(f"“{text}” counts as “{name}”" for text, name in merged)
        message, rarer = f"In “{spec.outcome}”, {pairs}.", tuple(dict(merged))
        findings.append(Finding("synonyms-merged", "info", message, remedy, ("literal",), rarer))
    return replace(spec, unlabelled=(*spec.unlabelled, *unknown), merged=(*spec.merged, *merged)), findings


def unused_meanings(typed: Sequence[str], spec: AnalysisSpec) -> list[Finding]:
    named = (*spec.unlabelled, *spec.excluded, *(value for value, _ in spec.merged))
    present = {spelling_key(text) for text in set(typed)} if named else set()
    absent = [value for value in named if spelling_key(value) not in present]
    if not absent or (set(absent) <= set(spec.unlabelled) and "" in present):  # The reader blanks "NA".
        return []
    message = f"No sample has the outcome {listing(absent)}, so that setting changed nothing."
    return [Finding("value-not-found", "warning", message, "Check its spelling.")]
