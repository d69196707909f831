"""Rows from QTI: version 1.2, as Canvas, Blackboard and Common Cartridge export it, and version 2."""

import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.questions.markup import element_text, html_text
from pipeline.questions.packages import local_name, number, parse_xml, read_bytes, zip_members
from pipeline.questions.rows import Row, best_scored, choice_fields, filled
from reasoned_plumbing.errors import UserError

ROOT = re.compile(rb"<(?:\w+:)?(?:questestinterop|assessmentItem)\b")
TYPE_FIELDS = ("question_type", "cc_profile", "qmd_questiontype")
# Types that are written with one list of choices, although they ask for no choice among them.
NO_CHOICE = re.compile(r"blank|dropdown|matching|order|opinion|likert|jumbled", re.IGNORECASE)
GENERAL_FEEDBACK = "general_fb"
TEXTS = ("mattext", "mat_formattedtext", "matimage")


class Anchor(NamedTuple):
    member: str
    """The file in the archive. Empty where there is no archive."""
    item: Any
    choices: list[str]
    """The options' identifiers."""


def read_qti_package(path: Path, _encoding: str | None) -> Iterator[Row]:
    documents = {
        name: content
        for name, content in zip_members(path).items()
        if name.lower().endswith((".xml", ".qti", ".dat")) and ROOT.search(content, 0, 4096)
    }
    if not documents:
        raise UserError(f"{path} is a zip archive with no QTI 1.2 or 2 quiz in it; unpack it and name the bank's file.")
    for name, content in documents.items():
        yield from _rows(parse_xml(content, f"{path}, {name}"), name)


def read_qti_file(path: Path, _encoding: str | None) -> Iterator[Row]:
    return _rows(parse_xml(read_bytes(path), path), "")


def _rows(root: Any, member: str) -> Iterator[Row]:
    for item in root.iter("{*}item", "{*}assessmentItem"):
        read = _version_1 if local_name(item) == "item" else _version_2
        fields, choices, other_type = read(item)
        place = f"{member} line {item.sourceline}".strip()
        yield Row(place, fields, other_type=other_type, anchor=Anchor(member, item, choices), is_plain=True)


def type_entry(item: Any) -> Any:
    """The element that names a version 1.2 item's type, or None."""
    for field in item.iter("{*}qtimetadatafield"):
        if field.findtext("{*}fieldlabel", "").strip() in TYPE_FIELDS:
            return field.find("{*}fieldentry")
    return item.find(".//{*}bbmd_questiontype")


def score_of(condition: Any) -> float:
    """What a version 1.2 condition awards. Blackboard writes SCORE.max for all."""
    awards = [award for award in condition.findall("{*}setvar") if award.get("action") != "Subtract"]
    return max((100 if "max" in (award.text or "") else number(award.text) for award in awards), default=0)


def required_choices(condition: Any) -> list[Any]:
    """The elements that name a choice which the condition asks for."""
    return [test for test in condition.iter("{*}varequal") if next(test.iterancestors("{*}not"), None) is None]


def _version_1(item: Any) -> tuple[dict[str, Any], list[str], str]:
    entry, holder = type_entry(item), next(item.iterancestors("{*}assessment", "{*}objectbank"), None)
    kind = "" if entry is None else (entry.text or "").strip()
    texts = [text for part in item.findall("{*}presentation") for text in part.iter(*(f"{{*}}{tag}" for tag in TEXTS))]
    stem = _material([text for text in texts if next(text.iterancestors("{*}response_label"), None) is None])
    feedback = _material(item.findall(f"{{*}}itemfeedback[@ident='{GENERAL_FEEDBACK}']//{{*}}mattext"))
    about = filled(id=item.get("ident"), category=None if holder is None else holder.get("title"), feedback=feedback)
    responses = item.findall(".//{*}response_lid")
    if len(responses) != 1 or NO_CHOICE.search(kind) or responses[0].get("rcardinality") == "Ordered":
        return {"question": stem} | about, [], kind.removesuffix("_question").replace("_", " ") or "other"
    labels = responses[0].findall(".//{*}response_label")
    options = [_material([text for text in label.iter() if local_name(text) in TEXTS]) for label in labels]
    scores = dict.fromkeys((label.get("ident", "") for label in labels), 0.0)
    if len(scores) != len(labels):
        return {"question": stem} | about, [], "choices with one identifier"
    for condition in item.iter("{*}respcondition"):
        for test in required_choices(condition):
            if (choice := (test.text or "").strip()) in scores:
                scores[choice] = max(scores[choice], score_of(condition))
    multiple = responses[0].get("rcardinality") == "Multiple"
    return (
        choice_fields(stem, options, best_scored(list(scores.values()), multiple), multiple) | about,
        list(scores),
        "",
    )


def is_html(text: Any) -> bool:
    return text.get("texttype") == "text/html" or text.get("type") in ("HTML", "SMART_TEXT")


def _material(texts: list[Any]) -> str:
    def shown(text: Any) -> str:
        if local_name(text) == "matimage":
            return "[image]"
        return element_text(text) if len(text) else html_text(text.text or "") if is_html(text) else text.text or ""

    return "\n".join(filter(None, (shown(text).strip() for text in texts)))


def declaration_of(item: Any) -> Any:
    """The element that holds the key of a version 2 item, or None."""
    response = item.find(".//{*}choiceInteraction").get("responseIdentifier")
    return next((one for one in item.iter("{*}responseDeclaration") if one.get("identifier") == response), None)


def _version_2(item: Any) -> tuple[dict[str, Any], list[str], str]:
    from lxml import etree

    interactions = [element for element in item.iter() if local_name(element).endswith("Interaction")]
    body = copy.deepcopy(next(item.iter("{*}itemBody"), item))
    etree.strip_elements(body, "{*}simpleChoice", with_tail=False)
    stem = element_text(body)
    always = [element_text(one) for one in item.iter("{*}modalFeedback") if one.get("identifier") == GENERAL_FEEDBACK]
    about = filled(id=item.get("identifier"), feedback="\n".join(always))
    if [local_name(interaction) for interaction in interactions] != ["choiceInteraction"]:
        kinds = sorted({local_name(interaction).removesuffix("Interaction") for interaction in interactions})
        return {"question": stem} | about, [], " and ".join(kinds) or "description"
    choices = interactions[0].findall("{*}simpleChoice")
    names = [choice.get("identifier", "") for choice in choices]
    scores: dict[str, float] = {}
    multiple = False
    if (declaration := declaration_of(item)) is not None:
        multiple = declaration.get("cardinality") == "multiple"
        scores = {(value.text or "").strip(): 1 for value in declaration.findall("{*}correctResponse/{*}value")}
        scores = scores or {
            one.get("mapKey"): number(one.get("mappedValue")) for one in declaration.iter("{*}mapEntry")
        }
    right = best_scored([scores.get(name, 0) for name in names], multiple)
    return choice_fields(stem, list(map(element_text, choices)), right, multiple) | about, names, ""
