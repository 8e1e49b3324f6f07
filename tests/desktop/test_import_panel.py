import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from confomics.data.dataset import Dataset
from confomics_desktop import jobs
from confomics_desktop.cli.main import main
from confomics_desktop.importing.panel import ImportPanel
from confomics_desktop.pages.dataset import DatasetPage

UNCLEAR = "A title\nid,a,b,c,d\nx,1.5,2,3,1\ny,4,5,6,2\nz,7,8,9,3\n"


@pytest.fixture
def settle(qtbot):
    return lambda: qtbot.waitUntil(jobs.idle, timeout=30_000)


@pytest.fixture
def panel(qtbot, settle):
    made = ImportPanel()
    qtbot.addWidget(made)
    made.show()
    yield made
    settle()


@pytest.fixture
def add(panel, settle, tmp_path):
    def added(name, text):
        (tmp_path / name).write_text(text)
        panel.add_files([tmp_path / name])
        settle()

    return added


def choose(panel, field, text):
    box = panel.controls.boxes[field]
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def test_a_layout_is_named_and_another_quantity_can_be_picked(panel, add, settle):
    add(
        "proteinGroups.txt",
        "Protein IDs,Intensity A,Intensity B,LFQ intensity A,LFQ intensity B\nP1,10,20,30,40\n",
    )
    assert panel.layout_name.text() == "Layout: MaxQuant protein groups"
    assert panel.dataset.values.tolist() == [[30], [40]]
    choose(panel, "quantity", "Intensity")
    settle()
    assert panel.dataset.values.tolist() == [[10], [20]]


def test_a_question_is_answered_with_its_control(panel, add, settle, qtbot):
    add("unclear.csv", UNCLEAR)
    assert panel.dataset is None and panel.findings.findings[0].code == "which-orientation"
    assert panel.controls.boxes["header_row"].currentText() == "Line 2 (auto)"
    assert "Samples are in: choose" in [label.text() for label in panel.findChildren(QLabel)]

    choose(panel, "orientation", "Columns")
    settle()
    assert panel.dataset.samples == ("a", "b", "c", "d")

    panel.table.selectColumn(4)
    qtbot.mouseClick(panel.annotation_button, Qt.MouseButton.LeftButton)
    assert panel.dataset is None  # The old reading is withdrawn at once.
    settle()
    panel.table.selectRow(3)
    qtbot.mouseClick(panel.annotation_button, Qt.MouseButton.LeftButton)
    settle()
    assert (panel.dataset.features, panel.dataset.annotations) == (("x", "z"), {"y": ("4", "5", "6")})


def test_a_sheet_may_come_first_settles_the_orientation_and_can_be_removed(panel, add, settle):
    add("sheet.csv", "label,tube\nill,z\nwell,x\nwell,y\n")
    assert panel.dataset is None and "3 samples" in panel.findings.findings[0].message
    add("unclear.csv", UNCLEAR)
    assert panel.dataset.annotations == {"label": ("well", "well", "ill")}
    assert panel.controls.boxes["orientation"].currentText() == "Rows (auto)"
    panel.file_list.setCurrentRow(0)
    settle()
    assert panel.controls.boxes["id_column"].currentText() == "tube (auto)"
    panel.remove_button.click()
    settle()
    assert panel.dataset is None and [file.path.name for file in panel.files] == ["unclear.csv"]


def test_a_spelling_of_missing_is_typed_in(panel, add, settle, qtbot):
    add("plate.csv", "gene,S1,S2,S3\nTP53,1,<LOD,3\nEGFR,4,5,6\n")
    assert panel.findings.findings[0].code == "text-in-numbers"
    qtbot.keyClicks(panel.controls.lines["missing"], "<LOD")
    qtbot.keyClick(panel.controls.lines["missing"], Qt.Key.Key_Return)
    settle()
    assert np.isnan(panel.dataset.values[1, 0])


def test_a_stopped_read_delivers_nothing(panel, settle, tmp_path):
    (tmp_path / "a.csv").write_text("gene,S1,S2,S3\nTP53,1,2,3\n")
    panel.add_files([tmp_path / "a.csv"], "matrix")
    panel.stop_button.click()
    settle()
    assert (panel.dataset, panel.busy, panel.summary.text()) == (None, False, "Reading was stopped")


def test_every_public_format_reads_through_the_window(panel, settle, public_data):
    for name, expected in json.loads((public_data / "formats" / "expected.json").read_text()).items():
        panel.add_files([public_data / "formats" / name])
        settle()
        assert panel.table.preview.rows, name
        if expected["kind"] == "matrix":
            assert panel.dataset.values.shape == (expected["n_samples"], expected["n_features"])
            assert panel.dataset.samples[-1] == expected["last_sample"]
        else:
            size = expected.get("n_samples") or expected.get("n_rows") or expected["n_features"]
            assert any(f": {size:,} " in finding.message for finding in panel.findings.findings), name
        panel.remove_button.click()


def test_inspect_takes_the_same_overrides(tmp_path, capsys):
    (tmp_path / "unclear.csv").write_text(UNCLEAR)
    command = ["inspect", str(tmp_path / "unclear.csv"), "--json"]
    assert main(command) == 2 and "--orientation" in capsys.readouterr().err
    assert main([*command, "--orientation", "samples-in-rows", "--annotation", "d"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["samples"], found["features"], found["sum"], found["annotations"]) == (3, 3, 45.5, ["d"])


def test_the_dataset_page_shows_confounding_of_the_chosen_annotation(qtbot, settle):
    values = np.random.default_rng(0).normal(8, 2, (40, 30)).astype(np.float32)
    values[0] = np.nan
    annotations = {
        "batch": tuple("A" * 20 + "B" * 20),
        "label": tuple("x" * 19 + "y" * 21),
        "sex": tuple("FM" * 20),
    }
    page = DatasetPage(Dataset(values, tuple(map(str, range(40))), tuple(map(str, range(30))), annotations))
    qtbot.addWidget(page)
    page.show()
    settle()
    assert page.colour_by.currentText() == "label" and "“batch”" in page.confounding.findings[0].message
    page.colour_by.setCurrentText("sex")
    settle()
    assert not page.confounding.findings
    assert {layer.label: len(layer.x) for layer in page.components.figure.layers} == {"F": 20, "M": 20}
