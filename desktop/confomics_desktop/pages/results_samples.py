"""The Samples tab: a table to sort, search and filter, beside a map and the chosen sample."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QScrollArea,
    QSplitter,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabWidget,
    QWidget,
)

from confomics import Finding, Ints, Why, counted
from confomics.report import Query, Reading, Subset, answer_filters, rows_for, sample_blocks, subsets
from confomics.report.document import Block, Paragraph, Table
from confomics_desktop import jobs
from confomics_desktop.pages.results_why import Explanations
from confomics_desktop.renderers.screen import BlocksView
from confomics_desktop.renderers.table_view import Index, TableView
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import STRETCH, column, holder, row
from confomics_desktop.widgets.text import ElidedLabel, Label

_WIDEST_COLUMN, _WIDEST_REGION = 180, 320
_LISTS = ("Region", "May be the best")
_MOST_SPANS = 200  # Of a selection that is carried over to another order of the rows.
_HINT = "Choose a sample in the table, or click one in a plot, to see why it got its answer."
_HELP = (
    "A region holds the labels that could not be ruled out. A sample needs an expert if several labels "
    "remain (uncertain), if no label fits, or if it is unlike the training data (withheld). A column "
    "such as p(healthy) holds a p-value, not a probability. Click a heading to sort."
)


class _RegionDelegate(QStyledItemDelegate):
    """Cut in the middle, a region of two labels would read as one."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideRight


class SamplesTab(QWidget):
    selected = Signal(object)  # Rows of the table of all samples.
    pdf_wanted = Signal()
    failed = Signal(Finding)

    def __init__(self, explanations: Explanations | None = None) -> None:
        super().__init__()
        self._explanations = explanations
        self._explaining: jobs.Job | None = None
        self._why: Why | Paragraph | None = None  # Of the current sample, or a note in its place.
        self.current: int | None = None
        self.selection: Ints = np.empty(0, int)
        self._source: tuple[Reading, Table] | None = None
        self._subsets: list[Subset | None] = [None]
        self._job: jobs.Job | None = None
        self._rearranging = False
        self._reveal = False
        self.search, self.answers, self.subset = QLineEdit(), Choice(), QComboBox()
        self.count = Label("", "muted", wrap=False)
        self.table = TableView()
        self.figures, self.detail = (
            BlocksView(narrow=True),
            BlocksView([Paragraph(_HINT, "note")], narrow=True),
        )
        self.side = QTabWidget()
        self._name, self._pdf_button = (
            ElidedLabel("", "heading"),
            button("Save as PDF…", self.pdf_wanted.emit, "quiet"),
        )
        self._set_up_filters()
        self._set_up_table()
        self._lay_out()

    def show_blocks(self, reading: Reading, blocks: Sequence[Block]) -> None:
        *figures, table = blocks
        assert isinstance(table, Table)
        if self._source is None:
            self._subsets += subsets(reading.original)
            self.subset.addItems([subset.label if subset else "All samples" for subset in self._subsets])
            self.subset.setVisible(len(self._subsets) > 1)
        self.answers.set_options(answer_filters(reading).items())
        self._source = reading, table
        self.figures.set_blocks(figures)
        self.side.setTabVisible(0, bool(figures))
        self._show_detail()
        self._requery()

    def pick(self, sample_row: int) -> None:
        """Select a sample, and lift the filters if they hide it."""
        self._choose(np.array([sample_row]), sample_row)
        self._reveal = True
        if sample_row in self.table.source.rows:
            self._restore_selection()
        else:
            self.search.clear()
            self.answers.setCurrentIndex(0)
            self.subset.setCurrentIndex(0)
            self._requery()

    def _set_up_filters(self) -> None:
        self.search.setPlaceholderText("Search")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._requery)
        self.search.setAccessibleName("Search the samples")
        for box, name in ((self.answers, "Filter by answer"), (self.subset, "Filter by class or annotation")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(12)
            box.view().setMinimumWidth(260)
            box.setMaxVisibleItems(18)
            box.currentIndexChanged.connect(self._requery)

    def _set_up_table(self) -> None:
        self.table.setAccessibleName("Samples and their answers")
        self.table.setWordWrap(False)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setStretchLastSection(True)
        self.table.verticalHeader().setSectionResizeMode(header.ResizeMode.Fixed)
        header.sortIndicatorChanged.connect(self._requery)
        sort = self.table.addAction("Sort by this column", self._sort_by_current_column)
        sort.setShortcut("Ctrl+Return")
        sort.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.selectionModel().selectionChanged.connect(self._on_selection)
        for part in (self.table, self.figures, self.detail):
            part.failed.connect(self.failed)
        self.figures.picked.connect(self.pick)

    def _lay_out(self) -> None:
        tools = row(self.search, self.answers, self.subset, HelpButton("Samples", _HELP))
        copy = button("Copy", self.table.copy, "quiet")
        copy.setAccessibleName("Copy the samples shown")
        left = holder(column(tools, self.table, row(self.count, STRETCH, copy), spacing=6))
        self.side.addTab(_panel(self.figures), "Plots")

        self._pdf_button.setAccessibleName("Export a PDF of the chosen sample")
        self._pdf_button.setEnabled(False)
        heading = row(self._name, self._pdf_button, margins=(0, 4, 0, 0))
        heading.setStretch(0, 1)
        self.side.addTab(holder(column(heading, _panel(self.detail), spacing=0)), "Chosen sample")
        self.side.setMinimumWidth(340)
        splitter = QSplitter()
        splitter.setHandleWidth(14)
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(left)
        splitter.addWidget(self.side)
        splitter.setSizes([6400, 3600])
        self.setLayout(column(splitter, margins=(24, 10, 16, 4)))

    def _sort_by_current_column(self) -> None:
        header, at = self.table.horizontalHeader(), self.table.currentIndex().column()
        again = (
            header.sortIndicatorSection() == at and header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        )
        header.setSortIndicator(at, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder)

    def _requery(self) -> None:
        if self._source is None:
            return
        reading, table = self._source
        header = self.table.horizontalHeader()
        query = Query(
            self.answers.value,
            self._subsets[self.subset.currentIndex()],
            self.search.text(),
            header.sortIndicatorSection()
            if 0 <= header.sortIndicatorSection() < len(table.columns)
            else None,
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        if self._job:
            self._job.cancel()
        self._job = jobs.start(
            lambda progress: rows_for(reading, table, query, progress),
            self,
            lambda rows: self._show_rows(table, rows),
            self.failed.emit,
        )

    def _show_rows(self, table: Table, rows: Ints) -> None:
        names = [[each.name for each in one.columns] for one in (table, self.table.source.table)]
        current_column = self.table.currentIndex().column()
        self._rearranging = True
        self.table.source.show(table, rows)
        self._rearranging = False
        if names[0] != names[1]:
            for at, width in enumerate(self.table.natural_widths()):
                region = table.columns[at].name in _LISTS
                self.table.setColumnWidth(
                    at, int(min(width + 2, _WIDEST_REGION if region else _WIDEST_COLUMN))
                )
                if region:
                    self.table.setItemDelegateForColumn(at, _RegionDelegate(self.table))
        everything = counted(table.length, "sample")
        self.count.setText(everything if len(rows) == table.length else f"{len(rows):,} of {everything}")
        self._restore_selection(max(current_column, 0))

    def _restore_selection(self, current_column: int = 0) -> None:
        model, selector = self.table.source, self.table.selectionModel()
        edges = np.flatnonzero(np.diff(np.isin(model.rows, self.selection), prepend=False, append=False))
        spans = QItemSelection()
        for start, end in edges.reshape(-1, 2).tolist() if len(edges) <= 2 * _MOST_SPANS else ():
            spans.select(model.index(start, 0), model.index(end - 1, model.columnCount() - 1))
        self._rearranging = True
        self.table.setAutoScroll(self._reveal)
        selector.select(spans, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        for at in np.flatnonzero(model.rows == self.current).tolist():
            selector.setCurrentIndex(
                model.index(at, current_column), QItemSelectionModel.SelectionFlag.NoUpdate
            )
            if self._reveal:
                self.table.scrollTo(model.index(at, 0), TableView.ScrollHint.PositionAtCenter)
        self.table.setAutoScroll(True)
        self._rearranging = self._reveal = False

    def _on_selection(self) -> None:
        if not self._rearranging:
            rows = self.table.selected_rows()
            first_choice = self.current is None and len(rows) == 1
            self._choose(
                rows, None if not len(rows) else self.current if self.current in rows else int(rows[0])
            )
            if first_choice:
                self.side.setCurrentIndex(1)

    def _choose(self, rows: Ints, current: int | None) -> None:
        if current != self.current:
            self._explain(current)
        self.selection, self.current = rows, current
        self.figures.select(rows)
        self._show_detail()
        self.selected.emit(rows)

    def _explain(self, sample_row: int | None) -> None:
        if self._explaining:
            self._explaining.cancel()
        self._why = None
        if self._explanations and self._source and sample_row is not None:
            self._why = Paragraph("Working out why it got its score…", "note")
            work = partial(self._explanations.of_sample, self._source[0], sample_row)
            self._explaining = jobs.start(
                work, self, self._show_why, lambda fault: self._show_why(Paragraph(str(fault), "note"))
            )

    def _show_why(self, why: Why | Paragraph) -> None:
        self._why = why
        self._show_detail()

    def _show_detail(self) -> None:
        self._pdf_button.setEnabled(self.current is not None)
        if self._source is None or self.current is None:
            self._name.setText("")
            self.detail.set_blocks([Paragraph(_HINT, "note")])
        else:
            reading = self._source[0]
            self._name.setText(f"Sample {reading.sample_names[self.current]}")
            why, notes = (None, [self._why]) if isinstance(self._why, Paragraph) else (self._why, [])
            self.detail.set_blocks([*sample_blocks(reading, self.current, why, narrow=True), *notes])


def _panel(view: BlocksView) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(column(view, STRETCH, margins=(0, 8, 2, 0))))
    return area
