import bz2
import gzip
import random
from contextlib import suppress

import docx
import pytest

from indexes.corpus.documents import find_documents
from indexes.sentences import split_sentences
from indexes.store import PassageStore, write_store
from reasoned_plumbing.errors import UserError

FIRST, SECOND = "Zorbits eat copper.", "Quillets sleep in moss."


@pytest.fixture
def stored(tmp_path_factory):
    def stored(*paths):
        folder = tmp_path_factory.mktemp("store")
        write_store(folder, find_documents(paths))
        store = PassageStore(folder)
        return [(store.text(row), store.source(row)) for row in range(len(store))]

    return stored


def pdf(*pages):
    """The smallest PDF with these lines of text on each page."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            f"<<{page}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


TEXTS = {
    "notes.md": f"---\ntitle: Not this one\n---\n# Diet\n\n- **Zorbits** eat [copper](x.html).\n- {SECOND}\n",
    "page.html": "<head><title>Not this one</title></head><nav>Home page</nav><h2>Diet</h2><script>var a = 1</script>"
    f"<div><b>Zor</b>bits <!-- no -->eat\n copper.<p>{SECOND}</div>",
    "rows.jsonl": f'{{"id": "1", "title": "Diet", "contents": "{FIRST} {SECOND}"}}\n',
    "wiki_00": f'<doc id="1" url="u" title="Diet">\nDiet\n\n{FIRST}\n{SECOND}\n</doc>\n',
    "wiki_01": f'{{"id": "1", "title": "Diet", "text": "Diet\\n\\n{FIRST}\\n{SECOND}"}}\n',
    "dump.xml": '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">'
    "<page><title>Diet</title><ns>0</ns><id>1</id><revision><text>{{Infobox|a=b c}}\n"
    "[[File:A.png|thumb|A picture here]]\n'''Zorbits''' eat [[Copper metal|copper]]."
    f"&lt;ref&gt;A book&lt;/ref&gt; {SECOND}\n"
    "== References ==\n* Some other book.</text></revision></page>"
    "<page><title>Food</title><ns>0</ns><id>2</id><revision><text>#REDIRECT [[Diet]]</text></revision></page>"
    "<page><title>Talk:Diet</title><ns>1</ns><id>3</id><revision><text>Idle talk.</text></revision></page></mediawiki>",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
def test_each_text_format_gives_its_sentences_with_their_place(tmp_path, stored, name, suffix, pack):
    path = tmp_path / f"{name}{suffix}"
    path.write_bytes(pack(TEXTS[name].encode()))
    assert stored(path) == [(FIRST, f"{path.name}, Diet"), (SECOND, f"{path.name}, Diet")]


def test_pdf_sentences_keep_their_page_across_line_and_page_breaks(tmp_path, stored):
    path = tmp_path / "book.pdf"
    first_page = ["Green plants make their food by photo-", "synthesis. Their roots take up water and", "1"]
    path.write_bytes(pdf(first_page, [f"minerals from the soil. {FIRST}"]))
    assert stored(path) == [
        ("Green plants make their food by photosynthesis.", "book.pdf, page 1"),
        ("Their roots take up water and minerals from the soil.", "book.pdf, page 1"),
        (FIRST, "book.pdf, page 2"),
    ]


def test_word_documents_keep_headings_and_tables(tmp_path, stored):
    document = docx.Document()
    document.add_heading("Diet", 2)
    document.add_paragraph(FIRST)
    for cell, text in zip(document.add_table(2, 2)._cells, ["Animal", "Food", "Yarrel", "snails"], strict=True):
        cell.text = text
    document.save(tmp_path / "notes.docx")
    assert stored(tmp_path) == [(FIRST, "notes.docx, Diet"), ("Animal: Yarrel; Food: snails", "notes.docx, Diet")]


def test_markdown_table_rows_carry_their_column_names(tmp_path, stored):
    (tmp_path / "table.md").write_text("| Animal | Food |\n|---|---|\n| Yarrel | snails |\n")
    assert stored(tmp_path) == [("Animal: Yarrel; Food: snails", "table.md")]


def test_a_folder_drops_duplicates_and_names_what_it_could_not_use(tmp_path, stored, caplog):
    (tmp_path / "inner").mkdir()
    (tmp_path / "a.txt").write_text(FIRST)
    (tmp_path / "inner" / "b.txt").write_text(f"{FIRST.upper()}\n{SECOND}")
    (tmp_path / ".hidden.txt").write_text("Nobody reads this.")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    (tmp_path / "scan.pdf").write_bytes(pdf([]))
    assert stored(tmp_path) == [(FIRST, "a.txt"), (SECOND, "inner/b.txt")]
    assert "scan.pdf gave no text" in caplog.text
    assert "photo.png" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "has no text"),
        ("cut.pdf", b"%PDF-1.4 junk", "does not open as a PDF"),
        ("cut.docx", b"PK junk", "does not open as a Word"),
        ("rows.jsonl", b'{"contents": "Ice floats."}\n{"name": "x"}', "line 2: the record has no text"),
        ("cut.xml", TEXTS["dump.xml"].encode()[:-30], "not a whole MediaWiki dump"),
        ("slides.pptx", b"PK", "in no corpus format"),
    ],
)
def test_a_bad_file_is_named(tmp_path, stored, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message) as raised:
        stored(tmp_path / name)
    assert name in str(raised.value)


@pytest.mark.parametrize("pattern", ["enwiki*", "*docformat*", "wikiextractor_en_wiki*"])
def test_real_wikipedia_files_come_out_free_of_markup(shared_data, stored, pattern):
    texts = [text for text, _ in stored(*(shared_data / "corpus" / "samples").glob(pattern))]
    assert len(texts) > 3000
    assert sum(any(mark in text for mark in ("[[", "{{", "<doc", "'''")) for text in texts) < len(texts) / 200


@pytest.mark.parametrize("name", TEXTS)
def test_a_mangled_file_gives_sentences_or_a_message(tmp_path, name, mangled):
    path, sentences = tmp_path / name, 0
    for content in mangled(TEXTS[name].encode(), random.Random(name)):
        path.write_bytes(content)
        with suppress(UserError):
            paragraphs = find_documents([path])[0].paragraphs()
            sentences += sum(len(list(split_sentences(paragraph.text))) for paragraph in paragraphs)
    assert sentences
