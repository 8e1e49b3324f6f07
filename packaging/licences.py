"""The licence of everything in the frozen app, found from the files that really went in."""

import json
import os
import platform
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

from bundle import is_system_library
from environment import HERE, ROOT, output
from toolchain import emptied

Component = tuple[str, list[Path]]  # Name and version; licence texts.

TEXTS = HERE / "licence_texts"
_QT = ["Qt.txt", "LGPL-3.0.txt", "GPL-3.0.txt", "ICU.txt"]
_WHEELS_WITHOUT_TEXT = {
    "arro3-core": ["Apache-2.0.txt"],
    "arro3-io": ["Apache-2.0.txt"],
    "pyside6_essentials": _QT,
    "shiboken6": _QT,
    "xgboost": ["Apache-2.0.txt"],
    "xgboost-cpu": ["Apache-2.0.txt"],
}


def write_licences(sources: Iterable[str], folder: Path) -> list[Path]:
    bundled = {_key(source) for source in sources}
    emptied(folder)
    for name, texts in (*_own(), *_wheels(bundled), *_conda_packages(bundled), *_debian_packages(bundled)):
        if not texts:
            sys.exit(f"{name} is bundled, but no licence text was found. Add one in {Path(__file__).name}.")
        content = b"\n\n".join(f"==== {text.name} ====\n\n".encode() + text.read_bytes() for text in texts)
        (folder / f"{name}.txt").write_bytes(content)
    return sorted(folder.iterdir())


def _key(path: object) -> str:
    return os.path.normcase(os.path.normpath(str(path)))


def _own() -> Iterator[Component]:
    if own := list(ROOT.glob("LICEN[CS]E*")):
        yield "Confomics", own
    yield "Inter", [ROOT / "resources" / "confomics_resources" / "fonts" / "OFL.txt"]
    yield "HGNC gene table", [ROOT / "engine" / "confomics" / "data" / "genes" / "CREDIT.txt"]
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    texts = [text for folder in folders for text in Path(folder).glob("LICENSE*.txt")]
    yield f"Python-{platform.python_version()}", texts


def _wheels(bundled: set[str]) -> Iterator[Component]:
    for wheel in distributions():
        files = wheel.files or []
        is_bootloader = wheel.name == "pyinstaller"
        if is_bootloader or any(_key(file.locate()) in bundled for file in files):
            texts = [
                Path(file.locate())
                for file in files
                if file.parts[0].endswith(".dist-info") and re.search("(?i)licen|copying|notice", str(file))
            ]
            added = [TEXTS / name for name in _WHEELS_WITHOUT_TEXT.get(wheel.name.lower(), [])]
            # A library written in Rust lists there what it was compiled with, and under which licences.
            parts = [Path(file.locate()) for file in files if file.name.endswith(".cyclonedx.json")]
            yield f"{wheel.name}-{wheel.version}", [*texts, *added, *parts] if texts or added else []


def _conda_packages(bundled: set[str]) -> Iterator[Component]:
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        files = (Path(sys.base_prefix, file) for file in package["files"])
        # Python's licence is found elsewhere, and SQLite is in the public domain.
        if package["name"] not in ("python", "libsqlite") and any(_key(file) in bundled for file in files):
            found = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            texts = [text for text in found if text.is_file() and text.suffix not in (".DOCX", ".RTF")]
            yield f"{package['name']}-{package['version']}", texts


def _debian_packages(bundled: set[str]) -> Iterator[Component]:
    for source in filter(is_system_library, bundled):
        owners = output("dpkg-query", "--search", f"*-linux-gnu/{Path(source).resolve().name}")
        package = owners.partition(":")[0]
        text = Path("/usr/share/doc", package, "copyright")
        cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text.read_text(encoding="utf-8"))
        yield package, [text, *(Path(path) for path in sorted(set(cited)) if Path(path).is_file())]
