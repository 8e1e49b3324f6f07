"""From a full matrix to a panel, and on to a lab that has only the file and a qPCR machine."""

import numpy as np
from pypdf import PdfReader
from PySide6.QtWidgets import QLineEdit

from confomics_desktop.widgets.inputs import Choice
from tests.engine.workflows.test_panel import as_ct, counts, only
from tests.journeys.test_follow_up import written
from tests.journeys.user import answering, file_named, press, words


def files(folder, data, labelled=True):
    folder.mkdir()
    matrix, sheet = written(folder, data, status=data.annotations["y"])
    return (matrix, sheet) if labelled else (matrix,)


def test_a_panel_is_made_exported_and_adopted_on_ct_values(start_app, tmp_path, monkeypatch):
    random, user, path = np.random.default_rng(0), start_app(), tmp_path / "panel.cfm"
    user.analyse(files(tmp_path / "study", counts(random, 160)), "status", level="90%")

    def fifteen_without_the_first(dialog):
        next(one for one in dialog.findChildren(Choice) if one.accessibleName() == "Panel").choose("15")
        next(one for one in dialog.findChildren(QLineEdit) if one.accessibleName() == "Barred").setText(
            "gene0, gene1"
        )
        press(dialog, "Make the panel")

    with answering(fifteen_without_the_first):
        user.menu("Make a panel…")
    listed = [one.name for one in user.stored_run().panel.members]
    assert len(listed) == 15 and not {"gene0", "gene1"} & set(listed)
    with answering("Choose where to save…", file_named(path)):
        user.menu("Export the model…")

    monkeypatch.setenv("CONFOMICS_HOME", str(tmp_path / "other lab"))
    user = start_app()
    user.drop(path)
    assert "From 15 features" in words(user.page)
    user.press("Adopt at a new site")
    user.drop(*files(tmp_path / "local", as_ct(only(counts(random, 45, "L"), listed), random)))
    user.press("Next")
    user.run("Adopt")
    user.press("Predict new samples")
    user.drop(*files(tmp_path / "today", as_ct(only(counts(random, 1, "T"), listed), random), labelled=False))
    user.press("Next")
    run = user.run("Predict")
    assert run.answers(run.cohorts[0], 0.9).kind.tolist() == ["single"]
    user.export_pdf(tmp_path / "patient.pdf")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "patient.pdf").pages)
    assert "T00000" in text and all(name in text for name in listed)
