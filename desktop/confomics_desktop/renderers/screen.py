"""Blocks as widgets. They are built only when shown, and a few at a time."""

import time
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from confomics import Finding, Ints
from confomics.report.document import (
    Block,
    Check,
    Figure,
    Heading,
    KeyFigures,
    Notice,
    Paragraph,
    Section,
    Table,
    Tone,
    in_rows,
)
from confomics_desktop.renderers.figure_view import FigureView
from confomics_desktop.renderers.table_view import WholeTableView
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.form import Fold
from confomics_desktop.widgets.icons import IconView
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import STRETCH, abreast, add, column, holder, row
from confomics_desktop.widgets.text import Label

_SECONDS_A_TURN = 0.012  # Laying out and painting what was built takes as long again.

Row = tuple[Block, ...]


class BlocksView(QWidget):
    """New blocks reuse the widgets of like ones, so the page keeps its place when the level changes."""

    picked = Signal(int)
    failed = Signal(Finding)

    def __init__(self, blocks: Sequence[Block] = (), narrow: bool = False) -> None:
        """A `narrow` view is for a side panel, and gives each figure a row."""
        super().__init__()
        self._narrow = narrow
        self.compact = narrow  # Its figures are no taller than in print.
        self._layout = column(spacing=8 if narrow else 12)
        self.setLayout(self._layout)
        self._shown: dict[QWidget, object] = {}
        self._steps: Iterator[None] = iter(())
        self._selection: Ints = np.empty(0, int)
        self.set_blocks(blocks)

    def set_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = tuple(blocks)
        self._steps = self._build([(block,) for block in blocks] if self._narrow else in_rows(blocks))
        if self.isVisible():
            in_turn(self, self._advance)

    def select(self, rows: Ints) -> None:
        self._selection = rows
        for view in self.findChildren(FigureView):
            view.select(rows)

    def showEvent(self, event: QShowEvent) -> None:
        in_turn(self, self._advance)

    def _advance(self) -> None:
        until = time.monotonic() + _SECONDS_A_TURN
        for _ in self._steps:
            if time.monotonic() > until:
                in_turn(self, self._advance)
                return

    def _build(self, rows: list[Row]) -> Iterator[None]:
        keys = [_key(blocks) for blocks in rows]
        spare = dict(self._shown)
        for at, (blocks, key) in enumerate(zip(rows, keys, strict=True)):
            widget = next((each for each, shown in spare.items() if shown == key), None) or self._new(blocks)
            spare.pop(widget, None)
            self._shown[widget] = key
            if isinstance(widget, _TableCard | _FigureRow):
                widget.set_blocks(blocks)
            # What it replaces goes at the same moment, so that nothing jumps.
            while (
                (item := self._layout.itemAt(at))
                and (old := item.widget()) in spare
                and spare[old] not in keys[at:]
            ):
                self._drop(old, spare)
            if self._layout.indexOf(widget) != at:
                self._layout.removeWidget(widget)
                self._layout.insertWidget(at, widget)
                widget.show()
            yield
        for old in list(spare):
            self._drop(old, spare)

    def _drop(self, widget: QWidget, spare: dict[QWidget, object]) -> None:
        del spare[widget], self._shown[widget]
        self._layout.removeWidget(widget)
        widget.hide()
        widget.deleteLater()

    def _new(self, blocks: Row) -> QWidget:
        block = blocks[0]
        if isinstance(block, Heading):
            return holder(column(8, _text(block.text, "heading", 13.5)))
        if isinstance(block, Paragraph):
            return _paragraph(block, self._narrow)
        if isinstance(block, Notice):
            return _notice(block)
        if isinstance(block, KeyFigures):
            return _key_figures(block, self._narrow)
        if isinstance(block, Table):
            card = _TableCard()
            card.view.failed.connect(self.failed)
            return card
        figures = _FigureRow(len(blocks), self.compact)
        for view in figures.views:
            view.select(self._selection)
            view.picked.connect(self.picked)
            view.failed.connect(self.failed)
        return figures


class SectionView(QWidget):
    """A section's blocks, with its details folded away below them."""

    picked = Signal(int)
    failed = Signal(Finding)

    def __init__(self) -> None:
        super().__init__()
        self.main, self.details = BlocksView(), BlocksView()
        self.fold = Fold("More detail", self.details)
        self.setLayout(column(self.main, self.fold, spacing=12))
        self.fold.hide()
        for view in (self.main, self.details):
            view.picked.connect(self.picked)
            view.failed.connect(self.failed)

    def show_section(self, section: Section) -> None:
        self.main.set_blocks(section.blocks)
        self.details.set_blocks(section.details)
        self.fold.setVisible(bool(section.details))

    def select(self, rows: Ints) -> None:
        self.main.select(rows)
        self.details.select(rows)


class _TableCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._title, self._notes = WholeTableView(), Label("", "strong"), _text("", "muted")
        self._copy = button("Copy", self.view.copy, "quiet")
        self._copy.setStyleSheet("padding: 1px 6px")
        heading = row(self._title, self._copy)
        heading.setStretch(0, 1)
        add(self.body, heading, self.view, self._notes)

    def set_blocks(self, blocks: Row) -> None:
        table = blocks[0]
        if isinstance(table, Table) and table is not self.view.source.table:
            self._title.setText(table.title)
            self._copy.setAccessibleName(f"Copy the table: {table.title}")
            self._notes.setText(" ".join(table.notes))
            self._notes.setVisible(bool(table.notes))
            self.view.show_table(table)


class _FigureCard(Card):
    def __init__(self, extra_height: int) -> None:
        super().__init__()
        self.view, self._caption = FigureView(extra_height=extra_height), _text("", "muted")
        self.choice = Choice()
        self.choice.setAccessibleName("What the figure shows")
        self.choice.currentIndexChanged.connect(self._show_chosen)
        self._figure: Figure | None = None
        add(self.body, self.choice, self.view, self._caption)
        self.body.setStretchFactor(self.view, 1)
        self.setSizePolicy(self.sizePolicy().Policy.Ignored, self.sizePolicy().Policy.Preferred)

    def set_figure(self, figure: Figure) -> None:
        """What was chosen stays chosen."""
        if figure is self._figure:
            return
        self._figure, chosen = figure, self.choice.currentText()
        with QSignalBlocker(self.choice):
            self.choice.clear()
            self.choice.addItems(list(figure.choices.names) if figure.choices else [])
            self.choice.setCurrentText(chosen)
        self.choice.setVisible(self.choice.count() > 1)
        self._show_chosen(self.choice.currentIndex())

    def _show_chosen(self, at: int) -> None:
        assert self._figure
        figure = self._figure.choices.figure(at) if self._figure.choices and at > 0 else self._figure
        self.view.set_figure(figure)
        self._caption.setText(figure.caption)
        self._caption.setVisible(bool(figure.caption))


class _FigureRow(QWidget):
    def __init__(self, count: int, compact: bool) -> None:
        super().__init__()
        self._cards = [_FigureCard(0 if compact else 30 if count == 2 else 110) for _ in range(count)]
        self.views = [card.view for card in self._cards]
        for view, card in product(self.views, self._cards):
            view.named.connect(card.choice.setCurrentText)
        self.setLayout(abreast(*self._cards, spacing=12))

    def set_blocks(self, blocks: Row) -> None:
        for card, figure in zip(self._cards, blocks, strict=True):
            assert isinstance(figure, Figure)
            card.set_figure(figure)


def _key(blocks: Row) -> object:
    return tuple(
        (type(block), block.title) if isinstance(block, Figure | Table) else block for block in blocks
    )


def _text(text: str, role: str = "", points: float = 0) -> Label:
    label = Label(text, role)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if points:
        label.setStyleSheet(f"QLabel {{ font-size: {points}pt; }}")
    return label


def _paragraph(block: Paragraph, narrow: bool) -> QWidget:
    if block.style == "lead":
        return _text(block.text, "strong") if narrow else _text(block.text, "lead", 13)
    if block.style == "quote":
        copy = button("Copy the paragraph", lambda: QApplication.clipboard().setText(block.text), "quiet")
        return Card("", _text(block.text), row(STRETCH, copy))
    return _text(block.text, "muted" * (block.style == "note"))


def _sign(tone: Tone, size: int = 20) -> IconView:
    return IconView(tone, "accent" if tone == "info" else tone, size)


def _notice(notice: Notice) -> QFrame:
    frame = QFrame()
    frame.setProperty("severity", notice.tone)
    frame.setAccessibleName(f"{notice.title}. {notice.text}")
    heading = row(_text(notice.title, "heading" if notice.tone == "error" else "strong"))
    heading.setStretch(0, 1)
    texts = column(heading, spacing=4)
    for text in (lines := notice.text.splitlines()):
        line = row(*([column(Label("•", wrap=False), STRETCH)] if len(lines) > 1 else []), spacing=6)
        line.addWidget(_text(text), 1)
        texts.addLayout(line)
    if notice.checks:
        checklist = _checklist(notice.checks)
        texts.addWidget(checklist)
        checklist.hide()
        unfold = button("Checklist", look="quiet")
        unfold.setStyleSheet("padding: 0 6px")
        unfold.setCheckable(True)
        unfold.toggled.connect(checklist.setVisible)
        heading.addWidget(unfold)
    layout = row(column(_sign(notice.tone), STRETCH), texts, spacing=10, margins=(12, 9, 12, 9))
    layout.setStretch(1, 1)
    frame.setLayout(layout)
    return frame


def _checklist(checks: Sequence[Check]) -> QWidget:
    lines = [row(column(_sign(check.tone, 16), STRETCH), _text(str(check)), spacing=6) for check in checks]
    for line in lines:
        line.setStretch(1, 1)
    return holder(column(*lines, spacing=4, margins=(0, 4, 0, 0)))


def _key_figures(block: KeyFigures, narrow: bool) -> QWidget:
    layout = row(spacing=8 if narrow else 12)
    for figure in block.figures:
        value = _text(figure.text, "heading" if narrow else "display")
        note = [Label(figure.note, "muted")] if figure.note else []
        card = Card("", Label(figure.label, "" if narrow else "strong"), value, *note, STRETCH)
        card.body.setSpacing(1)
        card.body.setContentsMargins(*((10, 8, 6, 8) if narrow else (16, 10, 12, 10)))
        card.setAccessibleName(f"{figure.label}: {figure.text}, {figure.note}")
        card.setSizePolicy(card.sizePolicy().Policy.Ignored, card.sizePolicy().Policy.Preferred)
        layout.addWidget(card, 1)
    return holder(layout)
