"""A dataset at a glance: its size, its values, its annotations and what is wrong with it."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QComboBox, QWidget

from confomics import Dataset, Finding
from confomics.report.document import Figure
from confomics_desktop import jobs
from confomics_desktop.pages.dataset_overview import Overview, coloured, overview, samples_table
from confomics_desktop.renderers.figure_view import FigureView
from confomics_desktop.renderers.screen import BlocksView
from confomics_desktop.renderers.table_view import TableView
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import Fold
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.layouts import STRETCH, column, row, scrolling
from confomics_desktop.widgets.text import Label

_COLOUR_HELP = (
    "Colour by a batch or site to see whether it splits the samples. Colour by the outcome to be told "
    "if it is confounded with a batch."
)


class DatasetPage(QWidget):
    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self._dataset = dataset
        self._overview: Overview | None = None
        self._colouring: jobs.Job | None = None
        self._faults = tuple(finding for finding in dataset.findings if finding.severity != "info")
        self.findings = FindingsView(self._faults)
        self._waiting = Label("Looking at the values…", "muted")
        self._top, self._bottom = BlocksView(()), BlocksView(())
        self.colour_by = QComboBox()
        self.colour_by.setAccessibleName("Colour by")
        self.colour_by.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.colour_by.setMinimumContentsLength(30)
        self.colour_by.addItem("Nothing", "")
        for name in dataset.annotations:
            self.colour_by.addItem(name, name)
        self.colour_by.currentIndexChanged.connect(self._colour)
        self.components = FigureView(extra_height=110)
        self.components.failed.connect(self._on_failed)
        self.confounding = FindingsView()
        chooser = row(
            Label("Colour by", wrap=False), self.colour_by, HelpButton("Colour by", _COLOUR_HELP), STRETCH
        )
        self._card = Card("", chooser, self.confounding, self.components)
        self._card.hide()
        notes = [finding for finding in dataset.findings if finding.severity == "info"]
        reading = [Label("How the files were read", "heading"), FindingsView(notes)] if notes else []
        parts = (self._waiting, self._top, self.findings, self._card, self._bottom, *reading)
        self.sheet = TableView()
        self.sheet.setAccessibleName("Each sample with its annotations")
        self.sheet.setFixedHeight(360)
        self.sheet.failed.connect(self._on_failed)
        self.joined = Fold("Each sample, with the row of the sheet that it was given", self.sheet)
        self.joined.toggle.toggled.connect(self._list_samples)
        self.setLayout(column(scrolling(*parts, self.joined, widest=1100)))
        jobs.start(partial(overview, dataset), self, self._on_overview, self._on_failed)

    def _on_overview(self, seen: Overview) -> None:
        self._overview = seen
        self._waiting.hide()
        self._top.set_blocks(seen.top)
        self._bottom.set_blocks(seen.bottom)
        self.colour_by.setCurrentIndex(self.colour_by.findData(seen.outcome))
        self._colour()

    def _list_samples(self) -> None:
        table = samples_table(self._dataset)
        self.sheet.source.show(table, np.arange(table.length))
        self.sheet.horizontalHeader().setDefaultSectionSize(170)

    def _colour(self) -> None:
        if self._colouring:
            self._colouring.cancel()
        if seen := self._overview:
            dataset, annotation = self._dataset, self.colour_by.currentData()
            self._colouring = jobs.start(
                lambda _: coloured(dataset, seen, annotation), self, self._on_coloured, self._on_failed
            )

    def _on_coloured(self, result: tuple[Figure, tuple[Finding, ...]]) -> None:
        self.components.set_figure(result[0])
        self.confounding.set_findings(result[1])
        self._card.show()

    def _on_failed(self, finding: Finding) -> None:
        self._waiting.hide()
        self.findings.set_findings((*self._faults, finding))
