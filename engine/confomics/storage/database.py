"""The SQLite file: its schema, its lock, and short turns at its one connection.

A rollback journal, unlike a write-ahead log, keeps all finished work in the one file and is safe on a
network drive. Long work is cut into short turns, so that nobody waits long for theirs.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from confomics.files import replacing
from confomics.findings import Refusal
from confomics.progress import Progress
from confomics.storage.archive import FORMAT_VERSION
from confomics.storage.faults import explained, fault

APPLICATION_ID = int.from_bytes(b"CFMX", "big")
_PAGES_PER_TURN = 256

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    finished INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    created TEXT NOT NULL,
    run_kind TEXT,
    dataset_id INTEGER,
    new_dataset_id INTEGER,
    model_id INTEGER,
    parent_id INTEGER
);
CREATE TABLE chunks (
    entry INTEGER NOT NULL,
    start INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (entry, start)
);
COMMIT;
"""


class Database:
    """Holds the operating system's lock on the file until `close`, or until the process ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection, self.writable = _connect(path)
        self._closed = False
        self._next_in_line = threading.Lock()
        self._in_use = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        self._take_turn()
        try:
            if self._closed:
                raise fault("project-closed", self.path)
            with explained(self.path):
                yield self._connection
        finally:
            self._in_use.release()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with self.reading() as connection, connection:
            if not self.writable:
                raise fault("read-only", self.path)
            connection.execute("BEGIN")
            yield connection

    def move_to_copy(self, target: Path, progress: Progress) -> None:
        """Go on in a copy. SQLite carries over whatever other threads write meanwhile."""
        with self.reading() as source:
            with _new_file(target) as (copy, draft), draft.open("rb+") as written:

                def between_steps(_status: int, remaining: int, total: int) -> None:
                    if not remaining:
                        return  # The copy is complete: a later write would be missing from it.
                    self._in_use.release()
                    try:
                        os.fsync(written.fileno())
                        progress.report(1 - remaining / total)
                    finally:
                        self._take_turn()

                source.backup(copy, pages=_PAGES_PER_TURN, progress=between_steps)
            self._connection, self.writable = _connect(target)
            self.path = target
            _disconnect(source)

    def close(self) -> None:
        with suppress(Refusal), self.reading() as connection:
            self._closed = True
            _disconnect(connection)

    def _take_turn(self) -> None:
        # With one lock alone, a thread that writes chunk after chunk would win it back every time.
        with self._next_in_line:
            self._in_use.acquire()


def create_file(path: Path) -> None:
    with _new_file(path) as (connection, _):
        connection.executescript(_SCHEMA)


@contextmanager
def _new_file(path: Path) -> Iterator[tuple[sqlite3.Connection, Path]]:
    _refuse_if_open(path)
    with replacing(path) as draft:
        with explained(path), closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            yield connection, draft
        # SQLite would play the journal of an earlier file of this name into the new one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def _refuse_if_open(path: Path) -> None:
    try:
        _disconnect(_connect(path)[0])
    except Refusal as refusal:
        if refusal.finding.code == "already-open":
            raise


def _connect(path: Path) -> tuple[sqlite3.Connection, bool]:
    """The connection, and whether it can write."""
    if not os.path.isfile(path):
        raise fault("cannot-reach", path)
    with explained(path), ExitStack() as on_error:
        connection = sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)
        on_error.callback(connection.close)
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise fault("damaged-file", path)
        if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise fault("newer-format", path)
        # Deleted data is overwritten in the file, and the journal that held a copy of it is emptied.
        connection.executescript(
            """PRAGMA trusted_schema = OFF; PRAGMA secure_delete = ON; PRAGMA journal_mode = TRUNCATE;
            PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA locking_mode = EXCLUSIVE;"""
        )
        writable = _lock_for_writing(connection)
        on_error.pop_all()
    return connection, writable


def _lock_for_writing(connection: sqlite3.Connection) -> bool:
    """Only a write, here undone, shows whether the file and its folder allow one."""
    try:
        connection.executescript(f"BEGIN EXCLUSIVE; PRAGMA application_id = {APPLICATION_ID};")
    except sqlite3.OperationalError as error:
        code = error.sqlite_errorcode & 0xFF
        if code not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL):
            raise
        return code == sqlite3.SQLITE_FULL
    finally:
        connection.rollback()
    return True


def _disconnect(connection: sqlite3.Connection) -> None:
    with closing(connection), suppress(sqlite3.Error):  # This only removes the empty journal.
        connection.executescript("PRAGMA locking_mode = NORMAL; PRAGMA journal_mode = DELETE;")
