"""What picking a panel's size from its curve costs in coverage, on simulated data.

python -m tests.benchmarks.panel_size [STUDIES]
"""

import sys
import warnings

import numpy as np
import pandas as pd

import confomics

FIXED_SIZE = 10


def draw(random, count, prefix):
    labels, values = np.arange(count) % 2, random.normal(size=(count, 120))
    values[:, :10] += 0.8 * labels[:, None]
    ids = [f"{prefix}{number}" for number in range(count)]
    matrix = pd.DataFrame(values, ids, [f"g{number}" for number in range(120)])
    return matrix, pd.DataFrame({"y": np.array(["a", "b"])[labels]}, ids)


def study(seed):
    """The coverage of fresh patients with the fixed size, and with the size that looked best."""
    random = np.random.default_rng(seed)
    (matrix, sheet), (fresh, truth) = draw(random, 60, "s"), draw(random, 400, "n")

    def tried(size):
        made = confomics.analyse(
            matrix, samples=sheet, outcome="y", confidence=0.9, panel=size, fixed_panel=True, seed=seed
        )
        regions = confomics.predict(made.model, fresh).predictions.region
        held = [label in str(region).split(" | ") for label, region in zip(truth.y, regions, strict=True)]
        return np.mean(held), made.summary["panel"]["curve"]

    fixed, curve = tried(FIXED_SIZE)
    return fixed, tried(max(curve, key=lambda point: point["single_answers"])["size"])[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    fixed, picked = np.array([study(seed) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 240)]).T
    for name, values in (("Fixed", fixed), ("Picked", picked), ("Difference", picked - fixed)):
        print(f"{name}: {values.mean():.1%}, standard error {values.std() / len(values) ** 0.5:.1%}")
