"""Wherever a guarantee is printed, fresh samples reach it."""

import pytest

from tests.workflows.lab import broken_promises, remove, trials
from tests.workflows.traps import TRAPS


@pytest.mark.parametrize("name", TRAPS)
def test_fresh_samples_reach_what_is_promised(name, tmp_path):
    trap = TRAPS[name]
    runs = trials(trap.workflow, tmp_path, trap.repeats)
    assert not broken_promises(runs)
    assert any(runs) == trap.earned


@pytest.mark.parametrize("name", [name for name, trap in TRAPS.items() if trap.guard and trap.leading])
def test_the_rule_breaks_without_the_guard(name, tmp_path, monkeypatch):
    trap = TRAPS[name]
    remove(monkeypatch, trap.guard, trap.verdict)
    assert broken_promises(trials(trap.workflow, tmp_path, trap.repeats))
