import gzip
import runpy
from pathlib import Path

import numpy as np
import pytest

from confomics.data.dataset import Dataset
from confomics.data.genes.ids import symbols_for_ids
from confomics.data.genes.table import symbol_by
from confomics.data.load import load_dataset
from confomics.data.matching import match_features

SYMBOLS = ["TP53", "EGFR", "ESR1"]
ENSEMBL = ["ENSG00000141510", "ENSG00000146648", "ENSG00000091831"]
UNIPROT = ["P04637", "P00533", "P03372"]
NAN = np.nan


def matched(features, theirs, symbols=(), their_symbols=()):
    """For each feature, the place in `theirs` that it gets, from 1."""
    values = np.arange(1, len(theirs) + 1, dtype=np.float32)[None]
    dataset = Dataset(values, ("s",), tuple(theirs), symbols=tuple(their_symbols))
    return values_for(features, dataset, symbols)[0].tolist()


def values_for(features, dataset, symbols=()):
    matching = match_features(features, symbols, dataset)
    values = matching.values(np.arange(len(features)))
    assert np.isnan(values[:, ~matching.found]).all()
    return np.nan_to_num(values)


def test_the_same_features_are_not_copied():
    dataset = Dataset(np.ones((2, 3), np.float32), ("a", "b"), tuple(SYMBOLS))
    matching = match_features(SYMBOLS, (), dataset)
    assert matching.values(np.arange(3)) is dataset.values
    assert matching.found.all() and not matching.renamed.any() and not matching.findings


SPELLINGS = [
    SYMBOLS,
    ENSEMBL,
    [f"{name}.12" for name in ENSEMBL],
    [f"{name}_at" for name in ENSEMBL],
    UNIPROT,
    ["A0A0U1RQC9;P04637-2", "sp|P00533|EGFR_HUMAN", "P03372;P03372-3"],
    ["TP53|7157", "EGFR|1956", "ESR1|2099"],
    ["TP53 (7157)", "EGFR (1956)", "ESR1 (2099)"],
]


@pytest.mark.parametrize("ours", SPELLINGS)
def test_each_kind_of_id_finds_each_other(ours):
    for theirs in SPELLINGS:
        assert matched(ours, theirs[::-1]) == [3, 2, 1]


def test_what_was_renamed_is_said():
    dataset = Dataset(np.ones((1, 3), np.float32), ("s",), ("TP53", "EGFR", "SEPTIN2"))
    matching = match_features(["TP53", "SEPT2", "EGFR", "MYC"], (), dataset)
    assert matching.renamed.tolist() == [False, True, False, False] and not matching.other_platform
    assert "SEPT2 = SEPTIN2" in matching.findings[0].message and matching.sources(1) == ["SEPTIN2"]


def test_an_ambiguous_name_matches_nothing():
    assert symbol_by("alias_symbols")["p38"] == ""
    assert matched([*SYMBOLS, "p38"], [*SYMBOLS, "MAPK14"]) == [1, 2, 3, 0]
    assert matched([*SYMBOLS, "HER2"], [*SYMBOLS, "ERBB2"]) == [1, 2, 3, 4]
    assert matched(SYMBOLS, ["P04637;P00533", "P03372"]) == [0, 0, 2]
    assert matched(SYMBOLS, ["a_at", "b_at"], their_symbols=["TP53 /// EGFR", "ESR1"]) == [0, 0, 2]
    assert matched(["a_at", "b_at"], ["x", "y"], ["---", "NA"], ["---", "NA"]) == [0, 0]
    assert matched(["Tp53", "Egfr"], SYMBOLS) == [0, 0]  # A rat's.


def test_names_that_r_respelled_match_unless_a_sign_was_lost():
    assert matched(["HLA-A", "1007_s_at", "CD4-", "1"], ["X1007_s_at", "HLA.A", "CD4.", "X1"]) == [2, 1, 0, 0]


def test_entrez_ids_are_told_from_other_numbers():
    rng, real = np.random.default_rng(0), list(symbol_by("entrez"))
    some = rng.choice(real, 40, replace=False).tolist()
    assert matched([symbol_by("entrez")[name] for name in some], some) == list(range(1, 41))
    for size in (5, 20, 300, 5000):
        for made_up in (
            np.arange(size) + 1,
            np.arange(size) + 1001,
            np.arange(size) * 10 + 10,
            *(rng.choice(most, size, replace=False) for most in (6000, 12_000, 30_000, 200_000)),
        ):
            assert not any(symbols_for_ids([str(number) for number in made_up]))


def test_made_up_series_are_no_genes():
    assert not any(matched(["F2", "F3", "F5"], ["ENSG00000180210", "ENSG00000117525"]))
    assert not any(symbols_for_ids([f"P{number:05d}" for number in range(1, 900)]))


def test_probes_of_a_gene_give_each_sample_its_own_mean():
    values = np.array([[1, 3, 9], [NAN, 4, 9], [NAN, NAN, 9]], np.float32)
    dataset = Dataset(values, ("a", "b", "c"), ("p", "q", "r"), symbols=("TP53", "TP53", "EGFR"))
    found = match_features(SYMBOLS, (), dataset).values(np.array([1, 0]))
    np.testing.assert_array_equal(found, [[9, 2], [9, 4], [9, NAN]])


def test_a_missing_probe_is_not_filled_from_its_own_platform():
    assert matched(["p", "q", "r"], ["p", "q", "s"], SYMBOLS, SYMBOLS) == [1, 2, 0]
    assert matched(["cg00000029"], SYMBOLS, ["TP53"]) == [0]


def test_known_ids_get_symbols_on_import(read):
    assert read(f"gene,S1,S2\n{ENSEMBL[0]}.4,1,2\nENSG00000900000,3,4\n").symbols == ("TP53", "")
    assert read("gene,S1,S2\nx,1,2\ny,3,4\n").symbols == ()


def test_the_order_of_repeated_names_changes_nothing(read, write):
    rows = ["TP53,1,8,NA", "EGFR,0,0,0", "TP53,5,2,3"]
    first, second = (read("\n".join(["gene,S1,S2,S3", *order])) for order in (rows, rows[::-1]))
    assert first.features == ("TP53 (highest of 2)", "EGFR", "TP53 (2nd highest of 2)")
    for dataset in (first, second):
        assert values_for(first.features, dataset).tolist() == [[5, 0, 1], [8, 0, 2], [3, 0, 0]]
    assert values_for(first.features, read("gene,S1,S2\nTP53,1,2\nEGFR,3,4\n")).tolist()[0] == [0, 3, 0]
    files = [write("a.csv", "gene,S1\nTP53,1\nTP53,5\n"), write("b.csv", "gene,S2\nTP53,5\nTP53,1\n")]
    assert load_dataset(files).values.tolist() == [[5, 1], [5, 1]]


def test_repeats_with_another_id_keep_their_values(read):
    rows = ["TP53,7,1,8", "TP53,9,5,2"]
    first, second = (
        read("\n".join(["gene,entrez_id,S1,S2", *order]), id_column="gene") for order in (rows, rows[::-1])
    )
    assert first.features == ("TP53 (7)", "TP53 (9)")
    assert values_for(first.features, second).tolist() == [[1, 5], [8, 2]]


def test_studies_on_two_platforms_are_appended_by_gene(write):
    array = write("array.csv", "probe,A1,A2\n1_at,1,2\n2_at,3,4\n3_at,7,8\n4_at,0,0\n")
    reads = write("reads.csv", f"gene,B1,B2\n{ENSEMBL[1]},10,20\n{ENSEMBL[0]},30,40\n")
    probes = write("probes.csv", "probe,symbol\n1_at,TP53\n2_at,TP53\n3_at,EGFR\n4_at,\n")
    for files in ([array, reads], [reads, array]):
        dataset = load_dataset(files, [probes])
        rows = dict(zip(dataset.samples, values_for(SYMBOLS[:2], dataset).tolist(), strict=True))
        assert rows == {"A1": [2, 7], "A2": [3, 8], "B1": [30, 10], "B2": [40, 20]}


def test_the_gene_table_is_rebuilt_from_a_download(write, tmp_path, monkeypatch):
    download = write(
        "hgnc.txt",
        "hgnc_id\tsymbol\tlocus_type\tstatus\talias_symbol\tprev_symbol\tentrez_id\tensembl_gene_id\tuniprot_ids\n"
        'HGNC:2\tB\tgene\tApproved\t"x|y"\t\t2\tENSG2\tP2\nHGNC:3\tC\tgene\tEntry Withdrawn\t\t\t\t\t\n',
    )
    monkeypatch.setattr("sys.argv", ["", str(download), "--as-of", "2030-01", "--out", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[3] / "packaging" / "refresh_genes.py"), run_name="__main__")
    lines = gzip.decompress((tmp_path / "hgnc.tsv.gz").read_bytes()).decode().splitlines()
    assert lines[1:] == ["HGNC:2\tB\t\tx, y\tENSG2\t2\tP2\tgene"]
    assert "As of: 2030-01" in (tmp_path / "CREDIT.txt").read_text()
