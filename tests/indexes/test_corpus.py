import bz2
import gzip
import random
import tracemalloc
from contextlib import suppress
from itertools import islice

import pytest

from indexes.corpus.documents import find_documents
from indexes.corpus.passages import Passage
from indexes.sentences import sentences_of
from indexes.store import PassageStore, write_store
from reasoned_plumbing.errors import UserError

FIRST, SECOND = "Zorbits eat copper.", "Quillets sleep in moss."


@pytest.fixture
def stored(tmp_path_factory):
    def stored(*paths):
        folder = tmp_path_factory.mktemp("store")
        write_store(folder, find_documents(paths))
        store = PassageStore(folder)
        return [(text, store.source(row)) for row in range(len(store)) for text in sentences_of(store.text(row))]

    return stored


TEXTS = {
    "notes.md": f"---\ntitle: Not this one\n---\n# Diet\n\n**Zorbits** eat [copper](x.html).\n{SECOND}\n",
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


def test_the_same_sentence_under_two_headings_is_two_facts(tmp_path, stored):
    (tmp_path / "drugs.md").write_text("# A\n## Dose\nTake 5 mg.\n# B\n## Dose\nTake 5 mg.\n## Dose\nTake 5 mg.")
    write_store(tmp_path, find_documents([tmp_path / "drugs.md"]))
    store = PassageStore(tmp_path)
    assert [store.searched_text(row) for row in range(len(store))] == ["A: Dose: Take 5 mg.", "B: Dose: Take 5 mg."]
    assert store.passage(1) == ("Take 5 mg.", "drugs.md", ("B", "Dose"), None, "paragraph")


def test_markdown_table_rows_carry_their_column_names(tmp_path, stored):
    (tmp_path / "table.md").write_text("| Animal | Food |\n|---|---|\n| Yarrel | snails |\n")
    assert stored(tmp_path) == [("Animal: Yarrel; Food: snails", "table.md")]


def test_a_folder_drops_duplicates_and_names_what_it_could_not_use(tmp_path, stored, caplog):
    (tmp_path / "inner").mkdir()
    (tmp_path / "a.txt").write_text(FIRST)
    (tmp_path / "inner" / "b.txt").write_text(f"{FIRST}\n{SECOND}")
    (tmp_path / ".hidden.txt").write_text("Nobody reads this.")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    (tmp_path / "scan.html").write_text("<img src=a.png><img src=b.png>")
    assert stored(tmp_path) == [(FIRST, "a.txt"), (SECOND, "inner/b.txt")]
    assert "scan.html gave no text" in caplog.text
    assert "Left out pictures or other media: 2 in all, in scan.html (2)" in caplog.text
    assert "photo.png" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "has no text"),
        ("cut.pdf", b"%PDF-1.4 junk", "does not open as a PDF"),
        ("cut.docx", b"PK junk", "does not open as a Word"),
        ("rows.jsonl", b'{"contents": "Ice floats."}\n{"name": "x"}', "line 2: the record has no text"),
        ("cut.xml", TEXTS["dump.xml"].encode()[:-30], "not a whole MediaWiki dump"),
        ("cut.pptx", b"PK", "does not open as a PowerPoint"),
        ("cut.epub", b"PK", "does not open as an EPUB"),
        ("cut.odt", b"PK", "does not open as OpenDocument"),
        ("old.doc", b"PK", "in no corpus format"),
        ("deep.md", b">" * 5000 + b" Ice floats.", "too deeply"),
        ("deep.html", b"<div>" * 5000 + b"Ice floats.", "too deeply"),
        ("wide.html", b"<table><tr><td colspan=99999999>a<td>b</table>", "over 1,000,000 cells"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named(tmp_path, stored, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message) as raised:
        stored(tmp_path / name)
    assert name in str(raised.value)


@pytest.mark.parametrize(
    ("name", "opening"), [("a.txt", b""), ("a.jsonl", b'{"text": "'), ("a.md", b""), ("a.html", b"")]
)
def test_a_small_file_that_unpacks_to_a_gigabyte_is_refused_in_little_memory(tmp_path, stored, name, opening):
    path = tmp_path / f"{name}.gz"
    path.write_bytes(gzip.compress(opening) + gzip.compress(b"word " * 200_000) * 1000)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="past the limit"):
            stored(path)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pattern", ["enwiki*", "*docformat*", "wikiextractor_en_wiki*"])
def test_real_wikipedia_files_come_out_free_of_markup(shared_data, pattern):
    [document] = find_documents((shared_data / "corpus" / "samples").glob(pattern))
    texts = [passage.text for passage in islice(document.passages(), 1200) if isinstance(passage, Passage)]
    assert len(texts) > 1000
    assert sum(any(mark in text for mark in ("[[", "{{", "<doc", "'''")) for text in texts) < len(texts) / 200


@pytest.mark.parametrize("name", TEXTS)
def test_a_mangled_file_gives_sentences_or_a_message(tmp_path, name, mangled):
    path, sentences = tmp_path / name, 0
    for content in mangled(TEXTS[name].encode(), random.Random(name)):
        path.write_bytes(content)
        with suppress(UserError):
            sentences += len(list(find_documents([path])[0].passages()))
    assert sentences
