import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from confomics.data.load import load_dataset
from confomics.data.readers.gct import BY_APPEARANCE, BY_CODE
from confomics.findings import Refusal

MATRIX = "gene,S1,S2,S3\nTP53,1.5,2,3\nEGFR,4,5.25,6\n"
FAMILY = """^DATABASE = GeoMiame
^SERIES = GSE1
!Series_sample_id = GSM1
!Series_sample_id = GSM2
^PLATFORM = GPL1
!platform_table_begin
ID\tSEQUENCE\tGene Symbol
1_at\tAC\tTP53
2_at\tGT\tEGFR
!platform_table_end
^SAMPLE = GSM1
!Sample_characteristics_ch1 = age: 40
!Sample_characteristics_ch1 = state: ill
!Sample_platform_id = GPL1
#VALUE = RMA
!sample_table_begin
ID_REF\tVALUE\tABS_CALL
1_at\t1.5\tP
2_at\t2.5\tP
!sample_table_end
^SAMPLE = GSM2
!Sample_characteristics_ch1 = state: well
!Sample_platform_id = GPL1
!sample_table_begin
ID_REF\tABS_CALL\tVALUE
3_at\tP\t5.25
2_at\tA\tnull
1_at\tP\t3.5
!sample_table_end
"""


def series(*cells):
    return (
        '!Series_title\t"t"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n!Sample_characteristics_ch1\t"{}"\t"{}"\n'
        '!Sample_contact_name\t"a\nb"\t"c"\n'
        "!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n1_at\t1\t2\n!series_matrix_table_end\n"
    ).format(*cells)


def test_a_geo_family_file_is_matched_by_probe(read):
    dataset = read(FAMILY)
    np.testing.assert_array_equal(dataset.values, [[1.5, 2.5, np.nan], [3.5, np.nan, 5.25]])
    assert dataset.symbols == ("TP53", "EGFR", "")
    assert (dataset.annotations["state"], dataset.annotations["age"]) == (("ill", "well"), ("40", ""))
    assert read("gene,GSM2,GSM1\nMYC,1,2\n", FAMILY).annotations["state"] == ("well", "ill")


def test_a_geo_family_file_that_is_cut_off_or_mixes_platforms(refusal):
    assert refusal(FAMILY[: FAMILY.index("^SAMPLE = GSM2")]).code == "cut-off"
    assert refusal(FAMILY[:-25]).code == "cut-off"
    assert refusal(FAMILY.replace("id = GPL1", "id = GPL2", 1)).code == "several-platforms"


@pytest.mark.parametrize(
    ("cells", "columns"),
    [
        (("age: 4; state: ill", "state: well; age: 5"), {"age": ("4", "5"), "state": ("ill", "well")}),
        (
            ("age: 4, site: lung, left", "age: 5, site: gut"),
            {"age": ("4", "5"), "site": ("lung, left", "gut")},
        ),
        (("note: late; cause: flu", "note: none"), {"note": ("late; cause: flu", "none")}),
        (("time: 10:30, 11:00", "time: 9:00, 9:30"), {"time": ("10:30, 11:00", "9:00, 9:30")}),
        (("note: two\r\nlines", "note: one\rmore"), {"note": ("two lines", "one more")}),
    ],
)
def test_geo_characteristics(read, cells, columns):
    assert read(series(*cells)).annotations == columns


def test_a_cls_file_with_two_readings_is_asked_about(read, refusal):
    labels = "3 2 1\n# tumour normal\n1 1 0\n"
    assert read(MATRIX, labels).annotations == {
        BY_CODE: ("normal", "normal", "tumour"),
        BY_APPEARANCE: ("tumour", "tumour", "normal"),
    }
    assert refusal(MATRIX, labels, outcome=["class"]).code == "which-classes"


def test_every_profile_of_a_cls_file_is_kept(read):
    dataset = read(MATRIX, "#numeric\n#dose\n1 2 3\n#time\n6 5\n4\n")
    assert dataset.annotations == {"dose": ("1", "2", "3"), "time": ("6", "5", "4")}


@pytest.mark.parametrize(("codes", "read_as"), [("012", ("", "1", "2")), ("073", ("0", "7", "3"))])
def test_zero_is_missing_in_plinks_cases_and_controls(read, codes, read_as):
    rows = [f"F I{at} 0 0 {at} {code} 0 {at}" for at, code in enumerate(codes)]
    dataset = read("\n".join(["FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_C", *rows]))
    assert (dataset.annotations["PHENOTYPE"], dataset.annotations["SEX"]) == (read_as, ("", "1", "2"))


def test_anndata_without_x_gives_its_layer(tmp_path):
    with h5py.File(path := tmp_path / "a.h5ad", "w") as store:
        store["X"], store["layers/counts"] = h5py.Empty("f4"), [[1, 2], [3, 4]]
        for frame in ("obs", "var"):
            store[f"{frame}/_index"] = [b"a", b"b"]
            store[frame].attrs.update({"_index": "_index", "column-order": []})
    assert load_dataset([path]).values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("kind", ["sav", "dta 114", "dta 118"])
def test_stata_and_spss_sheets_give_labels(write, tmp_path, kind):
    table = pd.DataFrame({"sample": ["S3", "S1", "S2"], "state": [1, 2, 1], "dose": [0.25, None, 3]})
    path, labels = tmp_path / "sheet", {"state": {1: "well", 2: "ill"}}
    if kind == "sav":
        pyreadstat.write_sav(table, path, variable_value_labels=labels)
    else:
        table.to_stata(path, write_index=False, version=int(kind[-3:]), value_labels=labels)
    matrix = write("matrix.csv", MATRIX)
    assert load_dataset([matrix], [path]).annotations == {
        "state": ("ill", "well", "well"),
        "dose": ("", "3", "0.25"),
    }
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(Refusal, match="damaged or cut off"):
        load_dataset([matrix], [path])
