"""Reads a number, in digits or in words."""

import math
import re
import unicodedata

from latalign.english import measures as english
from latalign.text.values import value as v
from latalign.text.values.value import Value, any_of

# Beyond this, a float would take different serial numbers for the same.
_MOST_DIGITS = 15
_LARGEST_EXPONENT = 99
# The final zeros of a longer number are taken to be rounded.
_MOST_EXACT_DIGITS = 5
_DENOMINATORS = (2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64)

VULGAR = "¼-¾⅐-⅞"
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_EXPONENT = r"(?:(?:\^|\*\*)\(?[-+]?\d+\)?|[⁻⁺]?[⁰¹²³⁴-⁹]+)"
_NUMERAL = re.compile(
    rf"""(?: (?:(?P<whole>\d{{1,3}})[ -]?)?? (?: (?P<vulgar>[{VULGAR}])
                                           | (?<!\d)(?P<above>\d\d?)[/⁄](?P<below>\d\d?) )
           | (?!\d{{1,3}}(?:\ \d{{3}})+,\d\d?(?!\d))
             (?P<point> [1-9]\d{{0,2}} (?: (?:,\d{{3}})++ | (?:,\d\d)+,\d{{3}}
                                        | (?:[ '’_]\d{{3}})++(?!\ \d) ) (?:\.\d+)?
                      | \d*\.\d+ | \d+ )
           | (?P<comma> [1-9]\d{{0,2}} (?: (?:[. ]\d{{3}})+,\d+ | (?:\.\d{{3}}){{2}} ) | \d+,\d+ )
         ) (?![.,:/⁄]?\d)
         (?: (?P<raised>{_EXPONENT}) | [eE](?P<e>[-+]?\d+) | \ ?[x×*·]\ ?10(?P<ten>{_EXPONENT}) )?
    """,
    re.VERBOSE,
)
_ORDINAL_ENDING = re.compile(any_of(english.ORDINAL_ENDINGS), re.IGNORECASE)
_WORD = re.compile(r"(?:^|\b|(?<=\d))[ -]?(and an? |and |an? |of an? )?([a-z]+)\b", re.IGNORECASE)
_NOT_DIGITS = re.compile(r"\D")
_SCALES = english.SCALES | english.SHORT_SCALES
_NUMBER_WORDS = {*english.SMALL_NUMBERS, *_SCALES, *english.ORDINALS, *english.FRACTIONS}


def read_number(text: str, start: int) -> Value | None:
    found = _NUMERAL.match(text, start)
    number = _in_digits(found) if found else Value(start, start)
    if number and found and (ending := _ORDINAL_ENDING.match(text, number.end)):
        number.end, number.unit = ending.end(), v.Unit(v.RANK)
    elif number and number.end < len(text):
        _add_words(text, number, room=0 if found else 100)
    return number if number and number.end > start and number.figure < 1e200 else None


def _in_digits(found: re.Match[str]) -> Value | None:
    number = Value(*found.span())
    if digits := found["point"] or found["comma"]:
        whole, _, part = digits.partition("." if found["point"] else ",")
        if not whole.isdecimal():
            whole = _NOT_DIGITS.sub("", whole)
        if len((whole + part).lstrip("0")) > _MOST_DIGITS or len(part) > _LARGEST_EXPONENT:
            return None
        number.figure, number.step = float(f"{whole}.{part}0"), 10.0 ** -len(part)
        if not part and len(whole) > _MOST_EXACT_DIGITS:
            number.step = 10.0 ** (len(whole) - len(whole.rstrip("0") or whole))
        number.unsure = bool(found["comma"]) and len(part) > 2
    elif found["vulgar"]:
        number.figure = int(found["whole"] or 0) + unicodedata.numeric(found["vulgar"])
    else:
        # Nobody writes a half as 3/6: that is a score, a date or a blood pressure.
        above, below = int(found["above"]), int(found["below"])
        if below not in _DENOMINATORS or not 0 < above < below or math.gcd(above, below) > 1:
            return None
        number.figure = int(found["whole"] or 0) + above / below
    if power := found["raised"] or found["e"] or found["ten"]:
        exponent = float(power.translate(_RAISED).strip("^*()"))
        if abs(exponent) > _LARGEST_EXPONENT or not 0 < number.figure < 1000 > 1 / number.figure:
            return None
        if found["raised"] and (exponent == 0 or number.figure == 1):
            return None
        if found["raised"]:
            number.figure, number.step = number.figure**exponent, 0.0
        else:
            number.figure, number.step = number.figure * 10**exponent, number.step * 10**exponent
    return number


def _add_words(text: str, number: Value, room: float) -> None:
    """Thousands go into `total`, and `room` is what a further small number must stay below."""
    total, group, last_scale = 0.0, number.figure, math.inf
    while found := _WORD.match(text, number.end):
        link, word = (found[1] or "").lower(), found[2].lower()
        is_first = number.end == number.start
        if word not in _NUMBER_WORDS or (is_first and link not in ("", "a ", "an ")):
            break
        small = english.SMALL_NUMBERS.get(word, english.ORDINALS.get(word, math.inf))
        if small < room and (not link or (link == "and " and room == 100)):
            group, room, number.step = group + small, 10 * (small >= 20), 1.0
            if word in english.ORDINALS:
                number.end, number.unit = found.end(), v.Unit(v.RANK)
                break
        elif word in _SCALES and "and" not in link and (group or (is_first and len(word) > 3)):
            scale = _SCALES[word]
            if (link and not is_first and group >= 1) or last_scale == scale:
                break
            group, room = (group or 1) * scale, 100 * (scale > 12)
            number.step, number.scale = (number.step or is_first) * scale, scale
            if scale >= 1000:
                # "Two thousand crore" multiplies all that came before.
                total, group = total * (scale if scale > last_scale else 1) + group, 0.0
                last_scale = scale
        elif word in english.FRACTIONS and (part := _fraction(word, link, is_first, group)):
            group, room, number.step = part, 0, 0.0
        else:
            break
        number.end = found.end()
    number.figure = total + group


def _fraction(word: str, link: str, is_first: bool, so_far: float) -> float:
    """ "Two and a half" adds, "two thirds" divides, and a bare "quarter" is no number."""
    parts = english.FRACTIONS[word]
    if is_first:
        return 1 / parts if link or parts == 2 else 0
    if link.startswith("and a"):
        return so_far + 1 / parts
    agrees = (so_far > 1) == word.endswith("s")
    return so_far / parts if agrees and not link and so_far < parts else 0
