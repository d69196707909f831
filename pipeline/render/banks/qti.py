"""A bank as QTI, with the citation as the feedback that every answer shows."""

import hashlib
from typing import Any

from pipeline.questions import qti
from pipeline.questions.markup import as_html
from pipeline.questions.packages import add_child, local_name, number, xml_bytes, zip_bytes, zip_members
from pipeline.questions.qti import GENERAL_FEEDBACK
from pipeline.questions.rows import TRUE_FALSE
from pipeline.render.banks.notes import Bank, Item
from reasoned_plumbing.cells import xml_text

QTI_1 = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
PACKAGING = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
RESPONSE = "response1"
# How Canvas, Common Cartridge and Blackboard name the type with several right answers.
SEVERAL_ANSWERS = {
    "multiple_choice_question": "multiple_answers_question",
    "true_false_question": "multiple_answers_question",
    "cc.multiple_choice.v0p1": "cc.multiple_response.v0p1",
    "Multiple Choice": "Multiple Answer",
}


def new_package(bank: Bank) -> bytes:
    """Version 1.2, laid out as Canvas exports it."""
    from lxml import etree

    # Canvas replaces a quiz that has the same identifier, so two banks must not share one.
    name = "q" + hashlib.sha256(ascii([item.question.stem for item in bank.items]).encode()).hexdigest()[:24]
    root = etree.Element(f"{{{QTI_1}}}questestinterop", nsmap={None: QTI_1})
    section = add_child(
        add_child(root, "assessment", ident=name, title=bank.path.stem), "section", ident="root_section"
    )
    for position, item in enumerate(bank.items, 1):
        _add_item(section, item, f"{name}_{position}")
    manifest = etree.Element(f"{{{PACKAGING}}}manifest", identifier=f"{name}_manifest", nsmap={None: PACKAGING})
    about = add_child(manifest, "metadata")
    add_child(about, "schema", "IMS Content")
    add_child(about, "schemaversion", "1.1.3")
    add_child(manifest, "organizations")
    resource = add_child(add_child(manifest, "resources"), "resource", identifier=name, type="imsqti_xmlv1p2")
    add_child(resource, "file", href=f"{name}/{name}.xml")
    etree.indent(root)
    return zip_bytes({"imsmanifest.xml": xml_bytes(manifest), f"{name}/{name}.xml": xml_bytes(root)})


def edited_qti(bank: Bank) -> bytes:
    for item in bank.items:
        _, element, choices = item.row.anchor
        rekey, add_feedback = (
            (_rekey_1, _add_feedback_1) if local_name(element) == "item" else (_rekey_2, _add_feedback_2)
        )
        if item.is_rekeyed:
            rekey(element, choices, [choices[position] for position in item.right])
        if item.new_feedback:
            add_feedback(element, item.new_feedback)
    edited = {item.row.anchor.member: item.row.anchor.item for item in bank.items}
    members = {name: xml_bytes(element) for name, element in edited.items()}
    return members[""] if "" in members else zip_bytes(zip_members(bank.path) | members)


def _add_item(section: Any, item: Item, name: str) -> None:
    question = item.question
    element = add_child(section, "item", ident=name, title=question.id)
    kind = "true_false_question" if tuple(question.options) == TRUE_FALSE else "multiple_choice_question"
    fields = add_child(add_child(element, "itemmetadata"), "qtimetadata")
    for label, entry in (
        ("question_type", SEVERAL_ANSWERS[kind] if question.multiple else kind),
        ("points_possible", "1"),
    ):
        field = add_child(fields, "qtimetadatafield")
        add_child(field, "fieldlabel", label)
        add_child(field, "fieldentry", entry)
    presentation = add_child(element, "presentation")
    _add_material(presentation, item.whole_stem)
    response = add_child(
        presentation, "response_lid", ident=RESPONSE, rcardinality="Multiple" if question.multiple else "Single"
    )
    listed, choices = add_child(response, "render_choice"), [str(n + 1) for n in range(len(question.options))]
    for choice, text in zip(choices, question.options, strict=True):
        _add_material(add_child(listed, "response_label", ident=choice), text)
    if item.right:
        _rekey_1(element, choices, [choices[position] for position in item.right])
    if item.feedback:
        _add_feedback_1(element, item.feedback)


def _add_material(parent: Any, text: str) -> None:
    add_child(add_child(parent, "material"), "mattext", as_html(text), texttype="text/html")


def _processing(item: Any) -> Any:
    if (processing := item.find("{*}resprocessing")) is None:
        item.find("{*}presentation").addnext(processing := add_child(item, "resprocessing"))
        outcomes = add_child(processing, "outcomes")
        add_child(outcomes, "decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return processing


def _rekey_1(item: Any, choices: list[str], right: list[str]) -> None:
    """The first condition that earns the most is rewritten, and the others that earn as much go."""
    response, processing = item.find(".//{*}response_lid"), _processing(item)
    if len(right) > 1:
        response.set("rcardinality", "Multiple")
        if (entry := qti.type_entry(item)) is not None:
            entry.text = SEVERAL_ANSWERS.get(entry.text, entry.text)
    several = response.get("rcardinality") == "Multiple"
    earning = [one for one in processing.findall("{*}respcondition") if qti.score_of(one) > 0]
    best = [one for one in earning if several or qti.score_of(one) == max(map(qti.score_of, earning))]
    if len(best) == 1 or (best and not several):
        condition = best.pop(0)
    else:
        condition = add_child(processing, "respcondition", **{"continue": "No"})
        add_child(condition, "conditionvar")
        add_child(condition, "setvar", "100", action="Set", varname="SCORE")
    for other in best:
        processing.remove(other)
    (tests := condition.find("{*}conditionvar")).clear()
    tests = add_child(tests, "and") if several else tests
    for choice in choices if several else right:
        add_child(
            tests if choice in right else add_child(tests, "not"), "varequal", choice, respident=response.get("ident")
        )


def _add_feedback_1(item: Any, text: str) -> None:
    if (feedback := item.find(f"{{*}}itemfeedback[@ident='{GENERAL_FEEDBACK}']")) is None:
        processing = _processing(item)
        processing.insert(1, condition := add_child(processing, "respcondition", **{"continue": "Yes"}))
        add_child(add_child(condition, "conditionvar"), "other")
        add_child(condition, "displayfeedback", feedbacktype="Response", linkrefid=GENERAL_FEEDBACK)
        feedback = add_child(item, "itemfeedback", ident=GENERAL_FEEDBACK)
    if (own := feedback.find(".//{*}mattext")) is None:
        _add_material(add_child(feedback, "flow_mat"), text)
    else:
        own.text = (own.text or "") + xml_text(f"<p>{as_html(text)}</p>" if qti.is_html(own) else f"\n{text}")


def _rekey_2(item: Any, _choices: list[str], right: list[str]) -> None:
    if (declaration := qti.declaration_of(item)) is None:
        return
    if len(right) > 1:
        declaration.set("cardinality", "multiple")
        item.find(".//{*}choiceInteraction").set("maxChoices", "0")
    if (correct := declaration.find("{*}correctResponse")) is None:
        declaration.insert(
            len(declaration.findall("{*}defaultValue")), correct := add_child(declaration, "correctResponse")
        )
    correct.clear()
    for choice in right:
        add_child(correct, "value", choice)
    for mapping in declaration.findall("{*}mapping"):
        earning = [entry for entry in mapping if number(entry.get("mappedValue")) > 0]
        values = [number(entry.get("mappedValue")) for entry in earning] or [1]
        full = max(values) if declaration.get("cardinality") == "single" else sum(values)
        mapping[:] = [entry for entry in mapping if entry not in earning and entry.get("mapKey") not in right]
        for choice in right:
            add_child(mapping, "mapEntry", mapKey=choice, mappedValue=f"{full / len(right):g}")


def _add_feedback_2(item: Any, text: str) -> None:
    """It is hidden when its outcome has a value that nothing gives it."""
    if (feedback := item.find(f"{{*}}modalFeedback[@identifier='{GENERAL_FEEDBACK}']")) is None:
        outcome = add_child(
            item, "outcomeDeclaration", identifier="CITATION", cardinality="single", baseType="identifier"
        )
        item.insert(len(item.findall("{*}responseDeclaration")), outcome)
        feedback = add_child(
            item, "modalFeedback", outcomeIdentifier="CITATION", identifier=GENERAL_FEEDBACK, showHide="hide"
        )
    add_child(feedback, "p", text)
