"""What the commands that make a run share: their input options, and writing the output folder."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from confomics import (
    Dataset,
    Model,
    Refusal,
    Run,
    claim,
    findings_at,
    load_dataset,
    load_model,
    model_claim,
    patient_data_path,
    replacing_together,
    require_writable,
    save_model,
    shareable,
)
from confomics_desktop.cli.data_options import add_data_options, read_options

MODEL_FILE = "model.cfm"
RESULT_FILES = ("predictions.csv", "summary.json", "report.pdf", "contributions.csv")
PATIENT_DATA_FILE = patient_data_path(Path(MODEL_FILE)).name
WITH_MODEL = (*RESULT_FILES, MODEL_FILE, PATIENT_DATA_FILE)


def add_input_and_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="a matrix; several are appended")
    parser.add_argument(
        "--samples",
        action="append",
        default=[],
        type=Path,
        metavar="SHEET",
        help="a sample sheet; may be repeated",
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="earlier results there are replaced"
    )
    add_data_options(parser)


def add_explaining(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--explain", action="store_true", help="also write why each sample got its score")


def add_model_and_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    add_input_and_output(parser)


def prepare_folder(folder: Path, outputs: Sequence[str], inputs: Sequence[Path]) -> None:
    """Refuse now what would otherwise fail, or destroy an input, after the work is done."""
    try:
        require_writable(folder)
    except Refusal as refusal:
        why = refusal.finding
        raise Refusal(why.code, why.message, why.remedy, ("out",)) from refusal
    for name in outputs:
        if os.path.realpath(folder / name) in map(os.path.realpath, inputs):
            message = f"The output “{name}” would replace an input file."
            raise Refusal("would-overwrite", message, "Choose another folder.", ("out",))


def model_and_data(args: argparse.Namespace, outputs: Sequence[str]) -> tuple[Model, Dataset]:
    prepare_folder(args.out, outputs, [args.model, *args.data, *args.samples])
    model = load_model(args.model)
    columns = [*model.columns, *filter(None, [vars(args).get("patient")])]
    reading = args.terminal.progress.part(0, 0.2, "Reading")
    return model, load_dataset(args.data, args.samples, read_options(args, columns, model.features), reading)


def write_results(
    args: argparse.Namespace,
    run: Run,
    model: Model | None = None,
    behind: tuple[Model, Sequence[Dataset]] | None = None,
) -> None:
    # Qt is slow to import, and a refused input should not wait for it.
    from confomics.report import Reading, headline
    from confomics_desktop.renderers.outputs import write_outputs

    terminal, names = args.terminal, WITH_MODEL if model else RESULT_FILES
    terminal.progress.part(0.9, 1, "Writing the report").report(0)
    with replacing_together(args.out, names) as draft:
        write_outputs(run, draft, behind=behind, progress=terminal.progress)
        if model:
            save_model(model, draft / MODEL_FILE, patient_data=True)
        written = [name for name in names if (draft / name).exists()]
    level = run.spec.confidence
    for finding in findings_at(run, level):
        # What was found unasked can be overruled, and a guessed match should be checked.
        if finding.severity != "info" or finding.settings or finding.code == "inexact-ids":
            terminal.warn(finding)
    terminal.say(headline(Reading(run)))
    terminal.say(claim(run, run.cohort("new") or run.cohorts[0], level).text)
    terminal.say(f"Wrote {', '.join(written)} in {args.out}")
    if PATIENT_DATA_FILE in written:
        terminal.say(
            f"{PATIENT_DATA_FILE} holds your patients' measurements: hand on {MODEL_FILE} without it."
        )
    if model and (alone := model_claim(shareable(model))) != model_claim(model):
        terminal.say(f"{MODEL_FILE} by itself: {alone.text}")
