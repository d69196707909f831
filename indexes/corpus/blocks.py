"""The document model that every reader yields: blocks in reading order, each with its place."""

from typing import Literal, NamedTuple

Kind = Literal["paragraph", "line", "list", "table", "code", "definition", "sentence"]
"""A line is a fact that stands alone in plain text or JSON Lines. Only folders of format 1 have sentences."""

BULLET, INDENT = "•", "  "
PICTURES = "pictures or other media"


class Place(NamedTuple):
    headings: tuple[str, ...] = ()
    """From the outermost to the nearest."""
    page: str | None = None
    """As it is printed."""
    anchor: str | None = None
    """How a citation names the place, where page and nearest heading do not: a record's id, say."""


class Block(NamedTuple):
    kind: Kind
    lines: list[str]
    """A paragraph's one line, a list's marked and indented items, a table's rows in words, or lines of code."""
    place: Place = Place()
    lead: str = ""
    """A list's lead-in or a table's caption, which every passage of the block repeats."""


class LeftOut(NamedTuple):
    """What a reader could not take, to be reported."""

    what: str
    number: int = 1


Content = Block | LeftOut


class Outline:
    """The headings in force while a document is read."""

    def __init__(self, *titles: str) -> None:
        self._open = [(0, title) for title in titles]
        self._has_text = True

    def enter(self, level: int, title: str, page: str | None = None) -> list[Block]:
        """Starts a section. If that ends one which had no text, its heading is returned as a paragraph."""
        bare = self.finish(page) if self._open and self._open[-1][0] >= level else []
        self._open = [heading for heading in self._open if heading[0] < level]
        if title:
            self._open.append((level, title))
        self._has_text = not title
        return bare

    def finish(self, page: str | None = None) -> list[Block]:
        if self._has_text:
            return []
        *above, title = self.place().headings
        return [Block("paragraph", [title], Place(tuple(above), page))]

    def place(self, page: str | None = None) -> Place:
        """The place of the next block."""
        self._has_text = True
        return Place(tuple(title for _, title in self._open), page)
