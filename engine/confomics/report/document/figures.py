"""A figure as data: axes, and layers of marks. All its text is plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from confomics.arrays import Array, Floats, Ints
from confomics.report.document.formats import Format

# A colour by its meaning, or by its place in the series colours.
Ink = Literal["text", "muted", "accent", "single", "uncertain", "none", "withheld", "wrong"] | int
Symbol = Literal["circle", "triangle", "square", "diamond", "cross", "star"]
Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True)
class Axis:
    title: str = ""
    format: Format = "number"
    limits: tuple[float, float] | None = None  # None fits the marks.
    names: tuple[str, ...] = ()  # Categories at 0, 1, 2 and so on, from the top or the left.
    ticks: tuple[tuple[float, str], ...] | None = None  # None takes round numbers.


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats
    ink: Ink
    label: str = ""  # A layer with a label is in the legend.
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    low: Floats
    high: Floats
    ink: Ink
    label: str = ""


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    ink: Ink
    label: str = ""
    symbol: Symbol = "circle"
    size: float = 7


@dataclass(frozen=True, eq=False)
class Bars:
    """Lying bars from `start` to `end`, or standing ones. `thickness` is in the units of `at`."""

    at: Floats
    start: Floats
    end: Floats
    ink: Ink
    label: str = ""
    thickness: float = 0.7
    standing: bool = False


@dataclass(frozen=True, eq=False)
class Ranges:
    """Thin strokes from `start` to `end`: intervals and whiskers."""

    at: Floats
    start: Floats
    end: Floats
    ink: Ink
    label: str = ""
    standing: bool = False
    faint: bool = False


@dataclass(frozen=True)
class Rule:
    """A line across the whole plot, at a value of x or, if it is `lying`, of y."""

    at: float
    ink: Ink
    label: str = ""
    dash: Dash = "dashed"
    lying: bool = False


@dataclass(frozen=True, eq=False)
class Cells:
    """A matrix as shaded cells, the first row on top. Shades run from -1 through 0 (blank) to 1."""

    shades: Floats
    texts: Array | None = None
    key: tuple[str, str] | None = None  # What -1 and 1 stand for.
    label: str = ""


@dataclass(frozen=True, eq=False)
class Texts:
    """Words to the right of their points or, with `within`, centred between there and `x` if they fit.

    Words that would leave the plot go to the left, and those that would cover earlier ones are left out.
    """

    x: Floats
    y: Floats
    texts: Sequence[str]
    within: Floats | None = None
    over: Ink | None = None  # The colour behind them.
    label: str = ""


Layer = Line | Band | Points | Bars | Ranges | Rule | Cells | Texts


@dataclass(frozen=True, eq=False)
class Places:
    """Where the samples are, so that hovering names one and a selection can be marked."""

    names: Sequence[str] | Array
    x: Floats
    y: Floats | None  # None where a sample is a whole column.
    rows: Ints | None = None  # In the table of samples; None means 0, 1, 2 and so on.
    selectable: bool = True  # False where the places are not samples.


@dataclass(frozen=True, eq=False)
class Choices:
    """Figures that can take one's place on screen: from a list, or by a click on that name beside it."""

    names: Sequence[str]
    figure: Callable[[int], "Figure"]


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    caption: str = ""
    wide: bool = False  # Otherwise two figures stand side by side.
    places: Places | None = None
    row_height: float = 24  # Of a category, in pixels.
    choices: Choices | None = None  # This figure is the first of them.
