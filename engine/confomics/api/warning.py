"""Findings as Python programs meet them: as warnings, and as notes on a refusal."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from confomics.findings import Finding, Refusal


class ConfomicsWarning(UserWarning):
    """A finding that the window would show as a warning."""


def warn_of(findings: Iterable[Finding], stacklevel: int = 3) -> None:
    for finding in findings:
        if finding.severity != "info":
            warnings.warn(f"{finding} {_options(finding)}".strip(), ConfomicsWarning, stacklevel=stacklevel)


@contextmanager
def naming_options() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if note := _options(refusal.finding):
            refusal.add_note(note)
        raise


def _options(finding: Finding) -> str:
    return f"(Option: {', '.join(finding.settings)})" if finding.settings else ""
