"""A model that goes to another site, with other probes, another scale or fewer features."""

import numpy as np

from confomics.data.genes.table import symbol_by
from tests.journeys.cohorts import write_cohort
from tests.journeys.user import words


def on_platform(files, platform, genes):
    """The matrix with that platform's probe ids, its sheet, and an annotation that gives their symbols."""
    matrix, sheet = files
    matrix.write_text(matrix.read_text().replace("GENE", f"{platform}_probe"))
    annotation = matrix.with_name(f"{platform} annotation.csv")
    rows = (f"{platform}_probe{at},{gene}\n" for at, gene in enumerate(genes))
    annotation.write_text("probe,symbol\n" + "".join(rows))
    return matrix, sheet, annotation


def test_a_model_is_adopted_on_another_platform_and_then_answers_one_patient(user, tmp_path):
    genes = sorted(set(symbol_by("symbol").values()))[::1000][:40]

    def away(name, samples, seed):
        return on_platform(write_cohort(tmp_path, name, samples, 30, seed, scale=0.01), "B", genes)

    user.analyse(on_platform(write_cohort(tmp_path), "A", genes), "response", level="90%")
    user.menu("Adopt at a new site")
    user.drop(*away("site B", 30, 1))
    user.press("Next")
    user.press("How many labels, for what")
    for told in ("10 local patients", "30 by their gene", "A guarantee for each class"):
        assert told in words(user.page)
    run = user.run("Adopt")
    assert np.mean(run.answers(run.before, 0.9).kind == "single") == 0
    assert np.mean(run.answers(run.cohorts[0], 0.9).kind == "single") > 0.8
    assert (run.matches.features[0], run.matches.symbols[0], run.matches.sources[0]) == (
        "A_probe0",
        genes[0],
        "B_probe0",
    )

    user.menu("Predict new samples")
    user.drop(*away("one patient", 1, 2))
    user.press("Next")
    run = user.run("Predict")
    found = run.answers(run.cohorts[0], 0.9)
    assert (found.kind.tolist(), found.covered.tolist()) == (["single"], [True])


def test_a_file_that_lacks_a_tenth_of_the_features_is_answered_with_the_guarantee(user, tmp_path):
    user.analyse(write_cohort(tmp_path, genes=200), "response", level="90%")
    user.press("Predict new samples")
    matrix, sheet = write_cohort(tmp_path, "later", samples=30, genes=200, seed=1)
    matrix.write_text("\n".join(matrix.read_text().splitlines()[:181]))
    user.drop(matrix, sheet)
    user.press("Next")
    assert "lack 20 of the model's 200 features" in words(user.page)
    run = user.run("Predict")
    assert run.cohorts[0].conditions.status == "guaranteed"
    assert run.answers(run.cohorts[0], 0.9).covered.mean() >= 0.8
    assert run.matches.features == tuple(f"GENE{at}" for at in range(180, 200))
