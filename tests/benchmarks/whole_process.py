"""From a file to a PDF, as a whole process, beside a script of peers and beside the cost of reading alone."""

import os
import subprocess
import sys
from functools import partial

import numpy as np

from tests.benchmarks.engine import expression
from tests.benchmarks.reading import best_of

_CONFOMICS = "from confomics_desktop.cli.main import main; raise SystemExit(main())"
ONLY_READING = """
import sys, pandas, pyqtgraph, sklearn.ensemble, xgboost, PySide6.QtWidgets
for path in sys.argv[1:]:
    pandas.read_csv(path, sep="\\t" if ".tsv" in path else ",")
"""
_PEERS = """
import sys, mrmrs, numpy, polars
from crepes import WrapClassifier
from sklearn.model_selection import StratifiedKFold, train_test_split
from xgboost import XGBClassifier

table = polars.read_csv(sys.argv[1])
values = table.drop("gene").to_numpy().T.astype(numpy.float32)
labels = numpy.unique(polars.read_csv(sys.argv[2])["y"].to_numpy(), return_inverse=True)[1]
for training, test in [*StratifiedKFold(10).split(values, labels), (numpy.arange(len(labels)), [0])]:
    fit, held = train_test_split(training, test_size=0.25, random_state=0)
    picked = mrmrs.mrmr(polars.DataFrame(values[fit]), polars.Series("y", labels[fit]), 20, "classification")
    chosen = values[:, [int(feature.name.removeprefix("column_")) for feature in picked]]
    model = WrapClassifier(XGBClassifier(max_depth=3, learning_rate=0.1, max_bin=64))
    model.fit(chosen[fit], labels[fit])
    model.calibrate(chosen[held], labels[held])
    model.predict_set(chosen[test], confidence=0.95)
"""


def python(script, *arguments):
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return partial(subprocess.run, command, env=environment, check=True, stdout=subprocess.DEVNULL)


def confomics(*arguments):
    return python(_CONFOMICS, *arguments)


def write(data, scratch):
    """Features in rows, and a sample sheet."""
    import polars

    matrix, sheet = scratch / "matrix.csv", scratch / "samples.csv"
    table = polars.DataFrame(np.ascontiguousarray(data.values.T), schema=list(data.samples), orient="row")
    table.insert_column(0, polars.Series("gene", data.features)).write_csv(matrix, float_precision=4)
    polars.DataFrame({"sample": data.samples, **data.annotations}).write_csv(sheet)
    return matrix, sheet


def rows(scratch):
    matrix, sheet = write(expression(1_032, 29_377, classes=3), scratch)
    analyse = ("analyse", matrix, "--samples", sheet, "--outcome", "y", "--out", scratch / "out")
    ours = best_of(confomics(*analyse, "--method", "inductive", "--model", "xgboost", "--features", 20))
    work = "File to PDF, 1,032 × 29,377, inductive XGBoost on 20 features"
    yield work, "polars, mrmrs, XGBoost and crepes", ours, best_of(python(_PEERS, matrix, sheet), 2), 5
    reading = best_of(python(ONLY_READING, matrix), 2)
    yield (
        "Defaults, file to PDF, 1,032 × 29,377",
        "imports and reading",
        best_of(confomics(*analyse), 2),
        reading,
        1 / 3,
    )
    matrix.unlink()
