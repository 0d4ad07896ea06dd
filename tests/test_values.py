"""Any spelling of a value equals it, and any change of a digit, sign, bound or prefix conflicts."""

import datetime
import math
from decimal import Decimal
from random import Random

import numpy as np
import pint
import pytest

from latalign.english.measures import UNITS_FILE
from latalign.models.file import load_model
from latalign.pairs.python_input import as_pairs
from latalign.reading import layouts
from latalign.reading.reader import Reader
from latalign.reading.resources import Resources
from latalign.reading.vocabulary import Vocabulary
from recipes import units as recipe

MODEL = load_model()
PINT = pint.UnitRegistry()
FRAMES = ("The reading was {} on the sheet.", "Set it to {}", "| limit | {} |")


def judged(pairs, frames=FRAMES):
    """Each pair in each frame, and its differences."""
    texts = [(frame.format(a), frame.format(b)) for a, b in pairs for frame in frames]
    return zip(texts, MODEL.differences(as_pairs(texts)), strict=True)


def assert_same(pairs, frames=FRAMES):
    assert [(pair, *map(str, found)) for pair, found in judged(pairs, frames) if found] == []


def assert_conflict(pairs, frames=FRAMES):
    assert [
        pair for pair, found in judged(pairs, frames) if not any(d.conflict for d in found)
    ] == []


def table(text):
    return [tuple(side.strip() for side in pair.split("≡")) for pair in text.split(";")]


def spellings(number):
    plain = f"{number:f}"
    found = [plain, f"{number:,f}", f"{number:,f}".replace(",", "\u202f"), f"{number:e}"]
    found += [plain.replace("-", "−"), plain.replace("-", "minus ")]
    mantissa, exponent = f"{number:e}".split("e")
    found.append(f"{mantissa} × 10^{int(exponent)}")
    if abs(number) < 1:
        found.append(plain.replace("0.", ".", 1))
    if abs(number) > 10**6:
        found.append(f"{number.scaleb(-6).normalize():f} million")
    return found


def test_numbers_agree_with_decimal():
    random, same, changed = Random(0), [], []
    for _ in range(300):
        digits = [random.randint(1, 9) for _ in range(random.randint(1, 9))]
        sign, exponent = random.randint(0, 1), random.randint(-len(digits) - 2, 3)
        number = Decimal((sign, digits, exponent))
        place = random.randrange(len(digits))
        digits[place] = digits[place] % 9 + 1
        unit = random.choice((" kg", "%", " euros"))
        written, again = random.choices(spellings(number), k=2)
        same.append((written + unit, again + unit))
        for other in (Decimal((sign, digits, exponent)), -number, number.scaleb(1)):
            changed.append((written + unit, random.choice(spellings(other)) + unit))
    assert_same(same)
    assert_conflict(changed)


PREFIXED = {
    "V": "n u m  k M",
    "W": "u m  k M G",
    "Wh": "m  k M G",
    "Hz": "m  k M G",
    "g": "n u m  k M",
    "L": "u m c  k",
    "m": "n m c  k M",
    "Pa": "m  h k M",
    "mol": "n u m ",
    "B": "k M G T Ki Mi Gi",
    "bit": "k M G Ki",
}


def test_prefixes_agree_with_pint():
    random, same, changed = Random(1), [], []
    for _ in range(300):
        symbol, prefixes = random.choice(sorted(PREFIXED.items()))
        unit, other = (prefix + symbol for prefix in random.sample(prefixes.split(" "), 2))
        number = random.randint(2, 99)
        converted = PINT.Quantity(number, unit).to(other).m
        written = np.format_float_positional(converted, 13, fractional=False, trim="-")
        if len(written) < 13:
            same.append((f"{number} {unit}", f"{written} {other}"))
        changed.append((f"{number} {unit}", f"{number} {other}"))
        changed.append((f"{number + 1} {unit}", f"{written} {other}"))
    assert_same(same, FRAMES[1:])
    assert_conflict(changed)


def test_a_conversion_may_be_rounded_but_not_wrong():
    random, rounded, wrong = Random(2), [], []
    for _ in range(150):
        unit, other = random.choice(
            (("mi", "km"), ("lb", "kg"), ("ft", "cm"), ("psi", "kPa"), ("gal", "L"))
        )
        number, digits = random.randint(60, 999), random.randint(0, 3)
        converted = round(PINT.Quantity(number, unit).to(other).m, digits)
        rounded.append((f"{number} {unit}", f"{converted:.{digits}f} {other}"))
        wrong.append((f"{number} {unit}", f"{converted + 2 * 10**-digits:.{digits}f} {other}"))
    assert [pair for pair, found in judged(rounded) if any(d.conflict for d in found)] == []
    assert_conflict(wrong)


def test_timestamps_agree_with_datetime():
    random, same, changed = Random(3), [], []
    for _ in range(150):
        hours = random.choice((-8, -5, 1, 5.5))
        zone, mirrored = (datetime.timezone(datetime.timedelta(hours=h)) for h in (hours, -hours))
        when = datetime.datetime(2001, 1, 1, 12, tzinfo=zone) + datetime.timedelta(
            random.randrange(9000), random.randrange(10_000)
        )
        utc = when.astimezone(datetime.UTC)
        same.append((when.isoformat(), f"{utc:%Y-%m-%dT%H:%M:%SZ}"))
        same.append((when.isoformat(), f"{utc:%d %B %Y %I:%M:%S %p} UTC"))
        later = when + datetime.timedelta(seconds=random.choice((1, 60, 3600, 43_200, 86_400)))
        changed += [
            (when.isoformat(), t.isoformat()) for t in (later, when.replace(tzinfo=mirrored))
        ]
    assert_same(same)
    assert_conflict(changed)


def test_hours_without_padding_are_times_only_in_a_span():
    assert_same([("8:0-17:0", "08:00-17:00"), ("11:30-20:0", "11:30am-8pm")])
    assert_conflict([("8:0-17:0", "08:00-18:00"), ("2:0", "02:00")])


def test_durations_agree_with_timedelta():
    random, same, changed = Random(4), [], []
    for _ in range(50):
        h, m = random.randint(1, 20), random.randint(1, 58)
        minutes = datetime.timedelta(hours=h, minutes=m) // datetime.timedelta(minutes=1)
        for written in (f"{h}h {m}m", f"{h}h{m}m", f"PT{h}H{m}M", f"{h} hours and {m} min"):
            same.append((written, f"{minutes} minutes"))
            changed.append((written, f"{minutes + 1} minutes"))
    assert_same(same)
    assert_conflict(changed)


BOUNDS = (
    ("> 7 m", "more than 7 m", "over 7 m"),
    ("<7 m", "less than 7 m", "under 7 m"),
    ("≥ 7 m", ">= 7 m", "at least 7 m", "no less than 7 m", "7 m or more"),
    ("≤ 7 m", "<=7 m", "at most 7 m", "not more than 7 m", "up to 7 m", "7 m or less"),
    ("±7 m", "plus or minus 7 m"),
    ("7 m",),
)


def test_each_bound_equals_its_own_spellings_and_no_other():
    frames = ("The gap was {} on the sheet.", "Leave {}")
    assert_same([(a, b) for own in BOUNDS for a in own for b in own], frames)
    others = [(own, theirs) for own in BOUNDS for theirs in BOUNDS if own != theirs]
    assert_conflict([(a, b) for own, theirs in others for a in own for b in theirs], frames)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The load must not exceed 9 kg", "The load must be at most 9 kg"),
        ("Reply within 14 days", "Reply in up to 14 days"),
        ("The minimum stay is 3 nights", "The stay is at least 3 nights"),
        ("It ships in 2-6 weeks", "It ships within 6 weeks"),
        ("Rooms cost $40-90", "Rooms start from $40"),
        ("The rate rose from 2 to 6 percent", "The rate rose to 6 percent"),
        ("The index rose 4 to 310", "The index closed at 310"),
        ("Give 8 mg/kg", "Give 8 mg for each kg"),
        ("The plan costs $9 a month", "The plan costs $9"),
        ("Oslo is colder than Rome", "Rome is warmer than Oslo"),
        ("About 40 guests came", "40 guests came"),
        ("Doors open at 7:15", "Doors open at 7:15 pm"),
        ("We are open from 9 till 5", "We are open from 9 to 5"),
        ("We chose oak rather than pine", "We chose oak over pine"),
        ("The PAS light is on", "The light is on"),
        ("That was a faux pas at the dinner", "That was a blunder at the dinner"),
        ("Geen signed it", "He signed it"),
        ("Four girls play", "Four women play"),
        ("Delays owing to fog are excluded", "Delays from fog are excluded"),
        ("She left with no luggage", "She left without any luggage"),
        ("How should I clean a wok?", "How can I clean a wok?"),
        ("Stop if it runs hotter than 90 °C", "Stop if it runs above 90 °C"),
        ("Check the in- and outputs", "Check the inputs and outputs"),
        (
            "The mill will close after the last harvest, said Ann",
            "Ann said the mill will close after the last harvest",
        ),
    ],
)
def test_no_false_conflict(a, b):
    assert [str(each) for each in MODEL.differences(as_pairs([(a, b)]))[0] if each.conflict] == []


def test_another_languages_negation_counts_in_that_language():
    (found,) = MODEL.differences(as_pairs([("Der Hund bellt", "Der Hund bellt nicht")]))
    assert [each.kind for each in found] == ["negation"]


def test_respellings():
    assert_same(
        table(
            """3/4 cup ≡ three quarters of a cup; 1½ h ≡ 90 min; £.75 ≡ 75 pence; 2^10 ≡ 1,024;
            £2-3 billion ≡ £2 billion to £3 billion; 3 crore rupees ≡ ₹30 million;
            ₹12,50,000 ≡ 12.5 lakh rupees; NZ$9 ≡ 9 New Zealand dollars; $7 CAD ≡ C$7;
            25 basis points ≡ 0.25 percentage points; 8 Mb ≡ 1 MB; 16gb ≡ 16 GB; 750ML ≡ 0.75 L;
            3 at night ≡ 3 am; 20 ℉ ≡ 20 degrees Fahrenheit; 2,5 kg ≡ 2500 g; ５ kg ≡ 5 kg;
            4/5/2030 ≡ 04/05/2030; 10-11 am ≡ 10 am to 11 am; 2.50 kg ≡ 2.5 kg;
            36 consecutive months ≡ 3 years; 10 working days ≡ ten business days; F# ≡ f#;
            7 calendar days ≡ a week; 2 US gallons ≡ 2 gallons; 4% per annum ≡ 4% a year;
            12 300,75 € ≡ €12,300.75; EN 1090 ≡ EN-1090; every other week ≡ every 14 days;
            nine hundred euros (€900) ≡ €900; six per cent (6%) ≡ 6%"""
        ),
        FRAMES[:2],
    )
    assert_same([("($1,200)", "-$1,200")], FRAMES[::2])


def test_a_run_of_spaces_is_one_unless_it_keeps_numbers_apart():
    written = ("six years", "at least 5 mg", "3 May 2031", "$ 4 million", "9 am")
    assert_same([(each, each.replace(" ", gap)) for each in written for gap in ("  ", "\r\n\t")])
    assert_conflict([("six    years", "seven years"), ("12   300", "12,300")])


def test_look_alikes():
    assert_conflict(
        table(
            """140/90 ≡ 70/45; 2/4 ≡ 1/2; 16:9 ≡ 4:3; 3-1 ≡ 1-3; 0,250 g ≡ 250 g; 0,250 g ≡ 0.25 g;
            1,500 m ≡ 1.500 m; (-3) ≡ (3); y=-2 ≡ y=2; ($9) ≡ $9; (-$9) ≡ $9; q<.01 ≡ q<.1; 2³ ≡ 23;
            2⁻³ ≡ 2³; 3 pp ≡ 3%; 1 Gb ≡ 1 GB; 1 GiB ≡ 1 GB; 2 KiB ≡ 2 kB; 1 GB ≡ 1024 MB;
            ¥90 ≡ 90 yen; ¥90 ≡ 90 yuan; A$5 ≡ $5; 5 ₴ ≡ 5 ₫; 3 tons ≡ 3 tonnes; 2 mM ≡ 2 mm;
            1 month ≡ 30 days; 2 hours ≡ 121 minutes; 1 mile ≡ 2 km; 7-Jan-31 ≡ 7 January 2031;
            4/5/2030 ≡ 5/4/2030; 4/5/2030 ≡ 4 May 2030; 9:30 ≡ 21:30; 1.20 ≡ 1.2; 4.2.1 ≡ 4.21;
            v1.10 ≡ v1.1; 7(a) ≡ 7(b); 0042 ≡ 42; [21, 25] ≡ [21, 26]; 6*7 ≡ 6+7; A-1-23 ≡ A-12-3;
            >= 1.2.3 ≡ < 1.2.3; 12345678901234567 ≡ 12345678901234568; 8 miles ≡ 8 yiles;
            https://a.example/x1 ≡ https://b.example/x1; 2031-13-01 ≡ 2031-12-01;
            ten (10) days ≡ twenty (10) days; ten (10) days ≡ ten (20) days; O+ ≡ O-; AB- ≡ AB+;
            F# ≡ F; C++ ≡ C#; 10 working days ≡ 10 days; 2 US gallons ≡ 2 imperial gallons;
            4% per annum ≡ 4% per week; EN 1090 ≡ EN-1091; 4 hours ≡ 7 more hours; CET+1 ≡ CET-1;
            9 euros ≡ 8 extra euros; bimonthly ≡ monthly; biweekly ≡ fortnightly;
            every month ≡ every three months; every day ≡ every other day; each hour ≡ each day"""
        ),
        FRAMES[:1],
    )


def test_a_part_of_a_range_or_a_rate_is_another_amount():
    pairs = table(
        """2-6 weeks ≡ 2 weeks; 2–6 weeks ≡ 6 weeks; 10 to 15 kg ≡ 15 kg; $4-9 million ≡ $9 million;
        between 20 and 30 ≡ 20; two or three ≡ three; 1-40 m ≡ 100 cm; 8 mg/kg ≡ 8 mg;
        8 mg per litre ≡ 8 mg; 40 mg/5 ml ≡ 40 mg; 30 ml/h ≡ 30 ml; $19 an hour ≡ $19"""
    )
    assert_conflict([*pairs, *(pair[::-1] for pair in pairs)], FRAMES[:2])


@pytest.mark.parametrize(
    "words", ["warmer colder", "smoother coarser", "healthier sicker", "leaner fatter"]
)
def test_comparatives_of_opposites_are_opposed(words):
    assert_conflict([words.split()], ["The second one is {} now"])


@pytest.mark.parametrize(
    ("a", "b"), [("Summit Ltd", "Peak Ltd"), ("Pay Rapid Freight today", "Pay Swift Freight today")]
)
def test_a_name_has_no_synonyms(a, b):
    assert [each.kind for each in MODEL.differences(as_pairs([(a, b)]))[0]] == ["name"]


def test_composed_and_decomposed_accents_score_alike():
    composed, decomposed = "Meet at the caf\u00e9", "Meet at the cafe\u0301"
    scores = MODEL.score(as_pairs([(composed, composed), (composed, decomposed)]))
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("source", "claim", "borne_out"),
    [
        ("7,912", "nearly 8,000", True),
        ("7,912", "about 8,000", True),
        ("7,912", "over 7,000", True),
        ("$3.46 million", "roughly $3.5 million", True),
        ("9 May 2031", "May 2031", True),
        ("7,912", "over 8,000", False),
        ("7,912", "8,000", False),
        ("7,912", "about 9,000", False),
        ("8,120", "nearly 8,000", False),
        ("at most 35", "under 40", False),
        ("May 2031", "9 May 2031", False),
        ("5", "5 kg", False),
    ],
)
def test_a_value_bears_out_its_fair_roundings(source, claim, borne_out):
    reader = Reader(Resources(close_reading=True), Vocabulary(), symmetric=False)
    flags = reader.read(as_pairs([(source, claim)])).corpus.notes["flags"]
    assert bool(flags[-1] & layouts.BORNE_OUT) == borne_out


def test_no_input_gives_nan_and_no_changed_digit_goes_unseen():
    random = Random(5)
    parts = [*"0123456789" * 2, *"-+.,:/^e()%$<=½²T ", " ", " mg", "e99", "00", " May ", " to "]
    pairs = []
    while len(pairs) < 3000:
        text = "".join(random.choices(parts, k=random.randint(1, 9)))
        if places := [k for k, char in enumerate(text) if char in "123456789"]:
            k = random.choice(places)
            pairs.append((text, f"{text[:k]}{int(text[k]) % 9 + 1}{text[k + 1 :]}"))
    assert all(map(math.isfinite, MODEL.score(as_pairs(pairs))))
    assert [pair for pair, found in judged(pairs, FRAMES[:1]) if not found] == []


def test_the_table_of_units_is_what_pint_defines():
    shipped = [line.split("\t") for line in UNITS_FILE.read_text(encoding="utf-8").splitlines()]
    assert {row[0]: row for row in shipped} == {row[0]: [*map(str, row)] for row in recipe.rows()}


@pytest.mark.parametrize("power", ["99", "-99", "999"])
def test_numbers_at_the_ends_of_the_range_of_floats_are_scored(power):
    pairs = [(f"50^{power}", f"60^{power}"), (f"5e{power}", f"6e{power}"), (f"50^{power}", "2")]
    assert all(map(math.isfinite, MODEL.score(as_pairs(pairs))))
