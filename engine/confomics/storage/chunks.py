"""An entry's content as a file object, kept in rows of a few megabytes: one SQLite value ends at 1 GB."""

import io
import os
import shutil
from pathlib import Path
from typing import Any

from confomics.progress import Progress
from confomics.storage.archive import read_archive, write_archive
from confomics.storage.database import Database
from confomics.storage.entry import Entry, Kind
from confomics.storage.faults import fault
from confomics.storage.schemas import CONTENTS

CHUNK_BYTES = 4 * 2**20


def write_content(
    database: Database, entry: int, kind: Kind, value: object, progress: Progress, about: int = 0
) -> None:
    """`about` is the expected number of bytes, for the progress."""
    writer = _Writer(database, entry, progress, about)
    write_archive(CONTENTS[kind], value, writer)  # type: ignore[arg-type]
    writer.store_pending()


def read_content(database: Database, entry: Entry, progress: Progress) -> Any:
    with io.BufferedReader(_Reader(database, entry.id, progress)) as file:
        return read_archive(CONTENTS[entry.kind], file, entry.name, entry.kind)


def require_room(path: Path, chunk_bytes: int = CHUNK_BYTES) -> None:
    """Even erasing a chunk needs room, for the journal. So no write may take the disk's last bytes."""
    try:
        free = shutil.disk_usage(path.parent).free
    except OSError as error:
        raise fault("cannot-reach", path) from error
    if free < 4 * chunk_bytes:
        raise fault("disk-full", path)


def erase_content(database: Database, entry: int) -> None:
    erased = 1
    while erased:
        with database.writing() as connection:
            erased = connection.execute(
                "DELETE FROM chunks WHERE rowid = (SELECT max(rowid) FROM chunks WHERE entry = ?)", (entry,)
            ).rowcount


class _Writer:
    """As much of a file as `zipfile` needs to write a stream."""

    def __init__(self, database: Database, entry: int, progress: Progress, about: int) -> None:
        self._database, self._entry, self._progress, self._about = database, entry, progress, about
        self._pending = bytearray()
        self._stored = 0

    def write(self, data: bytes) -> int:
        self._pending += data
        while len(self._pending) >= CHUNK_BYTES:
            self.store_pending()
        return len(data)

    def flush(self) -> None:
        """Only whole chunks are stored before the end."""

    def store_pending(self) -> None:
        self._progress.report(self._stored / max(self._about, self._stored + len(self._pending), 1))
        chunk = self._pending[:CHUNK_BYTES]
        require_room(self._database.path, len(chunk))
        with self._database.writing() as connection:
            connection.execute("INSERT INTO chunks VALUES (?, ?, ?)", (self._entry, self._stored, chunk))
        self._stored += len(chunk)
        del self._pending[:CHUNK_BYTES]


class _Reader(io.RawIOBase):
    def __init__(self, database: Database, entry: int, progress: Progress) -> None:
        self._database, self._entry, self._progress = database, entry, progress
        self._position = self._fetched = 0
        self._start, self._chunk = self._chunk_at(2**62)
        self._size = self._start + len(self._chunk)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if not 0 <= self._position - self._start < len(self._chunk):
            self._progress.report(min(1, self._fetched / self._size))
            self._start, self._chunk = self._chunk_at(self._position)
            self._fetched += len(self._chunk)
        part = self._chunk[self._position - self._start :][: len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _chunk_at(self, position: int) -> tuple[int, memoryview]:
        with self._database.reading() as connection:
            row = connection.execute(
                """SELECT CAST(start AS INTEGER), CAST(bytes AS BLOB) FROM chunks
                WHERE entry = ? AND start <= ? ORDER BY start DESC LIMIT 1""",
                (self._entry, position),
            ).fetchone()
        if row is None or None in row:
            raise fault("damaged-file", self._database.path)
        return row[0], memoryview(row[1])
