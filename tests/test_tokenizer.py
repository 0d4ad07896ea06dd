import math
import random
import re
import sys

import numpy as np
import pytest

from latalign.errors import InputError
from latalign.pairs.dataset import Pairs
from latalign.text.forms import spellings_of, token_form
from latalign.text.numbers import number_value
from latalign.text.tokenizer import check_lengths, scan, tokenize, written_words


def forms(text, **options):
    return [word.form for word in tokenize([text], **options)[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Shop, open!", "the shop , open !"),
        ("isn't isn’t ISN'T", "is not is not is not"),
        ("can't cannot won't", "can not can not will not"),
        ("we're John's o'clock", "we are john 's o'clock"),
        ("1,000.50 -3 10:30 1/2 3.", "1,000.50 -3 10:30 1/2 3 ."),
        ("Straße ＡＢＣ ﬁne Cafe\u0301", "strasse abc fine caf\xe9"),
        ("今天OK很好", "今 天 ok 很 好"),
        ("see https://example.org/a?b=1.", "see https://example.org/a?b=1 ."),
        ("well-known “words”", 'well - known " words "'),
        ("soft\xadware zero\u200bwidth", "software zero width"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("cut \ud83d", "cut \ufffd"),
        ("", ""),
    ],
)
def test_forms(text, expected):
    assert forms(text) == expected.split()


def test_every_kind_of_white_space_separates():
    spaces = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
    assert {tuple(forms(f"a{space}b")) for space in spaces} == {("a", "b")}


def random_texts(count):
    rng = random.Random(0)
    parts = [*"aZ9 .,'’-/:\t\n\u0301\u200d中😀ß\xa0", "n't", "cannot", "www.", "'s", "http://"]
    return ["".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(count)]


def test_offsets_are_in_order_and_leave_out_no_letter_or_digit():
    texts = random_texts(3000)
    for text, words in zip(texts, tokenize(texts), strict=True):
        ends = [0, *(offset for word in words for offset in word[1:]), len(text)]
        assert ends == sorted(ends)
        assert all(word.start < word.end for word in words)
        between = "".join(text[i:j] for i, j in zip(ends[::2], ends[1::2], strict=True))
        assert not any(char.isalnum() for char in between), text


def test_a_text_splits_the_same_beside_any_other():
    texts = random_texts(500)
    assert tokenize(texts) == [tokenize([text])[0] for text in texts]


def test_pretokenized_text_splits_as_python_does():
    texts = random_texts(1000)
    for text, words in zip(texts, tokenize(texts, pretokenized=True), strict=True):
        assert [text[start:end] for _, start, end in words] == text.split()


@pytest.mark.parametrize(
    ("form", "value"),
    [("1,000", 1000), ("1000.0", 1000), ("3,5", 3.5), ("-2", -2), ("twelve", 12), ("tea", None)],
)
def test_numbers_have_their_value(form, value):
    assert number_value(form) == value


@pytest.mark.parametrize("form", ["10:30", "1.2.3", "12345678901234567890"])
def test_times_versions_and_serial_numbers_equal_no_value(form):
    assert math.isnan(number_value(form))


def test_the_limit_is_on_tokens_and_names_the_row():
    check_lengths(Pairs(["word " * 2000], ["x" * 10_000 + " " * 40_000]))
    with pytest.raises(InputError, match=r"index 1: the second text has 2,001 tokens.*2000"):
        check_lengths(Pairs(["a", "b"], ["c", "word " * 2001]))


@pytest.mark.parametrize("pretokenized", [False, True])
def test_written_words_are_slices_of_their_texts(pretokenized):
    rng = random.Random(0)
    parts = [*"ab1 .\n\r\0\x85\ufeff\u200d\ud83d\ude00🍕猫", "n't", "www.x"]
    texts = ["".join(rng.choices(parts, k=rng.randrange(12))) for _ in range(300)] + ["last"]
    found = scan(texts, pretokenized)
    owners = np.repeat(range(len(texts)), np.diff(found.first))
    expected = [texts[k][start:end] for k, (start, _, end) in zip(owners, found.spans, strict=True)]
    backwards = np.arange(len(expected))[::-1]
    assert written_words(texts, found, backwards) == expected[::-1]
    assert written_words(texts, found, backwards[:0]) == []


def test_spellings_of_many_words_are_those_of_each_alone():
    rng = random.Random(0)
    parts = [*"azAZs09.,:/-'@[`{É٣\x7f", "n't"]
    written = ["".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(5000)]
    found, every = spellings_of(written), list(enumerate(written))
    assert found.forms == list(map(token_form, written))
    assert found.capitalised.tolist() == [word[0].isupper() for word in written]
    assert found.capitals.tolist() == [word.removesuffix("s").isupper() for word in written]
    assert found.numerals == [k for k, word in every if re.fullmatch("[0-9][0-9.,:/]*", word)]
    plain = [k for k, word in every if word.isascii() and word.isalpha()]
    assert sorted(found.odd + found.numerals + plain) == list(range(len(written)))
