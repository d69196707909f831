"""What every corpus reader yields."""

from typing import NamedTuple


class Paragraph(NamedTuple):
    text: str
    place: str = ""
    """The page, heading or article title, where the format has one."""
