"""One-click examples. The window lists them at start-up, so nothing heavy is imported until one is loaded."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confomics.data.dataset import Dataset
    from confomics.study.spec import AnalysisSpec


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str

    def load(self) -> "tuple[Dataset, AnalysisSpec, Dataset | None]":
        """The data, the question and, where the example has one, a new cohort."""
        return getattr(import_module("confomics.workflows.example_data"), self.key)()


EXAMPLES = (
    Example(
        "response", "Drug response (simulated)", "Two classes in 180 patients, 12 of them not yet known."
    ),
    Example(
        "subtypes", "Subtypes at a new site (simulated)", "Three classes, and a second site that differs."
    ),
    Example("sensitivity", "Drug sensitivity (simulated)", "A number, with an interval for each cell line."),
    Example(
        "relapse", "Time to relapse (simulated)", "A time to an event, with some patients lost on the way."
    ),
    Example("grades", "Tumour grade (simulated)", "Ordered classes, with answers such as “G2 or higher”."),
    Example("omics", "Three omics (simulated)", "RNA, methylation and protein, which some patients lack."),
    Example("drug_panel", "Drug panel (simulated)", "Eight drugs with gaps, and each cell line's best."),
    Example("biopsies", "Breast biopsies (real)", "569 biopsies from the Wisconsin diagnostic data set."),
    Example("own_model", "Your own model (simulated)", "A network's probabilities, given a guarantee."),
)
