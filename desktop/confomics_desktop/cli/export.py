"""`confomics export`."""

import argparse
from pathlib import Path

from confomics import load_model, model_claim, replacing_together, save_model, shareable
from confomics_desktop.cli.results import MODEL_FILE, prepare_folder

_CARD_FILE = "model-card.pdf"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a folder to hand on")


def execute(args: argparse.Namespace) -> None:
    names, terminal = (MODEL_FILE, _CARD_FILE), args.terminal
    prepare_folder(args.out, names, [args.model])
    alone = shareable(load_model(args.model), terminal.progress.part(0, 0.9, "Leaving the patients out"))

    # Qt is slow to import, and a refused input should not wait for it.
    from confomics.report import describe_model
    from confomics_desktop.renderers.outputs import write_pdf_without_display

    with replacing_together(args.out, names) as draft:
        save_model(alone, draft / MODEL_FILE)
        write_pdf_without_display(describe_model(alone), draft / _CARD_FILE)
    terminal.say(model_claim(alone).text)
    terminal.say(f"Wrote {', '.join(names)} in {args.out}")
