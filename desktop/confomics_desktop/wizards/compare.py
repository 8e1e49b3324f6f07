"""The wizard that compares two datasets, or the batches of one."""

from PySide6.QtWidgets import QLineEdit

from confomics_desktop import recipes
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.form import Form, question
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import column, scrolling
from confomics_desktop.wizards.columns import NO_PATIENT_COLUMN, column_options
from confomics_desktop.wizards.data_step import DataStep
from confomics_desktop.wizards.wizard import Step, Wizard
from confomics_desktop.workspace import Workspace


class AgainstStep(Step):
    title = "Question"

    def __init__(self, data: DataStep) -> None:
        super().__init__()
        self._data = data
        self.against, self.patient = Choice(placeholder="Choose"), Choice(placeholder="Choose an answer")
        self.name = QLineEdit(placeholderText="Automatic")
        parts = (
            question("against", self.against),
            6,
            question("patient", self.patient),
            10,
            Form(name=self.name),
        )
        self.setLayout(column(scrolling(Card("Do the samples differ?", *parts), widest=640)))
        self.against.changed.connect(self.changed)
        self.patient.changed.connect(self.changed)

    def enter(self) -> None:
        assert self._data.loaded
        tallies = self._data.loaded.tallies
        batches = [(name, f"Its batches by {words}") for name, words in column_options(tallies, groups=True)]
        self.against.set_options([(None, "This dataset with a second one"), *batches])
        self.patient.set_options([(None, NO_PATIENT_COLUMN[1]), *column_options(tallies)])

    def obstacle(self) -> str:
        if not self.against.answered:
            return "Choose what to compare."
        return "" if self.patient.answered else "Say which column names the patient."


class CompareWizard(Wizard):
    def __init__(self, workspace: Workspace) -> None:
        self.data = DataStep(
            workspace, purpose="Add the reference data, or the data whose batches you want to compare."
        )
        self.question = AgainstStep(self.data)
        self.second = DataStep(workspace, "Second dataset", "Features are matched by name.")
        self.second.wanted = False
        super().__init__("Compare datasets or batches", (self.data, self.question, self.second), "Compare")
        self.question.changed.connect(self._on_question)

    def submit(self) -> None:
        assert self.data.loaded
        data, question = self.data.loaded.item, self.question
        if self.second.wanted and self.second.loaded:
            against, name = self.second.loaded.item, f"{self.second.loaded.item.name} against {data.name}"
        else:
            against, name = question.against.value, f"{data.name} by {question.against.value}"
        self.submitted.emit(
            recipes.comparison(question.name.text().strip() or name, data, against, question.patient.value)
        )

    def _on_question(self) -> None:
        self.second.wanted = self.question.against.answered and self.question.against.value is None
        if self.data.loaded:
            self.second.expect(
                self.data.loaded.item.content.features, list(filter(None, [self.question.patient.value]))
            )
        self.update_controls()
