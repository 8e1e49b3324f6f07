"""Virtual environments with pinned packages. Set-up code needs only the standard library."""

import hashlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PINS = HERE / "pins.txt"
PYPROJECT = ROOT / "pyproject.toml"
SOURCES = ("engine", "desktop", "resources")


def say(message: str) -> None:
    print(f"== {message}", file=sys.stderr, flush=True)


def run(*command: str | Path, **options: Any) -> None:
    """Stop with one line if the command fails. It prints to standard error, which leaves the output clean."""
    words = [str(word) for word in command]
    try:
        subprocess.run(words, check=True, **{"stdout": sys.stderr, **options})
    except (subprocess.SubprocessError, OSError) as error:
        sys.exit(f"Stopped: {error}")


def output(*command: str | Path, **options: Any) -> str:
    return subprocess.check_output([str(word) for word in command], encoding="utf-8", **options)


def once(stamp: Path, inputs: Sequence[Path | str], step: Callable[[], None]) -> None:
    """Do `step` unless it has finished before with the same inputs: texts, or the content of files."""
    parts = [part.read_bytes() if isinstance(part, Path) else part.encode() for part in inputs]
    digest = hashlib.sha256(b"\0".join(parts)).hexdigest()
    if not stamp.is_file() or stamp.read_text() != digest:
        stamp.unlink(missing_ok=True)
        step()
        stamp.write_text(digest)


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def create(environment: Path) -> None:
    def step() -> None:
        from system_packages import install

        if not importlib.util.find_spec("ensurepip"):  # Debian ships it apart from Python.
            install(f"python3.{sys.version_info.minor}-venv")
        say(f"Creating {environment}")
        run(sys.executable, "-m", "venv", "--clear", environment)

    # An environment breaks when it is moved, or when its Python is replaced.
    once(environment / "created.stamp", [str(environment), sys.version], step)


def pip_install(environment: Path, *requirements: str | Path) -> None:
    pip = (program(environment, "python"), "-m", "pip", "--disable-pip-version-check")
    run(*pip, "install", "--quiet", "--prefer-binary", "--constraint", PINS, *requirements)
