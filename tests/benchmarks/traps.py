"""Every trap many times, with its guard and without: `python -m tests.benchmarks.traps [RUNS] [WORD]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from tests.workflows.lab import broken_promises, remove, trials
from tests.workflows.traps import TRAPS


def outcome(trap, repeats):
    with tempfile.TemporaryDirectory() as folder:
        runs = trials(trap.workflow, Path(folder), repeats)
    if not (first := [run[0] for run in runs if run]):
        return "never"
    coverage, level = np.mean([(one.coverage, one.level) for one in first], axis=0)
    return f"{len(first)} times, {coverage:.0%} at {level:.0%}{', BROKEN' if broken_promises(runs) else ''}"


if __name__ == "__main__":
    repeats, word = int([*sys.argv, 20][1]), "".join(sys.argv[2:])
    print("| Trap | Guaranteed, and fresh coverage | Without the guard |\n| --- | --- | --- |")
    for name, trap in TRAPS.items():
        if word in name:
            cells = [outcome(trap, repeats), ""]
            if trap.guard:
                with pytest.MonkeyPatch.context() as patch:
                    remove(patch, trap.guard, trap.verdict)
                    cells[1] = outcome(trap, max(trap.repeats, repeats // 4))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
