"""Paraphrase lists, glossaries and WordNet."""

import gzip
import json
import shutil
import zipfile

import pytest

from latalign.embeddings import ppdb, wordnet
from latalign.embeddings.glossary import read_glossary
from latalign.embeddings.ppdb import load_paraphrases
from latalign.embeddings.wordnet import Entry, find_wordnet, load_wordnet
from latalign.errors import InputError, LatalignWarning


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("LATALIGN_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def write(tmp_path):
    def call(content, name="words.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return call


PAIRS = [("sofa", "couch"), ("sofa", "Settee"), ("café", "bistro")]
CSV = "sofa,couch\nsofa,Settee\ncafé,bistro\n"
TABLES = {
    "commas": CSV,
    "commas and spaces": CSV.replace(",", " , "),
    "tabs and crlf": CSV.replace(",", "\t").replace("\n", "\r\n"),
    "spaces": CSV.replace(",", " "),
    "excel's semicolons": ("sep=;\n" + CSV.replace(",", ";")).encode("utf-8-sig"),
    "excel's unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "bom and header": "\ufeffWord,Synonym\n" + CSV,
    "title and empty cells": "Our terms,,\n,,\nterm 1,term 2,\n" + CSV.replace("\n", ",\n"),
    "notes": "word_a,word_b,note\n" + CSV.replace("\n", ',"checked,\nby me"\n'),
    "relations": "word,other,relation\n" + CSV.replace("\n", ",synonym\n"),
    "relation first": "type,word,other\n" + "".join(f"same,{a},{b}\n" for a, b in PAIRS),
    "empty column": "word,,synonym\n" + CSV.replace(",", ",,"),
    "quoted": "".join(f'"{a}","{b}"\n' for a, b in PAIRS),
    "quoted between spaces": "".join(f'"{a}" "{b}"\n' for a, b in PAIRS),
    "tabs and one term quoted": CSV.replace(",", "\t").replace("Settee", '"Settee"'),
    "comments and blank lines": "# furniture\n\n" + CSV.replace("\n", "\n\n"),
    "gzip": gzip.compress(CSV.encode()),
}
PPDB_FORMATS = {
    "1.0": "".join(f"[NN] ||| {a} ||| {b} ||| Abstract=0 p(e|f)=1,5 ||| 0-0\n" for a, b in PAIRS)
    + "[NP] ||| the sofa ||| a couch ||| Abstract=0 ||| 0-0\n"
    + "[X] ||| [NN,1] ||| [NNS,1] ||| Abstract=1 ||| 0-0\n",
    "2.0": "".join(f"[NN] ||| {b} ||| {a} ||| Score=4 ||| 0-0 ||| Equivalence\n" for a, b in PAIRS)
    + "[JJ] ||| hot ||| cold ||| Score=3 ||| 0-0 ||| Exclusion\n",
    "word lists": "sofa couch Settee\ncouch sofa\nalone\ncafé bistro\n",
    "scores": CSV.replace("\n", ",0.9\n"),
    "opposites": CSV + "hot,cold,opposite\n",
}


@pytest.mark.parametrize("name", TABLES | PPDB_FORMATS)
def test_every_format_gives_the_same_paraphrases_and_fingerprint(write, name):
    loaded = load_paraphrases(write((TABLES | PPDB_FORMATS)[name]))
    assert sorted(loaded.related("sofa")) == ["couch", "settee"]
    assert [*loaded.related("settee"), *loaded.related("bistro")] == ["sofa", "café"]
    assert not loaded.related("hot")
    assert len(list(loaded.pairs())) == 3
    assert loaded.fingerprint == load_paraphrases(write(CSV, "plain.csv")).fingerprint


@pytest.mark.parametrize("name", TABLES)
def test_a_glossary_as_people_save_it(write, name):
    assert read_glossary(write(TABLES[name])) == (PAIRS, [])


def test_a_glossary_in_a_workbook_or_json(tmp_path, write):
    from openpyxl import Workbook

    book = Workbook()
    for row in [("word", "other", "relation"), *PAIRS, ("hot", "cold", "opposite")]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert read_glossary(tmp_path / "words.xlsx") == (PAIRS, [("hot", "cold")])
    assert load_paraphrases(tmp_path / "words.xlsx").related("couch") == ("sofa",)
    lines = "".join(f'{{"word": "{a}", "antonym": "{b}"}}\n' for a, b in PAIRS)
    assert read_glossary(write(lines, "words.jsonl")) == ([], PAIRS)


def test_a_glossarys_format_is_told_by_its_content(write):
    records = [{"en": a, "us": b} for a, b in PAIRS]
    lines = "\n".join(map(json.dumps, records))
    for content in (lines, json.dumps(PAIRS), json.dumps(records), json.dumps({"all": records})):
        assert read_glossary(write(content, "words")) == (PAIRS, [])


@pytest.mark.parametrize(
    "terms",
    [{"sofa": "couch", "car": "auto"}, {"sofa": ["couch", "settee"], "car": ["auto", "van"]}],
)
def test_terms_as_the_keys_of_one_object_are_not_taken_for_columns(write, terms):
    with pytest.raises(InputError, match=r"one JSON object.*write a list of pairs"):
        read_glossary(write(json.dumps(terms), "words.json"))


@pytest.mark.parametrize(("same", "contrary"), [("", "opposite"), ("=", "!="), ("Syn", "ANTONYM")])
def test_the_spellings_of_relations(write, same, contrary):
    path = write(f"source,target,{contrary}\nNA,null,{same}\nbug,defect\n")
    assert read_glossary(path) == ([("NA", "null"), ("bug", "defect")], [("source", "target")])


@pytest.mark.parametrize("name", ["antonym", "Antonym(s)", "Opposite of", "opposite_term"])
def test_a_header_can_make_every_pair_an_opposite(write, name):
    assert read_glossary(write(f"word,{name}\nhot,cold\n")) == ([], [("hot", "cold")])


def test_a_word_that_only_starts_as_a_columns_name_makes_no_header(write):
    assert read_glossary(write("opposite,oppositely\n" + CSV)) == (
        [("opposite", "oppositely"), *PAIRS],
        [],
    )


@pytest.mark.filterwarnings("ignore::latalign.errors.LatalignWarning")
@pytest.mark.parametrize(
    ("first", "pairs"),
    [
        ("word,Opposite of", "word,Opposite of\n"),
        ("en,us,relation type", "en,us\nen,relation type\n"),
        ("word,other,0.8", ""),
    ],
)
def test_paraphrases_keep_the_fingerprint_that_saved_models_know(write, first, pairs):
    known = load_paraphrases(write(CSV + pairs, "pairs.csv")).fingerprint
    assert load_paraphrases(write(f"{first}\n{CSV}"), known).fingerprint == known


@pytest.mark.parametrize("read", [read_glossary, load_paraphrases])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "lonely,\n", "line 4: expected two words"),
        (CSV + '"open,quote\nmore,words\n', 'line 4: a cell opens with "'),
        ("\n", "no pairs"),
        (b"\x00\x01\x02", "not text"),
    ],
)
def test_bad_tables_are_refused_with_the_place(write, read, content, message):
    with pytest.raises(InputError, match=rf"words\.txt.*{message}"):
        read(write(content))


def test_an_unknown_relation_is_refused(write):
    with pytest.raises(InputError, match="line 4: the third column says 'oposite'"):
        read_glossary(write(CSV + "hot,cold,oposite\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "ice box,fridge\n", "pairs with a phrase: 1"),
        ("[NP] ||| the sofa ||| a couch ||| Abstract=0\n", "no pairs of single words"),
    ],
)
def test_pairs_that_cannot_be_used_are_reported(write, content, message):
    with pytest.warns(LatalignWarning, match=message):
        load_paraphrases(write(content))


def test_further_cells_with_no_header_are_paraphrases(write):
    with pytest.warns(LatalignWarning, match="line 2: every further cell, such as 'settee'"):
        loaded = load_paraphrases(write("café,bistro\nsofa,couch,settee\n"))
    assert loaded.related("settee") == ("sofa",)


def test_the_default_paraphrases_are_fetched_unless_a_model_finds_its_copy(write, monkeypatch):
    fetched = []
    monkeypatch.setattr(ppdb, "public_file", lambda name, *_: fetched.append(name) or write(CSV))
    fingerprint = load_paraphrases().fingerprint
    assert load_paraphrases(None, fingerprint).related("couch") == ("sofa",)
    assert fetched == ["ppdb/ppdb-xl.txt"]
    with pytest.raises(InputError, match=r"is not what the model .* --ppdb"):
        load_paraphrases(None, "0" * 32)


@pytest.mark.parametrize(
    "name", ["ppdb/ppdb-xl.txt", "ppdb/ppdb-1.0-xxxl-lexical.extended.synonyms.uniquepairs"]
)
def test_the_published_lists(public_data, name):
    loaded = load_paraphrases(public_data(name))
    for line in public_data(name).read_text(encoding="utf-8").split("\n")[::50]:
        if line.isascii() and len(words := line.split()) > 1:
            assert set(words[1:]) - {words[0]} <= set(loaded.related(words[0]))
            assert words[0] in (*loaded.related(words[1]), words[1])


# Each synset is its lexicographer file, its words, and pointers to other synsets by number.
SYNSETS = {
    "noun": [
        (3, "organism", []),
        (5, "animal", ["@ 0 n 0000"]),
        (5, "dog domestic_dog", ["@ 1 n 0000"]),
        (5, "Lassie", ["@i 2 n 0000"]),
        (5, "mouse", ["@ 1 n 0000"]),
        (6, "mouse", []),
        (18, "mouse", ["@ 0 n 0000"]),
        (18, "sleeper", ["+ 1 v 0101"]),
    ],
    "verb": [
        (29, "snore", ["* 1 v 0000"]),
        (29, "sleep", ["+ 7 n 0101"]),
        (38, "dog", ["@ 3 v 0000"]),
        (38, "chase", ["@ 2 v 0000"]),
    ],
    "adj": [
        (0, "big large", ["! 1 a 0101", "! 1 a 0202", "& 2 s 0000"]),
        (0, "little small(a)", []),
        (0, "huge", []),
    ],
    "adv": [(2, "hugely", ["\\ 2 a 0101"])],
}
EXCEPTIONS = {"noun": "mice mouse", "verb": "slept sleep", "adj": "bigger big", "adv": ""}


def write_wordnet(folder, first_offset=100, newline="\n"):
    folder.mkdir(parents=True)
    files = {"cntlist.rev": ["dog%1:05:00:: 1 2", "dog%2:38:00:: 1 7"]}
    for ending, letter in zip(SYNSETS, "nvar", strict=True):
        data, senses = ["  1 a licence"], {}
        for number, (category, text, pointers) in enumerate(SYNSETS[ending]):
            offset, words = f"{first_offset + number:08}", text.split()
            fields = [offset, f"{category:02} {letter} {len(words):02x}"]
            fields += [*(f"{word} 0" for word in words), f"{len(pointers):03}"]
            for symbol, target, pos, ends in map(str.split, pointers):
                fields.append(f"{symbol} {first_offset + int(target):08} {pos} {ends}")
            data.append(" ".join(fields) + " | a gloss")
            for word in words:
                senses.setdefault(word.lower().removesuffix("(a)"), []).append(offset)
        files[f"data.{ending}"] = data
        files[f"index.{ending}"] = [
            f"{word} {letter} {len(found)} 1 @ {len(found)} 0 {' '.join(found)}"
            for word, found in senses.items()
        ]
        files[f"{ending}.exc"] = [EXCEPTIONS[ending]]
    for name, lines in files.items():
        (folder / name).write_bytes((newline.join(lines) + newline).encode())
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_wordnet(tmp_path / "WordNet" / "dict")


@pytest.fixture
def entry(folder):
    return load_wordnet(folder.parent).entry


def test_base_forms(entry):
    forms = ["mice", "animals", "slept", "snoring", "chased", "bigger", "largest", "domestic dogs"]
    bases = ["mouse", "animal", "sleep", "snore", "chase", "big", "large", "domestic dog"]
    assert [entry(form).lemmas for form in forms] == [(base,) for base in bases]
    assert entry("blorft") == entry("") == entry("animaled") == Entry()


def test_senses_and_hypernyms(entry):
    assert entry("big").senses == entry("large").senses != entry("small").senses
    mouse = entry("mice")
    assert (len(mouse.senses), mouse.common_senses) == (3, mouse.senses[:2])
    assert mouse.parents == entry("animal").senses
    assert mouse.ancestors == entry("animal").senses + entry("organism").senses
    assert entry("lassie").parents == entry("domestic dog").senses


def test_verbs_entail_and_may_loop(entry):
    assert (entry("snore").parents, entry("snore").ancestors) == ((), entry("sleep").senses)
    assert entry("chase").ancestors == entry("dog").senses[1:]


def test_relations_between_words(entry):
    assert (entry("bigger").antonyms, entry("large").antonyms) == (("little",), ("small",))
    assert entry("big").similar == entry("huge").senses
    assert (entry("slept").derived, entry("hugely").derived) == (("sleeper",), ("huge",))


def test_the_likeliest_part_of_speech_and_its_category(entry):
    found = [entry(form)[-2:] for form in ("dogs", "mouse", "huge", "hugely")]
    assert found == [("v", 38), ("n", 5), ("a", 0), ("r", 2)]


def test_a_zip_with_other_offsets_is_the_same_wordnet(folder, tmp_path, monkeypatch):
    other = write_wordnet(tmp_path / "other", first_offset=777, newline="\r\n")
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path / "data"))
    (tmp_path / "data/wordnet").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "data/wordnet/wordnet.zip", "w") as archive:
        for file in other.iterdir():
            archive.write(file, f"wordnet/{file.name}")
    assert load_wordnet().fingerprint == load_wordnet(folder).fingerprint
    (other / "adv.exc").write_text("huger hugely\n")
    with pytest.raises(InputError, match=r"other is not what the model .* --wordnet"):
        load_wordnet(other, load_wordnet().fingerprint)


def test_wordnet_is_fetched_when_no_copy_is_installed(folder, tmp_path, monkeypatch):
    archive = tmp_path / shutil.make_archive(tmp_path / "download", "zip", folder.parent)
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path / "empty"))
    monkeypatch.setattr(wordnet, "_SYSTEM_FOLDERS", [str(tmp_path / "absent")])
    monkeypatch.setattr(wordnet, "public_file", lambda *_: archive)
    assert load_wordnet().entry("mice").lemmas == ("mouse",)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("index.adj", None, r"has no index\.adj"),
        ("data.adv", "00000100 02 r\n", r"data\.adv, line 1"),
        ("data.verb", "", "incomplete"),
    ],
)
def test_a_damaged_wordnet_is_refused(folder, name, content, message):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_wordnet(folder)


def test_the_real_wordnet(monkeypatch):
    monkeypatch.undo()  # The user's cache spares reading it again.
    if find_wordnet() is None:
        pytest.skip("needs WordNet 3.0, such as Debian's wordnet-base")
    real = load_wordnet()
    # Saved models hold this, so it must not change.
    assert real.fingerprint == "c6aac9d5217c2bbce2d920ac3568268c"
    lemmas = [real.entry(form).lemmas for form in ("was", "hoping", "geese", "crosses")]
    assert lemmas == [("be",), ("hope",), ("goose",), ("cross",)]
    assert "shut" in real.entry("open").antonyms
    assert real.entry("animal").senses[0] in real.entry("poodles").ancestors
