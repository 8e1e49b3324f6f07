"""Adoption between every pair of public sites: python -m tests.benchmarks.sites DATA [STUDY...]"""

import sys
from itertools import permutations
from pathlib import Path

import numpy as np

from confomics.data.load import load_dataset
from confomics.data.options import ReadOptions
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import AdoptSpec, adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.simulated import read

LABELS, DRAWS = 30, 10


def _load(folder, matrix, outcome, *sheets):
    options = ReadOptions(annotation_columns=(outcome,))
    return load_dataset([folder / matrix], [folder / sheet for sheet in sheets], options)


def _where(data, column, keep):
    return data.take_samples(np.flatnonzero([keep(text) for text in data.annotations[column]]))


def _by(data, column):
    names = sorted(set(data.annotations[column]) - {""})
    return {name: _where(data, column, name.__eq__) for name in names}


def aml(root):
    folder = root / "aml_3studies"
    return "label", {n: _load(folder, f"study{n}.csv", "label", f"study{n}.label.csv") for n in "123"}


def breast(root):
    folder, sheets = root / "breast_3platforms", ("samples.csv", "annotation.tsv.gz")
    return "er", {name: _load(folder, f"{name}.tsv.gz", "er", *sheets) for name in ("VDX", "NKI", "EXPO")}


def ccle(root):
    """The three commonest tissues, and each cell line on one platform only."""
    folder, sheets = root / "ccle_array_vs_rnaseq", ("samples.csv", "annotation.tsv.gz")
    sites = {name: _load(folder, f"{name}.tsv.gz", "tissue", *sheets) for name in ("array", "rnaseq")}
    tissues, sizes = np.unique(sites["array"].annotations["tissue"], return_counts=True)
    common = set(tissues[np.argsort(sizes)[-3:]])
    lines = sorted({line for data in sites.values() for line in data.annotations["cell_line"]})
    return "tissue", {
        name: _where(
            _where(data, "tissue", common.__contains__), "cell_line", set(lines[half::2]).__contains__
        )
        for half, (name, data) in enumerate(sites.items())
    }


def crc(root):
    data = _load(root / "gut_crc_5studies", "species.tsv.gz", "diagnosis", "samples.csv")
    return "diagnosis", _by(data, "study")


def diabetes(root):
    folder = root / "gut_t2d_2countries"
    sites = {name: _load(folder, f"{name}.tsv.gz", "disease", "samples.csv") for name in ("china", "sweden")}
    return "disease", {
        name: _where(data, "disease", {"n", "t2d"}.__contains__) for name, data in sites.items()
    }


def hapmap(root):
    folder, names = root / "hapmap_counts_2studies", ("montgomery", "pickrell")
    return "gender", {name: _load(folder, f"{name}.counts.tsv.gz", "gender", "samples.csv") for name in names}


def alzheimer(root):
    """Only Berlin has patients to spare after the local labels."""
    outcome, site = "_primary biochemical AD classification", "_collection site"
    data = _load(root / "alzheimer_csf_proteomics", "intensities.tsv.gz", outcome, "samples.csv")
    return outcome, {
        "Berlin": _where(data, site, "Berlin".__eq__),
        "others": _where(data, site, "Berlin".__ne__),
    }


STUDIES = {study.__name__: study for study in (aml, breast, ccle, crc, diabetes, hapmap, alzheimer)}


def handed_on(data, outcome):
    return shareable(analyse(data, AnalysisSpec(outcome, confidence=0.9)).model)


def adoption(model, site, use, draws=DRAWS):
    """The shares covered, accurate and single among the site's other patients; that of guaranteed draws."""
    labelled, figures = np.flatnonzero(site.annotations[model.spec.outcome]), []
    for draw in range(draws):
        rows = np.random.default_rng(draw).permutation(labelled)
        adopted = adopt(model, site.take_samples(rows[:LABELS]), use).model
        run = predict(adopted, site.take_samples(rows[LABELS:]))
        found = read(run, "new")
        right = found.prediction == run.cohorts[0].truth
        figures.append(
            (
                found.covered.mean(),
                right.mean(),
                np.mean(found.kind == "single"),
                adopted.conditions.status == "guaranteed",
            )
        )
    return np.mean(figures, axis=0)


def main(root, *chosen):
    print(
        "| Study | From | To | Covered | Accurate | Single | Guaranteed | Frozen: accurate | Frozen: single |"
    )
    for study in chosen or STUDIES:
        outcome, sites = STUDIES[study](Path(root) / "cohorts")
        models = {name: handed_on(data, outcome) for name, data in sites.items()}
        for home, away in permutations(sites, 2):
            aligned, frozen = (
                adoption(models[home], sites[away], AdoptSpec(frozen=one)) for one in (False, True)
            )
            shares = " | ".join(f"{share:.0%}" for share in (*aligned, *frozen[1:3]))
            print(f"| {study} | {home} | {away} | {shares} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
