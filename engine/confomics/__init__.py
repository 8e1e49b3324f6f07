"""Conformal prediction for omics data.

A name is imported when it is first used, so that the window opens before NumPy has loaded. `__init__.pyi`
lists the same names for type checkers.
"""

from importlib import import_module

__version__ = "0.2.0"

_NAMES = {
    "api.estimators": ("ConformalClassifier", "ConformalRegressor"),
    "api.functions": ("analyse", "explain", "monitor", "predict", "recalibrate"),
    "api.result": ("Result",),
    "api.warning": ("ConfomicsWarning",),
    "arrays": ("Array", "Floats", "Ints", "Matrix"),
    "data.dataset": ("Dataset",),
    "data.edit": ("as_annotations",),
    "data.inspection": ("Inspection", "inspect", "of_sheet"),
    "data.load": ("attach_sheets", "load_dataset"),
    "data.options": (
        "Combine",
        "DECIMALS",
        "FileOptions",
        "GUESSED",
        "NO_HEADER",
        "NO_IDS",
        "Orientation",
        "PLAIN_TABLE",
        "ReadOptions",
        "Role",
        "SEPARATORS",
    ),
    "data.pca": ("principal_components",),
    "data.preview": ("Preview", "PreviewColumn", "PreviewRow", "guess_roles", "preview"),
    "data.quality": ("as_numbers", "likely_outcome", "missing_by_sample"),
    "data.readers.format": ("column_letters",),
    "data.readers.layout": ("Hints",),
    "data.readers.sheet": ("read_sheet",),
    "data.value_kind": ("value_kind",),
    "files": ("replacing", "replacing_together", "require_writable"),
    "findings": ("Finding", "Refusal", "counted", "gravest_first", "listing", "percent"),
    "guards.batches": ("confounded_column",),
    "options": ("AUTO", "Option", "options_of"),
    "outcomes.several": ("numeric_columns",),
    "outcomes.texts": ("MOST_CLASSES",),
    "planning.panel": ("for_a_panel",),
    "planning.proposal": ("Check", "check"),
    "planning.suggestions": ("Suggestion", "other_kinds_options", "suggest", "supported_levels"),
    "progress": ("Cancelled", "Progress", "SILENT"),
    "results.claims": ("claim", "findings_at", "model_claim"),
    "results.history": ("History",),
    "results.model": ("Model",),
    "results.plan": ("Plan",),
    "results.runs": ("Analysis", "Run"),
    "storage.entry": ("Entry", "Kind", "SUFFIX"),
    "storage.histories": ("entered", "history_entry", "save_history"),
    "storage.model_file": ("load_model", "patient_data_path", "save_model"),
    "storage.project": ("Project",),
    "study.spec": ("ALL_FEATURES", "AnalysisSpec", "NO_COLUMN", "PredictSpec", "Selection", "UseSpec"),
    "workflows.explain_run": ("Explainer", "Why"),
    "workflows.first_look": ("check_prediction",),
    "workflows.history": ("add_outcomes", "record_cause"),
    "workflows.intake": ("missing_features",),
    "workflows.own_model": ("score_columns",),
    "workflows.refit": ("training_for",),
    "workflows.share": ("shareable",),
    "workflows.unknown_values": ("UnknownValues", "unknown_to_covariates", "unknown_to_model"),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
# What docs/python.md describes. The other names serve the desktop, and may change with it.
__all__ = [
    "ConfomicsWarning",
    "ConformalClassifier",
    "ConformalRegressor",
    "Model",
    "Refusal",
    "Result",
    "analyse",
    "explain",
    "load_model",
    "monitor",
    "predict",
    "recalibrate",
    "save_model",
]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
