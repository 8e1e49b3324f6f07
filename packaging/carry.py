"""Save a project and a model on one system, and see that they answer alike on another.

python packaging/carry.py save|open FOLDER
"""

import json
import sys
from pathlib import Path

from confomics import AnalysisSpec, Project, Run, load_model, save_model
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from confomics_desktop.self_test_files import simulated_cohort

METHODS = ("inductive", "cross", "transductive")


def regions(run: Run) -> list[list[bool]]:
    cohort = run.cohort("new")
    assert cohort
    found = run.answers(cohort, run.spec.confidence).regions
    assert found is not None
    return found.tolist()


def save(folder: Path) -> None:
    new, saved = simulated_cohort(seed=1), {}
    with Project.create(folder / "study.confomics") as project:
        dataset = project.add_dataset(new)
        for method in METHODS:
            spec = AnalysisSpec("response", confidence=0.8, method=method)
            analysis = analyse(simulated_cohort(seed=0), spec, new=new)
            save_model(analysis.model, folder / f"{method}.cfm", patient_data=True)
            entry = project.add_analysis(analysis.run, analysis.model)
            saved[method] = (dataset.id, entry.id, entry.model_id, regions(analysis.run))
    (folder / "answers.json").write_text(json.dumps(saved))


def reopen(folder: Path) -> None:
    with Project.open(folder / "study.confomics") as project:
        for method, (dataset, run, model, expected) in json.loads(
            (folder / "answers.json").read_text()
        ).items():
            new = project.dataset(dataset)
            models = (project.model(model), load_model(folder / f"{method}.cfm"))
            if any(
                regions(it) != expected for it in (project.run(run), *(predict(it, new) for it in models))
            ):
                sys.exit(f"Failed: the {method} model answers differently here.")


if __name__ == "__main__":
    {"save": save, "open": reopen}[sys.argv[1]](Path(sys.argv[2]))
