"""Reading follow-up as sheets record it: times or dates, and a column that says how each ended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.data.dataset import Dataset, take
from confomics.findings import Refusal, listing
from confomics.guards.codes import unknown_codes
from confomics.guards.columns import as_days, vocabulary, words
from confomics.outcomes.question import Question
from confomics.outcomes.texts import distinct_values, meanings, numbers, spelling_key

_HAPPENED = re.compile(r"dead|deceased|died|death|expired|event|relapse|recur|progress|metasta|fail")
_HAS_NOT = re.compile(r"alive|living|censor|remission|\bned\b|\blost\b|ongoing")
_DENIED = re.compile(r"\b(no|not|non|without)\b|free|^no[n ]?(rec|rel|prog|ev)")
_YES, _NO = vocabulary("1 yes y true t"), vocabulary("0 no n false f none")
_INVERTING = vocabulary("censor censored censoring censorship cens cnsr alive living survived free")
_LAST_SEEN = vocabulary("follow followup fu fup contact seen alive")
_DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_UNIT_WORDS = {
    "days": "day days",
    "weeks": "week weeks",
    "months": "month months mo mos",
    "years": "year years yr yrs",
}
_USUAL_MONTHS = np.array([1, 2, 3, 6, 9, 12, 18, 24, 36, 48, 60, 84, 120, 180, 240])
_ROUND = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8])


def _says_event(text: str, heading: str) -> bool | None:
    """None where the value alone leaves doubt."""
    key = spelling_key(text).replace("_", " ")
    if key in _YES | _NO:
        return None if words(heading) & _INVERTING else key in _YES
    happened, has_not, denied = (bool(one.search(key)) for one in (_HAPPENED, _HAS_NOT, _DENIED))
    if denied:
        return (
            None if re.search(r"dead|died|deceased|alive|censor", key) and not _HAS_NOT.match(key) else False
        )
    return happened if happened != has_not else None


@dataclass(frozen=True)
class Coding:
    """The values of the event column."""

    events: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()

    @classmethod
    def of(cls, cells: Sequence[str], column: str, named: Sequence[str]) -> "Coding":
        values = distinct_values(set(cells) - {"", *unknown_codes(cells)})
        if named:
            wanted = {spelling_key(text) for text in named}
            if absent := wanted - {spelling_key(text) for text in values}:
                message = f"No sample has {listing(sorted(absent))} in “{column}”."
                raise Refusal(
                    "bad-setting", message, f"Choose among {listing(values, 12)}.", ("event_value",)
                )
            says: list[bool | None] = [spelling_key(text) in wanted for text in values]
        else:
            says = [_says_event(text, column) for text in values]
        if says and not any(says) and None not in says:
            message = f"“{column}” holds only {listing(values)}, so nobody had the event."
            raise Refusal(
                "single-class", message, "Choose another column, or another value.", ("event", "event_value")
            )
        if None in says or not any(says):
            raise Refusal(
                "which-event",
                f"“{column}” holds {listing(values, 8) or 'nothing'}, and sheets differ in which of such "
                "values means that the event happened.",
                "Say which it is.",
                ("event_value",),
            )
        pairs = list(zip(values, says, strict=True))
        return cls(tuple(text for text, yes in pairs if yes), tuple(text for text, yes in pairs if not yes))

    def read(self, cells: Sequence[str], column: str) -> Floats:
        """1, 0 or NaN. Another sheet may have its own words, if they leave no doubt and contradict none."""
        known = {spelling_key(text): text in self.events for text in (*self.events, *self.censored)}
        values = set(cells) - ({"", *unknown_codes(cells)} - set(self.censored))
        says: dict[str, bool | None] = {text: known.get(spelling_key(text)) for text in values}
        if new := sorted(text for text in values if says[text] is None):
            plain = {text: _says_event(text, column) for text in values}
            if any(plain[text] is None or says[text] not in (None, plain[text]) for text in values):
                raise Refusal(
                    "which-event",
                    f"“{column}” holds {listing(new)}, where the training data had {listing(self.events)} "
                    f"for the event and {listing(self.censored) or 'nothing'} for the others.",
                    "Match its values to those.",
                    ("matched",),
                )
            says = plain
        return np.array([says.get(text, np.nan) for text in cells], np.float64)


def find_last_seen(dataset: Dataset, outcome: str, event: str) -> str | None:
    """The column that fills the times which `outcome` lacks, as TCGA's last follow-up does for deaths."""
    pairs = zip(dataset.annotations[outcome], dataset.annotations.get(event, ()), strict=False)
    unknown = {"", *unknown_codes(dataset.annotations[outcome])}
    lacking = [row for row, (time, ended) in enumerate(pairs) if time in unknown and ended]
    fitting = [
        name
        for name, cells in dataset.annotations.items()
        if name not in (outcome, event)
        and words(name) & _LAST_SEEN
        and time_unit(name) == time_unit(outcome)
        and sum(cells[row][:1].isdigit() for row in lacking) > max(len(lacking) / 2, len(cells) / 10)
    ]
    return fitting[0] if len(fitting) == 1 else None


def read_times(dataset: Dataset, question: Question) -> tuple[Floats, Bools]:
    """Each sample's time, NaN if it has none, and whether the user leaves the sample in."""
    meant, blank = meanings(dataset, question), ("",) * len(dataset.samples)
    others = dataset.annotations.get(question.last_seen or "", blank)
    unknown = set(unknown_codes(others))
    ends = [text or ("" if other in unknown else other) for text, other in zip(meant, others, strict=True)]
    if question.start:
        times = _days_between(dataset.annotations.get(question.start, blank), ends, dataset, question)
    elif as_days(ends) is not None:
        message = f"“{question.outcome}” holds dates, which give a time only with the start of follow-up."
        raise Refusal("bad-setting", message, "Choose the column with the start date.", ("start",))
    elif beyond := sorted({text for text in ends if text.startswith((">", "≥")) or text.endswith("+")}):
        message = f"“{question.outcome}” holds {listing(beyond)}, which is no plain time."
        raise Refusal(
            "not-a-number", message, "Write the number alone, and mark the patient as without the event."
        )
    else:
        times = numbers(ends, dataset.samples, question.outcome)
    return times, np.array([text is not None for text in meant], bool)


def _days_between(starts: Sequence[str], ends: Sequence[str], dataset: Dataset, question: Question) -> Floats:
    import pandas as pd

    cells = [*starts, *ends]
    unknown = {"", *unknown_codes(cells)}
    texts = pd.Series([None if text in unknown else re.sub(r"[T ]\d\d?:.*", "", text) for text in cells])
    plain = texts.str.replace(r"[\s./,-]+", " ", regex=True) if texts.notna().any() else texts
    forms = [
        "%Y %m %d",
        *(f"{one} {year}" for one in ("%d %m", "%m %d", "%d %b", "%b %d") for year in ("%Y", "%y")),
    ]
    read = [pd.to_datetime(plain, format=form, errors="coerce") for form in forms]
    whole = [dates for dates in read if dates.count() == texts.count()]
    columns = listing([question.start or "", question.outcome])
    if not whole:
        wrong = np.flatnonzero(max(read, key=pd.Series.count).isna() & texts.notna())
        sample = take(dataset.samples, wrong % len(starts))[0]
        message = f"{columns} should hold dates in one form, but sample “{sample}” has “{cells[wrong[0]]}”."
        raise Refusal("not-a-date", message, "Write the dates like 2024-03-31, or mark them as unknown.")
    if not all(whole[0].equals(dates) for dates in whole):
        message = f"The dates in {columns} can be read with the day first or with the month first."
        raise Refusal("not-a-date", message, "Write them like 2024-03-31.")
    first, last = whole[0].to_numpy().reshape(2, -1)
    return (last - first) / np.timedelta64(1, "D")


def time_unit(column: str) -> str:
    """As the heading gives it, or nothing."""
    heading = words(re.sub(r"(?i)(days|weeks|months|years)", r" \1 ", column))
    found = [unit for unit, names in _UNIT_WORDS.items() if heading & vocabulary(names)]
    return found[0] if len(found) == 1 else ""


def round_times(unit: str) -> Floats:
    if not unit:
        return np.outer(10.0 ** np.arange(-3, 7), _ROUND).ravel().round(4)
    rounds = _USUAL_MONTHS * _DAYS_IN["months"] / _DAYS_IN[unit]
    return rounds.round(2) if unit == "years" else (rounds - 0.01).round()


def suited_horizon(times: Floats, events: Bools, unit: str) -> float:
    """The round time at which both answers have many patients, and few are lost before it."""
    rounds = np.append(round_times(unit), float(f"{np.median(times[events]):.2g}"))
    early = times <= rounds[:, None]
    smaller = np.minimum((early & events).sum(axis=1), (~early).sum(axis=1))
    merit = smaller * (smaller / np.maximum(smaller + (early & ~events).sum(axis=1), 1)) ** 3
    merit[-1] /= 2  # Only where no round time comes near.
    return float(rounds[merit.argmax()])
