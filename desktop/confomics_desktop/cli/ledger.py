"""How many analyses of one outcome and matrix this user has run. A command has no project to count in."""

import hashlib
from dataclasses import replace

from confomics import Analysis


def with_count(run: Analysis) -> Analysis:
    """Each leaves an empty file named by hashes, so a repeat counts once and no command waits for another."""
    from confomics_desktop.locations import app_folder  # A refused input need not wait for Qt.

    origin = run.provenance
    question = hashlib.sha256(repr((origin.sources[0].sha256, run.spec.outcome)).encode()).hexdigest()[:24]
    folder = app_folder() / "analyses" / question
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{origin.model_id}.run").touch()
        return replace(run, tried=len(list(folder.glob("*.run"))))
    except OSError:  # The report then says that the count is unknown.
        return run
