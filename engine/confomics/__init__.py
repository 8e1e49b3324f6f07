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
    "data.load": ("attach_sheets", "load_dataset"),
    "files": ("replacing", "replacing_together", "require_writable"),
    "findings": ("Finding", "Refusal", "counted", "gravest_first", "listing", "percent"),
    "guards.batches": ("confounded_column",),
    "options": ("AUTO", "Option", "options_of"),
    "outcomes.several": ("numeric_columns",),
    "outcomes.texts": ("MOST_CLASSES",),
    "planning.panel": ("for_a_panel",),
    "planning.proposal": ("Check", "Proposal", "check"),
    "planning.suggestions": ("Suggestion", "other_kinds_options", "suggest", "supported_levels"),
    "progress": ("SILENT", "Cancelled", "Progress"),
    "results.claims": ("claim", "findings_at", "model_claim"),
    "results.history": ("History",),
    "results.model": ("Model",),
    "results.plan": ("Plan",),
    "results.runs": ("Adoption", "Analysis", "Prediction", "Run"),
    "shift.comparison": ("Comparison",),
    "storage.entry": ("SUFFIX", "Entry", "Kind"),
    "storage.histories": ("entered", "history_entry", "save_history"),
    "storage.model_file": ("load_model", "patient_data_path", "save_model"),
    "storage.project": ("Project",),
    "study.spec": ("ALL_FEATURES", "NO_COLUMN", "AnalysisSpec", "PredictSpec", "Selection", "UseSpec"),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
