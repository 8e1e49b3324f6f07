import pytest

from confomics.storage import chunks
from confomics.storage.project import Project
from tests.engine.storage.released import FIXTURES, unpacked


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 100_000)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A project of format 1 with every kind of run."""
    packed = FIXTURES / "format_1" / "every_kind.confomics.xz"
    with Project.open(unpacked(packed, tmp_path_factory.mktemp("released"))) as project:
        yield project
