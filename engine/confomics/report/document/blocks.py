"""A report as a tree: sections of blocks. Each number and sentence is decided here; renderers only draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from confomics.arrays import Array
from confomics.findings import Finding, Severity
from confomics.report.document.figures import Figure, Ink
from confomics.report.document.formats import Format, show

Tone = Literal["good", "info", "warning", "error"]
DISCLAIMER = "Confomics is a research tool, not a medical device."
_SEVERITY_TITLES: dict[Severity, str] = {"error": "Problem", "warning": "Warning", "info": "Note"}


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["lead", "body", "note", "quote"] = "body"  # A quote is there to be copied.


@dataclass(frozen=True)
class Check:
    tone: Tone
    state: str  # The tone in words.
    text: str

    def __str__(self) -> str:
        return f"{self.state}: {self.text}"


@dataclass(frozen=True)
class Notice:
    """A boxed statement: a finding, a guarantee or a verdict. Its title says in words what its tone shows."""

    tone: Tone
    title: str
    text: str  # Each line is a paragraph.
    checks: tuple[Check, ...] = ()  # What it rests on; folded away on screen.

    @property
    def lines(self) -> list[str]:
        return [*self.text.splitlines(), *map(str, self.checks)]


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: float
    format: Format
    note: str = ""
    digits: int = 3

    @property
    def text(self) -> str:
        return show(self.value, self.format, self.digits)


@dataclass(frozen=True)
class KeyFigures:
    figures: tuple[KeyFigure, ...]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Sequence[Any] | Array  # Text, or numbers with NaN for none.
    format: Format = "text"
    printed: bool = True  # A page is too narrow for every column.
    inks: Mapping[str, Ink] | None = None  # A dot of colour beside these texts.
    digits: int = 3
    private: bool = False  # Shown on screen, and written to no file.

    def text(self, row: int) -> str:
        return show(self.values[row], self.format, self.digits)


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    marked: tuple[int, ...] = ()  # Rows to set in bold.

    @property
    def length(self) -> int:
        return len(self.columns[0].values)

    @property
    def exported(self) -> "Table":
        return replace(self, columns=tuple(column for column in self.columns if not column.private))

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)


Block = Heading | Paragraph | Notice | KeyFigures | Table | Figure


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    title: str
    blocks: tuple[Block, ...]
    details: tuple[Block, ...] = ()  # Folded away on screen, and in a PDF's appendix.
    tab: str = ""  # Of the window, if not one of its own.

    @property
    def everything(self) -> tuple[Block, ...]:
        return *self.blocks, *self.details

    def followed_by(self, other: "Section") -> "Section":
        blocks, details = (part and (Heading(other.title), *part) for part in (other.blocks, other.details))
        return replace(self, blocks=(*self.blocks, *blocks), details=(*self.details, *details))


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]
    single_page: bool = False

    def section(self, key: str) -> Section | None:
        return next((section for section in self.sections if section.key == key), None)

    @property
    def tabs(self) -> dict[str, Section]:
        """A section for each tab of the window. One that joins a tab follows under its title."""
        own = {section.title: section for section in self.sections if not section.tab}
        names = [section.tab or section.title for section in self.sections if section.tab not in own]
        tabs = {name: own.get(name) for name in names}
        for section in self.sections:
            if section.tab:
                first = tabs[section.tab]
                tabs[section.tab] = first.followed_by(section) if first else section
        return {name: section for name, section in tabs.items() if section}

    @property
    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.everything)


def table_of(
    title: str,
    header: Sequence[tuple[str, Format]],
    rows: Sequence[Sequence[float | str]],
    notes: Sequence[str] = (),
    marked: Sequence[int] = (),
) -> Table:
    """A table from its rows. Empty notes are dropped."""
    columns = (Column(name, [row[at] for row in rows], format) for at, (name, format) in enumerate(header))
    return Table(title, tuple(columns), tuple(filter(None, notes)), tuple(marked))


def table_from(title: str, columns: Sequence[Column | None], notes: Sequence[str] = ()) -> Table:
    """A table from its columns. Absent columns and empty notes are dropped."""
    return Table(title, tuple(filter(None, columns)), tuple(filter(None, notes)))


def text_table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[str]], notes: Sequence[str] = ()
) -> Table:
    return table_of(title, [(name, "text") for name in header], rows, notes)


def notices_of(findings: Sequence[Finding]) -> list[Notice]:
    """A notice for each severity, with a line for each finding."""
    notices = []
    for severity, title in _SEVERITY_TITLES.items():
        if texts := [" ".join(str(each).split()) for each in findings if each.severity == severity]:
            notices.append(Notice(severity, f"{title}s" if len(texts) > 1 else title, "\n".join(texts)))
    return notices


def in_rows(blocks: Sequence[Block]) -> list[tuple[Block, ...]]:
    """The blocks as they are laid out: one to a row, or two narrow figures."""
    rows: list[tuple[Block, ...]] = []
    room = False
    for block in blocks:
        narrow = isinstance(block, Figure) and not block.wide
        rows.append((*rows.pop(), block) if narrow and room else (block,))
        room = narrow and not room
    return rows
