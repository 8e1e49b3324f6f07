import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public cohorts, which is not part of the project."""
    folder = Path(os.environ.get("CONFOMICS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data folder is absent")
    return folder


@pytest.fixture(autouse=True)
def _away_from_home(tmp_path_factory, monkeypatch):
    """Settings, the log and untitled projects never reach the real home folder."""
    monkeypatch.setenv("CONFOMICS_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def few_trees(monkeypatch):
    from confomics.models.learners import LEARNERS

    monkeypatch.setitem(LEARNERS["forest"].defaults, "trees", 8)
    monkeypatch.setitem(LEARNERS["xgboost"].defaults, "rounds", 3)
