import random

import pytest

from latalign.text.sentences import LONGEST_SENTENCE, split_paragraph


def split(text):
    return [text[start:end] for start, end in split_paragraph(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met Mrs. J. K. Ito at 3 p.m. on Friday.", "They left."],
        ["It costs $3.50, i.e. less than No. 4.", "Is that so?", "Yes!"],
        ["He works for Acme Inc. in the U.S. Army's port.", "She is at Acme Inc.", "The end."],
        ['She said, "Stop."', "He went on (see Fig. 2).", "It took 5 ms.", "Nobody minded."],
        ["Keep it under 20 °C.", "Next it is baked."],
        ["Sales rose.[1]", "Costs fell [2, 3].", "See example.com/a.b for v2.1."],
        ["See Eq. (4), Sect. IV and Fig. S2.", "We like modern art.", "Others do not."],
        ["The repair isn't.", "Your excess is."],
        ["the kettle boiled.", "we made tea."],
    ],
)
def test_prose_is_split_at_the_ends_of_its_sentences(sentences):
    assert split(" ".join(sentences)) == sentences


def test_scripts_without_spaces_are_split_too():
    assert split("今天下雨。我们在家！") == ["今天下雨。", "我们在家！"]


def test_no_word_is_lost_and_no_sentence_is_endless():
    draw = random.Random(0)
    gaps = [" "] * 9 + [". ", ", ", "\n", "\n\n", "? ", ".\n- ", '." ', " Dr. ", "\t", "\u2028"]
    for size, kinds in [(40, gaps)] * 200 + [(2000, [" "]), (2000, [""])]:
        text = "".join(draw.choice(["xyzw", "Xyzw"]) + draw.choice(kinds) for _ in range(size))
        spans = split_paragraph(text)
        assert [place for span in spans for place in span] == sorted(sum(spans, ()))
        assert sum(text[i:j].count("w") for i, j in spans) == size
        assert max(j - i for i, j in spans) <= LONGEST_SENTENCE
