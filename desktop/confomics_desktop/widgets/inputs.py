"""Controls that hold a value rather than a text."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from confomics_desktop.widgets.layouts import STRETCH, column, row

Options = Iterable[tuple[Any, str]]  # Each value, with its words.
_WIDEST_LIST, _MEASURED_OPTIONS = 640, 100


class Choice(QComboBox):
    """With a placeholder, nothing is chosen until the user chooses."""

    changed = Signal()

    def __init__(self, options: Options = (), placeholder: str = "") -> None:
        super().__init__()
        self.values: list[Any] = []
        self.setPlaceholderText(placeholder)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setMaxVisibleItems(16)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_options(options)
        self.currentIndexChanged.connect(self.changed)

    @property
    def answered(self) -> bool:
        return self.currentIndex() >= 0

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.answered else None

    chosen = value  # As the controls have it whose `value` is taken by Qt.

    def set_options(self, options: Options) -> None:
        """Keeps the choice if it is still on offer, and sends no signal."""
        earlier, offered = [self.value] if self.answered else [], dict(options)
        with QSignalBlocker(self):
            self.clear()
            self.values = list(offered)
            self.addItems(list(offered.values()))
            for value in earlier:
                self.choose(value)

    def choose(self, value: Any) -> None:
        if value in self.values:
            self.setCurrentIndex(self.values.index(value))

    def showPopup(self) -> None:
        """Wider than the box if need be, since names that are cut short cannot be told apart."""
        texts = map(self.itemText, range(min(self.count(), _MEASURED_OPTIONS)))
        longest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        self.view().setMinimumWidth(min(longest + 36, _WIDEST_LIST))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        text = self.currentText() if self.answered else self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room - 2)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change an answer.


class Number(QSpinBox):
    changed = Signal()

    def __init__(self, lowest: int, highest: int, value: int, suffix: str = "") -> None:
        super().__init__(minimum=lowest, maximum=highest, value=value, suffix=suffix)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lineEdit().setTextMargins(6, 0, 0, 0)
        self.valueChanged.connect(self.changed)

    @property
    def chosen(self) -> int:
        return self.value()

    def choose(self, value: int) -> None:
        self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Share(QDoubleSpinBox):
    """From 0 to 1, shown as a percentage."""

    changed = Signal()

    def __init__(self, lowest: float, highest: float, decimals: int = 0) -> None:
        super().__init__(decimals=decimals, suffix="%", minimum=100 * lowest, maximum=100 * highest)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.lineEdit().setTextMargins(6, 0, 0, 0)
        self.valueChanged.connect(self.changed)

    @property
    def chosen(self) -> float:
        return round(self.value() / 100, self.decimals() + 2)

    def choose(self, value: float) -> None:
        self.setValue(100 * value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Switch(QCheckBox):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.toggled.connect(self.changed)

    @property
    def chosen(self) -> bool:
        return self.isChecked()

    def choose(self, value: bool) -> None:
        self.setChecked(value)


class NumberBox(QLineEdit):
    """Any number, with either decimal mark, or none."""

    changed = Signal()

    def __init__(self, placeholder: str, name: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self.textChanged.connect(self.changed)

    @property
    def value(self) -> float | None:
        try:
            number = float(self.text().replace(",", "."))
        except ValueError:
            return None
        return number if math.isfinite(number) else None

    def choose(self, value: float | None) -> None:
        self.setText("" if value is None else repr(value).removesuffix(".0"))

    def obstacle(self) -> str:
        return f"“{self.text()}” is not a number." if self.text().strip() and self.value is None else ""


class Radios(QWidget):
    """`value` is None until one is chosen."""

    changed = Signal()

    def __init__(self, options: Options, stacked: bool = False) -> None:
        super().__init__()
        self.buttons = {value: QRadioButton(text) for value, text in options}
        self._group = QButtonGroup(self)
        for radio in self.buttons.values():
            self._group.addButton(radio)
        self._group.buttonToggled.connect(lambda _, checked: self.changed.emit() if checked else None)
        radios = self.buttons.values()
        self.setLayout(column(*radios, spacing=4) if stacked else row(*radios, STRETCH, spacing=18))

    @property
    def value(self) -> Any:
        return next((value for value, radio in self.buttons.items() if radio.isChecked()), None)

    def choose(self, value: Any) -> None:
        self._group.setExclusive(False)
        for own, radio in sorted(self.buttons.items(), key=lambda pair: pair[0] == value):
            radio.setChecked(own == value)
        self._group.setExclusive(True)


class Ticks(QListWidget):
    """A click on the words ticks an item too, as it does a check box."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        before = item.checkState() if item else None
        super().mouseReleaseEvent(event)
        item = self.itemAt(event.position().toPoint())  # A tick may have had the list made anew.
        free = item and item.flags() & Qt.ItemFlag.ItemIsUserCheckable
        if item and free and item.checkState() == before and event.button() == Qt.MouseButton.LeftButton:
            item.setCheckState(Qt.CheckState.Unchecked if item.checkState().value else Qt.CheckState.Checked)


class TickList(Ticks):
    changed = Signal()

    def __init__(self, most_rows: int = 5) -> None:
        super().__init__()
        self.values: list[Any] = []
        self._most_rows = most_rows
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.itemChanged.connect(self.changed)

    @property
    def ticked(self) -> tuple[Any, ...]:
        states = (self.item(position).checkState() for position in range(self.count()))
        return tuple(value for value, state in zip(self.values, states, strict=True) if state.value)

    def set_options(self, options: Options) -> None:
        """Keeps the ticks that are still on offer, and sends no signal."""
        earlier, offered = self.ticked, dict(options)
        with QSignalBlocker(self):
            self.clear()
            self.values = list(offered)
            for text in offered.values():
                QListWidgetItem(text, self)
            self.tick(earlier)
        self.setFixedHeight(min(len(offered), self._most_rows) * (self.fontMetrics().height() + 8) + 6)

    def tick(self, values: Sequence[Any]) -> None:
        with QSignalBlocker(self):
            for position, value in enumerate(self.values):
                state = Qt.CheckState.Checked if value in values else Qt.CheckState.Unchecked
                self.item(position).setCheckState(state)
        self.changed.emit()
