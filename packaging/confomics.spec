# ruff: noqa: F821  (PyInstaller defines Analysis, EXE and the like.)
"""The app as a folder, for every system. In a folder Qt's libraries stay replaceable, as the LGPL asks."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

sys.path.insert(0, SPECPATH)
from bundle import UNUSED_MODULES, is_needed, own_data, own_modules, windows_version
from environment import HERE, ROOT, SOURCES
from licences import write_licences
from toolchain import VERSION

artwork = Path(sys.argv[1])

analysis = Analysis(
    [str(HERE / "frozen_main.py")],
    pathex=[str(ROOT / folder) for folder in SOURCES],
    # What compiled modules import cannot be found by reading the code.
    hiddenimports=[*own_modules(), *collect_submodules("pyreadstat"), "arro3.core", "narwhals.stable.v2"],
    binaries=collect_dynamic_libs("xgboost"),
    datas=collect_data_files("xgboost", includes=["VERSION"]),
    excludes=UNUSED_MODULES,
)
files = [entry for entry in analysis.binaries + analysis.datas if is_needed(*entry)]
sources = [source for _, source, kind in files + analysis.pure if kind != "SYMLINK"]
licences = write_licences(sources, Path(workpath) / "licences")
files += own_data() + [(f"licences/{file.name}", str(file), "DATA") for file in licences]
modules = PYZ(analysis.pure)


def executable(name, console):
    details = {}
    if sys.platform == "win32":
        details = {"icon": str(artwork / "confomics.ico"), "version": windows_version(VERSION)}
    options = [("X utf8", None, "OPTION")]
    return EXE(
        modules, analysis.scripts, options, name=name, console=console, exclude_binaries=True, **details
    )


if sys.platform == "win32":
    executables = [executable("Confomics", console=False), executable("confomics-cli", console=True)]
else:
    executables = [executable("confomics", console=sys.platform == "linux")]
folder = COLLECT(*executables, files, name="Confomics")

if sys.platform == "darwin":
    project_type = {
        "CFBundleTypeName": "Confomics project",
        "CFBundleTypeExtensions": ["confomics"],
        "CFBundleTypeIconFile": "confomics.icns",
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        name="Confomics.app",
        icon=str(artwork / "confomics.icns"),
        version=VERSION,
        info_plist={"CFBundleDocumentTypes": [project_type]},
    )
