"""Long tables in many blocks, as different programs write them, against the matrix that they came from."""

import csv
import gzip
import io

import numpy as np
import pytest

from confomics.data.readers import columns, source

SAMPLES = [f"patient é{number}" for number in range(12)]
GENES = [f"ENSG{number:011}" for number in range(60)]
VALUES = np.random.default_rng(0).normal(8, 2, (12, 60)).round(3)
VALUES[3, 7] = np.nan


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(columns, "BLOCK_CHARACTERS", 700)
    monkeypatch.setattr(source, "_BLOCK", 311)


def table(describe=str.lower, **dialect):
    lines = [
        (sample, f"plate {row // 6}", gene, describe(gene), "NA" if np.isnan(value) else value)
        for row, sample in enumerate(SAMPLES)
        for gene, value in zip(GENES, VALUES[row].tolist(), strict=True)
    ]
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("Sample", "Plate", "Gene", "Description", "Value"), *lines])
    return text.getvalue()


def every_so_often(text, line):
    return "".join(one + line * (at % 97 == 96) for at, one in enumerate(text.splitlines(keepends=True)))


WRITTEN = {
    "plainly": table(),
    "with tabs": table(delimiter="\t", lineterminator="\n"),
    "quoted": table(quoting=csv.QUOTE_NONNUMERIC),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "with separators in cells": table("{}, a kinase".format),
    "with quotation marks in cells": table('the 5" end of {}'.format),
    "with cells over two lines": table("{}\nand more".format),
    "with long cells": table(lambda gene: gene * 20),
    "with blank lines": every_so_often(table(), "\r\n,,,,\r\n") + "\n\n",
    "with the header repeated": every_so_often(table(), "Sample,Plate,Gene,Description,Value\n"),
    "under a title": "Exported on Monday\n\n" + table(),
    "packed": gzip.compress(table().encode()),
    "as UTF-16": table().encode("utf-16"),
}


@pytest.mark.parametrize("how", WRITTEN)
def test_the_blocks_give_the_matrix(read, how):
    dataset = read(WRITTEN[how])
    assert (list(dataset.samples), list(dataset.features)) == (SAMPLES, GENES)
    np.testing.assert_array_equal(dataset.values, VALUES.astype(np.float32))
    assert dataset.annotations == {"Plate": ("plate 0",) * 6 + ("plate 1",) * 6}


def test_names_that_share_a_hash_stay_apart(read, monkeypatch):
    monkeypatch.setattr(columns, "_MIXER", 0)
    genes = [f"G{number:07}_probe" for number in range(60)]
    text = table()
    for old, new in zip(GENES, genes, strict=True):
        text = text.replace(old, new)
    assert list(read(text).features) == genes


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("patient é0,plate 0,new,new,high\n", "line 601, column 5"),
        ("patient é0,plate 0,new,new\n", "line 601 has 4 cells"),
        (f"patient é0,plate 0,{GENES[1]},x,99\n", f"more than one value for “patient é0” and “{GENES[1]}”"),
    ],
)
def test_a_fault_in_a_late_block_is_placed(refusal, line, said):
    lines = table().splitlines(keepends=True)
    assert said in refusal("".join([*lines[:600], line, *lines[600:]])).message
