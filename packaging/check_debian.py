"""The .deb and the portable archive, in a minimal Debian with only their declared dependencies."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import linux
import screen
import study
import upgrade
from environment import once, output, run, say
from study import expect
from system_packages import ensure_programs, is_root
from toolchain import BUILD, emptied, frozen

ROOT = BUILD / "debian"
_HOME = "/home/lab user α"
_NOBODY = 65534


def check() -> None:
    expect(is_root(), "to be root, which debootstrap needs")
    ensure_programs({"debootstrap": "debootstrap"})
    once(ROOT / "ready.stamp", [output("dpkg-deb", "--field", linux.deb(), "Depends")], _bootstrap)
    _install(linux.deb())
    expect(not list(ROOT.glob("usr/bin/python*")), "no Python in the minimal system")
    home = _new_home()
    run(*_as_user("confomics", *study.prepare(home)))
    study.verify(home)
    with screen.virtual_screen():
        _share_screen()
        run(*_as_user("confomics", "--self-test"), timeout=900)
        screen.check_start(_as_user("confomics"), "linux", subprocess.Popen.kill)
        run(*_inside("dpkg", "--purge", "confomics"))
        expect(not (ROOT / "opt" / "confomics").exists(), "a clean removal")
        say("Trying the portable archive")
        run("tar", "-xf", linux.PORTABLE, "-C", home)
        run(*_as_user("Confomics/confomics", "--self-test"), timeout=900)
        if earlier := upgrade.earlier_installer("*.deb"):
            _upgrade_from(earlier)


def _new_home() -> Path:
    home = emptied(ROOT / _HOME.lstrip("/"))
    os.chown(home, _NOBODY, _NOBODY)
    return home


def _upgrade_from(earlier: Path) -> None:
    def confomics(*arguments: str) -> None:
        run(*_as_user("confomics", *arguments))

    say(f"Upgrading from {earlier.name}")
    home = _new_home()
    _install(earlier)
    upgrade.work_before(confomics, home)
    project = upgrade.leave_project(home)
    os.chown(project, _NOBODY, _NOBODY)
    _install(linux.deb())
    installed, built = (
        {file.relative_to(app) for file in app.rglob("*")}
        for app in (ROOT / "opt" / "confomics", frozen("linux"))
    )
    expect(installed == built, "exactly the new files after an upgrade")
    upgrade.work_after(confomics, home)
    with screen.start_quietly(_as_user("confomics", project.name)) as app:
        try:
            screen.wait_for_window("^earlier .*Confomics")
            screen.photograph("linux-upgraded", after_seconds=8)
        finally:
            app.kill()
    run(*_inside("dpkg", "--purge", "confomics"))


def _bootstrap() -> None:
    say("Making a minimal Debian")
    shutil.rmtree(ROOT, ignore_errors=True)
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    run("debootstrap", "--variant=minbase", release, ROOT, stdout=subprocess.DEVNULL)
    (ROOT / "dev" / "shm").chmod(0o1777)  # As on a system that has booted.
    run(*_inside("apt-get", "-qq", "update"))


def _install(deb: Path) -> None:
    say(f"Installing {deb.name}")
    shutil.copyfile(deb, ROOT / "tmp" / "confomics.deb")
    apt = ("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "--no-install-recommends")
    run(
        *_inside(*apt, "-oDpkg::Use-Pty=0", "install", "--reinstall", "/tmp/confomics.deb"),
        stdout=subprocess.DEVNULL,
    )


def _share_screen() -> None:
    """Link the socket of the virtual screen that this check started into the minimal system."""
    socket = Path("/tmp/.X11-unix", os.environ["DISPLAY"].replace(":", "X"))
    os.link(socket, emptied(ROOT / "tmp" / ".X11-unix") / socket.name)


def _inside(*command: str, options: tuple[str, ...] = ()) -> list[str]:
    """Its mounts and processes end with the command."""
    apart = ("--pid", "--kill-child", "--mount-proc", f"--root={ROOT}")
    return ["unshare", *apart, *options, "env", "-i", "PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8", *command]


def _as_user(*command: str) -> list[str]:
    """Without root and without a network."""
    variables = (f"HOME={_HOME}", f"DISPLAY={os.environ.get('DISPLAY', '')}")
    user = ("setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", "--pdeathsig=keep")
    return _inside(*variables, *user, *command, options=("--net", f"--wd={_HOME}"))
