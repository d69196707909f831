"""Public sources by name: downloaded from their publishers on request, and kept in the user's cache."""

import bz2
import gzip
import os
import shutil
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from zipfile import BadZipFile, is_zipfile

from reasoned_plumbing.downloads import download
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.folders import cache_folder
from reasoned_plumbing.messages import log

MIRROR_VARIABLE = "REASONED_ANSWERS_MIRROR"
SIGNATURES = {".gz": b"\x1f\x8b", ".bz2": b"BZh", ".zip": b"PK\x03\x04"}


@dataclass(frozen=True)
class Source:
    url: str
    licence: str
    role: Literal["corpus", "graph", "vectors"] | None
    """What `build` uses it as. None for data to train and evaluate on."""
    member: str | None = None
    """The file inside a zip archive that `build` uses."""


SOURCES = {
    "conceptnet": Source(
        "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz",
        "CC BY-SA 4.0",
        "graph",
    ),
    "simplewiki": Source(
        "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2", "CC BY-SA", "corpus"
    ),
    "wordnet": Source("https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz", "WordNet 3.0 licence", "graph"),
    "glove": Source("https://nlp.stanford.edu/data/glove.6B.zip", "PDDL", "vectors", "glove.6B.100d.txt"),
    "arc": Source(
        "https://ai2-public-datasets.s3.amazonaws.com/arc/ARC-V1-Feb2018.zip",
        "CC BY-SA 4.0 for the questions; the archive states the corpus's terms",
        "corpus",
        "ARC_Corpus.txt",
    ),
    "ruletaker": Source(
        "https://aristo-data-public.s3-us-west-2.amazonaws.com/ruletaker/rule-reasoning-dataset-V2020.2.5.zip",
        "Apache 2.0",
        None,
    ),
}


def fetch_source(name: str) -> Path:
    """The downloaded file, or the folder that a zip archive was unpacked into."""
    if name not in SOURCES:
        raise UserError(f"there is no source {name!r}; choose from {', '.join(SOURCES)}.")
    source, mirror = SOURCES[name], os.environ.get(MIRROR_VARIABLE)
    path = cache_folder() / "sources" / source.url.rpartition("/")[2]
    url = f"{mirror.rstrip('/')}/{path.name}" if mirror else source.url
    log.info("%s: %s. Licence: %s.", name, "already downloaded" if path.exists() else f"from {url}", source.licence)

    if not path.exists():
        download(url, path, partial(_check_archive, url, path.suffix))
    return _unpacked(path) if path.suffix == ".zip" else path


def source_file(name: str) -> Path:
    """The one file of a source that `build` reads."""
    path, member = fetch_source(name), SOURCES[name].member
    if member is None:
        return path
    if found := next((file for file in path.rglob(member) if "__MACOSX" not in file.parts), None):
        return found
    raise UserError(f"{path} has no {member}; delete the folder and its archive, and try again.")


def _check_archive(url: str, suffix: str, path: Path, has_length: bool) -> None:
    """The publishers give no checksums, and a proxy or a portal sends its own page with the status of success."""
    with path.open("rb") as stream:
        if not stream.read(4).startswith(SIGNATURES[suffix]):
            raise UserError(f"{url} sent something other than a {suffix} file; open it in a browser to see.")
    if not (is_zipfile(path) if suffix == ".zip" else has_length or _decompresses(path, suffix)):
        raise UserError(f"{url} sent a file that is cut short; try again.")


def _decompresses(path: Path, suffix: str) -> bool:
    try:
        with gzip.open(path) if suffix == ".gz" else bz2.open(path) as stream:
            stream.seek(0, os.SEEK_END)
    except (EOFError, OSError, zlib.error):
        return False
    return True


def _unpacked(archive: Path) -> Path:
    folder = archive.with_suffix("")
    if not folder.exists():
        try:
            with TemporaryDirectory(dir=archive.parent) as scratch:
                shutil.unpack_archive(archive, Path(scratch) / "whole")
                (Path(scratch) / "whole").rename(folder)
        except (BadZipFile, shutil.ReadError) as error:
            raise UserError(f"{archive} is damaged; delete it and try again.") from error
    return folder
