"""Kill a working process at random moments, and check the project that it leaves each time.

python -m tests.engine.storage.kill [KILLS [SEED]]
"""

import hashlib
import io
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from confomics.storage import chunks
from confomics.storage.archive import write_archive
from confomics.storage.project import Project
from confomics.storage.schemas import CONTENTS

STEPS = ("importing", "saving data", "running", "saving results", "deleting", "saving as")
FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format_1" / "study.confomics"


def digest(kind, content):
    file = io.BytesIO()
    write_archive(CONTENTS[kind], content, file)
    return hashlib.sha256(file.getvalue()).hexdigest()


def state_of(project):
    return {
        f"{entry.kind} {entry.name}": digest(entry.kind, project.load(entry.id, object))
        for entry in project.entries()
    }


def work(folder, name):
    """One round of a user's work. Before each step it prints what the project will hold after it."""
    from confomics.data.load import load_dataset
    from confomics.study.spec import AnalysisSpec
    from confomics.workflows.analyse import analyse

    chunks.CHUNK_BYTES = 20_000
    project = Project.open(folder / "study.confomics")
    state = state_of(project)

    @contextmanager
    def step(title, **added):
        state.update({f"{kind} {name}": digest(kind, content) for kind, content in added.items()})
        print(json.dumps([title, state]), flush=True)
        start = time.perf_counter()
        yield
        print(json.dumps(["done", time.perf_counter() - start]), flush=True)

    with step("importing"):
        dataset = load_dataset([folder / "matrix.csv"], [folder / "sheet.csv"])
    with step("saving data", dataset=dataset):
        entry = project.add_dataset(dataset, name)
    with step("running"):
        result = analyse(dataset, AnalysisSpec("response", method="inductive", learner="linear", folds=2))
    with step("saving results", analysis=result.run, model=result.model):
        project.add_analysis(result.run, result.model, name, dataset_id=entry.id)
    old = [entry for entry in project.entries() if entry.name != name]
    for entry in old:
        del state[f"{entry.kind} {entry.name}"]
    with step("deleting"):
        project.delete(*(entry.id for entry in old))
    with step("saving as"):
        project.save_as(folder / "copy.confomics")
    sys.stdin.read()  # It is always killed, and never closes the project.


def kill_once(folder, name, before, step, delay):
    """The state that the project was left in, the step that was cut short, and the seconds of the others."""
    command = [sys.executable, "-m", __spec__.name, "--work", folder, name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], **pipes) as worker:
        lines = []
        while len(lines) <= (2 * STEPS.index(step) if step else 2 * len(STEPS) - 1):
            lines.append(worker.stdout.readline())
            assert lines[-1], "the worker stopped by itself"
        time.sleep(delay)
        kill_with_children(worker)
        lines += [line for line in worker.stdout if line.endswith("\n")]
    events = [json.loads(line) for line in lines]
    begun, ended = events[::2], events[1::2]
    finished = begun[len(ended) - 1][1] if ended else before
    with Project.open(folder / "study.confomics") as project:
        found = state_of(project)
        with project._database.reading() as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            owners = {row[0] for row in connection.execute("SELECT entry FROM chunks")}
        assert owners == {entry.id for entry in project.entries()}, "half-written data stayed in the file"
    assert found in (finished, begun[-1][1]), f"finished work was lost while {begun[-1][0]}"
    copy = folder / "copy.confomics"
    if len(ended) == len(STEPS) or copy.exists():
        with Project.open(copy) as project:
            assert state_of(project) == found
        copy.unlink()
    cut_short = begun[-1][0] if len(begun) > len(ended) else "between steps"
    return found, cut_short, {title: end[1] for (title, _), end in zip(begun, ended, strict=False)}


def kill_with_children(worker):
    """On Windows the python.exe of a virtual environment only starts the real one."""
    import psutil

    family = [*psutil.Process(worker.pid).children(recursive=True), psutil.Process(worker.pid)]
    for process in family:
        process.kill()
    psutil.wait_procs(family[:-1])
    worker.wait()


def kill_in_format_1(folder, delay):
    """While the first entry of a later format is added to a project that version 0.1.0 saved."""
    path = Path(shutil.copyfile(FORMAT_1, folder / "study.confomics"))
    with Project.open(path) as project:
        before = state_of(project)
    found, cut_short, _ = kill_once(folder, "later", before, "saving data", delay)
    with closing(sqlite3.connect(path)) as connection:
        assert (connection.execute("PRAGMA user_version").fetchone()[0] == 1) == (found == before)
    return f"{cut_short}, in format 1"


def kill_often(folder, kills, seed):
    """How often each step was cut short."""
    from tests.engine.storage.content import cohort

    data = cohort(100, 1000)
    rows = zip(("sample", *data.samples), (data.features, *data.values), strict=True)
    matrix = "".join(f"{sample},{','.join(map(str, values))}\n" for sample, values in rows)
    sheet = zip(("sample", *data.samples), ("response", *data.annotations["response"]), strict=True)
    (folder / "matrix.csv").write_text(matrix, encoding="utf-8")
    (folder / "sheet.csv").write_text("".join(f"{sample},{label}\n" for sample, label in sheet))
    with Project.create(folder / "study.confomics") as project:
        project.add_dataset(data, "earlier")
        state = state_of(project)
    state, _, seconds = kill_once(folder, "whole round", state, None, 0)
    chance, tally = random.Random(seed), Counter()
    for number in range(kills):
        step = STEPS[number % len(STEPS)]
        state, cut_short, _ = kill_once(
            folder, f"round {number}", state, step, chance.random() * seconds[step]
        )
        tally[cut_short] += 1
    for _ in range(kills // len(STEPS)):
        tally[kill_in_format_1(folder, chance.random() * seconds["saving data"])] += 1
    return tally


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(Path(sys.argv[2]), sys.argv[3])
    else:
        given = dict(zip(("kills", "seed"), map(int, sys.argv[1:]), strict=False))
        with tempfile.TemporaryDirectory() as scratch:
            tally = kill_often(Path(scratch), **({"kills": 200, "seed": 0} | given))
        print(f"Nothing finished was lost in {tally.total()} kills: {dict(tally)}")
