"""Every workflow from its files to its PDF, through Python, the command line and the window, in CPU-seconds.

Each route has a process of its own. Alone: python -m tests.benchmarks.workflows [SAMPLES GENES [OUTCOME]]
"""

import json
import os
import sys
import tempfile
import warnings
from pathlib import Path
from subprocess import PIPE

import numpy as np

from tests.benchmarks.whole_process import confomics as command
from tests.benchmarks.whole_process import python
from tests.journeys.cohorts import add_column, write_cohort

USUAL, LARGER = (200, 20_000), ((2_000, 20_000), (200, 200_000))
CLASSES, NUMBER, SURVIVAL = "response", "dose", "months"
_IN_A_PROCESS = "import sys; from tests.benchmarks.workflows import time_route; time_route(*sys.argv[1:])"


def _python(study, new, outcome, out):
    """Like the other routes, it names each piece of work when that is done."""
    import confomics
    from confomics.data.frames import to_dataset
    from confomics_desktop.renderers.outputs import write_pdf_without_display
    from confomics_desktop.renderers.workbook import write_workbook

    def export(result):
        """In a clone, no entry point leads `export` to the writer of PDFs."""
        result.export(out / "results", pdf=False)
        write_pdf_without_display(result._report(), out / "report.pdf")
        return result

    warnings.simplefilter("ignore", confomics.ConfomicsWarning)
    yield "start"
    to_dataset(*study, confomics.ReadOptions())
    yield "import"
    result = export(confomics.analyse(*study, outcome=outcome))
    yield "analyse"
    confomics.save_model(result.model, out / "alone.cfm")
    yield "export the model"
    write_workbook(result._report(), out / "results.xlsx")
    yield "workbook"
    export(confomics.predict(result, new[0]))
    yield "predict"
    export(confomics.monitor(result, new[0]))
    yield "monitor"
    export(confomics.recalibrate(result, *new))
    yield "adopt"
    export(confomics.analyse(*study, outcome=outcome, panel=15))
    yield "panel"
    confomics.explain(result, out.parent / "one.csv")
    yield "contributions"


def _command_line(study, new, outcome, out):
    model, analyse = out / "analyse" / "model.cfm", ("analyse", study[0], "--samples", study[1])
    command("inspect", *analyse[1:])()
    yield "import"
    for work, arguments in {
        "analyse": (*analyse, "--outcome", outcome),
        "export the model": ("export", model),
        "predict": ("predict", model, new[0]),
        "monitor": ("monitor", model, new[0]),
        "adopt": ("recalibrate", model, new[0], "--samples", new[1]),
        "panel": (*analyse, "--outcome", outcome, "--panel", 15),
        "contributions": ("predict", model, out.parent / "one.csv", "--explain"),
        "compare": ("compare", study[0], "--new", new[0]),
    }.items():
        command(*arguments, "--out", out / work)()
        yield work


def _window(study, new, outcome, out):
    from confomics_desktop.app import launch
    from tests.journeys.user import User, answering, file_named, pause, settle

    os.environ["CONFOMICS_HOME"] = str(out / "home")
    user = User(launch())
    sys.excepthook = sys.__excepthook__
    pause(0.1)
    settle()
    yield "start"

    def finish(action):
        user.press(action)
        user.export_pdf(out / "report.pdf")

    def apply(workflow, files, action):
        user.show("model", 0)
        user.menu(workflow)
        user.drop(*files)
        user.press("Next")
        finish(action)

    user.drop(*study)
    yield "import"
    user.ask([], outcome)
    user.review()
    finish("Run analysis")
    yield "analyse"
    with answering("Choose where to save…", file_named(out / "alone.cfm")):
        user.menu("Export the model…")
    yield "export the model"
    user.page.export_workbook(out / "results.xlsx")
    settle()
    yield "workbook"
    apply("Predict new samples", new[:1], "Predict")
    yield "predict"
    user.tab("Samples").table.selectRow(0)
    settle()
    yield "contributions"
    finish("Monitor")
    yield "monitor"
    apply("Adopt at a new site", new, "Adopt")
    yield "adopt"
    user.show("analysis", 0)
    with answering(_fifteen_features):
        user.menu("Make a panel…")
    user.export_pdf(out / "report.pdf")
    yield "panel"
    user.show("dataset", 0)
    user.press("Compare")
    user.press("Next")
    user.choose(user.page.question.against, None)
    user.choose(user.page.question.patient, None)
    user.press("Next")
    user.drop(new[0])
    finish("Compare")
    yield "compare"
    user.window.workspace.save_as(out / "saved.confomics", lambda: None)
    settle()
    user.window.close()
    user = User(launch(out / "saved.confomics"))
    pause(0.1)
    settle()
    user.show("analysis", 0)
    yield "save and reopen"
    user.window.close()


def _fifteen_features(dialog):
    from confomics_desktop.widgets.inputs import Choice
    from tests.journeys.user import press

    next(one for one in dialog.findChildren(Choice) if one.accessibleName() == "Panel").choose("15")
    press(dialog, "Make the panel")


ROUTES = {"Python": _python, "command line": _command_line, "window": _window}


def time_route(route, folder, outcome):
    files = [(Path(folder, f"{name}.csv"), Path(folder, f"{name} samples.csv")) for name in ("study", "new")]
    seconds = {}
    with tempfile.TemporaryDirectory(dir=folder) as out:
        last = sum(os.times()[:4])
        for work in ROUTES[route](*files, outcome, Path(out)):
            seconds[work], last = sum(os.times()[:4]) - last, sum(os.times()[:4])
    print(json.dumps(seconds))


def write_files(folder, samples, genes):
    for seed, name in enumerate(("study", "new")):
        _, sheet = write_cohort(folder, name, samples, genes, seed)
        random = np.random.default_rng(seed)
        relapse, seen = random.exponential(15 + 30 * (np.arange(samples) % 2)), random.uniform(6, 90, samples)
        add_column(sheet, SURVIVAL, np.minimum(relapse, seen).round(1) + 0.5)
        add_column(sheet, "event", np.where(relapse < seen, "yes", "no"))
    write_cohort(folder, "one", 1, genes, 2)


def measured(folder, outcome):
    """Seconds by route and work. The kinds of outcome differ only in the engine, so one route serves."""
    return {
        route: json.loads(python(_IN_A_PROCESS, route, folder, outcome)(stdout=PIPE).stdout)
        for route in (ROUTES if outcome == CLASSES else ["Python"])
    }


def rows(scratch):
    found = {}
    for shape in (USUAL, *LARGER):
        write_files(scratch, *shape)
        for outcome in (CLASSES, NUMBER, SURVIVAL):
            found[shape, outcome] = measured(scratch, outcome)
            for route, times in found[shape, outcome].items() if shape != USUAL else ():
                for work, seconds in times.items():
                    name = f"{work}, {outcome}, {shape[0]:,} × {shape[1]:,}, {route} (CPU)"
                    usual = found[USUAL, outcome][route][work]
                    yield name, "a tenth of the size", max(seconds, 0.01), usual, 0.1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        write_files(Path(scratch_folder), *map(int, sys.argv[1:3] or USUAL))
        table = measured(scratch_folder, *sys.argv[3:] or [CLASSES])
    print("| Work |", " | ".join(table), "|")
    for row in table.get("window", table["Python"]):
        print(f"| {row} |", *(f"{one[row]:.1f} |" if row in one else "|" for one in table.values()))
