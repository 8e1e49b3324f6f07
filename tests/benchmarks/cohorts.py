"""Every public cohort with its question, and the folds that all contenders share."""

import numpy as np

from tests import public_cohorts as public
from tests.public_cohorts import PublicCohort


def _cohort(folder, matrices, outcome, **more):
    return PublicCohort(
        f"cohorts/{folder}", tuple(f"{name}.tsv.gz" for name in matrices.split()), outcome, **more
    )


THREE_OMICS = _cohort("breast_tcga_3omics", "mrna mirna protein", "subtype")
CLASSES = public.CLASSIFICATION | {
    "Prostate": _cohort("singh_prostate", "expression", "class"),
    "Breast, copy number": _cohort("gravier_breast_cgh", "cgh", "class"),
    "Tissue, methylation": _cohort("christensen_methylation_tissue", "methylation", "class"),
    "Plasma metabolites": _cohort("plasma_metabolome_sex", "metabolites", "Sex"),
    "Gastric, urine": _cohort("gastric_urine_nmr", "metabolites", "diagnosis"),
    "Cirrhosis": _cohort("gut_cirrhosis", "species", "disease"),
    "Crohn's disease": _cohort("crohn_ileum_16s", "taxa", "diagnosis"),
    "Colon, paired": _cohort("crc_tissue_16s_paired", "taxa", "tissue", patient="patient"),
    "Asthma": _cohort("asthma_nasal_rnaseq", "expression", "asthma"),
    "Critical COVID-19": _cohort("covid_critical_rnaseq", "expression", "severity"),
    "After COVID-19": _cohort("postcovid_olink", "proteins", "condition"),
    "Autism": _cohort("autism_lcl_batches", "expression", "diagnosis"),
    "Breast, three omics": THREE_OMICS,
    "Breast, PAM50": _cohort("brca_pam50_3omics", "mrna methylation mirna", "pam50"),
    "Nugent class": _cohort("vaginal_nugent_16s", "taxa", "nugent"),
    "Breast grade": _cohort("breast_grade_expo", "expression", "grade"),
    "Colon, five studies": _cohort("gut_crc_5studies", "species", "diagnosis"),
    "Breast ER, NKI": _cohort("breast_3platforms", "NKI", "er"),
    "Breast ER, VDX": _cohort("breast_3platforms", "VDX", "er"),
    "Cell line tissue": _cohort("ccle_array_vs_rnaseq", "array", "tissue"),
}
NUMBERS = {
    "Riboflavin": _cohort("riboflavin", "expression", "log_riboflavin"),
    "Wheat yield": _cohort("wheat_yield", "markers", "yield_env1"),
    "Vaginal pH": _cohort("vaginal_nugent_16s", "taxa", "pH"),
    # Of each panel, its first drug.
    "GDSC, expression": public.GDSC,
    "CCLE": _cohort("ccle_panel_24drugs", "expression", "17-AAG"),
    "GDSC, methylation": _cohort("gdsc_panel_methylation", "methylation", "AICA Ribonucleotide"),
}
# The outcome is the time, and beside it stands the column of the event.
SURVIVAL = {
    "Lymphoma": (_cohort("dlbcl_rosenwald_survival", "expression", "time"), "event"),
    "Kidney": (_cohort("kirc_mirna_survival", "mirna", "os_days"), "os_event"),
    "Breast": (_cohort("breast_chemo_survival", "expression", "drfs_years"), "drfs_event"),
    "Bladder": (_cohort("blca_rnaseq_survival", "expression cnv", "os_months"), "os_event"),
}


def labelled(cohort, root):
    data = cohort.load(root)
    return data.take_samples(np.flatnonzero(data.annotations[cohort.outcome]))


def patients_of(cohort, data):
    return np.unique(
        data.annotations[cohort.patient] if cohort.patient else data.samples, return_inverse=True
    )[1]


def folds_of(cohort, data, count=5):
    """Whole patients, at random: folds balanced by outcome would not be exchangeable with the rest."""
    patients = patients_of(cohort, data)
    return np.random.default_rng(0).permutation(patients.max() + 1)[patients] % count
