"""The Broad Institute's GCT matrices and CLS labels."""

import re
from collections.abc import Collection, Iterator, Sequence

from confomics.data.dataset import Columns
from confomics.data.readers.format import Format, TextReader, as_line
from confomics.data.readers.names import made_unique
from confomics.data.readers.source import Line
from confomics.findings import Finding, Refusal

_GCT_START = re.compile(r"#1\.[23][\s,;]*$")
CLS = "CLS labels"
BY_CODE, BY_APPEARANCE = "class as GenePattern reads it", "class as GSEA reads it"


def read_gct(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    version = next(lines)[1][1:4]
    sizes = [int(size) for size in re.findall(r"[0-9]{1,12}", next(lines, (2, ""))[1])]
    if len(sizes) not in (2, 4):
        raise Refusal(
            "damaged-file",
            f"Line 2 of “{name}” does not give the numbers of rows and columns, as a GCT file must.",
            "Export or copy the file again.",
        )
    rows, columns, text_columns, text_rows = sizes if len(sizes) == 4 else (*sizes, int(version == "1.2"), 0)
    return Format(
        f"GCT {version}",
        orientation="samples-in-columns",
        header_first=True,
        id_column=0,
        text_columns=1 + text_columns,
        text_rows=text_rows,
        shape=(rows, columns),
        missing=("-666",),
    ), lines


def is_cls(first: Sequence[str]) -> bool:
    if len(first) < 2 or not first[1].startswith("#"):
        return False
    return bool(re.fullmatch(r"[0-9]{1,9}\s+[0-9]{1,9}\s+1|#numeric", first[0].strip()))


def read_cls(lines: Iterator[Line], name: str) -> tuple[Format, Iterator[Line]]:
    """As a sheet without ids."""
    sizes, *rest = (line.strip() for _, line in lines if line.strip())
    columns = _profiles(rest, name) if sizes == "#numeric" else _classes(int(sizes.split()[0]), rest, name)
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return Format(CLS, "\t", header_first=True), enumerate(map(as_line, rows), 1)


def _profiles(lines: Sequence[str], name: str) -> dict[str, list[str]]:
    titles: list[str] = []
    profiles: list[list[str]] = []
    for line in lines:
        if line.startswith("#"):
            titles.append(line[1:].strip() or "value")
            profiles.append([])
        else:
            profiles[-1] += line.split()
    if len(set(map(len, profiles))) > 1:
        raise Refusal(
            "damaged-file",
            f"The profiles in “{name}” differ in their length.",
            "Export or copy the file again.",
        )
    return dict(zip(made_unique(titles)[0], profiles, strict=True))


def _classes(count: int, lines: Sequence[str], name: str) -> dict[str, list[str]]:
    classes, labels = lines[0][1:].split(), " ".join(lines[1:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != count or len(used) > len(classes):
        raise Refusal(
            "damaged-file",
            f"“{name}” announces {count} samples in {len(classes)} classes, "
            f"but holds {len(labels)} labels of {len(used)} kinds.",
            "Export or copy the file again.",
        )
    if set(used) <= set(classes):
        return {"class": labels}
    by_appearance = [classes[used.index(label)] for label in labels]
    codes = {str(code): title for code, title in enumerate(classes)}
    by_code = [codes[label] for label in labels] if set(used) <= set(codes) else by_appearance
    return (
        {"class": by_code} if by_code == by_appearance else {BY_CODE: by_code, BY_APPEARANCE: by_appearance}
    )


def two_readings(name: str, columns: Columns, expected: Collection[str]) -> list[Finding]:
    """The user answers by choosing one of the two columns as the outcome."""
    if BY_CODE not in columns:
        return []
    message = (
        f"The codes in “{name}” do not first appear in the order 0, 1, 2…, so it can be read in two ways. "
        f"The first sample is “{columns[BY_CODE][0]}” to GenePattern "
        f"and “{columns[BY_APPEARANCE][0]}” to GSEA."
    )
    remedy = (
        f"Choose “{BY_CODE}” (0 is the first name) or “{BY_APPEARANCE}” (the first code is) as the outcome."
    )
    if "class" in expected:
        raise Refusal("which-classes", message, remedy, ("outcome",))
    return [] if columns.keys() & set(expected) else [Finding("which-classes", "warning", message, remedy)]


GCT_READER = TextReader(lambda first: _GCT_START.match(first[0]), read_gct)
CLS_READER = TextReader(is_cls, read_cls)
