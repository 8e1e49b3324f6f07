"""Run Confomics from a clone. The first run sets up everything in .venv.

python packaging/launch.py [ARGUMENT]...        the app, or its command line
python packaging/launch.py test [ARGUMENT]...   the tests, with pytest's arguments
python packaging/launch.py benchmark [NAME]...  the benchmarks
"""

import os
import subprocess
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Confomics needs Python 3.11 or later.")

from environment import PINS, PYPROJECT, ROOT, create, once, pip_install, program, say
from system_packages import ensure_libraries

VENV = ROOT / ".venv"


def set_up(*extras: str) -> None:
    def install() -> None:
        say("Installing the pinned packages. This takes a few minutes, once.")
        pip_install(VENV, "--editable", f"{ROOT}[{','.join(extras)}]" if extras else ROOT)

    ensure_libraries()
    create(VENV)
    once(VENV / f"{'-'.join(('app', *extras))}.stamp", [PINS, PYPROJECT], install)


def main(arguments: list[str]) -> int:
    python = program(VENV, "python")
    if arguments[:1] == ["test"]:
        set_up("test")
        workers = [] if arguments[1:] else ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        # Each worker has a core already. Further threads would only wait for each other.
        threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS") if workers else (), "1")
        command = [str(python), "-m", "pytest", *workers, *arguments[1:]]
        return subprocess.call(command, cwd=ROOT, env=os.environ | threads)
    if arguments[:1] == ["benchmark"]:
        set_up("test", "benchmark")
        return subprocess.call([str(python), "-m", "tests.benchmarks", *arguments[1:]], cwd=ROOT)
    set_up()
    return subprocess.call([str(program(VENV, "confomics")), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
