"""Looking for a shift between two datasets, or between the batches of one."""

from confomics_desktop.desk import Desk
from confomics_desktop.wizards.compare import CompareWizard


def start(desk: Desk) -> None:
    shown, wizard = desk.shown, desk.open(CompareWizard(desk.workspace))
    if shown and shown.kind == "dataset":
        wizard.data.source.choose(shown.id)
