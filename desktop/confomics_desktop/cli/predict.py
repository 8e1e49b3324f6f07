"""`confomics predict`."""

import argparse

from confomics import PredictSpec
from confomics.workflows.predict import predict
from confomics_desktop.cli.results import (
    RESULT_FILES,
    add_explaining,
    add_model_and_data,
    model_and_data,
    write_results,
)
from confomics_desktop.cli.spec_options import add_spec_options, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_data(parser)
    add_explaining(parser)
    add_spec_options(parser, PredictSpec)


def execute(args: argparse.Namespace) -> None:
    use = spec_from(args, PredictSpec)
    model, dataset = model_and_data(args, RESULT_FILES)
    run = predict(model, dataset, use, args.terminal.progress.part(0.2, 0.9))
    write_results(args, run, behind=(model, [dataset]) if args.explain else None)
