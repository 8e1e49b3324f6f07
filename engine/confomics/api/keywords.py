"""Keyword arguments, as people write them in Python, turned into the engine's settings."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from confomics.data.options import DECIMALS, SEPARATORS, FileOptions, ReadOptions
from confomics.findings import Refusal
from confomics.options import AUTO, bad_value, options_of
from confomics.study.spec import ALL_FEATURES, Selection

T = TypeVar("T")

_SHEET = "samples_"
_READING_FLAGS = {"annotation": "annotations", "measurement": "measurements", "reference_gene": "references"}
_WORDS: dict[str, Mapping[str, Any]] = {
    "features": {AUTO: None, "all": ALL_FEATURES},
    "separator": SEPARATORS,
    "decimal": DECIMALS,
}
_SCALARS: dict[type, tuple[Any, str]] = {
    bool: (bool | np.bool_, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str | Real | np.bool_, "one name or value"),
}


def settings_from(keywords: Mapping[str, Any], holder: type[T]) -> tuple[T, ReadOptions]:
    """A keyword is an option of `holder`, or says how to read the matrix or, after `samples_`, the sheet."""
    keywords = {_READING_FLAGS.get(name, name): value for name, value in keywords.items()}
    of_files = _names(FileOptions)
    of_matrix = [name for name in of_files if name not in _names(holder)]
    of_reading = [*of_matrix, *(_SHEET + name for name in of_files), "combine"]
    own = {name: value for name, value in keywords.items() if name not in of_reading}

    def read(kind: type, names: Collection[str], prefix: str = "") -> dict[str, Any]:
        given = {name: keywords[prefix + name] for name in names if prefix + name in keywords}
        return typed_options(given, kind, names)

    matrix = FileOptions(**read(FileOptions, of_matrix))
    sheet = FileOptions(**read(FileOptions, ["decimal", "missing"]) | read(FileOptions, of_files, _SHEET))
    settings = holder(**typed_options(own, holder, [*_names(holder), *of_reading]))
    return settings, ReadOptions(matrix, sheet, **read(ReadOptions, ["combine"]))


def typed_options(keywords: Mapping[str, Any], holder: type, known: Collection[str]) -> dict[str, Any]:
    """By the name of the field. A keyword may also be spelt as on the command line."""
    by_flag = {option.flag.replace("-", "_"): name for name, option in options_of(holder).items()}
    hints, typed = get_type_hints(holder), {}
    for keyword, value in keywords.items():
        name = keyword if keyword in known else by_flag.get(keyword, "")
        if name not in known:
            near = difflib.get_close_matches(keyword, known, 1)
            remedy = f"Did you mean “{near[0]}”?" if near else f"The options are {', '.join(known)}."
            raise Refusal("bad-setting", f"There is no option “{keyword}” here.", remedy)
        typed[name] = _as(hints[name], value, name)
    return typed


def _names(holder: Any) -> list[str]:
    return [one.name for one in fields(holder)]


def _as(hint: Any, value: Any, name: str) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if isinstance(value, str):
        value = _WORDS.get(name, {}).get(value, value)
    if hint is Any:  # The estimator.
        if value is not None and (isinstance(value, type) or not hasattr(value, "get_params")):
            raise bad_value(name, f"{value!r:.60}", "a scikit-learn estimator, such as Ridge()")
        return value
    if value is None and NoneType in parts:
        return None
    if origin in (Union, UnionType):
        *others, last = (part for part in parts if part is not NoneType)
        for part in others:
            try:
                return _as(part, value, name)
            except Refusal:
                continue
        return _as(last, value, name)
    if origin is Literal:
        if not isinstance(value, str) or value not in parts:
            raise bad_value(name, repr(value), f"one of {', '.join(parts)}")
        return value
    if hint is Selection:
        if not isinstance(value, Mapping) or len(value) != 1:
            raise bad_value(name, repr(value), "one column with its values, such as {'site': ['A', 'B']}")
        return Selection(*_as(tuple[str, tuple[str, ...]], next(iter(value.items())), name))
    if origin is tuple:
        return _as_tuple(parts, value, name)
    accepted, words = _SCALARS[hint]
    if not isinstance(value, accepted) or (isinstance(value, bool) and hint in (int, float)):
        raise bad_value(name, f"{value!r:.60}", words)
    return hint(value)


def _as_tuple(parts: tuple[Any, ...], value: Any, name: str) -> tuple[Any, ...]:
    if hasattr(value, "items") and get_origin(parts[0]) is tuple:
        value = value.items()
    items = [] if value is None else [value] if np.isscalar(value) or not np.iterable(value) else list(value)
    if parts[-1] is ...:
        return tuple(_as(parts[0], item, name) for item in items)
    if len(items) != len(parts):
        raise bad_value(name, repr(value), "a dictionary")
    return tuple(_as(part, item, name) for part, item in zip(parts, items, strict=True))
