"""What `check` makes of one sentence: which value, party or denial goes with what."""

import pytest

from latalign import check


@pytest.mark.parametrize(
    ("source", "changed"),
    [
        ("The sensor listens on channels [31, 47].", "The sensor listens on channels [31, 48]."),
        ("The allowed interval is [2, 6].", "The allowed interval is [2, 8]."),
        ("Kernel size: [3, 3]", "Kernel size: [5, 5]"),
    ],
)
def test_a_bracketed_list_of_values_is_no_citation(source, changed):
    assert check(changed, source).support < 0.5 < check(source, source).support


@pytest.mark.parametrize(
    ("source", "changed", "reworded"),
    [
        ("The seller pays for the survey.", "The buyer pays for the survey.", "The seller pays."),
        ("The employer signs the form.", "The employee signs the form.", "The form is signed."),
        ("The ferry runs on weekdays.", "The ferry runs on weekends.", "A ferry runs on weekdays."),
    ],
)
def test_another_word_of_the_same_sort_decides_when_all_else_is_alike(source, changed, reworded):
    assert check(changed, source).support < 0.5 < check(reworded, source).support


@pytest.mark.parametrize(
    ("source", "claim", "right", "wrong"),
    [
        ("Tandems cost £30 a day and scooters £26 a day.", "Scooters cost {} a day.", "£26", "£30"),
        ("Tandems cost £30 a day and scooters £26 a day.", "Tandems cost {} a day.", "£30", "£26"),
        ("Entry is $9 for seniors and $11 for students.", "Entry for students is {}.", "$11", "$9"),
        ("The bakery opens at 8am and the café at 9am.", "The café opens at {}.", "9am", "8am"),
        ("Lengths: oak 240 cm, pine 210 cm, ash 180 cm.", "The pine is {}.", "210 cm", "240 cm"),
        (
            "Nurses get 28 days of leave; porters get 24 days.",
            "Porters get {}.",
            "24 days",
            "28 days",
        ),
    ],
)
def test_of_two_values_in_a_sentence_only_its_own_supports_a_claim(source, claim, right, wrong):
    assert check(claim.format(right), source).verdict == "supported"
    found = check(claim.format(wrong), source)
    assert found.support < 0.5
    assert any(wrong in span.text for span in found.unsupported)


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        ({"item": "lamp", "in_stock": False}, "The lamp is in stock.", "The lamp is not in stock."),
        ("Garden room\n\nBalcony: no", "The Garden room has a balcony.", "It has no balcony."),
    ],
)
def test_a_no_after_a_colon_denies_what_stands_before_it(source, wrong, right):
    assert check(wrong, source).support < 0.5 < check(right, source).support


def test_a_subject_that_is_said_once_holds_for_both_values():
    source = "Adults pay $12 on weekdays and $15 at weekends."
    assert check("Adults pay $15 at weekends.", source).verdict == "supported"


def test_a_short_statement_of_names_is_no_bare_answer():
    assert check("Suites have Wi-Fi.", "All suites come with Wi-Fi.").verdict == "supported"


def test_a_short_sentence_with_there_is_no_bare_answer():
    source = {"name": "Elm Cafe", "parking": False}
    assert check("There is parking.", source).support < 0.5
    assert check("There is no parking.", source).support > 0.5


@pytest.mark.parametrize(
    ("source", "claim", "right", "wrong"),
    [
        ("Boarding is at 2pm and departure at 4pm.", "Departure is at {}.", "4pm", "2pm"),
        ("We mend locks and hinges, but not glass.", "We {} glass.", "don't mend", "mend"),
        ("We mend locks and hinges, but not glass.", "We {} hinges.", "mend", "don't mend"),
        ("The gallery pays the artist £400.", "The {} receives £400.", "artist", "gallery"),
        ("Use it at a depth < 30 m.", "Use it at a depth {} 30 m.", "below", ">"),
    ],
)
def test_what_goes_with_what_in_a_sentence_is_read(source, claim, right, wrong):
    found = [check(claim.format(x), source).support for x in (wrong, right)]
    assert found[0] < 0.5 < found[1]


def test_a_speaker_is_known_in_every_sentence_of_a_turn():
    talk = "Mira: That sounds good. I will book the hall.\nOtto: Thank you. I will order the cake."
    right, wrong = (check(f"{name} will order the cake.", talk) for name in ("Otto", "Mira"))
    assert wrong.support < 0.5 < right.support
    (sentence,) = right.sentences
    assert sentence.evidence[0].text == "I will order the cake."
    assert sentence.words[0].link.start == talk.index("Otto")


@pytest.mark.parametrize("hours", ["11:30-20:00", "11:30-20:0", "11:30am-8pm"])
def test_a_days_hours_are_its_own(hours):
    source = {"name": "Elm Cafe", "hours": {"Monday": "07:15-16:00", "Tuesday": hours}}
    claim = "On Tuesday it is open from 11:30 am to {} pm."
    right, *wrong = (check(claim.format(hour), source).support for hour in (8, 9, 4))
    assert max(wrong) < 0.5 < right


def test_twice_a_figure_is_not_taken_for_a_sum():
    assert check("The trial lasts 14 days.", "New members get a 7-day trial.").support < 0.5


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("more than $50", "more than $55"), ("under $60", "under $50"), ("at least $45", "over $80")],
)
def test_a_bound_holds_only_on_its_own_side_however_the_rest_is_worded(right, wrong):
    source, claim = "The film has grossed $52 million worldwide.", "It earned {} million in total."
    assert check(claim.format(wrong), source).support < 0.5
    assert check(claim.format(right), source).support > 0.5


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("It is.", "It isn't."),
        ("Absolutely!", "Absolutely not."),
        ("Of course. Is there anything else I can help with?", "I'm afraid not."),
    ],
)
def test_a_short_reply_with_nothing_after_it_is_a_yes_or_a_no(yes, no):
    for source, right, wrong in (("Parking is free.", yes, no), ("Parking is not free.", no, yes)):
        found = [check(text, source, question="Is parking free?") for text in (wrong, right)]
        assert found[0].support < 0.5 < found[1].support
        assert found[1].sentences[0].verdict == "supported"


def test_a_copied_sentence_is_free_amid_framing_and_a_copied_fragment_is_not():
    source = "The fee is £8.\n\n## Not covered\n\nDamage that is caused by floods"
    for text in (
        "Good news: the fee is £8 (Source 2).",
        "Here's what I found:\n\n- The fee is £8.",
    ):
        assert check(text, source).support == 1
    assert check("Here's what I found:\n\n- Damage that is caused by floods", source).support < 1


def test_a_short_reply_to_who_is_no_yes():
    found = check("You do.", "You pay for the survey.", question="Who pays for the survey?")
    assert [word.text for word in found.sentences[0].words] == ["You", "do"]
