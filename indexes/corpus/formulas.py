"""Formulas on one line, as people type them: `(a + b)/2`, `mc^2`."""

import re
import unicodedata
from typing import Any

from indexes.corpus.scripts import lowered, raised

SIMPLE_TERM = re.compile(r"[-−]?[\w.]+|.|\([^()]*\)")
RELATION = re.compile("[=<>≤≥≈≠→⇌×]")
INVISIBLE_OPERATORS = "\u2061\u2062\u2063"


def mathml_text(element: Any) -> str:
    children = [child for child in element if "annotation" not in child.tag]
    parts, text = list(map(mathml_text, children)), (element.text or "").strip()
    terms = list(map(_term, parts))
    match _name(element), len(parts):
        case "mo", _:
            return RELATION.sub(r" \g<0> ", text.strip(INVISIBLE_OPERATORS))
        case "mtext" | "mspace", _:
            return element.text or " "
        case "mfrac", 2:
            return _fraction(element, *parts)
        case "msup", 2:
            return parts[0] + raised(parts[1], "")
        case "msub", 2:
            return parts[0] + lowered(parts[1], parts[0])
        case "msubsup" | "munderover", 3:
            return f"{parts[0]}_{terms[1]}^{terms[2]} "
        case "munder", 2:
            return f"{parts[0]}_{terms[1]} "
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case "mroot", 2:
            return f"{terms[0]}^(1/{terms[1]})"
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
    return text + "".join(parts)


def office_math_text(element: Any) -> str:
    """Of Office's own markup for formulas."""
    named = [(_name(child), office_math_text(child)) for child in element if not _name(child).endswith("Pr")]
    part, base = dict(named), dict(named).get("e", "")
    match _name(element):
        case "t":
            return RELATION.sub(r" \g<0> ", unicodedata.normalize("NFKC", element.text or ""))
        case "f":
            return _fraction(element, part.get("num", ""), part.get("den", ""))
        case "sSup" | "sSub" | "sSubSup":
            return base + lowered(part.get("sub", ""), base) + raised(part.get("sup", ""), "")
        case "rad":
            return f"{_term(base)}^(1/{part['deg']})" if part.get("deg") else f"√({base})"
        case "d":
            inner = ", ".join(text for _, text in named)
            return _setting(element, "begChr", "(") + inner + _setting(element, "endChr", ")")
        case "nary":
            limits = "".join(sign + _term(part[end]) for sign, end in [("_", "sub"), ("^", "sup")] if part.get(end))
            return f"{_setting(element, 'chr', '∫')}{limits} {base}"
        case "func" | "m" | "mr" | "eqArr":
            return " ".join(text for _, text in named)
    return "".join(text for _, text in named)


def _setting(element: Any, name: str, default: str) -> str:
    return next(
        (value for setting in element[:1] for own in setting if _name(own) == name for value in own.values()), default
    )


def _fraction(element: Any, above: str, below: str) -> str:
    """In brackets if a factor follows it: 1/2m would read as 1/(2m)."""
    text, after = f"{_term(above)}/{_term(below)}", element.getnext()
    if len(below) > 1 and not re.fullmatch(r"[\d.]+", below) and SIMPLE_TERM.fullmatch(below) and below[0] != "(":
        text = f"{_term(above)}/({below})"
    before = element.getprevious()
    sides = ["".join(side.itertext()).strip() if side is not None else "" for side in (before, after)]
    return f"({text})" if sides[0][-1:].isalnum() or sides[1][:1].isalnum() else text


def _term(text: str) -> str:
    return text if SIMPLE_TERM.fullmatch(text) else f"({text.strip()})"


def _name(element: Any) -> str:
    return re.split("[}:]", element.tag)[-1]
