"""Numbers by value, so that "1,000" is "1000" and "19" is not "91"."""

import math
import re

from latalign.english.words import NUMBER_WORDS

_NUMERAL = re.compile(r"[-.]?\d[\d.,:/]*")
_THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
# Beyond this, a float would take different serial numbers for the same.
_MOST_DIGITS = 15


def number_value(form: str) -> float | None:
    """The value of a number; NaN for a time, date or version; None for any other word."""
    if not _NUMERAL.fullmatch(form):
        return NUMBER_WORDS.get(form)
    plain = form.replace(",", "" if _THOUSANDS.fullmatch(form) else ".")
    try:
        return float(plain) if len(plain) <= _MOST_DIGITS else math.nan
    except ValueError:
        return math.nan
