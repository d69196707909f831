import pytest

BODY = "Ferries cross the river twice a day in summer."


def at(x, y, text, size=12, font="F", before=""):
    return f"q BT {before} /{font} {size} Tf {x} {y} Td ({text}) Tj ET Q "


def lines(*texts, x=72, y=700):
    return "".join(at(x, y - 14 * number, text) for number, text in enumerate(texts))


def pdf(*pages, catalog="", page=""):
    """The smallest PDF with these content streams."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>",
    ]
    for stream in pages:
        settings = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 792 792]{page}/Resources<</Font<</F 3 0 R/B 4 0 R>>>>"
        objects += [
            f"<<{settings}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def test_a_page_has_its_printed_number(read):
    pages = [
        lines(f"Fact {name} holds.") + at(72, 760, f"Section {name}") + at(500, 760, str(n))
        for n, name in [(74, "b"), (75, "c")]
    ]
    passages = read("a.pdf", pdf(lines("Fact a holds."), *pages))
    assert [(p.place.page, p.text) for p in passages] == [
        (f"7{n}", f"Fact {c} holds.") for n, c in zip("345", "abc", strict=True)
    ]
    labelled = pdf(lines(BODY), lines(BODY), catalog="/PageLabels<</Nums[0<</S/r/St 4>>1<</S/D>>]>>")
    assert [passage.place.page for passage in read("a.pdf", labelled)] == ["iv", "1"]


def test_pages_made_from_one_template_keep_their_text(read):
    pages = [at(72, 720, f"Drug {n}", 18) + lines(f"Dose: {4 + n} mg", y=685) + lines(BODY, y=100) for n in (1, 2)]
    assert [(*passage.place.headings, passage.text) for passage in read("a.pdf", pdf(*pages))] == [
        ("Drug 1", "Dose: 5 mg"),
        ("Drug 1", BODY),
        ("Drug 2", "Dose: 6 mg"),
        ("Drug 2", BODY),
    ]


def test_a_footnote_is_not_spliced_into_the_sentence_that_it_interrupts(text_of):
    text = "BT /F 12 Tf 72 200 Td (The old tower) Tj /F 7 Tf 4 Ts (2) Tj "
    text += "/F 12 Tf 0 Ts ( of the town was built by the) Tj ET "
    first = text + at(72, 104, "2", 6) + at(76, 100, "Stone was scarce.", 9)
    expected = "The old tower of the town was built by the masons of Velmora.\nStone was scarce."
    assert text_of("a.pdf", pdf(first, lines("masons of Velmora."))) == expected


def test_unseen_struck_and_slanted_text_is_left_out(read):
    unseen = (
        at(72, 600, "White words.", before="1 g") + at(72, 580, "Unpainted.", before="3 Tr") + at(-900, 560, "Off.")
    )
    stamp = "BT /F 40 Tf .7 .7 -.7 .7 200 300 Tm (DRAFT) Tj ET "
    struck = at(72, 700, "The Sun has nine eight planets.") + "143 703.5 24 .5 re f "
    on_dark = "q 0 0 .5 rg 60 490 300 30 re f Q " + at(72, 500, BODY, before="1 g")
    passages = read("a.pdf", pdf(struck + unseen + stamp + on_dark))
    assert [passage.text for passage in passages] == ["The Sun has eight planets.", BODY]
    assert "slanted" in read.left_out[0].what


def test_a_page_that_lies_on_its_side_is_read(text_of):
    assert text_of("a.pdf", pdf("0 1 -1 0 792 0 cm " + lines(BODY, "Ice floats."), page="/Rotate 90")).split() == [
        *BODY.split(),
        "Ice",
        "floats.",
    ]


@pytest.mark.parametrize(
    ("start", "rest", "word"),
    [("well-", "known", "well-known"), ("impor-", "tant", "important"), ("anti-", "Darwin", "anti-Darwin")],
)
def test_a_hyphen_stays_only_in_a_compound(text_of, start, rest, word):
    assert f" {word} book." in text_of("a.pdf", pdf(lines(f"The students all read a very {start}", f"{rest} book.")))


def test_a_table_without_rules_keeps_its_rows(text_of):
    rows = [("Planet", "Moon"), ("Mars", "Phobos, the larger"), ("", "of the two"), ("Earth", "Luna")]
    cells = (
        at(72 + 150 * c, 700 - 15 * r, text, font="F" if r else "B")
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    )
    expected = "Planet: Mars; Moon: Phobos, the larger of the two\nPlanet: Earth; Moon: Luna"
    assert text_of("a.pdf", pdf("".join(cells))) == expected


def test_a_sentence_goes_on_in_the_next_column_under_a_wide_heading(read):
    left = lines(
        "Whales are mammals of the open", "sea. They come up to the surface", "now and then in order to fill their"
    )
    right = lines("lungs with air. Sharks are fish and", "take oxygen from the water instead.", x=290)
    [passage] = read("a.pdf", pdf(at(72, 740, "How the Animals of the Sea Breathe", 20) + right + left))
    assert "to fill their lungs with air." in passage.text
    assert passage.place.headings == ("How the Animals of the Sea Breathe",)
