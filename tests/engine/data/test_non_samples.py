"""Layouts that no row of the table describes: nothing but the samples may be read as samples."""

import numpy as np
import pytest

from tests.engine.data.tables import (
    FEATURES,
    SAMPLES,
    VALUES,
    assert_is_the_table,
    counts_of_each,
    each,
    fractions,
    interleaved,
    long,
    small_numbers,
    text_of,
    wide,
)

IDS = ("Gene", FEATURES)
P_VALUES = [fractions(seed) for seed in range(6)]


def over(labels, table):
    return text_of([labels]) + table


SHAPES = {
    "facts before": wide(IDS, ("Protein Length", small_numbers() * 40), ("pI", fractions() * 9), *each("{}")),
    "facts of unknown names": wide(IDS, ("Hydropathy", fractions()), ("Exons", small_numbers()), *each("{}")),
    "facts with digits": wide(
        IDS, ("MS2 scans", small_numbers()), ("hg38_start", small_numbers(1)), *each("{}")
    ),
    "a group of numbered facts": wide(IDS, *counts_of_each("# Peptides (engine {}x)"), *each("{}")),
    "a scale in brackets": wide(IDS, *each("{}"), *each("{}(norm)", P_VALUES)),
    "a fact in the middle": wide(IDS, *each("{}")[:3], ("Exons", small_numbers()), *each("{}")[3:]),
    "a build number": wide(IDS, ("NCBI_Build", 37), *each("{}")),
    "a limit of detection": wide(IDS, *each("{}"), ("LOD", VALUES.min(axis=0) / 2)),
    "a counter": wide(IDS, ("Zeile", range(5, 45)), *each("{}")),
    "an empty column": wide(IDS, ("Kommentar", ""), *each("{}")),
    "lists of numbers": wide(IDS, ("partners", ["12", "3;4", "5;6;7", "8"] * 10), *each("{}")),
    "a test's results": wide(
        IDS,
        *each("{}"),
        ("log2FC A vs B", fractions() - 0.5),
        ("p.adj (A/B)", fractions(1)),
        ("t", fractions(2)),
    ),
    "results with the groups' numbers": wide(
        IDS,
        *each("{}"),
        *((f"{what} G{n} vs G0", fractions(n)) for n in (1, 2, 3) for what in ("logFC", "FDR")),
    ),
    "a mean in another language": wide(IDS, *each("{}"), ("Mittelwert", VALUES.mean(axis=0))),
    "means of groups": wide(
        IDS, *each("{}"), ("Mean ill", VALUES[:3].mean(0)), ("Mean well", VALUES[3:].mean(0))
    ),
    "means of numbered groups": wide(
        IDS, *each("{}"), ("Mean G1", VALUES[:3].mean(0)), ("Mean G2", VALUES[3:].mean(0))
    ),
    "blanks and pools": wide(IDS, ("0412_Blank_pos", VALUES[0] / 99), *each("{}"), ("TQC_01", VALUES[1] + 1)),
    "quantities after the name": wide(IDS, *interleaved(each("{} Peak area"), each("{} RT", P_VALUES))),
    "quantities before the name": wide(IDS, *counts_of_each("PSMs_{}"), *each("Abundance_{}")),
    "a flag beside each sample": wide(IDS, *interleaved(each("{}"), each("{}.pval", P_VALUES))),
    "an unknown word beside each sample": wide(IDS, *interleaved(each("{}"), each("{}_asym", P_VALUES))),
    "one heading beside each sample": wide(IDS, *interleaved(each("{}"), each("P-value", P_VALUES))),
    "known and unknown quantities": wide(
        IDS,
        *((name, fractions()) for name in "abcdefgh"),
        *interleaved(each("{}:tailing", P_VALUES), each("{}:area"), each("{}:mz", P_VALUES)),
    ),
    "quantities over the names": over(
        ["", "", "Normalised abundance", *[""] * 5, "Raw abundance", *[""] * 6],
        wide(IDS, ("Anova", fractions()), *each("{}"), *each("{}", VALUES * 2), ("Similarity", fractions())),
    ),
    "names over the quantities": over(
        ["", *(cell for name in SAMPLES for cell in (name, ""))],
        wide(IDS, *interleaved(each("RT", P_VALUES), each("Area"))),
    ),
    "names in merged cells": over(
        ["", *np.repeat(SAMPLES, 2)], wide(IDS, *interleaved(each("Area"), each("Score", P_VALUES)))
    ),
    "names in the header, quantities under it": over(
        ["Gene", *np.repeat(SAMPLES, 2)],
        wide(("", FEATURES), *interleaved(each("TPM"), each("Score", P_VALUES))),
    ),
    "a quantity over each name": over(
        ["", *["RT", "Area"] * len(SAMPLES)], wide(IDS, *interleaved(each("{}", P_VALUES), each("{}")))
    ),
    "quantities in the header, names under it": over(
        ["Gene", *["TPM", "Score"] * len(SAMPLES)],
        wide(("", FEATURES), *interleaved(each("{}"), each("{}", P_VALUES))),
    ),
    "features over their quantities": text_of(
        [
            ["", *(cell for name in FEATURES for cell in (name, ""))],
            ["Sample", *["RT", "Area"] * 40],
            *([name, *(cell for value in row for cell in (2.5, value))] for name, row in each("{}")),
        ]
    ),
    "rows of summaries": text_of(
        [
            ["Sample", *FEATURES],
            *([name, *row] for name, row in each("{}")),
            *(
                [name, *row]
                for name, row in (("Mean", VALUES.mean(0)), ("SD", VALUES.std(0)), ("CV %", fractions()))
            ),
            ["LOD", *VALUES.min(axis=0) / 2],
        ]
    ),
    "rows of limits above the samples": text_of(
        [
            ["Sample", *FEATURES],
            ["LLOQ", *fractions()],
            ["Units", *["pg/mL"] * 40],
            *([n, *r] for n, r in each("{}")),
        ]
    ),
    "lines": long("Sample|Analyte|Concentration|CV", "{s}|{f}|{v}|0.1"),
    "lines with unknown headings": long("Probe Nr|Stoff|Wert", "{s}|{f}|{v}"),
    "lines of a target": long("Sample|Target|Value", "{s}|{f}|{v}"),
    "lines of a replicate": long("Molecule|Replicate|Precursor Mz|Total Area", "{f}|{s}|300.1|{v}"),
    "lines of peptides under their protein": long("Protein|Peptide|Run|Intensity", "P1|{f}|{s}|{v}"),
    "lines of a protein, once for each peptide": long(
        "Protein|Peptide|Run|Intensity", "{f}|{f}a|{s}|{v}", "{f}|{f}b|{s}|{v}"
    ),
    "lines of two wells": long("Well|Sample|Cytokine|MFI", "A1|{s}|{f}|{less}", "A2|{s}|{f}|{more}"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_samples_are_read(read, shape):
    assert_is_the_table(read(SHAPES[shape]))


HONEST = {
    "groups that sound like quantities": ["Expr_1", "Expr_2", "Expr_3", "Ctrl_1", "Ctrl_2", "Ctrl_3"],
    "pairs of tissues": [f"P{number}_{tissue}" for number in (1, 2, 3) for tissue in ("tumour", "normal")],
    "cell lines": ["HeLa", "K562", "SEM", "A549", "Jurkat", "Raji"],
    "one name without a number": ["Reference", "S1", "S2", "S3", "S4", "S5"],
    "people": ["Blankenship", "Max", "Waters", "Poole", "Ann", "Bob"],
    "brain areas": ["Area17_a", "Area17_b", "Area18_a", "Area18_b", "Area19_a", "Area19_b"],
    "regions": ["Cortex_1", "Cortex_2", "Signal_1", "Signal_2", "Stem_1", "Stem_2"],
    "quality in the name": ["A1_QC_pass", "A2", "A3", "A4", "A5", "A6_QC_ok"],
    "doses": ["Low dose 1", "Low dose 2", "Max dose 1", "Max dose 2", "Vehicle 1", "Vehicle 2"],
    "an average of two runs": ["P1", "P2", "P3 avg", "P4", "P5", "P6"],
    "times": ["0 min", "5 min", "15 min", "1 h", "2 h", "4 h"],
    "risk groups": ["High score 1", "High score 2", "Low score 1", "Low score 2", "Healthy 1", "Healthy 2"],
}


@pytest.mark.parametrize("case", HONEST)
def test_honest_samples_are_all_kept(read, case):
    dataset = read(wide(IDS, *each("{}", samples=HONEST[case])))
    assert_is_the_table(dataset, HONEST[case])
    assert all(finding.severity == "info" for finding in dataset.findings)


def test_a_failed_sample_is_still_a_sample(read):
    values = np.vstack([VALUES[:5], VALUES[5] / 500])
    assert_is_the_table(read(wide(IDS, *each("{}", values))), values=values)


def test_a_sheet_or_the_user_keeps_what_looks_like_no_sample(read):
    names = [*SAMPLES[:5], "QC 7"]
    table = wide(IDS, *each("{}", samples=names))
    assert any(
        "“QC 7”" in finding.message for finding in read(table).findings if finding.code == "not-samples"
    )
    assert_is_the_table(read(table, text_of([["id", "class"], *([name, "a"] for name in names)])), names)
    assert_is_the_table(read(table, measurements=("QC 7",)), names)


def test_plain_words_beside_the_names_of_runs(read):
    runs = [f"{name}.mzXML" for name in SAMPLES]
    assert_is_the_table(read(wide(IDS, ("wildtype", VALUES[0] * 1.1), *each("{}", samples=runs))), runs)


def test_peaks_are_named_by_mass_and_time(read):
    masses = np.arange(40) + 100.5
    dataset = read(wide(("mz", masses), ("rt", 2.5), ("CCS", fractions()), *each("{}")))
    assert_is_the_table(dataset, features=[f"{mass}@2.5" for mass in masses])


def test_the_gene_ccs_is_a_feature(read):
    genes = ["CCS", *FEATURES[1:]]
    dataset = read(text_of([["Sample", *genes], *([name, *row] for name, row in each("{}"))]))
    assert_is_the_table(dataset, features=genes)


def test_two_unknown_quantities_are_asked_about(read, refusal):
    table = wide(IDS, *interleaved(each("{}_Flaeche"), each("{}_Guete", P_VALUES)))
    assert refusal(table).settings == ("quantity",)
    assert_is_the_table(read(table, quantity="Flaeche"))
    assert len(read(table, quantity="none").samples) == 12


def test_raw_and_normalised_twins_are_asked_about(read, refusal):
    table = wide(IDS, *each("{}_raw", VALUES * 1.1), *each("{}_norm"))
    assert refusal(table).settings == ("quantity",)
    assert_is_the_table(read(table, quantity="norm"))


def test_another_quantity_and_the_groups_of_a_banded_header(read):
    first, rest = SHAPES["quantities over the names"].split("\n", 1)
    groups = ["", "", *["ill", "", "", "well", "", ""] * 2, ""]
    dataset = read(f"{first}\n{over(groups, rest)}", quantity="Raw abundance")
    assert_is_the_table(dataset, values=VALUES * 2)
    assert list(dataset.annotations.values()) == [("ill",) * 3 + ("well",) * 3]


def test_lines_that_disagree_are_refused(refusal):
    finding = refusal(long("Sample|Gene|Value", "{s}|{f}|{v}", "{s}|{f}|{half}"))
    assert "more than one value for “S1” and “GX0”" in finding.message


def test_numbered_replicates_stay_apart(read):
    dataset = read(long("Sample|Replicate|Gene|Value", "{s}|1|{f}|{v}", "{s}|2|{f}|{half}"))
    np.testing.assert_allclose(dataset.values[1::2], VALUES / 2, rtol=1e-6)
    assert dataset.annotations["id in the file"] == tuple(np.repeat(SAMPLES, 2))


def test_a_table_of_results_is_no_matrix(refusal):
    table = wide(
        IDS,
        ("logFC", fractions() - 0.5),
        ("AveExpr", fractions()),
        ("t", fractions(1) * 9),
        ("P.Value", fractions(2)),
        ("B", fractions(3)),
    )
    assert refusal(table).code == "no-measurements"
