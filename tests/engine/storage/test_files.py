import errno
import itertools
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from confomics.files import replacing, replacing_together, require_writable
from confomics.findings import Refusal

NAMES = ("a.csv", "b.json", "c.pdf")
OLD = {"a.csv": "old", "c.pdf": "old", "notes.txt": "mine"}
NEW = {"a.csv": "new", "b.json": "new", "notes.txt": "mine"}


def filled(folder):
    folder.mkdir()
    for name, text in OLD.items():
        (folder / name).write_text(text)
    return folder


def held(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def write(folder, text="new", names=NAMES[:2], pause=0.0):
    with replacing_together(folder, NAMES) as draft:
        for name in names:
            with replacing(draft / name) as file:
                file.write_text(text)
            time.sleep(pause)


def before_each_move(monkeypatch, action):
    def preceded(move):
        def moving(source, target):
            action()
            return move(source, target)

        return moving

    for name in ("replace", "rename"):
        monkeypatch.setattr(Path, name, preceded(getattr(Path, name)))


def test_the_named_files_are_replaced_or_removed_and_others_stay(tmp_path):
    write(filled(tmp_path / "out"))
    assert held(tmp_path / "out") == NEW


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("failing", range(8))
def test_a_failure_at_any_step_leaves_all_the_old_files(tmp_path, monkeypatch, error, failing):
    folder, steps = filled(tmp_path / "out"), itertools.count()

    def fail():
        if next(steps) == failing:
            raise error

    before_each_move(monkeypatch, fail)
    with pytest.raises((KeyboardInterrupt, Refusal)) as caught:
        write(folder)
    assert held(folder) == OLD
    assert ".part" not in str(caught.value)


def test_a_kill_at_any_step_mixes_nothing_and_the_next_command_restores_the_rest(tmp_path, monkeypatch):
    folder, left = filled(tmp_path / "out"), []
    with monkeypatch.context() as patch:
        skipped = shutil.ignore_patterns("*.lock")
        before_each_move(
            patch, lambda: left.append(shutil.copytree(folder, tmp_path / str(len(left)), ignore=skipped))
        )
        write(folder)
    assert len(left) == 8
    for copy in left:
        assert len({text for name, text in held(copy).items() if name in NAMES}) <= 1
        require_writable(copy)
        assert held(copy) == OLD


def test_writers_at_once_leave_the_files_of_one(tmp_path):
    folder = tmp_path / "new" / "out"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: write(folder, str(number), NAMES, 0.005), range(8)))
    assert set(held(folder)) == set(NAMES)
    assert len(set(held(folder).values())) == 1


def test_a_folder_of_the_same_name_is_kept(tmp_path):
    folder = filled(tmp_path / "out")
    (folder / "b.json").mkdir()
    with pytest.raises(Refusal, match="is a folder"):
        write(folder)
    assert held(folder) == OLD | {"b.json": False}


@pytest.mark.skipif(os.name == "nt", reason="Windows can be set to allow such paths")
@pytest.mark.parametrize(
    "path", ["x" * 5000, "made/" + "x" * 300, "/".join(["x" * 200] * 30), "d/" * 2100], ids=len
)
def test_a_very_long_path_is_refused_and_leaves_nothing(tmp_path, path):
    with pytest.raises(Refusal, match="shorter") as caught:
        require_writable(tmp_path / path)
    assert len(str(caught.value)) < 400
    assert not list(tmp_path.iterdir())


def test_a_folder_that_another_writer_removes_is_made_again(tmp_path, monkeypatch):
    folder, mkdir, left = tmp_path / "new" / "results", Path.mkdir, [1]

    def interrupted(path, *arguments, **options):
        if path == folder and left and left.pop():
            folder.parent.rmdir()
        mkdir(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", interrupted)
    with replacing_together(folder, ["a"]) as draft:
        (draft / "a").touch()
    assert not left and (folder / "a").exists()
