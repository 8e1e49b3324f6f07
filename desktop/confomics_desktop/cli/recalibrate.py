"""`confomics recalibrate`."""

import argparse
from pathlib import Path

from confomics.analysis.recalibrate import recalibrate
from confomics_desktop.cli.results import (
    MODEL_FILE,
    RESULT_FILES,
    add_input_and_output,
    model_and_data,
    write_results,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_input_and_output(parser)


def execute(args: argparse.Namespace) -> None:
    model, dataset = model_and_data(args, (*RESULT_FILES, MODEL_FILE))
    analysis = recalibrate(model, dataset, args.terminal.progress.part(0.2, 0.9))
    write_results(args, analysis.run, analysis.model)
