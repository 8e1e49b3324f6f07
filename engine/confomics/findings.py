"""Named messages: what happened, and what to do about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "info"]
_GRAVITY = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True)
class Finding:
    """Both texts are plain text, and may quote the user's own names."""

    code: str
    severity: Severity
    message: str
    remedy: str = ""
    settings: tuple[str, ...] = ()  # The options that the remedy means, for a front end to name in its way.
    subjects: tuple[str, ...] = ()  # The names that such an option would take.

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()


class Refusal(Exception):
    """Input that cannot be used. The window shows it inline; the command line exits with 2."""

    def __init__(self, code: str, message: str, remedy: str, settings: tuple[str, ...] = ()) -> None:
        self.finding = Finding(code, "error", message, remedy, settings)
        super().__init__(str(self.finding))


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: _GRAVITY[finding.severity]))


def listing(names: Sequence[str], most: int = 5) -> str:
    """The first few names, quoted, and how many more there are."""
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(level: float) -> str:
    """A confidence level as people write it: 95%, 97.5%."""
    return f"{level * 100:.6g}%"
