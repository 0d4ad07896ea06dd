import json
import random
import textwrap

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap
from headless import chromium
from papers import line, write_pdf, write_word

import latalign
from latalign.diffing.comparing import LIMIT
from latalign.diffing.judging import judge
from latalign.documents.reading import read_string

RULES = [
    "Members may borrow up to six books at a time.",
    "Overdue notices are sent by email.",
    "The reading room closes at dusk in winter.",
    "Photocopies cost ten pence a sheet.",
    "Dogs must wait outside the building.",
    "Lost cards can be replaced at the front desk.",
]


def relations(old, new):
    return [change.relation for change in latalign.diff(old, new).changes]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "Bikes are towed after 48 hours.",
            "After 24 hours, bikes are towed.",
            "value: 48 hours → 24 hours",
        ),
        ("The gym may cancel a class.", "The gym must cancel a class.", "obligation: may → must"),
        ("We use reasonable efforts.", "We use best efforts.", "extent: reasonable → best"),
        ("Either party may quit.", "The Host may quit.", "party: Either party → Host"),
        ("We shall not be liable.", "We shall be liable.", "negation: dropped “not”"),
        ("Towels are supplied.", "Towels are not supplied.", "negation: added “not”"),
        (
            "The Seller pays the survey fee.",
            "The Buyer pays the survey fee.",
            "party: Seller → Buyer",
        ),
        (
            "Swimming is free unless a gala is on.",
            "Swimming is free.",
            "condition: dropped “unless a gala is on”",
        ),
        (
            "Bring a tent, a stove and a torch.",
            "Bring a tent and a torch.",
            "list: dropped “stove”",
        ),
    ],
)
def test_a_change_of_meaning_is_named(old, new, said):
    (change,) = latalign.diff(old, new).changes
    assert (change.relation, list(map(str, change.differences))) == ("changed", [said])
    for text, words in ((old, change.differences[0].old), (new, change.differences[0].new)):
        assert words is None or text[words.start : words.end] == words.text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The Lessee shall oil the hinges.", "The Lessee must oil the hinges."),
        ("Reply within thirty (30) days.", "Reply within 30 days."),
        ("Pay two thousand dollars ($2,000) now.", "Pay $2,000 now."),
        ("The levy is 4%.", "The levy is 4 per cent."),
        ("We recieve the form by e-mail.", "We receive the form by email."),
        (
            "Prior to the voyage, the crew shall inspect the hull.",
            "The crew must check the hull before the voyage.",
        ),
    ],
)
def test_a_rewording_keeps_the_meaning(old, new):
    result = latalign.diff(old, new)
    assert (result.same_meaning, result.changes[0].relation) == (True, "reworded")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Set it to -5 degrees.", "Set it to 5 degrees."),
        ("The dose is 1.5 ml.", "The dose is 15 ml."),
        ("The dose is .5 ml.", "The dose is 5 ml."),
        ("Pay $40 now.", "Pay €40 now."),
        ("Keep it < 8 bar.", "Keep it > 8 bar."),
        ("The laser gives 5 mW.", "The laser gives 5 MW."),
        ("Pay within [30] days.", "Pay within [60] days."),
        ("Files are held for a term of four (4) years.", "We keep files for five years."),
        ("## 5 Year Plan", "## 6 Year Plan"),
        ("Part I Applicants must pay.", "Part II Applicants must pay."),
        ("Dig out 3 metres².", "Dig out 3 metres³."),
        ("Scores lie in [0, 1].", "Scores lie in [0, 5]."),
        ("See clause 4.", "See clause 5."),
        ("Reply within ten (10) days.", "Reply within twenty (10) days."),
        ("- [x] Signed", "- [ ] Signed"),
        ("Parking: ✓", "Parking: ✗"),
        ("Donors of group O+ are wanted.", "Donors of group O- are wanted."),
        ("Call read_row to begin.", "Call read_rows to begin."),
        ("Entries close by 4 May.", "Entries close on 4 May."),
        ("The toll rose to 3%.", "The toll rose by 3%."),
        (
            "Where no warden is on duty, cyclists shall dismount but need not queue at the gate.",
            "If there is not a warden on duty, cyclists may dismount, but do not have to queue.",
        ),
        ("Owners must provide a muzzle for any dog.", "For any dog, a muzzle may be brought."),
        ("The Insured may cancel.", "The Insurer may cancel."),
        ("Parcels are dispatched in a day.", "Parcels are delivered in a day."),
        ("The Buyer shall tell the Seller.", "The Seller shall tell the Buyer."),
        ("Bring 3 pens and 2 pads.", "Bring 2 pens and 3 pads."),
        ("Our insurer is told.", "Your insurer is told."),
        ("Only wardens can issue permits.", "Wardens can only issue permits."),
        ("```\nx = a + b\n```", "```\nx = a - b\n```"),
        (
            "Der Mieter zahlt die Kosten für das Wasser.",
            "Der Mieter zahlt die Kosten für den Strom.",
        ),
    ],
)
def test_one_small_sign_or_word_can_change_the_meaning(old, new):
    assert relations(old, new) == ["changed"]


@pytest.mark.parametrize(("old", "new"), [("x - y", "xy"), ("re-sign", "resign"), ("a, b", "a b")])
def test_a_lost_sign_is_at_least_shown(old, new):
    assert relations(f"Then take {old} again.", f"Then take {new} again.") != ["unchanged"]


def test_renumbering_reflowing_and_formatting_are_no_change():
    old = '1. Fees\n\n1.1 Pay the "Fee" - on time.\n1.2 Late fees follow clause 1.1.'
    new = "## 4. FEES\n\n4.1 Pay the **“Fee”** —\non time.\n\n4.2 Late fees follow clause 4.1."
    assert relations(old, new) == ["unchanged"] * 3


@pytest.mark.parametrize(("number", "relation"), [(3, "reworded"), (1, "changed")])
def test_a_reworded_reference_may_follow_a_clause_that_word_numbers(tmp_path, number, relation):
    def write(name, rules, last):
        return write_word(tmp_path / name, *((rule, "List Number") for rule in rules), last)

    old = write("old.docx", RULES[:2], "Staff shall enforce rule 2.")
    new = write("new.docx", [RULES[4], *RULES[:2]], f"Staff must enforce rule {number}.")
    assert relations(old, new) == ["added", "unchanged", "unchanged", relation]


@pytest.mark.parametrize("width", range(30, 80, 7))
def test_no_width_of_line_is_a_change(width):
    paragraphs = [
        "CONDITIONS OF HIRE FOR ROWING BOATS, CANOES AND OTHER SMALL CRAFT ON THE UPPER LAKE",
        "A boat is overdue if (a) it is out after dusk, or (b) its hour has ended, or (c) the flag "
        "is red; see example.org/lake/flags-and-signals for more.",
        *(f"{k}. {rule}" for k, rule in enumerate(RULES, 1)),
    ]
    wrapped = (textwrap.fill(p, width, break_long_words=False) for p in paragraphs)
    assert set(relations("\n\n".join(paragraphs), "\n\n".join(wrapped))) == {"unchanged"}


@pytest.mark.parametrize(
    "layout",
    [
        "## {n} {title}\n{rule}",
        "## Section {n}: {title}\n{rule}",
        "PART {roman} - {title}\n\n{rule}",
        "Step {n}: {rule}",
        "Section 1.0{n} {rule}",
        "{n} The rule is this. {rule}",
        "{n} Rules on {title}\n\n{n}.1 {rule}",
    ],
)
def test_a_new_first_clause_changes_none_that_it_renumbers(layout):
    def page(first):
        titles = ["LOANS", "NOTICES", "HOURS", "COPIES"][first:]
        parts = zip(range(1, 5), ["I", "II", "III", "IV"], titles, RULES[first:], strict=False)
        return "\n\n".join(layout.format(n=n, roman=r, title=t, rule=x) for n, r, t, x in parts)

    assert set(relations(page(1), page(0))) == {"added", "unchanged"}


@pytest.mark.parametrize(("letter", "relation"), [("c", "unchanged"), ("b", "changed")])
def test_a_reference_follows_a_lettered_item(letter, relation):
    old = "1.1 We lend:\n\n(a) maps;\n\n(b) globes.\n\n1.2 Clause 1.1(b) is for adults."
    new = "2.1 We lend:\n\n(a) maps;\n\n(b) kites;\n\n(c) globes.\n\n"
    assert relations(old, f"{new}2.2 Clause 2.1({letter}) is for adults.")[-1] == relation


def test_every_format_says_the_same(tmp_path):
    wrapped = textwrap.wrap(" ".join(RULES), 50)
    (tmp_path / "a.html").write_text("<ol><li>" + "<li>".join(RULES))
    (tmp_path / "a.txt").write_text("\r\n".join(wrapped), encoding="utf-16")
    write_word(tmp_path / "a.docx", *RULES)
    write_pdf(tmp_path / "a.pdf", [[line(700 - 12 * k, text) for k, text in enumerate(wrapped)]])
    for path in tmp_path.iterdir():
        assert relations(path, " ".join(RULES)) == ["unchanged"] * len(RULES), path.name


def test_long_sentences_that_share_only_their_subject_are_no_rewording():
    old = (
        "Borrowing a book from the library, without renewing the book, resembles renting a film, "
        "and is comparable to hiring a bicycle or leasing a garden allotment."
    )
    new = "We stamp certain books in the library so that volunteers can shelve those books in vans."
    assert not latalign.diff(old, new).same_meaning


def test_a_judgement_does_not_depend_on_the_pairs_beside_it():
    draw = random.Random(0)
    pieces = [
        "not",
        "only",
        "and",
        ",",
        "5",
        "$",
        "?",
        "Seller",
        "must",
        "unless",
        "a_b",
        "✓",
        "by",
    ]
    pieces += " ".join(RULES).split()[:12]
    pairs = [
        tuple(" ".join(draw.choices(pieces, k=draw.randrange(1, 6))) for _ in "ab")
        for _ in range(30)
    ]
    for pair, (doubt, reasons) in zip(pairs, judge(pairs), strict=True):
        assert judge([pair]) == [(pytest.approx(doubt, abs=1e-4), reasons)], pair


def test_moves_splits_additions_and_removals():
    old = [*RULES[:5], "The cafe sells soup, and the garden is open to all visitors."]
    new = [
        *RULES[2:5],
        RULES[0],
        "The cafe sells soup. The garden is open to all visitors.",
        RULES[5],
    ]
    changes = latalign.diff(" ".join(old), " ".join(new)).changes
    found = [(c.relation, c.moved, c.old and c.old.text, c.new and c.new.text) for c in changes]
    assert found == [
        ("removed", False, RULES[1], None),
        *(("unchanged", False, rule, rule) for rule in RULES[2:5]),
        ("unchanged", True, RULES[0], RULES[0]),
        ("reworded", False, old[-1], new[-2]),
        ("added", False, None, RULES[5]),
    ]


def said(old, new):
    return [str(edit) for change in latalign.diff(old, new).changes for edit in change.differences]


def test_an_item_under_another_heading_has_changed():
    lists = "# Covered\n- Fire\n- Theft\n{}\n# Not covered\n{}- Wear\n- Rust"
    old, new = lists.format("- Flood\n", ""), lists.format("", "- Flood\n")
    assert said(old, new) == ["place: Covered → Not covered"]


def test_a_whole_sentence_may_move_unless_its_headings_are_at_odds():
    page = "# {}\n1. {}\n2. {}\n{}\n# {}\n{}1. {}\n2. {}"

    def moved(first, second):
        old = page.format(first, *RULES[:2], f"3. {RULES[2]}", second, "", *RULES[3:5])
        return said(
            old, page.format(first, *RULES[:2], "", second, f"1. {RULES[2]}\n", *RULES[3:5])
        )

    assert moved("Loans", "The building") == []
    assert moved("Allowed", "Not allowed") == ["place: Allowed → Not allowed"]


LINKED = {
    "inline": "Read it first. Then pay at [our bank]({}) today.",
    "reference": "Read it first. Then pay at [our bank][b] today.\n\n[b]: {}",
    "html": '<p>Read it first. Then pay at<a href="{}"> <b>our</b> bank</a> today.</p>',
    "word": '<w:hyperlink xmlns:r="{r}" r:id="rId99">{words}</w:hyperlink>',
    "word field": '<w:r><w:instrText> HYPERLINK "{}" </w:instrText></w:r>{words}',
}


def linked(form, address, path):
    if not form.startswith("word"):
        return LINKED[form].format(address)
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'.format
    link = LINKED[form].format(address, r=nsmap["r"], words=run("our bank"))
    write_word(path, run("Read it first. Then pay at ") + link + run(" today."))
    document = docx.Document(path)
    document.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, "rId99", True)
    document.save(path)
    return path


@pytest.mark.parametrize("form", LINKED)
def test_a_link_to_another_address_is_a_change(form, tmp_path):
    ours, theirs = "https://bank.example/café", "https://bank.example.net/café"
    old = linked(form, ours, tmp_path / "old.docx")
    new = linked(form, theirs, tmp_path / "new.docx")
    assert relations(old, new) == ["unchanged", "changed"]
    assert said(old, new) == [f"link: {ours} → {theirs}"]
    assert said(old, LINKED["inline"].format(ours)) == []


def test_two_links_that_exchange_their_addresses_are_a_change():
    text = "Press [{}]({}) or [cancel]({}).".format
    assert said(text("pay", "a", "b"), text("pay", "b", "a")) == ["link: a → b", "link: b → a"]
    assert said(text("pay", "a", "b"), text("Pay", "a", "b")) == []


def test_a_lost_link_is_a_change_unless_the_format_lost_it():
    plain = "Read it first. Then pay at our bank today."
    assert said(LINKED["inline"].format("pay.html"), plain) == ["link: dropped “pay.html”"]
    assert said(LINKED["html"].format("pay.html"), plain) == []
    assert said(LINKED["inline"].format("#part-1"), LINKED["inline"].format("#part-2")) == []
    assert said("Visit https://a.example now.", "Visit <https://a.example> now.") == []


def test_a_value_belongs_to_its_row_or_record():
    table = "| Plan | Fee |\n|-|-|\n| {} | {} |\n| {} | {} |"
    old = table.format("Basic", "$5", "Pro", "$9")
    assert said(old, table.format("Basic", "$9", "Pro", "$5")) == [
        "value: $5 → $9",
        "value: $9 → $5",
    ]
    assert latalign.diff(old, table.format("Pro", "$9", "Basic", "$5")).same_meaning
    old, new = (
        {"plans": [{"name": "Basic", "seats": a}, {"name": "Pro", "seats": b}]}
        for a, b in ((1, 8), (8, 1))
    )
    assert said(old, new) == ["value: 1 → 8", "value: 8 → 1"]


def test_every_sentence_is_in_exactly_one_entry():
    draw = random.Random(0)
    pool = [
        *RULES,
        *(rule.replace(" at ", " near ") for rule in RULES),
        "Yes.",
        f"{RULES[0][:-1]}, and {RULES[4]}",
    ]
    gaps = [" ", " ", "\n\n", "\n- ", "\n# ", "\n\n|a|b|\n|-|-|\n|c|"]
    for _ in range(40):
        texts = [
            "".join(draw.choice(gaps) + s for s in draw.choices(pool, k=draw.randrange(9)))
            for _ in "ab"
        ]
        changes = latalign.diff(*texts).to_dict()["changes"]
        for side, text in zip(("old", "new"), texts, strict=True):
            spans = [change[side] for change in changes if change[side]]
            assert all(span["text"] == text[span["start"] : span["end"]] for span in spans)
            for s in read_string(text, LIMIT).sentences:
                assert sum(span["start"] <= s.start and s.end <= span["end"] for span in spans) == 1
        for change in changes:
            assert (change["relation"] == "changed") == bool(change["differences"])


def test_a_long_document_that_repeats_itself_keeps_its_partners():
    old = RULES * 150
    new = [*old[:100], *old[101:700], old[700].replace("must", "may"), *old[701:]]
    changes = latalign.diff(" ".join(old), " ".join(new)).changes
    assert [(c.relation, c.moved) for c in changes if c.relation != "unchanged" or c.moved] == [
        ("removed", False),
        ("changed", False),
    ]


@pytest.fixture
def versions(tmp_path):
    (tmp_path / "old.md").write_text(
        "# Loans\nStaff shall stamp each book. You may use <img x> tags.\n"
    )
    (tmp_path / "new.md").write_text(
        "# Loans\nStaff must stamp each book. You must use <img x> tags.\x1b\n"
    )
    return "old.md", "new.md"


def test_the_terminal_shows_changes_first_and_rewordings_when_asked(cli, versions):
    brief, full = cli("diff", *versions), cli("diff", *versions, "--all")
    assert (brief.code, brief.err) == (1, "")
    assert brief.out.startswith("Changed: line 2, under “Loans”\n  - You [[may]] use")
    assert "stamp" not in brief.out and "1 changed, 1 reworded, 1 unchanged" in brief.out
    assert full.out.index("[[may]]") < full.out.index("+ Staff must stamp")
    assert "\x1b" not in full.out


def test_a_json_record_stays_the_same_one_when_its_parts_change():
    def orders(*owners, **more):
        named = enumerate({"owner": {"name": name}, **more} for name in owners)
        return json.dumps({"orders": [{"id": f"A{k}", "total": 40, **x} for k, x in named]})

    assert relations(orders("Ann"), orders("Ann", payer={"name": "Zed"})) == [
        *["unchanged"] * 3,
        "added",
    ]
    swapped = relations(orders("Ann", "Bob"), orders("Bob", "Ann"))
    assert swapped == ["unchanged", "unchanged", "changed"] * 2


def test_json_and_the_exit_codes(cli, versions, tmp_path):
    result = cli("diff", "old.md", "old.md", "--format", "json")
    heading = {"text": "Loans", "start": 2, "end": 7}
    assert (result.code, json.loads(result.out)["changes"][0]) == (
        0,
        {
            "relation": "unchanged",
            "moved": False,
            "old": heading,
            "new": heading,
            "differences": [],
        },
    )
    assert cli("diff", "-", "old.md", stdin=b"").code == 1
    (tmp_path / "long.txt").write_text("a " * (LIMIT.words + 1))
    for arguments, message in [
        (("old.md", "missing.md"), "no such file"),
        ((*versions, "-o", "new.md"), "one of the inputs"),
        ((*versions, "-o", "a.pdf"), "one of .txt, .json, .html"),
        (("long.txt", "new.md"), "long.txt has 1,000,001 words"),
    ]:
        result = cli("diff", *arguments)
        assert (result.code, message in result.err) == (2, True), result.err


def test_the_page_in_a_browser(cli, versions, tmp_path):
    assert cli("diff", *versions, "-o", "page.html").code == 1
    with chromium(tmp_path / "profile") as browser:
        browser.open(tmp_path / "page.html")
        assert browser.texts("#changes mark") == ["may", "must"]
        assert "<img x>" in browser.texts("#whole .changed td")[0]
        is_seen = "return document.querySelector('#reworded ins').checkVisibility()"
        assert not browser.run(is_seen)
        browser.click("#reworded summary")
        assert browser.run(is_seen)
        browser.click("#changes a")
        assert "You must use" in browser.texts(":target")[0]
        assert browser.complaints() == []
