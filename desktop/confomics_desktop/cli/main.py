"""Choosing between the window and a command. Each is imported only when chosen, for a quick start."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from confomics import Refusal, __version__
from confomics_desktop.cli.terminal import Terminal

# Each is the file of that name here, with `add_arguments(parser)` and `execute(args)`.
_COMMANDS = {
    "inspect": "show how a file is read",
    "analyse": "fit and evaluate a model, and write its regions and report",
    "predict": "answer new samples with a saved model",
    "recalibrate": "adopt a saved model at a new site",
    "monitor": "answer samples as a sequence, and watch it for a drift",
    "export": "write a model without its patients' data, and its card",
    "compare": "test two datasets, or the batches of one, for a shift",
}
REFUSED, INTERRUPTED = 2, 130


class _ShortUsage(argparse.HelpFormatter):
    """Only what is required, or a mistyped option would be answered by a screen of others."""

    def add_usage(self, usage: str | None, actions: Iterable[argparse.Action], *_: Any, **__: Any) -> None:
        needed = sorted(
            (each for each in actions if each.required), key=lambda each: bool(each.option_strings)
        )
        words = (" ".join([*each.option_strings[:1], str(each.metavar or each.dest)]) for each in needed)
        super().add_usage(f"%(prog)s {' '.join(words)} [options; see --help]", (), ())


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows console may lack a sample's letters.
    try:
        try:
            return _choose(arguments)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:  # Above all a standard output that is full, or a pipe that was closed.
        print(f"confomics: Could not finish writing: {error}.", file=sys.stderr)
        if not error.filename:
            os.dup2(
                os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
            )  # Python flushes once more at exit.
        return REFUSED


def _choose(arguments: list[str]) -> int:
    if arguments and arguments[0] in _COMMANDS:
        return _command(arguments[0], arguments[1:])
    parser = argparse.ArgumentParser(
        prog="confomics",
        usage="%(prog)s [PROJECT] | COMMAND ... | --version | --self-test",
        description="Conformal prediction for omics data. Without a command, the window opens.",
        epilog="commands (each has its own --help):\n"
        + "\n".join(f"  {name:<13}{meaning}" for name, meaning in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("project", nargs="?", type=Path, metavar="PROJECT", help="a project file to open")
    parser.add_argument("--version", action="version", version=f"Confomics {__version__}")
    parser.add_argument("--self-test", action="store_true", help="open the window, run examples, write a PDF")
    args, others = parser.parse_known_args(arguments)
    if args.project and not args.project.exists():
        parser.error(f"“{args.project}” is neither a project file nor one of {', '.join(_COMMANDS)}")
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if args.self_test:
        from confomics_desktop.self_test import self_test

        return self_test()
    from confomics_desktop.app import main as open_window

    return open_window(args.project)


def _collect_seldom() -> None:
    """The libraries' objects live until the end, and looking through them takes a tenth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _command(name: str, arguments: list[str]) -> int:
    _collect_seldom()
    command = import_module(f"confomics_desktop.cli.{name}")
    parser = argparse.ArgumentParser(
        f"confomics {name}", description=f"{_COMMANDS[name].capitalize()}.", formatter_class=_ShortUsage
    )
    command.add_arguments(parser)
    terminal = Terminal(parser)
    try:
        with terminal.working():
            command.execute(parser.parse_args(arguments, argparse.Namespace(terminal=terminal)))
    except Refusal as refusal:
        print(f"confomics: {terminal.worded(refusal.finding)}", file=sys.stderr)
        return REFUSED
    except MemoryError:
        print(
            "confomics: There is not enough free memory. Close other programs, or use less data.",
            file=sys.stderr,
        )
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
