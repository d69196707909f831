"""The visible text of a PDF page, from the position of each character."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from indexes.corpus.pdf.page import Box, Page, Run, has_rule
from indexes.corpus.pdf.runs import UNREAD, merged
from indexes.corpus.scripts import from_symbol_font

# In ems, that is, in units of the size of the type.
PLAIN_SPACE = 0.55
STRIKE_HEIGHTS = 0.15, 0.5
# Lengths in points.
THICKEST_RULE, SHORTEST_RULE, LARGEST_BULLET = 2.5, 3, 7
LINE_END_HYPHEN = 2
OUTLINED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)
BOLD_FONT = re.compile(r"bold|black|heavy|-medi|cmbx|sfbx", re.IGNORECASE)
CODE_FONT = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt", re.IGNORECASE)


class Style(NamedTuple):
    font: str
    is_blank: bool


def read_page(source: Any) -> Page:
    reader = _PageReader(source)
    reader.page.runs = merged(list(reader.runs()), reader.page.down, reader.dots)
    return reader.page


class _PageReader:
    def __init__(self, source: Any) -> None:
        self._text = source.get_textpage()
        self._count = self._text.count_chars()
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(128)
        turns = Counter(self._turn(index) for index in range(0, self._count, 1 + self._count // 50))
        self._quarters = round(turns.most_common(1)[0][0]) % 4 if turns else 0
        self._frame = Box(0, 0, 0, 0)
        self._frame = self._upright(*source.get_bbox())
        self.page = Page(self._frame.bottom - self._frame.top)
        self.dots: list[Box] = []
        self._grounds: list[Box] = []
        self._read_drawings(source)

    def _turn(self, index: int) -> float:
        """In quarters of a circle."""
        pdfium.FPDFText_GetMatrix(self._text, index, self._matrix)
        return round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2), 1) % 4

    def _upright(self, left: float, bottom: float, right: float, top: float) -> Box:
        for _ in range(self._quarters):
            left, bottom, right, top = bottom, -right, top, -left
        return Box(left, -top - self._frame.top, right, -bottom - self._frame.top)

    def _read_drawings(self, source: Any) -> None:
        for drawing, kind, bounds in _drawings(source.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject):
            box = self._upright(*bounds)
            width, height = box.right - box.left, box.bottom - box.top
            if kind != pdfium.FPDF_PAGEOBJ_PATH:
                self.page.pictures += kind == pdfium.FPDF_PAGEOBJ_IMAGE
                self._grounds.append(box)
            elif max(width, height) <= LARGEST_BULLET and abs(width - height) < 0.5 and width > THICKEST_RULE:
                self.dots.append(box)
            elif min(width, height) <= THICKEST_RULE:
                if max(width, height) >= SHORTEST_RULE:
                    (self.page.across if width > height else self.page.down).append(box)
            else:
                fill, stroke = ctypes.c_int(), ctypes.c_int()
                pdfium.FPDFPath_GetDrawMode(drawing, fill, stroke)
                if fill.value and not _is_blank(pdfium.FPDFPageObj_GetFillColor, drawing):
                    self._grounds.append(box)
                if stroke.value:
                    self.page.across += [box._replace(top=edge, bottom=edge) for edge in (box.top, box.bottom)]
                    self.page.down += [box._replace(left=edge, right=edge) for edge in (box.left, box.right)]

    def runs(self) -> Iterator[Run]:
        text, rect = self._text.raw, pdfium.FS_RECTF()
        run: Run | None = None
        style, last, is_seen, strikes = Style("", False), Box(0, 0, 0, 0), False, []
        space = ""
        for index in range(self._count):
            code = pdfium.FPDFText_GetUnicode(text, index)
            character = "-" if code in (LINE_END_HYPHEN, 0xAD, 0xFFFE) else chr(min(code, 0x10FFFF))
            if character.isspace():
                space = " "
                continue
            pdfium.FPDFText_GetLooseCharBox(text, index, rect)
            box = self._upright(rect.left, rect.bottom, rect.right, rect.top)
            is_level = abs(box.top - last.top) + abs(box.bottom - last.bottom) < 0.05
            # Asking for the style is slow, so it is asked once a word.
            is_near = run is not None and last.left - 0.1 <= box.left <= last.right + run.size * (
                PLAIN_SPACE if space else 0.1
            )
            is_parted = space and has_rule(self.page.down, last.right, box.left, (box.top + box.bottom) / 2)
            if not (run and is_level and is_near) or is_parted or (space and self._style(index) != style):
                if run and run.text:
                    yield run
                # A space that PDFium supposed may be the shift of a script.
                space = space if space and not pdfium.FPDFText_IsGenerated(text, index - 1) else ""
                run, is_seen = self._start(index, box, style := self._style(index))
                strikes = [rule for rule in self.page.across if _strikes(rule, run)]
            if is_seen and not (
                strikes and any(rule.left <= (box.left + box.right) / 2 <= rule.right for rule in strikes)
            ):
                run.text += space + (from_symbol_font(character) if "Symbol" in style.font else character)
            elif not run.text:
                run.text = UNREAD
            run.right, space, last = box.right, "", box
        if run and run.text:
            yield run

    def _style(self, index: int) -> Style:
        text = self._text.raw
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(text, index, self._name, len(self._name), None)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(text, index))
        is_blank = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or _is_blank(pdfium.FPDFText_GetFillColor, text, index)
        return Style(self._name.value.decode(errors="replace"), is_blank and mode not in OUTLINED)

    def _start(self, index: int, box: Box, style: Style) -> tuple[Run, bool]:
        """An empty run, and whether it can be seen."""
        is_upright = self._turn(index) == self._quarters
        text, matrix = self._text.raw, self._matrix
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = max(abs(pdfium.FPDFText_GetFontSize(text, index)) * scale, 0.1)
        pdfium.FPDFText_GetCharOrigin(text, index, self._x, self._y)
        baseline = self._upright(self._x.value, self._y.value, self._x.value, self._y.value).top
        is_bold, is_code = (bool(pattern.search(style.font)) for pattern in (BOLD_FONT, CODE_FONT))
        run = Run("", box.left, box.right, baseline, size, is_bold, is_code)
        self.page.slanted += not is_upright
        # White text shows on a coloured ground, and invisible text over a picture is what OCR read there.
        stands_out = not style.is_blank or any(_covers(ground, run) for ground in self._grounds)
        on_page = _covers(self._frame._replace(top=0, bottom=self.page.height), run)
        return run, is_upright and on_page and stands_out


def _drawings(owner: Any, count: Any, get: Any) -> Iterator[tuple[Any, int, tuple[float, ...]]]:
    """All but the text, with bounds on the page. pypdfium2's own walk wraps each glyph, and takes most of the time."""
    for index in range(count(owner)):
        kind = pdfium.FPDFPageObj_GetType(drawing := get(owner, index))
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            pdfium.FPDFPageObj_GetMatrix(drawing, matrix := pdfium.FS_MATRIX())
            inner = _drawings(drawing, pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject)
            yield from ((part, its, PdfMatrix.from_raw(matrix).on_rect(*bounds)) for part, its, bounds in inner)
        elif kind != pdfium.FPDF_PAGEOBJ_TEXT:
            edges = [ctypes.c_float() for _ in range(4)]
            pdfium.FPDFPageObj_GetBounds(drawing, *edges)
            yield drawing, kind, tuple(edge.value for edge in edges)


def _is_blank(get_colour: Any, *owner: Any) -> bool:
    """White, or transparent."""
    red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    return bool(get_colour(*owner, *channels)) and (min(red.value, green.value, blue.value) > 250 or not alpha.value)


def _covers(box: Box, run: Run) -> bool:
    return box.left <= run.right and run.left <= box.right and box.top <= run.baseline <= box.bottom + 1


def _strikes(rule: Box, run: Run) -> bool:
    low, high = STRIKE_HEIGHTS
    return low < (run.baseline - (rule.top + rule.bottom) / 2) / run.size < high
