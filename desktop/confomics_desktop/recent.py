"""The projects that the user worked on last."""

from pathlib import Path

from confomics import SUFFIX
from confomics_desktop.locations import settings, untitled_folder

_MOST = 10


def is_untitled(path: Path) -> bool:
    return path.parent == untitled_folder().absolute()


def projects() -> list[Path]:
    """The latest first. No untitled project ever drops off the list, since nothing else leads to it."""
    untitled = sorted(untitled_folder().absolute().glob(f"*{SUFFIX}"), reverse=True)
    listed = [path for path in _listed() if path in untitled or not is_untitled(path)]
    return list(dict.fromkeys([*listed, *untitled]))


def contents(path: Path) -> str:
    return _listed().get(path, "")


def remember(path: Path, contents: str) -> None:
    others = [pair for pair in _listed().items() if pair[0] != path]
    _store([(path, contents), *others][:_MOST])


def forget(path: Path) -> None:
    _store([pair for pair in _listed().items() if pair[0] != path])


def _listed() -> dict[Path, str]:
    lines = (line.partition("\t") for line in str(settings().value("recent", "")).splitlines())
    return {Path(path): contents for path, _, contents in lines}


def _store(listed: list[tuple[Path, str]]) -> None:
    settings().setValue(
        "recent", "\n".join(f"{path}\t{' '.join(contents.split())}" for path, contents in listed)
    )
