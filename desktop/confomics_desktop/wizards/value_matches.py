"""A choice for each value of other samples that the model does not know, such as “female” after “F”."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from confomics import UnknownValues
from confomics_desktop.widgets.form import FACT_WIDTH, Form
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import add, clear, column
from confomics_desktop.widgets.text import Label

_MOST_VALUES = 20  # With more, it is the wrong column, which the engine says in one message.


class ValueMatches(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[tuple[str, str], Choice] = {}
        self._unknown: Sequence[UnknownValues] = ()
        self._answers: dict[str, str] = {}
        self._body = column()
        self.setLayout(self._body)
        self.hide()

    @property
    def matched(self) -> tuple[tuple[str, str], ...]:
        """As the specs have it."""
        chosen = {f"{name}:{value}": choice.value for (name, value), choice in self.choices.items()}
        return tuple((named, meaning) for named, meaning in chosen.items() if meaning is not None)

    def fill(self, matched: Sequence[tuple[str, str]]) -> None:
        """For the values that are shown next."""
        self._answers = dict(matched)

    def show_values(self, unknown: Sequence[UnknownValues]) -> bool:
        """Whether they are others than before."""
        unknown = tuple(one for one in unknown if len(one.values) <= _MOST_VALUES)
        if unknown == self._unknown:
            return False
        self._answers |= dict(self.matched)
        self._unknown, self.choices = unknown, {}
        clear(self._body)
        for one in unknown:
            heading = Label(
                f"The model does not know these values of “{one.column}”. What do they mean?", "strong"
            )
            add(self._body, heading, self._form(one))
        self.setVisible(bool(unknown))
        return True

    def obstacle(self) -> str:
        unanswered = (key for key, choice in self.choices.items() if not choice.answered)
        return next((f"Say what “{value}” means in “{name}”." for name, value in unanswered), "")

    def _form(self, unknown: UnknownValues) -> Form:
        form, known = Form(FACT_WIDTH), [(name, name) for name in unknown.known]
        for value in unknown.values:
            others = [(None, "Something else"), ("", "Not known")]
            choice = Choice(known, "Choose its meaning") if unknown.required else Choice([*others, *known])
            with QSignalBlocker(choice):
                choice.choose(self._answers.get(f"{unknown.column}:{value}"))
            choice.changed.connect(self.changed)
            self.choices[unknown.column, value] = choice
            form.add("value", choice, value[:24])
        return form
