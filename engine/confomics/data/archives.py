"""The tables in a folder, or in a zip or tar archive."""

import lzma
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from confomics.data import limits
from confomics.data.readers.source import open_file
from confomics.data.sample_ids import without_file_ending
from confomics.findings import Refusal
from confomics.progress import SILENT, Progress

MOST_FILES = 50_000

_BLOCK = 2**22
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX|~\$)")
_NO_DATA = re.compile(
    r"(?:^|/)(?:readme|licen[cs]e|manifest|md5sums?|filelist|thumbs|desktop)(?:\.\w+)?$|(?:^|/)annotations\.txt$"
    r"|\.(?:md|pdf|docx?|pptx?|html?|xml|json|ya?ml|log|parcel|summary|md5|png|jpe?g|svg|r|rmd|py|ipynb|sh)$",
    re.IGNORECASE,
)
# Programs that write many files for each sample, of which this one has the values.
_QUANTIFICATIONS = re.compile(r"(?:quant\.sf|abundance\.tsv|ReadsPerGene\.out\.tab|genes\.results)(?:\.gz)?$")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}


@dataclass(frozen=True)
class Contents:
    tables: list[Path]
    skipped: list[str]


def is_container(path: Path) -> bool:
    return path.is_dir() or bool(_archive_kind(path))


@contextmanager
def opened(path: Path, progress: Progress, most: int = MOST_FILES) -> Iterator[Contents]:
    """An archive is unpacked, up to `most` tables, into a private folder that lasts as long as the block."""
    if path.is_dir():
        yield _chosen(path, _in_folder(path))
        return
    with TemporaryDirectory(prefix="confomics-") as folder:
        try:
            files = _unpack(path, Path(folder), most, progress)
        except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise _damaged(path) from error
        except RuntimeError as error:
            raise Refusal(
                "cannot-read",
                f"“{path.name}” has a password, or is packed in a way that Confomics does not know.",
                "Unpack it, and add the folder.",
            ) from error
        except OSError as error:
            raise Refusal(
                "cannot-read",
                f"“{path.name}” could not be unpacked: {error.strerror or error}.",
                "Copy it again, or unpack it and add the folder.",
            ) from error
        yield _chosen(path, files)


@contextmanager
def first_table(path: Path, progress: Progress = SILENT) -> Iterator[Path]:
    """For a preview. An ordinary file is its own first table."""
    if not is_container(path):
        yield path
        return
    with opened(path, progress, most=3) as contents:
        yield max(contents.tables[:20], key=lambda table: table.stat().st_size)  # A sheet is the smaller.


def _archive_kind(path: Path) -> str:
    with open_file(path, SILENT) as file:
        if file.start[257:262] == b"ustar":
            return "tar"
        if file.packed or not file.start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return ""
    try:
        with zipfile.ZipFile(path) as archive:
            is_workbook = _WORKBOOK_PARTS.intersection(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        if path.suffix.lower() == ".zip":
            raise _damaged(path) from error
        return ""
    return (
        "" if is_workbook or path.suffix.lower() in (".npz", ".qza", ".qzv", ".numbers", ".prism") else "zip"
    )


def _damaged(path: Path) -> Refusal:
    return Refusal(
        "damaged-file",
        f"“{path.name}” is an archive that is damaged or cut off.",
        "Download or copy it again.",
    )


def _is_data(name: str) -> bool:
    return not _HIDDEN.search(name) and not _NO_DATA.search(name)


def _in_folder(folder: Path) -> dict[str, Path | None]:
    files: dict[str, Path | None] = {}
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not _HIDDEN.search(name)]
        for path in map(Path(parent).joinpath, names):
            name = path.relative_to(folder).as_posix()
            files[name] = path if _is_data(name) and path.is_file() else None
        if len(files) > MOST_FILES:
            limits.refuse_size(folder.name, "files", MOST_FILES)
    return files


def _chosen(container: Path, files: dict[str, Path | None]) -> Contents:
    tables = {name: path for name, path in sorted(files.items()) if path}
    if quantified := [name for name in tables if _QUANTIFICATIONS.search(name)]:
        depth = min(name.count("/") for name in quantified)
        tables = {
            name: path
            for name, path in tables.items()
            if _QUANTIFICATIONS.search(name)
            or (
                name.count("/") <= max(depth - 1, 0)
                and name.lower().endswith((".csv", ".tsv", ".txt", ".xlsx"))
            )
        }
    if not tables:
        raise Refusal(
            "no-measurements", f"“{container.name}” holds no table.", "Choose the one with the data files."
        )
    skipped = [name for name in sorted(files) if name not in tables and not _HIDDEN.search(name)]
    return Contents(list(tables.values()), skipped)


def _unpack(path: Path, folder: Path, most: int, progress: Progress) -> dict[str, Path | None]:
    """No name from the archive decides where a file goes, and links are never made."""
    files: dict[str, Path | None] = {}
    count = 0
    for name, stream in _members(
        path, min(limits.MOST_UNPACKED_BYTES, shutil.disk_usage(folder).free), progress
    ):
        files[name] = None
        if _is_data(name):
            parts = PurePosixPath(without_file_ending(path.stem), name.lstrip("/")).parts
            files[name] = target = folder.joinpath(str(count), *map(_harmless, parts[-2:]))
            target.parent.mkdir(parents=True)
            with target.open("wb") as copy:
                for block in iter(partial(stream.read, _BLOCK), b""):
                    progress.check()
                    copy.write(block)
            if (count := count + 1) >= most:
                break
    return files


def _harmless(name: str) -> str:
    name = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", name)[-120:].rstrip(". ") or "_"
    return f"_{name}" if re.match(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", name) else name


def _members(path: Path, room: int, progress: Progress) -> Iterator[tuple[str, IO[bytes]]]:
    def check(files: int, size: int) -> None:
        if files >= MOST_FILES:
            limits.refuse_size(path.name, "files", MOST_FILES)
        if size > limits.MOST_UNPACKED_BYTES:
            limits.refuse_size(path.name, "bytes, unpacked", limits.MOST_UNPACKED_BYTES)
        if size > room:
            raise Refusal(
                "cannot-read",
                f"Unpacking “{path.name}” needs {size / 1e9:.1f} GB on the disk, "
                f"and {room / 1e9:.1f} GB is free.",
                "Free some space, or unpack it on another disk and add the folder.",
            )

    if _archive_kind(path) == "zip":
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            check(len(entries), sum(entry.file_size for entry in entries))
            for entry in progress.over(entries):
                with archive.open(entry) as stream:
                    yield entry.filename.replace("\\", "/"), stream
        return
    with open_file(path, progress) as file, tarfile.open(fileobj=file.stream, mode="r|") as tar:
        size = 0
        for count, member in enumerate(tar):
            size += member.size
            check(count, size)
            progress.report(file.share())
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name.replace("\\", "/").removeprefix("./"), content
        for _ in file.blocks():  # A packed file's checksum is only tested at its end.
            pass
