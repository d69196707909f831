"""MediaWiki's XML dumps, and the <doc> form of WikiExtractor's output."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from indexes.corpus.blocks import Block, Content, LeftOut, Outline, Place
from indexes.corpus.html import blocks_of_html
from indexes.corpus.wikitext import Article
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import numbered_lines, open_bytes

DOC_TITLE = re.compile(r'<doc .*?title="(.*)"')


def read_extracted(path: Path) -> Iterator[Block]:
    title = ""
    for _, line in numbered_lines(path):
        if opening := DOC_TITLE.match(line):
            title = html.unescape(opening[1])
        elif (text := html.unescape(line).strip()) not in ("</doc>", title):
            yield Block("paragraph", [text], Place((title,)))


def read_dump(path: Path) -> Iterator[Content]:
    for title, markup in _pages(path):
        if not markup or markup.lstrip().lower().startswith(("#redirect", "#重定向")):
            continue
        article = Article(markup)
        yield from (LeftOut(*counted) for counted in article.left_out.items() if counted[1])
        for content in blocks_of_html(article.html, Outline(title)):
            if isinstance(content, Block) and len(headings := content.place.headings) > 1:
                content = content._replace(place=Place(headings, anchor=f"{title}: {headings[-1]}"))
            yield content


def _pages(path: Path) -> Iterator[tuple[str, str]]:
    """The title and the latest text of each article."""
    with open_bytes(path) as stream:
        try:
            markup = ""
            for _, element in etree.iterparse(stream, tag=("{*}page", "{*}revision"), resolve_entities=False):
                if element.tag.endswith("revision"):
                    markup = element.findtext("{*}text") or ""
                else:
                    if element.findtext("{*}ns", "0") == "0":
                        yield element.findtext("{*}title", ""), markup
                    markup = ""
                    del element.getparent()[: element.getparent().index(element)]
                element.clear()
        except etree.XMLSyntaxError as error:
            raise UserError(f"{path} is not a whole MediaWiki dump ({error.msg}); download it again.") from error
