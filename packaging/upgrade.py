"""What must hold when the installers replace an earlier release, on any system."""

import csv
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import study
from environment import ROOT, say
from study import expect
from toolchain import VERSION

PROJECT = ROOT / "tests" / "fixtures" / "format_1" / "study.confomics"

Command = Callable[..., object]  # Runs the installed command line in the study's folder.


def earlier_installer(pattern: str) -> Path | None:
    """From the folder that CONFOMICS_EARLIER names."""
    if not (folder := os.environ.get("CONFOMICS_EARLIER")):
        say("CONFOMICS_EARLIER is not set, so no upgrade from an earlier release is tried")
        return None
    found = list(Path(folder).resolve().glob(pattern))
    expect(len(found) == 1, f"one {pattern} in {folder}")
    expect(VERSION not in found[0].name, f"a release other than {VERSION} in {folder}")
    return found[0]


def work_before(confomics: Command, folder: Path) -> None:
    confomics(*study.prepare(folder))
    with (folder / "genes.csv").open(encoding="utf-8-sig") as genes:
        (folder / "new.csv").write_text("".join(genes.readlines()[:201]), encoding="utf-8")
    confomics("predict", "results/model.cfm", "new.csv", "--out", "before")


def work_after(confomics: Command, folder: Path) -> None:
    confomics("predict", "results/model.cfm", "new.csv", "--out", "after")
    before, after = (_regions(folder / name) for name in ("before", "after"))
    expect(len(before) == 200 and after == before, "the earlier release's model to give the same regions")


def leave_project(folder: Path) -> Path:
    return shutil.copyfile(PROJECT, folder / "earlier α.confomics")


def _regions(folder: Path) -> list[tuple[str, str]]:
    with (folder / "predictions.csv").open(encoding="utf-8-sig") as file:
        return [(row["sample"], row["region"]) for row in csv.DictReader(file)]
