"""Conformal prediction for omics data.

A name is imported when it is first used, so that the window opens before NumPy has loaded. `__init__.pyi`
lists the same names for type checkers.
"""

from importlib import import_module

__version__ = "0.1.0"

_NAMES = {
    "data.dataset": ("Dataset",),
    "findings": ("Finding", "Refusal"),
    "outcomes.texts": ("MOST_CLASSES",),
    "planning.proposal": ("Check", "Proposal", "check"),
    "planning.suggestions": ("Suggestion", "other_kinds_options", "suggest", "supported_levels"),
    "results.claims": ("claim", "findings_at", "model_claim"),
    "results.model": ("Model",),
    "results.plan": ("Plan",),
    "results.runs": ("Adoption", "Analysis", "Prediction", "Run"),
    "shift.comparison": ("Comparison",),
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
