"""The text that a student would see, from the HTML in which platforms store a question."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

BLOCKS = {"p", "div", "li", "tr", "ul", "ol", "table", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
VOID = {"br", "hr", "img", "col"}
INLINE = {"a", "b", "i", "u", "s", "em", "strong", "span", "font", "sub", "sup", "code", "tt", "small", "mark", "math"}
FORMATTING = BLOCKS | VOID | INLINE | {"td", "th", "tbody", "thead", "caption", "colgroup", "del", "strike"}
UNSEEN = {"script", "style", "annotation", "annotation-xml", "del", "feedbackinline", "feedbackblock"}
TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)(?:\s[^<>]*)?/?>")
MATH = re.compile(r"(?<=<math)\b.*?(?=</math>)", re.DOTALL)
ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,8}|#\d+|#x[0-9a-fA-F]+);")
ABOUT_MARKUP = re.compile(r"`|\b(?:x?html\d?|xml|jsx|css|dom|markup|tags?)\b", re.IGNORECASE)
# Stand-ins for white space that must outlast the collapsing of the rest.
SPACE, TAB, BREAK = "\ufdd0", "\ufdd1", "\ufdd2"
KEEP, RESTORE = str.maketrans(" \t\n", SPACE + TAB + BREAK), str.maketrans(SPACE + TAB + BREAK + "\xa0", " \t\n ")
IMAGE = "[image"
LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}


def html_text(source: str) -> str:
    import lxml.html

    # With a parent, text that stands outside every tag is kept.
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = f"<html><body>{source}</body></html>".encode(errors="replace")
    return element_text(lxml.html.document_fromstring(page, parser))


def element_text(element: Any) -> str:
    lines = (re.sub(" +", " ", line).strip(" ").removesuffix(BREAK) for line in _shown(element, False).split("\n"))
    text = re.sub(f" ?{BREAK} ?", BREAK, "\n".join(line for line in lines if line.translate(RESTORE).strip()))
    return text.translate(RESTORE).strip()


def as_html(text: str) -> str:
    """The inverse of `html_text`."""
    escaped = re.sub(r"(?m)^ +| {2,}", lambda spaces: "&nbsp;" * len(spaces[0]), html.escape(text, quote=False))
    return f"<pre>{html.escape(text, quote=False)}</pre>" if "\t" in text else escaped.replace("\n", "<br>")


def raised(text: str) -> str:
    if text in ("st", "nd", "rd", "th", "®", "™", "°") or not text.strip():
        return text
    return f"^{text}" if re.fullmatch(r"[-+−–]?[\w.]*[-+−–]?", text) else f"^({text})"


def lowered(text: str, before: str) -> str:
    """CO2 is how a formula is typed, but 101 in base 2 is not 1012."""
    if not text.strip() or (text.isdigit() and not before[-1:].isdigit()):
        return text
    return f"_{text}" if text.isalnum() else f"_({text})"


def without_html(prose: Sequence[str], options: Sequence[str]) -> tuple[list[str], list[str]]:
    """For formats that do not say whether they hold HTML. A question about markup or code keeps its tags."""
    stem = prose[0]
    if not any("<" in text or "&" in text for text in (*prose, *options)):
        return list(prose), list(options)
    if ABOUT_MARKUP.search(TAG.sub(" ", stem)) and not (stem.startswith(("<p", "<div")) and _is_html(stem)):
        return list(prose), list(options)
    shown = [_unmarked(option) for option in options]
    # Options that differ only in their tags are about those.
    keeps_apart = all(shown) and len(set(shown)) == len(set(options))
    return [_unmarked(text) for text in prose], shown if keeps_apart else list(options)


def _unmarked(text: str) -> str:
    if _is_html(text):
        has_blocks = any(name.lower() in BLOCKS | {"br"} for _, name in TAG.findall(text))
        escaped = "".join(part if n % 2 else part.replace("<", "&lt;") for n, part in enumerate(_around_tags(text)))
        return html_text(escaped if has_blocks else escaped.replace("\n", BREAK)) or text
    return text if TAG.search(text) else ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _around_tags(text: str) -> Iterator[str]:
    """Text and tags by turns."""
    end = 0
    for tag in TAG.finditer(text):
        yield from (text[end : tag.start()], tag[0])
        end = tag.end()
    yield text[end:]


def _is_html(text: str) -> bool:
    """It has tags, all of which format text and are closed. `Vec<u8>` and `a<b and c>d` do not."""
    tags = [(bool(slash), name.lower()) for slash, name in TAG.findall(MATH.sub("", text))]
    counts = Counter(tag for tag in tags if tag[1] not in VOID)
    is_closed = all(counts[True, name] == counts[False, name] for _, name in counts)
    return bool(tags) and is_closed and all(name in FORMATTING for _, name in tags)


def _shown(element: Any, is_code: bool, before: str = "") -> str:
    name = element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else None
    if name is None or name in UNSEEN or re.search(r"display:\s*none", element.get("style", "")):
        return ""
    if name == "br":
        return BREAK
    if name == "img":
        if formula := element.get("data-equation-content"):
            return formula
        return f"{IMAGE}: {element.get('alt')}]" if element.get("alt") else f"{IMAGE}]"
    is_code = is_code or name == "pre"
    text, parts = _spaced(element.text, is_code), []
    for child in element:
        parts.append(_shown(child, is_code, text))
        text += parts[-1] + _spaced(child.tail, is_code)
    match name, [part.strip() for part in parts]:
        case "sup", _:
            return raised(text.strip())
        case "sub", _:
            return lowered(text.strip(), before)
        case "msup", [base, power]:
            return base + raised(power)
        case "msub", [base, index]:
            return base + lowered(index, base)
        case "msubsup", [base, index, power]:
            return base + lowered(index, base) + raised(power)
        case "mfrac", [*terms]:
            return "/".join(term if term.isalnum() else f"({term})" for term in terms)
        case "msqrt", _:
            return f"√({text.strip()})"
        case "tr", cells:
            return "\n" + " | ".join(cell.replace("\n", " ").strip() for cell in cells) + "\n"
        case "li", _:
            return f"\n{_bullet(element)} {text.strip()}\n"
    return f"\n{text}\n" if name in BLOCKS else text


def _spaced(text: str | None, is_code: bool) -> str:
    return (text or "").translate(KEEP) if is_code else re.sub(r"[ \t\r\n]+", " ", text or "")


def _bullet(item: Any) -> str:
    """Options such as "I and III only" refer to a list's numbers."""
    parent = item.getparent()
    if not parent.tag.endswith("ol"):
        return "-"
    start = parent.get("start", "1")
    number = (int(start) if start.isdecimal() else 1) + len(list(item.itersiblings(item.tag, preceding=True)))
    style = parent.get("style", "")
    numbering = parent.get("type") or next((mark for name, mark in LIST_STYLES.items() if name in style), "1")
    return list_mark(number, numbering) + "."


def list_mark(number: int, numbering: str) -> str:
    """`numbering` is the first mark: 1, a, A, i or I."""
    if numbering in ("a", "A") and 1 <= number <= 26:
        return chr(ord(numbering) + number - 1)
    if numbering in ("i", "I") and number < 40:
        roman = "x" * (number // 10) + ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][number % 10]
        return roman.upper() if numbering == "I" else roman
    return str(number)
