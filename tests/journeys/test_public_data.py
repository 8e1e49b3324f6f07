"""The paper's three studies and every public cohort, from the files as they are, through the wizard alone."""

import re

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QTableView

from tests.journeys.user import settle, words

ALZHEIMER = "_primary biochemical AD classification"


def first_page(user, folder):
    user.export_pdf(folder / "report.pdf")
    return PdfReader(folder / "report.pdf").pages[0].extract_text()


def test_infliximab(user, public_data, tmp_path):
    step = user.ask(
        [public_data / "paper" / name for name in ("RAgenes.csv", "RAsamples.csv")],
        "label",
        features="shortlist",
    )
    user.unfold(step.more)
    user.choose(step.samples.validation, "holdout")
    user.choose(step.samples.holdout.column, "paper_split")
    step.samples.holdout.values.tick(["test"])
    settle()
    user.review("95%", "overall", method="transductive", learner="svm", features=0)
    run = user.run()
    answered = run.answers(run.cohort("new"), 0.95)
    assert (
        len(answered.kind) == 16
        and answered.covered.sum() >= 15
        and np.sum(answered.kind == "uncertain") <= 3
    )
    assert "95%" in first_page(user, tmp_path)


def test_lymphoma(user, public_data, tmp_path):
    step = user.ask(
        [public_data / "paper" / name for name in ("DLBCLgenes.csv", "DLBCLtarget.csv")],
        "label",
        features="shortlist",
    )
    user.choose(step.values.rows.choices["UNC"], "unknown")
    user.review("95%", "overall", method="inductive", learner="xgboost")
    run = user.run()
    answered = run.answers(run.cohort("labelled"), 0.95)
    assert 0.93 <= answered.covered.mean() <= 0.975 and np.mean(answered.kind == "uncertain") <= 0.42
    assert len(run.cohort("unlabelled").samples) == 278
    assert "1,032" in first_page(user, tmp_path)


def test_afatinib(user, public_data, tmp_path):
    step = user.ask(
        [public_data / "paper" / name for name in ("Afatinib.csv", "AfatinibTarget.csv")],
        "0",
        features="shortlist",
    )
    step.values.highest.setText("16.1")
    settle()
    user.review("90%", method="inductive", learner="forest")
    run = user.run()
    for level in (0.85, 0.9, 0.95):
        assert run.answers(run.cohort("labelled"), level).covered.mean() == pytest.approx(level, abs=0.03)
    assert "684" in first_page(user, tmp_path)


def test_a_rule_out_test_for_alzheimer_s_disease(user, public_data):
    folder = public_data / "cohorts" / "alzheimer_csf_proteomics"
    step = user.ask([folder / "intensities.tsv.gz", folder / "samples.csv"], ALZHEIMER)
    user.unfold(step.more)
    step.samples.covariates.tick(["_age at CSF collection", "_gender"])
    settle()
    user.press("Next")
    user.unfold(user.page.confidence.fold)
    user.press("Rule it out")
    user.page.confidence.clinical.prevalence.setText("10")
    settle()
    user.press("Next")
    run = user.run()
    cohort = run.cohort("labelled")
    diseased = cohort.truth == run.plan.classes.index("biochemical AD")
    assert run.answers(cohort, 0.95).covered[diseased].mean() >= 0.95

    performance = words(user.tab("Performance"))
    ppv, npv = (
        float(re.search(rf"{name} at 10% prevalence\n([\d.]+)%", performance)[1]) for name in ("PPV", "NPV")
    )
    assert 25 < ppv < 70 and npv > 98
    assert "beyond “_age at CSF collection”, “_gender” (p < 0.001)" in words(user.tab("Added value"))
    samples = user.tab("Samples")
    samples.findChild(QTableView).selectRow(3)
    settle()
    assert "contributions" in words(samples)


COHORTS = [
    ("aml_3studies", "study1.csv study1.label.csv", "label", None, 89),
    ("golub_leukemia", "train.tsv.gz test.tsv.gz samples.csv", "cancer", None, 72),
    ("khan_srbct", "train.tsv.gz test.tsv.gz samples.csv", "tumour", None, 83),
    ("gut_t2d_2countries", "china.tsv.gz samples.csv", "disease", None, 344),
    ("hapmap_counts_2studies", "montgomery.counts.tsv.gz samples.csv", "gender", None, 60),
    ("tcga_brca_counts_paired", "counts.tsv.gz samples.csv", "tissue", "patient", 40),
    ("gdsc_drug_response", "features.tsv.gz samples.csv", "RDEA119", None, 499),
]


@pytest.mark.parametrize(
    ("folder", "files", "outcome", "patient", "labelled"), COHORTS, ids=[each[0] for each in COHORTS]
)
def test_a_cohort_with_every_default(user, public_data, folder, files, outcome, patient, labelled):
    run = user.analyse([public_data / "cohorts" / folder / name for name in files.split()], outcome, patient)
    assert len(run.cohort("labelled").samples) == labelled
    assert user.page.report is not None
