import numpy as np
import pytest

from latalign.compiled import kernel
from latalign.compiled import lanes as v
from latalign.compiled.cosines import UNIT, eight_dots, unit_vectors

SMALL = np.dtype([("p", "f4"), ("q", "i4"), ("r", "f4"), ("s", "i4")])
LARGE = np.dtype([("key", "i8"), ("weight", "f4"), ("sorts", "u1"), ("value", "f8")], align=True)


@kernel
def reckon(large, small, start, numbers):
    x, y = v.fields(large, start), v.fields(small, start)
    chosen = v.where((x.key >> 3 & 1 != 0) | (y.p > x.weight), y.p * 2 + x.weight, 0)
    v.store(numbers, 1, chosen + x.value)
    v.store_fields(small, start, (chosen, y.s | x.sorts, y.p, y.q))
    return v.total(chosen), v.largest(y.r), v.as_bits(x.sorts >= 128), x.key[start]


@pytest.mark.parametrize("start", [0, 3])
def test_lanes_reckon_as_numpy_does(start):
    random = np.random.default_rng(start)
    large, small, numbers = np.zeros(11, LARGE), np.zeros(11, SMALL), np.zeros(10)
    for records in (large, small):
        for name in records.dtype.names:
            records[name] = random.uniform(0 if name == "sorts" else -255, 255, len(records))
    block, wanted = slice(start, start + v.WIDTH), small.copy()
    x, y = large[block], small[block].copy()
    picked = (x["key"] // 8 % 2 == 1) | (y["p"] > x["weight"])
    chosen = picked * (2 * y["p"] + x["weight"])
    wanted[block] = list(zip(chosen, y["s"] | x["sorts"], y["p"], y["q"], strict=True))

    total, largest, bits, key = reckon(large, small, start, numbers)
    assert small.tolist() == wanted.tolist()
    assert numbers.tolist() == [0, *(chosen + x["value"]), 0]
    assert total == pytest.approx(chosen.sum(), abs=1e-3)
    assert (largest, key) == (y["r"].max(), x["key"][start])
    assert bits == sum(1 << k for k in range(v.WIDTH) if x["sorts"][k] >= 128)


@kernel
def cosines_with_first(units, rows, found):
    v.store(found, 0, eight_dots(units[0], units, v.load(rows, 0, v.as_lanes(0, np.int32, 8))))


@pytest.mark.parametrize("width", [1, 50, 256, 300])
def test_eight_cosines_are_those_of_the_rounded_vectors(width):
    random = np.random.default_rng(width)
    units, _ = unit_vectors(random.normal(size=(20, width)))
    rows, found = random.integers(20, size=8), np.empty(8, np.float32)
    cosines_with_first(units, rows, found)
    assert found.tolist() == np.float32(units[rows].astype(int) @ units[0] / UNIT**2).tolist()
