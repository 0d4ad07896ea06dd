"""Writing the numbers of an explanation."""

import math
from collections.abc import Sequence
from functools import lru_cache


def decimals_for(size: float, digits: int) -> int:
    """The decimals that show `digits` significant digits of a number of this size."""
    if not 0 < size < math.inf:
        return digits
    return min(6, max(0, digits - 1 - math.floor(math.log10(size))))


@lru_cache
def decimals_of_scale(scale: tuple[float, float] | None) -> int:
    """For a prediction on this scale, or on none."""
    low, high = scale or (0.0, 1.0)
    return decimals_for(high - low, 3)


def signed(value: float, decimals: int) -> str:
    return f"{value or 0.0:+.{decimals}f}"


def rounded_to_sum(values: Sequence[float], total: float, decimals: int) -> list[float]:
    """Rounded so that they add up to `total` as printed: the closest calls go the other way."""
    exact = [value * 10**decimals for value in values]
    units = [round(value) for value in exact]
    missing = round(total * 10**decimals) - sum(units)
    step = 1 if missing > 0 else -1
    order = sorted(range(len(units)), key=lambda k: (not exact[k], step * (units[k] - exact[k])))
    for k in order[: abs(missing)]:
        units[k] += step
    return [unit / 10**decimals for unit in units]
