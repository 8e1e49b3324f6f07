"""The kinds of outcome that the wizard offers, by the value of the spec's `task`."""

from confomics_desktop.wizards.kinds.classes import ClassControls
from confomics_desktop.wizards.kinds.controls import KindControls
from confomics_desktop.wizards.kinds.number import NumberControls
from confomics_desktop.wizards.kinds.ordered import OrderedControls
from confomics_desktop.wizards.kinds.several import SeveralControls
from confomics_desktop.wizards.kinds.survival import SurvivalControls

KINDS: dict[str, type[KindControls]] = {
    "classes": ClassControls,
    "ordered": OrderedControls,
    "number": NumberControls,
    "several": SeveralControls,
    "survival": SurvivalControls,
}
