"""PDF and Word documents."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

from indexes.corpus.blocks import Block, Place
from indexes.corpus.plain import unwrap
from indexes.corpus.tables import describe_rows
from indexes.sentences import ends_sentence
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import open_bytes
from reasoned_plumbing.messages import log, some_of

# PDFium puts this where it has joined a word that was hyphenated at a line's end.
JOINED_HYPHEN = "\ufffe"
LONGEST_COLUMN_NAME = 40


class Paragraph(NamedTuple):
    text: str
    place: str

    def block(self) -> Block:
        page = self.place.removeprefix("page ")
        return Block(
            "paragraph", [self.text], Place(page=page) if page != self.place else Place((page,) if page else ())
        )


def read_pdf(path: Path) -> Iterator[Paragraph]:
    held: Paragraph | None = None
    for number, page in enumerate(_pdf_pages(path), 1):
        lines = [line for line in page.replace(JOINED_HYPHEN, "").splitlines() if not line.strip().isdigit()]
        for position, text in enumerate(unwrap(lines)):
            if held and position == 0 and text[:1].islower() and not ends_sentence(held.text):
                # The sentence ran over the end of the page. Its rest goes with it; what follows has this page.
                rest, stop, text = text.partition(". ")
                held = Paragraph(f"{held.text} {rest}{stop}", held.place)
            if held:
                yield held
            held = Paragraph(text, f"page {number}")
    if held:
        yield held


def _pdf_pages(path: Path) -> list[str]:
    from pypdfium2 import PdfDocument, PdfiumError

    try:
        with open_bytes(path) as stream, PdfDocument(stream.read()) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
    except PdfiumError as error:
        raise UserError(f"{path} does not open as a PDF ({error}); save it again, with no password.") from error
    blank = [str(number) for number, page in enumerate(pages, 1) if not page.strip()]
    if 0 < len(blank) < len(pages):
        log.warning("%s has no text on these pages, which need OCR if they are scans: %s.", path, some_of(blank))
    return pages


def read_docx(path: Path) -> Iterator[Paragraph]:
    import docx

    try:
        with open_bytes(path) as stream:
            body = docx.Document(io.BytesIO(stream.read()))
    except (BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} does not open as a Word document; save it as .docx, with no password.") from error
    headings = {style.style_id for style in body.styles if (style.name or "").startswith(("Heading", "Title"))}
    heading = ""
    # Blocks also sit inside content controls and text boxes. A Fallback repeats a text box for older programs.
    blocks = "(.//w:p|.//w:tbl)[not(ancestor::w:tbl or ancestor::*[local-name()='Fallback'])]"
    for block in body.element.body.xpath(blocks):
        if block.tag.endswith("}tbl"):
            rows = [[" ".join(map(_word_text, cell.xpath(".//w:p"))) for cell in row.tc_lst] for row in block.tr_lst]
            yield from (Paragraph(text, heading) for text in describe_rows(rows, int(_names_columns(rows))))
        elif block.style in headings:
            heading = _word_text(block)
        else:
            yield from (Paragraph(text, heading) for text in unwrap(_word_text(block).splitlines()))


def _word_text(paragraph: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, fields and content controls."""
    runs = paragraph.xpath("w:r|*[not(self::w:r or self::w:del or self::w:moveFrom)]//w:r")
    return "".join(run.text for run in runs)


def _names_columns(rows: list[list[str]]) -> bool:
    """Word tables seldom mark their header row."""
    first = rows[0] if rows else []
    return len(first) > 1 and all(len(cell) <= LONGEST_COLUMN_NAME and not ends_sentence(cell) for cell in first)
