"""What GEO's notes say about the samples, as columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from confomics.data.dataset import Columns
from confomics.data.readers.names import made_unique

Notes = list[tuple[str, Sequence[str]]]  # A field without its "!Sample_", and a cell for each sample.

_KEPT = ("title", "source_name_ch1", "source_name_ch2", "description", "platform_id")
_NEXT_TRAIT = re.compile(r"[;,|]\s*(?=[^\W\d][^:;,|]{0,60}:(?!//))")


def is_wanted(field: str) -> bool:
    return field in _KEPT or field.startswith("characteristics")


def sample_columns(notes: Notes, count: int) -> Columns:
    traits: dict[str, list[str]] = defaultdict(lambda: [""] * count)
    others = []
    for field, cells in notes:
        if field in _KEPT:
            others.append((field.removesuffix("_ch1"), list(cells)))
            continue
        packed = _are_packed(cells)
        # A sample that lacks one characteristic has its later ones a line higher, so only the key counts.
        for sample, cell in enumerate(cells):
            for trait, value in _traits(cell, packed):
                column = traits[trait + (" (channel 2)" if field.endswith("ch2") else "")]
                column[sample] = "; ".join(filter(None, [column[sample], value]))
    columns = [*traits.items(), *others]
    headings, _ = made_unique([heading for heading, _ in columns])
    return dict(zip(headings, (tuple(cells) for _, cells in columns), strict=True))


def _are_packed(cells: Sequence[str]) -> bool:
    """A remark in one sample's value may hold a colon too, so most samples must have several traits."""
    filled = [cell for cell in cells if cell]
    return sum(len(list(_traits(cell, packed=True))) > 1 for cell in filled) > len(filled) / 2


def _traits(cell: str, packed: bool) -> Iterator[tuple[str, str]]:
    pieces = _NEXT_TRAIT.split(cell) if packed else [cell]
    if any(
        piece.count("(") != piece.count(")") for piece in pieces
    ):  # As in "status (0: alive, dead: 1): 0".
        pieces = [cell]
    for piece in filter(None, pieces):
        trait, colon, value = piece.partition(":")
        yield (
            (trait.strip(), value.strip(" ;") if packed else value.strip())
            if colon
            else ("characteristics", piece)
        )
