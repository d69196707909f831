"""MediaWiki's XML dumps, and the <doc> form of WikiExtractor's output."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from indexes.corpus.blocks import Block, Place
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import numbered_lines, open_bytes

DOC_TITLE = re.compile(r'<doc .*?title="(.*)"')
HEADING = re.compile(r"(=+)(.*)\1")
# gensim keeps the cells of tables and the captions of pictures, as scraps in the middle of the prose.
TABLE = re.compile(r"^\{\|.*?^\|\}", re.DOTALL | re.MULTILINE)
PICTURE = re.compile(r"^\[\[(?:File|Image):.*\]\]$", re.IGNORECASE | re.MULTILINE)
EMPHASIS_OR_EMPTIED_BRACKETS = re.compile(r"'{2,}| \([\s,;]*\)")
BACK_MATTER = {"references", "external links", "further reading", "see also", "notes", "bibliography"}


class Paragraph(NamedTuple):
    text: str
    place: str

    def block(self) -> Block:
        page = self.place.removeprefix("page ")
        return Block(
            "paragraph", [self.text], Place(page=page) if page != self.place else Place((page,) if page else ())
        )


def read_extracted(path: Path) -> Iterator[Paragraph]:
    title = ""
    for _, line in numbered_lines(path):
        if opening := DOC_TITLE.match(line):
            title = html.unescape(opening[1])
        elif (text := html.unescape(line).strip()) not in ("</doc>", title):
            yield Paragraph(text, title)


def read_dump(path: Path) -> Iterator[Paragraph]:
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki

    with open_bytes(path) as stream:
        try:
            for title, markup, _ in extract_pages(stream, filter_namespaces=("0",)):
                if markup and not markup.lstrip().lower().startswith("#redirect"):
                    yield from _article(title, filter_wiki(PICTURE.sub("", TABLE.sub("", markup))))
        except (AttributeError, ParseError, ValueError) as error:
            raise UserError(f"{path} is not a whole MediaWiki dump ({error}); download it again.") from error


def _article(title: str, text: str) -> Iterator[Paragraph]:
    section = ""
    for line in EMPHASIS_OR_EMPTIED_BRACKETS.sub("", text).splitlines():
        if heading := HEADING.fullmatch(line.strip()):
            section = heading[2].strip("= ")
        elif section.lower() not in BACK_MATTER and not line.startswith(("Category:", "|", "!")):
            yield Paragraph(line.lstrip("*#:; "), f"{title}: {section}" if section else title)
