"""`confomics compare`."""

import argparse
from pathlib import Path

from confomics import load_dataset, replacing_together
from confomics.workflows.compare import compare_batches, compare_datasets
from confomics_desktop.cli.data_options import read_options
from confomics_desktop.cli.results import add_input_and_output, prepare_folder

_REPORT = "shift.pdf"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_and_output(parser)
    other = parser.add_mutually_exclusive_group(required=True)
    other.add_argument(
        "--new", nargs="+", default=[], type=Path, metavar="DATA", help="the dataset to compare with"
    )
    other.add_argument("--batch", metavar="COLUMN", help="compare the values of this column with each other")
    parser.add_argument("--new-samples", action="append", default=[], type=Path, metavar="SHEET")
    parser.add_argument("--patient", metavar="COLUMN", help="without it, each sample is a different patient")


def execute(args: argparse.Namespace) -> None:
    from confomics.report import describe_comparisons
    from confomics_desktop.renderers.outputs import start_qt_without_display
    from confomics_desktop.renderers.pdf import write_pdf

    prepare_folder(args.out, [_REPORT], [*args.data, *args.samples, *args.new, *args.new_samples])
    columns = [name for name in (args.batch, args.patient) if name]
    first, second, comparing, writing = args.terminal.progress.steps(
        ("Reading", 3), ("Reading", 3 * bool(args.new)), ("Comparing", 4), ("Writing the report", 1)
    )
    dataset = load_dataset(args.data, args.samples, read_options(args, columns), first)
    if args.batch:
        comparisons = compare_batches(dataset, args.batch, args.patient, comparing)
    else:
        new = load_dataset(args.new, args.new_samples, read_options(args, columns, dataset.features), second)
        comparisons = (compare_datasets(dataset, new, args.patient, comparing),)
    writing.report(0)
    start_qt_without_display()
    with replacing_together(args.out, [_REPORT]) as draft:
        write_pdf(describe_comparisons(comparisons), draft / _REPORT)
    for one in comparisons:
        verdict = "they differ" if one.detected else "no shift found, which is no proof of none"
        args.terminal.say(f"{one.new_name} against {one.reference_name}: p = {one.p_value:.3f}; {verdict}.")
    args.terminal.say(f"Wrote {_REPORT} in {args.out}")
