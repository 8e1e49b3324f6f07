"""A name for an analysis that says how it differs from the one that the wizard would run unasked."""

from typing import Any

from confomics import (
    ALL_FEATURES,
    AUTO,
    NO_COLUMN,
    AnalysisSpec,
    Option,
    Selection,
    counted,
    options_of,
    percent,
)
from confomics_desktop.wording import qualified

_MOST_PHRASES, _LONGEST_LIST = 3, 20
_FIRST = ("holdout", "subset", "class_levels", "covariates")
_UNNAMED = (
    "order",
    "event",
    "event_value",
    "pick_error",
    "own_classes",
    "own_model_saw",
    "further_outcomes",
    "best",
)
# Where the option's label would be a poor name. {} is the value in words.
_PHRASES = {
    "holdout": "{} held out",
    "subset": "only {}",
    "holdout_share": "{} held out",
    "covariates": "with {}",
    "excluded": "without {}",
    "confidence": "{}",
    "class_levels": "{}",
    "learner": "{}",
    "method": "{}",
    "task": "{}",
    "features": "{} features",
    "group": "within each {}",
    "preselected": "shortlist",
    "fixed_panel": "fixed panel",
    "own_scores": "{}",
    "learning_curve": "learning curve",
    "relative": "relative",
    "tune": "tuned",
    "weighted": "weighted",
    "pick": "picking {}",
    "subgroups": "by {}",
}


def analysis_name(
    spec: AnalysisSpec,
    usual: AnalysisSpec,
    parent: AnalysisSpec | None,
    data: str,
    tested_on: str = "",
    purpose: str | None = None,
) -> str:
    """What was changed from `parent` comes first, since the list may have no room for more."""
    options = options_of(spec)
    unusual = [name for name in (*_FIRST, *options) if name not in _UNNAMED and _differs(spec, usual, name)]
    if spec.further_outcomes and "task" in unusual:  # The subject says so.
        unusual.remove("task")
    names = sorted(dict.fromkeys(unusual), key=lambda name: not (parent and _differs(spec, parent, name)))
    phrases = [
        purpose if purpose and name == "class_levels" else _phrase(name, options[name], getattr(spec, name))
        for name in names
    ]
    if tested_on:
        phrases.append(f"tested on {tested_on}")
    return qualified(f"{spec.subject} in {data}", ", ".join(phrases[:_MOST_PHRASES]))


def _differs(spec: AnalysisSpec, other: AnalysisSpec, name: str) -> bool:
    one, two = getattr(spec, name), getattr(other, name)
    return set(one) != set(two) if isinstance(one, tuple) and isinstance(two, tuple) else one != two


def _phrase(name: str, option: Option, value: Any) -> str:
    if name == "features" and value == ALL_FEATURES:
        return "all features"
    if name == "covariates" and len(" and ".join(value)) > _LONGEST_LIST:
        return f"with {counted(len(value), 'clinical feature')}"
    if name == "panel":
        return "panel" if value == AUTO else f"panel of {value}"
    if name == "prevalence":
        return f"prevalence {' and '.join(percent(share) for _, share in value)}"
    plain = option.label.lower() if value is True else f"{option.label.lower()} {{}}"
    return _PHRASES.get(name, plain).format(_in_words(option, value))


def _in_words(option: Option, value: Any) -> str:
    if isinstance(value, Selection):
        return " and ".join(value.values)
    if isinstance(value, tuple):
        pairs = (each if isinstance(each, tuple) else (each,) for each in value)
        return " and ".join(" ".join(_in_words(option, part) for part in pair) for pair in pairs) or "none"
    if isinstance(value, float):
        return percent(value) if option.percent else f"{value:g}"
    return (option.choices or {}).get(value, "none" if value in (None, NO_COLUMN) else str(value))
