"""A control for each guess about one file. Left on Automatic, it shows what was guessed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from confomics import DECIMALS, NO_HEADER, NO_IDS, PLAIN_TABLE, SEPARATORS, FileOptions, Preview, Role
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.layouts import STRETCH, column, holder, row
from confomics_desktop.widgets.text import Label

Choices = Sequence[tuple[Any, str]]

_PER_ROW = 4
_FIELDS = {
    "role": (
        "This file is",
        "A matrix holds the measurements. A sheet describes the samples (outcome, patient, batch) or the "
        "features (gene symbols). Only matrices supply features.",
    ),
    "orientation": ("Samples are in", "Whether each sample is a row or a column of the file."),
    "header_row": ("Header row", "The line that names the columns. Lines above it are skipped."),
    "id_column": (
        "Ids are in",
        "The column that names each row. A sheet is matched to the matrix by these ids, in any order.",
    ),
    "worksheet": (
        "Worksheet",
        "The worksheet of an Excel workbook, the layer of an h5ad file, or the table of an R file.",
    ),
    "separator": ("Separator", "The character between the cells of a line."),
    "decimal": (
        "Decimal mark",
        "Whether one and a half is written 1.5 or 1,5. The other mark is for thousands.",
    ),
    "missing": (
        "Also missing",
        "Blanks, NA, NaN, null, #N/A and the like always mean “no value”. Type any other spelling here, "
        "with semicolons between several: <LOD; -999",
    ),
    "quantity": (
        "Values are",
        "Some programs write several numbers for each sample and feature. One of them is read. Choose "
        "“Every column” if the layout was mistaken and the file is a plain table.",
    ),
    "references": (
        "Reference genes",
        "For Ct values from qPCR. Each sample's mean Ct of these genes is subtracted from all its values. "
        "Type them with semicolons between, or “none” to keep the plain Ct.",
    ),
    "combine": (
        "The matrices add",
        "Whether each further matrix holds more samples, or more features of the same samples.",
    ),
}
_TYPED = {"missing": "such as <LOD; -999", "references": "such as GAPDH; ACTB"}
_SELDOM = ("quantity", "references", "combine")  # Shown only where they apply.


class FileControls(QWidget):
    role_chosen = Signal(str)
    options_chosen = Signal(FileOptions)
    combine_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._options = FileOptions()
        self.boxes = {field: QComboBox() for field in _FIELDS if field not in _TYPED}
        self.lines = {field: QLineEdit(placeholderText=example) for field, example in _TYPED.items()}
        for field, line in self.lines.items():
            line.editingFinished.connect(partial(self._on_typed, field))
        for text, value in (("Automatic", None), ("Samples", "samples"), ("Features", "features")):
            self.boxes["combine"].addItem(text, value)
        for field, box in self.boxes.items():
            box.activated.connect(partial(self._on_choice, field))
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        self._captions, self._cells = {}, {}
        for at, (field, (title, explanation)) in enumerate(_FIELDS.items()):
            control = self.boxes[field] if field in self.boxes else self.lines[field]
            control.setAccessibleName(title)
            control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._captions[field] = Label(title, "muted", wrap=False)
            caption = row(self._captions[field], HelpButton(title, explanation), STRETCH, spacing=2)
            self._cells[field] = holder(column(caption, control, spacing=0))
            grid.addWidget(self._cells[field], at // _PER_ROW, at % _PER_ROW)
            grid.setColumnStretch(at % _PER_ROW, 1)
        self._show_seldom(())

    def show_file(self, role: Role, options: FileOptions, preview: Preview, several: bool) -> None:
        """`several` is whether there are other matrices."""
        self._options = options
        is_table = not preview.format.startswith("AnnData")
        lines = [(row.line, f"Line {row.line}") for row in preview.rows if is_table]
        columns = [(f"#{column.position + 1}", column.title) for column in preview.columns if is_table]
        ids = next((f"#{column.position + 1}" for column in preview.columns if column.use == "ids"), None)
        orientations = [("samples-in-rows", "Rows"), ("samples-in-columns", "Columns")]
        separators = [(mark, name.capitalize()) for name, mark in SEPARATORS.items()]
        self._fill("orientation", orientations, preview.orientation)
        self._fill("header_row", lines and [(NO_HEADER, "None"), *lines], preview.header_row)
        self._fill("id_column", columns and [(NO_IDS, "No column"), *columns], ids)
        self._fill("worksheet", [(name, name) for name in preview.worksheets], preview.worksheet)
        self._fill(
            "separator", [] if preview.rows and preview.separator is None else separators, preview.separator
        )
        self._fill("decimal", [(mark, name.capitalize()) for name, mark in DECIMALS.items()], preview.decimal)
        roles = self.boxes["role"]
        roles.clear()
        roles.addItem("A matrix", "matrix")
        roles.addItem("A sheet", "sheet")
        roles.setCurrentIndex(roles.findData(role))
        quantities = [*((name, name) for name in preview.quantities), (PLAIN_TABLE, "Every column")]
        self._fill("quantity", quantities, preview.quantity)
        for field, line in self.lines.items():
            if not line.isModified():
                line.setText("; ".join(getattr(options, field)))
        applies = {
            "quantity": preview.quantities or options.quantity,
            "references": preview.may_be_ct or options.references,
            "combine": several,
        }
        self._show_seldom([field for field in _SELDOM if applies[field] and role == "matrix"])

    def _show_seldom(self, shown: Sequence[str]) -> None:
        self.offers_choices = bool({"quantity", "references"} & set(shown))  # Of science, not of layout.
        for field in _SELDOM:
            self._grid.removeWidget(self._cells[field])
            self._cells[field].setVisible(field in shown)
        start = 0
        for field in shown:
            span = 2 if field == "quantity" else 1  # The names of quantities are long.
            self._grid.addWidget(self._cells[field], len(_FIELDS) // _PER_ROW, start, 1, span)
            start += span

    def ask(self, settings: Sequence[str]) -> None:
        """Mark the control that answers a refusal about these settings, and no other."""
        first = [setting.removeprefix("samples_") for setting in settings[:1]]
        for field, caption in self._captions.items():
            asked = field in first
            caption.setText(_FIELDS[field][0] + (": choose" if asked else ""))
            caption.setProperty("role", "error" if asked else "muted")
            caption.style().polish(caption)

    def _fill(self, field: str, choices: Choices, guess: object) -> None:
        box, chosen = self.boxes[field], getattr(self._options, field)
        guessed = next((text for value, text in choices if value == guess and chosen is None), "")
        box.clear()
        box.addItem(f"{guessed} (auto)" if guessed else "Automatic", None)
        for value, text in choices:
            box.addItem(text, value)
        box.setCurrentIndex(0 if chosen is None else max(0, box.findData(chosen)))
        box.setEnabled(bool(choices) or chosen is not None)

    def _on_choice(self, field: str, index: int) -> None:
        value = self.boxes[field].itemData(index)
        if field == "role":
            self.role_chosen.emit(value)
        elif field == "combine":
            self.combine_chosen.emit(value)
        elif field == "worksheet":  # Nothing said about another worksheet holds for this one.
            self.options_chosen.emit(FileOptions(worksheet=value))
        else:
            self.options_chosen.emit(replace(self._options, **{field: value}))

    def _on_typed(self, field: str) -> None:
        self.lines[field].setModified(False)
        typed: Any = tuple(filter(None, map(str.strip, self.lines[field].text().split(";"))))
        if typed != getattr(self._options, field):
            self.options_chosen.emit(replace(self._options, **{field: typed}))
