"""Each model's history, as an entry of the project."""

from typing import TypeVar

from confomics.results.history import History
from confomics.results.runs import Prediction
from confomics.storage.entry import Entry
from confomics.storage.project import Project
from confomics.workflows.history import remember

T = TypeVar("T")


def history_entry(project: Project, model_id: int) -> Entry | None:
    """A model that is imported or made again is the same model, and keeps its history."""
    entries = project.entries("history")
    if linked := [entry for entry in entries if entry.model_id == model_id]:
        return linked[0]
    own = entries and project.model(model_id).id
    return next((entry for entry in entries if project.load(entry.id, History).model_id == own), None)


def save_history(project: Project, history: History, instead_of: Entry) -> Entry:
    return project.add(
        "history", history, instead_of.name, instead_of=instead_of.id, model_id=instead_of.model_id
    )


def entered(project: Project, model_id: int | None, run: T, name: str) -> T:
    """Enters a prediction in its model's history, and gives it back with what the history has against it.

    Doing it again changes nothing, so it is safe before the prediction itself is saved.
    """
    if not isinstance(run, Prediction) or model_id not in {entry.id for entry in project.entries("model")}:
        return run
    assert model_id is not None
    model, entry = project.model(model_id), history_entry(project, model_id)
    history = project.load(entry.id, History) if entry else None
    if history is None:  # The run that made the model may have answered samples already.
        for made in project.entries("analysis"):
            if made.model_id == model_id and made.run_kind != "prediction":
                history = remember(history, model, project.run(made.id), made.name)[0]
    history, answered = remember(history, model, run, name)
    title = entry.name if entry else project.entry(model_id).name
    project.add("history", history, title, instead_of=entry.id if entry else None, model_id=model_id)
    return answered
