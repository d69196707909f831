"""Markdown, by way of HTML. What is more likely text than markup stays text: 2*3*4, List<String>."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from indexes.corpus.blocks import Content, LeftOut
from indexes.corpus.html import blocks_of_html
from indexes.corpus.limits import whole_text
from indexes.sentences import storable

FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
TAG = re.compile(r"<(/?)([\w:-]+)")
EMPTY_TAGS = {"br", "img", "hr", "wbr", "input"}
# The parser drops what lies deeper without a word. At this depth Python's own limit comes first, and is reported.
DEEPEST = 10_000


def read(path: Path) -> Iterator[Content]:
    text, has_front_matter = FRONT_MATTER.subn("", storable(whole_text(path)))
    if has_front_matter:
        yield LeftOut("blocks of front matter")
    yield from blocks_of_html(_parser().render(text))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    # Line ends are kept, because notes often have one fact on each line.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    parser.use(deflist_plugin).use(footnote_plugin, inline=False, always_match_refs=False)
    # Stars and underscores in a formula are not emphasis. "$5 or $10" is no formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.core.ruler.push("keep_text", _keep_text)
    return parser


def _keep_text(state: Any) -> None:
    for block in state.tokens:
        if block.children and len(block.children) > 1:
            _keep_products(block.children)
            _keep_angle_brackets(block.children)


def _keep_products(tokens: list[Any]) -> None:
    """Stars that open between two letters or digits multiply."""
    opened = []
    for position, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            before = tokens[position - 1].content[-1:] if position else ""
            opened.append(literal := before.isascii() and (before.isalnum() or before == ")"))
        else:
            literal = token.type in ("em_close", "strong_close") and opened.pop()
        if literal:
            token.type, token.content = "text", token.markup


def _keep_angle_brackets(tokens: list[Any]) -> None:
    """A tag that its paragraph never closes is no tag."""
    tags = [(token, tag) for token in tokens if token.type == "html_inline" and (tag := TAG.match(token.content))]
    closed = {tag[2].lower() for _, tag in tags if tag[1]} | EMPTY_TAGS
    for token, tag in tags:
        if tag[2].lower() not in closed and not token.content.endswith("/>") and '="' not in token.content:
            token.type = "text"
