import tomllib
import warnings
from pathlib import Path

import pytest

from confomics import ConfomicsWarning

ROOT = Path(__file__).parents[3]


@pytest.fixture
def installed(tmp_path_factory, monkeypatch):
    """The entry points of pyproject.toml, also where the tests run from the source tree."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["entry-points"]
    lines = [
        f"[{group}]\n{name} = {target}\n" for group, named in groups.items() for name, target in named.items()
    ]
    folder = tmp_path_factory.mktemp("site") / "confomics-0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: confomics\n")
    (folder / "entry_points.txt").write_text("".join(lines))
    monkeypatch.syspath_prepend(folder.parent)


@pytest.fixture(autouse=True)
def _without_findings():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConfomicsWarning)
        yield
