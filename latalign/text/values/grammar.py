"""The patterns of values, by the numbers that `match` takes. A group's name may recur."""

import re
from collections.abc import Iterable
from itertools import groupby

from latalign.english import measures as english
from latalign.text.values.units import SIGNS, UNIT_PART
from latalign.text.values.value import BOUNDS, BOUNDS_AFTER

PATTERNS: list[tuple[str, int]] = []


def _add(source: str, flags: int = 0) -> int:
    PATTERNS.append((source, flags))
    return len(PATTERNS)


def _any_of(words: Iterable[str], last: str = "") -> str:
    """The longest of these words or phrases that does not stop inside a word, as a tree."""
    options = [
        re.escape(first) + _any_of([word[1:] for word in own], first)
        if first
        else r"(?![^\W\d])" * last.isalpha()
        for first, own in groupby(sorted(words, reverse=True), lambda word: word[:1])
    ]
    return options[0] if last and len(options) == 1 else f"(?:{'|'.join(options)})"


# Single characters.
_VULGAR, _RAISED = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ODD_DIGITS = f"{_VULGAR}{_RAISED}₀₁₂₃₄₅₆₇₈₉"
DIGIT, LETTER, NO_LETTER = map(_add, (rf"[\d{_ODD_DIGITS}]", rf"[^\W\d_{_ODD_DIGITS}]", r"[\W\d]"))
SPACE, HYPHEN, POINT, COMMA, ZERO, QUOTE = map(_add, (" ", "-", r"\.", ",", "0", "[\"']"))
HASH, SECTION, METRE, TIME_MARK, PLURAL = map(_add, ("#", "§", "m", "T", "[sS]"))

# Numbers.
DIGITS, LETTERS = _add(r"\d+"), _add(r"[^\W\d]+")
_EXPONENT = rf"(?:(?:\^|\*\*)\(?(?:\+|(?P<inverse>-))?\d+\)?|(?:⁺|(?P<inverse>⁻))?[{_RAISED}]+)"
NUMERAL = _add(
    rf"""(?: (?:(?P<whole>\d{{1,3}})[ -]?)?? (?: (?P<vulgar>[{_VULGAR}])
                                           | (?<!\d)(?P<above>\d\d?)[/⁄](?P<below>\d\d?) )
           | (?!\d{{1,3}}(?:\ \d{{3}})+,\d\d?(?!\d))
             (?P<point> [1-9]\d{{0,2}} (?: (?:,\d{{3}})++ | (?:,\d\d)+,\d{{3}}
                                        | (?:[ '’_]\d{{3}})++(?!\ \d) ) (?:\.(?P<decimals>\d+))?
                      | \d*\.(?P<decimals>\d+) | \d+ )
           | (?P<comma> [1-9]\d{{0,2}} (?: (?:[. ]\d{{3}})+,(?P<decimals>\d+) | (?:\.\d{{3}}){{2}} )
                      | \d+,(?P<decimals>\d+) )
         ) (?![.,:/⁄]?\d)
         (?: (?P<raised>{_EXPONENT}) | [eE](?P<ten>(?:\+|(?P<inverse>-))?\d+)
           | \ ?[x×*·]\ ?10(?P<ten>{_EXPONENT}) )?""",
    re.X,
)
ORDINAL_ENDING = _add(_any_of(english.ORDINAL_ENDINGS), re.I)
NUMBER_WORD = _add(
    r"""(?: (?<=\d) | (?<=\w)(?!\w) | (?<!\w)(?=\w) ) [ -]?
    (?: (?P<also>and\ )(?P<article>an?\ )? | (?P<of>of\ )?(?P<article>an?\ ) )?
    (?P<word>[a-z]++)(?!\w)""",
    re.X | re.I,
)

# Units.
UNIT_NAME = _add(
    rf"""[ -]?(?P<name>{UNIT_PART})
    (?: [ ·.-]{{0,2}}(?P<second_name>{UNIT_PART}) (?:[ -]?(?P<third_name>{UNIT_PART}))? )?""",
    re.X,
)
POWER_BEFORE = _add(rf"[ -]?(?P<power>{_any_of(english.POWERS)})\.?", re.I)
POWER_AFTER = _add(r"(?P<power>\^?[23]|[²³])(?!\w)")
PER, NEXT_WORD = _add(r" ?/| per(?= )| an(?= )"), _add(r"[ -][^\W_]")
ON_A_LABEL = _add(r"(?<=\d\d)ML")

# Quantities. A hyphen is a sign only if it clings to what follows, and not to what went before.
UP_TO_NUMBER = _add(
    rf"""\d | (?: (?<![-=])(?P<bound>{_any_of(BOUNDS)})[ -]?? )? (?P<bracket>\()?
    (?: (?<![\w%)°"'])(?:\+|(?P<minus>-)) | (?P<minus>{_any_of(english.SIGNS)})\ )?
    (?: (?P<currency>{_any_of(SIGNS)})\ ? (?:(?P<minus>-)|(?P<bracket>\())? )? [\w./]""",
    re.X | re.I,
)
BOUND_AFTER = _add(rf" (?P<bound>{_any_of(BOUNDS_AFTER)})(?! than)|\+(?!\w)", re.I)
BOUND_SIGN = _add(rf"(?<![-=])(?P<sign>{_any_of(b for b in BOUNDS if not b[0].isalpha())}) ?(?=\w)")
CLOSING_BRACKET = _add(r"\)(?P<more_digits>.\d|\d(?!.))?")
ONE = _add(
    r"(?:an?|(?P<per>per))(?= )|(?<=.)(?P<per>/)|/|(?<=every )(?P<other>other)?|(?<=each )", re.I
)
AGAIN_IN_DIGITS = _add(r" ?\((?P<again>\d[\d,]*)\)")
SCALE = _add(rf" ?(?P<scale>{_any_of(english.MONEY_SCALES)})(?!\w)", re.I)
TOUCHING_SCALE = _add(r"[kKM](?!\w)")
OF_A, AND_A_PART = _add(r"(?: of)? an?(?= )", re.I), _add(r" and (?=an? )", re.I)
BETWEEN_PARTS = _add(r",? and | ?")
DURATION = _add(
    r"""(?P<period>P)? (?:(?P<days>\d{1,4})[dD]\ ?)? (?:(?P<iso>T)|t)?
    (?:(?P<hours>\d{1,4})[hH]\ ?)? (?:(?P<minutes>\d{1,4})[mM]\ ?)? (?:(?P<seconds>\d{1,4})[sS]\ ?)?
    (?<!\ )(?!\w)""",
    re.X,
)

# Dates and times.
_ENDS = r"(?![.,:/]?\d|%)"
_ORDINAL = rf"(?:(?:twenty|thirty)[ -])?{_any_of(english.ORDINALS)}"
_DAY = rf"(?P<day>\d\d?{_any_of(english.ORDINAL_ENDINGS)}?|{_ORDINAL})"
_MONTH = rf"(?P<month>{_any_of(english.MONTHS)})"
_YEAR = r"(?:(?:\.?,?\ ?|\.?\ ?,\ |\ of\ |[-/])(?P<year>[12]\d{3})|[-/](?P<year>\d\d))"
_HOUR = _any_of(word for word, n in english.SMALL_NUMBERS.items() if 1 <= n <= 12)
DATE = _add(
    rf"""(?P<first>\d{{4}}|\d\d?)
      (?: -(?P<middle>\d\d?)- | /(?P<middle>\d\d?)/ | (?P<dot>\.)(?P<middle>\d\d?)\. )
      (?P<last>\d{{4}}|\d\d?) (?![-.,:/]?\d)
    | (?: (?P<month>\d\d?)/(?P<year>(?:19|20)\d\d) | (?P<year>(?:19|20)\d\d)-(?P<month>\d\d) )
      (?![-.,:/]?\w)
    | (?: {_DAY}(?:\ of\ |[-/.]|\.?\ )?{_MONTH}
        | {_MONTH}(?:(?:\.?\ ?|[-/]|\ the\ ){_DAY}{_ENDS}(?![^\W\d]))? ) (?:{_YEAR}{_ENDS})?""",
    re.X | re.I,
)
# Programs write opening hours without padding, as "8:0-17:0".
CLOCK = _add(
    rf"""(?: (?:a\ )?(?P<part>half|quarter|five|ten|twenty(?:[ -]five)?|\d\d?)
             \ (?:past|(?<=quarter\ )(?P<to>to))\ )?
    (?P<iso>(?<=\d)T)? (?P<hour>\d\d?|{_HOUR})
    (?: (?:(?P<colon>:)|\.)
        (?P<minute>[0-5]\d | 0(?=-\d\d?:\d) | (?<=\d-\d:)0 | (?<=\d-\d\d:)0)
        (?::(?P<second>[0-5]\d(?:[.,](?P<split>\d{{1,9}}))?))? )? {_ENDS}
    (?P<oclock>\ o'clock)? (?:\ ?(?P<half>{_any_of(english.HALVES_OF_DAY)}))?""",
    re.X | re.I,
)
ZONE = _add(
    r"""(?:\ ?(?P<zone>Z|UTC|GMT|utc|gmt)(?![^\W\d]))?
    (?: (?P<gap>\ )? (?:\+|(?P<west>-)) (?P<hours>0?\d|1[0-4]) (?::?(?P<minutes>[0-5]\d))?
        (?![.:]?\d) )?""",
    re.X,
)

# Codes. A symbol that is no ordinary punctuation belongs to the number that it touches.
_SYMBOL = r"""[^\w\s()\[\]{}"'.,;:!?|=*#§/\\`<>&@…«»“‘„—•·®™©+-]"""
RUN = _add(
    rf"""(?:(?<![\w)])-(?=[\d.]))? {_SYMBOL}*+ (?:(?<![\w.])\.(?=\d))? [^\W_]++
    (?: (?: [-_/] | [.:](?=\d) | (?<=\d)(?:[,'*+]|\*\*|[eE^][-+])(?=\d) | {_SYMBOL}++ ) [^\W_]++ )*+
    (?:\(\w{{1,4}}\))*+ {_SYMBOL}*+""",
    re.X,
)
GOES_ON = _add(rf"[^\W_]|[_/*+^,']\d|[-_/](?:[A-Za-z]{{1,2}}(?!\w)|[A-Z])|\(\w\)|{_SYMBOL}")
VERSION = _add(rf"{_any_of(english.VERSION_WORDS)}\.? ?(?=\d)", re.I)
SEPARATOR = _add(r"(?<=[^\W\d])[-_/ ]|(?<=\w)[-_/ ](?=[^\W\d])")
DECADE, SLASH = _add("...0s"), _add("/")

# Between values.
STEP = _add(r"no[ -]one(?!\w)|[^\W_]+|\S", re.I)
TO_DIGITS = _add(r"-(?P<upper>\d+)(?P<further>-\d)?")
BRACKET_AFTER = _add(r" ?\(")
RANGE = _add(r" ?[-x×] ?| (?:to|and|or|through|till|until|by) ", re.I)
