import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from confomics.findings import Refusal
from confomics.storage.project import Project
from tests.engine.storage.content import assert_same, cohort, refusal_code

pytestmark = pytest.mark.usefixtures("small_chunks")


def saved_in(folder):
    with Project.create(folder / "study.confomics") as project:
        project.add_dataset(cohort(60, 500))
    return project.path


@pytest.fixture
def path(tmp_path):
    return saved_in(tmp_path)


def change(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statement)


def assert_refused_unharmed(path, code):
    before = path.read_bytes()
    assert refusal_code(Project.open, path) == code
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_looking_changes_nothing(path):
    before = path.read_bytes()
    with Project.open(path) as project:
        project.dataset(1)
    assert path.read_bytes() == before


def test_a_newer_format(path):
    change(path, "PRAGMA user_version = 3")
    assert_refused_unharmed(path, "newer-format")


@pytest.mark.parametrize("content", [b"", b"sample,gene\n1,2\n" * 100, b"SQLite format 3\0" + bytes(5000)])
def test_a_file_that_is_no_project(path, content):
    path.write_bytes(content)
    assert_refused_unharmed(path, "damaged-file")


def test_another_programs_database(tmp_path):
    change(tmp_path / "other.db", "PRAGMA journal_mode = WAL; CREATE TABLE entries (id)")
    assert_refused_unharmed(tmp_path / "other.db", "damaged-file")


def test_a_cut_off_project(path):
    path.write_bytes(path.read_bytes()[:100_000])
    assert_refused_unharmed(path, "damaged-file")


def test_a_missing_project_is_not_created(tmp_path):
    assert refusal_code(Project.open, tmp_path / "missing.confomics") == "cannot-reach"
    assert refusal_code(Project.create, tmp_path / "missing" / "new.confomics") == "cannot-write"
    assert not list(tmp_path.iterdir())


def test_damage_anywhere_gives_a_refusal_or_the_right_data(path):
    whole, expected, random, refused = path.read_bytes(), cohort(60, 500), np.random.default_rng(0), 0
    page_edges = [edge + offset for edge in range(16384, len(whole), 16384) for offset in (-60, 0)]
    for position in [*page_edges, *random.integers(0, len(whole) - 16, 60)]:
        path.write_bytes(whole[:position] + random.bytes(16) + whole[position + 16 :])
        try:
            with Project.open(path) as project:
                assert_same(project.dataset(1), expected)
        except Refusal:
            refused += 1
    assert refused > 30


def test_an_open_project_is_neither_opened_again_nor_replaced(path, tmp_path):
    opener = "import sys, pathlib, confomics.storage.project as s; s.Project.open(pathlib.Path(sys.argv[1]))"
    with Project.open(path) as project, Project.create(tmp_path / "other.confomics") as other:
        assert refusal_code(Project.open, path) == "already-open"
        assert refusal_code(Project.create, path) == "already-open"
        assert refusal_code(other.save_as, path) == "already-open"
        second = subprocess.run(
            [sys.executable, "-c", opener, path], stdin=subprocess.DEVNULL, capture_output=True, timeout=120
        )
        assert b"already open" in second.stderr
        project.add_dataset(cohort())
    with Project.open(path) as project:
        assert len(project.entries()) == 2


def test_a_closed_project(path):
    project = Project.open(path)
    project.close()
    project.close()
    assert refusal_code(project.add_dataset, cohort()) == "project-closed"


@pytest.mark.parametrize("noticed_by", ["the free space", "SQLite"])
def test_a_full_disk_loses_only_the_step_that_did_not_fit(path, monkeypatch, noticed_by):
    size = path.stat().st_size
    with Project.open(path) as project:
        if noticed_by == "SQLite":
            with project._database.reading() as connection:
                connection.execute("PRAGMA max_page_count = 40")
        else:
            monkeypatch.setattr(
                shutil, "disk_usage", lambda _: SimpleNamespace(free=900_000 - path.stat().st_size)
            )
        assert refusal_code(project.add_dataset, cohort(100, 5000)) == "disk-full"
        assert path.stat().st_size == size
        project.add_dataset(cohort())
    with Project.open(path) as project:
        assert_same([project.dataset(entry.id) for entry in project.entries()], [cohort(60, 500), cohort()])


def test_nothing_is_unlisted_without_the_room_to_erase_it(path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300_000))
    with Project.open(path) as project:
        assert refusal_code(project.delete, 1) == "disk-full"
        assert_same(project.dataset(1), cohort(60, 500))


@contextmanager
def bound_by_permissions():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root:
        os.seteuid(65534)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_project_can_be_viewed_and_saved_elsewhere(locked):
    if locked == "folder" and sys.platform == "win32":
        pytest.skip("Windows ignores the read-only flag of a folder")
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as elsewhere:
        path = saved_in(Path(home))
        before = path.read_bytes()
        path.chmod(0o444 if locked == "file" else 0o666)
        os.chmod(home, 0o555 if locked == "folder" else 0o777)
        os.chmod(elsewhere, 0o777)
        if sys.platform == "win32":
            with suppress(PermissionError), path.open("rb+"):
                pytest.skip("Wine, run by root, ignores the read-only flag")
        with bound_by_permissions(), Project.open(path) as project:
            assert project.read_only.code == "read-only"
            assert refusal_code(project.rename, 1, "new") == "read-only"
            assert refusal_code(project.delete, 1) == "read-only"
            assert project.dataset(1).values.shape == (60, 500)
            project.save_as(Path(elsewhere) / "copy.confomics")
            assert project.read_only is None
            assert project.rename(1, "new").name == "new"
        assert path.read_bytes() == before
