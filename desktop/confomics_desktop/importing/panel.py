"""The files of one dataset: their previews, the guesses made, and the controls to correct those."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QScrollArea, QStackedLayout, QWidget

from confomics import (
    Combine,
    Dataset,
    FileOptions,
    Finding,
    Hints,
    Inspection,
    Preview,
    PreviewRow,
    Progress,
    ReadOptions,
    Role,
    counted,
    guess_roles,
    load_dataset,
    of_sheet,
    preview,
    read_sheet,
)
from confomics_desktop import jobs
from confomics_desktop.importing.choosing import ChosenFile, invitation
from confomics_desktop.importing.controls import FileControls
from confomics_desktop.importing.preview_table import PreviewTable
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.dialogs import ask_open_paths
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import Fold
from confomics_desktop.widgets.layouts import PAGE_MARGINS, STRETCH, column, holder, row
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip

T = TypeVar("T")

_SIDE_WIDTH = 370
_MOST_HINTS = 70_000


class ImportPanel(QWidget):
    """`dataset` is None while the files are being read, and if they are refused."""

    changed = Signal()

    def __init__(self, known_features: Sequence[str] = (), annotation_columns: Sequence[str] = ()) -> None:
        super().__init__()
        self.dataset: Dataset | None = None
        self.files: list[ChosenFile] = []
        self._base = ReadOptions(annotation_columns=annotation_columns, known_features=known_features)
        # A table of a model's scores, or of a few genes, looks like a sheet.
        self.needs_no_matrix = 0 < len(known_features) <= 50
        self._reading: jobs.Job | None = None
        self._previewing: jobs.Job | None = None
        self._refusal: Finding | None = None
        self._shown: ChosenFile | None = None  # The file that the controls stand for.
        self.setAcceptDrops(True)

        self._pages = QStackedLayout(self)
        self._pages.addWidget(invitation(self._ask_for_files))
        self._pages.addWidget(holder(row(self._side(), self._file_view(), spacing=16, margins=PAGE_MARGINS)))

    @property
    def busy(self) -> bool:
        return self._reading is not None

    def add_files(self, paths: Iterable[Path], role: Role | None = None) -> None:
        """Without `role`, each file's is guessed. A folder or an archive is one entry."""
        present = {(file.path, file.role if role else None) for file in self.files}
        found = dict.fromkeys(map(Path, paths))
        added = [
            ChosenFile(path, role, role_is_guess=not role) for path in found if (path, role) not in present
        ]
        if not added:
            return
        self.files += added
        self._list_files(len(self.files) - len(added))
        self._read()

    def _side(self) -> QWidget:
        self.file_list = QListWidget()
        self.file_list.setAccessibleName("Files")
        self.file_list.setFixedHeight(112)
        self.file_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.file_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.file_list.currentRowChanged.connect(self._preview)
        self.summary = Label("", "heading")
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName("Reading the files")
        self.stop_button = button("Stop", self._stop)
        self._again = button("Read again", self._read, "quiet")
        self._progress = holder(row(self._bar, self.stop_button))
        self.findings = FindingsView()
        messages = QScrollArea(widgetResizable=True)
        messages.setWidget(holder(column(self.findings, STRETCH)))
        self.remove_button = button("Remove", self._remove, "quiet")
        adding = row(
            button("Add matrix…", partial(self._ask_for_files, "matrix")),
            button("Add sheet…", partial(self._ask_for_files, "sheet")),
            STRETCH,
            self.remove_button,
        )
        heading = row(self.summary, self._again)
        heading.setStretch(0, 1)
        side = holder(column(self.file_list, adding, 4, heading, self._progress, messages))
        side.setFixedWidth(_SIDE_WIDTH)
        return side

    def _file_view(self) -> QWidget:
        self.controls = FileControls()
        self.controls.role_chosen.connect(self._set_role)
        self.controls.options_chosen.connect(self._set_options)
        self.controls.combine_chosen.connect(self._set_combine)
        self.corrections = Fold("Correct how this file is read", self.controls)
        self.layout_name = ElidedLabel("", "heading")
        self.table = PreviewTable()
        self.table.selectionModel().selectionChanged.connect(self._offer_marking)
        self._caption = ElidedLabel("", "muted")
        self._caption.setMinimumHeight(32)  # As with the buttons beside it, so that the table does not jump.
        self.annotation_button = button("Read as annotation", partial(self._mark, False))
        self.measurement_button = button("Read as values", partial(self._mark, True))
        marking = row(self._caption, self.annotation_button, self.measurement_button)
        marking.setStretch(0, 1)
        self._offer_marking()
        return holder(column(self.layout_name, self.corrections, self.table, marking))

    @property
    def _current(self) -> ChosenFile | None:
        at = self.file_list.currentRow()
        return self.files[at] if 0 <= at < len(self.files) else None

    def _ask_for_files(self, role: Role | None = None) -> None:
        self.add_files(ask_open_paths(self, f"Choose a {role}" if role else "Choose the data files"), role)

    def _list_files(self, current: int) -> None:
        self.file_list.blockSignals(True)
        self.file_list.clear()
        for file in self.files:
            item = QListWidgetItem(
                f"{file.role.capitalize()}:  {file.path.name}" if file.role else file.path.name
            )
            item.setToolTip(tooltip(str(file.path)))
            self.file_list.addItem(item)
        self.file_list.setCurrentRow(min(current, len(self.files) - 1))
        self.file_list.blockSignals(False)
        self._pages.setCurrentIndex(int(bool(self.files)))

    def _remove(self) -> None:
        at = self.file_list.currentRow()
        del self.files[at]
        self._list_files(at)
        self._read()

    def _set_role(self, role: Role) -> None:
        if (file := self._current) and file.role != role:
            file.role, file.role_is_guess = role, False
            file.options = replace(file.options, orientation=None, annotations=(), measurements=())
            self._list_files(self.file_list.currentRow())
            self._read()

    def _set_options(self, options: FileOptions) -> None:
        if (file := self._current) and file.options != options:
            file.options = options
            self._read()

    def _set_combine(self, how: Combine | None) -> None:
        self._base = replace(self._base, combine=how)
        self._read()

    def _mark(self, measured: bool) -> None:
        if file := self._current:
            chosen = self.table.chosen()
            names = [it.name if isinstance(it, PreviewRow) else f"#{it.position + 1}" for it in chosen]
            annotations = [name for name in file.options.annotations if name not in names]
            measurements = [name for name in file.options.measurements if name not in names]
            (measurements if measured else annotations).extend(names)
            self._set_options(
                replace(file.options, annotations=tuple(annotations), measurements=tuple(measurements))
            )

    def _offer_marking(self) -> None:
        file = self._current
        uses = {it.use for it in self.table.chosen()} if file and file.role == "matrix" else set()
        uses = uses if self.table.preview.header_row is not None else set()
        self.annotation_button.setVisible(bool(uses & {"measurement", "data"}))
        self.measurement_button.setVisible(bool(uses & {"annotation", "unused"}))

    def _read(self) -> None:
        """Guess the roles that are open, then preview and load. Any later change starts this anew."""
        self._cancel()
        self._show(None, "Reading…" if self.files else "")
        guessed = [file for file in self.files if file.role_is_guess]
        if all(file.role for file in self.files):
            self._load()
        else:
            paths = [file.path for file in self.files]
            self._start(
                lambda progress: guess_roles(paths, progress=progress), partial(self._on_roles, guessed)
            )

    def _on_roles(self, guessed: list[ChosenFile], roles: list[Role]) -> None:
        if self.needs_no_matrix and "matrix" not in roles:
            roles = ["matrix", *roles[1:]]
        for file, role in zip(self.files, roles, strict=True):
            if any(file is other for other in guessed):
                file.role = role
        self._reading = None
        self._list_files(self.file_list.currentRow())
        self._load()

    def _load(self) -> None:
        self._preview()
        matrices = [file.path for file in self.files if file.role == "matrix"]
        sheets = [file.path for file in self.files if file.role == "sheet"]
        if matrices:
            options = replace(self._base, each={(f.role, f.path): f.options for f in self.files if f.role})
            self._start(partial(load_dataset, matrices, sheets, options), self._on_loaded)
        elif sheets:
            path, alone = self.files[0].path, self.files[0].options
            self._start(
                lambda progress: of_sheet(read_sheet(path, alone, (), progress)), self._on_sheet_alone
            )

    def _on_sheet_alone(self, sheet: Inspection) -> None:
        size = counted(sheet.samples, "sample") if sheet.samples else counted(sheet.features, "feature")
        columns = counted(len(sheet.annotations), "column")
        message = f"“{self.files[0].path.name}” is a {sheet.kind}: {size}, {columns}."
        remedy = "Add the matrix too. If this file is the matrix, say so under “This file is”."
        self._show(
            None, "No matrix yet", Finding("no-measurements", "info", message, remedy), *sheet.findings
        )

    def _start(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self._reading = jobs.start(work, self, done, self._on_refused)
        self._reading.progressed.connect(self._on_progress)
        self._bar.setValue(0)
        self._progress.show()
        self._again.hide()

    def _on_progress(self, share: float, _step: str) -> None:
        self._bar.setValue(round(share * self._bar.maximum()))

    def _cancel(self) -> None:
        for job in (self._reading, self._previewing):
            if job:
                job.cancel()
        self._reading = self._previewing = None

    def _stop(self) -> None:
        self._cancel()
        self._show(None, "Reading was stopped")

    def _on_loaded(self, dataset: Dataset) -> None:
        size = f"{counted(len(dataset.samples), 'sample')} × {counted(len(dataset.features), 'feature')}"
        self._show(dataset, size, *dataset.findings)
        self._preview()

    def _on_refused(self, finding: Finding) -> None:
        self._show(None, "One question first" if finding.code.startswith("which-") else "Not read", finding)
        self._refusal = finding
        named = [(finding.message.find(f"“{file.path.name}”"), at) for at, file in enumerate(self.files)]
        self.file_list.setCurrentRow(
            min(((place, at) for place, at in named if place >= 0), default=(0, 0))[1]
        )
        self._show_question()

    def _show(self, dataset: Dataset | None, summary: str, *findings: Finding) -> None:
        self.dataset, self._reading, self._refusal = dataset, None, None
        self.summary.setText(summary)
        self.findings.set_findings(findings)
        if any(dataset is None or (one.settings and one.severity != "info") for one in findings):
            self.corrections.toggle.setChecked(True)
        self._progress.hide()
        self._again.setVisible(dataset is None)
        self._show_question()
        self.changed.emit()

    def _show_question(self) -> None:
        file, refusal = self._current, self._refusal
        named = (
            file and refusal and (f"“{file.path.name}”" in refusal.message or "combine" in refusal.settings)
        )
        self.controls.ask(refusal.settings if refusal and named else ())

    def _preview(self) -> None:
        if self._previewing:
            self._previewing.cancel()
        if not (file := self._current) or not file.role:
            return
        path, role, options, base, dataset = file.path, file.role, file.options, self._base, self.dataset

        def look(progress: Progress) -> Preview:
            # Once the samples are known, the preview is held to them, so that it shows what was really done.
            samples = (frozenset(dataset.samples),) if dataset else ()
            features = frozenset((dataset.features if dataset else base.known_features)[:_MOST_HINTS])
            return preview(
                path, role, options, Hints(frozenset(base.annotation_columns), features, samples), progress
            )

        self._show_question()
        self.controls.setEnabled(self._shown is file)
        self._previewing = jobs.start(
            look, self, partial(self._on_previewed, file), self.findings.show_finding
        )

    def _on_previewed(self, file: ChosenFile, seen: Preview) -> None:
        self._previewing, self._shown = None, file
        self.controls.setEnabled(True)
        self.controls.show_file(
            file.role or "matrix", file.options, seen, sum(other.role == "matrix" for other in self.files) > 1
        )
        if self.controls.offers_choices:
            self.corrections.toggle.setChecked(True)
        if seen != self.table.preview:
            self.table.show_preview(seen)
        self.layout_name.setText(f"Layout: {seen.layout}")
        self.layout_name.setVisible(bool(seen.layout))
        hint = " Select a column or row to change its use." if file.role == "matrix" else ""
        self._caption.setText(f"Format: {seen.format}.{hint}" if seen.rows else "There is nothing to show.")
        self._offer_marking()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_files(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
