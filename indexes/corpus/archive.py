"""The ZIP archives of XML that office documents and EPUB books are."""

import io
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from indexes.corpus.limits import MB, MOST_UNPACKED, TooLarge, whole_bytes
from reasoned_plumbing.errors import UserError


class Archive:
    """Only its own members are ever read, and no entity is expanded."""

    def __init__(self, members: ZipFile) -> None:
        self._members, self._unpacked = members, 0
        self.names = set(members.namelist())

    def read(self, name: str) -> bytes:
        self._unpacked += self._members.getinfo(name).file_size
        if self._unpacked > MOST_UNPACKED:
            raise TooLarge(f"over {MOST_UNPACKED // MB} MB of markup")
        with self._members.open(name) as member:
            return member.read(self._members.getinfo(name).file_size)

    def xml(self, name: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self.read(name), parser)
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each member that an Office part refers to."""
        listing = posixpath.join(posixpath.dirname(name), "_rels", f"{posixpath.basename(name)}.rels")
        links = self.xml(listing) if listing in self.names else []
        return {
            link.get("Id"): (link.get("Type", "").split("/")[-1], beside(name, link.get("Target", "")))
            for link in links
        }


def beside(name: str, link: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(name), unquote(link))).lstrip("/")


def attribute(element: Any, name: str) -> str | None:
    """In whichever namespace: Office has two sets of them."""
    attributes = () if element is None else element.items()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), None)


def tag_of(element: Any) -> str:
    return element.tag.rpartition("}")[2]


@contextmanager
def open_archive(path: Path, kind: str) -> Iterator[Archive]:
    try:
        with ZipFile(io.BytesIO(whole_bytes(path))) as members:
            yield Archive(members)
    except RecursionError:
        raise
    except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error, etree.XMLSyntaxError) as error:
        raise UserError(f"{path} does not open as {kind}; save it again, with no password.") from error


def packed(parts: dict[str, Any]) -> bytes:
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as members:
        for name, root in parts.items():
            members.writestr(name, etree.tostring(root, encoding="utf-8", xml_declaration=True))
    return stream.getvalue()
