"""JSON Lines with a text in each record: Pyserini's, WikiExtractor's, BEIR's and most Hugging Face data sets'."""

from collections.abc import Iterator
from pathlib import Path

from indexes.corpus.blocks import Block, Place
from indexes.corpus.plain import blocks_of_lines
from indexes.sentences import sentences_of
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines

TEXT_FIELDS = ("contents", "text", "content", "body", "passage", "sentence")


def read(path: Path) -> Iterator[Block]:
    for number, row in json_lines(path):
        field = next((name for name in TEXT_FIELDS if name in row), None)
        if field is None or not isinstance(row[field], str | None):
            raise UserError.at(path, number, 'the record has no text; put it in a "contents" or "text" string.')
        title = str(row.get("title") or "")
        # WikiExtractor repeats the title as the first line.
        text = (row[field] or "").removeprefix(f"{title}\n")
        anchor = None if title else str(row.get("id", row.get("_id", f"line {number}")))
        for block in blocks_of_lines(text.splitlines(), Place((title,) if title else (), anchor=anchor)):
            is_alone = block.kind == "paragraph" and "\n" not in text.strip() and len(sentences_of(text[:1000])) == 1
            yield block._replace(kind="line") if is_alone else block
