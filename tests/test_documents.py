import json
import random
import textwrap
import tracemalloc

import docx
import pytest
from papers import NAMESPACE, line, write_pdf, write_word

from latalign.documents.document import Limit
from latalign.documents.reading import read_file, read_string
from latalign.errors import InputError, LatalignWarning

LIMIT = Limit(100_000, 1_000_000)


def said(text):
    return [sentence.text for sentence in read_string(text, LIMIT).sentences]


def outline(document):
    return [(*(c.text for c in s.context), s.text) for s in document.sentences]


WARRANTY = [
    ("Warranty",),
    ("Warranty", "It lasts two years."),
    ("Warranty", "Not covered:"),
    ("Warranty", "Not covered:", "Batteries"),
    ("Warranty", "Not covered:", "Water damage"),
    ("Warranty", "Prices"),
    *(("Warranty", "Prices", header) for header in ("Plan", "Fee", "Seats")),
    ("Warranty", "Prices", "Plan", "Basic"),
    ("Warranty", "Prices", "Basic", "Fee", "$5"),
    ("Warranty", "Prices", "Basic", "Seats", "2"),
]


def test_markdown_keeps_its_structure():
    text = (
        "# Warranty\nIt lasts ~~one year~~ **two** years. <!-- Or five. -->\n\nNot covered:\n"
        "- Batteries\n- [Water](http://a.b/damage) damage\n\n## Prices\n"
        "| Plan | Fee | Seats |\n|--|--|--|\n| Basic | $5 | 2 |\n"
    )
    document = read_string(text, LIMIT)
    assert outline(document) == WARRANTY
    assert (document.text, document.as_given) == (text, True)
    lasts, damage = document.sentences[1], document.sentences[4]
    assert text[slice(*lasts.locate(9, 18))] == "two** years"
    assert damage.locate(6, 12)[0] == text.index(") damage") + 2
    assert [s.kind for s in document.sentences[2:5]] == ["prose", "item", "item"]
    assert [c.role for c in document.sentences[-1].context[1:]] == ["heading", "row", "column"]
    assert document.sentences[-1].heading == "Prices"


PAGE = """<h1>Warranty</h1><p>It lasts <del>one year</del>
<span style="text-decoration: line-through">or so</span> two&nbsp;years.<!-- Or five. -->
<script>let years = 9</script></p><p hidden>Secret.</p><p>Not covered:
<ul><li>Batteries<li>Water damage</ul><h2>Prices</h2>
<table><tr><th>Plan<th>Fee<th>Seats<tr><td>Basic<td>&#36;5<td>2</table>"""


@pytest.mark.parametrize("prose", [False, True])
def test_html_keeps_its_structure_alone_and_inside_markdown(prose):
    document = read_string(PAGE.replace("\n", " "), LIMIT, prose=prose)
    assert (outline(document), document.as_given) == (WARRANTY, prose)


def test_word_keeps_its_structure_with_tracked_changes_accepted(tmp_path):
    tracked = (
        '<w:r><w:t xml:space="preserve">It lasts </w:t></w:r>'
        "<w:del><w:r><w:delText>one</w:delText></w:r></w:del>"
        "<w:moveFrom><w:r><w:t>six</w:t></w:r></w:moveFrom>"
        "<w:r><w:rPr><w:strike/></w:rPr><w:t>ten</w:t></w:r>"
        '<w:ins><w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>two years.</w:t></w:r></w:ins>'
    )
    path = write_word(
        tmp_path / "a.docx",
        *(("Warranty", "Heading 1"), tracked, "Not covered:"),
        *(("Batteries", "List Bullet"), ("Water damage", "List Bullet"), ("Prices", "Heading 2")),
        [["Plan", "Fee", "Seats"], ["Basic", "$5", "2"]],
    )
    assert outline(read_file(path, LIMIT)) == WARRANTY


@pytest.mark.parametrize(
    ("second", "legal", "numbers"),
    [
        ("decimal", "", ["IV.1", "IV.2", "V.1"]),
        ("decimalZero", "<w:isLgl/>", ["4.01", "4.02", "5.01"]),
    ],
)
def test_word_numbers_its_clauses_at_every_level(tmp_path, second, legal, numbers):
    levels = [("upperRoman", "%1.", 4), (second, "%1.%2", 1), ("lowerLetter", "(%3)", 1)]
    defined = "".join(
        f'<w:lvl><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>'
        f'{legal * (style == second)}<w:lvlText w:val="{text}"/></w:lvl>'
        for style, text, start in levels
    )
    item = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="90"/></w:numPr></w:pPr>'
    items = (item.format(k) + "<w:r><w:t>It is so.</w:t></w:r>" for k in (0, 1, 2, 2, 1, 0, 1))
    document = docx.Document(path := write_word(tmp_path / "a.docx", *items))
    document.part.numbering_part.element.extend(
        docx.oxml.parse_xml(
            f'<w:numbering {NAMESPACE}><w:abstractNum w:abstractNumId="80">{defined}'
            '</w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="80"/></w:num>'
            "</w:numbering>"
        )
    )
    document.save(path)
    markers = [sentence.marker for sentence in read_file(path, LIMIT).sentences]
    assert markers == ["IV.", numbers[0], "(a)", "(b)", numbers[1], "V.", numbers[2]]


def test_pdf_keeps_its_structure(tmp_path):
    rows = [(560, ["Plan", "Fee", "Seats"]), (545, ["Basic", "$5", "2"])]
    page = [
        *(line(720, "Warranty", size=18), line(690, "It lasts onetwo years.")),
        "126 692.5 18 0.5 re f\n",
        *(line(665, "Not covered:"), line(650, "-"), line(650, "Batteries", x=100)),
        *(line(638, "- Water damage"), line(590, "Prices", size=14)),
        *(line(y, text, x=72 + 100 * k) for y, row in rows for k, text in enumerate(row)),
    ]
    assert outline(read_file(write_pdf(tmp_path / "a.pdf", [page]), LIMIT)) == WARRANTY


BODIES = [
    ["The first page starts here. Every tenant must", "give a written notice to the agent of"],
    ["Acme before moving out. The deposit is re-", "turned within ten days of the inspection."],
]
ACROSS_PAGES = [
    ("The first page starts here.", 1),
    ("Every tenant must give a written notice to the agent of Acme before moving out.", 1),
    ("The deposit is returned within ten days of the inspection.", 2),
]


def test_running_lines_do_not_break_a_sentence_of_a_pdf(tmp_path):
    pages = [
        [line(760, "Lease terms"), line(700, a), line(688, b), line(40, f"Acme Ltd, sheet {k + 7}")]
        for k, (a, b) in enumerate(BODIES)
    ]
    document = read_file(write_pdf(tmp_path / "a.pdf", pages), LIMIT)
    assert [(s.text, s.page) for s in document.sentences] == ACROSS_PAGES


def test_running_lines_do_not_break_a_sentence_of_text_with_form_feeds():
    text = "\f".join(f"Lease terms\n\n{a}\n{b}\n\n- {k} -\n" for k, (a, b) in enumerate(BODIES, 1))
    assert [(s.text, s.page) for s in read_string(text, LIMIT).sentences] == ACROSS_PAGES


def test_a_scan_is_an_error_and_a_scanned_page_a_warning(tmp_path):
    picture = "q 600 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    with pytest.raises(InputError, match=r"a\.pdf has no text.*scan"):
        read_file(write_pdf(tmp_path / "a.pdf", [[picture]]), LIMIT)
    with pytest.warns(LatalignWarning, match="not read: 2"):
        read_file(write_pdf(tmp_path / "a.pdf", [[line(700, "Hello.")], [picture]]), LIMIT)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.4 and no more", "damaged PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Office format"),
        (b"GIF89a\0\0\0", "not in a format"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_file(tmp_path / "a", LIMIT)


def test_a_json_value_carries_its_record():
    plans = [{"monthlyFee": 5.10, "name": "Basic", "extras": {"in_stock": False}}, {"name": "Pro"}]
    document = read_string(json.dumps({"plans": plans}).replace("5.1", "5.10"), LIMIT)
    assert outline(document) == [
        ("name: Basic", "plans / monthly fee: 5.10"),
        ("plans / name: Basic",),
        ("name: Basic", "plans / extras / in stock: no"),
        ("plans / name: Pro",),
    ]
    assert [document.text[s.start : s.end] for s in document.sentences] == document.text.split("\n")
    assert said('{"a": 1, "a": null}\n{"b": "~~Old.~~ New."}') == ["a: 1", "a: unknown", "New."]


def test_a_field_is_never_known_by_a_field_beside_it_that_names_nothing():
    shop = {"name": "Elm", "hours": {"Monday": "closed", "Tuesday": "9-5"}}
    assert outline(read_string(json.dumps(shop), LIMIT))[-1] == (
        "name: Elm",
        "hours / Tuesday: 9-5",
    )


def test_a_listed_record_is_known_by_the_names_of_its_parts_but_no_part_by_anothers():
    move = {"by": {"name": "Ann", "age": 30}, "to": {"name": "Bob"}, "at": {"minute": 8}}
    document = read_string(json.dumps({"passes": [move, {"minute": 9}]}), LIMIT)
    assert outline(document)[1:4] == [
        ("by / name: Ann", "passes / by / age: 30"),
        ("passes / to / name: Bob",),
        ("by / name: Ann", "to / name: Bob", "passes / at / minute: 8"),
    ]
    *first, second = (each.block for each in document.sentences)
    assert len(set(first)) == 1 and second not in first
    for listed in (json.dumps([move, {"minute": 9}]), json.dumps(move) + '\n{"minute": 9}'):
        found = outline(read_string(listed, LIMIT))[3]
        assert found == ("by / name: Ann", "to / name: Bob", "at / minute: 8")


def test_an_empty_list_says_none():
    (sentence,) = read_string('{"allergens": []}', LIMIT).sentences
    assert sentence.text == "allergens: none"


def test_json_is_refused_for_its_flattened_length_without_building_it():
    source = json.dumps({"k" * 20_000: [0] * 50_000})
    tracemalloc.start()
    with pytest.raises(InputError, match=r"^source 2 has more than 1,000,000 characters"):
        read_string(source, LIMIT, name="source 2")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


def test_every_format_is_held_to_the_limit(tmp_path):
    words = "one two three four"
    (tmp_path / "a.md").write_text(words)
    (tmp_path / "a.html").write_text(words)
    write_word(tmp_path / "a.docx", words)
    write_pdf(tmp_path / "a.pdf", [[line(700, words)]])
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="has 4 words, and the limit is 3"):
            read_file(path, Limit(3, 100))


@pytest.mark.parametrize(
    "text",
    [
        *("The box is 2*3*4 m.", "Signed by <name of author> here.", "> 50 kg: take two", "42."),
        *("[Ann]: hello", "2.5 GB of storage", "J. Smith signed.", "Pay within [30] days."),
        *("If a<b and c>d, stop.", "An open <!-- comment stays."),
    ],
)
def test_plain_text_loses_nothing_to_markdown(text):
    assert said(text) == [text]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Colour: red\nWeight: 2 kg", ["Colour: red", "Weight: 2 kg"]),
        ("milk\neggs\nbread", ["milk", "eggs", "bread"]),
        ("Take the medi-\ncation well-\nmixed.", ["Take the medication well-mixed."]),
        ("Allow 10-\n20 days.", ["Allow 10-20 days."]),
        ("Sales rose [1]. Costs fell.[2] Good.", ["Sales rose.", "Costs fell.", "Good."]),
        ("It holds 10<sup>3</sup> l.", ["It holds 10³ l."]),
        ("4.1 Rent is due.\n4.2 Pets are fine.", ["Rent is due.", "Pets are fine."]),
        ("|a|b|\n|-|-|\n|1|2|3|", ["a", "b", "1", "2", "3"]),
        ("```sh\nrun --all\n```", ["run --all"]),
    ],
)  # fmt: skip
def test_lines_and_markers(text, sentences):
    assert said(text) == sentences


def test_lists_typed_by_hand_carry_their_lead_ins():
    text = "EXCLUSIONS\n\nWe do not pay for:\n(a) wear; or\n(b) loss by:\n• theft\n\nCall us."
    assert outline(read_string(text, LIMIT))[2:] == [
        ("EXCLUSIONS", "We do not pay for:", "wear; or"),
        ("EXCLUSIONS", "We do not pay for:", "loss by:"),
        ("EXCLUSIONS", "We do not pay for:", "loss by:", "theft"),
        ("EXCLUSIONS", "Call us."),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapping_at_any_width_changes_no_sentence(line_end):
    sentences = [
        "The Tenant shall pay Dr. Ito of Acme Holdings the Rent under clause (b) of Schedule 2.",
        "Either Party may end this Agreement as follows: by Written Notice of 30 days.",
        "Nothing else applies.",
    ]
    for width in range(30, 100):
        text = line_end.join(textwrap.wrap(" ".join(sentences), width, subsequent_indent="    "))
        assert said(text) == sentences, width


def test_no_word_is_lost_and_every_word_is_where_its_offsets_say():
    draw = random.Random(0)
    gaps = [" "] * 9 + [
        ". ",
        ", ",
        "\n",
        "\n\n",
        "\r\n",
        ".\n- ",
        "\n> ",
        " **",
        "** ",
        " `",
        "\n# ",
    ]
    gaps += [
        " | ",
        "\n|-|-|\n",
        "\t",
        "\n    ",
        " &amp; ",
        "\n1. ",
        " <b>",
        "\n<div>",
        " \\* ",
        ":\n",
    ]
    for _ in range(300):
        words = [f"{draw.choice('Ww')}{k}w" for k in range(30)]
        text = "".join(word + draw.choice(gaps) for word in words)
        found = [
            text[slice(*s.locate(at, at + len(word)))]
            for s in read_string(text, LIMIT, prose=True).sentences
            for word in words
            if (at := s.text.find(word)) >= 0
        ]
        assert found == words, text


NOTED = ["Oars are lent free.", "Each boat needs 9 m² of shed.", "Ask the warden."]


@pytest.mark.parametrize(
    "text",
    [
        "Oars are lent free.[^oar] Each boat needs 9 m² of shed.\n\n[^oar]: Ask the warden.",
        "<p>Oars<sup>1</sup> are lent free. Each boat needs 9 m<sup>2</sup> of shed.</p>"
        "<ol><li>Ask the warden.<a href='#r1'>↩︎</a></li></ol>",
        "Oars are lent free.¹ Each boat needs 9 m² of shed.\n\n¹ Ask the warden.",
    ],
)
def test_the_marks_of_footnotes_are_left_out(text):
    assert said(text) == NOTED


def test_a_footnote_does_not_cut_into_a_pdfs_sentence(tmp_path):
    first = [
        *(line(700, "Oars are lent free."), line(704, "1", x=186, size=6)),
        *(line(688, "Each boat needs 9 m"), line(692, "2", x=186, size=6)),
        *(line(104, "1", size=6), line(100, "Ask the warden.", x=78)),
    ]
    document = read_file(write_pdf(tmp_path / "a.pdf", [first, [line(700, "of shed.")]]), LIMIT)
    assert [(s.text, s.page) for s in document.sentences] == [(text, 1) for text in NOTED]


def test_a_table_of_contents_is_left_out_but_a_list_of_prices_is_not(tmp_path):
    first = [line(700, "1. Oars ........ 2"), line(660, "Oars ........ 15")]
    second = [line(700, "1. Oars", bold=True), line(660, "They are lent free.")]
    document = read_file(write_pdf(tmp_path / "a.pdf", [first, second]), LIMIT)
    assert " ".join(s.text for s in document.sentences) == (
        "Oars ........ 15 Oars They are lent free."
    )
    paper = docx.Document()
    paper.add_paragraph("Oars\t2", paper.styles.add_style("toc 1", 1))
    paper.add_heading("Oars")
    paper.save(tmp_path / "a.docx")
    assert outline(read_file(tmp_path / "a.docx", LIMIT)) == [("Oars",)]


def test_a_pdfs_table_goes_on_under_its_repeated_header(tmp_path):
    def page(top, *cells):
        header = [line(top, "Boat", bold=True), line(top, "Fee", x=250, bold=True)]
        return [*header, line(top - 40, cells[0]), line(top - 40, cells[1], x=250)]

    path = write_pdf(tmp_path / "a.pdf", [page(200, "Punt", "$9"), page(700, "Skiff", "$7")])
    assert outline(read_file(path, LIMIT))[2:] == [
        *(("Boat", "Punt"), ("Punt", "Fee", "$9")),
        *(("Boat", "Skiff"), ("Skiff", "Fee", "$7")),
    ]
