"""Opening a file, packed or not, and giving its text line by line."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from confomics.data import limits
from confomics.findings import Refusal
from confomics.progress import Progress

Line = tuple[int, str]  # Its number in the file, from 1, and its text.

_BLOCK, _START, _SHORT_LINE = 2**18, 1024, 600
_PACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_RECOPY = "Download or copy the file again."


@dataclass
class OpenFile:
    name: str
    stream: IO[bytes]  # Unpacked.
    packed: bool
    share: Callable[[], float]  # How much of the file on disk has been read.
    progress: Progress
    start: bytes  # Its first bytes, unpacked.
    most_lines: int

    def blocks(self) -> Iterator[bytes]:
        total = 0
        while block := self.stream.read(_BLOCK):
            total += len(block)
            if limits.forecast(total, self.share()) > limits.MOST_UNPACKED_BYTES:
                limits.refuse_size(self.name, "bytes, unpacked", limits.MOST_UNPACKED_BYTES)
            self.progress.report(self.share())
            yield block

    def lines(self) -> Iterator[Line]:
        pieces: list[str] = []
        number = length = 0
        for text in self.texts():
            start = 0
            # find() uses memchr, and is several times faster than split() on long lines.
            while (end := text.find("\n", start)) >= 0:
                number += 1
                line, start = text[start:end], end + 1
                if pieces:
                    line, pieces, length = "".join([*pieces, line]), [], 0
                yield number, line
                if len(line) < _SHORT_LINE and (last_end := text.rfind("\n", start)) >= 0:
                    short, start = text[start:last_end].split("\n"), last_end + 1
                    yield from enumerate(short, number + 1)
                    number += len(short)
            pieces.append(text[start:])
            length += len(text) - start
            if length > limits.LONGEST_LINE:
                limits.refuse_size(self.name, "characters in a line", limits.LONGEST_LINE)
            if number > self.most_lines:
                limits.refuse_size(self.name, "lines", self.most_lines)
        if last := "".join(pieces).rstrip("\x1a"):
            yield number + 1, last

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if not self.packed:
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.blocks())
            copy.seek(0)
            yield copy

    def texts(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        decoder = None
        for block in self.blocks():
            # ASCII says nothing about the encoding, so the first block with anything else decides it.
            if decoder is None and (not block.isascii() or b"\0" in block):
                block += self.stream.readline(limits.LONGEST_LINE)
                decoder = codecs.getincrementaldecoder(self._encoding(block))()
            text = decoder.decode(block) if decoder else block.decode("ascii")
            if "\0" in text:
                raise self._not_text()
            yield newlines.decode(text.replace("\ufeff", ""))

    def _encoding(self, block: bytes) -> str:
        from charset_normalizer import from_bytes

        wide = block.count(0) > len(block) / 10  # In UTF-16, every digit and separator has a zero byte.
        whole = block[: len(block) // 2 * 2] if wide else block
        encodings = ["utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
        fitting = from_bytes(whole, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
        if not fitting:
            raise self._not_text()
        # A table has too little language to rank by, and other text is never valid UTF-8 by accident.
        return (
            "utf_8" if any("utf_8" in fit.could_be_from_charset for fit in fitting) else fitting[0].encoding
        )

    def _not_text(self) -> Refusal:
        return Refusal(
            "not-a-table",
            f"“{self.name}” holds binary data: it is damaged, or is not a table that Confomics reads.",
            "Choose a text table (CSV, TSV), an Excel workbook or an h5ad file, or export the data as one.",
        )


@contextmanager
def open_file(path: Path, progress: Progress) -> Iterator[OpenFile]:
    """Whatever goes wrong with the bytes inside the block becomes a refusal."""
    name = path.name
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "was not found"
        raise Refusal("cannot-read", f"“{path}” {problem}.", "Check the name, and choose the file itself.")
    try:
        with path.open("rb") as raw:
            size = max(os.fstat(raw.fileno()).st_size, 1)
            unpack = next(
                (packer for magic, packer in _PACKERS.items() if raw.peek(8).startswith(magic)), None
            )
            stream = unpack(raw) if unpack else raw
            start = stream.peek(_START)[:_START]
            yield OpenFile(
                name, stream, bool(unpack), lambda: raw.tell() / size, progress, start, limits.MOST_LINES
            )
    except EOFError as error:
        raise Refusal("cut-off", f"“{name}” is cut off: its packed data end early.", _RECOPY) from error
    except (gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise Refusal("damaged-file", f"“{name}” is damaged and cannot be unpacked.", _RECOPY) from error
    except UnicodeError as error:
        raise Refusal(
            "damaged-file",
            f"“{name}” is damaged, or mixes text encodings.",
            "Save it again as UTF-8 text, or copy it again.",
        ) from error
    except OSError as error:
        raise Refusal(
            "cannot-read",
            f"“{name}” could not be read: {error.strerror or error}.",
            "Close it in other programs, check that you may open it, or copy it again.",
        ) from error
    except MemoryError as error:
        raise Refusal(
            "out-of-memory", f"Memory ran out while reading “{name}”.", "Close other programs and try again."
        ) from error


def empty(name: str) -> Refusal:
    return Refusal("empty-file", f"“{name}” is empty.", "Choose the file that holds the data.")
