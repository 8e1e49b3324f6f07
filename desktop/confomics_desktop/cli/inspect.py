"""`confomics inspect`: how a file is read."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from confomics import Role, counted, listing
from confomics_desktop.cli.data_options import add_data_options, read_options

if TYPE_CHECKING:
    from confomics import Inspection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="a matrix or a sheet; several matrices are appended",
    )
    add("--samples", metavar="SHEET", type=Path, action="append", default=[], help="a sheet to attach")
    add("--as", dest="role", choices=get_args(Role), help="what FILE is (guessed unless given)")
    add("--json", action="store_true", help="print JSON")
    add_data_options(parser)


def execute(args: argparse.Namespace) -> None:
    from confomics import inspect

    found = inspect(args.files, args.samples, read_options(args), args.role, args.terminal.progress)
    args.terminal.say(json.dumps(asdict(found), indent=2) if args.json else "\n".join(_lines(found)))


def _lines(found: "Inspection") -> Iterator[str]:
    yield f"A {found.kind}: {counted(found.samples, 'sample')} x {counted(found.features, 'feature')}"
    if found.first_sample is not None:
        yield f"First sample: {found.first_sample}"
    if found.first_feature is not None:
        yield f"First feature: {found.first_feature}"
    if found.kind == "matrix":
        yield f"Missing values: {found.missing:,}"
        yield f"Sum of the values: {found.sum:,.3f}"
    yield f"Annotations: {listing(found.annotations, 40) or 'none'}"
    for name, classes in found.classes.items():
        if len(classes) > 1:
            yield f"  {name}: " + ", ".join(f"{value} ({count:,})" for value, count in classes.items())
    for finding in found.findings:
        yield f"{finding.severity.capitalize()}: {finding}"
