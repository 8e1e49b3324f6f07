"""A run's settings in words. They follow from the options, each of which is declared once."""

from dataclasses import fields
from typing import Any

from confomics.findings import counted, percent
from confomics.options import AUTO, Option, options_of
from confomics.outcomes import foreign_options
from confomics.results.runs import Analysis, Prediction, Run
from confomics.study.spec import Selection

_ALWAYS = ("outcome", "confidence", "seed")
_LABELS = {
    "task": "Kind of outcome",
    "confidence": "Level chosen before the run",
    "group": "Calibrated within",
}
_OF_THE_TRAINING_RUN = ("subset", "holdout", "holdout_share", "folds", "repeats")


def settings_rows(run: Run, automatic: str = ", chosen automatically") -> list[tuple[str, str]]:
    """Every setting in force. Options that were left off are not listed."""
    spec, settled = run.spec, run.plan.settings
    usual = {one.name: one.default for one in fields(spec)}
    requested = run.requested if isinstance(run, Analysis) else spec
    skipped = {
        *foreign_options(type(run.plan.outcome)),
        *(() if when_analysed(run) else _OF_THE_TRAINING_RUN),
    }
    rows = []
    for name, option in options_of(spec).items():
        value = settled.get(name, getattr(spec, name))
        if name in skipped or (value == usual[name] and name not in settled and name not in _ALWAYS):
            continue
        words = _selection(run) if name == "features" else _words(value, option)
        words = {"method": run.plan.method.label, "learner": run.plan.learner.label}.get(name, words)
        unasked = getattr(requested, name) in (AUTO, None)
        rows.append((_LABELS.get(name, option.label), words + automatic if unasked else words))
    return [*rows, ("Evaluation", evaluation_words(run).capitalize())]


def when_analysed(run: Run) -> bool:
    """Whether the subset and the hold-out in its spec are its own, and not its model's."""
    return isinstance(run, Analysis)


def _selection(run: Run) -> str:
    kept = run.plan.recipe.features
    return f"{kept:,}, selected by MRMR in each fit" if kept else "All"


def _words(value: Any, option: Option) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, Selection):
        return f"{value.column}: {', '.join(value.values)}"
    if isinstance(value, tuple):
        parts = [one if isinstance(one, tuple) else (one,) for one in value]
        return "; ".join(": ".join(_words(each, option) for each in part) for part in parts)
    if isinstance(value, float):
        return percent(value) if option.percent else f"{value:.12g}"
    return (option.choices or {}).get(value, str(value))


def evaluation_words(run: Run) -> str:
    if isinstance(run, Prediction):
        return "the locked model on new samples"
    if not run.counts.folds or not isinstance(run, Analysis):
        return "leaving out one patient at a time"
    times = f", {len(run.repeats) + 1} times" if run.repeats else ""
    return f"{run.counts.folds}-fold cross-validation by patient{times}"


def split_sentence(run: Run) -> str:
    counts = run.counts
    built = (
        f"All {counted(counts.patients, 'labelled patient')} serve both to fit and to calibrate the model."
    )
    if not counts.fitting_patients:
        built = f"Your model was made elsewhere, and {counted(counts.patients, 'patient')} calibrate it."
    elif run.plan.adopted or not run.plan.method.everyone_calibrates:
        built = (
            f"The model was fitted on {counted(counts.fitting_patients, 'patient')} and calibrated on "
            f"{counts.calibrating_patients:,} others."
        )
    return built if isinstance(run, Prediction) else f"{built} It was evaluated by {evaluation_words(run)}."
