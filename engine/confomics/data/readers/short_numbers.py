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
    negative = characters[1:].take(commas[:-1]) == ord("-")
    lengths = np.diff(commas) - 1 - negative
    if lengths.max() > 8:
        return None
    # The first character is the lowest byte. Digits become 0 to 9, and what precedes the number becomes 0.
    words = np.ndarray(len(raw) - 7, "<u8", raw, strides=(1,))[commas[1:] - 8] ^ (ord("0") * _EACH_BYTE)
    unused = ((8 - lengths) << 3).view(np.uint64)
    words >>= unused
    words <<= unused
    missing = lengths == 0
    if "N" in text:
        missing |= (lengths == 2) & (words >> 48 == int.from_bytes(b"NA", "little") ^ 0x3030)
        words[missing] = 0
    point = ((words + 0x76 * _EACH_BYTE) | words) >> 7 & _EACH_BYTE  # 1 in each byte that is no digit.
    words ^= point * (ord(".") ^ ord("0"))
    lone_point = (lengths == 1) & (point != 0)
    if (
        (words & point * 0xFF).any()
        or np.bitwise_count(point).max() > 1
        or (lone_point | (negative & missing)).any()
    ):
        return None
    decimals = np.bitwise_count(-(point << 8)) >> 3
    words += (words & (point - (point != 0))) * 0xFF  # The digits before the point move up into its place.
    # Neighbours join into numbers of two digits, then four, then eight.
    words = words * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF
    words = words * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF
    words = words * (10_000 << 32 | 1) >> 32
    values: Floats = words.view(np.int64) / _POWERS_OF_TEN.take(decimals)
    np.negative(values, out=values, where=negative)
    values[missing] = np.nan
    return values
