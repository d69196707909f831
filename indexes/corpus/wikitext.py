"""Wikitext as HTML. Templates live on the wiki, so the common ones that stand for text are imitated here."""

import re
from collections import Counter
from html import escape
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from indexes.corpus.blocks import PICTURES
from indexes.corpus.html import nested_list

LINK_SECTION = re.compile(
    r"references|(?:external|other) (?:links|websites)|further reading|see also|related pages|bibliography|sources"
    r"|(?:foot)?notes(?: and references)?|citations|参考(?:文献|资料)|參考(?:文獻|資料)|外部(?:链接|連結)|参见|參見",
    re.IGNORECASE,
)
PICTURE_LINK = re.compile(r"\s*(?:file|image|文件|檔案):", re.IGNORECASE)
UNSHOWN_LINK = re.compile(r"\s*(?:[Cc]ategory|分类|分類|[a-z]{2,3}(?:-[a-z]+)*|simple):")
LIST_MARKS = re.compile(r"[*#:;]*")
EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")
EMPTIED_BRACKETS = re.compile(r" \((?:[\s,;]|\[…\])*\)")
GAP = "[…]"
CITATION = re.compile(
    r"cit(?:e|ation).*|harv.*|sfn.*|efn.*|ref.*|r|rp|cn|fact|.* needed|dead link|clarify|when|who|which|by whom|dubious"
    r"|anchor|flagicon|clear|#tag:ref|ipa.*|respell|pronunciation|audio|listen|webarchive|wayback"
)
SHOWS_FIRST = {
    "nowrap",
    "nobr",
    "small",
    "smaller",
    "big",
    "sic",
    "math",
    "mvar",
    "var",
    "abbr",
    "em",
    "strong",
    "code",
}
SHOWS_FIRST |= {"quote", "blockquote", "nihongo", "vanchor", "flag", "flagcountry", "sc", "smallcaps", "ill", "zh"}
SIGNS = {
    "ndash": "–",
    "mdash": "—",
    "emdash": "—",
    "snd": " – ",
    "spaced ndash": " – ",
    "nbsp": " ",
    "·": " · ",
    "=": "=",
    "!": "|",
}
SIGNS |= {"'": "’", "'s": "’s", "pi": "π", "co2": "CO2", "h2o": "H2O", "pipe": "|", "circa": "c. ", "c.": "c. "}
UNITS = {"C": "°C", "F": "°F", "km2": "km^2", "m2": "m^2", "m3": "m^3", "cm3": "cm^3", "km3": "km^3", "sqmi": "sq mi"}
RANGES = {"to", "-", "–", "and", "or", "by", "x", "×", "+/-", "to(-)", "and(-)"}
AMOUNT = re.compile(r"[-−+]?[\d.,/+e]*\d")
CHARGE = re.compile(r"\d*[-−+]")
AS_WRITTEN = {"math", "chem", "ce", "nowiki"}
CODE = {"pre", "source", "syntaxhighlight"}
UNSHOWN_TAGS = {"ref", "references", "includeonly", "templatedata", "templatestyles"}
MEDIA_TAGS = {"gallery", "imagemap", "timeline", "graph", "score", "mapframe"}


class Article:
    def __init__(self, markup: str) -> None:
        self.left_out = Counter[str]()
        code = mwparserfromhell.parse(markup, skip_style_tags=True)
        kept, skipped_level = [], 0
        for node in code.nodes:
            if isinstance(node, nodes.Heading) and not 0 < skipped_level < node.level:
                skipped_level = node.level if LINK_SECTION.fullmatch(node.title.strip_code().strip()) else 0
                self.left_out["sections of links or references"] += bool(skipped_level)
            if not skipped_level:
                kept.append(node)
        self.html = self._blocks(kept)

    def _blocks(self, parts: list[Any]) -> str:
        lines: list[tuple[str, str]] = []
        goes_on = False
        for line in EMPTIED_BRACKETS.sub("", "".join(map(self._node, parts))).split("\n"):
            marks = LIST_MARKS.match(line)[0]  # type: ignore[index]
            text = line[len(marks) :].strip()
            if not text.replace(GAP, "").strip():
                goes_on = False
                continue
            is_prose = not marks and not text.startswith(("<h", "<table", "<pre"))
            if goes_on and is_prose:
                text = f"{lines.pop()[1]} {text}"
            lines.append((marks.rstrip(":;").replace(":", "*").replace(";", "*"), text))
            goes_on = is_prose
        return nested_list(lines)

    def _inline(self, code: Any) -> str:
        return "".join(map(self._node, code.nodes)).replace("\n", " ").strip() if code else ""

    def _node(self, node: Any) -> str:
        match node:
            case nodes.Text():
                return escape(EMPHASIS_OR_SWITCH.sub("", node.value), quote=False)
            case nodes.HTMLEntity():
                return str(node)
            case nodes.Heading():
                return f"<h{node.level}>{self._inline(node.title)}</h{node.level}>"
            case nodes.Wikilink() if PICTURE_LINK.match(str(node.title)):
                self.left_out[PICTURES] += 1
            case nodes.Wikilink() if node.text or not UNSHOWN_LINK.match(str(node.title)):
                return self._inline(node.text or node.title).lstrip(":")
            case nodes.ExternalLink():
                return self._inline(node.title if node.brackets else node.url)
            case nodes.Template():
                return self._template(node)
            case nodes.Tag():
                return self._tag(node)
        return ""

    def _tag(self, tag: Any) -> str:
        name = str(tag.tag).lower()
        if name in ("li", "dt", "dd") and tag.wiki_markup:
            return tag.wiki_markup
        if name in MEDIA_TAGS:
            self.left_out[PICTURES] += 1
        if name in MEDIA_TAGS or name in UNSHOWN_TAGS:
            return ""
        if name in AS_WRITTEN or name in CODE:
            is_code = name in CODE and not tag.has("inline")
            written = escape(str(tag.contents or "")).replace("\n", "<br>" if is_code else " ")
            return f"<pre>{written}</pre>" if is_code else f"<span>{written}</span>"
        if name == "td" and str(tag.contents).startswith("+") and tag.wiki_markup == "|":
            return f"<caption>{self._inline(tag.contents)[1:]}</caption>"
        kept = [each for each in tag.attributes if str(each.name).strip() in ("colspan", "rowspan", "style")]
        attributes = "".join(f' {each.name}="{escape(str(each.value))}"' for each in kept).replace("\n", " ")
        has_lines = name in ("td", "th", "div", "blockquote") and "\n" in str(tag.contents).strip()
        inner = self._blocks(tag.contents.nodes) if has_lines else self._inline(tag.contents)
        if name == "table" and "<tr" in inner and not inner.startswith("<tr"):
            inner = re.sub(r"^(<caption>.*?</caption>)?", r"\1<tr>", inner)  # The first row needs no mark.
        return f"<{name}>" if tag.self_closing else f"<{name}{attributes}>{inner}</{name}>"

    def _template(self, template: Any) -> str:
        name = " ".join(template.name.strip_code().replace("_", " ").lower().split())
        if CITATION.fullmatch(name):
            return ""
        values = [self._inline(each.value) for each in template.params if str(each.name).strip().isdigit()]
        named = {str(each.name).strip(): each.value for each in template.params}
        first, last = (values[0], values[-1]) if values else (self._inline(named.get("text")), "")
        if name in SIGNS:
            return SIGNS[name] + (first if name in ("circa", "c.") else "")
        if name in SHOWS_FIRST or name.startswith("lang-"):
            return first
        match name:
            case "convert" | "cvt":
                return _measure(values)
            case "val":
                power = f"×10^{self._inline(named['e'])}" if "e" in named else ""
                error = f"±{values[1]}" if len(values) == 2 and AMOUNT.fullmatch(values[1]) else "".join(values[1:])
                return f"{first}{error}{power} {self._inline(named.get('u') or named.get('ul'))}".rstrip()
            case "chem" | "chem2":
                return "".join(f"<sup>{value}</sup>" if CHARGE.fullmatch(value) else value for value in values)
            case "frac" | "sfrac" | "fraction" if values:
                return f"1/{first}" if len(values) == 1 else " ".join([*values[:-2], f"{values[-2]}/{last}"])
            case "sup" | "sub":
                return f"<{name}>{first}</{name}>"
            case "e" | "10^":
                return f"{'×' * (name == 'e')}10^{first}"
            case "lang" | "transl" | "transliteration":
                return last
            case "as of":
                return f"{'as' if 'lc' in named else 'As'} of {first}"
            case "birth date" | "death date" | "birth date and age" | "death date and age" | "start date" | "end date":
                return "-".join(values[:3])
            case "hlist" | "ubl" | "unbulleted list":
                return ", ".join(values)
            case _ if name.startswith("formatnum:"):
                return escape(name.removeprefix("formatnum:"))
        self.left_out["wiki templates"] += 1
        return GAP


def _measure(values: list[str]) -> str:
    """The amounts as given, without the conversion: `6 ft 2 in`, `10 to 20 °C`."""
    words = values[:1]
    for word, following in zip(values[1::2], [*values[2::2], ""], strict=False):
        words.append(word.removesuffix("(-)") if word in RANGES else UNITS.get(word, word))
        # A number after the unit is a second amount only if a unit follows it. Otherwise it is the precision.
        if not AMOUNT.fullmatch(following) or len(values) <= len(words) + 1:
            break
        words.append(following)
    return " ".join(words)
