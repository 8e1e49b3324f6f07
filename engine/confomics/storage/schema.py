"""The words in which a stored type is declared, apart from its class in memory.

A schema turns a value into a document (JSON's types, and arrays) and back, and checks it on the way back.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")
Axis = str | int | EllipsisType
Sizes = dict[str, int]  # The length of each named axis, as found so far within one record.


class Mismatch(ValueError):
    """A document that its schema does not allow."""


class Unknown(Mismatch):
    """A field, type or choice that this version has not heard of."""


class Schema(ABC):
    """`str` gives the declaration, as the format's snapshot holds it."""

    def dump(self, value: Any) -> Any:
        return value.item() if isinstance(value, np.generic) else value

    @abstractmethod
    def load(self, stored: Any, sizes: Sizes) -> Any: ...

    def parts(self) -> Iterable["Schema"]:
        return ()

    def _require(self, holds: bool, stored: Any) -> None:
        if not holds:
            raise Mismatch(f"expected {self}, found {stored!r:.80}")

    def _measure(self, axis: str | int, length: int, sizes: Sizes) -> None:
        expected = axis if isinstance(axis, int) else sizes.setdefault(axis, length) if axis else length
        self._require(length == expected, f"a length of {length} in place of {expected}")


@dataclass(frozen=True)
class Scalar(Schema):
    name: str
    types: tuple[type, ...]

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(type(stored) in self.types, stored)
        return stored

    def __str__(self) -> str:
        return self.name


TEXT = Scalar("text", (str,))
WHOLE = Scalar("whole", (int,))
NUMBER = Scalar("number", (float, int))
FLAG = Scalar("flag", (bool,))


class Choice(Schema):
    def __init__(self, *texts: str) -> None:
        self.texts = texts

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, str), stored)
        if stored not in self.texts:
            raise Unknown(f"expected {self}, found {stored!r:.80}")
        return stored

    def __str__(self) -> str:
        return " | ".join(f"'{text}'" for text in self.texts)


@dataclass(frozen=True)
class Keyed(Schema):
    """An object without state, stored as its key in a table."""

    table: Mapping[str, Any]

    def dump(self, value: Any) -> Any:
        return value.key

    def load(self, stored: Any, sizes: Sizes) -> Any:
        return self.table[Choice(*self.table).load(stored, sizes)]

    def __str__(self) -> str:
        return str(Choice(*self.table))


class Array(Schema):
    """An axis is a fixed length, or a name: within one record, axes of the same name are equally long.

    A last axis of `...` may be absent, as for outputs that only some kinds of outcome have by class.
    """

    def __init__(self, dtype: type, *axes: Axis) -> None:
        self.dtype, self.axes = dtype, axes

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, np.ndarray), stored)
        axes = [axis for axis in self.axes if not isinstance(axis, EllipsisType)]
        suits = np.issubdtype(stored.dtype, self.dtype) and len(axes) <= stored.ndim <= len(self.axes)
        self._require(suits, (stored.dtype, stored.shape))
        for axis, length in zip(axes, stored.shape, strict=False):
            self._measure(axis, length, sizes)
        return stored

    def __str__(self) -> str:
        axes = ("..." if axis is ... else str(axis) for axis in self.axes)
        return f"{self.dtype.__name__}[{', '.join(axes)}]"


def floats(*axes: Axis) -> Array:
    return Array(np.floating, *axes)


def ints(*axes: Axis) -> Array:
    return Array(np.integer, *axes)


def bools(*axes: Axis) -> Array:
    return Array(np.bool_, *axes)


def matrix(rows: str, columns: str) -> Array:
    return Array(np.float32, rows, columns)


@dataclass(frozen=True)
class Many(Schema):
    """A tuple in memory, and a list in the document."""

    item: Schema
    axis: str | int = ""

    def dump(self, value: Any) -> Any:
        return list(value) if self._all_text(value) else [self.item.dump(item) for item in value]

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, list), stored)
        self._measure(self.axis, len(stored), sizes)
        return tuple(stored if self._all_text(stored) else (self.item.load(item, sizes) for item in stored))

    def _all_text(self, items: Iterable[Any]) -> bool:
        """A million names are too many to take one by one."""
        return self.item is TEXT and set(map(type, items)) <= {str}

    def parts(self) -> Iterable[Schema]:
        return (self.item,)

    def __str__(self) -> str:
        return f"list[{self.axis}] of {self.item}"


TEXTS = Many(TEXT)


class Row(Schema):
    """A short tuple whose items differ in type."""

    def __init__(self, *items: Schema) -> None:
        self.items = items

    def dump(self, value: Any) -> Any:
        return [schema.dump(item) for schema, item in zip(self.items, value, strict=True)]

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, list) and len(stored) == len(self.items), stored)
        return tuple(schema.load(item, sizes) for schema, item in zip(self.items, stored, strict=True))

    def parts(self) -> Iterable[Schema]:
        return self.items

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.items))})"


@dataclass(frozen=True)
class ByName(Schema):
    item: Schema

    def dump(self, value: Any) -> Any:
        return {name: self.item.dump(item) for name, item in value.items()}

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, dict), stored)
        return {name: self.item.load(item, sizes) for name, item in stored.items()}

    def parts(self) -> Iterable[Schema]:
        return (self.item,)

    def __str__(self) -> str:
        return f"by name: {self.item}"


@dataclass(frozen=True)
class Maybe(Schema):
    item: Schema

    def dump(self, value: Any) -> Any:
        return None if value is None else self.item.dump(value)

    def load(self, stored: Any, sizes: Sizes) -> Any:
        return None if stored is None else self.item.load(stored, sizes)

    def parts(self) -> Iterable[Schema]:
        return (self.item,)

    def __str__(self) -> str:
        return f"null or {self.item}"


@dataclass(frozen=True)
class Added(Schema):
    """A field that earlier documents lack, with what it means for them. The class's default may move on."""

    item: Schema
    default: Any = None  # As a document holds it.

    def dump(self, value: Any) -> Any:
        return self.item.dump(value)

    def load(self, stored: Any, sizes: Sizes) -> Any:
        return self.item.load(stored, sizes)

    def parts(self) -> Iterable[Schema]:
        return (self.item,)

    def __str__(self) -> str:
        return f"{self.item} = {self.default!r}"


class Record(Schema, Generic[T]):
    """A dataclass under its stored name. Each keyword is a stored field."""

    def __init__(self, name: str, holder: type[T], /, **fields: Schema) -> None:
        self.name, self.holder, self.fields = name, holder, fields
        self.attributes = {key: key for key in fields}
        self.unsaved: tuple[str, ...] = ()

    def add(self, **fields: Added) -> None:
        """For a feature that declares its own fields, in its own file."""
        self.fields |= fields
        self.attributes |= {key: key for key in fields}

    def in_memory(self, **attributes: str) -> "Record[T]":
        """Name the attributes that differ from their stored fields, so that a renaming changes no file."""
        self.attributes |= attributes
        return self

    def without(self, *attributes: str) -> "Record[T]":
        """Name the attributes that are left out on purpose, and come back as their defaults."""
        self.unsaved += attributes
        return self

    def dump(self, value: Any) -> Any:
        self._require(type(value) is self.holder, type(value))
        return {key: schema.dump(getattr(value, self.attributes[key])) for key, schema in self.fields.items()}

    def load(self, stored: Any, sizes: Sizes) -> T:
        self._require(isinstance(stored, dict), stored)
        stored = {key: one.default for key, one in self.fields.items() if isinstance(one, Added)} | stored
        if missing := self.fields.keys() - stored.keys():
            raise Mismatch(f"{self}: missing fields {sorted(missing)}")
        if unknown := stored.keys() - self.fields.keys():
            raise Unknown(f"{self}: unknown fields {sorted(unknown)}")
        own_sizes: Sizes = {}
        values = {}
        for key, schema in self.fields.items():
            try:
                values[self.attributes[key]] = schema.load(stored[key], own_sizes)
            except Mismatch as mismatch:
                raise type(mismatch)(f"{self}.{key}: {mismatch}") from None
        return self.holder(**values)

    def parts(self) -> Iterable[Schema]:
        return self.fields.values()

    def __str__(self) -> str:
        return self.name


class OneOf(Schema):
    """The document's `type` holds the stored name of the record."""

    def __init__(self, *records: Record[Any]) -> None:
        self.records = {record.name: record for record in records}

    def admit(self, record: Record[Any]) -> None:
        """For a record that is declared later: in a feature's own file, or since it holds one of these."""
        self.records[record.name] = record

    def record_for(self, value: Any) -> Record[Any]:
        found = [record for record in self.records.values() if type(value) is record.holder]
        self._require(bool(found), type(value))
        return found[0]

    def dump(self, value: Any) -> Any:
        record = self.record_for(value)
        return {"type": record.name, **record.dump(value)}

    def load(self, stored: Any, sizes: Sizes) -> Any:
        self._require(isinstance(stored, dict), stored)
        record = self.records[Choice(*self.records).load(stored.get("type"), sizes)]
        fields = {key: item for key, item in stored.items() if key != "type"}
        return record.load(fields, sizes)

    def parts(self) -> Iterable[Schema]:
        return self.records.values()

    def __str__(self) -> str:
        return " | ".join(self.records)
