"""Likely causes of a wrong answer, after section 4.3.4 of the virtual-hypothesis paper. They are heuristics.

Each check returns what triggered it, or nothing. The graph's causes apply only where a graph solver ran.
"""

import re
from collections.abc import Callable

from pipeline.analysis.bank import examine
from pipeline.analysis.metrics import answers_of, is_right, keys_of, sole_best
from pipeline.core.record import Record

GLOBAL_OPTION = re.compile(r"\b(?:all|none|both|neither) of (?:the above|these|them)\b|以上(?:都|均|皆)", re.IGNORECASE)
MODIFIER = re.compile(
    r"\b(?:not|except|never|least|most(?! likely)|more|less|fewer|fewest"
    r"|(?:great|high|low|larg|small|fast|slow|long|short|hott|cold|strong|weak|clos|farth|heavi|light)(?:er|est))\b"
    r"|不正确|不属于|错误|最",
    re.IGNORECASE,
)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
LONG_WORD = re.compile(r"[^\W\d]{7,}")
# Linking survives inflection, so a word counts as linked if an entity shares its first letters.
LETTERS_THAT_MATCH = 4
ENTITIES_IN_COMPLEX_OPTION = 3


def error_causes(record: Record) -> dict[str, str]:
    """Each cause that applies, most telling first, with its trigger. Empty unless the answer is wrong."""
    if not keys_of(record) or is_right(record):
        return {}
    return {name: trigger for name, check in CHECKS.items() if (trigger := check(record))} or {
        OTHER: "no check applies"
    }


def _key(record: Record) -> str:
    """Of several right options, the first that was missed."""
    return min(keys_of(record), key=lambda key: key in answers_of(record))


def _suspected_wrong_key(record: Record) -> str | None:
    if examine(record).disputed and record.get("supported"):
        return f"the evidence supports {record['answer']}, at {record['confidence']:.0%} confidence"
    return None


def _all_or_none(record: Record) -> str | None:
    found = next(filter(None, map(GLOBAL_OPTION.search, record["question"]["options"].values())), None)
    return f"an option says “{found[0]}”" if found else None


def _arithmetic(record: Record) -> str | None:
    given = NUMBER.findall(record["question"]["stem"])
    if given and all(map(NUMBER.search, record["question"]["options"].values())):
        return f"every option has a number, and the question gives {', '.join(given[:4])}"
    return None


def _nothing_retrieved(record: Record) -> str | None:
    if record.get("coverage") is not None:
        return "nothing in the knowledge deals with the question" if examine(record).not_covered else None
    if not any(passage["option"] in (_key(record), None) for passage in record["evidence"]["passages"]):
        return "no passage was found for the key"
    ties = record["solvers"].get("match", {_key(record): 1})
    return None if ties and ties[_key(record)] else "no sentence speaks of both the question and the key"


def _key_modifier(record: Record) -> str | None:
    found = MODIFIER.search(record["question"]["stem"])
    return f"the question turns on “{found[0]}”" if found else None


def _outvoted(record: Record) -> str | None:
    right = [solver for solver, scores in record["solvers"].items() if sole_best(scores) == _key(record)]
    return f"{' and '.join(right)} chose the key" if right else None


def _linked(record: Record) -> tuple[list[str], list[str]]:
    entities = record["evidence"]["entities"] or {"stem": [], "options": {}}
    return entities["stem"], entities["options"].get(_key(record), [])


def _no_entity_in_option(record: Record) -> str | None:
    return None if _linked(record)[1] else "nothing in the key's text is in the graph"


def _entity_missing(record: Record) -> str | None:
    in_stem, in_key = _linked(record)
    if not in_stem:
        return "nothing in the question is in the graph"
    known = " ".join(in_stem + in_key).casefold()
    words = LONG_WORD.findall(record["question"]["options"][_key(record)].casefold())
    missing = [word for word in words if word[:LETTERS_THAT_MATCH] not in known]
    return f"“{missing[0]}” was not linked" if missing else None


def _no_formula(record: Record) -> str | None:
    has_path = any(path["option"] == _key(record) for path in record["evidence"]["paths"])
    return "no path joins the question's entities to the key's" if all(_linked(record)) and not has_path else None


def _irrelevant_formula(record: Record) -> str | None:
    paths = [path for path in record["evidence"]["paths"] if path["option"] == record["answer"]]
    misled = paths and sole_best(record["solvers"].get("logic")) == record["answer"]
    return f"{paths[0].get('formula') or paths[0]['text']} led to {record['answer']}" if misled else None


def _complex_relation(record: Record) -> str | None:
    in_stem, in_key = _linked(record)
    return f"the key relates {', '.join(in_key)}" if in_stem and len(in_key) >= ENTITIES_IN_COMPLEX_OPTION else None


def _of_graph(check: Callable[[Record], str | None]) -> Callable[[Record], str | None]:
    return lambda record: check(record) if record["evidence"].get("entities") else None


OTHER = "other"
CHECKS: dict[str, Callable[[Record], str | None]] = {
    "suspected wrong key": _suspected_wrong_key,
    "all or none of the above": _all_or_none,
    "arithmetic": _arithmetic,
    "nothing retrieved": _nothing_retrieved,
    "key modifier": _key_modifier,
    "right solver outvoted": _outvoted,
    "no entity in the option": _of_graph(_no_entity_in_option),
    "entity missing from the graph": _of_graph(_entity_missing),
    "no formula": _of_graph(_no_formula),
    "irrelevant formula": _of_graph(_irrelevant_formula),
    "complex relation": _of_graph(_complex_relation),
}
