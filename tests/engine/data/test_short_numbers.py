import itertools
import re

import numpy as np

from confomics.data.readers.short_numbers import short_numbers


def test_every_short_cell_is_read_as_python_does_or_left_alone():
    for length in range(5):
        for cell in map("".join, itertools.product("07.-NA/:e", repeat=length)):
            found = short_numbers(f"1.5,{cell},-3")
            if cell in ("", "NA") or re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", cell):
                np.testing.assert_array_equal(found, [1.5, float(cell.removeprefix("NA") or "nan"), -3])
            else:
                assert found is None, cell


def test_numbers_of_up_to_eight_characters():
    random = np.random.default_rng(0)
    values = random.choice([-1, 1], 20_000) * 10 ** random.uniform(-3, 7.9, 20_000)
    cells = [
        f"{value:.7f}"[: (value < 0) + size]
        for value, size in zip(values, random.integers(1, 9, 20_000), strict=True)
    ]
    np.testing.assert_array_equal(short_numbers(",".join(cells)), list(map(float, cells)))
    np.testing.assert_array_equal(short_numbers("99999999,0,12"), [99_999_999, 0, 12])
    assert short_numbers("1,123456789") is None
