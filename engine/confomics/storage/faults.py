"""What can go wrong with a project file, in words for the user."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from confomics.findings import Refusal

Code = Literal[
    "disk-full",
    "read-only",
    "already-open",
    "damaged-file",
    "newer-format",
    "cannot-reach",
    "no-such-entry",
    "project-closed",
]

_MESSAGE_AND_REMEDY: dict[Code, tuple[str, str]] = {
    "disk-full": (
        "The disk that holds “{name}” is full, so this step was not saved. All earlier work is safe.",
        "Free some space and try again, or save the project on another disk.",
    ),
    "read-only": (
        "“{name}” can be viewed but not changed, because the file or its folder is read-only.",
        "Save the project in another folder to work on it.",
    ),
    "already-open": (
        "“{name}” is already open in another window, or on another computer.",
        "Close it there first.",
    ),
    "damaged-file": (
        "“{name}” is damaged, or is not a Confomics project.",
        "Choose the right file, or copy it again from where it was saved.",
    ),
    "newer-format": (
        "“{name}” was saved by a newer version of Confomics.",
        "Install the newest version to open it.",
    ),
    "cannot-reach": (
        "“{name}” cannot be read or written in {folder}.",
        "Check that the file is there, that you may open it, and that its drive is connected and not full.",
    ),
    "no-such-entry": ("This item has been deleted from “{name}”.", "Choose another one."),
    "project-closed": ("“{name}” has been closed.", "Open it again."),
}
_BY_RESULT_CODE: dict[int, Code] = {
    sqlite3.SQLITE_FULL: "disk-full",
    sqlite3.SQLITE_READONLY: "read-only",
    sqlite3.SQLITE_BUSY: "already-open",
    sqlite3.SQLITE_CANTOPEN: "cannot-reach",
    sqlite3.SQLITE_IOERR: "cannot-reach",
    sqlite3.SQLITE_PERM: "cannot-reach",
}


def fault(code: Code, path: Path) -> Refusal:
    message, remedy = _MESSAGE_AND_REMEDY[code]
    return Refusal(code, message.format(name=path.name, folder=path.parent), remedy)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into refusals."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
        raise
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise fault(_BY_RESULT_CODE.get(primary_code, "damaged-file"), path) from error
