"""What a run leaves behind, and how it enters the project."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from confomics import Dataset, Model, Progress, Project, Run, counted, entered
from confomics_desktop.attempts import with_count
from confomics_desktop.wording import DIFFERENCE, qualified

T = TypeVar("T")

MODEL_SUFFIX = ".cfm"


@dataclass(eq=False)
class Item(Generic[T]):
    """Content, with the id of its entry once it has been saved."""

    content: T
    name: str
    id: int | None = None


@dataclass(frozen=True)
class Product:
    result: Item[Any]  # A run, or a tuple of comparisons.
    dataset: Item[Dataset] | None = None
    new: Item[Dataset] | None = None
    model: Item[Model] | None = None  # That the run yielded.
    used_model: Item[Model] | None = None
    parent_id: int | None = None


@dataclass(frozen=True)
class Request:
    """Work for the queue. Its last product is the one to show."""

    name: str
    work: Callable[[Progress], Sequence[Product]]


def save_dataset(project: Project, item: Item[Dataset] | None, progress: Progress) -> int | None:
    if item and item.id not in {entry.id for entry in project.entries()}:
        name = item.name
        if free_name(project, "dataset", name) != name:  # Many a matrix is called “expression”.
            name = qualified(name, counted(len(item.content.samples), "sample"))
        item.id = project.add_dataset(item.content, free_name(project, "dataset", name), progress).id
    return item.id if item else None


def drop_unused(project: Project, item: Item[Dataset]) -> None:
    if item.id is not None and not project.dependents(item.id):
        project.delete(item.id)


def save_products(project: Project, products: Sequence[Product], progress: Progress) -> int | None:
    """Give the id of the last. After a failure it can be called again, and saves what is left."""
    for product in products:
        result, model = product.result, product.model
        if result.id is not None:
            continue
        dataset_id = save_dataset(project, product.dataset, progress)
        new_id = save_dataset(project, product.new, progress)
        if isinstance(result.content, Run):
            name = free_name(project, "analysis", result.name)
            used_id = product.used_model.id if product.used_model else None
            delivery = product.new.name if product.new else name
            entry = project.add_analysis(
                with_count(project, entered(project, used_id, result.content, delivery)),
                model.content if model else None,
                name,
                dataset_id=dataset_id,
                new_dataset_id=new_id,
                model_id=used_id,
                parent_id=product.parent_id,
                progress=progress,
            )
            if model:
                model.id = entry.model_id
        else:
            name = free_name(project, "comparisons", result.name)
            entry = project.add_comparisons(
                result.content, name, dataset_id=dataset_id, new_dataset_id=new_id
            )
        result.id = entry.id
    return products[-1].result.id


def free_name(project: Project, kind: str, name: str) -> str:
    taken = {entry.name for entry in project.entries() if entry.kind == kind}
    stem = re.sub(rf"(, |{DIFFERENCE})run \d+$", "", name)
    again = "import" if kind in ("dataset", "model") else "run"
    numbered = (qualified(stem, f"{again} {number}") for number in range(2, len(taken) + 3))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def stored_dataset(project: Project, entry_id: int, progress: Progress) -> Item[Dataset]:
    return Item(project.dataset(entry_id, progress), project.entry(entry_id).name, entry_id)
