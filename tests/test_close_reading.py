"""Values, variants of words and conflicts, as the differences of a closely read pair show them."""

import datetime
import hashlib
from pathlib import Path
from random import Random

import numpy as np
import pytest
from demo_data import fitted
from difference_cases import CASES
from scipy import constants

from latalign import load
from latalign.embeddings.english import load_english
from latalign.models.file import load_model
from latalign.pairs.python_input import as_pairs

MODEL = load_model()


def differences(a, b):
    return MODEL.differences(as_pairs([(a, b)]))[0]


def conflicts(a, b):
    return [each.kind for each in differences(a, b) if each.conflict]


def assert_same(a, b):
    assert differences(f"We noted {a} there", f"We noted {b} there") == (), (a, b)


def assert_conflict(a, b, kind):
    assert conflicts(f"We noted {a} there", f"We noted {b} there") == [kind], (a, b)


@pytest.mark.parametrize(("kind", "text", "same", "changed"), CASES)
def test_a_change_is_named_and_scores_below_a_rewording(kind, text, same, changed):
    assert conflicts(text, same) == []
    assert kind in [each.kind for each in differences(text, changed)]
    assert kind == "replaced" or kind in conflicts(text, changed)
    reworded, other = MODEL.score(as_pairs([(text, same), (text, changed)]))
    assert reworded > other


def spoken(number):
    small = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen"""
    tens = "- - twenty thirty forty fifty sixty seventy eighty ninety"
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            joint = " and " if rest < 100 else " "
            return f"{spoken(number // size)} {name}" + (joint + spoken(rest) if rest else "")
    if number < 20:
        return small.split()[number]
    return tens.split()[number // 10] + (f"-{spoken(number % 10)}" if number % 10 else "")


def test_numbers_are_equal_however_they_are_written():
    random = Random(0)
    for _ in range(200):
        number = random.randrange(2, 10 ** random.randint(1, 9))
        assert_same(f"{spoken(number)} sheep", f"{number:,} sheep")
        other = number + 10 ** random.randrange(len(str(number)))
        assert_conflict(f"{spoken(number)} sheep", f"{other:,} sheep", "quantity")


@pytest.mark.parametrize(
    "units",
    [
        {"mm": 1e-3, "centimetres": 1e-2, "km": 1e3, "ft": constants.foot, "miles": constants.mile},
        {"mg": 1e-6, "grams": 1e-3, "kg": 1, "lb": constants.pound, "oz": constants.ounce},
        {"ml": 1e-6, "litres": constants.liter, "gallons": constants.gallon, "bbl": constants.bbl},
        {"ms": 1e-3, "minutes": constants.minute, "h": constants.hour, "weeks": constants.week},
        {"km/h": constants.kmh, "mph": constants.mph, "knots": constants.knot, "m/s": 1},
        {"kPa": 1e3, "bar": constants.bar, "psi": constants.psi, "mmHg": constants.mmHg},
        {"kJ": 1e3, "kWh": 3.6e6, "kcal": 1e3 * constants.calorie, "BTU": constants.Btu},
        {"hectares": constants.hectare, "acres": constants.acre, "sq ft": constants.foot**2},
    ],
    ids=lambda units: next(iter(units)),
)
def test_quantities_are_converted_within_their_dimension(units):
    random = Random(1)
    for _ in range(30):
        (unit, size), (other, other_size) = random.sample(sorted(units.items()), 2)
        number = random.randint(2, 999)
        converted = np.format_float_positional(number * size / other_size, 6, fractional=False)
        a, b = f"about {number} {unit}", f"about {converted.rstrip('.')} {other}"
        assert conflicts(a, b) == [], (a, b)
        assert_conflict(f"{number} {unit}", f"{number} {other}", "quantity")


def test_an_unknown_unit_is_not_a_missing_one():
    assert_conflict("5 mg", "5 mEq", "quantity")
    assert conflicts("Give 5 now", "Give 5 mg now") == []


def test_dates_and_times_are_equal_however_they_are_written():
    random = Random(2)
    dates = ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d-%b-%Y", "%Y/%m/%d", "%b. %d %Y")
    for _ in range(100):
        when = datetime.datetime(1950, 1, 1) + datetime.timedelta(
            minutes=random.randrange(5 * 10**7)
        )
        first, second = random.sample(dates, 2)
        later = when + datetime.timedelta(random.choice((1, 31, 366)))
        assert_same(f"{when:{first}}", f"{when:{second}}")
        assert_conflict(f"{when:{first}}", f"{later:{second}}", "date")
        assert conflicts(f"at {when:%H:%M}", f"at {when:%I:%M %p}") == []
        assert_conflict(f"{when:%I:%M %p}", f"{when + datetime.timedelta(0.5):%I:%M %p}", "date")


def test_an_ambiguous_date_equals_only_the_same_figures():
    for reading in ("3 May 2024", "5 March 2024", "05/03/2024"):
        assert_conflict("03/05/2024", reading, "date")
    assert_same("03/05/2024", "03/05/2024")
    assert_same("13/05/2024", "13 May 2024")
    assert_conflict("03/05/2024", "4 May 2024", "date")


def test_codes_differ_in_every_character_but_not_in_case_hyphens_or_spaces():
    random = Random(3)
    for _ in range(100):
        letters, digits = "".join(random.sample("BDFJQVXZ", 3)), random.sample("123456789", 4)
        code = f"{letters}-{''.join(digits)}"
        assert_same(code, code.replace("-", random.choice(("", " ", "_"))).lower())
        digits[1:3] = digits[2:0:-1]
        assert_conflict(code, f"{letters}-{''.join(digits)}", "code")


@pytest.mark.parametrize(
    ("word", "dressed"),
    [
        ("delivered", "delivred"),
        ("invoice", "invioce"),
        ("occurred", "occured"),
        ("Jürgen", "Juergen"),
        ("façade", "facade"),
        ("labour", "labor"),
        ("government", "govt"),
        ("quality assurance", "QA"),
        ("anti-lock braking system", "ABS"),
        ("profit and loss", "P&L"),
        ("input/output", "I/O"),
        ("data base", "database"),
        ("thirty (30) days", "30 days"),
        ("20 mL/h", "20 millilitres per hour"),
    ],
)
def test_a_word_in_another_dress_is_no_difference(word, dressed):
    assert_same(word, dressed)
    assert_same(dressed, word)


@pytest.mark.parametrize("words", ["trial trail", "form from", "angel angle", "1234 1243"])
def test_another_real_word_or_number_is_no_typing_error(words):
    a, b = words.split()
    assert differences(f"We noted {a} there", f"We noted {b} there")


def test_an_acronym_is_one_link_over_its_words():
    links = MODEL.align("Ask the port authority", "Ask the PA").links
    assert (("port", "authority"), ("PA",)) in [(link.words_a, link.words_b) for link in links]


@pytest.mark.parametrize(
    ("acronym", "words", "spelled"),
    [("W3C", "web 3 consortium", True), ("WAC", "web 49 consortium", False)],
)
def test_only_a_digit_of_an_acronym_stands_for_a_number(acronym, words, spelled):
    links = MODEL.align(f"Ask the {words}", f"Ask the {acronym}").links
    assert any(link.words_a == tuple(words.split()) for link in links) == spelled


def test_a_negation_in_another_sentence_denies_nothing():
    text = "The ferry leaves from the north pier."
    assert conflicts(text, f"{text} He did not go.") == []
    others = f"{text} He did not go.", text.replace("leaves", "does not leave")
    elsewhere, denied = MODEL.score(as_pairs([(text, other) for other in others]))
    assert elsewhere > denied + 0.3


def soup(count, seed):
    """Pairs of the words that rules look for, in no order that they expect."""
    words = """not no never without un- non -free a an the A I II 1 2 12 0.5 1/2 2k 2024 03/05/2024
        9:30 am pm half quarter past to and or of by than per / - . , ( ) $ % ° C mg g m ft
        in " May Sat must may all some at least more up v X7 PC café cafe Rd road dog cat
        safe unsafe 你"""
    random = Random(seed)

    def text(own):
        return "".join(word + random.choice(("", " ", " ")) for word in own)

    pairs = []
    for _ in range(count):
        own = random.choices(words.split(), k=random.randint(0, 12))
        other = random.sample(own, len(own))[random.randint(0, 2) :] + random.sample(
            words.split(), 2
        )
        pairs.append((text(own), text(other)))
    return pairs


def test_differences_come_from_the_alignment_and_point_into_the_texts():
    pairs = as_pairs(soup(1500, seed=4) + [(text, changed) for _, text, _, changed in CASES])
    alignments = list(MODEL.explain(pairs))
    assert MODEL.differences(pairs) == [found.differences for found in alignments]
    conflicting = [any(each.conflict for each in found.differences) for found in alignments]
    assert MODEL.conflicts(pairs).tolist() == conflicting
    for found in alignments:
        assert sorted(k for link in found.links for k in link.a) == list(range(len(found.tokens_a)))
        assert sorted(k for link in found.links for k in link.b) == list(range(len(found.tokens_b)))
        for each in found.differences:
            assert each.a or each.b
            assert tuple(found.text_a[slice(*ends)] for ends in each.offsets_a) == each.words_a
            assert tuple(found.text_b[slice(*ends)] for ends in each.offsets_b) == each.words_b


def test_no_text_differs_from_itself():
    texts = [text for pair in soup(1000, seed=5) for text in pair]
    found = MODEL.differences(as_pairs([(text, text) for text in texts]))
    assert [text for text, own in zip(texts, found, strict=True) if own] == []


def test_a_pair_is_read_alike_in_either_order_and_in_any_company():
    pairs = soup(1000, seed=6)
    scores = MODEL.score(as_pairs(pairs))
    np.testing.assert_array_equal(
        MODEL.score(as_pairs([p[::-1] for p in pairs[::-1]]))[::-1], scores
    )
    assert [MODEL.score(as_pairs([pair]))[0] for pair in pairs[:100]] == scores[:100].tolist()


@pytest.mark.parametrize(
    ("group", "a", "b"), [("values", "2 kg", "2000 g"), ("variants", "invoice", "invioce")]
)
def test_each_part_of_the_reading_can_be_dropped(group, a, b):
    assert not fitted("linear", "similarity", epochs=1).align(a, b).differences
    model = fitted("linear", "similarity", epochs=1, without=group)
    assert model.align(a, b).differences
    assert group not in {weight.group for weight in model.model_.weights()}


def test_a_model_of_the_first_release_lists_the_words_that_differ():
    model = load(
        Path(__file__).with_name("saved_models") / "first-built-in" / "similarity.latalign"
    )
    found = model.align("The red shop is open", "The shop is not open").differences
    assert [(each.kind, each.words_a + each.words_b) for each in found] == [
        ("negation", ("not",)),
        ("dropped", ("red",)),
    ]


def test_the_table_of_english_never_changes_since_saved_models_depend_on_it():
    *words, relations, _derived_signs = load_english()
    digest = hashlib.sha256(b"".join(array.tobytes() for array in (*words, *relations)))
    assert digest.hexdigest()[:16] == "2a74026b03ae0c3d"


@pytest.mark.parametrize("text", ["会议在{}之后举行", "会議は{}のあとです", "ประชุมหลัง{}นะ"])
@pytest.mark.parametrize(("a", "b", "kind"), [("25", "31", "quantity"), ("XK44", "XK45", "code")])
def test_a_value_in_a_script_without_spaces_takes_no_words_with_it(text, a, b, kind):
    (found,) = differences(text.format(a), text.format(b))
    assert str(found) == f"{kind}: {a} → {b}"
