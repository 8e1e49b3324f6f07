"""A small simulated cohort, saved as each kind of file that needs a reader or a library of its own."""

import bz2
import gzip
import lzma
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import rdata
import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from confomics import Dataset


def simulated_cohort(seed: int, samples: int = 80, features: int = 12) -> Dataset:
    """The first three features decide `response`, `dose`, `grade` and the `months` to a `relapse`."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(samples, features)).round(3).astype(np.float32)
    signal = values[:, :3].sum(axis=1) + random.normal(scale=0.5, size=samples)
    months = 1 + 30 * np.exp(-signal)
    return Dataset(
        values,
        tuple(f"GSM{seed}{row:04}" for row in range(samples)),
        ("µ-globulin", *(f"gene{column}" for column in range(1, features))),
        {
            "response": tuple("yes" if value > 0 else "no" for value in signal),
            "dose": tuple(f"{value:.3f}" for value in signal),
            "grade": tuple(f"G{1 + grade}" for grade in np.digitize(signal, (-0.8, 0.8))),
            "months": tuple(f"{value:.1f}" for value in np.minimum(months, 60)),
            "site": tuple(f"Hospital {row % 7}" for row in range(samples)),
            "relapse": tuple("yes" if value < 60 else "no" for value in months),
        },
        name=f"Simulated cohort {seed}",
    )


def write_in_every_format(cohort: Dataset, folder: Path) -> list[Path]:
    header = ["gene", *cohort.samples]
    body = [[name, *map(str, values)] for name, values in zip(cohort.features, cohort.values.T, strict=True)]
    tabbed = _text([header, *body], "\t")
    described = _text([[row[0], "Description", *row[1:]] for row in (header, *body)], "\t")
    accessions = _text([["!Sample_geo_accession", *cohort.samples]], "\t")
    series = f"{accessions}!series_matrix_table_begin\n{tabbed}!series_matrix_table_end\n"
    contents = {
        "plain.csv": _text([header, *body], ",").encode(),
        "decimal commas.csv": _text([header, *body], ";").replace(".", ",").encode("cp1252"),
        "unicode.txt": tabbed.encode("utf-16"),
        "packed.tsv.bz2": bz2.compress(tabbed.encode()),
        "packed.tsv.xz": lzma.compress(tabbed.encode()),
        "series_matrix.txt.gz": gzip.compress(series.encode()),
        "broad.gct": f"#1.2\n{len(body)}\t{len(cohort.samples)}\n{described}".encode(),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    with xlsxwriter.Workbook(folder / "workbook.xlsx", {"strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate((header, *body)):
            sheet.write_row(number, 0, row)
    _write_h5ad(cohort, folder / "anndata.h5ad")
    frame = pd.DataFrame(cohort.values.T.astype(float), columns=cohort.samples)
    frame.insert(0, "gene", cohort.features)
    rdata.write_rds(folder / "r.rds", frame)
    pyreadstat.write_sav(frame, folder / "spss.sav")
    columns: dict[str, Any] = {
        name: Array(cells, DataType.string()) for name, *cells in zip(header, *body, strict=True)
    }
    write_parquet(Table.from_pydict(columns), folder / "table.parquet")
    return [
        folder / name
        for name in (*contents, "workbook.xlsx", "anndata.h5ad", "r.rds", "spss.sav", "table.parquet")
    ]


def _text(rows: list[list[str]], separator: str) -> str:
    return "".join(f"{separator.join(row)}\n" for row in rows)


def _write_h5ad(cohort: Dataset, path: Path) -> None:
    with path.open("w+b") as file, h5py.File(file, "w") as store:
        store.create_dataset("X", data=cohort.values, compression="gzip")
        for axis, names in (("obs", cohort.samples), ("var", cohort.features)):
            store[f"{axis}/_index"] = list(names)
            store[axis].attrs.update({"_index": "_index", "column-order": []})
