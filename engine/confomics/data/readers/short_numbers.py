"""Reading numbers of up to eight characters without making a Python object of each.

The eight bytes before a separator are one 64-bit word, so a few whole-array operations turn every cell
into its digits at once. Dividing those by a power of ten gives exactly what `float` would.
"""

import numpy as np

from confomics.arrays import Floats

_EACH_BYTE = 0x0101010101010101
_POWERS_OF_TEN = 10.0 ** np.arange(9)


def short_numbers(text: str) -> Floats | None:
    """The cells between commas, if each is like `-12.5`, `7` or `.5`, or is empty or `NA`; otherwise None."""
    raw = f"0000000,{text},".encode()
    characters = np.frombuffer(raw, np.uint8)
    commas = np.flatnonzero(characters == ord(","))
    spans = np.diff(commas)
    if spans.max() > 10:
        return None
    negative = characters[1:].take(commas[:-1]) == ord("-") if "-" in text else np.zeros(len(spans), bool)
    lengths = spans.astype(np.uint8) - 1 - negative
    if lengths.max() > 8:
        return None
    # The first character is the lowest byte. Digits become 0 to 9, and what precedes the number becomes 0.
    words = np.ndarray(len(raw) - 7, "<u8", raw, strides=(1,))[commas[1:] - 8]
    words ^= ord("0") * _EACH_BYTE
    unused = ((8 - lengths) * 8).astype(np.uint64)
    words >>= unused
    words <<= unused
    missing = lengths == 0
    if "N" in text:
        missing |= (lengths == 2) & (words >> 48 == int.from_bytes(b"NA", "little") ^ 0x3030)
        words[missing] = 0
    digits = words.view(np.uint8)
    is_point = digits == ord(".") ^ ord("0")
    if has_points := is_point.any():
        digits *= ~is_point
        point = is_point.view(np.uint64)
        pointed = point != 0
        if np.count_nonzero(is_point) > np.count_nonzero(pointed) or (pointed & (lengths == 1)).any():
            return None
    if digits.max() > 9 or (negative & missing).any():
        return None
    if has_points:
        decimals = np.bitwise_count(-(point << 8)) >> 3
        words += (words & (point - pointed)) * 0xFF  # The digits before the point move up into its place.
    # Neighbours join into numbers of two digits, then four, then eight.
    for lanes, bits in ((words.view(np.uint16), 8), (words.view(np.uint32), 16), (words, 32)):
        lanes *= 10 ** (bits // 8) << bits | 1
        lanes >>= bits
    values: Floats = words.view(np.int64).astype(np.float64)
    if has_points:
        values /= _POWERS_OF_TEN.take(decimals)
    np.negative(values, out=values, where=negative)
    values[missing] = np.nan
    return values
