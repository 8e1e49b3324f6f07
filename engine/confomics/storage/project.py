"""A project: datasets, analyses, models and comparisons in one file, each saved as it is finished."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.results.runs import Run
from confomics.shift.comparison import Comparison
from confomics.storage.archive import FORMAT_VERSION, damaged
from confomics.storage.chunks import erase_content, read_content, require_room, write_content
from confomics.storage.database import Database, create_file
from confomics.storage.entry import LINKS, Entry, Kind
from confomics.storage.faults import fault
from confomics.storage.schemas import CONTENTS
from confomics.storage.schemas.shift import Comparisons

T = TypeVar("T")


class Project:
    """Any thread may call any method, and every fault is a Refusal.

    `entries`, `entry` and `dependents` answer from memory. An entry is written unfinished, chunk by chunk,
    and a last short transaction finishes it; deleting takes the same steps backwards. So after a crash the
    unfinished entries are exactly the ones to erase.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: dict[int, Entry] = {}
        self._loaded: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self._listing = threading.Lock()
        self._housekeeping = threading.Lock()  # Closing waits for a deletion or a copy to end.

    @classmethod
    def create(cls, path: Path) -> Self:
        """An empty project. It replaces any file at `path`, so ask the user first."""
        create_file(path)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        project = cls(Database(path.absolute()))
        try:
            with project._database.reading() as connection:
                project._entries = _finished_entries(connection, path)
                unfinished = connection.execute("SELECT id FROM entries WHERE finished = 0").fetchall()
        except Refusal:
            project.close()
            raise
        with suppress(Refusal):  # A project that cannot be tidied can still be read.
            project._erase([row[0] for row in unfinished])
        return project

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def read_only(self) -> Finding | None:
        """What to tell the user, if this project can only be viewed."""
        return None if self._database.writable else fault("read-only", self.path).finding

    def entries(self, kind: Kind | None = None) -> tuple[Entry, ...]:
        """The oldest first."""
        return tuple(entry for entry in self._entries.values() if kind in (None, entry.kind))

    def entry(self, entry_id: int) -> Entry:
        entry = self._entries.get(entry_id)
        if entry is None:
            raise fault("no-such-entry", self.path)
        return entry

    def dependents(self, dataset_id: int) -> tuple[Entry, ...]:
        """What was made from a dataset. These work without it, and hold parts of its data."""
        return tuple(
            entry for entry in self.entries() if dataset_id in (entry.dataset_id, entry.new_dataset_id)
        )

    def add(
        self,
        kind: Kind,
        content: object,
        name: str,
        progress: Progress = SILENT,
        *,
        instead_of: int | None = None,
        **links: int | None,
    ) -> Entry:
        """For content that grows, the entry `instead_of` goes in the same step, and leaves its note."""
        outdated = [] if instead_of is None else [self.entry(instead_of)]
        note = outdated[0].note if outdated else ""
        with self._adding([entry.id for entry in outdated]) as added:
            self._write(added, content, progress, kind=kind, name=name, note=note, **links)
        return self.entry(added[-1])

    def add_dataset(self, dataset: Dataset, name: str = "", progress: Progress = SILENT) -> Entry:
        return self.add("dataset", dataset, name or dataset.name or "Dataset", progress)

    def add_analysis(
        self,
        run: Run,
        model: Model | None = None,
        name: str = "",
        *,
        dataset_id: int | None = None,
        new_dataset_id: int | None = None,
        model_id: int | None = None,
        parent_id: int | None = None,
        progress: Progress = SILENT,
    ) -> Entry:
        """Save a run, and with it or not at all the model that it yielded, as an entry of its own.

        `model_id` is the stored model that the run used: to predict, or as the parent of a recalibration.
        """
        common = {
            "name": name or run.spec.outcome,
            "dataset_id": dataset_id,
            "new_dataset_id": new_dataset_id,
        }
        with self._adding() as added:
            if model is not None:
                self._write(added, model, progress.quiet(), kind="model", parent_id=model_id, **common)
                model_id = added[-1]
            links = {"model_id": model_id, "parent_id": parent_id}
            self._write(added, run, progress, kind="analysis", run_kind=run.kind, **links, **common)
        return self.entry(added[-1])

    def add_model(self, model: Model, name: str = "", progress: Progress = SILENT) -> Entry:
        return self.add("model", model, name or model.spec.outcome, progress)

    def add_comparisons(
        self,
        comparisons: Sequence[Comparison],
        name: str = "",
        *,
        dataset_id: int | None = None,
        new_dataset_id: int | None = None,
        progress: Progress = SILENT,
    ) -> Entry:
        content, name = Comparisons(tuple(comparisons)), name or "Comparison"
        return self.add(
            "comparisons", content, name, progress, dataset_id=dataset_id, new_dataset_id=new_dataset_id
        )

    def load(self, entry_id: int, holder: type[T], progress: Progress = SILENT) -> T:
        """An entry of an earlier format is migrated in memory, and stays in the file as it is."""
        entry = self.entry(entry_id)
        content = self._loaded.get(entry_id)
        if content is None:
            try:
                content = self._loaded[entry_id] = read_content(self._database, entry, progress)
            finally:
                self.entry(entry_id)  # If it was deleted meanwhile, say that and not "damaged".
        if not isinstance(content, holder):
            raise damaged(entry.name, holder.__name__.lower())
        return content

    def dataset(self, entry_id: int, progress: Progress = SILENT) -> Dataset:
        return self.load(entry_id, Dataset, progress)

    def run(self, entry_id: int, progress: Progress = SILENT) -> Run:
        return self.load(entry_id, Run, progress)

    def model(self, entry_id: int, progress: Progress = SILENT) -> Model:
        return self.load(entry_id, Model, progress)

    def comparisons(self, entry_id: int, progress: Progress = SILENT) -> tuple[Comparison, ...]:
        return self.load(entry_id, Comparisons, progress).items

    def rename(self, entry_id: int, name: str) -> Entry:
        return self._update("UPDATE entries SET name = ? WHERE id = ?", name, entry_id)

    def annotate(self, entry_id: int, note: str) -> Entry:
        return self._update("UPDATE entries SET note = ? WHERE id = ?", note, entry_id)

    def delete(self, *entry_ids: int) -> None:
        """Unlist the entries together, then overwrite their content and shrink the file."""
        with self._housekeeping:
            require_room(self.path)
            self._relist([], entry_ids)
            self._erase(entry_ids)

    def save_as(self, path: Path, progress: Progress = SILENT) -> None:
        """Go on in a copy, and leave the old file as it is. The copy replaces any file at `path`."""
        if os.path.realpath(path) != os.path.realpath(self.path):
            with self._housekeeping:
                self._database.move_to_copy(path.absolute(), progress)

    def close(self) -> None:
        with self._housekeeping:
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _adding(self, outdated: Sequence[int] = ()) -> Iterator[list[int]]:
        added: list[int] = []
        try:
            yield added
            self._relist(added, outdated)
        except Exception:
            with suppress(Refusal):  # Then the next opening erases them.
                self._erase(added)
            raise
        with suppress(Refusal):
            self._erase(outdated)

    def _write(self, added: list[int], content: object, progress: Progress, **row: Any) -> None:
        row.update(name=_storable(row["name"]), created=datetime.now(UTC).isoformat(timespec="seconds"))
        statement = f"INSERT INTO entries ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self._database.writing() as connection:
            entry_id = connection.execute(statement, tuple(row.values())).lastrowid
        assert entry_id is not None
        added.append(entry_id)
        size = content.values.nbytes if isinstance(content, Dataset) else 0
        write_content(self._database, entry_id, row["kind"], content, progress, size)
        self._loaded[entry_id] = content

    def _update(self, statement: str, text: str, entry_id: int) -> Entry:
        with self._changing_list() as connection:
            connection.execute(statement, (_storable(text), entry_id))
        return self.entry(entry_id)

    def _relist(self, shown: Sequence[int], hidden: Sequence[int]) -> None:
        rows = [(entry_id in shown, entry_id) for entry_id in (*shown, *hidden)]
        with self._changing_list() as connection:
            connection.executemany("UPDATE entries SET finished = ? WHERE id = ?", rows)
            if shown:  # From this step on, an earlier version could not read all of the project.
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _changing_list(self) -> Iterator[sqlite3.Connection]:
        with self._listing:
            with self._database.writing() as connection:
                yield connection
                entries = _finished_entries(connection, self.path)
            self._entries = entries

    def _erase(self, entry_ids: Sequence[int]) -> None:
        for entry_id in entry_ids:
            erase_content(self._database, entry_id)
            with self._database.writing() as connection:
                connection.execute("DELETE FROM entries WHERE id = ?", (entry_id,))


def _finished_entries(connection: sqlite3.Connection, path: Path) -> dict[int, Entry]:
    columns = ", ".join(field.name for field in fields(Entry))
    rows = connection.execute(f"SELECT {columns} FROM entries WHERE finished ORDER BY id")
    entries = {row[0]: Entry(*row) for row in rows}
    for entry in entries.values():
        texts = (entry.name, entry.note, entry.created)
        if entry.kind not in CONTENTS or not all(isinstance(text, str) for text in texts):
            raise fault("damaged-file", path)
        unlinked: dict[str, Any] = {link: None for link in LINKS if getattr(entry, link) not in entries}
        entries[entry.id] = replace(entry, **unlinked)
    return entries


def _storable(text: str) -> str:
    """A name taken from a file's name may hold bytes that are no Unicode."""
    return text.encode(errors="replace").decode()
