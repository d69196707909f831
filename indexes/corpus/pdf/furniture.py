"""Running headers, footers and page numbers: what stands at the same edge of nearby pages."""

import re
from collections import Counter
from collections.abc import Sequence

from indexes.corpus.pdf.page import Page, Row, Run, rows_of
from indexes.sentences import ends_sentence

EDGE_ROWS, NEAR_PAGES = 3, 2
# As shares of the page's height. Text in the margin needs no gap to set it apart.
EDGE, MARGIN = 0.18, 0.065
# In ems.
GAP, SAME_HEIGHT = 2.1, 0.4
NUMBER = re.compile(r"(\d{1,5})")
PAGE_NUMBER = re.compile(r"[-–— ]*(?:page |p\. ?|第 ?)?(\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+| ?页)?[-–— ]*", re.I)


def remove_furniture(pages: Sequence[Page], body_size: float) -> tuple[int, list[str | None]]:
    """Gives the number of lines removed, and the number that is printed on each page."""
    edges = [_edge_rows(page) for page in pages]
    removed, printed = 0, []
    for index, page in enumerate(pages):
        near = range(max(index - NEAR_PAGES, 0), min(index + NEAR_PAGES + 1, len(pages)))
        label = None
        for row in edges[index]:
            peers = [(other - index, peer) for other in near if other != index for peer in edges[other]]
            peers = [(step, peer) for step, peer in peers if _is_level(row, peer)]
            number = _page_number(row, peers, is_alone=len(pages) == 1)
            # "Chapter 2" in large type is a heading, even if every page has one.
            is_small = row[0].size <= 1.1 * body_size or not _in_text_area(row, page)
            if is_small and (number or _is_repeated(row, peers, page)):
                page.runs = [run for run in page.runs if not any(run is own for own in row)]
                removed, label = removed + 1, label or number
        printed.append(label)
    return removed, _filled(printed)


def _edge_rows(page: Page) -> list[Row]:
    """The outer rows that lie in the margin, or that a gap sets apart from the text."""
    rows, found = rows_of(page.runs), []
    for inwards, edge in (rows, 0.0), (rows[::-1], page.height):
        outer = [row for row in inwards[:EDGE_ROWS] if abs(row[0].baseline - edge) < EDGE * page.height]
        for count in range(len(outer), 0, -1):
            last = outer[count - 1][0]
            gap = abs(inwards[count][0].baseline - last.baseline) if count < len(inwards) else page.height
            if gap > GAP * last.size or not _in_text_area([last], page):
                found += outer[:count]
                break
    return found


def _in_text_area(row: Row, page: Page) -> bool:
    return MARGIN * page.height < row[0].baseline < (1 - MARGIN) * page.height


def _is_level(row: Row, peer: Row) -> bool:
    return abs(row[0].baseline - peer[0].baseline) < SAME_HEIGHT * row[0].size


def _text(row: Sequence[Run]) -> str:
    return " ".join(run.text for run in row)


def _is_repeated(row: Row, peers: list[tuple[int, Row]], page: Page) -> bool:
    """A table's header may repeat too, and so may a sentence that closes each page's own subject."""
    text = _text(row)
    is_text = _in_text_area(row, page) and (len(row) > 2 or row[0].is_bold or ends_sentence(text))
    is_notice = "©" in text or "rights reserved" in text.lower()
    return (is_notice or not is_text) and any(_text(peer) == text for _, peer in peers)


def _page_number(row: Row, peers: list[tuple[int, Row]], is_alone: bool) -> str | None:
    """A number that counts the pages. A dose of 5 mg here and of 6 mg on the next page does not."""
    text = _text(row)
    for run in row[0], row[-1]:
        if match := PAGE_NUMBER.fullmatch(run.text):
            is_named = len(match[1]) < len(run.text) and "/" not in run.text
            counts = any(_counts(match[1], _text(peer), step) for step, peer in peers)
            if counts or is_named or (len(row) == 1 and (not is_alone or match[1] == "1") and len(match[1]) < 4):
                return match[1]
    parts = NUMBER.split(text)
    for position in range(1, len(parts), 2):
        before, number, after = "".join(parts[:position]), parts[position], "".join(parts[position + 1 :])
        is_named = before.lower().endswith(("page ", "p. ", "第", "第 "))
        is_set_off = (not after and before.endswith(("| ", "- ", "– ", "· ", "• "))) or (
            not before and after[:2] == " |"
        )
        if (is_named or is_set_off) and any(_counts(number, _text(peer), step) for step, peer in peers):
            return number
    return None


def _counts(number: str, other: str, step: int) -> bool:
    return number.isdigit() and str(int(number) + step) in NUMBER.findall(other)


def _filled(printed: list[str | None]) -> list[str | None]:
    """A chapter's first page often shows no number, and has the one that its neighbours imply."""
    offsets = {index: int(label) - index for index, label in enumerate(printed) if label and label.isdigit()}
    agreed = {offset for offset, count in Counter(offsets.values()).items() if count > 1}
    filled = []
    for index, label in enumerate(printed):
        near = (offsets.get(index + step) for step in (1, -1, 2, -2))
        implied = next((index + offset for offset in near if offset is not None and offset in agreed), 0)
        filled.append(label or (str(implied) if implied > 0 else None))
    return filled
