"""`confomics predict`."""

import argparse
from pathlib import Path

from confomics.analysis.predict import predict
from confomics_desktop.cli.results import RESULT_FILES, add_input_and_output, model_and_data, write_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_input_and_output(parser)
    parser.add_argument(
        "--weighted", action="store_true", help="weight the calibration towards these samples"
    )


def execute(args: argparse.Namespace) -> None:
    model, dataset = model_and_data(args, RESULT_FILES)
    write_results(args, predict(model, dataset, args.terminal.progress.part(0.2, 0.9), args.weighted))
