"""The guards on honest public cohorts: `python -m tests.benchmarks.honest DATA` prints what they flag."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from confomics.data.load import load_dataset
from confomics.data.options import ReadOptions
from confomics.planning.proposal import check
from confomics.study.spec import AnalysisSpec
from tests.public_cohorts import CLASSIFICATION, DRUGS, GDSC

_DRUGS_OF_A_PANEL = 8


@dataclass(frozen=True)
class Case:
    name: str
    matrices: tuple[Path, ...]
    sheet: Path
    outcome: str
    patient: str | None = None  # The true one, which the analysis is not told.

    def load(self):
        return load_dataset(self.matrices, [self.sheet], ReadOptions(annotation_columns=(self.outcome,)))


def cases(root):
    for name, cohort in CLASSIFICATION.items():
        yield Case(name, *cohort.files(root), cohort.outcome, cohort.patient)
    yield from (Case(f"GDSC, {drug}", *GDSC.files(root), drug) for drug in DRUGS)
    for name, about in json.loads((root / "cohorts" / "index.json").read_text()).items():
        folder = root / "cohorts" / name
        matrices, sheet = [folder / file for file in about["files"]], folder / "samples.csv"
        outcomes = [about.get("time", about["outcome"]), *about.get("other_outcomes", ())]
        if about["kind"] == "drugs":
            outcomes = sheet.read_text().partition("\n")[0].split(",")[-_DRUGS_OF_A_PANEL:]
        for files in [[one] for one in matrices] if "annotation" in about else [matrices]:
            part = f" {files[0].name.partition('.')[0]}" if files != matrices else ""
            for outcome in outcomes:
                yield Case(f"{name}{part}, {outcome}", files, sheet, outcome, about.get("patient"))


def flags(case):
    """What the defaults cost this cohort, in words."""
    dataset = case.load()
    checked = check(dataset, AnalysisSpec(case.outcome))
    if checked.proposal is None:
        return [f"refused: {checked.findings[0].message}"]
    study, conditions = checked.proposal.study, checked.proposal.conditions
    found = [one.text for state in ("failed", "untested") for one in conditions.in_state(state)]
    if study.set_aside:
        found.append(f"features set aside: {', '.join(study.set_aside)}")
    names = dataset.annotations.get(case.patient, dataset.samples)
    if (patients := len({names[row] for row in study.labelled})) != len(study.drawn):
        found.append(f"{len(study.drawn)} patients for {patients}, by “{study.spec.patient}”")
    return found


if __name__ == "__main__":
    results = {case.name: flags(case) for case in cases(Path(sys.argv[1]))}
    for name, found in results.items():
        if found:
            print(f"{name}: {'; '.join(found)}")
    print(f"{sum(map(bool, results.values()))} of {len(results)} analyses are flagged.")
