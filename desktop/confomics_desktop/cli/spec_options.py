"""A command's options, made from the fields of its spec. The type of a field says how it is typed."""

import argparse
from collections.abc import Callable
from dataclasses import MISSING, fields
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from confomics import ALL_FEATURES, AUTO, Option, Refusal, Selection, options_of

S = TypeVar("S")

_COUNT_WORDS = {AUTO: None, "all": ALL_FEATURES}
_FURTHER = "further_outcomes"  # They are given by repeating --outcome.


def add_spec_options(parser: argparse.ArgumentParser, spec: type) -> None:
    # An option that is not given is left to the spec's own default.
    groups = {
        advanced: parser.add_argument_group(title, argument_default=argparse.SUPPRESS)
        for advanced, title in ((False, "the question"), (True, "advanced"))
    }
    hints, defaults = get_type_hints(spec), {field.name: field.default for field in fields(spec)}
    for name, option in options_of(spec).items():
        if name == _FURTHER:
            continue
        how = _how_typed(hints[_FURTHER if name == "outcome" else name], option)
        if hints[name] is not bool:
            metavar = "VALUE" if "nargs" in how else option.metavar  # argparse adds its own dots.
            how |= {"metavar": metavar or None, "choices": option.choices}
        groups[option.advanced].add_argument(
            f"--{option.flag or name.replace('_', '-')}",
            dest=name,
            required=defaults[name] is MISSING,
            help=_help(option, defaults[name], repeated=how.get("action") == "append"),
            **how,
        )


def spec_from(args: argparse.Namespace, spec: type[S]) -> S:
    hints, given = get_type_hints(spec), {}
    for name in options_of(spec).keys() & vars(args).keys():
        value = getattr(args, name)
        if Selection in get_args(hints[name]):
            value = _selection(name, value)
        given[name] = tuple(value) if isinstance(value, list) else value
    if outcomes := given.get("outcome"):
        given |= {"outcome": outcomes[0], _FURTHER: outcomes[1:]}
    return spec(**given)


def _how_typed(hint: Any, option: Option) -> dict[str, Any]:
    if hint is bool:
        return {"action": "store_true"}
    if Selection in get_args(hint):
        return {"action": "append", "type": partial(_pair, str)}
    if get_origin(hint) is not tuple:
        return {"type": _reader(next(iter(get_args(hint)), hint), option)}
    item = get_args(hint)[0]
    if get_origin(item) is tuple:
        return {"action": "append", "type": partial(_pair, _reader(get_args(item)[1], option))}
    if "..." in option.metavar:
        return {"action": "extend", "nargs": "+", "type": _reader(item, option)}
    return {"action": "append", "type": _reader(item, option)}


def _reader(kind: type, option: Option) -> Callable[[str], Any]:
    if option.percent:
        return _share
    return _count if kind is int and AUTO in option.metavar else kind


def _help(option: Option, default: Any, repeated: bool) -> str:
    sentences = [option.help]
    if repeated:
        sentences.append("May be repeated.")
    if default and default is not MISSING:
        sentences.append(f"Default: {default}.")
    return " ".join(sentences).replace("%", "%%")


def _selection(name: str, pairs: list[tuple[str, str]]) -> Selection:
    if len({column for column, _ in pairs}) > 1:
        raise Refusal("bad-setting", f"The {name} names several columns.", "Give values of one.", (name,))
    return Selection(pairs[0][0], tuple(value for _, value in pairs))


def _pair(read: Callable[[str], Any], text: str) -> tuple[str, Any]:
    """A number cannot hold an =, so the class before one may: “>=50=0.99”."""
    left, equals, right = text.partition("=") if read is str else text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” has no = in it")
    return left, read(right)


def _share(text: str) -> float:
    try:
        share = Decimal(text.removesuffix("%"))
        return float(share / 100 if text.endswith("%") else share)
    except (InvalidOperation, ValueError):
        raise argparse.ArgumentTypeError("give a share such as 0.95 or 95%") from None


def _count(text: str) -> int | None:
    if text in _COUNT_WORDS:
        return _COUNT_WORDS[text]
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give auto, all or a positive number")
    return int(text)
