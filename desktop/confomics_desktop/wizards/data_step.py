"""The step that gets a dataset: from files, or from the project."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from confomics import Dataset, Progress
from confomics_desktop.importing.panel import ImportPanel
from confomics_desktop.products import Item, drop_unused, save_dataset
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import Form, facts
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import clear, column, row, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.columns import Tallies, size_in_words, tally
from confomics_desktop.wizards.wizard import Latest, Step
from confomics_desktop.workspace import Workspace

_NO_FILES = "Add your files to go on."


@dataclass(frozen=True)
class Loaded:
    item: Item[Dataset]
    tallies: Tallies


class DataStep(Step):
    """An import is saved on going forward, and takes the place of an earlier attempt that nothing uses."""

    def __init__(self, workspace: Workspace, title: str = "Data", purpose: str = "") -> None:
        super().__init__()
        self.title, self._workspace = title, workspace
        self.saved: Item[Dataset] | None = None
        self._loading: Latest[Loaded] = Latest(self)
        self._importing: Dataset | None = None
        self._import_obstacle = _NO_FILES
        self._expected: tuple[Sequence[str], Sequence[str]] = ((), ())
        self.source = Choice()
        self._source_row = Form(source=self.source)
        self._source_row.setFixedWidth(460)
        self._summary, self._findings = Card(), FindingsView()
        self._views = QStackedWidget()
        self._stored_view = scrolling(self._summary, self._findings)
        self._views.addWidget(self._stored_view)
        self.purpose = Label(purpose, "muted")
        top = row(self.purpose, self._source_row, spacing=24, margins=(24, 8, 24, 0))
        top.setStretch(0, 1)
        layout = column(top, self._views, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._list_sources()
        self.source.changed.connect(self._load)
        self._loading.changed.connect(self._on_loaded)

    @cached_property
    def panel(self) -> ImportPanel:
        """Made when it is first needed, since most wizards never show their second one."""
        panel = ImportPanel(*self._expected)
        panel.changed.connect(self._on_import_changed)
        self._views.addWidget(panel)
        return panel

    def expect(self, features: Sequence[str], columns: Sequence[str]) -> None:
        """Names that settle how the files are read."""
        self._expected = (features, columns)

    @property
    def loaded(self) -> Loaded | None:
        return self._loading.value

    def obstacle(self) -> str:
        if self.loaded:
            return ""
        if self._loading.failure:
            return "This dataset cannot be opened."
        if self.source.value or self._importing:
            return "Opening the dataset…"
        return self._import_obstacle

    def enter(self) -> None:
        self._list_sources()
        self._show_view()

    def _show_view(self) -> None:
        self._views.setCurrentWidget(self._stored_view if self.source.value else self.panel)

    def _list_sources(self) -> None:
        stored = {entry.id: entry.name for entry in self._workspace.entries("dataset")}
        if self.source.value:  # It stays on offer while it is in use, even if it has been deleted.
            stored.setdefault(self.source.value, self.source.currentText())
        self.source.set_options([(None, "Files on this computer"), *stored.items()])
        self._source_row.setVisible(bool(stored))

    def leave(self) -> None:
        if not self.loaded or self.source.value or self.loaded.item is self.saved:
            return
        earlier, item = self.saved, self.loaded.item
        self.saved = item
        if earlier:
            self._workspace.change("Saving the dataset", lambda project, _: drop_unused(project, earlier))
        self._workspace.change(
            "Saving the dataset", lambda project, progress: save_dataset(project, item, progress)
        )

    def take_files(self, paths: Sequence[Path]) -> bool:
        self.source.choose(None)
        in_turn(self, lambda: self.panel.add_files(paths))
        return True

    def _on_import_changed(self) -> None:
        if self.panel.dataset is not self._importing:
            self._importing = self.panel.dataset
            if not self.source.value:
                self._load()
        in_turn(self, self._describe_import)  # By then the panel has started its next reading.

    def _describe_import(self) -> None:
        unread = "See the message on the left." if self.panel.files else _NO_FILES
        self._import_obstacle = "Reading…" if self.panel.busy else unread
        self.changed.emit()

    def _load(self) -> None:
        entry, project, imported = (
            self._workspace.entry(self.source.value),
            self._workspace.project,
            self._importing,
        )

        def load(progress: Progress) -> Loaded:
            if entry and project:
                item = Item(project.dataset(entry.id, progress), entry.name, entry.id)
            else:
                assert imported
                item = Item(imported, _name_of(imported))
            return Loaded(item, tally(item.content))

        self._show_view()
        self._loading.request(load if (entry if self.source.value else imported) else None)
        self._on_loaded()

    def _on_loaded(self) -> None:
        clear(self._summary.body)
        self._summary.setVisible(bool(self.loaded))
        self._findings.set_findings(filter(None, [self._loading.failure]))
        if self.loaded and self.source.value:
            dataset = self.loaded.item.content
            files = ", ".join(source.name for source in dataset.sources)
            about = [
                ("Size", size_in_words(dataset)),
                ("Columns", ", ".join(dataset.annotations)),
                ("Files", files),
            ]
            self._summary.body.addWidget(Label(self.loaded.item.name, "heading"))
            self._summary.body.addLayout(facts(about))
            self._findings.set_findings(dataset.findings)
        self.changed.emit()


def _name_of(dataset: Dataset) -> str:
    """Several omics would otherwise go by the name of the first."""
    return f"{dataset.name} + {len(dataset.blocks) - 1} omics" if dataset.blocks else dataset.name
