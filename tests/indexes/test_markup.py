from html import escape

import pytest

HTML = {
    "<p>Seen<span style='display: none'> not</span><s> struck</s>.": "Seen.",
    "<style>.x{display:none} .up{vertical-align:super}</style><p>10<span class=up>2</span><b class=x>3</b> m": "10^2 m",
    "<p>It is 5 <font face=Symbol>m</font>m, or 101<sub>2</sub>, the 3<sup>rd</sup>.": "It is 5 μm, or 101_2, the 3rd.",
    "<p>It was built in 1889<sup>2</sup> by hand.": "It was built in 1889[2] by hand.",
    "<p>e<sup>x + 1</sup> and Ca<sup>2+</sup>": "e^(x + 1) and Ca^2+",
    "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac></math>": "(a+b)/2",
    "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>m</mi><msup><mi>v</mi><mn>2</mn></msup></math>": "(1/2)mv^2",
    "<ol start=3 type=a><li>Mix.<li>Boil.<ol type=I><li>Stir.</ol></ol>": "c. Mix.\nd. Boil.\n  I. Stir.",
    "<pre>if x:\n    y = 1</pre>": "if x:\n    y = 1",
    "<table><tr><th>Mass<td>5 kg<tr><th>Colour<td>red</table>": "Mass: 5 kg\nColour: red",
    "<table><tr><th>A<th>B<th>C<tr><td>1<td hidden>2<td>3</table>": "A: 1; C: 3",
    "<table><tr><th rowspan=2>Drug<th colspan=2>Dose<tr><th>adult<th>child<tr><td>Z<td>5<td>2</table>": (
        "Drug: Z; Dose adult: 5; Dose child: 2"
    ),
    "<table><tr><td><h2>Title</h2><p>Laid out.<td>By a table.</table>": "Laid out.\nBy a table.",
    "<html><head><title/></head><body><h1>Only a heading</h1></body></html>": "Only a heading",
}
MARKDOWN = {
    "\x1b[32mIce\x1b[0m floats.\0": "Ice floats.",
    "Use *this* and a*b*c, with ~~nine~~ eight.": "Use this and a*b*c, with eight.",
    "A `Vec<T>` or Map<K, V> or <b>bold</b>.": "A Vec<T> or Map<K, V> or bold.",
    "If $x^* < y^*$, pay $5 or $10.": "If x^* < y^*, pay $5 or $10.",
}
WIKITEXT = {
    "It is {{convert|6|ft|2|in|m}} or {{cvt|10|to|20|km|0}}.": "It is 6 ft 2 in or 10 to 20 km.",
    "It is {{convert|5|km|0}}.": "It is 5 km.",
    "{{val|6.02|e=23|u=mol}}{{cn}} or {{frac|1|2}} of {{chem|SO|4|2-}}.": "6.02×10^23 mol or 1/2 of SO4^2-.",
    "It weighs {{unheard of|5}} in air.": "It weighs […] in air.",
    "Gases:\n* [[helium]]\n* [[Neon gas|neon]]\n[[Category:Gases]]": "Gases: helium, neon",
    '{| class="x"\n|+ Moons\n! Planet !! Moon\n|-\n| Mars || Phobos\n|}': "Moons\nPlanet: Mars; Moon: Phobos",
}


@pytest.mark.parametrize("page", HTML)
def test_html(text_of, page):
    assert text_of("page.html", page) == HTML[page]


@pytest.mark.parametrize("page", MARKDOWN)
def test_markdown(text_of, page):
    assert text_of("page.md", page) == MARKDOWN[page]


def dump(markup, opening=""):
    return f"{opening}<mediawiki><page><title>T</title><revision><text>{markup}</text></revision></page></mediawiki>"


@pytest.mark.parametrize("markup", WIKITEXT)
def test_wikitext(text_of, markup):
    assert text_of("dump.xml", dump(escape(markup))) == WIKITEXT[markup]


def test_a_footnote_is_under_the_heading_that_cites_it(read):
    passages = read(
        "page.md", "# Zinc\n\nZinc is a metal.[^a]\n\n# Neon\n\nNeon is a gas.\n\n[^a]: Zinc melts at 420 °C."
    )
    assert [(passage.place.headings[0], passage.text) for passage in passages] == [
        ("Zinc", "Zinc is a metal."),
        ("Zinc", "Zinc melts at 420 °C."),
        ("Neon", "Neon is a gas."),
    ]


def test_a_page_cannot_pull_in_another_file(tmp_path, text_of):
    (other := tmp_path / "other.txt").write_text("Private words.")
    doctype = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    page = f'{doctype}<p>Public &other;<iframe src="{other.as_uri()}"></iframe>'
    for text in text_of("page.html", page), text_of("dump.xml", dump("Public &other;", doctype)):
        assert "Public" in text and "Private" not in text
