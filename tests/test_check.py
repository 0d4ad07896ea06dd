"""`latalign.check` with the built-in model."""

import json
import math
import pickle
import random
import subprocess
import sys
import warnings

import pytest
from check_data import LEAFLET, NAMES, STOCK, facts, sentence_of

import latalign
from latalign import InputError, check
from latalign.checking import limits
from latalign.checking.model import builtin_checker
from latalign.errors import LatalignWarning
from latalign.models.file import NAMED_MODELS
from latalign.pairs.dataset import Pairs

ANSWER = """Zolvex treats high blood pressure.

- Adults take **50 mg** once a day [1].
- It also prevents migraines and improves sleep.
- A pack has 28 tablets.
"""


def texts(spans):
    return [span.text for span in spans]


def test_each_sentence_gets_a_verdict_evidence_and_conflicts(tmp_path):
    (tmp_path / "leaflet.md").write_text(LEAFLET, encoding="utf-8")
    result = check(ANSWER, [STOCK, tmp_path / "leaflet.md"])
    reworded, changed, invented, from_data = result.sentences
    verdicts = [sentence.verdict for sentence in result.sentences]
    assert verdicts == ["supported", "contradicted", "unsupported", "supported"]
    assert result.verdict == "contradicted"

    assert reworded.evidence[0].text.startswith("Zolvex is used to treat")
    assert (reworded.evidence[0].source, reworded.evidence[0].file) == (
        1,
        str(tmp_path / "leaflet.md"),
    )
    (conflict,) = changed.conflicts
    assert texts(changed.unsupported) == [conflict.text] == ["50 mg"]
    assert (conflict.kind, str(conflict)) == ("quantity", "the source says 5 mg")
    assert "migraines" in " ".join(texts(invented.unsupported))
    assert invented.evidence == invented.conflicts == ()
    assert (from_data.evidence[0].text, from_data.evidence[0].file) == (
        "tablets per pack: 28",
        None,
    )


def test_supports_are_exact_sums_and_offsets_are_true():
    text = ANSWER.replace("\n", "\r\n") + "The café 😀 was approved by Dr. Jones in March 2019."
    result = check(text, [LEAFLET.replace("Dosage", "💊 Dosage"), json.dumps(STOCK)])
    failing = [sentence.support for sentence in result.sentences if sentence.support < 0.5]
    assert result.support == pytest.approx(math.prod(failing))
    assert [source.from_json for source in result.sources] == [False, True]
    for sentence in result.sentences:
        costs = [word.cost for word in sentence.words]
        assert min(costs) >= 0
        assert sentence.support == pytest.approx(math.exp(-sum(costs)), rel=1e-12)
        assert (sentence.verdict == "supported") == (sentence.support >= 0.5)
        assert bool(sentence.unsupported) == (sentence.support < 0.5)
        for span in (sentence, *sentence.words, *sentence.unsupported, *sentence.conflicts):
            assert text[span.start : span.end] == span.text
        quoted = [word.link for word in sentence.words if word.link]
        quoted += [conflict.evidence for conflict in sentence.conflicts]
        for span in (*sentence.evidence, *quoted):
            assert result.sources[span.source].text[span.start : span.end] == span.text


def test_a_text_is_judged_alike_alone_and_in_a_table():
    model = pickle.loads(pickle.dumps(builtin_checker()))
    pairs = Pairs([LEAFLET, "Nothing here.", LEAFLET], [ANSWER, ANSWER, "Zolvex is a tablet."])
    alone = [check(text, source).support for source, text in zip(pairs.a, pairs.b, strict=True)]
    assert model.score(pairs)[:, 1] == pytest.approx(alone)


FACTS = facts(seed=0)
REPORT = " ".join(map(sentence_of, FACTS))


def test_a_sentence_copied_from_anywhere_is_supported_by_itself():
    result = check(REPORT, REPORT)
    assert (len(result.sentences), result.verdict) == (100, "supported")
    for sentence in result.sentences:
        assert [(e.start, e.end) for e in sentence.evidence] == [(sentence.start, sentence.end)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Not that nobody minded, but if it rains none of the 3 may not, unless 4 do.",
        "Under 5 is over 4, and no more than 7 is not less than 6 if you never ask.",
        "I don't know what to say after 4 years but thank you.",
    ],
)
def test_a_copied_sentence_costs_nothing_however_it_is_worded(sentence):
    source = f"## Not covered\n\n{sentence.replace('4', '9')} {sentence}"
    assert check(sentence, source).support == 1


def test_a_copied_item_is_not_supported_under_the_opposite_heading():
    source = "These are not included:\n\n- Wetsuits and dry bags\n- Paddles"
    assert check(source, source).support == 1
    assert check(source.replace(" not", ""), source).verdict != "supported"


@pytest.mark.parametrize("lead_in", ["You may bring these:", "Things to bring:"])
def test_an_item_keeps_the_yes_or_no_of_its_list(lead_in):
    source = "## Do not bring\n\n- Glass bottles\n- Drones\n\n## Bring\n\n- Sun cream"
    assert check(f"{lead_in}\n\n- Drones", source).verdict == "contradicted"
    assert check(f"{lead_in}\n\n- Sun cream", source).verdict == "supported"
    assert check("Don't bring these:\n\n- Sun cream", source).verdict != "supported"


def test_a_figure_may_be_worked_out_from_its_evidence():
    source = "A day ticket is going up from £38 to £51."
    right, wrong = (check(f"A day ticket is going up by £{x}.", source) for x in (13, 16))
    assert right.support > wrong.support and wrong.verdict != "supported"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Tighten the cap before you set off.", "Loosen the cap before you set off."),
        ("Mooring costs £6 per day.", "Mooring costs £6 per week."),
        (
            "Returns are accepted for 30 days.",
            "Returns are accepted for 30 days, and the postage is free.",
        ),
    ],
)
def test_a_rival_wording_or_a_short_invented_clause_fails(right, wrong):
    source = """Do up the cap before setting off. The daily mooring fee is £6. We accept returns
        for 30 days. Gifts are wrapped on request. The car park is free."""
    assert check(wrong, source).support < 0.5 < check(right, source).support


def other_name(fact):
    return NAMES[NAMES.index(fact["name"]) - 1]


@pytest.mark.parametrize(
    ("field", "change", "kind"),
    [
        ("number", lambda fact: fact["number"] + 1, "quantity"),
        ("number", lambda fact: FACTS[FACTS.index(fact) - 1]["number"], "quantity"),
        ("name", lambda _: "Sorensen", "name"),
        ("name", other_name, "name"),
        ("no", lambda fact: "" if fact["no"] else " not", "negation"),
    ],
    ids=["new number", "number from elsewhere", "new name", "name from elsewhere", "negation"],
)
def test_one_changed_word_is_found_and_marked(field, change, kind):
    changed = [sentence_of(fact, **{field: change(fact)}) for fact in FACTS]
    result = check(" ".join(changed), REPORT)
    for fact, sentence in zip(FACTS, result.sentences, strict=True):
        # Where a negation is gone, the word that it denied is marked.
        word = str(change(fact)).strip() or fact["form"].split("{no}")[1].split()[0]
        assert texts(sentence.unsupported) == [word], sentence.text
        assert [conflict.kind for conflict in sentence.conflicts] == [kind], sentence.text
        assert sentence.evidence[0].text == sentence_of(fact)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Adults take five milligrams once a day.", "supported"),
        ("It was approved by Dr. Patel in 2019.", "supported"),
        ("Zolvex is not in stock.", "supported"),
        ("Zolvex is in stock.", "contradicted"),
        ("Store the tablets above 25 °C.", "contradicted"),
        ("Napoleon invaded Russia with 600,000 men.", "unsupported"),
    ],
)
def test_values_and_fields_are_read_for_their_meaning(text, verdict):
    assert check(text, [LEAFLET, STOCK]).verdict == verdict


def test_a_sentence_may_draw_on_several_sources():
    parts = ["The bridge opened in 1932.", "Geese fly south.", "The bridge carries two railways."]
    (sentence,) = check("The bridge opened in 1932 and carries two railways.", parts).sentences
    assert sentence.verdict == "supported"
    assert sorted(each.source for each in sentence.evidence) == [0, 2]


TERMS = """# Canoe hire

| Boat | Hourly rate | Seats | Weight (kg) |
|---|---|---|---|
| Otter | £12 | 2 | 31 |
| Heron | £19 | 4 | 48 |

## Not included
- Wetsuits
- Dry bags

## Rules
Hirers may leave their boat at Mill Lock. The deposit is ~~£30~~ £45. <!-- Lunch is free. -->
The deposit is returned if the boat is un-
damaged. Children who are under twelve and cannot swim fifty metres are not
allowed on the river. Last summer we carried 23,640 passengers. The boathouse is shut on Wednesday.
"""
FLEET = {"vans": [{"name": "Mule", "payload_kg": 900}, {"name": "Ox", "payload_kg": 1400}]}
OTHERS = [sentence_of(fact) + " Tickets cost £19, and lunch is free." for fact in FACTS[:11]]


@pytest.mark.parametrize(
    ("right", "wrong", "word"),
    [
        ("The Otter costs £12 an hour.", "The Otter costs £19 an hour.", "£19"),
        ("The Heron weighs 48 kg.", "The Heron weighs 48 lb.", "48 lb"),
        ("The Ox has a payload of 1.4 tonnes.", "The Ox has a payload of 900 kg.", "900 kg"),
        ("Wetsuits are not included.", "Wetsuits are included.", "included"),
        (
            "Hirers can leave their boat at Mill Lock.",
            "Hirers must leave their boat at Mill Lock.",
            "must",
        ),
        ("The deposit is £45.", "The deposit is £30.", "£30"),
        (
            "The deposit is returned if the boat is undamaged.",
            "The deposit is returned.",
            "returned",
        ),
        (
            "Children under twelve who cannot swim are not allowed on the river.",
            "Children under twelve who cannot swim are allowed on the river.",
            "allowed",
        ),
        (
            "Last summer we carried nearly 24,000 passengers.",
            "Last summer we carried over 24,000 passengers.",
            "24,000",
        ),
    ],
    ids=["row", "unit", "record", "heading", "strength", "struck", "condition", "not", "bound"],
)
def test_a_fault_is_marked_whatever_else_is_retrieved(right, wrong, word):
    sources = [TERMS, FLEET]
    crowd = random.Random(0).sample([*sources, *OTHERS], len(OTHERS) + 2)
    for given in (sources, crowd):
        assert check(right, given).verdict == "supported"
        assert word in " ".join(texts(check(wrong, given).unsupported))


FRAMING = [
    "What a fun plan!",
    "Thanks so much for writing in.",
    "Do get back to me if I can help further.",
    "The provided terms don't say whether dogs may come along.",
    "Here's what the terms say:",
    "I appreciate you asking.",
    "Have a brilliant weekend!",
    "Shall I look into anything else?",
    "I'm sorry, I can't see that in the documents.",
    "Enjoy the river!",
]
INVENTED = [
    "It comes with a lifetime warranty.",
    "We also offer gift wrapping.",
    "Picnics are provided!",
    "Our guides speak French.",
    "You can pay by cheque.",
    "There's no booking fee.",
]


def test_framing_claims_nothing_and_costs_nothing():
    results = [check(f"{text}\n\nThe deposit is £45.", TERMS) for text in FRAMING]
    framed = [result for result in results if result.sentences[0].verdict == "no claim"]
    # It is learned, and none of these was among the examples.
    assert len(framed) >= len(FRAMING) - 1
    for framing, claim in (result.sentences for result in framed):
        assert (framing.support, framing.words, claim.verdict) == (1, (), "supported")
    assert all(result.support == result.sentences[1].support for result in framed)


def test_an_invented_aside_is_a_claim():
    verdicts = [check(f"The deposit is £45. {x}", TERMS).sentences[1].verdict for x in INVENTED]
    assert "no claim" not in verdicts and verdicts.count("supported") <= 1


@pytest.mark.parametrize(
    "form",
    [
        "Good news: {} (Source 4).",
        "I can't find anything on dogs, but {} [doc7].",
        "{}.[^2]\n\n[^2]: https://example.org/hire",
    ],
)
def test_a_claim_amid_framing_is_still_checked(form):
    assert check(form.format("the deposit is £45"), TERMS).verdict == "supported"
    assert texts(check(form.format("the deposit is £54"), TERMS).unsupported) == ["£54"]


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("When is the boathouse shut?", "Wednesday.", "Monday."),
        ("How much is the deposit?", "£45", "£19"),
        ("Is the boathouse shut on Wednesday?", "Yes.", "No."),
        ("Are wetsuits included?", "No.", "Yes."),
    ],
)
def test_a_bare_answer_is_checked_as_the_answer_to_its_question(question, right, wrong):
    assert check(right, TERMS, question=question).verdict == "supported"
    assert texts(check(wrong, TERMS, question=question).unsupported) == [wrong.strip(".")]
    assert check(right, TERMS).verdict == "unsupported"


def test_a_cell_of_the_text_is_checked_with_its_row_and_column():
    table = "| Boat | Hourly rate | Seats |\n|---|---|---|\n| Otter | {} | {} |"
    assert check(table.format("£12", 2), TERMS).verdict == "supported"
    assert texts(check(table.format("£19", 3), TERMS).unsupported) == ["£19", "3"]


def test_a_bracketed_list_of_numbers_is_no_citation():
    source = "The relay listens on channels [12, 340]."
    assert check(source, source).verdict == "supported"
    assert check("The relay listens on channels [12, 341].", source).verdict != "supported"


def test_no_one_is_not_a_denied_one():
    text = "No one is allowed on the weir."
    assert check(text, text).verdict == "supported"


def test_evidence_names_its_heading_row_and_column():
    (evidence, *_) = check("The Heron has 4 seats.", TERMS).sentences[0].evidence
    assert (evidence.text, evidence.heading) == ("4", "Canoe hire")
    assert evidence.context == ("Heron", "Seats")


@pytest.mark.parametrize(
    "text", ["Die Kaution ist nicht hoch und wird erstattet.", "押金是四十五英镑。"]
)
def test_a_text_that_is_not_english_gets_no_verdict(text):
    with pytest.raises(InputError, match="not in English"):
        check(text, TERMS)


@pytest.mark.parametrize("source", ["", " \n", [], "{}", ["", "..."]])
def test_an_empty_source_supports_nothing(source):
    assert texts(check("It is.", source).unsupported) == ["It is"]
    result = check("Dogs bark. Cats sleep.", source)
    assert (result.support, result.verdict) == (0, "unsupported")
    assert texts(result.unsupported) == ["Dogs bark", "Cats sleep"]


@pytest.mark.parametrize("text", ["", " \n", "---"])
def test_an_empty_text_is_said_to_be_empty(text):
    result = check(text, LEAFLET)
    assert (result.support, result.verdict, result.sentences) == (0, "empty", ())
    assert "empty" in repr(result)


def test_a_source_of_200_000_words_is_searched():
    source = f"{REPORT} " * 180 + "The keeper of the lighthouse owns 7 goats."
    assert len(source.split()) > 200_000
    assert check("The keeper owns 7 goats.", source).sentences[0].evidence[0].end == len(source)
    assert texts(check("The keeper of the lighthouse owns 9 goats.", source).unsupported) == ["9"]


@pytest.mark.parametrize(
    ("text", "source", "message"),
    [
        (lambda: "a " * (limits.TEXT.words + 1), lambda: "a", "the text has 20,001 words"),
        (lambda: "a", lambda: ["a", "a " * 250_001], "source 2 has 250,001 words"),
        (lambda: "a", lambda: "字" * 4_000_001, "more than 4,000,000 characters"),
        (lambda: "a", lambda: ["a " * 200_001] * 5, "together have 1,000,005 words"),
        (lambda: None, lambda: "a", "not NoneType"),
        (lambda: "a", lambda: [b"a"], "not bytes"),
    ],
)
def test_what_cannot_be_checked_is_refused(text, source, message):
    with pytest.raises(InputError, match=message):
        check(text(), source())


def test_a_model_that_compares_is_refused():
    with pytest.raises(InputError, match="cannot check"):
        check("a", "a", model=latalign.load())


def test_the_built_in_model_is_small_and_needs_nothing_heavy(tmp_path):
    assert NAMED_MODELS["check"].stat().st_size < 5_000_000
    program = (
        "import os, sys; os.environ['LATALIGN_DATA'] = sys.argv[1]; import latalign;"
        "latalign.check('Cats sleep.', 'Dogs bark.');"
        "assert not {'torch', 'pooch', 'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    assert not list(tmp_path.iterdir())


def test_comparing_long_texts_warns_once_and_points_to_check(cli, tmp_path):
    long = " ".join(map(sentence_of, FACTS[:12]))
    (tmp_path / "pairs.tsv").write_text(f"a\tb\nshort\ttext\n{long}\tone\ntwo\t{long} More.\n")
    (tmp_path / "texts.txt").write_text(f"short text\n{long}\n{long} More.\n")
    for command in (
        ("score", "pairs.tsv"),
        ("align", "--input", "pairs.tsv"),
        ("align", long, long, "--unlink", "0-0"),
        ("match", "texts.txt"),
    ):
        result = cli(*command)
        assert (result.code, result.err.count("latalign check")) == (0, 1), command
    assert "latalign check" not in cli("align", sentence_of(FACTS[0]), "short").err
    with pytest.warns(LatalignWarning, match="index 1: .* far longer"):
        latalign.load().predict([("a", "b"), (long, "b")])


def test_a_model_that_learned_from_long_texts_does_not_warn():
    long = [" ".join(map(sentence_of, FACTS[k : k + 10])) for k in range(6)]
    pairs = list(zip(long, reversed(long), strict=True))
    model = latalign.AlignmentRegressor(epochs=1).fit(pairs, range(6), dev=(pairs, range(6)))
    with warnings.catch_warnings(action="error"):
        assert len(model.predict(pairs)) == 6
