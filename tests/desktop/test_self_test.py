import os
import subprocess
import sys


def self_test_after(preparation, home):
    script = f"{preparation}\nfrom confomics_desktop.cli.main import main\nraise SystemExit(main())"
    return subprocess.run(
        [sys.executable, "-c", script, "--self-test"],
        env=os.environ | {"CONFOMICS_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )


def test_the_self_test_names_a_missing_library_and_passes_its_other_steps(tmp_path):
    done = self_test_after("import sys; sys.modules['python_calamine'] = None", tmp_path)
    verdicts = [line.split()[0] for line in done.stdout.splitlines() if line.startswith(("ok ", "FAILED "))]
    assert verdicts == ["FAILED", "ok", "ok", "ok", "ok"], done.stdout + done.stderr
    assert done.returncode == 1 and "python_calamine" in done.stdout
    assert not list(tmp_path.iterdir())


def test_every_file_of_the_self_test_reads_back(tmp_path):
    from confomics_desktop.self_test import _readers

    _readers(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} >= {".csv", ".gz", ".gct", ".xlsx", ".h5ad"}
