"""JSON Lines with a text in each record: Pyserini's, WikiExtractor's, BEIR's and most Hugging Face data sets'."""

from collections.abc import Iterator
from pathlib import Path

from indexes.corpus.paragraph import Paragraph
from indexes.corpus.plain import unwrap
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines

TEXT_FIELDS = ("contents", "text", "content", "body", "passage", "sentence")


def read(path: Path) -> Iterator[Paragraph]:
    for number, row in json_lines(path):
        field = next((name for name in TEXT_FIELDS if name in row), None)
        if field is None or not isinstance(row[field], str | None):
            raise UserError.at(path, number, 'the record has no text; put it in a "contents" or "text" string.')
        title = str(row.get("title") or "")
        # WikiExtractor repeats the title as the first line.
        text = (row[field] or "").removeprefix(f"{title}\n")
        place = title or str(row.get("id", row.get("_id", f"line {number}")))
        for paragraph in unwrap(text.splitlines()):
            yield Paragraph(paragraph, place)
