import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from confomics.progress import Cancelled, Progress
from confomics.storage.project import Project
from tests.engine.storage.content import assert_same, cohort, refusal_code

pytestmark = pytest.mark.usefixtures("small_chunks")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "Studie #1 100% α 試験.confomics") as project:
        yield project


def reopened(project):
    project.close()
    return Project.open(project.path)


def test_a_dataset_of_many_chunks_comes_back_bit_for_bit(project):
    dataset = cohort(60, 2000)
    dataset.values[3, 5] = np.nan
    entry = project.add_dataset(dataset)
    with reopened(project) as again:
        assert again.entries() == (entry,)
        assert again.dataset(entry.id) is not dataset
        assert_same(again.dataset(entry.id), dataset)


def test_a_closed_project_is_one_file_that_opens_elsewhere(project, tmp_path):
    entry = project.add_dataset(cohort())
    project.close()
    assert list(tmp_path.iterdir()) == [project.path]
    with Project.open(project.path.rename(tmp_path / "moved.confomics")) as moved:
        assert_same(moved.dataset(entry.id), cohort())


def test_names_and_notes_stay_text(project):
    text = "'); DROP TABLE entries; -- <b>Müller-α</b>\n=SUM(A1)"
    entry = project.add_dataset(replace(cohort(), name="bad\udcffname"))
    assert entry.name == "bad?name"
    project.rename(entry.id, text)
    project.annotate(entry.id, "007")
    with reopened(project) as again:
        assert (again.entry(entry.id).name, again.entry(entry.id).note) == (text, "007")


def test_deleting_leaves_no_trace_in_the_folder_even_before_closing(project, tmp_path):
    kept = project.add_dataset(cohort(seed=1))
    secret = cohort(60, 2000, seed=2)
    entry = project.add_dataset(secret, "Erika Mustermann")
    project.annotate(entry.id, "born 1964")
    project.add_dataset(cohort(seed=3))
    traces = [b"Erika Mustermann", b"born 1964", *(row[:4].tobytes() for row in secret.values)]

    def found():
        content = b"".join(file.read_bytes() for file in tmp_path.iterdir())
        return sum(trace in content for trace in traces), len(content)

    traces_before, size_before = found()
    project.delete(entry.id)
    traces_after, size_after = found()
    assert traces_before > 55 and traces_after == 0
    assert size_after < size_before - 0.9 * secret.values.nbytes
    assert refusal_code(project.dataset, entry.id) == "no-such-entry"
    with reopened(project) as again:
        assert_same(again.dataset(kept.id), cohort(seed=1))


def test_a_link_to_a_deleted_entry_never_points_at_a_later_one(project):
    dataset = project.add_dataset(cohort())
    comparison = project.add_comparisons([], dataset_id=dataset.id)
    assert project.dependents(dataset.id) == (comparison,)
    project.delete(dataset.id)
    project.add_dataset(cohort())
    assert project.entry(comparison.id).dataset_id is None


def test_a_cancelled_write_leaves_nothing(project):
    size = project.path.stat().st_size
    progress = Progress(lambda share, _: share > 0.5 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        project.add_dataset(cohort(60, 2000), progress=progress)
    assert project.entries() == ()
    assert project.path.stat().st_size == size


def test_reading_and_renaming_go_on_in_the_middle_of_a_write(project):
    first = project.add_dataset(cohort())
    halfway, go_on = threading.Event(), threading.Event()

    def pause(share, _):
        if share > 0.5:
            halfway.set()
            go_on.wait(30)

    writer = threading.Thread(target=project.add_dataset, args=(cohort(60, 2000), "large", Progress(pause)))
    writer.start()
    assert halfway.wait(30)
    assert_same(project.dataset(first.id), cohort())
    project.rename(first.id, "renamed")
    assert [entry.name for entry in project.entries()] == ["renamed"]
    go_on.set()
    writer.join()
    assert [entry.name for entry in project.entries()] == ["renamed", "large"]


def test_save_as_goes_on_in_the_copy_with_what_was_written_meanwhile(project, tmp_path):
    old_path, large = project.path, cohort(300, 5000)
    project.add_dataset(large, "before")
    progress = Progress(lambda *_: len(project.entries()) == 1 and project.add_dataset(cohort(), "during"))
    project.save_as(tmp_path / "copy.confomics", progress)
    project.add_dataset(cohort(), "after")
    with Project.open(old_path) as old, reopened(project) as copy:
        assert [entry.name for entry in old.entries()] == ["before", "during"]
        assert [entry.name for entry in copy.entries()] == ["before", "during", "after"]
        assert_same([copy.dataset(entry.id) for entry in copy.entries()], [large, cohort(), cohort()])


def test_a_cancelled_save_as_leaves_the_target_and_the_project_alone(project, tmp_path):
    project.add_dataset(cohort(600, 5000))
    target = tmp_path / "other.confomics"
    target.write_text("earlier")
    progress = Progress(lambda *_: progress.cancelled.set())
    with pytest.raises(Cancelled):
        project.save_as(target, progress)
    project.add_dataset(cohort())
    project.close()
    assert target.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == sorted([project.path, target])


def test_a_copy_of_an_open_project_holds_all_finished_work(project, tmp_path):
    entry = project.add_dataset(cohort())
    with Project.open(shutil.copy(project.path, tmp_path / "backup.confomics")) as backup:
        assert_same(backup.dataset(entry.id), cohort())
