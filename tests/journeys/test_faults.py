"""Cancelling, closing and failing."""

import threading

import pytest
from PySide6.QtCore import QObject

from confomics.storage import faults
from confomics.storage.project import Project
from confomics.workflows.examples import EXAMPLES
from confomics_desktop import jobs, recent, recipes
from confomics_desktop.locations import log_path
from tests.journeys.user import answering, pause, press, settle, wait_until, words


@pytest.fixture
def gate(user, monkeypatch):
    """Holds every run where it cannot notice a cancel, until the gate is set."""
    opened, real = threading.Event(), recipes.analyse

    def held(dataset, spec, progress, new):
        progress.part(0, 1, "Fitting").report(0.5)
        opened.wait()
        return real(dataset, spec, new=new)

    monkeypatch.setattr(recipes, "analyse", held)
    yield opened
    opened.set()


def start_run(user, cohort):
    user.ask(cohort, "response")
    user.review()
    wizard = user.page
    press(user.window, "Run analysis")
    wait_until(lambda: "Fitting" in words(user.window.status))
    return wizard


def test_cancel_does_not_wait_for_the_work_and_leaves_no_half_result(user, cohort, gate):
    wizard = start_run(user, cohort)
    press(user.window.status, "Cancel")
    assert user.page is wizard and not user.window.status.isVisible()
    gate.set()
    settle()
    assert not user.names("analysis") and not user.names("model") and user.names("dataset")
    assert user.run().spec.outcome == "response"


def test_runs_queue_and_one_that_waits_can_be_cancelled(user, cohort, gate):
    start_run(user, cohort)
    user.window.open_example(EXAMPLES[1])
    user.window.open_example(EXAMPLES[0])
    assert "2 more in the queue" in words(user.window.status)
    user.window.go_to(user.window.tasks[1])
    press(user.page, "Cancel")
    user.window.go_to("home")
    gate.set()
    settle()
    assert user.names("analysis") == ["response in study", EXAMPLES[0].title]
    assert user.page is user.window.welcome
    user.press("Show")
    assert user.window.entry.name == EXAMPLES[0].title


def test_closing_during_a_run_asks_first(user, cohort, gate):
    start_run(user, cohort)
    path = user.window.workspace.project.path
    with answering("Keep working"):
        assert not user.window.close()
    assert user.window.runs.jobs
    with answering("Stop"):
        assert user.window.close()
    with Project.open(path) as project:
        assert [entry.kind for entry in project.entries()] == ["dataset"]


def test_closing_waits_for_what_is_being_saved(user, cohort):
    user.drop(*cohort)
    press(user.window, "Next")
    user.window.close()
    settle()
    assert not user.window.isVisible()
    with Project.open(recent.projects()[0]) as project:
        assert project.entries("dataset")


@pytest.mark.parametrize(("fault", "code"), [(MemoryError, "out-of-memory"), (KeyError, "unexpected")])
def test_a_failed_run_keeps_the_answers_and_logs_no_data(user, cohort, monkeypatch, fault, code):
    def fail(dataset, *_):
        raise fault(dataset.samples[0])

    user.ask(cohort, "response")
    user.review()
    with monkeypatch.context() as patch:
        patch.setattr(recipes, "analyse", fail)
        user.press("Run analysis")
    assert user.page.problem.findings[0].code == code
    log = log_path().read_text()
    log_path().unlink()
    assert fault.__name__ in log and "in fail" in log and "study" not in log
    assert user.run().spec.outcome == "response"


def test_a_result_that_cannot_be_saved_is_shown_and_saved_later(user, cohort, monkeypatch):
    def full(project, *_, **__):
        raise faults.fault("disk-full", project.path)

    user.ask(cohort, "response")
    user.review()
    with monkeypatch.context() as patch:
        patch.setattr(Project, "add_analysis", full)
        user.press("Run analysis")
    assert "is full" in words(user.page) and "single answer" in words(user.page)
    with answering("Keep working"):
        assert not user.window.close()
    user.press("Try again")
    assert user.stored_run().spec.outcome == "response" and len(user.names("dataset")) == 1


def test_a_job_delivers_nothing_once_its_owner_is_gone(user):
    heard, gone, alive = [], QObject(), QObject()
    release = threading.Event()
    jobs.start(lambda _: release.wait() and "gone", gone, heard.append, heard.append)
    jobs.start(lambda _: release.wait() and "alive", alive, heard.append, heard.append)
    gone.deleteLater()
    pause(0)
    release.set()
    settle()
    assert heard == ["alive"]
