"""Attaching sample sheets and feature tables to a matrix, by id."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from confomics.data.dataset import Columns
from confomics.data.feature_sheets import attach_to_features, describes_features, other_platform
from confomics.data.readers import names
from confomics.data.readers.header import ROW_NAMES
from confomics.data.readers.part import Part
from confomics.data.readers.sheet import Sheet
from confomics.data.sample_ids import BY_PATIENT, match_ids
from confomics.findings import Finding, Refusal, counted, listing

_ID_COLUMN = ("samples_id_column",)
_LISTED = 8


@dataclass(frozen=True)
class Match:
    sheet: Sheet
    column: str  # "" for row order.
    rows: list[list[int]]  # For each sample, its rows in the sheet.
    how: str = ""
    ids: Sequence[str] = ()  # Of the samples, as they were looked up.

    @property
    def count(self) -> int:
        return sum(map(bool, self.rows))

    @property
    def as_in_sheet(self) -> tuple[str, ...]:
        return tuple(self.sheet.cells[self.column][rows[0]] if rows else "" for rows in self.rows)

    @property
    def inexact(self) -> list[str]:
        pairs = zip(self.ids, self.as_in_sheet, strict=True) if self.how else ()
        return [f"{name} = {cell}" for name, cell in pairs if cell and cell != name]


def attach(part: Part, sheets: Sequence[Sheet], described: Sequence[bool] = ()) -> None:
    """Add the sheets' columns to the part's annotations. `described` samples had a row in an earlier one."""
    waiting, described = (
        [_as_laid_out(part, sheet) for sheet in sheets],
        described or [False] * len(part.samples),
    )
    while waiting:
        # A sheet of patients can only follow the sheet that gives each sample's patient.
        match = next(filter(None, (_by_id(part, sheet) for sheet in waiting)), None)
        if match is None:
            sheet = waiting.pop(0)
            if attach_to_features(part, sheet):
                continue
            if sheet.is_platform or (describes_features(sheet) and len(sheet) != len(part.samples)):
                raise other_platform(sheet, part)
            match = _by_order(part, sheet)
        waiting = [sheet for sheet in waiting if sheet is not match.sheet]
        _add_columns(part, match)
        described = [known or bool(rows) for known, rows in zip(described, match.rows, strict=True)]
    if any(described) and not all(described):
        absent = [sample for sample, known in zip(part.samples, described, strict=True) if not known]
        part.findings.append(
            Finding(
                "samples-not-in-sheet",
                "warning",
                f"No sample sheet has a row for {len(absent):,} of the {len(described):,} samples: "
                f"{listing(absent, _LISTED)}.",
                "They have no outcome, so they are predicted but not learnt from. Check the "
                "spelling of the ids.",
            )
        )


def _by_id(part: Part, sheet: Sheet) -> Match | None:
    if sheet.is_platform:
        return None
    matches = [match for column in sheet.id_columns if (match := _match_samples(part, sheet, column))]
    if not matches:
        return _through_annotation(part, sheet)
    best = max(matches, key=lambda match: (match.count, not match.how))
    rivals = [match for match in matches if match.count == best.count and match.rows != best.rows]
    if rivals and not rivals[0].how and _standing(sheet, rivals[0].column) == _standing(sheet, best.column):
        raise Refusal(
            "which-id-column",
            f"In “{sheet.name}”, both “{best.column}” and “{rivals[0].column}” hold the samples' ids, "
            "in different orders.",
            "Choose the sheet's id column.",
            _ID_COLUMN,
        )
    return best


def _standing(sheet: Sheet, column: str) -> tuple[bool, ...]:
    return sheet.counts_rows(column), names.key(column) in names.SAMPLE_IDS, names.is_id_heading(column)


def _match_samples(part: Part, sheet: Sheet, column: str) -> Match | None:
    cells = sheet.cells[column]
    match = _match(part.samples, sheet, column)
    if match is None or sheet.chosen_ids:
        return match
    # Row numbers agree with other numbers in part: 0, 1, 2 with 1, 2, 3 would shift every label by one.
    whole = match.count == len(part.samples) == len(cells)
    if sheet.counts_rows(column):
        return match if whole and part.has_ids and not sheet.real_ids else None
    if not part.has_ids:
        is_index = column == ROW_NAMES and set(cells) <= set(part.samples)
        return match if whole or is_index else None
    by_chance = all(sample.isdigit() for sample, rows in zip(part.samples, match.rows, strict=True) if rows)
    if by_chance and match.count < min(len(part.samples), len(cells)) / 2:
        return None
    return match


def _match(ids: Sequence[str], sheet: Sheet, column: str) -> Match | None:
    rows, how = match_ids(ids, sheet.cells[column])
    return Match(sheet, column, rows, how, ids) if any(rows) else None


def _through_annotation(part: Part, sheet: Sheet) -> Match | None:
    for column in sheet.real_ids:
        for name, cells in part.annotations.items():
            if names.key(name) == names.key(column) and (match := _match(cells, sheet, column)):
                return replace(
                    match, how=", ".join(filter(None, [f"through the annotation “{name}”", match.how]))
                )
    return None


def _as_laid_out(part: Part, sheet: Sheet) -> Sheet:
    """Sample ids among the headings show a sheet with a column for each sample, or one without a header."""
    samples = set(part.samples) if part.has_ids else set()
    found = [heading for heading in sheet.cells if heading in samples]
    if sheet.options.header_row is None and not sheet.chosen_ids:
        if any(name not in sheet.cells[name] and samples.intersection(sheet.cells[name]) for name in found):
            return sheet.without_header()
        if sheet.may_lack_header() and len(sheet) + 1 == len(part.samples):
            return sheet.without_header()
    return sheet.transposed() if len(found) > max(1, (len(sheet.cells) - 1) / 2) else sheet


def _by_order(part: Part, sheet: Sheet) -> Match:
    if part.has_ids and sheet.real_ids:
        ids = sheet.cells[sheet.real_ids[0]]
        zeros = {name.lstrip("0") for name in ids} & {name.lstrip("0") for name in part.samples}
        raise Refusal(
            "unmatched-ids",
            f"The ids in “{sheet.name}” ({listing(ids, 3)}) do not match the samples of “{part.name}” "
            f"({listing(part.samples, 3)})."
            + (" They differ in their leading zeros." if len(zeros) > 1 else ""),
            "Check that the files belong together, and check the orientation of the matrix and the sheet's "
            "id column.",
            ("orientation", *_ID_COLUMN),
        )
    without = sheet.name if part.has_ids else part.name
    rows = [[row] for row in range(len(sheet))]
    if sheet.places and len(sheet) < sheet.places[-1] + 1 == len(part.samples):
        row_at = {place: [row] for row, place in enumerate(sheet.places)}  # A blank line is a blank outcome.
        rows = [row_at.get(place, []) for place in range(len(part.samples))]
    if len(rows) != len(part.samples):
        raise Refusal(
            "unmatched-ids",
            f"“{without}” has no sample ids, so rows can only be matched by their order, but "
            f"“{sheet.name}” has "
            f"{counted(len(sheet), 'row')} for {counted(len(part.samples), 'sample')}.",
            "Use files that both have sample ids, or a sheet with exactly one row for each sample. "
            "If the row numbers are the ids, choose the sheet's id column.",
            _ID_COLUMN,
        )
    part.findings.append(
        Finding(
            "joined-by-order",
            "warning",
            f"“{without}” has no sample ids, so “{sheet.name}” was matched to the samples by row order.",
            "Make sure that both files list the samples in the same order.",
        )
    )
    return Match(sheet, "", rows)


def _one_row_each(part: Part, match: Match) -> Columns:
    """Where a sample has several rows, only the columns in which they agree can be used."""
    sheet = match.sheet
    columns, doubts = sheet.tidied()
    part.findings += doubts
    agreed, disputes = {}, {}
    repeated = any(len(rows) > 1 for rows in match.rows)
    for name, cells in columns.items():
        if sheet.counts_rows(name):
            continue
        if not repeated:
            agreed[name] = tuple([cells[rows[0]] if rows else "" for rows in match.rows])
            continue
        values = [list(dict.fromkeys(cells[row] for row in rows if cells[row])) for rows in match.rows]
        if (at := next((at for at, own in enumerate(values) if len(own) > 1), None)) is None:
            agreed[name] = tuple(own[0] if own else "" for own in values)
        else:
            disputes[name] = (
                f"“{sheet.name}” has {len(match.rows[at])} rows for “{match.as_in_sheet[at]}”, "
                f"and they differ in “{name}”: {listing(values[at])}."
            )
    needed = [name for name in disputes if name in sheet.expected or agreed.keys() <= {match.column}]
    if needed:
        remedy = "Keep one row for each sample, or choose another id column."
        raise Refusal("repeated-id", disputes[needed[0]], remedy, _ID_COLUMN)
    if disputes:
        by_design = sum(len(rows) > 1 for rows in match.rows) > match.count / 2
        part.findings.append(
            Finding(
                "rows-disagree",
                "info" if by_design else "warning",
                f"{next(iter(disputes.values()))} Such columns are left out: "
                f"{listing(list(disputes), _LISTED)}.",
                "To use one of them, keep one row for each sample.",
            )
        )
    return agreed


def _add_columns(part: Part, match: Match) -> None:
    sheet = match.sheet
    part.findings += [*sheet.findings, *_match_findings(match)]
    for name, values in _one_row_each(part, match).items():
        is_key = name == match.column and BY_PATIENT not in match.how
        if is_key and name not in sheet.expected and names.key(name) not in names.PATIENT_IDS:
            if match.inexact:
                part.annotations[f"id in {sheet.name}"] = match.as_in_sheet
            continue
        earlier = part.annotations.get(name, values)
        if any(old and new and old != new for old, new in zip(earlier, values, strict=True)):
            renamed = f"{name} ({sheet.name})"
            message = f"“{name}” in “{sheet.name}” disagrees with an earlier column of that name."
            if name in sheet.expected:
                raise Refusal("columns-disagree", message, "Attach only the file that is right.")
            part.findings.append(
                Finding("columns-disagree", "warning", f"{message} It is kept as “{renamed}”.")
            )
            part.annotations[renamed] = values
        else:
            part.annotations[name] = tuple(old or new for old, new in zip(earlier, values, strict=True))


def _match_findings(match: Match) -> Iterator[Finding]:
    if not match.column:
        return
    sheet, how = match.sheet, f", {match.how}" if match.how else ""
    message = f"“{sheet.name}” matches {counted(match.count, 'sample')} by its column “{match.column}”{how}."
    yield Finding("joined-by-id", "info", message)
    if inexact := match.inexact:
        message = (
            f"“{sheet.name}” spells {counted(len(inexact), 'id')} differently: {listing(inexact, _LISTED)}. "
            "Its spelling for each sample is among the annotations."
        )
        yield Finding("inexact-ids", "info", message)
    used = {row for rows in match.rows for row in rows}
    if spare := [cell or "(blank)" for row, cell in enumerate(sheet.cells[match.column]) if row not in used]:
        message = (
            f"“{sheet.name}” has {counted(len(spare), 'row')} without a sample: {listing(spare, _LISTED)}."
        )
        yield Finding("rows-without-sample", "info", message)
