"""The data of the examples: simulated cohorts, and a real one that scikit-learn ships."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Floats
from confomics.data.dataset import Block, Columns, Dataset
from confomics.study.spec import AnalysisSpec

Loaded = tuple[Dataset, AnalysisSpec, Dataset | None]

_GENES, _PATHWAYS = 2000, 12


def _expression(samples: int, random: np.random.Generator) -> Floats:
    """Log expression in which genes move together in pathways. Every call has the same genes."""
    genome = np.random.default_rng(1)
    loadings = genome.normal(0, 0.25, (_PATHWAYS, _GENES))
    noise = random.normal(0, 0.8, (samples, _GENES))
    return genome.normal(8, 1.5, _GENES) + random.normal(size=(samples, _PATHWAYS)) @ loadings + noise


def _simulated(name: str, prefix: str, values: Floats, annotations: Columns) -> Dataset:
    samples = tuple(f"{prefix}{number:03d}" for number in range(1, len(values) + 1))
    genes = tuple(f"SIM{number:04d}" for number in range(1, _GENES + 1))
    return Dataset(values.astype(np.float32), samples, genes, annotations, name=f"{name} (simulated)")


def _sexes(samples: int, random: np.random.Generator) -> tuple[str, ...]:
    return tuple(random.choice(["female", "male"], samples).tolist())


def response() -> Loaded:
    random = np.random.default_rng(2)
    responds = random.random(180) < 0.5
    values = _expression(180, random)
    values[:, random.choice(_GENES, 15, replace=False)] += np.outer(responds, random.choice([-0.8, 0.8], 15))
    outcome = ["responder" if one else "non-responder" for one in responds[:168]] + [""] * 12
    ages = tuple(f"{age:.0f}" for age in random.normal(62 - 4 * responds, 10))
    annotations = {"response": tuple(outcome), "age": ages, "sex": _sexes(180, random)}
    return _simulated("Drug response", "P", values, annotations), AnalysisSpec("response"), None


def subtypes() -> Loaded:
    random = np.random.default_rng(3)
    names = np.array(["Subtype A", "Subtype B", "Subtype C"])
    signatures = random.normal(0, 0.42, (3, _GENES)) * (random.random(_GENES) < 0.025)

    def site(name: str, prefix: str, samples: int, drift: float) -> Dataset:
        subtype = random.choice(3, samples, p=[0.45, 0.35, 0.2])
        # Samples at the second site are off by different amounts, as after uneven storage.
        offsets = np.outer(random.gamma(2, drift, samples), random.normal(size=_GENES))
        values = _expression(samples, random) + signatures[subtype] + offsets
        annotations = {"subtype": tuple(names[subtype].tolist()), "sex": _sexes(samples, random)}
        return _simulated(name, prefix, values, annotations)

    return (
        site("Subtypes, first site", "A", 200, 0),
        AnalysisSpec("subtype"),
        site("Second site", "B", 80, 0.25),
    )


def sensitivity() -> Loaded:
    random = np.random.default_rng(4)
    values, resistance = _driven(300, random)
    ic50 = np.exp(0.9 * resistance + random.normal(0, 0.25, 300))
    annotations = {
        "IC50 (µM)": tuple(f"{value:.3g}" for value in ic50),
        "tissue": tuple(random.choice(["breast", "colon", "lung"], 300).tolist()),
    }
    return (
        _simulated("Drug sensitivity", "L", values, annotations),
        AnalysisSpec("IC50 (µM)", confidence=0.9),
        None,
    )


def _driven(samples: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Expression, and the hidden quantity that thirty of its genes follow."""
    hidden, values = random.normal(size=samples), _expression(samples, random)
    values[:, random.choice(_GENES, 30, replace=False)] += np.outer(hidden, random.choice([-0.5, 0.5], 30))
    return values, hidden


def relapse() -> Loaded:
    random = np.random.default_rng(5)
    values, risk = _driven(240, random)
    relapses, leaves = 40 * random.exponential(np.exp(-1.6 * risk)), random.uniform(18, 96, 240)
    annotations = {
        "follow-up (months)": tuple(f"{time:.1f}" for time in np.minimum(relapses, leaves)),
        "relapse": tuple(np.where(relapses <= leaves, "yes", "no").tolist()),
        "age": tuple(f"{age:.0f}" for age in 60 + 3 * risk + random.normal(0, 9, 240)),
    }
    spec = AnalysisSpec("follow-up (months)", event="relapse", covariates=("age",), confidence=0.9)
    return _simulated("Time to relapse", "R", values, annotations), spec, None


def omics() -> Loaded:
    random = np.random.default_rng(7)
    responds = random.random(180) < 0.5
    rna, methylation, protein = (random.normal(size=(180, width)) for width in (800, 1100, 100))
    rna[:, :12] += 0.6 * responds[:, None]
    protein[:, :4] += 1.6 * responds[:, None]
    protein[random.random(180) < 0.35] = np.nan
    counts = random.poisson(np.exp(random.normal(5, 1.5, 800) + 0.5 * rna) * random.uniform(0.5, 2, (180, 1)))
    betas = 1 / (1 + np.exp(random.normal(0, 2, 1100) - 0.5 * methylation))
    outcome = ["responder" if one else "non-responder" for one in responds[:168]] + [""] * 12
    data = _simulated("Three omics", "M", np.hstack([counts, betas, protein]), {"response": tuple(outcome)})
    blocks = (Block("RNA", 800), Block("methylation", 1100), Block("protein", 100))
    return replace(data, blocks=blocks), AnalysisSpec("response", confidence=0.9), None


def grades() -> Loaded:
    random, order = np.random.default_rng(6), ("G1", "G2", "G3")
    values, severity = _driven(180, random)
    annotations = {"grade": tuple(order[at] for at in np.digitize(severity, [-0.5, 0.5]))}
    return (
        _simulated("Tumour grade", "T", values, annotations),
        AnalysisSpec("grade", order=order, confidence=0.9),
        None,
    )


def biopsies() -> Loaded:
    """Wolberg, Street and Mangasarian's Breast Cancer Wisconsin (Diagnostic) data."""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    dataset = Dataset(
        data.data.astype(np.float32),
        tuple(f"Biopsy {number}" for number in range(1, len(data.target) + 1)),
        tuple(data.feature_names.tolist()),
        {"diagnosis": tuple(data.target_names[data.target].tolist())},
        name="Breast Cancer Wisconsin (Wolberg, Street and Mangasarian)",
    )
    return dataset, AnalysisSpec("diagnosis"), None


def own_model() -> Loaded:
    """A network that ranks patients well but is overconfident, as deep networks often are."""
    random = np.random.default_rng(8)
    log_odds = random.normal(-0.6, 3.2, 260)
    malignant = random.random(260) < 1 / (1 + np.exp(-log_odds))
    outcome = (*np.where(malignant, "malignant", "benign")[:240].tolist(), *[""] * 20)
    values = (1 / (1 + np.exp(-1.8 * log_odds)))[:, None].astype(np.float32)
    samples = tuple(f"P{number:03d}" for number in range(1, 261))
    dataset = Dataset(
        values, samples, ("p_malignant",), {"diagnosis": outcome}, name="A network's scores (simulated)"
    )
    return dataset, AnalysisSpec("diagnosis", own_scores=dataset.features, own_model_saw="no"), None


def drug_panel() -> Loaded:
    """Six drugs follow a marker each, and two follow nothing. Ten cell lines are still to be screened."""
    random, names = np.random.default_rng(8), [f"Drug {letter}" for letter in "ABCDEFGH"]
    values = _expression(260, random)
    markers = values[:, :8] - values[:, :8].mean(axis=0)
    log_ic50 = markers * [1.6, 1.5, 1.3, 1.2, 1, 0.8, 0, 0] + random.normal(2, 0.5, (260, 8))
    gaps = (random.random((260, 8)) < 0.12) | (np.arange(260) >= 250)[:, None]
    cells = np.where(gaps, "", np.char.mod("%.2f", log_ic50))
    sheet = {name: tuple(column) for name, column in zip(names, cells.T.tolist(), strict=True)}
    spec = AnalysisSpec(names[0], further_outcomes=tuple(names[1:]), best="low", confidence=0.9)
    return _simulated("Drug panel", "CL", values, sheet), spec, None
