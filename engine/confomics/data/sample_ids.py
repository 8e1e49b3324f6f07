"""The ways in which programs respell a sample's id."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_ENDINGS = re.compile(
    r"(?:[._](?:gz|bz2|xz|txt|tsv|csv|tab|out|bam|sam|cel|raw|mzml|htseq|counts?|sorted|sf|genes|results|xlsx?"
    r"|quant|readspergene|sortedbycoord)|\.(?:(?-i:d)|dia|wiff2?|htrms|mzxml|rcc|idat|cram|fastq|fq|h5ad)"
    r"|[._]?Aligned)+$",
    re.IGNORECASE,
)
_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]|\.\.?[/\\]")
_NAMELESS_FILES = frozenset({"", "quant", "abundance", "accepted_hits", "analysis"})
_PUNCTUATION = re.compile(r"(?P<sign>[+<>=±]|-(?![^\W_])|(?<![^\W_])-)|[\W_]")
_FROM_A_NUMBER = re.compile(r"^X(?=\d)|^(\d+)\.0$")
_TCGA = re.compile(r"tcga\.\w\w\.\w{4}")
_PATIENT_PART, _SAMPLE_PART = 12, 15


def without_file_ending(name: str) -> str:
    """`/data/S1.sorted.bam` is the sample `S1`, and so is `/data/S1/quant.sf`."""
    if not _ENDINGS.search(name[-60:]) and not _PATH.match(name):
        return name
    *folders, file = re.split(r"[/\\]", name.rstrip("/\\"))
    stem = _ENDINGS.sub("", file[-300:])
    return (folders[-1] if folders and stem.lower() in _NAMELESS_FILES else stem) or name


def loose(name: str) -> str:
    """The same for ids that differ in case, in file ending, or as in `X1.a` for `1-a` and `7.0` for `7`.

    Leading zeros and signs count: `001` is not `1`, and `CD4+` is not `CD4-`.
    """
    name = _FROM_A_NUMBER.sub(lambda found: found[1] or "", without_file_ending(name)).replace("−", "-")
    return _PUNCTUATION.sub(lambda mark: mark["sign"] or ".", name).casefold()


def barcode_part(name: str, length: int) -> str:
    """The start of a TCGA barcode: 12 characters name the patient, and 15 the sample."""
    if "tcga" not in name.casefold():
        return ""
    name = loose(name)
    return name[:length] if _TCGA.match(name) and len(name) >= length else ""


@dataclass(frozen=True)
class _Spelling:
    how: str
    of_id: Callable[[str], str]
    of_cell: Callable[[str], str]
    shared: bool = False  # Several samples may belong to one row.


BY_PATIENT = "by the patient part of the TCGA barcode"
_SPELLINGS = (
    _Spelling("", str, str),
    _Spelling("ignoring case, punctuation, folders and file endings", loose, loose),
    _Spelling(
        "by the sample part of the TCGA barcode",
        lambda name: barcode_part(name, _SAMPLE_PART),
        lambda cell: barcode_part(cell, _SAMPLE_PART),
        shared=True,
    ),
    _Spelling(
        BY_PATIENT,
        lambda name: barcode_part(name, _PATIENT_PART),
        lambda cell: barcode_part(cell, _PATIENT_PART) if len(cell) == _PATIENT_PART else "",
        shared=True,
    ),
)


def match_ids(ids: Sequence[str], cells: Sequence[str]) -> tuple[list[list[int]], str]:
    """The positions in `cells` of each id, and the other spellings that it took to find them.

    An id's exact spelling always wins. Another counts only if it leaves no doubt.
    """
    rows: list[list[int]] = [[] for _ in ids]
    ways = []
    for spelling in _SPELLINGS:
        if all(rows):
            break
        taken = set() if spelling.shared else {row for found in rows for row in found}
        index: dict[str, list[int]] = defaultdict(list)
        for row, cell in enumerate(cells):
            if cell and row not in taken:
                index[spelling.of_cell(cell)].append(row)
        wanted: dict[str, list[int]] = defaultdict(list)
        for at, name in enumerate(ids):
            if not rows[at] and (spelled := spelling.of_id(name)) and spelled in index:
                wanted[spelled].append(at)
        signed = _differing_in_sign(ids) | _differing_in_sign(cells) if spelling.how and wanted else set()
        for spelled, positions in wanted.items():
            one_sample = spelling.shared or len({ids[at] for at in positions}) == 1
            if one_sample and len({cells[row] for row in index[spelled]}) == 1 and spelled not in signed:
                for at in positions:
                    rows[at] = index[spelled]
                ways.append(spelling.how)
    return rows, ", ".join(dict.fromkeys(filter(None, ways)))


def _differing_in_sign(ids: Sequence[str]) -> set[str]:
    """Spellings such as `cd4.d0` beside `CD4+D0` and `CD4-D0`, where a program may have lost either sign."""
    if not any("+" in name for name in ids):
        return set()
    counts = Counter(spelled.replace("+", ".") for spelled in set(map(loose, ids)))
    return {spelled for spelled, count in counts.items() if count > 1}
