"""Wording that the window and the terminal share."""

from confomics import counted

DIFFERENCE = " – "  # In a name, what follows tells the entry from its neighbours.


def qualified(name: str, difference: str) -> str:
    if not difference:
        return name
    return f"{name}, {difference}" if DIFFERENCE in name else f"{name}{DIFFERENCE}{difference}"


def rough_duration(seconds: float) -> str:
    if seconds < 8:
        return "a few seconds"
    if seconds < 55:
        return f"about {max(10, 5 * round(seconds / 5))} seconds"
    if seconds < 90 * 60:
        return f"about {counted(max(1, round(seconds / 60)), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"


def time_left(elapsed: float, share: float) -> str:
    """Nothing while it is too early to tell."""
    return f"{rough_duration(elapsed * (1 / share - 1))} left" if elapsed > 1 and share > 0.02 else ""
