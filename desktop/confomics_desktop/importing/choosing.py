"""Choosing the files to import."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from confomics import GUESSED, FileOptions, Role
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.layouts import PAGE_MARGINS, STRETCH, column, holder, row
from confomics_desktop.widgets.text import Label

_FORMATS = (
    "Tables as text, Excel or Parquet; exports of MaxQuant, FragPipe, DIA-NN, Spectronaut, Olink, SomaScan, "
    "qPCR and NanoString; GEO, R, SPSS and more.\nFolders and archives too. Your files are never changed."
)


@dataclass
class ChosenFile:
    path: Path
    role: Role | None = None  # None until it is guessed.
    options: FileOptions = GUESSED
    role_is_guess: bool = True


def invitation(ask: Callable[[], None]) -> QWidget:
    texts = (
        Label("Drop your files here", "title"),
        Label("The matrix of measurements and, if you have one, its sample sheet.", "lead"),
        Label(_FORMATS, "muted"),
    )
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    choose = row(STRETCH, button("Choose files…", ask, "primary"), STRETCH)
    card = Card("", STRETCH, texts[0], texts[1], 10, choose, 10, texts[2], STRETCH)
    return holder(column(card, margins=PAGE_MARGINS))
