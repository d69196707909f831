import io
import random
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile

import pypandoc
import pytest

from indexes.corpus import word
from reasoned_plumbing.errors import UserError

OTHER_NAMESPACES = (
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml"'
)


@pytest.fixture
def made(tmp_path):
    """A file that Pandoc wrote from Markdown, with text in its members replaced."""

    def made(form, markdown, *replacements):
        pypandoc.convert_text(markdown, form, "markdown", outputfile=tmp_path / "made.zip", extra_args=["--quiet"])
        with ZipFile(tmp_path / "made.zip") as source:
            members = {name: source.read(name) for name in source.namelist()}
        for old, new in replacements:
            assert any(old.encode() in content for content in members.values())
            members = {name: content.replace(old.encode(), new.encode()) for name, content in members.items()}
        return zipped(members)

    return made


def zipped(members):
    with ZipFile(stream := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_word_gives_what_is_shown(made, read):
    box = f"<w:txbxContent><w:p>{run('Boxed text is read.')}</w:p></w:txbxContent>"
    inserted = (
        run("hidden ", "<w:vanish/>")
        + run("struck ", "<w:dstrike/>")
        + '<w:del w:author="a"><w:r><w:delText>nine </w:delText></w:r></w:del>'
        + f'<w:ins w:author="a">{run("eight ")}</w:ins><w:fldSimple w:instr="REF x">{run("large")}</w:fldSimple>'
        + f"<w:r><mc:AlternateContent {OTHER_NAMESPACES}><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        + f"<mc:Fallback><w:pict><v:textbox>{box}</v:textbox></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    document = made(
        "docx",
        "OUTLINED\n\nThe Sun has HERE planets.",
        ("HERE", f'</w:t></w:r>{inserted}<w:r><w:t xml:space="preserve">'),
        ('<w:pStyle w:val="FirstParagraph" />', '<w:outlineLvl w:val="0"/>'),
    )
    passages = read("a.docx", document)
    assert [passage.text for passage in passages] == ["The Sun has eight large planets.", "Boxed text is read."]
    assert passages[0].place.headings == ("OUTLINED",) and not read.left_out


def test_words_that_the_converter_drops_are_counted(made, read):
    unknown = f"</w:t></w:r><w:novelty>{run('Unheard element')}</w:novelty><w:r><w:t>"
    read("a.docx", made("docx", "Ice floats.HERE", ("HERE", unknown)))
    assert read.left_out == [("words that the converter dropped", 2)]


def test_a_long_word_document_reads_the_same_in_pieces(made, read, monkeypatch):
    sections = (
        f"## Part {n}\n\nFact {n} holds.[^{n}]\n\n1. Mix.\n2. Boil.\n\n[^{n}]: Note {n} holds.\n\n" for n in range(3)
    )
    document = made("docx", "# Book\n\n" + "".join(sections))
    whole = read("a.docx", document)
    monkeypatch.setattr(word, "PIECE_BYTES", 600)
    counts, convert = [], word.convert
    monkeypatch.setattr(word, "convert", lambda pieces, *rest: counts.extend(pieces) or convert(counts, *rest))
    assert read("a.docx", document) == whole
    assert len(counts) > 1 and whole[-1].place.headings == ("Book", "Part 2")


def test_opendocument_gives_formulas_and_fields_and_nothing_hidden(made, text_of):
    hidden = '<text:section text:display="none"><text:p>Hidden.</text:p></text:section></office:text>'
    document = made("odt", "By WHEN, $F=ma$ held.", ("WHEN", "<text:date>1687</text:date>"), ("</office:text>", hidden))
    assert text_of("a.odt", document) == "By 1687, F = ma held."


def test_slides_give_their_titles_numbers_formulas_tables_and_notes(made, read):
    slides = (
        "## Units\n\n- A km is 10^3^ m~~, or so~~.\n  - Also $E=mc^2$ holds.\n\n::: notes\nSay it slowly.\n:::\n\n"
        "## Moons\n\n| Planet | Moon |\n|-|-|\n| Mars | Phobos |\n"
    )
    assert [(p.place.page, *p.place.headings, p.text) for p in read("a.pptx", made("pptx", slides))] == [
        ("1", "Units", "• A km is 10^3 m.\n  • Also E = mc^2 holds."),
        ("1", "Units", "Say it slowly."),
        ("2", "Moons", "Planet: Mars; Moon: Phobos"),
    ]
    assert read("a.pptx", made("pptx", slides, ("<p:sld ", '<p:sld show="0" '))) == []
    assert read.left_out == [("hidden slides", 1)] * 2


@pytest.mark.parametrize("form", ["docx", "odt", "pptx", "epub"])
def test_a_document_cannot_pull_in_another_file(tmp_path, made, text_of, form):
    (other := tmp_path / "other.txt").write_text("Private words.")
    with ZipFile(io.BytesIO(made(form, "Public HERE words."))) as source:
        members = {name: source.read(name) for name in source.namelist()}
    doctype = f'<!DOCTYPE x [<!ENTITY other SYSTEM "{other.as_uri()}">]>'.encode()
    for name, content in members.items():
        if b"HERE" in content:
            members[name] = doctype + content.split(b"?>")[-1].replace(b"HERE", b"&other;")
    text = text_of(f"a.{form}", zipped(members))
    assert "Public" in text and "Private" not in text


def test_an_archive_that_unpacks_to_too_much_is_refused(read):
    with pytest.raises(UserError, match="over 64 MB of markup"):
        read("a.odt", zipped({"content.xml": b" " * (65 << 20)}))


@pytest.mark.parametrize("form", ["docx", "odt", "pptx", "epub"])
def test_a_mangled_document_gives_passages_or_a_message(made, read, mangled, form):
    document, readings = made(form, "# Title\n\nIce floats."), 0
    for content in [*list(mangled(document, random.Random(form)))[:6], document]:
        with suppress(UserError):
            readings += bool(read(f"a.{form}", content))
    assert readings
