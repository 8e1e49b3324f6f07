"""A stored value as a zip of one JSON document and plain arrays. Reading one executes nothing."""

import hashlib
import json
import struct
import zipfile
import zlib
from functools import cache
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from confomics.findings import Refusal
from confomics.storage import format_1
from confomics.storage.schema import Mismatch, OneOf, Unknown

FORMAT_VERSION = 2
_MIGRATIONS = {1: format_1.upgraded}  # Each takes a document to the next format.
_DOCUMENT, _CHECKSUM = "content.json", "checksum.txt"
_OF_THE_ZIP = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError)
_OF_THE_CONTENT = (
    ArithmeticError,
    AttributeError,
    LookupError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


def write_archive(schema: OneOf, value: object, file: IO[bytes]) -> None:
    record = schema.record_for(value)
    content = record.dump(value)
    record.load(content, {})  # Better to fail now than to save what will not open.
    names: dict[int, str] = {}
    with zipfile.ZipFile(file, "w") as archive:

        def store(array: Any) -> Any:
            if id(array) not in names:  # A fit that two parts share is stored once.
                name = names[id(array)] = f"{len(names)}.npy"
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
            return {"$array": names[id(array)]}

        document = {"holds": record.name, "format": FORMAT_VERSION, "content": content}
        text = json.dumps(document, default=store)
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text, zipfile.ZIP_DEFLATED, compresslevel=1)
        archive.writestr(zipfile.ZipInfo(_CHECKSUM), _checksum(archive))


def read_archive(schema: OneOf, file: IO[bytes], name: str, noun: str) -> Any:
    """Messages call the file `name`, and what it should hold `noun`."""
    try:
        document = _read_document(file, name)
        saved_as = document["format"]
        for version in range(saved_as, FORMAT_VERSION):
            document = _MIGRATIONS[version](document)
        try:
            return schema.records[document["holds"]].load(document["content"], {})
        except Unknown as error:
            # The checksum held, so a later version of this format has added something.
            raise (_newer(name) if saved_as == FORMAT_VERSION else damaged(name, noun)) from error
    except (*_OF_THE_ZIP, *_OF_THE_CONTENT) as error:
        raise damaged(name, noun) from error


def damaged(name: str, noun: str) -> Refusal:
    return Refusal(
        "damaged-file",
        f"“{name}” is damaged, or is not a Confomics {noun}.",
        "Choose the right file, or copy it again from where it was saved.",
    )


def _newer(name: str) -> Refusal:
    message = f"“{name}” was saved by a newer version of Confomics."
    return Refusal("newer-format", message, "Install the newest version to open it.")


def _read_document(file: IO[bytes], name: str) -> dict[str, Any]:
    with zipfile.ZipFile(file) as archive:

        def fetch(item: dict[str, Any]) -> Any:
            return array_in(item["$array"]) if isinstance(item.get("$array"), str) else item

        @cache
        def array_in(member_name: str) -> Any:
            with archive.open(member_name) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # The zip checks a member only when it is read to its end.
                    raise Mismatch("an array is shorter than its file")
                return array

        document: dict[str, Any] = json.loads(archive.read(_DOCUMENT), object_hook=fetch)
        if document["format"] > FORMAT_VERSION:
            raise _newer(name)
        if document["format"] > 1 and archive.read(_CHECKSUM).decode() != _checksum(archive):
            raise Mismatch("a part has been exchanged")
    return document


def _checksum(archive: zipfile.ZipFile) -> str:
    """The zip guards each member. This ties them together, so that none can be exchanged unnoticed."""
    members = sorted(f"{one.filename} {one.CRC}\n" for one in archive.filelist if one.filename != _CHECKSUM)
    return hashlib.sha256("".join(members).encode()).hexdigest()
