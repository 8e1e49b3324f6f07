"""The files to read, with folders and archives opened, and a checksum of each."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from confomics.data import archives
from confomics.data.dataset import Source
from confomics.data.options import FileOptions, ReadOptions, Role
from confomics.data.preview import guess_roles
from confomics.findings import Finding, Refusal, counted, listing
from confomics.progress import Progress


@dataclass(frozen=True)
class Input:
    path: Path
    options: FileOptions


@dataclass
class Inputs:
    matrices: list[Input] = field(default_factory=list)
    sheets: list[Input] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    sources: tuple[Source, ...] = ()  # Known once the block of `gathered` has ended.

    def add(self, role: Role, path: Path, options: FileOptions) -> None:
        (self.matrices if role == "matrix" else self.sheets).append(Input(path, options))


@contextmanager
def gathered(
    matrices: Sequence[Path], sheets: Sequence[Path], options: ReadOptions, progress: Progress
) -> Iterator[Inputs]:
    """The checksums are computed while the block reads the files."""
    inputs, abandoned = Inputs(), Event()
    given: dict[Role, Sequence[Path]] = {"matrix": matrices, "sheet": sheets}
    with ExitStack() as stack:
        for role, paths in given.items():
            for path in paths:
                if archives.is_container(path):
                    step = progress.part(0, 0.03, f"Opening {path.name}")
                    _add_contents(
                        inputs, role, path, stack.enter_context(archives.opened(path, step)), options, step
                    )
                else:
                    inputs.add(role, path, options.of(role, path))
        hasher = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(abandoned.set)
        files = dict.fromkeys(file.path for file in (*inputs.matrices, *inputs.sheets))
        digests = {path: hasher.submit(_sha256, path, abandoned) for path in files}
        yield inputs
        sources = {path: Source(path.name, digest.result()) for path, digest in digests.items()}
    _refuse_copies([sources[file.path] for file in inputs.matrices])
    inputs.sources = tuple(sources.values())


def _add_contents(
    inputs: Inputs,
    role: Role,
    path: Path,
    contents: archives.Contents,
    options: ReadOptions,
    progress: Progress,
) -> None:
    tables, own = contents.tables, options.of(role, path)
    roles = [role] * len(tables)
    if role == "matrix" and len(tables) > 1:
        roles = guess_roles(tables, own, progress.quiet())
        if "matrix" not in roles:  # Short files of one sample each look like sheets.
            usual = Counter(table.suffix for table in tables).most_common(1)[0][0]
            roles = ["matrix" if table.suffix == usual else "sheet" for table in tables]
    for table, guessed in zip(tables, roles, strict=True):
        inputs.add(guessed, table, own if guessed == role else options.sheet)
    message = f"“{path.name}” holds {counted(len(tables), 'table')}."
    if found := [table.name for table, guessed in zip(tables, roles, strict=True) if guessed != role]:
        message += f" Read as sheets: {listing(found)}."
    if contents.skipped:
        message += f" Not read: {listing(contents.skipped)}."
    inputs.findings.append(Finding("unpacked", "info", message))


def _sha256(path: Path, abandoned: Event) -> str:
    digest = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while not abandoned.is_set() and (block := file.read(2**23)):
                digest.update(block)
    except OSError as error:
        raise Refusal(
            "cannot-read", f"“{path.name}” could not be read to its end.", "Copy it again."
        ) from error
    return digest.hexdigest()


def _refuse_copies(sources: Sequence[Source]) -> None:
    seen: dict[str, str] = {}
    for source in sources:
        if source.sha256 in seen:
            raise Refusal(
                "same-file-twice",
                f"“{seen[source.sha256]}” and “{source.name}” have the same content, so its "
                "samples would count twice.",
                "Remove one of them.",
            )
        seen[source.sha256] = source.name
