"""How many analyses of one outcome and dataset a project holds. The best of many looks better than it is."""

from dataclasses import dataclass, replace
from typing import TypeVar
from weakref import WeakKeyDictionary

from confomics import Analysis, Entry, Project, Refusal

T = TypeVar("T")


@dataclass(frozen=True)
class _Attempt:
    outcome: str
    data: frozenset[str]  # A file that is imported again, or given another sheet, is the same data.
    model: str  # The same settings give the same id, and are no further try.
    tried: int

    def like(self, other: "_Attempt") -> bool:
        return self.outcome == other.outcome and bool(self.data & other.data)


_read: WeakKeyDictionary[Project, dict[tuple[int, str], _Attempt | None]] = WeakKeyDictionary()


def with_count(project: Project, run: T) -> T:
    """An analysis with `tried` brought up to date. Deleted ones still count, if a later one is left."""
    if not isinstance(run, Analysis):
        return run
    own = _attempt(run)
    stored = (_stored(project, entry) for entry in project.entries() if entry.run_kind == "analysis")
    alike = [attempt for attempt in stored if attempt and attempt.like(own)]
    models = {attempt.model for attempt in alike}
    before = max([len(models), *(attempt.tried for attempt in alike)])
    return replace(run, tried=before + (own.model not in models))


def _attempt(run: Analysis) -> _Attempt:
    origin = run.provenance
    data = frozenset((*origin.data_hashes[:1], *(source.sha256 for source in origin.sources[:1])))
    return _Attempt(run.spec.outcome, data, origin.model_id, run.tried or 1)


def _stored(project: Project, entry: Entry) -> _Attempt | None:
    known, key = _read.setdefault(project, {}), (entry.id, entry.created)
    if key not in known:
        try:
            run = project.run(entry.id)
        except Refusal:  # One damaged entry must not keep the others from opening.
            return None
        known[key] = _attempt(run) if isinstance(run, Analysis) else None
    return known[key]
