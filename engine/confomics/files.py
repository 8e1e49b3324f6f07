"""Writing a file, or a set of files, whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from confomics.findings import Refusal

_LOCK, _WORK = ".confomics.lock", ".confomics.part"
_LONGEST_SHOWN = 200


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a draft path to write to. It becomes `target` only if the block ends without an error."""
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    try:
        draft.touch(exist_ok=False)
        yield draft
        _sync(draft)
        draft.replace(target)
    except OSError as error:
        raise _cannot_write(f"“{_short(target.name)}”", target.parent, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing_together(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Give a draft folder to write `names` in. They all replace those in `folder`, or none does.

    A name that the block does not write is removed, so that no earlier result stands among the new ones.
    Other files are left alone. A second writer to the folder waits for its turn.
    """
    work = folder / _WORK
    try:
        with _held(folder):
            _take_back(work, folder)  # What a killed process left.
            try:
                for part in ("new", "old", "placed"):
                    (work / part).mkdir(parents=True)
                yield work / "new"
                _exchange(work, folder, names)
            finally:
                _take_back(work, folder)
    except OSError as error:
        raise _cannot_write("The results", folder, error) from error
    except Refusal as refusal:
        if refusal.finding.code != "cannot-write" or not isinstance(refusal.__cause__, OSError):
            raise
        raise _cannot_write("The results", folder, refusal.__cause__) from refusal  # Not the draft's name.


def require_writable(folder: Path) -> None:
    """Refuse now what would fail after the work is done. Leaves nothing behind."""
    with replacing_together(folder, ()):
        pass


def _exchange(work: Path, folder: Path, names: Sequence[str]) -> None:
    """All old files leave before a new one comes, so that even a kill in here mixes none."""
    written = [name for name in names if (work / "new" / name).exists()]
    for name in written:
        _sync(work / "new" / name)
    for name in names:
        if (folder / name).is_dir():
            raise IsADirectoryError(errno.EISDIR, f"“{name}” is a folder")
        with suppress(FileNotFoundError):
            (folder / name).replace(work / "old" / name)
    for name in written:
        (work / "placed" / name).touch()
        (work / "new" / name).replace(folder / name)
    (work / "old").rename(work / "replaced")  # From here on there is nothing to take back.


def _take_back(work: Path, folder: Path) -> None:
    """Undo an unfinished exchange, and remove the drafts. If it is cut short it can be repeated."""
    if (work / "old").exists():
        for marker in list(work.glob("placed/*")):
            (folder / marker.name).unlink(missing_ok=True)
            marker.unlink()
        for old in list(work.glob("old/*")):
            old.replace(folder / old.name)
    shutil.rmtree(work, ignore_errors=True)


def _held(folder: Path, attempts: int = 10) -> ExitStack:
    """Another writer may remove the empty folder that it made, just as this one arrives."""
    with ExitStack() as stack:
        try:
            stack.enter_context(_created(folder))
            stack.enter_context(_locked(folder))
            return stack.pop_all()
        except (FileNotFoundError, FileExistsError):
            if attempts == 1:
                raise
    return _held(folder, attempts - 1)


@contextmanager
def _created(folder: Path) -> Iterator[None]:
    """The folders that it makes are removed again if they stay empty."""
    missing = [path for path in (folder, *folder.parents) if not os.path.exists(path)]
    try:
        for path in reversed(missing):
            path.mkdir(exist_ok=True)
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(folder / _LOCK):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows allows it only after the release, and there FileLock does it.
                (folder / _LOCK).unlink()


def _sync(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def _cannot_write(what: str, folder: Path, error: OSError) -> Refusal:
    remedy = (
        "Choose a shorter name, or a folder with a shorter path."
        if error.errno == errno.ENAMETOOLONG
        else "Close it in other programs, free some disk space, or choose another folder."
    )
    message = f"{what} could not be saved in {_short(str(folder))}: {error.strerror or error}."
    return Refusal("cannot-write", message, remedy)


def _short(name: str) -> str:
    half = _LONGEST_SHOWN // 2
    return name if len(name) <= _LONGEST_SHOWN else f"{name[:half]}…{name[-half:]}"
