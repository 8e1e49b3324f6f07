"""Recognising a follow-up time, which is no plain number: for some patients the event is still to come."""

import re
from collections.abc import Sequence

from confomics.data.dataset import Dataset
from confomics.guards.codes import unknown_codes
from confomics.guards.columns import as_quantity, describing_columns, vocabulary, words

_TIME = vocabulary(
    "time times t day days week weeks month months mo mos mon year years yr yrs duration tte futime "
    "survtime follow followup fu fup survival surv contact"
)
_EVENT = vocabulary(
    "event events e status stat fustat censor censored censoring censorship cens cnsr indicator ind flag "
    "occurred observed outcome"
)
_FILLER = vocabulary("to in of or at from since last up free is has ch 1 patient length total d m y")
_ENDPOINTS = {
    "death": vocabulary("os overall death dead died deceased vital alive mortality"),
    "relapse": vocabulary("rfs dfs dfi relapse relapsed recurrence recurred recur disease"),
    "progression": vocabulary("pfs pfi ttp progression progressed"),
    "metastasis": vocabulary("dmfs drfs mfs metastasis metastases distant"),
    "death of the disease": vocabulary("dss css bcss specific"),
    "any event": vocabulary("efs"),
}
_ABBREVIATIONS = vocabulary("os rfs dfs dfi pfs pfi ttp dmfs drfs mfs dss css bcss efs")
_FATE = re.compile(r"alive|living|dead|deceased|died|death|censor|relapse|recur|progress|event", re.I)
_YES_OR_NO = (vocabulary("0 1 2"), vocabulary("yes no y n"), vocabulary("true false t f"))


def find_event_column(dataset: Dataset, outcome: str) -> str | None:
    """The column that says whether the time in `outcome` ended with the event."""
    heading = _words(outcome)
    if not heading & (_TIME | _ABBREVIATIONS) or not _holds_times(dataset.annotations.get(outcome, ())):
        return None
    subject = _subject(heading)
    columns = describing_columns(dataset, [outcome], _EVENT | _ENDPOINTS["death"])
    fits = {name: _fit(subject, _words(name), cells) for name, cells in columns.items()}
    return max((name for name in fits if fits[name]), key=fits.__getitem__, default=None)


def _words(heading: str) -> frozenset[str]:
    """Also splits `ostime` and `pfsstatus`."""
    return words(re.sub(r"(?i)(?<=[a-z]{2})(time|status|event|months|days|years)\b", r" \1", heading))


def _subject(heading: frozenset[str]) -> frozenset[str]:
    """What the heading is about, with one word for each endpoint."""
    rest = heading - _TIME - _EVENT - _FILLER
    endpoints = {endpoint for endpoint, names in _ENDPOINTS.items() if rest & names}
    return frozenset(endpoints) or rest


def _known(cells: Sequence[str]) -> list[str]:
    return sorted(set(cells) - {"", *unknown_codes(cells)})


def _holds_times(cells: Sequence[str]) -> bool:
    times = as_quantity(_known(cells))
    return times is not None and len(times) > 4 and (times < 0).mean() < 0.05


def _fit(subject: frozenset[str], heading: frozenset[str], cells: Sequence[str]) -> int:
    """0 for a column that is not the event; otherwise, higher is likelier."""
    if len(set(cells)) > 12:
        return 0
    values = {value.casefold().removesuffix(".0") for value in _known(cells)}
    fates = any(map(_FATE.search, values))
    if not 2 <= len(values) <= 4 or not (fates or any(values <= pair for pair in _YES_OR_NO)):
        return 0
    own = _subject(heading)
    if subject and own:
        return 4 if own == subject else 3 if own <= subject or subject <= own else 0
    if not own:
        return 2 if (fates or heading & _EVENT) and subject <= set(_ENDPOINTS) else 0
    return 2 if own == {"death"} else 1 if own <= set(_ENDPOINTS) and "disease" not in heading else 0
