import csv
import json
import re
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pypdf import PdfReader

from confomics import AnalysisSpec, Finding, Selection, load_model
from confomics_desktop.cli import analyse
from confomics_desktop.cli.data_options import add_data_options
from confomics_desktop.cli.main import _COMMANDS, main
from confomics_desktop.cli.spec_options import spec_from
from confomics_desktop.cli.terminal import Terminal
from tests.simulated import annotated, cohort


def save(data, folder, name, samples_in_rows=False):
    """The matrix, and its sheet in another order."""
    table = np.vstack([["id", *data.features], np.column_stack([data.samples, data.values.astype(str)])])
    sheet = [
        ["sample", *data.annotations],
        *list(zip(data.samples, *data.annotations.values(), strict=True))[::-1],
    ]
    paths = folder / f"{name}.csv", folder / f"{name} sheet.csv"
    for path, rows in zip(paths, (table if samples_in_rows else table.T, sheet), strict=True):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return paths


def command(*arguments):
    return main([str(argument) for argument in arguments])


def results(folder):
    with (folder / "predictions.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), json.loads((folder / "summary.json").read_text("utf-8"))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def files(random, tmp_path, qapp):
    data = cohort(random, 60, 30, effect=2)
    return save(annotated(data, y=["UNC", "", *data.annotations["y"][2:]]), tmp_path, "first")


def test_analyse_predict_and_recalibrate(random, tmp_path, files):
    new = cohort(random, 40, 30, effect=2, prefix="N")
    matrix, sheet = save(new, tmp_path, "second")
    question = ("--samples", files[1], "--outcome", "y", "--unlabelled", "UNC", "--confidence", "90%")
    assert (
        command(
            "analyse", files[0], *question, "--new", matrix, "--new-samples", sheet, "--out", tmp_path / "a"
        )
        == 0
    )
    rows, summary = results(tmp_path / "a")
    assert list(rows[0])[:8] == [
        "sample",
        "cohort",
        "truth",
        "prediction",
        "answer",
        "region",
        "p(class 0)",
        "p(class 1)",
    ]
    assert [sum(row["cohort"] == name for row in rows) for name in ("labelled", "unlabelled", "new")] == [
        58,
        2,
        40,
    ]
    for row in rows:
        if row["answer"] != "withheld":
            assert row["region"] == " | ".join(
                c for c in ("class 0", "class 1") if float(row[f"p({c})"]) > 0.1
            )
    assert 0 < summary["shift"]["p_value"] <= 1
    assert "90%" in PdfReader(tmp_path / "a" / "report.pdf").pages[0].extract_text()

    turned, _ = save(new.take_features(np.arange(30)[::-1]), tmp_path, "turned", samples_in_rows=True)
    model = tmp_path / "a" / "model.cfm"
    assert command("predict", model, turned, "--samples", sheet, "--out", tmp_path / "p") == 0
    assert results(tmp_path / "p")[0] == rows[60:]
    assert command("recalibrate", model, matrix, "--samples", sheet, "--out", tmp_path / "r") == 0
    assert command("predict", tmp_path / "r" / "model.cfm", files[0], "--out", tmp_path / "again") == 0


def test_numbers_and_a_shift(random, tmp_path, qapp):
    matrix, sheet = save(cohort(random, 60, 30, classes=0), tmp_path, "first")
    new = cohort(random, 10, 30, classes=0, prefix="N")
    far, _ = save(replace(new, values=new.values + 9), tmp_path, "far")
    assert (
        command("analyse", matrix, "--samples", sheet, "--outcome", "y", "--new", far, "--out", tmp_path) == 0
    )
    rows, summary = results(tmp_path)
    assert {(row["answer"], row["lower"], row["upper"]) for row in rows[60:]} == {("withheld", "-inf", "inf")}
    assert "shift-detected" in [finding["code"] for finding in summary["findings"]]
    assert command("compare", matrix, "--new", far, "--out", tmp_path) == 0
    assert PdfReader(tmp_path / "shift.pdf").pages


@pytest.mark.parametrize(
    ("fault", "words"),
    [("empty", "is empty"), ("column", "“response”"), ("class", "only one class"), ("ids", "id")],
)
def test_refusals_exit_with_2_and_write_nothing(random, tmp_path, files, capsys, fault, words):
    matrix, sheet = files
    if fault == "empty":
        matrix.write_text("")
    if fault in ("class", "ids"):
        other = cohort(random, 60, 5, prefix="other-" if fault == "ids" else "S")
        sheet = save(annotated(other, y=["a"] * 60) if fault == "class" else other, tmp_path, "other")[1]
    outcome = "response" if fault == "column" else "y"
    assert (
        command("analyse", matrix, "--samples", sheet, "--outcome", outcome, "--out", tmp_path / "out") == 2
    )
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_recalibrating_never_replaces_the_parent_model(random, tmp_path, files, capsys):
    command(
        "analyse", files[0], "--samples", files[1], "--outcome", "y", "--unlabelled", "UNC", "--out", tmp_path
    )
    model, (matrix, sheet) = (
        tmp_path / "model.cfm",
        save(cohort(random, 30, 30, prefix="N"), tmp_path, "second"),
    )
    before = model.read_bytes()
    assert command("recalibrate", model, matrix, "--samples", sheet, "--out", tmp_path) == 2
    assert "would replace an input" in capsys.readouterr().err
    assert model.read_bytes() == before


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError(28, "No space left on device")], ids=repr)
def test_a_rerun_that_fails_leaves_every_earlier_result(tmp_path, files, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    question = ("analyse", files[0], "--samples", files[1], "--outcome", "site", "--out", tmp_path / "out")
    assert command(*question) == 0
    before = contents(tmp_path / "out")
    monkeypatch.setattr(
        "confomics_desktop.cli.results.save_model", fail
    )  # The other files are written by then.
    assert command(*question, "--confidence", "0.8") in (2, 130)
    assert contents(tmp_path / "out") == before


def test_two_commands_at_once_leave_the_results_of_one(tmp_path, files):
    question = ("analyse", files[0], "--samples", files[1], "--outcome", "site", "--out", tmp_path / "out")
    with ThreadPoolExecutor() as pool:
        ended = list(pool.map(lambda level: in_a_process(*question, "--confidence", level), ("80%", "90%")))
    assert [(one.returncode, one.stderr) for one in ended] == [(0, b"")] * 2
    model = load_model(tmp_path / "out" / "model.cfm")
    assert model.patient_data and len(contents(tmp_path / "out")) == 5
    assert model.id in (tmp_path / "out" / "summary.json").read_text("utf-8")
    assert model.id in "".join(
        page.extract_text() for page in PdfReader(tmp_path / "out" / "report.pdf").pages
    )


def test_analyses_with_other_settings_are_counted_and_a_repeat_is_not(tmp_path, files):
    def count(outcome, *settings):
        command(
            "analyse", files[0], "--samples", files[1], "--outcome", outcome, *settings, "--out", tmp_path
        )
        return results(tmp_path)[1]["analyses_run"]

    assert [count("site"), count("site", "--seed", 1), count("site"), count("gene0")] == [1, 2, 2, 1]


def test_ids_that_were_matched_inexactly_are_named(tmp_path, files, capsys):
    files[1].write_text(files[1].read_text().replace("S00007", "s00007"))
    assert command("analyse", files[0], "--samples", files[1], "--outcome", "site", "--out", tmp_path) == 0
    assert "S00007 = s00007" in capsys.readouterr().out


def test_every_option_of_version_0_1_means_the_same():
    parser = ArgumentParser()
    analyse.add_arguments(parser)
    typed = (
        "a.csv b.csv --samples s.csv --out o --new n.csv m.csv --new-samples t.csv --outcome y "
        "--task classes --patient p --preselected --unlabelled ? --exclude x --merge a=b --keep-case "
        "--lowest -1 --highest 2.5 "
        "--subset t=u --subset t=v --covariate age --holdout h=1 --confidence 97.5% --guarantee per-class "
        "--group g --method cross --model svm --features all --transform log-cpm --outcome-scale log1p "
        "--score aps --tune --normalised --batch-control --weighted --calibration-share 0.3 --folds 5 "
        "--repeats 2 --seed 7"
    )
    assert spec_from(parser.parse_args(typed.split()), AnalysisSpec) == AnalysisSpec(
        "y", task="classes", patient="p", preselected=True, unlabelled=("?",), excluded=("x",),
        merged=(("a", "b"),), keep_case=True, lowest=-1, highest=2.5, subset=Selection("t", ("u", "v")),
        covariates=("age",), holdout=Selection("h", ("1",)), confidence=0.975, guarantee="per-class",
        group="g", method="cross", learner="svm", features=0, transform="log-cpm", outcome_scale="log1p",
        score="aps", tune=True, normalised=True, batch_control=True, weighted=True,
        calibration_share=0.3, folds=5, repeats=2, seed=7,
    )  # fmt: skip


@pytest.mark.parametrize("name", _COMMANDS)
def test_every_option_is_in_the_manual(name):
    parser, docs = ArgumentParser(add_help=False), Path(__file__).parents[2] / "docs"
    import_module(f"confomics_desktop.cli.{name}").add_arguments(parser)
    manual = " ".join(page.read_text("utf-8") for page in docs.glob("*.md"))
    assert set(parser._option_string_actions) <= set(re.findall(r"--[a-z-]+", manual))


def test_a_command_needs_no_display(tmp_path, files, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    arguments = (
        "analyse",
        files[0],
        "--samples",
        files[1],
        "--outcome",
        "site",
        "--out",
        tmp_path / "Müller α",
    )
    arguments += ("--model", "xgboost", "--weighted", "--new", files[0])
    script = "from confomics_desktop.cli.main import main; raise SystemExit(main())"
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True, timeout=120)
    assert (tmp_path / "Müller α" / "report.pdf").stat().st_size > 10_000


def test_files_as_pandas_writes_them_with_an_outcome_called_0(random, tmp_path, qapp):
    values = random.normal(size=(40, 4))
    for name, header, rows in (("x", ",a,b,c", values[:, :3]), ("y", ",0", values[:, 3:])):
        lines = [",".join(map(str, (number, *row))) for number, row in enumerate(rows)]
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *lines]))
    assert (
        command(
            "analyse",
            tmp_path / "x.csv",
            "--samples",
            tmp_path / "y.csv",
            "--outcome",
            "0",
            "--out",
            tmp_path,
        )
        == 0
    )
    assert [float(row["truth"]) for row in results(tmp_path)[0]] == pytest.approx(values[:, 3])


def in_a_process(*arguments, **streams):
    script = "from confomics_desktop.cli.main import main; raise SystemExit(main())"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], timeout=120, **streams)


@pytest.mark.parametrize("out", ["x" * 300, "new/" + "x" * 300, "x/" * 3000, "first.csv/below"], ids=len)
def test_a_folder_that_cannot_be_made_is_refused_with_its_flag(tmp_path, files, capsys, out):
    assert (
        command("analyse", files[0], "--samples", files[1], "--outcome", "site", "--out", tmp_path / out) == 2
    )
    assert "(--out)" in capsys.readouterr().err
    assert sorted(tmp_path.iterdir()) == sorted(files)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_gives_one_line(files):
    with Path("/dev/full").open("w") as full:
        ended = in_a_process("inspect", files[0], stdout=full)
    assert ended.returncode == 2 and len(ended.stderr.splitlines()) == 1


def test_scripts_that_the_font_lacks_print_nothing(random, tmp_path):
    data = cohort(random, 40, 5)
    matrix, sheet = save(annotated(data, y=["रोगी", "สุขภาพดี", "مريض", "நோயாளி"] * 10), tmp_path, "first")
    ended = in_a_process("analyse", matrix, "--samples", sheet, "--outcome", "y", "--out", tmp_path)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_progress_and_the_time_left_show_on_a_terminal_only(monkeypatch, capsys):
    clock = iter(range(0, 1000, 30))
    monkeypatch.setattr("confomics_desktop.cli.terminal.time", SimpleNamespace(monotonic=lambda: next(clock)))
    Terminal(ArgumentParser()).progress.report(0.5)
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    terminal = Terminal(ArgumentParser())
    with terminal.working():
        terminal.progress.part(0, 1, "Fitting").report(0.2)
    _, shown, wiped, _ = capsys.readouterr().err.split("\r")
    assert shown == " 20%  Fitting  about 2 minutes left" and wiped == " " * len(shown)


def test_inspect_and_compare_show_each_file_being_read(random, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("confomics_desktop.cli.terminal._SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    old, new = (save(cohort(random, 20, 30, prefix=name), tmp_path, name)[0] for name in ("old", "new"))
    assert command("inspect", old) == 0 and "Reading old.csv" in capsys.readouterr().err
    assert command("compare", old, "--new", new, "--out", tmp_path / "out") == 0
    assert re.search("Reading old.csv.*Reading new.csv.*Comparing.*Writing", capsys.readouterr().err)


def test_a_message_names_only_flags_that_the_command_has():
    parser = ArgumentParser()
    parser.add_argument("--exclude", dest="excluded")
    add_data_options(parser)
    finding = Finding("any", "error", "Bad.", "Mend it.", ("excluded", "folds", "header_row", "annotations"))
    assert Terminal(parser).worded(finding) == "Bad. Mend it (--exclude, --header-row, --annotation)."
