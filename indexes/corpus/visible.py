"""Reduces an HTML tree to the text that a person sees on the page, with scripts and footnotes in their places."""

import re
from collections import Counter
from typing import Any

from lxml import etree

from indexes.corpus.blocks import PICTURES, LeftOut
from indexes.corpus.formulas import mathml_text
from indexes.corpus.scripts import from_symbol_font, lowered, raised

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
UNSEEN = {"head", "script", "style", "template", "noscript", "del", "s", "strike", "rp", "rt", "datalist"}
FURNITURE = {"nav", "button", "select", "navigation", "banner", "contentinfo", "search", "doc-pagebreak"}
MEDIA = {"img", "svg", "video", "audio", "iframe", "object", "embed", "canvas"}
HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|mso-hide\s*:\s*all", re.IGNORECASE)
SHIFTING = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
SYMBOL_FONT = re.compile(r"""(?<![\w-])font-family\s*:\s*["']?Symbol\b""")
# Rules under @media hold for some screens only.
AT_RULE_OR_COMMENT = re.compile(r"/\*.*?\*/|@[^{};]*\{(?:[^{}]*\{[^{}]*\})*[^{}]*\}", re.DOTALL)
SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
NOTE_MARK = re.compile(r"\[?(?:\d{1,3}|[a-z]|[*†‡§]+|note \d+)(?::\d+)?\]?")
LINK_SIGNS = {"¶", "#", "↩", "↩︎", "↑", "^", "edit"}
UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def keep_visible(root: Any, linked_styles: str) -> list[LeftOut]:
    styles, left_out = (
        _style_rules([linked_styles, *(sheet.text or "" for sheet in root.iter("style"))]),
        Counter[str](),
    )
    etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, with_tail=False)
    walk, unwanted = etree.iterwalk(root, events=("start",)), []
    for _, element in walk:
        style = _style_of(element, styles) if element.attrib else ""
        if element.tag in UNSEEN or element.get("hidden") is not None or HIDING.search(style):
            # A page that hides its body shows it once its scripts have run.
            if element.tag in ("html", "body"):
                continue
        elif _is_furniture(element):
            left_out["menus, buttons, and page headers or footers"] += 1
        elif element.tag in MEDIA:
            left_out[PICTURES] += 1
        elif not _is_link_sign(element):
            if (shift := SHIFTING.search(style)) and element.tag == "span":
                element.tag = shift[1].lower()
            if element.text and (element.get("face") == "Symbol" or SYMBOL_FONT.search(style)):
                element.text = from_symbol_font(UNSTORABLE.sub("", element.text), letters=True)
            continue
        unwanted.append(element)
        walk.skip_subtree()
    for element in unwanted:
        _replace(element, "")
    _place_footnotes(root)
    for element in list(root.iter("math", "m:math", "mml:math")):
        _replace(element, mathml_text(element))
    for element in reversed(list(root.iter("sup", "sub"))):
        write = raised if element.tag == "sup" else lowered
        _replace(element, write("".join(element.itertext()), _text_before(element)))
    return [LeftOut(*counted) for counted in left_out.items()]


def _style_rules(sheets: list[str]) -> dict[str, str]:
    """The rules for single classes and ids."""
    rules: dict[str, str] = {}
    for sheet in sheets:
        for rule in AT_RULE_OR_COMMENT.sub("", sheet).split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in filter(SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(","))):
                rules[selector] = f"{rules.get(selector, '')};{declarations}"
    return rules


def _style_of(element: Any, rules: dict[str, str]) -> str:
    names = [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())] if rules else []
    inherited = [rules.get(tag + name, "") for name in names for tag in ("", element.tag)]
    style = ";".join([*inherited, element.get("style", "")])
    # Of several values of `display`, the last holds. Wikipedia hides its formulas' text and shows their pictures.
    shown = re.findall(r"display\s*:\s*(\w+)", style)[-1:] not in ([], ["none"]) or element.find("math") is not None
    return re.sub(r"display\s*:", "", style) if shown else style


def _is_furniture(element: Any) -> bool:
    if element.tag == "footer":
        return next(element.iterancestors("article", "section", "main", "blockquote", "figure"), None) is None
    return element.tag in FURNITURE or element.get("role") in FURNITURE


def _is_link_sign(element: Any) -> bool:
    return element.tag == "a" and "#" in element.get("href", "") and (element.text or "").strip() in LINK_SIGNS


def _place_footnotes(root: Any) -> None:
    """Marks go, and each note moves to the end of the section that cites it, to be under the right headings."""
    notes = {note.get("id"): note for note in root.iter("li", "aside", "p", "div") if note.get("id")}
    waiting: list[Any] = []
    for element in list(root.iter("a", *HEADINGS)):
        if element.tag != "a":
            for note in waiting:
                element.addprevious(note)
            waiting = []
        elif _is_note_mark(element):
            note = notes.pop(element.get("href").partition("#")[2], None)
            if note is not None and next(note.iter(*HEADINGS), None) is None:
                note.tag = "div"
                waiting.append(note)
            _replace(element, "")
    root.extend(waiting)


def _is_note_mark(link: Any) -> bool:
    is_raised = link.find("sup") is not None or link.getparent().tag == "sup" or "noteref" in str(link.attrib)
    return is_raised and "#" in link.get("href", "") and bool(NOTE_MARK.fullmatch("".join(link.itertext()).strip()))


def _text_before(element: Any) -> str:
    previous = element.getprevious()
    return element.getparent().text or "" if previous is None else previous.tail or "".join(previous.itertext())


def _replace(element: Any, text: str) -> None:
    """An empty cell stays a cell, or the cells after it would move to other columns."""
    spans = {name: element.get(name) for name in ("colspan", "rowspan") if element.get(name)}
    element.clear(keep_tail=True)
    element.text = UNSTORABLE.sub("", text)
    if element.tag in ("td", "th"):
        element.attrib.update(spans)
    else:
        element.tag = "span"
