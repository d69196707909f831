"""Conversion by Pandoc, in whose sandbox a document can open no file and no address."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pypandoc

from indexes.corpus.blocks import Content, LeftOut, Outline
from indexes.corpus.html import blocks_of_html
from indexes.corpus.limits import MB, MOST_PANDOC_MEMORY, TooLarge
from reasoned_plumbing.hardware import cores

OPTIONS = ["--sandbox", "--standalone", "--mathml", "--wrap=none", "--quiet", "--to=html"]
RUNTIME = ["+RTS", f"-M{MOST_PANDOC_MEMORY}", "-RTS"]
OUT_OF_MEMORY, MOST_AT_ONCE = 251, 4
PLAIN_WORD = re.compile(r"[A-Za-z]{4,}|[\u4e00-\u9fff]")
TAG = re.compile("<[^>]*>")


def convert(pieces: Iterable[bytes], source_format: str, text: str) -> Iterator[Content]:
    """`pieces` are consecutive parts of one document. `text` is what they say, so that dropped words are reported."""
    outline, converted = Outline(), set[str]()
    pool = ThreadPoolExecutor(min(cores(), MOST_AT_ONCE))
    try:
        for page in pool.map(partial(_html, pypandoc.get_pandoc_path(), source_format), pieces):
            yield from blocks_of_html(page, outline)
            converted.update(PLAIN_WORD.findall(TAG.sub("", page)))
    finally:
        pool.shutdown(cancel_futures=True)
    yield from outline.finish()
    # A word of `text` is only part of one where its formatting changes.
    joined = " ".join(converted)
    if lost := sum(word not in joined for word in set(PLAIN_WORD.findall(text)) - converted):
        yield LeftOut("words that the converter dropped", lost)


def _html(program: str, source_format: str, document: bytes) -> str:
    run = subprocess.run([program, *RUNTIME, *OPTIONS, f"--from={source_format}"], input=document, capture_output=True)
    if run.returncode == OUT_OF_MEMORY or b"out of memory" in run.stderr:
        raise TooLarge(f"more text than {MOST_PANDOC_MEMORY // MB} MB of memory can convert")
    if run.returncode:
        raise ValueError(run.stderr.decode(errors="replace"))
    return run.stdout.decode()
