"""Values of a column that do not mean what they seem to: codes for "unknown", and other spellings."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from statistics import median

from confomics.guards.columns import vocabulary

_UNKNOWN = re.compile(
    r"unk|unkn?own?|na|nan|null|missing(?:data|value)?|nodata|noinformation|unavailable|undetermined|pending"
    r"|unreported|unspecified|untested|unassessed|unevaluable|tbd|dontknow|declined|refused|prefernottosay"
    r"|(?:data)?not(?:reported|available|applicable|known|done|tested|assessed|evaluated|evaluable|recorded"
    r"|specified|stated|determined|collected|provided|measured|performed|given)"
    r"|unbekannt|keineangabe|inconnue?|desconocid[oa]|sconosciuto|onbekend"
)
_MARKS = re.compile(r"\?+|\.+|-{2,}|'-+|[–—]|#(?:N/A|VALUE!|REF!|DIV/0!|NUM!|NULL!)")
# ND can be non-diabetic, NE neuroendocrine, and an indeterminate nodule is a diagnosis.
_PERHAPS_UNKNOWN = vocabulary(
    "nd ne nk u unc unclassified unclassifiable unassigned undefined indeterminate equivocal inconclusive "
    "uncertain unclear ambiguous discrepancy gx tx nx mx stagex"
)
_NUMERIC_CODE = re.compile(r"-(?:[1789]|9+[789]|77+|88+)|9|9+[789]|77+|88+")
_JOINING = re.compile(r"[-_ ](?<=[^\W\d_]{3}.)(?=[^\W\d_]{3})")
_FEW_VALUES = 10
_SAME = tuple(
    map(
        vocabulary,
        (
            "yes y true ja oui",
            "no n false nein non",
            "true t",
            "false f",
            "female f fem woman women w",
            "male m man men",
            "positive pos +",
            "negative neg -",
            "control controls ctrl ctl ctr",
            "case cases",
            "tumour tumor t",
            "normal n",
            "responder responders resp r",
            "nonresponder nonresponders nonresp nr",
            "wildtype wt",
            "mutant mutated mut",
            "dead deceased died",
            "alive living",
        ),
    )
)


def unknown_codes(texts: Iterable[str]) -> tuple[str, ...]:
    """The values that surely mean "unknown"."""
    counts = Counter(text for text in texts if text)
    numbers = _numbers(counts)
    apart = _codes_apart(numbers) | {code for code in _codes_among_words(counts) if not -9 < code < 77}
    return tuple(sorted(text for text in counts if says_unknown(text) or _number(text) in apart))


def doubtful_codes(texts: Iterable[str]) -> tuple[str, ...]:
    """The other values that may mean "unknown", which only the user can tell."""
    counts = Counter(text for text in texts if text)
    numbers = _numbers(counts)
    apart = set(map(_number, unknown_codes(counts.elements())))
    rest = Counter({number: count for number, count in numbers.items() if number not in apart})
    suspects = {code for code in rest if _is_code(code) and _stands_out(code, rest)}
    suspects |= _codes_among_words(counts) - apart
    signed = any(text.endswith("+") or _key(text) in ("pos", "positive") for text in counts)
    doubtful = [
        text
        for text in counts
        if _number(text) in suspects or _key(text) in _PERHAPS_UNKNOWN or (text == "-" and not signed)
    ]
    # With a single other value, it is the second class.
    others = [text for text in counts if text not in doubtful and not says_unknown(text)]
    return tuple(sorted(doubtful)) if len(others) > 1 else ()


def synonyms(texts: Iterable[str]) -> dict[str, str]:
    """Each rarer spelling, with the commonest that means the same. Case and spacing are not judged here."""
    counts = Counter(text for text in texts if text and math.isnan(_number(text)))
    keys = {_key(text) for text in counts}
    present = [group & keys for group in _SAME if len(group & keys) > 1]
    spellings: dict[frozenset[str] | str, list[str]] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], -len(text), text)):
        groups = [group for group in present if _key(text) in group]
        # "N" beside both "No" and "Normal" could be either.
        spellings.setdefault(groups[0] if len(groups) == 1 else _key(text), []).append(text)
    return {
        text: usual
        for usual, *others in spellings.values()
        for text in others
        if text.casefold().split() != usual.casefold().split()
    }


def says_unknown(text: str) -> bool:
    if text[-1:].isdigit():
        return False
    return bool(_MARKS.fullmatch(text) or _UNKNOWN.fullmatch(re.sub(r"[\W_]", "", text.casefold())))


def _key(text: str) -> str:
    """Without what only joins two words. A sign counts: `ER-/PR+` is not `ER+/PR+`."""
    return _JOINING.sub("", " ".join(text.casefold().split()))


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _numbers(counts: Counter[str]) -> Counter[float]:
    numbers: Counter[float] = Counter()
    for text, count in counts.items():
        if not math.isnan(number := _number(text)):
            numbers[number] += count
    return numbers


def _is_code(number: float) -> bool:
    return number.is_integer() and bool(_NUMERIC_CODE.fullmatch(str(int(number))))


def _codes_among_words(counts: Counter[str]) -> set[float]:
    """Where the classes have names, a number such as 999 is none of them."""
    numbers = set(_numbers(counts))
    named = sum(math.isnan(_number(text)) and not says_unknown(text) for text in counts)
    return numbers if named > 1 and all(map(_is_code, numbers)) else set()


def _codes_apart(numbers: Counter[float]) -> set[float]:
    """Codes far outside the values that are no codes. Several may stand together, as 998 and 999 do."""
    plain = [number for number in numbers if not _is_code(number)]
    if len(plain) < 2:
        return set()
    low, high = min(plain), max(plain)
    few, whole = len(plain) <= _FEW_VALUES, all(number.is_integer() for number in plain)

    def is_apart(code: float) -> bool:
        # A long tail can reach a whole number such as 9 or 88 once, by chance.
        deliberate = few or not whole or numbers[code] > 1 or abs(code) > 900
        if code < 0 <= low:
            return code <= -9 or (not few and numbers[code] > 1)
        return deliberate and max(low - code, code - high) >= 2 * (high - low)

    return {code for code in numbers if _is_code(code) and is_apart(code)}


def _stands_out(code: float, numbers: Counter[float]) -> bool:
    """Whether the code lies beyond a gap, or is far commoner than the values nearest to it."""
    others = sorted((number for number in numbers if number != code), key=lambda number: abs(number - code))
    if len(others) < 2:
        return False
    low, high = min(others), max(others)
    if code < 0 <= low:
        return True
    if len(others) <= _FEW_VALUES:
        return max(low - code, code - high) > high - low
    heaped = numbers[code] >= max(3, 4 * median(numbers[number] for number in others[:6]))
    return heaped and (abs(code) >= 999 or not low < code < high)
