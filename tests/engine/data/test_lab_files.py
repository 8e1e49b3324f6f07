"""Small simulated tables, as different programs and people save them."""

import bz2
import gzip
import lzma

import numpy as np
import pytest

from confomics.data.load import load_dataset
from confomics.data.options import GUESSED
from confomics.data.preview import preview

SAMPLES, GENES = ("S1", "S2", "S3"), ("TP53", "EGFR")
VALUES = [[1.5, 4], [2, 5.25], [3, 6]]
CLEAN = "gene,S1,S2,S3\nTP53,1.5,2,3\nEGFR,4,5.25,6\n"

SAME_TABLE = {
    "R write.table": '"S1" "S2" "S3"\n"TP53" 1.5 2 3\n"EGFR" 4 5.25 6\n',
    "R write.csv2": '"";"S1";"S2";"S3"\n"TP53";1,5;2;3\n"EGFR";4;5,25;6\n',
    "R write.csv with a counter": '"","gene","S1","S2","S3"\n"1","TP53",1.5,2,3\n"2","EGFR",4,5.25,6\n',
    "R's short header saved again by a spreadsheet": "S1,S2,S3,\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
    "pandas saved twice": ",Unnamed: 0,S1,S2,S3\n0,TP53,1.5,2,3\n1,EGFR,4,5.25,6\n",
    "aligned with spaces": "gene     S1    S2  S3\nTP53    1.5     2   3\nEGFR      4  5.25   6\n",
    "spaces and decimal commas": "gene S1 S2 S3\nTP53 1,5 2 3\nEGFR 4 5,25 6\n",
    "quoted decimal commas": 'gene,S1,S2,S3\nTP53,"1,5",2,3\nEGFR,4,"5,25",6\n',
    "spaces after commas": 'gene, S1, S2, S3\n"TP53", 1.5, 2, 3\nEGFR, 4, 5.25, 6\n',
    "sep= line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "separator after data lines only": "gene,S1,S2,S3\nTP53,1.5,2,3,\nEGFR,4,5.25,6,\n",
    "separator after the header only": "gene,S1,S2,S3,\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
    "empty margin and spacer": ",gene,S1,,S2,S3\n,TP53,1.5,,2,3\n,EGFR,4,,5.25,6\n",
    "titles with commas": "Table 2, expression, log2, all\nExported:,2024-01-05\n\n" + CLEAN,
    "footnote": CLEAN + "\n* measured twice, see methods\n",
    "padded footnote": CLEAN + ",,,\nValues are log2 of TPM,,,\n",
    "totals": "gene,S1,S2,S3,Total\nTP53,1.5,2,3,6.5\nEGFR,4,5.25,6,15.25\nTotal,5.5,7.25,9,21.75\n",
    "units": "gene,S1,S2,S3\n,ng/ml,ng/ml,ng/ml\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
    "header repeated": "gene,S1,S2,S3\nTP53,1.5,2,3\ngene,S1,S2,S3\nEGFR,4,5.25,6\n",
    "BIOM": "# Constructed from biom file\n#OTU ID\tS1\tS2\tS3\ttaxonomy\n"
    "TP53\t1.5\t2\t3\tk__A; p__B\nEGFR\t4\t5.25\t6\tk__A; p__C\n",
    "MetaPhlAn": "#mpa_v30\nclade_name\tNCBI_tax_id\tS1\tS2\tS3\n"
    "TP53\t2\t1.5\t2\t3\nEGFR\t2|1239\t4\t5.25\t6\n",
    "DESeq2": "gene,baseMean,log2FoldChange,pvalue,padj,S1,S2,S3\n"
    "TP53,2,1,.1,.2,1.5,2,3\nEGFR,5,1,.1,NA,4,5.25,6\n",
    "Illumina": "ID_REF\tS1\tDetection Pval\tS2\tDetection Pval\tS3\tDetection Pval\n"
    "TP53\t1.5\t0.01\t2\t0.2\t3\t0\nEGFR\t4\t0\t5.25\t0.5\t6\t0\n",
    "MaxQuant": "Protein IDs\tScore\tIntensity\tIntensity S1\tLFQ intensity S1\tLFQ intensity S2\t"
    "LFQ intensity S3\tid\nTP53\t30\t9\t7\t1.5\t2\t3\t0\nEGFR\t31\t9\t8\t4\t5.25\t6\t1\n",
    "TCGA's two header lines": "Hybridization REF\tS1\tS2\tS3\nComposite Element REF\tBeta\tBeta\tBeta\n"
    "TP53\t1.5\t2\t3\nEGFR\t4\t5.25\t6\n",
    "description over two lines": 'gene,note,S1,S2,S3\nTP53,"a,\nb",1.5,2,3\nEGFR,5" end,4,5.25,6\n',
    "signs and exponents": "gene,S1,S2,S3\nTP53,+1.5,2.,3E+00\nEGFR,04,.525e1,6.000\n",
    "one line for each value": "SampleID;Assay;LOD;NPX\n"
    + "".join(f"{s};{g};0.1;{VALUES[i][j]}\n" for i, s in enumerate(SAMPLES) for j, g in enumerate(GENES)),
    "samples in rows": "Sample ID,Age,TP53,EGFR,Sex\nS1,50,1.5,4,F\nS2,61,2,5.25,M\nS3,72,3,6,F\n",
    "GCT": "#1.2\n2\t3\nName\tDescription\tS1\tS2\tS3\nTP53\t7157\t1.5\t2\t3\nEGFR\t1956\t4\t5.25\t6\n",
    "pandas with a named index": "sample,S1,S2,S3\ngroup,a,b,a\ngene,,,\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_each_way_of_saving_gives_the_same_table(read, kind):
    dataset = read(SAME_TABLE[kind])
    assert (dataset.samples, dataset.features, dataset.values.tolist()) == (SAMPLES, GENES, VALUES)


def test_ids_and_classes_stay_text(read):
    dataset = read("gene,001,1,NA\nNA,1,2,3\n1e5,4,5,6\n", "id,dose\n1,High\n001,None\nNA,n/a\n")
    assert (dataset.samples, dataset.features) == (("001", "1", "NA"), ("NA", "1e5"))
    assert dataset.annotations == {"dose": ("None", "High", "")}


def test_a_dash_is_a_class_beside_a_plus_and_otherwise_missing(read):
    dataset = read(CLEAN, "sample,ER,subtype\nS1,+,A\nS2,-,B\nS3,-,-\n")
    assert dataset.annotations == {"ER": ("+", "-", "-"), "subtype": ("A", "B", "")}


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "#N/A", "null", "None", "-", ".", "n.d.", "-Inf", "1e39"])
def test_missing_values(read, gap):
    dataset = read(f"gene,S1,S2,S3\nTP53,{gap},-2.5,3\nEGFR,{gap},{gap},-.5\nMYC,-1.5,{gap},{gap}\n")
    np.testing.assert_array_equal(
        dataset.values.T, [[np.nan, -2.5, 3], [np.nan, np.nan, -0.5], [-1.5, *[np.nan] * 2]]
    )


def test_other_spellings_of_missing_are_refused_until_they_are_named(read, refusal):
    text = "gene,S1,S2,S3\nTP53,1.5,<LOD,3\nEGFR,4,<LOD,-999\n"
    assert "line 2, column 3 (“S2”) holds “<LOD”" in refusal(text).message
    assert np.isnan(read(text, missing=("<LOD", "-999")).values).sum() == 3


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234.5\t2,000", [1234.5, 2000]),
        ("1.234,5\t2.000", [1234.5, 2000]),
        ("1 234,5\t−2", [1234.5, -2]),
        ("1,234,567\t2,000", [1234567, 2000]),
        ("0,125\t2,000", [0.125, 2]),
        ("12.5%\t１２", [0.125, 12]),
    ],
)
def test_marks_between_thousands(read, cells, values):
    assert read(f"gene\tS1\tS2\nTP53\t{cells}\n").values[:, 0].tolist() == values


def test_a_mark_that_could_be_either_is_asked_about(read, refusal):
    text = "gene\tS1\tS2\nTP53\t1,250\t7\n"
    assert refusal(text).code == "which-decimal"
    assert (read(text, decimal=",").values[0, 0], read(text, decimal=".").values[0, 0]) == (1.25, 1250)


def test_decimal_commas_in_a_sheet(read):
    assert read(CLEAN, "sample;ic50\nS1;1,5\nS2;2\nS3;\n").annotations["ic50"] == ("1.5", "2", "")
    assert read(CLEAN, "ic50\n1,5\n2,5\n3,25\n").annotations["ic50"] == ("1.5", "2.5", "3.25")


@pytest.mark.parametrize(
    "text",
    [
        "gene,S1,S2,S3\ngroup,a,b,a\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
        "group,a,b,a\ngene,S1,S2,S3\nTP53,1.5,2,3\nEGFR,4,5.25,6\n",
        CLEAN + "group,a,b,a\n",
        "name,TP53,group,EGFR\nS1,1.5,a,4\nS2,2,b,5.25\nS3,3,a,6\n",
    ],
)
def test_the_outcome_may_be_a_row_or_a_column_of_the_matrix(read, text):
    dataset = read(text)
    assert (dataset.samples, dataset.values.tolist()) == (SAMPLES, VALUES)
    assert dataset.annotations == {"group": ("a", "b", "a")}


@pytest.mark.parametrize(
    "text", [CLEAN + "y,7e44,0.1234567891,1\n", "n,y,a,b\nA,7e44,1.5,4\nB,0.1234567891,2,5.25\nC,1,3,6\n"]
)
def test_a_numeric_outcome_keeps_its_digits_and_is_no_feature(read, text):
    dataset = read(text, outcome=["y"])
    assert (dataset.values.tolist(), dataset.annotations["y"]) == (VALUES, ("7e44", "0.1234567891", "1"))


def test_a_table_without_ids_keeps_its_first_column(read):
    dataset = read("a,b,label\n12,7,x\n3,9,y\n40,1,x\n5,2,y\n")
    assert (dataset.features, dataset.samples[0]) == (("a", "b"), "row002")


def test_spectra_are_named_by_numbers(read):
    dataset = read("Sample,0.52,0.56,0.6\nA,1.5,2,3\nB,4,5,6\n")
    assert (dataset.samples, dataset.features) == (("A", "B"), ("0.52", "0.56", "0.6"))


def test_a_matrix_without_a_header_loses_no_row(read):
    assert read("TP53,1.5,2,3\nEGFR,4,5.25,6\n", "label\na\nb\na\n").values.tolist() == VALUES
    assert read("1.5,4\n2,5.25\n3,6\n", "a\nb\na\n").values.tolist() == VALUES


def test_orientation_is_asked_for_unless_something_shows_it(read, refusal):
    text = "id,a,b,c\nx,1,2,3\ny,4,5,6\nz,7,8,9\n"
    assert refusal(text).code == "which-orientation"
    assert read(text, orientation="samples-in-rows").samples == ("x", "y", "z")
    assert read(text, "id,label\nc,1\nb,0\n").samples == ("a", "b", "c")
    assert read(text, known=["a", "b"]).samples == ("x", "y", "z")


def test_a_sheet_outweighs_the_headings(read):
    assert read("gene,a,b\nx,1,2\ny,3,4\nz,5,6\n", "id,label\nx,1\ny,0\nz,1\n").samples == ("x", "y", "z")


def test_a_short_header_over_an_empty_last_column_shifts_no_sample(read):
    dataset = read("S1\tS2\tS3\nTP53\t1\t2\t\nEGFR\t3\t4\t\n")
    assert (dataset.samples, dataset.values[0].tolist()) == (SAMPLES, [1, 3])


def test_a_failed_sample_is_not_taken_for_an_annotation(refusal):
    text = "gene,S1,S2,S3\nTP53,1,failed,3\nEGFR,4,No Ct,6\n"
    assert refusal(text, "sample,y\nS1,a\nS2,b\nS3,a\n").code == "text-in-numbers"
    assert refusal(text + "MYC,7,31.5,9\n").code == "text-in-numbers"


def test_formats_have_their_own_missing_annotations(read):
    plink = read("FID IID PAT MAT SEX PHENOTYPE rs1_A\nf a 0 0 1 -9 2\nf b 0 0 2 2 NA\n")
    assert (plink.samples, plink.annotations["PHENOTYPE"]) == (("a", "b"), ("", "2"))
    gct = read("#1.3\n1\t2\t0\t1\nid\ta\tb\ndose\t1\t-666\ng\t-666\t4\n")
    assert (gct.annotations["dose"], gct.values[0, 0]) == (("1", ""), -666)


def test_overrides(read):
    text = "made on,a,fine,day\nkey,length,S1,rank\nTP53,1,2,3\nEGFR,4,5,6\n"
    dataset = read(
        text, header_row=2, measurements=("length",), annotations=("#4",), orientation="samples-in-columns"
    )
    assert (dataset.samples, dataset.feature_annotations["rank"]) == (("length", "S1"), ("3", "6"))
    assert read(CLEAN, id_column="S3").features == ("3", "6")


def test_what_first_appears_far_down_the_file(read, refusal):
    rows = "gene,S1,S2,note\n" + "".join(f"g{number},1,{number},\n" for number in range(30_000))
    dataset = read((rows + "µ-crystallin,1,2,checked\n").encode("cp1252"))
    assert (dataset.samples, dataset.features[-1]) == (("S1", "S2"), "µ-crystallin")
    assert dataset.feature_annotations["note"][-2:] == ("", "checked")
    assert "line 30,002, column 3" in refusal(rows + "g,1,oops,\n").message
    assert refusal(rows + 'g,"1,5","2,5",\n').code == "which-decimal"
    assert "line 30,002 has 2 cells" in refusal(rows + "g,1").message


def test_a_very_wide_table_and_its_preview(write):
    features = [f"cg{number:08d}" for number in range(80_000)]
    numbers = ",".join(map(str, range(len(features))))
    path = write("wide.csv", ",".join(features) + f"\nS1,{numbers}\nS2,{numbers}\n")
    dataset, seen = load_dataset([path]), preview(path, "matrix", GUESSED)
    assert (dataset.features, dataset.values[1].tolist()) == (tuple(features), list(range(len(features))))
    assert (seen.columns[-1].title, seen.rows[-1].cells[-1]) == (features[19_998], "19998")


def test_files_of_one_sample_each(write):
    htseq = [write(f"P{n}.htseq.counts", f"A1BG\t{n}\nA2M\t7\n__no_feature\t99\n") for n in (1, 2)]
    header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    salmon = [
        write(f"P{n}/quant.sf", f"{header}A1BG\t900\t750.5\t0.2\t{n}\nA2M\t80\t9\t.4\t7\n") for n in (1, 2)
    ]
    star = [
        write(f"P{n}_ReadsPerGene.out.tab", f"N_unmapped\t5\t5\t5\nA1BG\t{n}\t0\t1\nA2M\t7\t3\t4\n")
        for n in (1, 2)
    ]
    for paths in (htseq, salmon, star):
        dataset = load_dataset(paths)
        assert (dataset.samples, dataset.features) == (("P1", "P2"), ("A1BG", "A2M"))
        assert dataset.values.tolist() == [[1, 7], [2, 7]]


def test_geo_characteristics_are_read_by_key(read, refusal):
    text = (
        '!Series_title\t"Simulated"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"age: 50"\t"state: ill"\n'
        '!Sample_characteristics_ch1\t"state: well"\t""\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"10"\t1.5\tnull\n'
    )
    dataset = read(text + "!series_matrix_table_end\n")
    assert dataset.annotations == {"age": ("50", ""), "state": ("well", "ill")}
    assert refusal(text).code == "cut-off"


@pytest.mark.parametrize("labels", ["B A B", "x y x"])
def test_cls_labels(read, labels):
    classes = "B A" if labels[0] == "x" else "A B"
    assert read(CLEAN, f"3 2 1\n# {classes}\n{labels}\n").annotations == {"class": ("B", "A", "B")}
