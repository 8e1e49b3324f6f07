import numpy as np

from confomics.data.dataset import Dataset
from confomics.data.quality import faults


def cohort(values, **annotations):
    samples, features = (
        tuple(f"{kind}{at}" for at in range(n)) for kind, n in zip("sg", values.shape, strict=True)
    )
    columns = {name: tuple(map(str, cells)) for name, cells in annotations.items()}
    return Dataset(values.astype(np.float32), samples, features, columns)


def test_identical_and_empty_samples_are_named():
    values = np.random.default_rng(0).normal(size=(6, 1000))
    assert not faults(cohort(values))
    values[4], values[5], values[2] = values[1], values[1], np.nan
    values[5, 1] += 1
    messages = {finding.code: finding.message for finding in faults(cohort(values))}
    assert "“s1 = s4”" in messages["identical-samples"] and "“s2”" in messages["empty-samples"]
