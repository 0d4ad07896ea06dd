"""The words of values: numbers, bounds, money, days and times. Units are in `units.tsv`."""

from pathlib import Path

from latalign.english.words import NUMBER_WORDS

UNITS_FILE = Path(__file__).with_name("units.tsv")
"""Written by `recipes.units` from the definitions of pint (BSD-3-Clause)."""

SMALL_NUMBERS = {word: n for word, n in NUMBER_WORDS.items() if n < 100 and word != "dozen"}
SCALES = {word: n for word, n in NUMBER_WORDS.items() if word not in SMALL_NUMBERS}
SCALES |= dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), 1e5) | {"crore": 1e7, "crores": 1e7}
SHORT_SCALES = {"mn": 1e6, "mln": 1e6, "bn": 1e9, "bln": 1e9, "tn": 1e12, "trn": 1e12}
MONEY_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mil": 1e6, "cr": 1e7, "b": 1e9, "t": 1e12}
"""These count only beside a currency, but for the k, M and B that touch a number."""

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
FRACTIONS = {word + end: n for word, n in ORDINALS.items() if n > 2 for end in ("", "s")}
FRACTIONS |= {"half": 2, "quarter": 4, "quarters": 4}
SIGNS = ("minus", "negative")
POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}

# The ways to write each bound before its number, and after it.
BOUNDS = {
    "more": ">, more than, greater than, over, above, exceed, exceeds, exceeding, in excess of",
    "at most": """≤, ⩽, <=, =<, at most, up to, maximum of, a maximum of, maximum, max, max.,
        no more than, not more than, no greater than, not greater than, no longer than,
        no higher than, not over, not above, not exceeding, less than or equal to""",
    "less": "<, less than, fewer than, under, below",
    "at least": """≥, ⩾, >=, at least, minimum of, a minimum of, minimum, no less than,
        not less than, no fewer than, not fewer than, no lower than, not under, not below,
        greater than or equal to, more than or equal to""",
    "about": "~, ≈, ∼, about, around, approximately, approx, approx., roughly, circa, close to",
    "nearly": "nearly, almost",
    "either way": "±, +/-, +-, plus or minus",
    "unequal": "≠, !=, <>",
}
BOUNDS_AFTER = {
    "at least": "or more, or over, or above, or higher, or longer, or older, and over, and above",
    "at most": "or less, or fewer, or under, or below, or lower, or shorter, or younger, and under",
}
UPPER_HINTS = "within maximum max limit limited cap capped most less fewer younger shorter lighter"
UPPER_HINTS += " lower smaller below under later colder cooler slower cheaper narrower thinner"
LOWER_HINTS = "minimum min least more older longer heavier higher larger bigger above over beyond"
LOWER_HINTS += " tops topped passes passed surpasses surpassed exceeded"
LOWER_HINTS += " warmer hotter faster greater taller wider deeper thicker"
"""Near a bare number, one of these may say what another text says with a bound."""

# A currency's code, the signs before its amounts, and its names. "¥" is yen or yuan.
CURRENCIES = {
    "USD": ("$ US$", "dollar, buck, US dollar"),
    "EUR": ("€", "euro"),
    "GBP": ("£ GB£", "quid, pound sterling, pounds sterling, British pound"),
    "JPY": ("JP¥", "yen, Japanese yen"),
    "CNY": ("CN¥ RMB", "yuan, renminbi, Chinese yuan"),
    "INR": ("₹ Rs Rs.", "rupee, Indian rupee"),
    "AUD": ("A$ AU$", "Australian dollar"),
    "CAD": ("C$ CA$ Can$", "Canadian dollar"),
    "NZD": ("NZ$", "New Zealand dollar"),
    "HKD": ("HK$", "Hong Kong dollar"),
    "SGD": ("S$ SG$", "Singapore dollar"),
    "TWD": ("NT$", "Taiwan dollar"),
    "CHF": ("", "franc, Swiss franc"),
    "MXN": ("MX$", "peso, Mexican peso"),
    "BRL": ("R$", "reais"),
    "RUB": ("₽", "rouble, ruble"),
    "KRW": ("₩", "Korean won"),
    "ZAR": ("", "rand"),
    "PLN": ("zł", "zloty"),
    "NGN": ("₦", "naira"),
    "THB": ("฿", "baht"),
    "ILS": ("₪", "shekel"),
    "BTC": ("₿", "bitcoin"),
} | dict.fromkeys(("SEK", "NOK", "DKK", "CZK", "HUF", "AED", "SAR", "KES", "IDR", "MYR"), ("", ""))
COINS = {"cent": "USD", "cents": "USD", "¢": "USD", "pence": "GBP", "paise": "INR"}
SECOND_MEANINGS = {"pound": "£", "pounds": "£", "oz": "fl oz", "ounce": "fl oz", "ounces": "fl oz"}
SECOND_MEANINGS |= {"bps": "bp"}
DOUBTFUL_UNITS = ("in", "t", "d", "A", "N", "J", "K", "M", "U", "pt", "pp", "us", "US", "time")
"""After a space these are units only at the end of a phrase: "5 in a row", "4120 N Elm Ave"."""
UNCOUNTED = "foot yard cup time second degree bit ton buck stone knot barrel mole atmosphere molar"
"""Everyday words too, which an "a" before them does not make a measure."""

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = {name: n for n, own in enumerate(_MONTHS.split(), 1) for name in (own, own[:3])}
MONTHS |= {"sept": 9}
WEEKDAYS = {
    name: n for n, own in enumerate(_WEEKDAYS.split(), 1) for name in (own, f"{own}s", own[:3])
}
WEEKDAYS |= {"tues": 2, "thur": 4, "thurs": 4}
DOUBTFUL_DAYS = ("may", "march", "mar", "sat", "sun", "wed")
DAYS_AHEAD = {"yesterday": -1, "today": 0, "tonight": 0.5, "tomorrow": 1}
HOURS = {"noon": 12, "midday": 12, "midnight": 0}
HALVES_OF_DAY = {"am": 0, "a.m": 0, "in the morning": 0, "pm": 12, "p.m": 12, "at night": 12}
HALVES_OF_DAY |= {"in the afternoon": 12, "in the evening": 12}
MEASURE_WORDS = {"once": (1, "times"), "twice": (2, "times"), "thrice": (3, "times")}
MEASURE_WORDS |= {"hourly": (1, "hour"), "daily": (1, "day"), "weekly": (1, "week")}
MEASURE_WORDS |= {"fortnightly": (2, "week"), "monthly": (1, "month"), "quarterly": (3, "month")}
MEASURE_WORDS |= dict.fromkeys(("yearly", "annually", "annual"), (1, "year"))
DOUBTFUL_RATES = ("biweekly", "bimonthly", "biannual", "biannually")
"""Twice in the period, or once in two. So they are compared as written."""
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = {"x" * (n // 10) + _ROMAN_UNITS[n % 10]: n for n in range(1, 40)}
VERSION_WORDS = ("version", "ver", "v")
OPENING_WORDS = "a an per every each"
LINKING_WORDS = "other and of the to through till until between per past o'clock utc gmt x by one"
"""The small words in the readers' patterns."""
