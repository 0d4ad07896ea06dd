import random

import pytest

from latalign.text.sentences import LONGEST_SENTENCE, split_sentences, without_markup


def split(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mrs. J. K. Ito at 3 p.m. on Friday.", "They left."],
        ["It costs $3.50, i.e. less than No. 4.", "Is that so?", "Yes!"],
        ["He works for Acme Inc. in the U.S. Army's port.", "She is at Acme Inc.", "The end."],
        ['She said, "Stop."', "He went on (see Fig. 2).", "It took 5 ms.", "Nobody minded."],
        ["Sales rose.[1]", "Costs fell [2, 3].", "See example.com/a.b for v2.1."],
        ["The repair isn't.", "Your excess is."],
        ["the kettle boiled.", "we made tea."],
    ],
)
def test_prose_is_split_at_the_ends_of_its_sentences(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_is_split_into_what_it_claims(line_end):
    lines = [
        "## Steps",
        "1. Open the valve",
        "2) Wait",
        "- [x] Close it. Then rest",
        "> • quoted",
        "---",
        "| size | 5 |",
        "|---|---|",
        "```python",
        "run()",
        "```",
        "A long line that was wrapped by an editor goes on",
        "in the next line.",
        "Colour: red",
        "Weight: 2 kg",
    ]
    assert split(line_end.join(lines)) == [
        *("Steps", "Open the valve", "Wait", "Close it.", "Then rest", "quoted", "| size | 5 |"),
        *("run()", line_end.join(lines[11:13]), "Colour: red", "Weight: 2 kg"),
    ]


def test_scripts_without_spaces_are_split_too():
    assert split("今天下雨。我们在家！") == ["今天下雨。", "我们在家！"]


def test_markup_becomes_spaces_so_that_offsets_hold():
    sentence = "A **bold** [link](http://x.y/z) claim [12]"
    plain = without_markup(sentence)
    assert (plain.split(), len(plain)) == (["A", "bold", "[link", "claim"], len(sentence))


def test_no_word_is_lost_and_no_sentence_is_endless():
    draw = random.Random(0)
    gaps = [" "] * 9 + [". ", ", ", "\n", "\n\n", "? ", ".\n- ", '." ', " Dr. ", "\t", "\u2028"]
    for size, kinds in [(40, gaps)] * 200 + [(2000, [" "]), (2000, [""])]:
        text = "".join(draw.choice(["xyzw", "Xyzw"]) + draw.choice(kinds) for _ in range(size))
        spans = split_sentences(text)
        assert [place for span in spans for place in span] == sorted(sum(spans, ()))
        assert sum(text[i:j].count("w") for i, j in spans) == size
        assert max(j - i for i, j in spans) <= LONGEST_SENTENCE
