import numpy as np
import pytest

from confomics.data.dataset import Block
from confomics.data.load import load_dataset
from confomics.data.matching import match_features
from confomics.data.options import ReadOptions
from confomics.findings import Refusal

GENES = [f"gene{number}" for number in range(60)]
PATIENTS = [f"S{number}" for number in range(1, 13)]


@pytest.fixture
def omics(write):
    """Writes a simulated matrix, and keeps its values by file and sample."""
    rng = np.random.default_rng(0)
    levels = np.linspace(3, 12, len(GENES))

    def written(name, kind, samples=PATIENTS, features=GENES):
        shape = (len(samples), len(features))
        values = {
            "logged": (rng.normal(size=shape) + levels[: len(features)]).round(2),
            "scaled": rng.normal(size=shape).round(2),
            "copies": rng.integers(-2, 3, shape),
        }[kind]
        written.values[name] = dict(zip(samples, values.astype(np.float32), strict=True))
        rows = [",".join([feature, *map(str, row)]) for feature, row in zip(features, values.T, strict=True)]
        return write(name, "\n".join([",".join(["gene", *samples]), *rows]))

    written.values = {}
    return written


def test_a_block_may_lack_patients_and_have_others(omics):
    rna = omics("rna.csv", "logged")
    protein = omics("protein.csv", "scaled", ["S9", "S2", "S5", "S13"], ["p1", "p2"])
    dataset = load_dataset([rna, protein])
    assert dataset.blocks == (Block("rna", 60), Block("protein", 2))
    assert dataset.samples == (*PATIENTS, "S13") and np.isnan(dataset.values[-1, :60]).all()
    for sample, row in zip(dataset.samples, dataset.values, strict=True):
        np.testing.assert_array_equal(row[60:], omics.values["protein.csv"].get(sample, [np.nan] * 2))
    assert dataset.take_features(np.array([3, 4, 61])).blocks == (Block("rna", 2), Block("protein", 1))
    assert dataset.take_features(np.array([60, 61])).blocks == ()


def test_omics_that_name_the_same_genes_are_found_again(omics):
    trained = load_dataset([omics("train_rna.csv", "logged"), omics("train_cnv.csv", "copies")])
    assert (trained.features[0], trained.features[60]) == ("gene0 [rna]", "gene0 [cnv]")

    def first_row(*files):
        matching = match_features(trained.features, (), load_dataset(files))
        return matching.values(np.arange(120))[0]

    cnv, rna = omics("cnv week 2.csv", "copies"), omics("new rna.csv", "logged")
    of_rna, of_cnv = omics.values[rna.name]["S1"], omics.values[cnv.name]["S1"]
    np.testing.assert_array_equal(first_row(cnv, rna), [*of_rna, *of_cnv])
    np.testing.assert_array_equal(first_row(cnv), [*[np.nan] * 60, *of_cnv])
    assert np.isnan(first_row(omics("unknown.csv", "copies"))).all()


def test_a_model_of_one_omics_finds_it_among_several(omics):
    new = load_dataset([omics("a.csv", "copies", features=[*GENES[:5], *"uvwxyz"]), omics("b.csv", "logged")])
    found = match_features(GENES, (), new).values(np.arange(60))
    np.testing.assert_array_equal(found[0], omics.values["b.csv"]["S1"])


def test_two_studies_with_two_omics_each(omics):
    others = [f"T{number}" for number in range(12)]
    files = [
        omics(f"{study}_{kind}.csv", kind, samples)
        for study, samples in (("a", PATIENTS), ("b", others))
        for kind in (("logged", "copies") if study == "a" else ("copies", "logged"))
    ]
    dataset = load_dataset(files)
    expected = [*omics.values["b_logged.csv"]["T11"], *omics.values["b_copies.csv"]["T11"]]
    assert dataset.values.shape == (24, 120) and dataset.values[-1].tolist() == expected


def test_one_assay_with_the_same_ids_is_not_two_omics(omics):
    dataset = load_dataset([omics("a.csv", "logged"), omics("b.csv", "logged")])
    assert dataset.values.shape == (24, 60) and not dataset.blocks


def test_doubt_is_asked_about(omics, write):
    first = omics("a.csv", "logged")
    rng = np.random.default_rng(1)
    rows = [",".join([gene, *map(str, rng.normal(25, 1, 12).round(2))]) for gene in GENES]
    files = [first, write("b.csv", "\n".join([",".join(["gene", *PATIENTS]), *rows]))]
    with pytest.raises(Refusal) as refused:
        load_dataset(files)
    assert refused.value.finding.settings == ("combine",)
    assert load_dataset(files, options=ReadOptions(combine="samples")).values.shape == (24, 60)
    assert load_dataset(files, options=ReadOptions(combine="features")).values.shape == (12, 120)


def test_barcodes_pair_one_sample_with_one(write):
    rna = "gene,TCGA-AB-0001-01A-11R,TCGA-AB-0001-11A-11R,TCGA-AB-0002-01A-11R\nTP53,1,2,3\n"
    dna = "probe,TCGA-AB-0002-01A-11D,TCGA-AB-0001-01A-11D\ncg1,30,10\n"
    dataset = load_dataset([write("rna.csv", rna), write("dna.csv", dna)])
    np.testing.assert_array_equal(dataset.values, [[1, 10], [2, np.nan], [3, 30]])


def test_repeated_ids_are_not_paired_by_position(write):
    with pytest.raises(Refusal, match="several samples called"):
        load_dataset([write("a.csv", "gene,S1,S1\nTP53,1,2\n"), write("b.csv", "protein,S1,S1\nP1,3,4\n")])


def test_the_same_ids_with_other_labels_may_be_other_patients(write):
    first = write("a.csv", "sample,label,p1\nS1,ill,1\nS2,well,2\n")
    assert load_dataset([first, write("b.csv", "sample,label,q1\nS2,well,3\nS1,ill,4\n")]).blocks
    with pytest.raises(Refusal, match="different patients"):
        load_dataset([first, write("c.csv", "sample,label,q1\nS1,well,3\nS2,ill,4\n")])
