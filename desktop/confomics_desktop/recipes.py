"""The engine calls behind each thing that the window can run. None of this touches a widget."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from confomics import AnalysisSpec, Dataset, Model, PredictSpec, Progress, UseSpec, training_for
from confomics.workflows.adopt import AdoptSpec, adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.compare import compare_batches, compare_datasets
from confomics.workflows.examples import Example
from confomics.workflows.predict import predict
from confomics_desktop.products import Item, Product, Request
from confomics_desktop.wording import qualified

Data = Item[Dataset]
Load = Callable[[Progress], tuple[Data, AnalysisSpec]]  # A model's training data, and its question.


def renamed(dataset: Dataset, columns: Mapping[str, str]) -> Dataset:
    """`columns` has the name that a model reads, and what these samples call it."""
    own = dataset.annotations
    if not columns:
        return dataset
    return replace(dataset, annotations=own | {wanted: own[name] for wanted, name in columns.items()})


def analysis(
    name: str, data: Data, spec: AnalysisSpec, new: Data | None = None, parent_id: int | None = None
) -> Request:
    def work(progress: Progress) -> list[Product]:
        made = analyse(data.content, spec, progress, new.content if new else None)
        return [Product(Item(made.run, name), data, new, Item(made.model, name), parent_id=parent_id)]

    return Request(name, work)


def example(chosen: Example) -> Request:
    def work(progress: Progress) -> list[Product]:
        dataset, spec, new = chosen.load()
        others = Item(new, new.name) if new else None
        return list(analysis(chosen.title, Item(dataset, dataset.name), spec, others).work(progress))

    return Request(chosen.title, work)


def application(
    name: str, model: Item[Model], data: Data, columns: Mapping[str, str], use: UseSpec, refit: Load | None
) -> Request:
    """Predict or adopt, as the type of `use` says. With `refit`, first learn on the shared features."""

    def work(progress: Progress) -> list[Product]:
        used, products, dataset = model, [], renamed(data.content, columns)
        if refit:
            products = _refitted(model, dataset, refit, progress.part(0, 0.8))
            used, progress = products[0].model or model, progress.part(0.8, 1)
        if isinstance(use, AdoptSpec):
            made = adopt(used.content, dataset, use, progress)
            return [*products, Product(Item(made.run, name), data, None, Item(made.model, name), used)]
        assert isinstance(use, PredictSpec)
        answered = predict(used.content, dataset, use, progress)
        return [*products, Product(Item(answered, name), new=data, used_model=used)]

    return Request(name, work)


def comparison(name: str, data: Data, against: Data | str, patient: str | None) -> Request:
    """`against` is a second dataset, or the column that names the batches."""

    def work(progress: Progress) -> list[Product]:
        if isinstance(against, str):
            return [Product(Item(compare_batches(data.content, against, patient, progress), name), data)]
        compared = (compare_datasets(data.content, against.content, patient, progress),)
        return [Product(Item(tuple(compared), name), data, against)]

    return Request(name, work)


def _refitted(model: Item[Model], new: Dataset, load: Load, progress: Progress) -> list[Product]:
    training, spec = load(progress.quiet())
    shared = training_for(model.content, training.content, spec, new)
    name, data = (
        qualified(model.name, "shared features"),
        Item(shared, qualified(training.name, "shared features")),
    )
    return list(analysis(name, data, replace(spec, weighted=False)).work(progress))
