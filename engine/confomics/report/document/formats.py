"""How a value is written for people. Screen and PDF both ask here."""

import math
from typing import Literal

Format = Literal["text", "count", "share", "p", "number"]
NO_VALUE = "–"


def show(value: float | str, format: Format, digits: int = 3) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return NO_VALUE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if format == "count":
        return f"{value:,.0f}"
    if format == "share":
        return share(value)
    if format == "p":
        return "< 0.001" if value < 0.0005 else f"{value:.3f}"
    return number(value, digits)


def share(value: float) -> str:
    """One decimal, except that nearly all is never rounded to all, nor a few to none."""
    if math.isnan(value):
        return NO_VALUE
    if 0 < value < 0.0005:
        return "< 0.1%"
    if 0.9995 <= value < 1 - 1e-12:
        return "> 99.9%"
    return f"{value:.0%}" if round(value, 9) in (0, 1) else f"{value:.1%}"


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, or the whole part where that is longer."""
    size = abs(value)
    if size == 0:
        return "0"
    if 1e-3 <= size < 1e7:
        text = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(size)))}f}"
    else:
        text = f"{value:.{digits - 1}e}"
    return text.replace("-", "−")


def p_phrase(value: float) -> str:
    text = show(value, "p")
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def sentences(*parts: str | None) -> str:
    """Those that are there, as one paragraph."""
    return " ".join(filter(None, parts))


def with_interval(value: float, low: float, high: float, format: Format = "share") -> str:
    text = show(value, format)
    return text if math.isnan(low) else f"{text} ({show(low, format)} to {show(high, format)})"
