import numpy as np
import pytest

from latalign.compiled import kernel
from latalign.compiled.products import TERM, single_dot, sum_rows


@kernel
def sums_and_dot(matrix, terms, sums):
    sum_rows(matrix, terms, sums)
    return single_dot(matrix[0], matrix[1])


@pytest.mark.parametrize("width", [0, 1, 15, 16, 17, 63, 64, 65, 80, 128, 149])
@pytest.mark.parametrize("count", [0, 1, 40])
def test_products_agree_with_numpy_at_any_width(width, count):
    random = np.random.default_rng(width + count)
    matrix, terms = random.normal(size=(9, width)).astype(np.float32), np.zeros(count, TERM)
    terms["id"], terms["value"] = random.integers(9, size=count), random.normal(size=count)
    sums = np.full(width + 1, 7, np.float32)
    dot = sums_and_dot(matrix, terms, sums[:width])
    np.testing.assert_allclose(sums, [*terms["value"] @ matrix[terms["id"]], 7], atol=1e-4)
    assert dot == pytest.approx(matrix[0] @ matrix[1], abs=1e-4)
