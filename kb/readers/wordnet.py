"""WordNet's database files (`data.noun` and its kin), in a folder, in a tar archive, or one at a time."""

import re
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from kb.extraction.clauses import extract_gloss
from kb.readers.lines import BadLine, parsed
from kb.triples import Triple
from kb.words import Tokenizer
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, numbered_lines, open_bytes

DATA_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")
# Of each pair of opposite pointers, one is enough.
POINTERS = {
    "@": "IsA",
    "@i": "IsA",
    "#m": "MemberOf",
    "#p": "PartOf",
    "%s": "MadeOf",
    "!": "Antonym",
    "&": "SimilarTo",
    "*": "Entails",
    ">": "Causes",
    "=": "Attribute",
    "+": "DerivedFrom",
    "\\": "PertainsTo",
    ";c": "HasContext",
}
ADJECTIVE_MARKER = re.compile(r"\((?:a|p|ip)\)$")


class Pointer(NamedTuple):
    relation: str
    target: str
    from_word: int  # from 1; 0 where the pointer joins whole synsets
    to_word: int


class Synset(NamedTuple):
    identifier: str
    words: list[str]
    pointers: list[Pointer]
    definition: str


def is_wordnet(path: Path) -> bool:
    if path.is_dir():
        return (path / DATA_FILES[0]).exists()
    return path.name in DATA_FILES or format_suffix(path) in (".tar", ".tgz")


def read_wordnet(path: Path, tokenizer: Tokenizer) -> Iterator[Triple]:
    if tokenizer.language != "en":
        return
    synsets = {synset.identifier: synset for file, lines in _files(path) for synset in parsed(file, lines, _synset)}
    source = path.name
    for identifier, words, pointers, definition in synsets.values():
        for synonym in words[1:]:
            yield Triple(synonym, "Synonym", words[0], 1.0, source)
        for relation, target, from_word, to_word in pointers:
            if target in synsets and to_word <= len(synsets[target].words):
                tail = synsets[target].words[max(to_word - 1, 0)]
                for head in words[from_word - 1 : from_word] if from_word else words:
                    yield Triple(head, relation, tail, 1.0, source)
        yield from extract_gloss(words[0], definition, source, tokenizer, is_noun=identifier[0] == "n")


def _files(path: Path) -> Iterator[tuple[Path, Iterable[tuple[int, str]]]]:
    if path.is_dir() or path.name in DATA_FILES:
        for file in [path / name for name in DATA_FILES] if path.is_dir() else [path]:
            if file.exists():
                yield file, numbered_lines(file)
        return
    try:
        with open_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|*") as archive:
            for member in archive:
                if PurePath(member.name).name in DATA_FILES and (content := archive.extractfile(member)):
                    yield path / member.name, enumerate(content.read().decode(errors="replace").splitlines(), 1)
    except tarfile.TarError as error:
        raise UserError(f"{path} is not a whole tar archive ({error}); download WordNet again.") from error


def _synset(line: str) -> Synset | None:
    if line.startswith("  ") or not line.strip():
        return None  # the licence
    record, _, gloss = line.partition(" | ")
    fields = record.split()
    try:
        pointers_at = 4 + 2 * int(fields[3], 16)
        words = [ADJECTIVE_MARKER.sub("", word).replace("_", " ") for word in fields[4:pointers_at:2]]
        pointers = []
        for at in range(pointers_at + 1, pointers_at + 1 + 4 * int(fields[pointers_at]), 4):
            symbol, offset, part, ends = fields[at : at + 4]
            if symbol in POINTERS:
                target = _identifier(part, offset)
                pointers.append(Pointer(POINTERS[symbol], target, int(ends[:2], 16), int(ends[2:], 16)))
        if not words:
            raise ValueError
    except (IndexError, ValueError) as error:
        raise BadLine("not a WordNet synset; use the database files as they were published.") from error
    # Examples of use follow the definition, in quotation marks.
    return Synset(_identifier(fields[2], fields[0]), words, pointers, gloss.partition('"')[0].strip(" ;:"))


def _identifier(part: str, offset: str) -> str:
    return ("a" if part == "s" else part) + offset
