"""Several numeric outcomes: coverage on fresh samples, and the public drug panels.

python -m tests.benchmarks.several [DATA]    DATA is the folder of public data.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from confomics.data.load import load_dataset
from confomics.report import Reading
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.engine.watching.test_several import SPEC, held, panel

PANELS = (
    ("gdsc_drug_response", "features.tsv.gz", "low"),
    ("ccle_panel_24drugs", "expression.tsv.gz", "high"),
    ("gdsc_panel_methylation", "methylation.tsv.gz", "low"),
)


def simulated(repeats=100):
    for gaps in (0, 0.3):
        spec = replace(SPEC, confidence=0.9)
        found = [
            held(predict(analyse(panel(seed, 200, gaps), spec).model, panel(1000 + seed, 200)))
            for seed in range(repeats)
        ]
        together, best = np.mean(found, axis=0)
        print(f"{gaps:.0%} gaps: all intervals hold for {together:.1%}, and the best set for {best:.1%}")


def timed(data, spec):
    start = time.process_time()
    return analyse(data, spec).run, time.process_time() - start


def public(root):
    for folder, matrix, best in PANELS:
        data = load_dataset([root / "cohorts" / folder / matrix], [root / "cohorts" / folder / "samples.csv"])
        first, *others = (name for name in data.annotations if name not in ("cell_line", "tissue"))
        one = AnalysisSpec(first, confidence=0.9)
        every = replace(one, further_outcomes=tuple(others), best=best)
        alone = min(timed(data, one)[1] for _ in range(2))
        (raw, seconds), (relative, _) = timed(data, every), timed(data, replace(every, relative=True))
        view, other = Reading(raw).views[0], Reading(relative).views[0]
        print(
            f"{folder}: {view.plain['predictable']} of {len(others) + 1} can be predicted; "
            f"{view.coverage.value:.1%} covered; best set {view.set_sizes.mean():.1f} "
            f"({view.best_held.value:.1%}), relative {other.set_sizes.mean():.1f} "
            f"({other.best_held.value:.1%}); {seconds:.1f} s, {seconds / alone:.1f} times one drug"
        )


if __name__ == "__main__":
    simulated()
    if sys.argv[1:]:
        public(Path(sys.argv[1]))
