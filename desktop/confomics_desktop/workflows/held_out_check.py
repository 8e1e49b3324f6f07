"""An analysis again, with some patients kept out of it: a check that can fail."""

from collections.abc import Sequence
from dataclasses import replace

from confomics import Progress
from confomics_desktop import recipes
from confomics_desktop.desk import Desk
from confomics_desktop.products import Product, Request, stored_dataset
from confomics_desktop.wording import qualified

_SHARE = 0.25


def start(desk: Desk) -> None:
    if not (entry := desk.repeatable()):
        return
    project, name = desk.project, qualified(entry.name, "a quarter held out")

    def work(progress: Progress) -> Sequence[Product]:
        assert entry.dataset_id
        data = stored_dataset(project, entry.dataset_id, progress.quiet())
        spec = replace(project.run(entry.id).spec, holdout=None, holdout_share=_SHARE, weighted=False)
        return recipes.analysis(name, data, spec, None, entry.id).work(progress)

    desk.run(Request(name, work))
