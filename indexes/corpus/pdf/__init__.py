"""PDF, from the positions of its characters, which PDFium gives."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from threading import Lock

from pypdfium2 import PdfDocument, PdfiumError

from indexes.corpus.blocks import PICTURES, Content, LeftOut
from indexes.corpus.limits import MB, MOST_MARKUP, MOST_PAGES, TooLarge, whole_bytes
from indexes.corpus.pdf.furniture import remove_furniture
from indexes.corpus.pdf.glyphs import read_page
from indexes.corpus.pdf.layout import in_order
from indexes.corpus.pdf.page import Page
from indexes.corpus.pdf.paragraphs import blocks_of, paragraphs_of
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log, some_of

# PDFium serves one thread at a time, even for different documents.
PDFIUM = Lock()


def read(path: Path) -> Iterator[Content]:
    pages, labels = _pages(path)
    sizes = Counter[float]()
    for run in (run for page in pages for run in page.runs):
        sizes[round(run.size, 1)] += len(run.text)
    if not sizes:
        return
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page.runs]:
        log.warning("%s has no text on these pages, which need OCR if they are scans: %s.", path, some_of(blank))
    [(body, _)] = sizes.most_common(1)
    removed, printed = remove_furniture(pages, body)
    left_out = {
        "page headers or footers": removed,
        PICTURES: sum(page.pictures for page in pages),
        "pieces of slanted or sideways text": sum(page.slanted for page in pages),
    }
    yield from (LeftOut(*counted) for counted in left_out.items() if counted[1])
    # Many programs label every page with its position, whatever is printed on it.
    is_labelled = any(label and label != str(number) for number, label in enumerate(labels, 1))
    ordered = [
        ((label if is_labelled else shown) or str(number), list(in_order(page)))
        for number, (page, label, shown) in enumerate(zip(pages, labels, printed, strict=True), 1)
    ]
    yield from blocks_of(list(paragraphs_of(ordered, body)), body)


def _pages(path: Path) -> tuple[list[Page], list[str]]:
    pages, characters = [], 0
    try:
        with PDFIUM, PdfDocument(whole_bytes(path)) as document:
            if len(document) > MOST_PAGES:
                raise TooLarge(f"over {MOST_PAGES:,} pages")
            for source in document:
                pages.append(read_page(source))
                source.close()
                if (characters := characters + sum(len(run.text) for run in pages[-1].runs)) > MOST_MARKUP:
                    raise TooLarge(f"over {MOST_MARKUP // MB} MB of text")
            return pages, [document.get_page_label(index) for index in range(len(document))]
    except PdfiumError as error:
        raise UserError(f"{path} does not open as a PDF ({error}); save it again, with no password.") from error
