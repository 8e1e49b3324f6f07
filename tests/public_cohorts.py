"""The public cohorts, and the figures that the docs give for them. The files are not part of the project."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.data.load import load_dataset
from confomics.data.options import ReadOptions
from confomics.study.spec import AnalysisSpec, Selection
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.simulated import read


@dataclass(frozen=True)
class PublicCohort:
    folder: str
    matrices: tuple[str, ...]
    outcome: str
    sheet: str = "samples.csv"
    patient: str | None = None
    unlabelled: tuple[str, ...] = ()

    def files(self, root):
        return [root / self.folder / name for name in self.matrices], root / self.folder / self.sheet

    def load(self, root):
        matrices, sheet = self.files(root)
        return load_dataset(matrices, [sheet], ReadOptions(annotation_columns=self.spec().columns))

    def spec(self, **settings):
        return AnalysisSpec(self.outcome, patient=self.patient, unlabelled=self.unlabelled, **settings)


def _aml(study):
    return PublicCohort("cohorts/aml_3studies", (f"study{study}.csv",), "label", f"study{study}.label.csv")


_HALVES = ("train.tsv.gz", "test.tsv.gz")
CLASSIFICATION = {
    "AML 1": _aml(1),
    "AML 2": _aml(2),
    "AML 3": _aml(3),
    "Golub": PublicCohort("cohorts/golub_leukemia", _HALVES, "cancer"),
    "Khan": PublicCohort("cohorts/khan_srbct", _HALVES, "tumour"),
    "Alzheimer": PublicCohort(
        "cohorts/alzheimer_csf_proteomics", ("intensities.tsv.gz",), "_primary biochemical AD classification"
    ),
    "Gut, China": PublicCohort("cohorts/gut_t2d_2countries", ("china.tsv.gz",), "disease"),
    "Gut, Sweden": PublicCohort("cohorts/gut_t2d_2countries", ("sweden.tsv.gz",), "disease"),
    "HapMap, Montgomery": PublicCohort(
        "cohorts/hapmap_counts_2studies", ("montgomery.counts.tsv.gz",), "gender"
    ),
    "HapMap, Pickrell": PublicCohort("cohorts/hapmap_counts_2studies", ("pickrell.counts.tsv.gz",), "gender"),
    "TCGA breast": PublicCohort(
        "cohorts/tcga_brca_counts_paired", ("counts.tsv.gz",), "tissue", patient="patient"
    ),
}
GDSC = PublicCohort("cohorts/gdsc_drug_response", ("features.tsv.gz",), "Methotrexate")
DRUGS = ("Methotrexate", "RDEA119", "PD-0325901", "CI-1040", "AZD6244", "Nilotinib", "Axitinib")
INFLIXIMAB = PublicCohort("paper", ("RAgenes.csv",), "label", "RAsamples.csv")
LYMPHOMA = PublicCohort("paper", ("DLBCLgenes.csv",), "label", "DLBCLtarget.csv", unlabelled=("UNC",))
AFATINIB = PublicCohort("paper", ("Afatinib.csv",), "0", "AfatinibTarget.csv")

PUBLISHED_RECIPE = {"method": "inductive", "learner": "xgboost", "features": 20}
PAPER_INFLIXIMAB = {
    "method": "transductive",
    "learner": "svm",
    "features": 0,
    "guarantee": "overall",
    "holdout": Selection("paper_split", ("test",)),
}
PAPER_LYMPHOMA = {"method": "inductive", "learner": "xgboost", "guarantee": "overall"}
PAPER_AFATINIB = {"method": "inductive", "learner": "forest", "highest": 16.1, "confidence": 0.9}


def analysed(cohort, root, **settings):
    return analyse(cohort.load(root), cohort.spec(**settings)).run


def widths(found):
    return found.upper - found.lower


def drug_widths(root, drug):
    """Mean width at 90% with the defaults, and with an inductive forest."""
    cohort = replace(GDSC, outcome=drug)
    runs = (
        analysed(cohort, root, confidence=0.9, **more)
        for more in ({}, {"method": "inductive", "learner": "forest"})
    )
    return [widths(read(one)).mean() for one in runs]


def wrong_single_share(found):
    return ((found.kind == "single") & ~found.covered)[found.known].mean()


def adoption(model, site, local=30, draws=5):
    """Coverage and share of single answers on the rest of a site, after `local` labels."""
    labelled = np.flatnonzero(site.annotations[model.spec.outcome])
    figures = []
    for draw in range(draws):
        rows = np.random.default_rng(draw).permutation(labelled)
        adopted = adopt(model, site.take_samples(rows[:local])).model
        found = read(predict(adopted, site.take_samples(rows[local:])), "new")
        figures.append((found.covered.mean(), np.mean(found.kind == "single")))
    return np.mean(figures, axis=0)
