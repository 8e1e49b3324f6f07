"""Reading a simulated table with a line for each sample and feature, beside pandas, in CPU-seconds."""

import numpy as np

from confomics.data.load import load_dataset
from tests.benchmarks.refits import cpu_seconds

# Samples, features, whether the lines go by sample, and the text of a line.
TABLES = {
    "by sample": (200, 20_000, True, "sample,gene,value", "S{0:04},GENE{1},{2:.3f}"),
    "by feature, as R writes it": (
        200,
        5_000,
        False,
        '"sample","gene","value"',
        '"TCGA-A1-{0:04}-01A","ENSG{1:011}",{2:.15g}',
    ),
    "with describing columns": (
        1_000,
        700,
        True,
        "Sample,Plate,Analyte,Panel,LOD,Concentration",
        "S{0:04},P{3},IL{1},Inflammation,0.25,{2:.5f}",
    ),
}


def rows(scratch):
    import pandas as pd

    path = scratch / "long.csv"
    for name, (samples, features, by_sample, header, line) in TABLES.items():
        values = np.random.default_rng(0).normal(8, 2, samples * features).tolist()
        places = np.indices((samples, features)).reshape(2, -1, order="C" if by_sample else "F").tolist()
        with path.open("w") as file:
            print(header, file=file)
            file.writelines(
                line.format(*one, one[0] // 88) + "\n" for one in zip(*places, values, strict=True)
            )

        def peer():
            table = pd.read_csv(path)
            feature = "gene" if "gene" in table else "Analyte"
            return table.pivot(index=table.columns[0], columns=feature, values=table.columns[-1])

        read = load_dataset([path])
        assert np.allclose(read.values, peer().loc[list(read.samples), list(read.features)], rtol=1e-6)
        turns = [(cpu_seconds(load_dataset, [path]), cpu_seconds(peer)) for _ in range(3)]
        work = f"A long table of {len(values):,} lines, {name} (CPU)"
        yield work, "pandas' read_csv and pivot", *map(min, zip(*turns, strict=True)), 1
