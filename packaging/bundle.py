"""What goes into the frozen app, and what is left out."""

import re
import sys
from pathlib import PurePath
from typing import Any

from environment import ROOT, SOURCES
from system_packages import RARER_LIBRARIES

UNUSED_MODULES = [
    *("PIL", "PyInstaller", "pip", "pkg_resources", "setuptools", "_distutils_hack"),
    *("curses", "readline", "tkinter", "pydoc_data"),
    *("PySide6.QtNetwork", "PySide6.QtUiTools", "pyqtgraph.examples", "pyqtgraph.opengl"),
]
_QT_LIBRARIES = {"Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "Svg", "Test", "Widgets", "XcbQpa"}
_QT_PLUGINS = re.compile(
    r"q(cocoa|offscreen|windows|xcb|macstyle|modernwindowsstyle|xdgdesktopportal|gif|ico|jpeg|svg|svgicon)\."
    r"|(compose|ibus)platforminputcontextplugin"
)
_LINUX_LIBRARIES = (*RARER_LIBRARIES, "libbz2", "libcrypto", "libexpat", "libffi", "libsqlite3", "libssl")
# Windows 10 has its own C runtime and ICU; the app draws without OpenGL.
_UNUSED_ON_WINDOWS = re.compile(r"api-ms-win-.*|ucrtbase\.dll|icu.*\.dll|opengl32sw\.dll")


def own_modules() -> list[str]:
    """All of them, since some are imported by name."""
    return sorted(
        ".".join(file.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__")
        for folder in SOURCES
        for file in (ROOT / folder).rglob("*.py")
    )


def own_data() -> list[tuple[str, str, str]]:
    """Fonts, icons, help and the gene table, as entries for PyInstaller."""
    return [
        (str(file.relative_to(ROOT / folder)), str(file), "DATA")
        for folder in SOURCES
        for file in sorted((ROOT / folder).rglob("*"))
        if file.is_file() and file.suffix not in (".py", ".pyc", ".pyi", ".typed")
    ]


def is_needed(destination: str, source: str, _kind: str) -> bool:
    path = PurePath(destination)
    if "PySide6" in path.parts and "plugins" in path.parts:
        return bool(_QT_PLUGINS.search(path.name))
    if "PySide6" in path.parts and "translations" in path.parts:
        return False
    if library := re.fullmatch(r"(?:lib)?Qt6(\w+)\.(?:so|dll).*", path.name):
        return library[1] in _QT_LIBRARIES
    if sys.platform == "linux" and is_system_library(source):
        return path.name.startswith((*_LINUX_LIBRARIES, "libpython"))
    return not _UNUSED_ON_WINDOWS.fullmatch(path.name.lower())


def is_system_library(source: str) -> bool:
    return bool(re.fullmatch(r"(/usr)?/lib(64|/\w+-linux-gnu)?/[^/]+", source))


def windows_version(version: str) -> Any:
    from PyInstaller.utils.win32 import versioninfo as info  # type: ignore

    numbers = (*map(int, version.split(".")), 0)
    texts = {
        "FileDescription": "Confomics",
        "ProductName": "Confomics",
        "FileVersion": version,
        "ProductVersion": version,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*item) for item in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])
