"""`confomics recalibrate`."""

import argparse

from confomics.workflows.adopt import AdoptSpec, adopt
from confomics_desktop.cli.results import WITH_MODEL, add_model_and_data, model_and_data, write_results
from confomics_desktop.cli.spec_options import add_spec_options, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_data(parser)
    add_spec_options(parser, AdoptSpec)


def execute(args: argparse.Namespace) -> None:
    use = spec_from(args, AdoptSpec)
    model, dataset = model_and_data(args, WITH_MODEL)
    adopted = adopt(model, dataset, use, args.terminal.progress.part(0.2, 0.9))
    write_results(args, adopted.run, adopted.model)
