"""ConceptNet 5's assertions file: edge URI, relation, start, end and JSON, separated by tabs."""

import json
from collections.abc import Iterator
from pathlib import Path

from kb.readers.lines import BadLine, parsed, weight_of
from kb.triples import Triple, signed
from reasoned_plumbing.files import numbered_lines


def read_conceptnet(path: Path, language: str) -> Iterator[Triple]:
    prefix, source = f"/c/{language}/", path.name

    def parse(line: str) -> Triple | None:
        fields = line.rstrip().split("\t")
        if len(fields) != 5 or not fields[1].startswith("/r/"):
            raise BadLine("not a ConceptNet assertion; it needs five fields separated by tabs.")
        _, relation, start, end, details = fields
        if not (start.startswith(prefix) and end.startswith(prefix)):
            return None
        if details.startswith('"'):  # a spreadsheet has saved the file
            details = details[1:-1].replace('""', '"')
        try:
            weight = json.loads(details).get("weight", 1.0)
        except (ValueError, AttributeError) as error:
            raise BadLine('the fifth field is not a JSON object; write one such as {"weight": 1.0}.') from error
        return signed(_term(start), relation.removeprefix("/r/"), _term(end), weight_of(weight), source)

    return parsed(path, numbered_lines(path), parse)


def _term(uri: str) -> str:
    """`ice cream` for `/c/en/ice_cream/n/wn/food`."""
    return uri.split("/", 4)[3].replace("_", " ")
