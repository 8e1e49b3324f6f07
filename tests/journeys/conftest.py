import gc
import threading

import pytest

from confomics_desktop import jobs, theme
from confomics_desktop.locations import log_path
from tests.journeys.cohorts import write_cohort
from tests.journeys.user import open_window, pause, settle


@pytest.fixture
def start_app(qtbot, tmp_path, monkeypatch):
    """Opens windows in a home folder of their own. Afterwards no thread may be left, and no fault logged."""
    monkeypatch.setenv("CONFOMICS_HOME", str(tmp_path / "home"))
    before, windows = set(threading.enumerate()), []

    def start():
        user = open_window()
        windows.append(user.window)
        return user

    yield start
    jobs.cancel_all()
    settle()
    for window in windows:
        window.workspace.close()
        window.deleteLater()
    pause(0)
    theme.apply(theme.LIGHT)
    gc.collect()
    gc.enable()  # The app turns it off, and later tests have no event loop to collect for them.
    assert set(threading.enumerate()) <= before
    assert not log_path().exists(), log_path().read_text()


@pytest.fixture
def user(start_app):
    return start_app()


@pytest.fixture
def cohort(tmp_path):
    return write_cohort(tmp_path)


@pytest.fixture
def analysed(user, cohort):
    """A user who is looking at their first result."""
    user.analyse(cohort, "response", level="90%")
    return user
