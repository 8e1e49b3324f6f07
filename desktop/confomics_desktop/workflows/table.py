"""Every workflow of the window. Menus, the buttons above an entry and the model's tiles come from here.

The menus are built at start-up, so a workflow's own file is only named, and imported later.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from confomics import Entry

Condition = Callable[[Sequence[Entry], Entry | None], bool]  # Of the project's entries, and the one shown.


def always(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return True


def a_model(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return any(entry.kind == "model" for entry in entries)


def an_analysis_shown(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return shown is not None and shown.run_kind == "analysis"


def a_dataset_shown(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return shown is not None and shown.kind == "dataset"


def a_history_shown(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return shown is not None and shown.kind == "history"


def two_results(entries: Sequence[Entry], shown: Entry | None) -> bool:
    return sum(entry.kind == "analysis" for entry in entries) > 1


@dataclass(frozen=True)
class Workflow:
    """`button_on` and `more_on` hold kinds of entry: a run's kind, "dataset", "model" or "comparisons"."""

    title: str  # For the menu, with & before its key.
    function: str  # "module:function" in this package. It takes a `Desk`.
    possible: Condition = always
    button_on: tuple[str, ...] = ()
    more_on: tuple[str, ...] = ()  # Only in the entry's More menu.
    short_title: str = ""  # Beside an entry, if the title would be too long there.
    keys: str = ""
    icon: str = ""  # With `explanation`, it is a tile on the model's page.
    explanation: str = ""

    @property
    def label(self) -> str:
        return self.short_title or self.title.replace("&", "")

    def load(self) -> Callable[[Any], object]:
        module, _, name = self.function.partition(":")
        return getattr(import_module(f"{__package__}.{module}"), name)


NEW_ANALYSIS = Workflow(
    "&New analysis", "analyse:start", button_on=("dataset",), short_title="Analyse", keys="Ctrl+N"
)
EXPORT_MODEL = Workflow(
    "&Export the model…",
    "export_model:start",
    a_model,
    more_on=("model",),
    icon="folder",
    explanation="Save it as a file that a colleague can open.",
)

# A line separates the groups in the menu.
WORKFLOWS = (
    (
        NEW_ANALYSIS,
        Workflow("Calibrate &your own model", "analyse:start_with_scores"),
        Workflow("Change &settings", "analyse:vary", an_analysis_shown, ("analysis",), keys="Ctrl+D"),
        Workflow("&Run again", "analyse:repeat", an_analysis_shown, more_on=("analysis",), keys="Ctrl+R"),
        Workflow(
            "Check on &held-out patients", "held_out_check:start", an_analysis_shown, more_on=("analysis",)
        ),
        Workflow(
            "&Would more patients help?", "analyse:learning_curve", an_analysis_shown, more_on=("analysis",)
        ),
        Workflow("Side &by side…", "side_by_side:start", two_results, more_on=("analysis",)),
    ),
    (
        Workflow(
            "&Predict new samples",
            "apply_model:predict",
            a_model,
            button_on=("analysis", "recalibration"),
            more_on=("prediction", "model", "history"),
            keys="Ctrl+Shift+P",
            icon="analysis",
            explanation="Answer for one sample or thousands.",
        ),
        Workflow(
            "&Adopt at a new site",
            "apply_model:adopt",
            a_model,
            button_on=("prediction",),
            more_on=("analysis", "model", "history"),
            icon="comparison",
            explanation="Fit it to local samples with a known outcome.",
        ),
        Workflow(
            "Ma&ke a panel…",
            "make_panel:start",
            a_model,
            button_on=("analysis",),
            more_on=("prediction", "recalibration", "model"),
        ),
        EXPORT_MODEL,
    ),
    (
        Workflow(
            "&Monitor the model",
            "monitor:show",
            a_model,
            button_on=("prediction",),
            more_on=("model",),
            short_title="Monitor",
            icon="waiting",
            explanation="See all that it has answered, and any drift.",
        ),
        Workflow("Add &outcomes…", "monitor:outcomes", a_history_shown, button_on=("history",)),
        Workflow("Record the ca&use…", "monitor:cause", a_history_shown, button_on=("history",)),
    ),
    (
        Workflow(
            "&Compare datasets or batches", "compare:start", button_on=("dataset",), short_title="Compare"
        ),
        Workflow("A&ttach a sheet…", "attach_sheet:start", a_dataset_shown, button_on=("dataset",)),
    ),
)


def every_workflow() -> list[Workflow]:
    return [workflow for group in WORKFLOWS for workflow in group]
