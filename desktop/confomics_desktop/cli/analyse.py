"""`confomics analyse`."""

import argparse
from dataclasses import fields, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

from confomics.analysis.run import run
from confomics.analysis.spec import ALL_FEATURES, CHOICES, AnalysisSpec, Selection
from confomics.analysis.study import named_columns
from confomics.data.load import load_dataset
from confomics.findings import Refusal
from confomics_desktop.cli.data_options import read_options
from confomics_desktop.cli.results import (
    MODEL_FILE,
    RESULT_FILES,
    add_input_and_output,
    prepare_folder,
    write_results,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_and_output(parser)
    parser.add_argument(
        "--new", nargs="+", action="extend", default=[], type=Path, metavar="DATA", help="a second cohort"
    )
    parser.add_argument("--new-samples", action="append", default=[], type=Path, metavar="SHEET")

    # An option that is not given is left to the spec's own default.
    add = parser.add_argument_group("the question", argument_default=argparse.SUPPRESS).add_argument
    add("--outcome", required=True, metavar="COLUMN")
    add("--task", choices=CHOICES["task"])
    add("--patient", metavar="COLUMN", help="without it, each sample is a different patient")
    add("--preselected", action="store_true", help="the features were chosen using the outcome")
    add(
        "--unlabelled",
        action="append",
        metavar="VALUE",
        help="an outcome that means unknown; may be repeated",
    )
    add("--exclude", dest="excluded", action="append", metavar="VALUE", help="an outcome to leave out")
    add("--merge", dest="merged", action="append", type=_pair, metavar="VALUE=CLASS")
    add("--keep-case", action="store_true", help="outcomes that differ only in case are different classes")
    add("--lowest", type=float, metavar="NUMBER", help="leave out samples with a smaller outcome")
    add("--highest", type=float, metavar="NUMBER", help="leave out samples with a larger outcome")
    add("--subset", action="append", type=_pair, metavar="COLUMN=VALUE", help="use only these samples")
    add(
        "--holdout", action="append", type=_pair, metavar="COLUMN=VALUE", help="treat these as the new cohort"
    )
    add(
        "--covariate",
        dest="covariates",
        action="append",
        metavar="COLUMN",
        help="a clinical column as a feature",
    )

    add = parser.add_argument_group("the guarantee", argument_default=argparse.SUPPRESS).add_argument
    add("--confidence", type=_level, metavar="LEVEL", help="0.95 unless given")
    add("--guarantee", choices=CHOICES["guarantee"])
    add("--group", metavar="COLUMN", help="also guarantee within each value of this column")
    add("--batch-control", action="store_true", help="control the wrong answers among single answers")
    add("--weighted", action="store_true", help="weight the calibration towards the new cohort")

    add = parser.add_argument_group("the method", argument_default=argparse.SUPPRESS).add_argument
    add("--method", choices=CHOICES["method"])
    add("--model", dest="learner", choices=CHOICES["learner"])
    add("--features", type=_features, metavar="auto|all|N", help="how many MRMR keeps")
    add("--transform", choices=CHOICES["transform"])
    add("--outcome-scale", choices=CHOICES["outcome_scale"])
    add("--score", choices=CHOICES["score"])
    add("--tune", action="store_true", help="grid search, inside the conformal procedure")
    add("--normalised", action="store_true", help="wider intervals for harder samples")
    add("--calibration-share", type=float, metavar="SHARE", help="0.25 unless given")
    add("--folds", type=int, metavar="N", help="of the evaluation; 10 unless given")
    add("--repeats", type=int, metavar="N", help="of the evaluation, with new splits")
    add("--seed", type=int, metavar="N")


def execute(args: argparse.Namespace) -> None:
    spec = _spec(args)
    if args.new_samples and not args.new:
        raise Refusal("bad-setting", "--new-samples describes a new cohort, and none is given.", "Add --new.")
    prepare_folder(
        args.out, (*RESULT_FILES, MODEL_FILE), [*args.data, *args.samples, *args.new, *args.new_samples]
    )
    progress = args.terminal.progress
    options = read_options(args, named_columns(spec))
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
    analysis = run(dataset, spec, progress.part(0.2, 0.9), new)
    write_results(args, analysis.run, analysis.model)


def _spec(args: argparse.Namespace) -> AnalysisSpec:
    given = {field.name: getattr(args, field.name) for field in fields(AnalysisSpec) if field.name in args}
    for name, value in given.items():
        if name in ("subset", "holdout"):
            given[name] = _selection(name, value)
        elif isinstance(value, list):
            given[name] = tuple(value)
    return AnalysisSpec(**given)


def _selection(option: str, pairs: list[tuple[str, str]]) -> Selection:
    if len({column for column, _ in pairs}) > 1:
        raise Refusal(
            "bad-setting", f"--{option} names several columns.", "Repeat it for values of one column."
        )
    return Selection(pairs[0][0], tuple(value for _, value in pairs))


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” has no = in it")
    return left, right


def _level(text: str) -> float:
    try:
        level = Decimal(text.removesuffix("%"))
        return float(level / 100 if text.endswith("%") else level)
    except InvalidOperation:
        raise argparse.ArgumentTypeError("give a level such as 0.95 or 95%") from None


def _features(text: str) -> int | None:
    if text in ("auto", "all"):
        return None if text == "auto" else ALL_FEATURES
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give auto, all or a positive number")
    return int(text)
