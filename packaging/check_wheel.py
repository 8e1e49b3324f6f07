"""A wheel, and the last commit by its git URL, each in an environment of its own outside the clone."""

import os
import tempfile
from pathlib import Path

import study
from environment import ROOT, create, program, run, say
from toolchain import TOOLS

# The engine finds the writer of PDF files through the installed package's metadata.
_FROM_A_NOTEBOOK = "from confomics.api.result import pdf_writer; pdf_writer()"


def check() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(program(TOOLS, "uv"), "build", "--quiet", "--wheel", "--out-dir", folder, ROOT)
        for source in (next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"):
            _install_and_use(source)


def _install_and_use(source: Path | str) -> None:
    say(f"Installing {source}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = folder / "environment"
        create(environment)
        # Without the pins, as a user would.
        run(program(environment, "python"), "-m", "pip", "install", "--quiet", source, cwd=folder)
        confomics = program(environment, "confomics")
        run(confomics, *study.prepare(folder), cwd=folder)
        study.verify(folder)
        run(program(environment, "python"), "-c", _FROM_A_NOTEBOOK, cwd=folder)
        run(confomics, "--self-test", cwd=folder, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})
