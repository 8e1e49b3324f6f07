"""Use every library that the app loads late, so that one missing from an installer shows at once."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QApplication, QTabWidget

from confomics import (
    AUTO,
    AnalysisSpec,
    Array,
    Dataset,
    Explainer,
    Finding,
    Project,
    Run,
    load_dataset,
    load_model,
    options_of,
    save_model,
)
from confomics.report import Reading, contributions_table, describe_reading
from confomics.workflows.adopt import AdoptSpec, adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.examples import EXAMPLES
from confomics.workflows.monitor import monitor
from confomics.workflows.predict import predict
from confomics_desktop import jobs
from confomics_desktop.app import create_application
from confomics_desktop.pages.results import ResultsPage
from confomics_desktop.self_test_files import simulated_cohort, write_in_every_format
from confomics_desktop.window import MainWindow

_PATIENCE_SECONDS = 300


def self_test() -> int:
    failures = 0
    with tempfile.TemporaryDirectory(prefix="Confomics α ", ignore_cleanup_errors=True) as scratch:
        os.environ["CONFOMICS_HOME"] = scratch  # The user's settings and recent projects stay as they are.
        for step in (_readers, _learners, _methods_models_and_projects, _outcomes_and_sites, _window_and_pdf):
            name = step.__name__.strip("_").replace("_", " ")
            try:
                step(Path(scratch))
                print(f"ok      {name}", flush=True)
            except Exception:
                failures += 1
                print(f"FAILED  {name}\n{traceback.format_exc()}", flush=True)
    print("The self-test failed." if failures else "The self-test passed.")
    return 1 if failures else 0


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise AssertionError(f"Expected {what}.")


def _choices(option: str) -> list[str]:
    return [choice for choice in options_of(AnalysisSpec)[option].choices or () if choice != AUTO]


def _readers(folder: Path) -> None:
    cohort = simulated_cohort(seed=0)
    for path in write_in_every_format(cohort, folder):
        read = load_dataset([path])
        same_names = (read.samples, read.features) == (cohort.samples, cohort.features)
        _expect(same_names and np.allclose(read.values, cohort.values), f"the written data in {path.name}")
    (path := folder / "ensembl.csv").write_text("gene,S1,S2\nENSG00000141510,1.5,2\nENSG00000146648,3,4\n")
    _expect(load_dataset([path]).symbols == ("TP53", "EGFR"), "symbols from the gene table")
    for example in EXAMPLES:
        _expect(example.load()[0].values.size, f"data in the example {example.key}")


def _learners(_: Path) -> None:
    cohort = simulated_cohort(seed=0)
    for learner in _choices("learner"):
        for outcome in ("response", "dose"):
            spec = AnalysisSpec(
                outcome, confidence=0.8, method="inductive", learner=learner, features=4, folds=3
            )
            result = analyse(cohort, spec).run
            covered = result.answers(result.cohorts[0], spec.confidence).covered.mean()
            _expect(covered > 0.6, f"{learner} to cover about 80% of {outcome}, not {covered:.0%}")


def _methods_models_and_projects(folder: Path) -> None:
    cohort, new = simulated_cohort(seed=0), simulated_cohort(seed=1)
    for method in _choices("method"):
        analysis = analyse(
            cohort, AnalysisSpec("response", confidence=0.8, method=method, learner="linear"), new=new
        )
        save_model(analysis.model, folder / "model.cfm", patient_data=True)
        with Project.create(folder / "study.confomics") as project:
            dataset = project.add_dataset(new)
            entry = project.add_analysis(analysis.run, analysis.model)
        with Project.open(project.path) as project:
            assert entry.model_id
            stored: Dataset = project.dataset(dataset.id)
            for result in (
                project.run(entry.id),
                predict(project.model(entry.model_id), stored),
                predict(load_model(folder / "model.cfm"), stored),
            ):
                same = np.array_equal(_new_regions(result), _new_regions(analysis.run))
                _expect(same, f"the same {method} regions after saving")


def _outcomes_and_sites(_: Path) -> None:
    cohort, local = simulated_cohort(seed=0), simulated_cohort(seed=1)
    local = replace(local, values=2 * local.values + 5)
    for spec in (
        AnalysisSpec("response", confidence=0.8, prevalence=(("yes", 0.1),)),
        AnalysisSpec("response", confidence=0.8, panel="5", folds=3),
        AnalysisSpec("grade", confidence=0.8, order=("G1", "G2", "G3")),
        AnalysisSpec("months", confidence=0.8, event="relapse", event_value=("yes",)),
    ):
        made = analyse(cohort, spec)
        _expect(describe_reading(Reading(made.run)).sections, f"a report on {spec.outcome}")
        why = contributions_table(Reading(made.run), Explainer(made.run, made.model, [cohort]))
        _expect(why.length, f"contributions to {spec.outcome}")
        _expect(monitor(made.model, local).history.alarm, "an alarm at a site with other units")
        adopted = adopt(made.model, local, AdoptSpec()).run
        single = np.mean(adopted.answers(adopted.cohorts[0], 0.8).kind == "single")
        _expect(single > 0.3, f"single answers on {spec.outcome} after adoption, not {single:.0%}")


def _new_regions(result: Run) -> Array:
    cohort = result.cohort("new")
    assert cohort
    return np.asarray(result.answers(cohort, result.spec.confidence).regions, dtype=bool)


def _window_and_pdf(folder: Path) -> None:
    create_application()
    formats = {str(name.data(), "ascii") for name in QImageReader.supportedImageFormats()}
    _expect({"svg", "png", "jpeg"} <= formats, "Qt's image plugins")
    faults: list[BaseException | Finding] = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(error)

    def wait_for(condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (faults or condition()) and time.monotonic() < deadline:
            QApplication.processEvents()
            time.sleep(0.01)
        if faults and isinstance(faults[0], BaseException):
            raise faults[0]
        _expect(not faults and condition(), f"{what}: {faults or 'it never came'}")

    window = MainWindow()
    try:
        window.show()
        window.open_example(EXAMPLES[0])
        wait_for(lambda: isinstance(window.page, ResultsPage), "the example's results")
        page = window.page
        assert isinstance(page, ResultsPage)
        for tabs in page.findChildren(QTabWidget)[:1]:
            for index in range(tabs.count()):
                tabs.setCurrentIndex(index)
                QApplication.processEvents()
                wait_for(jobs.idle, f"the tab {tabs.tabText(index)}")
        exported: list[Path] = []
        page.exported.connect(exported.append)
        page.failed.connect(faults.append)
        page.export_pdf(folder / "report.pdf")
        wait_for(lambda: exported, "the PDF")
        _expect(b"/FontFile" in exported[0].read_bytes(), "a PDF with embedded fonts")
    finally:
        sys.excepthook = sys.__excepthook__
        jobs.cancel_all()
        faults.clear()
        wait_for(jobs.idle, "the jobs to end")
        window.workspace.close()
        window.hide()
