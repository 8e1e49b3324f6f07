import numpy as np
import pytest

from confomics.data.edit import as_annotations
from confomics.data.load import ID_AS_TYPED, attach_sheets, load_dataset
from confomics.findings import Refusal

MATRIX = "gene,S1,S2,S3\nTP53,1.5,2,3\nEGFR,4,5.25,6\n"
COUNTED = ",TP53,EGFR\n0,1.5,4\n1,2,5.25\n2,3,6\n"


def said(dataset, code):
    return " ".join(finding.message for finding in dataset.findings if finding.code == code)


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,label\nS3,c\nS1,a\nS2,b\n",
        ",label,tube\n0,c,S3\n1,a,S1\n2,b,S2\n",
        '"label"\n"S3" "c"\n"S1" "a"\n"S2" "b"\n',
        "Clinical data, final\n\nsample,label\nS3,c\nS1,a\nS2,b\nS2,b\n",
        "#SampleID\tlabel\n#q2:types\tcategorical\nS3\tc\nS1\ta\nS2\tb\n",
        "sample,label\ns3,c\n S1 ,a\n/data/S2.sorted.bam,b\n",
        "sample,S3,S1,S2\nlabel,c,a,b\n",
        "sample,S3,S1,S2\nlabel,c,a,b\nsex,F,F,M\nage,3,4,5\n",
        "label,note,sample\nc,1;2;3,S3\na,4;5;6,S1\nb,7;8;9,S2\n",
    ],
)
def test_sheets_join_by_id_in_any_order(read, sheet):
    dataset = read(MATRIX, sheet)
    assert dataset.annotations["label"] == ("a", "b", "c")
    assert not said(dataset, "joined-by-order")


def test_a_sheet_without_a_header_loses_no_sample(read):
    for sheet in ("S3,c\nS1,a\nS2,b\n", "S3,1\nS1,0\nS2,1\n"):
        assert all(read(MATRIX, sheet).annotations["column 2"])


def test_both_sides_of_what_did_not_match_are_listed(read):
    dataset = read(MATRIX, "sample,label\nS1,a\nS2,b\nS9,c\n")
    assert dataset.annotations["label"] == ("a", "b", "")
    assert "“S3”" in said(dataset, "samples-not-in-sheet") and "“S9”" in said(dataset, "rows-without-sample")


def test_files_that_both_have_ids_are_never_joined_by_order(refusal):
    finding = refusal(MATRIX, "sample,label\nP1,a\nP2,b\nP3,a\n")
    assert finding.code == "unmatched-ids" and "“P1”" in finding.message and "“S1”" in finding.message
    assert "leading zeros" in refusal("gene,001,002\nTP53,1,2\n", "sample,label\n1,a\n2,b\n").message
    assert refusal(MATRIX, "patient,label\nP1,a\nP1,b\nP2,a\n").code == "unmatched-ids"


@pytest.mark.parametrize(
    ("matrix", "sheet"),
    [
        (MATRIX, "label\na\nb\na\n"),
        (MATRIX, ",label\n1,a\n2,b\n3,a\n"),
        (COUNTED, "sample,label\n1,a\n2,b\n3,a\n"),
        (COUNTED, ",label\n1,a\n2,b\n3,a\n"),
        (COUNTED, "accession,label\nGSM1,a\nGSM2,b\nGSM3,a\n"),
    ],
)
def test_row_order_is_used_and_said_when_one_file_has_no_ids(read, matrix, sheet):
    dataset = read(matrix, sheet)
    assert dataset.annotations["label"] == ("a", "b", "a")
    assert "row order" in said(dataset, "joined-by-order")


def test_a_shuffled_index_is_followed(read):
    assert read(COUNTED, ",label\n2,c\n0,a\n1,b\n").annotations["label"] == ("a", "b", "c")


def test_row_order_needs_equal_counts_and_keeps_blank_lines(read, refusal):
    assert "2 rows for 3 samples" in refusal(MATRIX, "label\na\nb\n").message
    assert read(MATRIX, "label\na\n\nb\n").annotations["label"] == ("a", "", "b")


def test_doubt_about_a_row_is_refused(refusal):
    assert refusal(MATRIX, "sample,label\nS1,a\nS1,b\nS2,a\n").code == "repeated-id"
    assert refusal(MATRIX, "first,second,label\nS1,S2,a\nS2,S3,b\nS3,S1,a\n").code == "which-id-column"
    two = ("sample,label\nS1,a\nS2,b\n", "sample,label\nS1,b\nS2,b\n")
    assert refusal(MATRIX, *two, outcome=["label"]).code == "columns-disagree"


def test_ids_that_differ_only_in_punctuation_are_not_mixed_up(read):
    dataset = read("gene,a-1,a_1,b\nTP53,1,2,3\n", "sample,label\na.1,x\nb,y\n")
    assert dataset.annotations["label"] == ("", "", "y")


def test_a_sheet_of_patients_follows_the_sheet_of_samples(read):
    patients, samples = (
        "PATIENT_ID,status\nP2,dead\nP1,alive\n",
        "PATIENT_ID,SAMPLE_ID\nP1,S1\nP2,S2\nP1,S3\n",
    )
    assert read(MATRIX, patients, samples).annotations["status"] == ("alive", "dead", "alive")


def test_tcga_barcodes_match_patients_but_not_other_samples(read):
    matrix = "gene,TCGA.AB.0001.01A,TCGA.AB.0001.11A,TCGA.AB.0002.01A\nTP53,1,2,3\n"
    assert read(matrix, "id,sex\nTCGA-AB-0001,F\nTCGA-AB-0002,M\n").annotations["sex"] == ("F", "F", "M")
    assert read(matrix, "id,kind\nTCGA-AB-0001-01,t\nTCGA-AB-0002-01,u\n").annotations["kind"] == (
        "t",
        "",
        "u",
    )


def test_a_feature_table_gives_symbols(read):
    dataset = read("probe,S1,S2,S3\n1_at,1,2,3\n2_at,4,5,6\n", "ID,Gene symbol\n2_at,EGFR\n1_at,TP53\n")
    assert (dataset.symbols, dataset.annotations) == (("TP53", "EGFR"), {})


def test_matrices_are_appended_by_feature_name(write):
    other = write("b.csv", "sample,MYC,EGFR,TP53\nS4,0,8,7\n")
    dataset = load_dataset([write("a.csv", MATRIX), other])
    assert (dataset.features, dataset.values[3].tolist()) == (("TP53", "EGFR"), [7, 8])
    assert dataset.annotations["source file"][2:] == ("a.csv", "b.csv")
    assert "“MYC”" in said(dataset, "features-not-shared")


def test_other_features_of_the_same_samples_go_side_by_side(write):
    dataset = load_dataset([write("a.csv", MATRIX), write("b.csv", "protein,S3,S1,S2\nP1,30,10,20\n")])
    assert dataset.values[:, 2].tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("other", "code"), [(MATRIX, "same-file-twice"), ("gene,S4\nX,1\n", "no-shared-features")]
)
def test_matrices_that_cannot_be_appended(write, other, code):
    with pytest.raises(Refusal) as refused:
        load_dataset([write("a.csv", MATRIX), write("b.csv", other)])
    assert refused.value.finding.code == code


def test_repeated_ids_are_numbered(read):
    dataset = read("gene,S1,S1,S1 (2)\nTP53,1,2,3\nTP53,4,5,6\n", "sample,label\nS1,a\nS1 (2),b\n")
    assert dataset.samples == ("S1", "S1 (3)", "S1 (2)")
    assert dataset.annotations == {"label": ("a", "a", "b"), ID_AS_TYPED: ("S1", "S1", "S1 (2)")}


def test_a_feature_becomes_an_annotation(read):
    dataset = as_annotations(read("sample,dose,b\nS1,0.1,1\nS2,,2\nS3,3,3\n"), ["dose", "absent"])
    assert (dataset.features, dataset.annotations) == (("b",), {"dose": ("0.1", "", "3")})
    np.testing.assert_array_equal(dataset.values, [[1], [2], [3]])


@pytest.mark.parametrize(
    ("sample", "row"),
    [("D0_CD4+", "D0_CD4-"), ("CD4+_D0", "cd4-_d0"), ("CD4+D0", "CD4-D0"), ("CD4.", "CD4-")],
)
def test_a_sign_is_part_of_an_id(read, sample, row):
    dataset = read(f"gene,{sample},S2,S3\nTP53,1,2,3\n", f"sample,label\n{row},x\nS2,y\nS3,z\n")
    assert dataset.annotations["label"] == ("", "y", "z")


def test_an_id_that_lost_its_sign_takes_neither_row(read):
    dataset = read("gene,CD4.D0,S2\nTP53,1,2\n", "sample,label\nCD4+D0,x\nCD4-D0,y\nS2,z\n")
    assert dataset.annotations["label"] == ("", "z")


@pytest.mark.parametrize(
    "run", [r"D:\runs\S1.raw", "/data/S1.d", r"\\lab\ms\S1.wiff", "/data/run/S1", "out/S1/Aligned.out.bam"]
)
def test_a_runs_path_matches_its_name_and_the_match_can_be_seen(read, run):
    dataset = read(f"gene,{run},S2\nTP53,1,2\n", "sample,label\nS2,b\nS1,a\n")
    assert dataset.annotations == {"id in sheet1.txt": ("S1", "S2"), "label": ("a", "b")}
    assert f"{run} = S1" in said(dataset, "inexact-ids")


def test_several_rows_for_a_sample_give_the_columns_that_agree(read, refusal):
    ids = [f"S{number}" for number in range(8)]
    matrix = f"gene,{','.join(ids)}\nTP53,1,2,3,4,5,6,7,8\n"
    rows = [
        f"{name},{'ab'[at % 2] if drug else ''},d{drug}" for at, name in enumerate(ids) for drug in range(5)
    ]
    sheet = "\n".join(["case_submitter_id,label,drug", *rows])
    dataset = read(matrix, sheet)
    assert dataset.annotations == {"label": ("a", "b") * 4} and "“drug”" in said(dataset, "rows-disagree")
    assert refusal(matrix, sheet, outcome=["drug"]).code == "repeated-id"


@pytest.mark.parametrize(
    ("matrix", "sheet"),
    [
        (MATRIX, "sample,label\nS3,c\nS1,a\n"),
        (MATRIX, "gene,symbol\nEGFR,e\nTP53,t\n"),
        (COUNTED, "sample,label\n1,a\n2,b\n3,a\n"),
        (",TP53,EGFR\n1,1.5,4\n2,2,5\n3,3,6\n", "sample,label\nx,a\ny,b\nz,a\n"),
        ("gene,S1,S1\nTP53,1,2\nTP53,3,4\n", "sample,label\nS1,a\nS2,b\n"),
    ],
)
def test_a_sheet_added_later_gives_what_it_would_have_at_once(read, write, matrix, sheet):
    later, at_once = attach_sheets(read(matrix), [write("sheet1.txt", sheet)]), read(matrix, sheet)
    for name in ("annotations", "feature_annotations", "symbols", "sources"):
        assert getattr(later, name) == getattr(at_once, name)


def test_a_later_sheet_completes_an_earlier_one(read, write):
    first = read(MATRIX, "sample,label\nS1,a\nS2,b\n")
    whole = attach_sheets(first, [write("more.csv", "sample,label\nS3,c\nS4,d\n")])
    assert whole.annotations["label"] == ("a", "b", "c") and not said(whole, "samples-not-in-sheet")
    assert first.annotations["label"] == ("a", "b", "")
