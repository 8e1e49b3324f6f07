"""Simulated cohorts, written as a lab would have them: a matrix with genes in rows, and a sample sheet."""

import csv

import numpy as np


def write_cohort(
    folder,
    name="study",
    samples=60,
    genes=40,
    seed=0,
    scale=1.0,
    first_gene=0,
    outcome="response",
    repeated=False,
):
    rng = np.random.default_rng(seed)
    responds = np.arange(samples) % 2 == 1
    values = rng.normal(8, 1, (genes, samples)) + np.linspace(0, 4, genes)[:, None]
    if repeated:
        values[:, samples // 2 :] = values[:, : samples // 2] + rng.normal(0, 0.6, (genes, samples // 2))
    values[0:10:2] += 2 * responds
    values[1:10:2] -= 2 * responds
    ids = [f"{name}-{number:03}" for number in range(samples)]
    matrix, sheet = folder / f"{name}.csv", folder / f"{name} samples.csv"
    with matrix.open("w", encoding="utf-8") as file:
        print("gene", *ids, sep=",", file=file)
        line = "GENE%d" + ",%.3f" * samples + "\n"
        file.writelines(line % (gene, *(scale * values[gene]).tolist()) for gene in range(first_gene, genes))
    number = np.arange(samples)
    columns = {
        "sample": ids,
        outcome: np.where(responds, "responder", "non-responder"),
        "grade": np.where(
            number % 10 == 0, "n.d.", np.where(responds, np.where(number % 4 == 1, "high", "HI"), "low")
        ),
        "dose": np.where(number % 15 == 0, -999, (10 + values[12] + values[14]).round(2)),
        "patient": [f"{name}-P{each % (samples // 2) if repeated else each}" for each in number],
        "site": np.where(number < 0.7 * samples, "North", "South"),
        "sex": np.where(number % 6 < 5, "F", "M"),
        "age": rng.integers(30, 80, samples),
    }
    with sheet.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return matrix, sheet


def add_column(sheet, name, values):
    lines = sheet.read_text("utf-8").splitlines()
    sheet.write_text(
        "\n".join(f"{line},{cell}" for line, cell in zip(lines, [name, *values], strict=True)), "utf-8"
    )


def retype(sheet, old, new):
    sheet.write_text(sheet.read_text("utf-8").replace(old, new), "utf-8")
