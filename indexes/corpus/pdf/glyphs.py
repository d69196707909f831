"""The visible text of a PDF page, from the position of each character. Heights are measured downwards."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from indexes.corpus.scripts import from_symbol_font, lowered, raised

# Lengths in ems, that is, in units of the size of the type.
WORD_GAP, COLUMN_GAP, SCRIPT_SHIFT, FARTHEST_SHIFT = 0.15, 0.9, 0.08, 0.62
STRIKE_HEIGHTS = 0.15, 0.5
# Lengths in points.
THICKEST_RULE, SHORTEST_RULE, LARGEST_BULLET, BAND = 2.5, 3, 7, 8
LINE_END_HYPHEN = 2
BOLD_FONT = re.compile(r"bold|black|heavy|-medi|cmbx|sfbx", re.IGNORECASE)
CODE_FONT = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt", re.IGNORECASE)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass
class Run:
    """Characters on one baseline in one font or, once merged, with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    is_code: bool = False


@dataclass
class Page:
    height: float
    runs: list[Run] = field(default_factory=list)
    across: list[Box] = field(default_factory=list)
    """The horizontal rules."""
    down: list[Box] = field(default_factory=list)
    pictures: int = 0
    slanted: int = 0
    """The characters that do not run the way of the rest: watermarks, stamps and the labels of axes."""


def read_page(source: Any) -> Page:
    reader = _PageReader(source)
    reader.page.runs = _merged(list(reader.runs()), reader.page.down, reader.dots)
    return reader.page


class _PageReader:
    def __init__(self, source: Any) -> None:
        self._text = source.get_textpage()
        self._count = self._text.count_chars()
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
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
        for drawing in source.get_objects(
            [pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING]
        ):
            bounds, owner = drawing.get_bounds(), drawing
            while (owner := owner.container) is not None:
                bounds = owner.get_matrix().on_rect(*bounds)
            box = self._upright(*bounds)
            width, height = box.right - box.left, box.bottom - box.top
            if drawing.type != pdfium.FPDF_PAGEOBJ_PATH:
                self.page.pictures += drawing.type == pdfium.FPDF_PAGEOBJ_IMAGE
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
        run, font, last, is_seen, strikes = None, "", Box(0, 0, 0, 0), False, []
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
            if not (
                run and is_level and last.left - 0.1 <= box.left <= last.right + run.size * (0.4 if space else 0.1)
            ):
                if run and run.text.strip():
                    yield run
                # A space that PDFium supposed may be the shift of a script.
                space = space if space and not pdfium.FPDFText_IsGenerated(text, index - 1) else ""
                run, font, is_seen = self._start(index, box)
                strikes = [rule for rule in self.page.across if _strikes(rule, run)]
            middle, last = (box.left + box.right) / 2, box
            if is_seen and not (strikes and any(rule.left <= middle <= rule.right for rule in strikes)):
                run.text += space + (from_symbol_font(character) if "Symbol" in font else character)
            run.right, space = box.right, ""
            if not is_seen or strikes:
                run.text += "\0" * (not run.text)  # Keeps the place of what is not read, so that no gap opens.
        if run and run.text.strip():
            yield run

    def _start(self, index: int, box: Box) -> tuple[Run, str, bool]:
        """An empty run, its font's name, and whether it can be seen."""
        text, name = self._text.raw, ctypes.create_string_buffer(128)
        is_upright = self._turn(index) == self._quarters
        matrix = self._matrix
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = max(abs(pdfium.FPDFText_GetFontSize(text, index)) * scale, 0.1)
        pdfium.FPDFText_GetCharOrigin(text, index, self._x, self._y)
        baseline = self._upright(self._x.value, self._y.value, self._x.value, self._y.value).top
        pdfium.FPDFText_GetFontInfo(text, index, name, len(name), None)
        font = name.value.decode(errors="replace")
        run = Run("", box.left, box.right, baseline, size, bool(BOLD_FONT.search(font)), bool(CODE_FONT.search(font)))
        self.page.slanted += not is_upright
        # Invisible text over a picture is what OCR read there.
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(text, index))
        is_blank = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or _is_blank(pdfium.FPDFText_GetFillColor, text, index)
        has_ground = is_blank and any(_covers(ground, run) for ground in self._grounds)
        on_page = _covers(self._frame._replace(top=0, bottom=self.page.height), run)
        return run, font, is_upright and on_page and (has_ground or not is_blank)


def _is_blank(get_colour: Any, *owner: Any) -> bool:
    """White, or transparent."""
    red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    return bool(get_colour(*owner, *channels)) and (min(red.value, green.value, blue.value) > 250 or not alpha.value)


def _covers(box: Box, run: Run) -> bool:
    return box.left <= run.right and run.left <= box.right and box.top <= run.baseline <= box.bottom + 1


def _strikes(rule: Box, run: Run) -> bool:
    low, high = STRIKE_HEIGHTS
    return low < (run.baseline - (rule.top + rule.bottom) / 2) / run.size < high


def _merged(runs: list[Run], rules: list[Box], dots: list[Box]) -> list[Run]:
    """Joins each run to the one that ends just left of it, in whatever order the file drew them."""
    groups: list[list[Run]] = []
    bands: dict[int, list[list[Run]]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.left):
        reach = int(run.size // BAND) + 1
        band = int(run.baseline // BAND)
        near = (group for at in range(band - reach, band + reach + 1) for group in bands.get(at, ()))
        fitting = [group for group in near if _continues(group, run, rules)]
        if fitting:
            min(fitting, key=lambda group: abs(group[-1].baseline - run.baseline)).append(run)
        else:
            groups.append([run])
            bands[band].append(groups[-1])
    merged = [run for run in map(_as_one, groups) if run.text]
    for run in merged:
        for dot in dots:
            if 0 < run.left - dot.right < 2 * run.size and 0 < run.baseline - (dot.top + dot.bottom) / 2 < run.size / 2:
                run.text, run.left = f"• {run.text}", dot.left  # Browsers draw their bullets.
    return merged


def _continues(group: list[Run], run: Run, rules: list[Box]) -> bool:
    last = group[-1]
    main = max(group[-3:], key=lambda each: each.size)
    size = max(main.size, run.size)
    shift = abs(run.baseline - main.baseline) / size
    right = max(each.right for each in group[-2:])
    if run.left - right > COLUMN_GAP * size or shift > FARTHEST_SHIFT or size > 2.5 * min(main.size, run.size):
        return False
    if run.left < last.right - size and shift > SCRIPT_SHIFT and run.size >= main.size:
        return False
    middle = run.baseline - size / 3
    between = (rule for rule in rules if right - 1 <= rule.right and rule.left <= run.left + 1)
    return not any(rule.top < middle < rule.bottom for rule in between)


def _as_one(group: list[Run]) -> Run:
    # Bold is sometimes made by printing twice.
    group = [run for before, run in zip([None, *group], group, strict=False) if not _repeats(before, run)]
    largest = max(run.size for run in group)
    main = max(group, key=lambda run: (run.size > 0.9 * largest, len(run.text)))
    pieces: list[tuple[int, str]] = []
    right = group[0].left
    for run in group:
        shift = (main.baseline - run.baseline) / main.size
        is_script = abs(shift) > (SCRIPT_SHIFT if run.size < 0.9 * main.size else 3 * SCRIPT_SHIFT)
        level = (1 if shift > 0 else -1) if is_script else 0
        text = " " * (run.left - right > WORD_GAP * main.size) + run.text.replace("\0", "")
        if pieces and pieces[-1][0] == level:
            text = pieces.pop()[1] + text
        pieces.append((level, text))
        right = max(right, run.right)
    line = ""
    for level, text in pieces:
        line += " " * text.startswith(" ")
        line += raised(text.lstrip(), line) if level > 0 else lowered(text.lstrip(), line) if level else text
    line = " ".join(line.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())
    worded = [run for run in group if any(map(str.isalpha, run.text))] or group
    is_bold, is_code = all(run.is_bold for run in worded), all(run.is_code for run in worded)
    return Run(line, group[0].left, right, main.baseline, main.size, is_bold, is_code)


def _repeats(before: Run | None, run: Run) -> bool:
    return before is not None and before.text == run.text and run.left - before.left < 0.1 * run.size
