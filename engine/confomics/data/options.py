"""What the user says about their files, where a guess would not do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Orientation = Literal["samples-in-rows", "samples-in-columns"]
Combine = Literal["samples", "features"]
Role = Literal["matrix", "sheet"]

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
NO_HEADER = 0
NO_IDS = "none"
PLAIN_TABLE = "none"
NO_REFERENCES = "none"


@dataclass(frozen=True)
class FileOptions:
    """None leaves the choice to the reader. A column is named by its heading, or as "#3" for the third."""

    orientation: Orientation | None = None
    header_row: int | None = None  # A line of the file, from 1, or NO_HEADER.
    id_column: str | None = None  # Or NO_IDS.
    worksheet: str | None = None  # For h5ad, the layer.
    separator: str | None = None
    decimal: str | None = None
    annotations: tuple[str, ...] = ()  # Columns or rows that are not measurements.
    measurements: tuple[str, ...] = ()  # Columns or rows that are, whatever they are called.
    missing: tuple[str, ...] = ()  # More spellings of a missing value.
    quantity: str | None = None  # Where a sample has several, such as "iBAQ"; or PLAIN_TABLE.
    references: tuple[str, ...] = ()  # Reference genes, whose mean Ct is subtracted; or NO_REFERENCES.


GUESSED = FileOptions()


@dataclass(frozen=True)
class ReadOptions:
    matrix: FileOptions = GUESSED
    sheet: FileOptions = GUESSED
    each: Mapping[tuple[Role, Path], FileOptions] = field(default_factory=dict)  # Replaces the two above.
    annotation_columns: Sequence[str] = ()  # Kept as text if the matrix has them: outcome, patient...
    known_features: Sequence[str] = ()  # A model's, to settle orientation.
    combine: Combine | None = None  # Whether further matrices hold more samples or more features.

    def of(self, role: Role, path: Path) -> FileOptions:
        return self.each.get((role, path), self.matrix if role == "matrix" else self.sheet)


AUTOMATIC = ReadOptions()
