"""RDF: N-Triples and Turtle through rdflib, and the Freebase dump, whose tabs allow a much faster split."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from kb.readers.lines import BadLine, parsed
from kb.triples import CAMEL_HUMP, Triple
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import numbered_lines, open_text

LABELS = ("label", "prefLabel", "name", "type.object.name")
CURATED_NAMES = {"type": "IsA", "subClassOf": "IsA", "broader": "IsA", "altLabel": "Synonym", "sameAs": "Synonym"}
CURATED_NAMES["common.topic.alias"] = "Synonym"
CURATED_NAMES |= {"P31": "IsA", "P279": "IsA", "P361": "PartOf", "P527": "HasPart", "P461": "Antonym"}
CURATED_NAMES |= dict.fromkeys(("P1889", "disjointWith", "differentFrom"), "DistinctFrom")
WIKIDATA = "http://www.wikidata.org/"
WIKIDATA_ENTITY, WIKIDATA_CLAIM = f"{WIKIDATA}entity/", f"{WIKIDATA}prop/direct/"
# Wikidata's tag for a name that is the same in every language.
ANY_LANGUAGE = "mul"
FREEBASE = "http://rdf.freebase.com/"
# Keys, web pages, permissions and the like; names and aliases are taken out before this is asked.
FREEBASE_BOOKKEEPING = ("type.", "common.", "freebase.", "user.", "dataworld.", "kg.", "pipeline.")
MAX_LITERAL_CHARACTERS = 80
LOCAL_NAME = re.compile(r"[^/#:]+(?=[/#]*$)")


class Statement(NamedTuple):
    subject: str
    predicate: str
    object: str
    language: str | None = None  # None unless the object is a literal; empty for a literal with no language


def read_ntriples(path: Path, language: str) -> Iterator[Triple]:
    from rdflib.exceptions import ParserError
    from rdflib.plugins.parsers.ntriples import W3CNTriplesParser

    found: list[Statement] = []
    blanks = _BlankNames(path)

    class Sink:
        def triple(self, *terms: Any) -> None:
            found.append(blanks.statement(*terms))

    parser = W3CNTriplesParser(Sink())  # type: ignore[arg-type]

    def parse(line: str) -> Statement | None:
        parser.line = line.strip()
        try:
            parser.parseline()
        except (ParserError, ValueError) as error:
            raise BadLine(
                "not an N-Triples statement; write <subject> <predicate> <object> and a full stop."
            ) from error
        return found.pop() if found else None

    return _named(_twice(path, parse), language, path.name)


def read_turtle(path: Path, language: str) -> Iterator[Triple]:
    """rdflib parses Turtle whole, and cannot go on after an error."""
    import rdflib
    from rdflib.plugins.parsers.notation3 import BadSyntax

    statements: list[Statement] = []
    blanks = _BlankNames(path)

    class Collector(rdflib.Graph):
        def add(self, triple: Any) -> "Collector":
            statements.append(blanks.statement(*triple))
            return self

    with open_text(path) as stream:
        text = stream.read()
    try:
        Collector().parse(data=text + "\n", format="turtle")
    except BadSyntax as error:
        # Its own count of lines goes wrong when the parser backtracks.
        line = text.rstrip().count("\n", 0, error._i if error._i >= 0 else None) + 1
        raise UserError.at(path, line, f"not valid Turtle ({error._why}); correct the statement.") from error
    except (AssertionError, IndexError, ValueError) as error:
        raise UserError(f"{path} is not valid Turtle; look for a string or a statement left open.") from error
    return _named(lambda _: statements, language, path.name)


def read_freebase(path: Path, language: str) -> Iterator[Triple]:
    from rdflib.compat import decodeUnicodeEscape

    def parse(line: str) -> Statement | None:
        if line.startswith("#"):
            return None
        fields = line.rstrip().split("\t")
        if len(fields) != 4 or fields[3] != ".":
            raise BadLine("not a Freebase statement; it needs three terms and a full stop, separated by tabs.")
        subject, predicate, value = fields[0][1:-1], fields[1][1:-1], fields[2]
        name = predicate.removeprefix(f"{FREEBASE}ns/")
        if name == predicate or (name.startswith(FREEBASE_BOOKKEEPING) and name not in (*LABELS, *CURATED_NAMES)):
            return None
        if value.startswith('"'):
            text, _, suffix = value[1:].rpartition('"')
            return Statement(subject, predicate, decodeUnicodeEscape(text), suffix[1:] if suffix[:1] == "@" else "")
        return Statement(subject, predicate, value[1:-1]) if value.startswith(f"<{FREEBASE}") else None

    return _named(_twice(path, parse), language, path.name)


def _twice(path: Path, parse: Callable[[str], Statement | None]) -> Callable[[bool], Iterable[Statement]]:
    """The file is streamed once for its labels, parsing only lines that may hold one, and once for its edges."""

    def labels_only(line: str) -> Statement | None:
        try:
            return parse(line) if "abel>" in line or "name>" in line else None
        except BadLine:
            return None  # the second pass reports it

    return lambda for_labels: parsed(path, numbered_lines(path), labels_only if for_labels else parse)


def _named(statements: Callable[[bool], Iterable[Statement]], language: str, source: str) -> Iterator[Triple]:
    def in_language(statement: Statement) -> bool:
        return not statement.language or statement.language.lower().partition("-")[0] in (language, ANY_LANGUAGE)

    labels: dict[str, str] = {}
    for statement in filter(in_language, statements(True)):
        is_label = statement.language is not None and _local_name(statement.predicate) in LABELS
        preferred = statement.language not in ("", ANY_LANGUAGE)
        if is_label and statement.object.strip() and (preferred or statement.subject not in labels):
            labels[statement.subject] = statement.object.strip()
    for subject, predicate, value, literal in filter(in_language, statements(False)):
        name = _local_name(predicate)
        if literal is not None and (name in LABELS or not 0 < len(value.strip()) <= MAX_LITERAL_CHARACTERS):
            continue
        if literal is None and name == "type" and value.startswith(("http://www.w3.org/", "http://wikiba.se/")):
            continue  # that something is a class or a property says nothing of the world
        if _is_wikidata_bookkeeping(subject, predicate, name):
            continue
        # Wikidata labels the property's entity, not the predicate that states it.
        label = labels.get(predicate) or labels.get(predicate.replace(WIKIDATA_CLAIM, WIKIDATA_ENTITY))
        relation = CURATED_NAMES.get(name) or label or _relation_name(predicate)
        tail = value.strip() if literal is not None else labels.get(value) or _entity_name(value)
        yield Triple(labels.get(subject) or _entity_name(subject), relation, tail, 1.0, source)


def _is_wikidata_bookkeeping(subject: str, predicate: str, name: str) -> bool:
    """All but an item's direct claims and aliases: statement nodes, references, descriptions, revisions."""
    if not subject.startswith((WIKIDATA, "https://www.wikidata.org/wiki/Special:EntityData/")):
        return False
    if not subject.startswith(f"{WIKIDATA_ENTITY}Q"):
        return True
    about_the_record = predicate.startswith((WIKIDATA, "http://wikiba.se/", "http://schema.org/"))
    return about_the_record and not predicate.startswith(WIKIDATA_CLAIM)


def _local_name(iri: str) -> str:
    match = LOCAL_NAME.search(iri)
    return unquote(match[0]) if match else iri


def _relation_name(iri: str) -> str:
    """Freebase's are written as in FB15k-237: `/people/person/nationality`."""
    return "/" + _local_name(iri).replace(".", "/") if iri.startswith(FREEBASE) else _local_name(iri)


def _entity_name(iri: str) -> str:
    if iri.startswith("_:"):
        return iri
    if iri.startswith(FREEBASE):
        return _relation_name(iri)
    return CAMEL_HUMP.sub(" ", _local_name(iri)).replace("_", " ")


class _BlankNames:
    """Turns rdflib's terms into a statement. It names blank nodes at random; these names are the same in every run."""

    def __init__(self, path: Path) -> None:
        from rdflib import BNode, Literal

        # rdflib logs a traceback for each literal that does not fit its datatype; only the text is used here.
        logging.getLogger("rdflib.term").setLevel(logging.ERROR)
        self._blank, self._literal = BNode, Literal
        self._file = path.name
        self._numbers: dict[str, int] = {}

    def statement(self, subject: Any, predicate: Any, value: Any) -> Statement:
        language = (value.language or "") if isinstance(value, self._literal) else None
        return Statement(self._text(subject), str(predicate), self._text(value), language)

    def _text(self, term: Any) -> str:
        if isinstance(term, self._blank):
            return f"_:{self._file}#{self._numbers.setdefault(term, len(self._numbers))}"
        return str(term)
