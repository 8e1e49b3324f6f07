"""A model made elsewhere gets its regions, and an analysis its added value and learning curve."""

import numpy as np
import pandas as pd

from tests.journeys.user import words


def scores_file(path, size, seed):
    random = np.random.default_rng(seed)
    chance = random.beta(0.5, 0.5, size).round(2)
    columns = {
        "sample": [f"{path.stem}{number}" for number in range(size)],
        "age": random.integers(30, 80, size),
        "network": chance,
        "diagnosis": np.where(random.random(size) < chance, "ill", "well"),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def test_scores_are_calibrated_once_the_questions_are_answered(user, tmp_path):
    user.menu("Calibrate your own model")
    user.drop(scores_file(tmp_path / "scores.csv", 120, 0))
    user.press("Next")
    user.choose(user.page.question.outcome, "diagnosis")
    own = user.page.question.study.own
    own.scores.tick(["network"])
    user.choose(own.meaning, (False, ("ill",)))
    assert "ever saw these patients" in user.page.question.obstacle()
    user.choose(own.saw, "no")
    user.review(level="90%")
    assert "Nothing is fitted" in words(user.page)
    run = user.run()
    given = pd.read_csv(tmp_path / "scores.csv")["network"]
    np.testing.assert_allclose(run.cohorts[0].evidence.plain[:, 0], given, atol=1e-6)
    assert run.cohorts[0].conditions.status == "guaranteed"

    user.menu("Change settings")
    user.page.go_to(user.page.question)
    user.choose(user.page.question.study.own.saw, "yes")
    user.review()
    again = user.run()
    assert (again.spec.own_classes, again.cohorts[0].conditions.status) == (("ill",), "void")


def test_the_learning_curve_is_drawn_on_request(analysed):
    assert analysed.stored_run().learning_curve is None
    analysed.menu("Would more patients help?")
    assert len(analysed.stored_run().learning_curve.contenders) > 2
