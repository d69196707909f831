"""EPUB books, which are HTML. They are read as such, since Pandoc would keep what their styles hide."""

import re
from collections.abc import Iterator
from pathlib import Path

from indexes.corpus.archive import attribute, beside, open_archive
from indexes.corpus.blocks import Content, LeftOut, Outline
from indexes.corpus.html import blocks_of_html
from reasoned_plumbing.errors import UserError

ENCRYPTION = "META-INF/encryption.xml"
LINKED_SHEET = re.compile(r"""<link\b[^>]*\bhref=["']([^"']+\.css)["']""")


def read(path: Path) -> Iterator[Content]:
    with open_archive(path, "an EPUB book") as archive:
        package = attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path") or ""
        book = archive.xml(package)
        items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
        locks = archive.xml(ENCRYPTION).iter("{*}CipherReference") if ENCRYPTION in archive.names else ()
        locked = {beside("", lock.get("URI", "")) for lock in locks}
        sheets = {name: archive.read(name).decode(errors="replace") for name in archive.names if name.endswith(".css")}
        # A chapter may go on in the next file.
        outline = Outline()
        for reference in book.iterfind("{*}spine/{*}itemref"):
            name = beside(package, items[reference.get("idref")].get("href", ""))
            if name in locked:
                raise UserError(f"{path} is locked with DRM; name a copy that is not.")
            if name not in archive.names:
                yield LeftOut("chapters that are not in the book's file")
                continue
            content = archive.read(name)
            page = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
            styles = "".join(sheets.get(beside(name, link), "") for link in LINKED_SHEET.findall(page))
            yield from blocks_of_html(page, outline, styles)
        yield from outline.finish()
