"""How much of a document is held in memory at once. Past a limit the file is refused before it is parsed."""

from pathlib import Path

from reasoned_plumbing.files import open_bytes, open_text

MB = 1 << 20
MOST_MARKUP = 32 * MB
MOST_UNPACKED = 64 * MB
LARGEST_FILE = 512 * MB
MOST_PANDOC_MEMORY = 2048 * MB
MOST_PAGES = 20_000
MOST_CELLS = 1_000_000


class TooLarge(Exception):
    """Its message names what the file has too much of."""


def whole_text(path: Path) -> str:
    with open_text(path) as stream:
        text = stream.read(MOST_MARKUP + 1)
    if len(text) > MOST_MARKUP:
        raise TooLarge(f"over {MOST_MARKUP // MB} MB of markup")
    return text


def whole_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        size = 0
        while piece := stream.read(MB):
            if (size := size + len(piece)) > LARGEST_FILE:
                raise TooLarge(f"over {LARGEST_FILE // MB} MB")
    with open_bytes(path) as stream:
        return stream.read()
