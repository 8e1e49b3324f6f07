"""An option is one field of a dataclass. Its metadata drive the command line, the wizard and the report."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from confomics.findings import Refusal

AUTO = "auto"


@dataclass(frozen=True)
class Option:
    label: str
    help: str
    flag: str = ""  # Without its dashes, where that is not the field's name.
    metavar: str = ""
    choices: Mapping[str, str] | None = None  # Each value with its words.
    limits: tuple[float, float] | None = None
    percent: bool = False  # A share, which people write as a percentage.
    advanced: bool = False  # Most people never need it.


def option(default: Any, label: str, help: str, **more: Any) -> Any:
    return field(default=default, metadata={Option: Option(label, help, **more)})


def required(label: str, help: str, **more: Any) -> Any:
    return option(MISSING, label, help, **more)


def declared_by(settings: Any, name: str) -> Any:
    """The same option, for another spec."""
    (found,) = (one for one in fields(settings) if one.name == name)
    return field(default=found.default, metadata=found.metadata)


def automatic_or(choices: Mapping[str, str]) -> dict[str, str]:
    return {AUTO: "Automatic", **choices}


def options_of(settings: Any) -> dict[str, Option]:
    """Of a dataclass or one of its instances, by the name of the field."""
    return {one.name: one.metadata[Option] for one in fields(settings) if Option in one.metadata}


def check_options(settings: Any) -> None:
    for name, declared in options_of(settings).items():
        value = getattr(settings, name)
        if declared.choices and value not in declared.choices:
            raise bad_value(name, value, f"one of {', '.join(declared.choices)}")
        if declared.limits and value is not None:
            low, high = declared.limits
            for number in [number for _, number in value] if isinstance(value, tuple) else [value]:
                if not low <= number <= high:
                    raise bad_value(name, number, f"a number from {low} to {high}")


def bad_value(name: str, value: object, allowed: str) -> Refusal:
    message = f"The {name.replace('_', ' ')} cannot be {value}."
    return Refusal("bad-setting", message, f"Use {allowed}.", (name,))
