"""Small, model-written documents of the kinds that are easily misread."""

from pathlib import Path

import pypandoc
import pytest

from indexes.sentences import sentences_of

CASES = Path(__file__).with_name("cases")
KILOMETRE = "A kilometre is 10^3 metres."
RIGHT = {
    "superscript.html": [
        KILOMETRE,
        "A millimetre is 10^-3 metres.",
        "Water is H2O.",
        "The tower was finished in 1889 by a small crew.",
    ],
    "superscript.docx": [KILOMETRE],
    "strict.docx": [KILOMETRE],
    "superscript.pdf": [
        KILOMETRE,
        "Light travels at 3 x 10^8 m/s in a vacuum.",
        "Plants take in CO2 and give off O2 by day.",
    ],
    "symbol.docx": ["The glim cell is 5 μm wide."],
    "equation.docx": ["The second law of motion is F = ma for a constant mass."],
    "footnote.docx": ["Mercury is a metal.", "Mercury is liquid at room temperature."],
    "headerless-table.docx": ["Nucleus: Holds the DNA", "Ribosome: Makes proteins", "Vacuole: Stores water"],
    "struck.html": ["The Sun has eight planets."],
    "list.md": [
        "The noble gases are: helium, neon, argon",
        "• Make most of the ATP",
        "Make proteins",
        "Osmosis: Movement of water through a membrane.",
        "The product 2*3*4 equals 24.",
        "A List<String> holds text values.",
    ],
    "rowspan.html": [
        "Moons of the outer planets",
        "Planet: Mars; Moon: Phobos; Year found: 1877",
        "Planet: Mars; Moon: Deimos; Year found: 1877",
        "Metal: Tin; Melting point: 232",
        "Metal: Lead; Melting point: 327",
    ],
    "running-header.pdf": [
        "Frogs lay eggs in spring.",
        "The young of a frog, which breathes through gills, is called a tadpole until it grows legs.",
        "Adult frogs breathe through lungs and skin.",
    ],
    "hyphen.pdf": [
        "Green plants make sugar.",
        "They do so by a process that is called photosynthesis.",
        "Bones are seen on film when a doctor takes a picture with X-rays in a clinic.",
        "A healthy adult heart at rest beats at a rate of about 60-100 times a minute.",
    ],
    "two-columns-rowwise.pdf": [
        "Whales are mammals.",
        "They come up to the surface in order to breathe air.",
        "Sharks are fish.",
        "They take oxygen from the water through their gills.",
    ],
    "wiki-templates.xml": [
        "Water boils at 100 °C at sea level.",
        "Its formula is H2O in every state.",
        "Light travels at 3 x 10^8 metres per second.",
        "The area is \\pi r^2 for a circle.",
        "Acids have pH < 7 and bases have pH > 7 in water.",
    ],
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_case_gives_its_right_value(text_of, name):
    assert sentences_of(text_of(CASES / name)) == RIGHT[name]


def test_a_deep_list_is_read_to_the_end_of_its_file(text_of):
    text = text_of(CASES / "deep-list.md")
    assert all(f"Level {level} is a level." in text for level in range(10))
    assert text.endswith("The last sentence is here.")


def test_an_item_has_its_subject_and_a_sentence_its_page(read):
    assert read(CASES / "list.md")[1].place.headings == ("Noble gases", "Mitochondria")
    assert [passage.place.page for passage in read(CASES / "running-header.pdf")] == ["1", "2"]


@pytest.mark.parametrize("form", ["html", "docx", "odt", "epub", "pdf"])
def test_the_same_notes_give_the_same_passages_in_each_format(tmp_path, read, form):
    """Chromium printed notes.pdf from the HTML."""
    path = CASES / "notes.pdf"
    if form != "pdf":
        page = pypandoc.convert_file(CASES / "notes.md", "html", "gfm")
        path = tmp_path / f"notes.{form}"
        options = ["--epub-title-page=false"] if form == "epub" else []
        pypandoc.convert_text(page, form, "html", outputfile=path, extra_args=["--quiet", *options])
    expected, found = ([(p.text, p.place.headings, p.kind) for p in read(each)] for each in (CASES / "notes.md", path))
    assert len(expected) == 7
    assert found == expected
