"""`confomics analyse`."""

import argparse
from dataclasses import replace
from pathlib import Path

from confomics import AnalysisSpec, Refusal, load_dataset
from confomics.workflows.analyse import analyse
from confomics_desktop.cli.data_options import read_options
from confomics_desktop.cli.ledger import with_count
from confomics_desktop.cli.results import (
    WITH_MODEL,
    add_explaining,
    add_input_and_output,
    prepare_folder,
    write_results,
)
from confomics_desktop.cli.spec_options import add_spec_options, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec_options(parser, AnalysisSpec)
    add_input_and_output(parser)
    parser.add_argument(
        "--new", nargs="+", action="extend", default=[], type=Path, metavar="DATA", help="a second cohort"
    )
    parser.add_argument("--new-samples", action="append", default=[], type=Path, metavar="SHEET")
    add_explaining(parser)


def execute(args: argparse.Namespace) -> None:
    spec = spec_from(args, AnalysisSpec)
    if args.new_samples and not args.new:
        raise Refusal("bad-setting", "--new-samples describes a new cohort, and none is given.", "Add --new.")
    prepare_folder(args.out, WITH_MODEL, [*args.data, *args.samples, *args.new, *args.new_samples])
    progress = args.terminal.progress
    options = read_options(args, spec.columns)
    dataset = load_dataset(args.data, args.samples, options, progress.part(0, 0.15, "Reading"))
    # The new cohort's orientation follows from its feature names, whatever was set for the first.
    matching = replace(
        options, matrix=replace(options.matrix, orientation=None), known_features=dataset.features
    )
    new = (
        load_dataset(args.new, args.new_samples, matching, progress.part(0.15, 0.2, "Reading"))
        if args.new
        else None
    )
    analysis = analyse(dataset, spec, progress.part(0.2, 0.9), new)
    behind = (analysis.model, [dataset, *([new] if new else [])]) if args.explain else None
    write_results(args, with_count(analysis.run), analysis.model, behind)
