"""What a row of the table of layouts says, and what it makes of a file's headings.

A pattern for a heading is a regular expression in which case is ignored and a space stands for any
punctuation, so that `LFQ intensity` also knows R's `LFQ.intensity`. A space with `?` may be absent.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from confomics.data.options import Orientation
from confomics.findings import Refusal, listing

REST = "(.+)"  # The heading of a quantity that fills every column of numbers.

Families = dict[str, dict[int, str]]  # For each quantity, the sample of each of its columns.


@dataclass(frozen=True)
class Quantity:
    """The first group of `heading` names the column's sample; without one, the file does."""

    name: str
    heading: str
    kind: str = ""
    zero_is_missing: bool = False
    unmethylated: str = ""  # The heading of the signal that makes this one a beta value.
    counted: str = ""  # Count the lines whose cell starts like this, and read no number.


@dataclass(frozen=True)
class Aside:
    """Samples or features whose cell in `column`, or else whose name, starts like `cell`."""

    what: str
    axis: Literal["samples", "features"]
    cell: str
    column: str = ""
    only_if_repeated: bool = False


@dataclass(frozen=True)
class Vendor:
    name: str
    signs: tuple[str, ...]  # The header has each of these, and one of the quantities.
    quantities: tuple[Quantity, ...]  # The best first.
    feature: tuple[str, ...] = ()  # Headings of the ids, the best first.
    sample: tuple[str, ...] = ()
    shape: Orientation | Literal["lines"] = "samples-in-columns"
    symbol: str = ""
    describing: str = ""  # Headings of numbers that are no samples, beside `REST`.
    after: str = ""  # The heading after which `REST` begins.
    aside: tuple[Aside, ...] = ()
    footer: tuple[str, ...] = ()  # Rows that describe the columns.
    missing: tuple[str, ...] = ()
    absent_is_zero: bool = False  # A feature that the file does not list.
    # For lines: what a second value of a sample and feature is, and what tells two of one name apart.
    repeats: Literal["same", "replicate", "second run", "added"] = "same"
    sample_parts: str = ""
    feature_parts: str = ""
    kept_of_samples: str = ""  # Columns kept as annotations even where a sample has several values.


@dataclass(frozen=True)
class Reading:
    """One quantity of one layout, in one file."""

    vendor: Vendor
    quantity: Quantity
    columns: dict[int, str]  # The name that each column gives; "" leaves it to the file's name.
    offered: tuple[str, ...]
    others: frozenset[int] = frozenset()  # The columns of the other quantities.
    unmethylated: dict[int, str] = field(default_factory=dict)
    sample: int | None = None  # For lines.
    feature: int | None = None
    two_lines: bool = False  # The header takes two lines.


@cache
def compiled(heading: str) -> re.Pattern[str]:
    loosened = heading.replace(" ?", r"(?:[^\w\n]|_)*").replace(" ", r"(?:[^\w\n]|_)+")
    return re.compile(rf"^#*(?:{loosened})$", re.IGNORECASE | re.MULTILINE)


def exactly(heading: str) -> str:
    return re.escape(heading).replace("\\ ", r"\x20")


def matching(heading: str, headings: Sequence[str]) -> list[int]:
    pattern = compiled(heading)
    return [at for at, name in enumerate(headings) if pattern.match(name)] if heading else []


def columns_of(quantities: Sequence[Quantity], headings: Sequence[str]) -> dict[Quantity, dict[int, str]]:
    """The quantities that are there. `A Total Intensity` is of `A`, not the plain intensity of `A Total`."""
    found = [
        {at: _label(quantity.heading, headings[at]) for at in matching(quantity.heading, headings)}
        for quantity in quantities
    ]
    shortest: dict[int, int] = {}
    for columns in found:
        for at, label in columns.items():
            shortest[at] = min(len(label), shortest.get(at, len(label)))
    present: dict[Quantity, dict[int, str]] = {}
    for quantity, columns in zip(quantities, found, strict=True):
        own = {at: label for at, label in columns.items() if len(label) == shortest[at]}
        if own and not any(own.values()):
            own = {min(own): ""}
        paired = not quantity.unmethylated or _partners(quantity, own, headings)
        if own and paired and all(quantity.name != earlier.name for earlier in present):
            present[quantity] = own
    # Beside the samples' columns, a quantity without a sample's name is their total.
    named = {quantity: columns for quantity, columns in present.items() if any(columns.values())}
    return named or present


def choose(vendor: Vendor, headings: Sequence[str], wanted: str | None, file: str) -> Reading | None:
    present = columns_of(vendor.quantities, headings)
    if not present:
        return None
    offered = tuple(quantity.name for quantity in present)
    chosen = next((it for it in present if wanted is None or it.name.lower() == wanted.lower()), None)
    if chosen is None:
        raise WhichQuantity(f"“{file}” has no quantity called “{wanted}”.", offered)
    partners = _partners(chosen, present[chosen], headings)
    others = frozenset(at for columns in present.values() for at in columns) - set(present[chosen])
    return Reading(vendor, chosen, present[chosen], offered, others - set(partners), partners)


class WhichQuantity(Refusal):
    def __init__(self, problem: str, offered: tuple[str, ...]) -> None:
        remedy = f"Choose the quantity: {listing(offered, 10)}; or “none”, to read every column."
        super().__init__("which-quantity", problem, remedy, ("quantity",))
        self.offered = offered


def _label(heading: str, name: str) -> str:
    found = compiled(heading).match(name)
    return next(filter(None, found.groups()), "") if found else ""


def _partners(quantity: Quantity, columns: dict[int, str], headings: Sequence[str]) -> dict[int, str]:
    partners = {
        at: _label(quantity.unmethylated, headings[at]) for at in matching(quantity.unmethylated, headings)
    }
    return partners if list(partners.values()) == list(columns.values()) else {}
