"""Install what users get, and use it. Screenshots go to build/screenshots.

wheel          a wheel and a git URL, each installed outside the clone, run the main job
debian         the .deb and the portable archive, in a minimal Debian with no Python and no network (as root)
windows        the installer under Wine: install, self-test, a study, upgrade, uninstall
windows-tests  the tests on a Windows Python under Wine

If CONFOMICS_EARLIER names a folder of older installers, debian and windows also upgrade from those.
"""

import argparse

import check_debian
import check_wheel
import check_windows
import toolchain
from environment import say
from system_packages import ensure_programs

from build import build  # isort: skip  (A folder of that name would move it.)

CHECKS = {
    "wheel": (None, check_wheel.check),
    "debian": ("linux", check_debian.check),
    "windows": ("windows", check_windows.check_installer),
    "windows-tests": (None, check_windows.check_tests),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checks", nargs="*", help="all of them, if none is named")
    parser.add_argument("--no-build", action="store_true", help="use the installers that are in dist/")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"there is no check called {', '.join(unknown)}")
    toolchain.prepare()
    ensure_programs({"xdotool": "xdotool", "import": "imagemagick", "pdftotext": "poppler-utils"})
    for name in options.checks or CHECKS:
        target, check = CHECKS[name]
        if target and not options.no_build:
            build(target)
        check()
        say(f"Passed: {name}")
