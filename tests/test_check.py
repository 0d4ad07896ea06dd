"""`latalign.check` with the built-in model."""

import json
import math
import pickle
import subprocess
import sys
import warnings

import pytest
from check_data import LEAFLET, NAMES, STOCK, facts, sentence_of

import latalign
from latalign import InputError, check
from latalign.checking import limits, sources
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
    text = ANSWER.replace("\n", "\r\n") + "Le café 😀 was approved by Dr. Jones in March 2019."
    result = check(text, [LEAFLET.replace("Dosage", "💊 Dosage"), json.dumps(STOCK)])
    assert result.support == pytest.approx(math.prod(s.support for s in result.sentences))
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
        assert all(any(map(each.overlaps, sentence.evidence)) for each in quoted)
        for span in (*sentence.evidence, *quoted):
            assert result.sources[span.source].text[span.start : span.end] == span.text


def test_a_sentence_is_judged_alike_alone_in_a_text_and_in_a_table():
    whole = check(ANSWER, LEAFLET)
    alone = [check(sentence.text, LEAFLET).support for sentence in whole.sentences]
    assert alone == [sentence.support for sentence in whole.sentences]
    model = pickle.loads(pickle.dumps(builtin_checker()))
    pairs = Pairs([LEAFLET, "Nothing here.", LEAFLET], [ANSWER, ANSWER, "Zolvex"])
    assert model.score(pairs)[0, 1] == pytest.approx(whole.support)
    assert model.summaries(pairs)[0] == (pytest.approx(whole.support), texts(whole.unsupported))


FACTS = facts(seed=0)
REPORT = " ".join(map(sentence_of, FACTS))


def test_a_sentence_copied_from_anywhere_is_supported_by_itself():
    result = check(REPORT, REPORT)
    assert len(result.sentences) == 100
    for sentence in result.sentences:
        assert sentence.support > 0.95
        assert [(e.start, e.end) for e in sentence.evidence] == [(sentence.start, sentence.end)]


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


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (
            '{"a": {"bigOne": [1.50, null]}, "c_d": true}',
            "a / big one: 1.50|a / big one: unknown|c d: yes",
        ),
        ('{"openOnSunday": false, "WiFi": "free"}', "open on sunday: no|WiFi: free"),
        ('\ufeff ["One.", "Two."]', "One.|Two."),
        ('{"a": 1}\n{"a": false}\n', "a: 1|a: no"),
        ("[1] A footnote.", None),
        ("[" * 100_000, None),
    ],
    ids=["nested", "short words", "passages", "lines", "prose", "endless"],
)
def test_json_becomes_lines(source, lines):
    assert sources.as_lines(source) == (lines and lines.replace("|", "\n"))


@pytest.mark.parametrize("source", ["", " \n", [], "{}", ["", "..."]])
def test_an_empty_source_supports_nothing(source):
    result = check("It is. Cats sleep.", source)
    assert (result.support, result.verdict) == (0, "unsupported")
    assert texts(result.unsupported) == ["It is", "Cats sleep"]


@pytest.mark.parametrize("text", ["", " \n", "---"])
def test_an_empty_text_is_said_to_be_empty(text):
    result = check(text, LEAFLET)
    assert (result.support, result.verdict, result.sentences) == (0, "empty", ())
    assert "empty" in repr(result)


def test_a_source_of_200_000_words_is_searched_and_read_once(monkeypatch):
    read, original = [], sources._read
    monkeypatch.setattr(sources, "_read", lambda *given: read.append(1) or original(*given))
    source = f"{REPORT} " * 180 + "The keeper of the lighthouse owns 7 goats."
    assert len(source.split()) > 200_000
    assert check("The keeper owns 7 goats.", source).sentences[0].evidence[0].end == len(source)
    assert texts(check("The keeper of the lighthouse owns 9 goats.", source).unsupported) == ["9"]
    assert len(read) == 1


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
def test_what_cannot_be_checked_is_refused_unread(text, source, message, monkeypatch):
    monkeypatch.delattr(sources, "_read")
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
