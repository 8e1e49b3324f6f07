"""What the commands that make a run share: their input options, and writing the output folder."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from confomics.analysis.model import Model, load_model, save_model
from confomics.analysis.results import Run
from confomics.data.dataset import Dataset
from confomics.data.load import load_dataset
from confomics.findings import Refusal
from confomics_desktop.cli.data_options import add_data_options, read_options

MODEL_FILE = "model.cfm"
RESULT_FILES = ("predictions.csv", "summary.json", "report.pdf")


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


def prepare_folder(folder: Path, outputs: Sequence[str], inputs: Sequence[Path]) -> None:
    """Refuse now what would otherwise fail, or destroy an input, after the work is done."""
    try:
        replaced = [name for name in outputs if (folder / name).resolve() in map(Path.resolve, inputs)]
        whole = folder.resolve()
        existing = next(path for path in (whole, *whole.parents) if _exists(path))
        with tempfile.TemporaryDirectory(dir=existing) as trial:
            Path(trial, whole.relative_to(existing)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"Nothing can be saved in {folder}: {error.strerror}."
        raise Refusal("cannot-write", message, "Choose another folder.", ("out",)) from error
    if replaced:
        message = f"The output “{replaced[0]}” would replace an input file."
        raise Refusal("would-overwrite", message, "Choose another folder.", ("out",))


def _exists(path: Path) -> bool:
    """`Path.exists` hides a name that is too long on some versions of Python."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True


def model_and_data(args: argparse.Namespace, outputs: Sequence[str]) -> tuple[Model, Dataset]:
    prepare_folder(args.out, outputs, [args.model, *args.data, *args.samples])
    model = load_model(args.model)
    options = read_options(args, model.columns, model.features)
    return model, load_dataset(
        args.data, args.samples, options, args.terminal.progress.part(0, 0.2, "Reading")
    )


def write_results(args: argparse.Namespace, run: Run, model: Model | None = None) -> None:
    # Qt is slow to import, and a refused input should not wait for it.
    from confomics.analysis.claims import claim, findings_at
    from confomics_desktop.renderers.outputs import write_outputs

    folder, terminal = args.out, args.terminal
    terminal.progress.part(0.9, 1, "Writing the report").report(0)
    write_outputs(run, folder)
    if model:
        save_model(model, folder / MODEL_FILE)
    level = run.spec.confidence
    for finding in findings_at(run, level):
        if finding.severity != "info":
            terminal.warn(finding)
    terminal.say(claim(run, run.cohort("new") or run.cohorts[0], level).text)
    terminal.say(f"Wrote {', '.join((*RESULT_FILES, *[MODEL_FILE] * bool(model)))} in {folder}")
