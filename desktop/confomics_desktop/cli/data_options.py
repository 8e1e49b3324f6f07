"""The command line's overrides for reading files; the import page has the same."""

import argparse
from collections.abc import Sequence
from typing import get_args

from confomics import DECIMALS, SEPARATORS, Combine, FileOptions, Orientation, ReadOptions


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading files (guessed unless given)").add_argument
    add("--orientation", choices=get_args(Orientation))
    add("--header-row", type=_line, metavar="N", help="the line that names the columns; 0 if none does")
    add("--id-column", metavar="COLUMN", help="a heading, #3 for the third column, or none")
    add("--worksheet", metavar="NAME", help="of an Excel workbook, or the layer of an h5ad file")
    add("--separator", choices=SEPARATORS)
    add("--decimal", choices=DECIMALS, help="the decimal mark, in sheets too")
    for option, metavar, meaning in (
        ("--annotation", "NAME", "a column or row that is not a measurement"),
        ("--measurement", "NAME", "a column or row that is one, whatever it is called"),
        ("--missing", "TEXT", "another spelling of a missing value, in sheets too"),
    ):
        add(option, action="append", default=[], metavar=metavar, help=f"{meaning}; may be repeated")
    add("--quantity", metavar="NAME", help="where a sample has several, such as iBAQ; none for a plain table")
    add(
        "--reference-gene",
        dest="references",
        action="append",
        default=[],
        metavar="NAME",
        help="whose mean Ct is subtracted; may be repeated; or none",
    )
    add("--combine", choices=get_args(Combine), help="what further matrices hold more of")
    add("--samples-header-row", type=_line, metavar="N", help="as above, for sample sheets")
    add("--samples-id-column", metavar="COLUMN")
    add("--samples-worksheet", metavar="NAME")
    add("--samples-separator", choices=SEPARATORS)


def read_options(
    args: argparse.Namespace, annotation_columns: Sequence[str] = (), known_features: Sequence[str] = ()
) -> ReadOptions:
    matrix = FileOptions(
        orientation=args.orientation,
        header_row=args.header_row,
        id_column=args.id_column,
        worksheet=args.worksheet,
        separator=SEPARATORS.get(args.separator),
        decimal=DECIMALS.get(args.decimal),
        annotations=tuple(args.annotation),
        measurements=tuple(args.measurement),
        missing=tuple(args.missing),
        quantity=args.quantity,
        references=tuple(args.references),
    )
    sheet = FileOptions(
        header_row=args.samples_header_row,
        id_column=args.samples_id_column,
        worksheet=args.samples_worksheet,
        separator=SEPARATORS.get(args.samples_separator),
        decimal=matrix.decimal,
        missing=matrix.missing,
    )
    return ReadOptions(
        matrix,
        sheet,
        annotation_columns=annotation_columns,
        known_features=known_features,
        combine=args.combine,
    )


def _line(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a line number, or 0 for none")
    return int(text)
