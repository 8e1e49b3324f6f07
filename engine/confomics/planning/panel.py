"""The recipe for a panel, from what the user asks of it."""

from collections.abc import Sequence
from dataclasses import replace

from confomics.findings import Refusal, counted, listing
from confomics.models.learners.linear import Linear
from confomics.models.learners.panel import Panel, panel_settings
from confomics.models.recipe import Recipe
from confomics.options import AUTO, options_of
from confomics.study.encoding import Treatment, spans
from confomics.study.spec import LARGEST_PANEL, AnalysisSpec
from confomics.study.study import Study

_PANEL_OPTIONS = ("required", "barred", "reference_genes")
# What a panel can go with, where that is not everything.
_POSSIBLE: dict[str, tuple[object, ...]] = {
    "learner": (AUTO, Linear.key),
    "method": (AUTO, "inductive", "by-site"),
    "features": (None,),
    "tune": (False,),
    "normalised": (False,),
    "transform": (AUTO, "none", "log", "log-cpm"),
}


def without_panel(spec: AnalysisSpec) -> AnalysisSpec:
    return replace(spec, panel=None, required=(), barred=(), reference_genes=None)


def for_a_panel(spec: AnalysisSpec, size: str = AUTO) -> AnalysisSpec:
    """The same question, less the settings that a panel cannot have."""
    usual = {name: able[0] for name, able in _POSSIBLE.items() if getattr(spec, name) not in able}
    return replace(spec, panel=size, **usual)  # type: ignore[arg-type]


def refuse_what_no_panel_can(spec: AnalysisSpec) -> None:
    options = options_of(spec)
    if spec.panel is None:
        if asked := [name for name in _PANEL_OPTIONS if getattr(spec, name) not in (None, ())]:
            message = f"“{options[asked[0]].label}” is for a panel."
            raise Refusal(
                "bad-setting", message, "Give the panel's size, or leave it out.", (asked[0], "panel")
            )
        return
    if spec.estimator is not None or spec.own_scores:
        raise Refusal(
            "bad-setting",
            "A panel has its own formula.",
            "Ask for a panel, or for your own model.",
            ("panel",),
        )
    if wrong := [name for name, able in _POSSIBLE.items() if getattr(spec, name) not in able]:
        raise Refusal(
            "bad-setting",
            "A panel is one fixed formula that reads nothing but its own features, so it cannot have this "
            f"setting of “{options[wrong[0]].label}”.",
            "Leave that as it usually is.",
            (wrong[0], "panel"),
        )


def as_a_panel(
    study: Study, recipe: Recipe, treatments: Sequence[Treatment]
) -> tuple[Recipe, tuple[Treatment, ...]]:
    """Counts lose their library size, which a panel does not measure. The first such block is relative."""
    spec = study.spec
    required, barred = _columns(study, "required"), _columns(study, "barred")
    size = 0 if spec.panel == AUTO else int(spec.panel or 0)
    if both := [study.dataset.features[column] for column in required if column in barred]:
        message = f"{listing(both)} is both required and barred."
        raise Refusal("bad-setting", message, "Choose one.", ("required", "barred"))
    if (taken := len(required) + (spec.reference_genes or 0) + (not required)) > (size or LARGEST_PANEL):
        message = f"The required features and reference genes need a panel of {counted(taken, 'feature')}."
        raise Refusal("bad-setting", message, "Choose a larger one.", ("panel",))
    if len(barred) == len(study.dataset.features):
        raise Refusal(
            "bad-setting", "No feature is left for a panel.", "Bar fewer, or add a matrix.", ("barred",)
        )
    pairs = list(zip(treatments, spans([one.block for one in treatments]), strict=True))
    levelled = [
        (one, span) for one, span in pairs if one.transform == "log-cpm" or one.block.value_kind == "ct"
    ]
    first, span = (
        levelled or (pairs if spec.reference_genes is not None else [(treatments[0], slice(0, 0))])
    )[0]
    settings = panel_settings(
        size,
        len(study.dataset.features),
        required,
        barred,
        span,
        first.block.value_kind == "ct",
        spec.reference_genes,
    )
    logged = tuple(Treatment(one.block, "log") if one.transform == "log-cpm" else one for one in treatments)
    return replace(recipe, learner=Panel.key, settings=settings, features=0), logged


def _columns(study: Study, option: str) -> list[int]:
    """A symbol bars all of its gene's features, and requires one only if it has no other."""
    dataset, found = study.dataset, []
    if not (names := getattr(study.spec, option)):
        return []
    by_name, by_symbol = (
        {name: column for column, name in enumerate(dataset.features)},
        dict[str, list[int]](),
    )
    for column, symbol in enumerate(dataset.symbols or dataset.features):
        by_symbol.setdefault(symbol.casefold(), []).append(column)
    for name in names:
        columns = [by_name[name]] if name in by_name else by_symbol.get(name.casefold(), [])
        if not columns:
            message = f"“{dataset.name}” has no feature or symbol “{name}”."
            raise Refusal("bad-setting", message, f"Write it like {listing(dataset.features, 2)}.", (option,))
        if len(columns) > 1 and option == "required":
            features = listing([dataset.features[column] for column in columns])
            raise Refusal(
                "bad-setting", f"“{name}” is measured by {features}.", "Name one of them.", (option,)
            )
        found += columns
    return list(dict.fromkeys(found))
