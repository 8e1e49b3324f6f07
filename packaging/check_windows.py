"""The Windows installer and the tests, under Wine."""

import getpass
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import screen
import study
import upgrade
import wine
from environment import HERE, PYPROJECT, ROOT, SOURCES, once, program, run, say
from study import expect
from toolchain import REQUIREMENT_FILES, TOOLS, VERSION, emptied, frozen
from windows import INSTALLER

_USER = wine.PREFIX / "drive_c" / "users" / getpass.getuser()
_APP = _USER / "AppData" / "Local" / "Programs" / "Confomics"
_CLI = _APP / "confomics-cli.exe"
_SHORTCUT = (
    _USER / "AppData" / "Roaming" / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "Confomics.lnk"
)
_KEYS = (
    r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Confomics",
    r"HKCU\Software\Classes\.confomics",
    r"HKCU\Software\Classes\Confomics.Project",
)
_AWKWARD = "Studie α 試験"


def check_installer() -> None:
    with wine.session():
        shutil.rmtree(_APP, ignore_errors=True)  # What the last check left.
        _SHORTCUT.unlink(missing_ok=True)
        for key in _KEYS:
            wine.attempt("reg", "delete", key, "/f")
        _install_by_hand()
        wine.call(_CLI, "--self-test")
        folder = emptied(wine.HOME / _AWKWARD)
        wine.call(_CLI, *study.prepare(folder), folder=folder)
        study.verify(folder)
        screen.check_start(wine.command_line(_APP / "Confomics.exe"), "windows", lambda _: _end_app())
        project = shutil.copyfile(upgrade.PROJECT, _APP / "_internal" / "my α.confomics")
        _double_click(project)
        _reinstall()
        _uninstall()
        expect(_installed_files() == {project.relative_to(_APP)}, "the user's project alone to be left")
        project.unlink()
        wine.call(INSTALLER, "/S")
        wine.call(_APP / "Uninstall.exe", "/S")
        screen.wait_until(lambda: not _APP.exists(), "a silent uninstall to remove the folder")
        if earlier := upgrade.earlier_installer("*-windows-setup.exe"):
            _upgrade_from(earlier)


def _installed_files(folder: Path = _APP) -> set[Path]:
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}


def _registered() -> list[bool]:
    return [_SHORTCUT.exists(), *(wine.attempt("reg", "query", key)[0] == 0 for key in _KEYS)]


def _start(*command: str | Path) -> subprocess.Popen[bytes]:
    return screen.start_quietly(wine.command_line(*command))


def _end_app() -> None:
    wine.attempt("taskkill", "/f", "/im", "Confomics.exe")  # It sees only our own Wine prefix.


def _install_by_hand() -> None:
    say("Installing through the installer's pages")
    installer = _start(INSTALLER)
    screen.wait_for_window("Confomics Setup")
    screen.photograph("windows-setup-1")
    screen.press("Confomics Setup", "Return")
    screen.photograph("windows-setup-2", after_seconds=1)
    screen.wait_until(lambda: all(_registered()), "the shortcut and the registry keys")
    screen.photograph("windows-setup-3")
    screen.press("Confomics Setup", "Return")
    expect(installer.wait(60) == 0, "the installer to succeed")
    screen.wait_for_window("^Confomics$")
    _end_app()
    built = _installed_files(frozen("windows"))
    expect(_installed_files() == built | {Path("Uninstall.exe")}, "exactly the files that were built")


def _double_click(project: Path) -> None:
    say("Opening a project as a double-click does")
    # Unlike Windows, Wine looks for file types only among those of all users.
    wine.call("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
    _start("start", project)
    screen.wait_for_window("^my .*Confomics")
    screen.photograph("windows-project", after_seconds=8)
    before = _installed_files()
    refused = wine.attempt(INSTALLER, "/S")[0] == 2
    expect(refused and _installed_files() == before, "the installer to leave a running app alone")
    _end_app()
    screen.wait_until(lambda: not screen.windows_named("Confomics"), "the window to close")
    project.with_name(f"{project.name}-journal").unlink(missing_ok=True)  # Empty, and left by the kill.


def _upgrade_from(earlier: Path) -> None:
    say(f"Upgrading from {earlier.name}, with a project in the app's folder")
    folder = emptied(wine.HOME / _AWKWARD)
    confomics = partial(wine.call, _CLI, folder=folder)
    wine.call(earlier, "/S")
    upgrade.work_before(confomics, folder)
    project = upgrade.leave_project(_APP)
    wine.call(INSTALLER, "/S")
    kept = {Path("Uninstall.exe"), Path(project.name)}
    expect(_installed_files() == _installed_files(frozen("windows")) | kept, "the new files and the project")
    expect(project.read_bytes() == upgrade.PROJECT.read_bytes(), "the project to be left as it was")
    expect(VERSION in wine.attempt("reg", "query", _KEYS[0], "/v", "DisplayVersion")[1], "the new version")
    upgrade.work_after(confomics, folder)
    _start(_APP / "Confomics.exe", project)
    screen.wait_for_window("^earlier .*Confomics")
    screen.photograph("windows-upgraded", after_seconds=8)
    _end_app()
    screen.wait_until(lambda: not screen.windows_named("Confomics"), "the window to close")


def _reinstall() -> None:
    say("Installing over the same version")
    before, library = _installed_files(), next(_APP.rglob("Qt6Core.dll"))
    library.write_bytes(b"from an earlier version")
    wine.call(INSTALLER, "/S")
    expect(_installed_files() == before and all(_registered()), "the same files and entries after an upgrade")
    expect(library.read_bytes().startswith(b"MZ"), "the old library to be replaced")
    expect(VERSION in wine.attempt(_CLI, "--version")[1], "the upgraded app to start")


def _uninstall() -> None:
    say("Uninstalling through the uninstaller's pages")
    _start(_APP / "Uninstall.exe")
    screen.wait_for_window("Confomics Uninstall")
    screen.photograph("windows-uninstall-1")
    screen.press("Confomics Uninstall", "Return")
    screen.wait_until(lambda: not any(_registered()), "the shortcut and the registry keys to go")
    screen.photograph("windows-uninstall-2")
    screen.press("Confomics Uninstall", "Return")
    screen.wait_until(lambda: not screen.windows_named("Confomics"), "the uninstaller to close")


def check_tests() -> None:
    """On a copy of the sources, with spaces and non-Latin letters in every path."""
    folder, packages = emptied(wine.HOME / _AWKWARD), wine.HOME / "test-packages"
    clone = folder / "clone"
    hidden = shutil.ignore_patterns(".*", "__pycache__", "build", "dist")
    shutil.copytree(ROOT, clone, ignore=hidden)
    with wine.session():
        test_tools = ("-r", PYPROJECT, "--extra=test")
        once(
            packages / "ready.stamp",
            REQUIREMENT_FILES,
            lambda: wine.install_wheels(emptied(packages), *test_tools),
        )
        variables = {
            "PYTHONPATH": ";".join(
                wine.windows_path(path) for path in (*(clone / name for name in SOURCES), packages)
            ),
            "CONFOMICS_DATA": wine.windows_path(study.PUBLIC_DATA),
        }
        say("Running the tests under Wine")
        options = (
            "-q",
            "--tb=short",
            "--numprocesses=2",
            "--dist=loadfile",
            "--basetemp",
            folder / "scratch",
        )
        wine.python("-m", "pytest", *options, folder=clone, **variables)
        say("Saving a project and models under Wine, to be opened on Linux")
        carried = emptied(folder / "carried")
        wine.python(clone / "packaging" / "carry.py", "save", carried, folder=clone, **variables)
    sources = {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in SOURCES)}
    run(program(TOOLS, "python"), HERE / "carry.py", "open", carried, env=os.environ | sources)
