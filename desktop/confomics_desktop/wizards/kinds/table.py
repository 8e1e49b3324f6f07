"""The kinds of outcome that the wizard offers, by the value of the spec's `task`."""

from confomics_desktop.wizards.kinds.classes import ClassControls
from confomics_desktop.wizards.kinds.controls import KindControls
from confomics_desktop.wizards.kinds.number import NumberControls

KINDS: dict[str, type[KindControls]] = {
    "classes": ClassControls,
    "number": NumberControls,
}
