"""Each program's layout, on a simulated table in its headings."""

import json

import numpy as np
import pytest

from confomics.data import limits
from confomics.data.load import load_dataset
from confomics.data.options import GUESSED, ReadOptions
from confomics.data.preview import guess_roles, preview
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

LOGGED = np.log2(VALUES).round(3)
OLINK_IDS = [f"OID{number:05d}" for number in range(40)]
TWICE = VALUES * 2


def maxquant(*columns):
    return wide(("Protein IDs", FEATURES), ("Peptides", small_numbers()), *columns, ("Reverse", ""))


LAYOUTS = {
    "MaxQuant protein groups": maxquant(
        ("Intensity", TWICE.sum(0)), *each("Intensity {}", TWICE), *each("LFQ intensity {}")
    ),
    "FragPipe proteins": wide(
        ("Protein ID", FEATURES),
        ("Protein Length", small_numbers()),
        ("Combined Spectral Count", small_numbers()),
        *counts_of_each("{} Spectral Count"),
        *each("{} Total Intensity", TWICE),
        *each("{} Intensity"),
    ),
    "TMT-Integrator report": wide(
        ("Index", FEATURES), ("NumberPSM", small_numbers()), ("ReferenceIntensity", TWICE[0]), *each("{}")
    ),
    "AlphaPept proteins": wide(("", FEATURES), *each("{}_LFQ"), *each("{}", TWICE)),
    "DIA-NN matrix": wide(
        ("Protein.Group", FEATURES), ("N.Sequences", 3), ("N.Proteotypic.Sequences", 2), *each("{}")
    ),
    "DIA-NN report": long(
        "Run|Protein.Group|Precursor.Id|Precursor.Quantity|PG.MaxLFQ", "{s}|{f}|A2|5|{v}", "{s}|{f}|C2|7|{v}"
    ),
    "Spectronaut report": long(
        "R.FileName|PG.ProteinGroups|PG.Quantity|FG.Quantity|EG.IsDecoy",
        "{s}|{f}|{v}|3|False",
        "{s}|{f}|1|3|True",
    ),
    "Spectronaut pivot report": wide(
        ("PG.ProteinGroups", FEATURES),
        *counts_of_each("[1] {}.PG.NrOfPrecursors"),
        *each("[1] {}.PG.Quantity"),
    ),
    "Proteome Discoverer proteins": wide(
        ("Accession", FEATURES), ("# AAs", small_numbers()), *each("Abundances (Normalized): {}")
    ),
    "MZmine features": wide(
        ("id", FEATURES),
        ("area", VALUES.max(0)),
        *interleaved(each("datafile:{}:area"), counts_of_each("datafile:{}:fwhm")),
    ),
    "Skyline transitions": long(
        "Peptide|Replicate|Product Mz|Area|Background", "{f}|{s}|200.1|{half}|9", "{f}|{s}|310.2|{half}|7"
    ),
    "MSD results": "Plate 1\n"
    + long(
        "Sample|Assay|Well|Concentration|Signal|Calc. Concentration",
        "{s}|{f}|A1||77|{less}",
        "{s}|{f}|A2||78|{more}",
        "Std|{f}|H1|50|90|49",
    ),
    "Digital PCR results": long("Sample/NTC/Control|Target|Concentration (copies/µL)|CI", "{s}|{f}|{v}|4%"),
    "HUMAnN abundances": wide(("# Pathway", FEATURES), *each("{}_Abundance-RPKs"))
    + text_of([["UNMAPPED", *[9] * 6]]),
    "Olink long export": long("SampleID|Assay|Count|NPX", "{s}|{f}|912|{v}"),
    "Illumina GenomeStudio": wide(
        ("PROBE_ID", FEATURES), *interleaved(each("{}.AVG_Signal"), counts_of_each("{}.Avg_NBEADS"))
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_named_and_read(write, read, layout):
    path = write("export.txt", LAYOUTS[layout])
    assert guess_roles([path]) == ["matrix"]
    assert preview(path, "matrix", GUESSED).layout == layout
    assert_is_the_table(read(LAYOUTS[layout]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_as_a_european_spreadsheet_saves_it(read, layout):
    header, body = LAYOUTS[layout].removeprefix("Plate 1\n").split("\n", 1)
    saved = f"\ufeff{header}\n{body.replace('.', ',')}".replace("\t", ";").replace("\n", "\r\n")
    assert_is_the_table(read(saved))


def test_another_quantity(read, refusal):
    table = LAYOUTS["MaxQuant protein groups"]
    assert_is_the_table(read(table, quantity="intensity"), values=TWICE)
    assert "“LFQ intensity”, “Intensity”" in refusal(table, quantity="iBAQ").remedy


def test_zero_is_not_detected_and_whole_intensities_are_no_counts(read):
    values = VALUES.round()
    values[0, 3] = 0
    dataset = read(maxquant(*each("LFQ intensity {}", values.astype(int))))
    assert_is_the_table(dataset, values=np.where(values == 0, np.nan, values))
    assert dataset.value_kind == "raw"


def test_contaminants_and_decoys_are_set_aside(read):
    marked = [[""] * at + ["+"] + [""] * (39 - at) for at in (1, 2, 3)]
    titles = ("Reverse", "Potential contaminant", "Only identified by site")
    ids = ("Protein IDs", ["CON__P02769", *FEATURES[1:]])
    dataset = read(wide(ids, *each("LFQ intensity {}"), *zip(titles, marked, strict=True)))
    assert_is_the_table(dataset, features=FEATURES[4:], values=VALUES[:, 4:])


def test_trimmed_line_ends(read):
    lines = LAYOUTS["MaxQuant protein groups"].splitlines()
    assert_is_the_table(read("\n".join(line.rstrip("\t") for line in lines)))


def test_the_totals_over_plexes_are_no_samples(read):
    channels = [f"{channel} {plex}" for plex in ("a", "b") for channel in (1, 2, 3)]
    totals = each("Reporter intensity corrected {}", VALUES[:3] + VALUES[3:], "123")
    table = maxquant(*totals, *each("Reporter intensity corrected {}", samples=channels))
    assert_is_the_table(read(table), channels)


def test_silac_gives_its_ratios(read):
    table = maxquant(
        ("Ratio H/L normalized", fractions()),
        *interleaved(each("Ratio H/L normalized {}"), counts_of_each("Ratio H/L count {}")),
        *interleaved(each("Intensity L {}", TWICE), each("Intensity H {}", TWICE)),
    )
    assert_is_the_table(read(table))


def test_run_paths_match_a_sheets_plain_names(read):
    table = wide(("Protein.Group", FEATURES), ("First.Protein.Description", "x y"), *each(r"D:\runs\{}.raw"))
    dataset = read(table, text_of([["id", "class"], *([name, name[1]] for name in reversed(SAMPLES))]))
    assert dataset.annotations["class"] == tuple("123456")


def test_olink_wide_with_controls_plates_and_limits(read):
    rows = [
        ["NPX data"],
        ["Panel", *["Cardio"] * 42],
        ["Assay", *FEATURES, "Plate ID", "QC Warning"],
        ["OlinkID", *OLINK_IDS, "", ""],
        [""] * 43,
        *([name, *row, "p1", "Warning" if name == "S2" else "Pass"] for name, row in each("{}", LOGGED)),
        ["CONTROL_SAMPLE_AS 1", *LOGGED[0], "p1", "Pass"],
        ["LOD", 99, *[0.5] * 39, "", ""],
        ["Missing Data freq.", *["4%"] * 40, "", ""],
    ]
    dataset = read(text_of(rows))
    assert_is_the_table(dataset, features=OLINK_IDS, values=LOGGED)
    assert (dataset.symbols, dataset.value_kind) == (tuple(FEATURES), "logged")
    assert dataset.annotations["Plate ID"] == ("p1",) * 6
    said = {finding.code: finding.message for finding in dataset.findings}
    assert "“S2”" in said["flagged-samples"] and "“OID00000”" in said["below-detection"]


def test_an_olink_assay_in_two_panels_and_a_control_on_each_plate(read):
    lines = [
        [sample, f"OID0000{at}", "IL6", f"panel {at}", plate, at + value]
        for sample, plate, value in (("A", 1, 1), ("CTRL", 1, 5), ("B", 2, 2), ("CTRL", 2, 6))
        for at in (1, 2)
    ]
    dataset = read(text_of([["SampleID", "OlinkID", "Assay", "Panel", "PlateID", "NPX"], *lines]))
    assert_is_the_table(dataset, "AB", ["OID00001", "OID00002"], [[2, 3], [3, 4]])


def test_parquet(tmp_path):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    text = tmp_path / "npx.txt"
    text.write_text(LAYOUTS["Olink long export"])
    pandas.read_csv(text, sep="\t").to_parquet(tmp_path / "npx.parquet")
    assert_is_the_table(load_dataset([tmp_path / "npx.parquet"]))


def test_somascan(read):
    ids = [f"{1000 + at}-1" for at in range(40)]
    rows = [
        *(["^HEADER"], ["Title", "x"], ["^TABLE_BEGIN"]),
        ["", "", "", "SeqId", *ids],
        ["", "", "", "Type", "Hybridization Control Elution", *["Protein"] * 39],
        ["PlateId", "SampleId", "SampleType", "", *[""] * 40],
        *(["p", name, "Sample", "", *row] for name, row in each("{}")),
        ["p", "170261", "Calibrator", "", *VALUES[0]],
    ]
    assert_is_the_table(read(text_of(rows)), features=ids[1:], values=VALUES[:, 1:])


def test_luminex(read):
    def section(kind, values):
        wells = [("Background0", values[0] / 9), ("Standard1", values[0]), *each("{}", values)]
        rows = ([f"{at}(1)", name, *row, 800] for at, (name, row) in enumerate(wells))
        return [["DataType:", kind], ["Location", "Sample", *FEATURES, "Total Events"], *rows, []]

    rows = [
        ["Program", "xPONENT"],
        *section("Median", TWICE),
        *section("Count", LOGGED),
        *section("Net MFI", VALUES),
    ]
    assert_is_the_table(read(text_of(rows)))
    assert_is_the_table(read(text_of(rows), quantity="Median"), values=TWICE)


def qpcr(*wells, notes=""):
    table = text_of(
        [["Well", "Sample Name", "Target Name", "Task", "CT"], *([1, *well.split()] for well in wells)]
    )
    return f"* Instrument Type = 7\n{notes}\n[Sample Setup]\nWell\tColor\n1\tred\n\n[Results]\n{table}"


WELLS = (
    *("A GAPDH UNKNOWN 20", "A GAPDH UNKNOWN 22", "A IL6 UNKNOWN 30", "A IL6 UNKNOWN Undetermined"),
    *("B GAPDH UNKNOWN 18", "B IL6 UNKNOWN Undetermined", "water IL6 NTC Undetermined"),
)


def test_qpcr_replicates_are_averaged_and_related_to_reference_genes(read):
    dataset = read(qpcr(*WELLS))
    assert_is_the_table(dataset, "AB", ["GAPDH", "IL6"], [[0, 9], [0, np.nan]])
    assert dataset.value_kind == "ct"
    assert_is_the_table(
        read(qpcr(*WELLS), references=("none",)), "AB", ["GAPDH", "IL6"], [[21, 30], [18, np.nan]]
    )


def test_the_instruments_own_reference_and_a_sample_without_it(read):
    dataset = read(
        qpcr(*WELLS, "C GAPDH UNKNOWN 19", "C IL6 UNKNOWN 25", notes="* Endogenous Control = IL6\n")
    )
    assert_is_the_table(dataset, "AC", ["GAPDH", "IL6"], [[-9, 0], [-6, 0]])
    assert any("“B”" in finding.message for finding in dataset.findings if finding.code == "no-reference")


def test_undetermined_in_a_plain_table(read):
    dataset = read("Sample,IL6,TNF\nS1,25.5,Undetermined\nS2,24.1,31\n")
    assert_is_the_table(dataset, SAMPLES[:2], ["IL6", "TNF"], [[25.5, np.nan], [24.1, 31]])
    assert dataset.value_kind == "ct"


@pytest.mark.parametrize(("reference", "kind"), [(18, "ct"), (34, "")])
def test_ct_values_are_known_by_their_low_reference_genes(read, reference, kind):
    """Logged intensities have the same range, but there the abundant genes are high."""
    assert (
        read(f"Sample,GAPDH,IL6,TNF\nS1,{reference}.2,25.5,29\nS2,{reference},24.1,31\n").value_kind == kind
    )


def test_a_row_of_totals_under_a_layout(read):
    table = wide(("Entry", FEATURES), ("Protein IDs", FEATURES), *each("LFQ intensity {}"))
    assert_is_the_table(read(table + text_of([["Total", "", *VALUES.sum(axis=1)]])))


def test_a_folder_of_nanostring_lanes(write):
    for name, row in each("{}", VALUES.astype(int)):
        probes = "".join(
            f"Endogenous,{gene},NM_1,{count}\n" for gene, count in zip(FEATURES, row, strict=True)
        )
        table = f"CodeClass,Name,Accession,Count\nPositive,POS_A(128),ERCC,9000\n{probes}"
        path = write(
            f"run/{name}.RCC",
            f"<Header>\nFileVersion,1.7\n</Header>\n<Code_Summary>\n{table}</Code_Summary>\n",
        )
    dataset = load_dataset([path.parent])
    assert_is_the_table(dataset, values=VALUES.astype(int))
    assert dataset.value_kind == "counts"


def test_methylation_signals_become_beta_values(read):
    others = VALUES[::-1]
    columns = interleaved(each("{} Unmethylated Signal", others), each("{} Methylated Signal"))
    assert_is_the_table(read(wide(("ID_REF", FEATURES), *columns)), values=VALUES / (VALUES + others + 100))


def profile(**abundances):
    rows = ([f"k__{name}", 2, value] for name, value in abundances.items())
    return text_of([["#mpa_v30"], ["#clade_name", "NCBI_tax_id", "relative_abundance"], *rows])


def maf(*mutations):
    rows = ([gene, 37, "Missense_Mutation", sample] for sample, gene in map(str.split, mutations))
    return text_of([["Hugo_Symbol", "NCBI_Build", "Variant_Classification", "Tumor_Sample_Barcode"], *rows])


def test_an_absent_taxon_is_zero(write):
    paths = [write("gut1.txt", profile(a=60.5, b=39.5)), write("gut2.txt", profile(c=90.5, a=9.5))]
    expected = [[60.5, 39.5, 0], [9.5, 0, 90.5]]
    assert_is_the_table(load_dataset(paths), ["gut1", "gut2"], ["k__a", "k__b", "k__c"], expected)


def test_mutations_are_counted_by_sample_and_gene(read):
    assert_is_the_table(
        read(maf("B TP53", "A TP53", "B KRAS", "B TP53")), "AB", ["TP53", "KRAS"], [[1, 0], [2, 1]]
    )


def test_a_models_absent_taxa_are_zero_but_its_genes_are_not(read):
    dataset = read(profile(a=60.5, b=39.5), known=("k__z", "k__y", "TP53", "ENSG00000141510"))
    assert_is_the_table(dataset, ["matrix"], ["k__a", "k__b", "k__z", "k__y"], [[60.5, 39.5, 0, 0]])


def test_mutations_never_fill_another_omics_with_zeros(write, read):
    rna = write("rna.txt", wide(("Gene", FEATURES), *each("{}")))
    study = load_dataset([rna, write("mutations.txt", maf(*(f"{name} M{name}" for name in SAMPLES)))])
    new = maf("S1 MS1", "S2 GX0", "S2 GX1")
    assert read(new, name="week 2.txt", known=study.features).features == ("MS1", "GX0", "GX1")
    named = read(new, name="mutations 2.txt", known=study.features)
    assert named.features[3:] == ("MS2", "MS3", "MS4", "MS5", "MS6") and not named.values[:, 3:].any()
    both = load_dataset([rna, write("week 2.txt", new)], options=ReadOptions(known_features=study.features))
    assert [block.width for block in both.blocks] == [40, 8]


def test_a_pivot_past_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MOST_VALUES", 10_000)
    assert refusal(maf(*(f"S{at} G{at}" for at in range(200)))).code == "too-large"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.CEL", b"[CEL]\nVersion=3\n", "Affymetrix"),
        ("run.eds", b"\x00\x01\x02", "qPCR"),
        ("calls.vcf", b"##fileformat=VCFv4.2\n", "PLINK"),
    ],
)
def test_other_formats_are_refused_by_name(refusal, name, content, words):
    assert words in str(refusal(content, name=name))


# What is left of the public files once their controls, contaminants and decoys are set aside.
PUBLIC = {
    "olink_wide_npx_data1.xlsx": (156, 184),
    "somascan_example_data10.adat.gz": (9, 5207),
    "alphapept_results_proteins.csv": (2, 3743),
    "fragpipe_tmt_abundance_protein_GN.tsv.gz": (216, 2179),
    "maxquant_go_proteinGroups.txt.gz": (10, 773),
    "nanostring_salmon_01_01.RCC": (8, 95),  # A PlexSet lane, which pools eight samples.
    "qpcr_quantstudio_results_only.txt": (6, 1),
}


def test_public_exports(public_data, subtests):
    for name, expected in json.loads((public_data / "instruments" / "expected.json").read_text()).items():
        with subtests.test(name):
            dataset = load_dataset([public_data / "instruments" / name])
            if name in PUBLIC:
                assert dataset.values.shape == PUBLIC[name]
                continue
            assert dataset.values.shape == (expected["n_samples"], expected["n_features"])
            assert dataset.samples[0] == expected["first_sample"]
            assert np.nansum(dataset.values, dtype=float) == pytest.approx(
                expected["sum_of_values"], rel=1e-6
            )
