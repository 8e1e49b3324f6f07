from importlib.resources import files

import pandas as pd
import rdata

from confomics.data.load import load_dataset
from confomics.data.options import GUESSED
from confomics.data.readers.sheet import read_sheet
from confomics.progress import SILENT
from tests.engine.data.tables import FEATURES, SAMPLES, VALUES, assert_is_the_table

MATRIX = pd.DataFrame(VALUES.T, FEATURES, SAMPLES)
SHEET = pd.DataFrame(
    {
        "id": SAMPLES[::-1],
        "state": pd.Categorical(["ill", None, *["well"] * 4]),
        "age": [40.0, 50.5, *[None] * 4],
    }
)


def test_one_file_as_matrix_and_sheet(tmp_path):
    rdata.write_rda(path := tmp_path / "study.RData", {"counts": MATRIX, "patients": SHEET})
    dataset = load_dataset([path], [path])
    assert_is_the_table(dataset)
    assert dataset.annotations["state"] == (*["well"] * 4, "", "ill")
    assert dataset.annotations["age"][4:] == ("50.5", "40")


def test_a_frame_that_r_itself_saved():
    sheet = read_sheet(files("rdata") / "tests/data/test_dataframe.rds", GUESSED, (), SILENT)
    assert {name: list(cells) for name, cells in sheet.cells.items()} == {
        "class": list("abb"),
        "value": list("123"),
    }


def test_several_matrices_are_asked_about(tmp_path, read, refusal):
    rdata.write_rds(path := tmp_path / "list.rds", {"raw": MATRIX * 2, "normalised": MATRIX})
    assert refusal(path.read_bytes()).settings == ("worksheet",)
    assert_is_the_table(read(path.read_bytes(), worksheet="normalised"))


def test_a_file_without_a_table_or_cut_off(tmp_path, refusal):
    rdata.write_rds(path := tmp_path / "a.rds", "a word")
    assert "write.csv" in refusal(path.read_bytes()).remedy
    rdata.write_rds(path, MATRIX, compression=None)
    assert refusal(path.read_bytes()[:-900]).code == "damaged-file"
