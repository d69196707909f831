"""The forms that exam questions take: blanks, NOT and EXCEPT, true or false, and options about other options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

BLANK = re.compile(r"_{2,}(?: _+)*|(?<!\S)_(?!\w)|\.{4,}|…+(?=\s*$)|\[blank\]|\( +\)", re.I)
LAST_SENTENCE = re.compile(r"(?s)(.*[.!?][\"”’)]?\s+(?=[A-Z])|.*\n(?=\S))?(.+)")
CHOOSING = re.compile(r"\b(?:which|all|each|select|choose|identify|pick)\b|(?:^|(?<=, ))(?:what|who)\b", re.I)
# A denial inside one of these clauses describes the case, and does not ask for the odd one out.
SUBORDINATE = re.compile(r"\b(?:if|when|because|although|unless|why|that|who|whose|where|while|whether)\b", re.I)
EMPHASIS = re.compile(r"[*_]{1,2}(not|never|except|false|incorrect|least)[*_]{1,2}", re.I)
LEFT_OPEN = re.compile(r"(?: yet)?[\s_:.…]*$")
DENIAL = re.compile(r"(?<!,)\s+not\b|(?<=\bcan)not\b|n[’']t\b|\s+never\b|\s+least(?= likely| often)", re.I)
FALSITY = re.compile(
    r"\b(?:false|untrue|incorrect|inaccurate)\b(?=\W*$| about| regarding| of| statement| concerning| pair| match)", re.I
)
EXCEPT = re.compile(
    r",?\s+(?:except|with the exception of)(?: for)?(?: which(?: one| of the following)?| one)?[\W_]*$", re.I
)
ALL_OF = re.compile(r"\b(?:all|each)(?: of)? (?:the following|these|the below)\b|\ball$", re.I)
IRREGULAR_DENIALS = {"can't": "cannot", "can’t": "cannot", "won't": "will not", "won’t": "will not"}

OTHERS = r"(?:the )?(?:above|below|preceding|previous|foregoing|others?|these|them|those|options|choices|answers)"
VERDICT = r"(?: (?:answers?|options?|choices?|statements?|listed|above))*(?: (?:is|are)(?: \w+)?| apply)?"
ALL = re.compile(
    rf"(?:all|any|each|both|either)(?: (?:of )?{OTHERS}{VERDICT}| (?:are|is) (?:true|correct|right))?\W*$"
    "|以上(?:都|均|皆|全)[^不]",
    re.I,
)
NONE = re.compile(
    rf"(?:none|neither)(?: (?:of )?{OTHERS}\b.*| (?:is|are) (?:true|correct|right)| one)\W*$"
    r"|neither\W*$|以上(?:都|均|皆|全)不",
    re.I | re.S,
)
MARK = r"\(?\b(?:[a-h]|[1-8])\b\)?"
NAMED = re.compile(
    rf"(?P<lead>both|either|neither|only)? ?(?:(?:answers?|options?|choices?) )?"
    rf"(?P<marks>{MARK}(?:, ?{MARK})*,? (?:and|or|nor|&) {MARK})(?: only| (?:is|are) \w+| above)?\W*$",
    re.I,
)
PLACES = re.compile(rf"(?i:\bthe above\b|above$)|{MARK},? (?:and|or|nor|&) {MARK}|^\(?[A-H]\)?$|以上")
SPELT_OUT = re.compile(r"(?P<lead>both|neither|either) (?P<first>.+) (?:and|nor|or) (?P<second>.+?)\W*$", re.I)
TRUE, FALSE = {"true", "t", "yes", "correct", "right"}, {"false", "f", "no", "incorrect", "wrong"}
TRUE_OR_FALSE = re.compile(r"^\W*(?:true or false|true/false|t/f)\W*|\W*(?:true or false|true/false|t/f)\W*$", re.I)


class Compound(NamedTuple):
    """An option about other options: that all of its members are right, or that none is."""

    kind: Literal["all", "none"]
    members: tuple[int, ...]


@dataclass(frozen=True)
class Form:
    stem: str
    """The stem in the affirmative: "Which is a metal?" for "Which is NOT a metal?"."""
    negated: bool
    """Whether the answer is an option of which `stem` does not hold."""
    compounds: dict[int, Compound]
    truth: tuple[bool, ...] | None
    """For a true-or-false question, whether each option affirms the stem."""
    plain: tuple[int, ...]
    """The options that are no compounds."""
    has_blank: bool

    @property
    def name(self) -> str:
        if self.truth:
            return "true or false"
        if self.compounds:
            return "all, none or both"
        return "NOT or EXCEPT" if self.negated else "blank" if self.has_blank else "plain"


@lru_cache(1 << 12)
def form_of(stem: str, options: tuple[str, ...]) -> Form:
    words = [option.casefold().strip(" .") for option in options]
    if len(options) == 2 and TRUE.intersection(words) and FALSE.intersection(words):
        return Form(TRUE_OR_FALSE.sub("", stem) or stem, False, {}, tuple(w in TRUE for w in words), (0, 1), False)
    compounds = _compounds(options)
    plain = tuple(position for position in range(len(options)) if position not in compounds)
    affirmative = _affirmative(stem)
    return Form(affirmative or stem, affirmative is not None, compounds, None, plain, bool(BLANK.search(stem)))


def _affirmative(stem: str) -> str | None:
    """None unless the stem asks for the odd one out."""
    lead, asking = last_sentence(EMPHASIS.sub(r"\1", stem))
    if EXCEPT.search(asking):
        asked, count = ALL_OF.subn("which of the following", EXCEPT.sub("", asking))
        return lead + (f"{asked[0].upper()}{asked[1:]}?" if count else f"{asked} ____.") if asked else None
    for short, whole in IRREGULAR_DENIALS.items():
        asking = asking.replace(short, whole)
    chooses = CHOOSING.search(asking)
    if chooses and FALSITY.search(asking):
        return lead + FALSITY.sub("true", asking, count=1)
    for denial in DENIAL.finditer(asking):
        before = asking[chooses.end() : denial.start()] if chooses else ""
        in_main_clause = chooses and chooses.start() < denial.start() and not SUBORDINATE.search(before)
        # "Students should not ____."
        ends_stem = "?" not in asking and LEFT_OPEN.match(asking, denial.end()) and not SUBORDINATE.search(asking)
        if (
            in_main_clause or (ends_stem and not BLANK.search(asking[: denial.start()])) or denial[0].isupper()
        ) and not asking[denial.end() :].startswith(" only"):
            return lead + asking[: denial.start()] + asking[denial.end() :]
    return None


def last_sentence(stem: str) -> tuple[str, str]:
    found = LAST_SENTENCE.match(stem)
    return (found[1] or "", found[2]) if found else ("", stem)


def _compounds(options: Sequence[str]) -> dict[int, Compound]:
    sweeping: dict[int, Literal["all", "none"]] = {}
    compounds = {}
    for position, option in enumerate(options):
        if NONE.match(option):
            sweeping[position] = "none"
        elif ALL.match(option) and (" " in option or len(options) - position <= 2):
            sweeping[position] = "all"
        elif named := _named(position, options):
            compounds[position] = named
    plain = tuple(p for p in range(len(options)) if p not in sweeping and p not in compounds)
    compounds |= {position: Compound(kind, plain) for position, kind in sweeping.items()}
    # "1 and 2" names no options where every option has that shape, or where it names another such option.
    is_sound = len(plain) > 1 and all(set(compound.members) <= set(plain) for compound in compounds.values())
    return compounds if is_sound else {}


def _named(position: int, options: Sequence[str]) -> Compound | None:
    """ "Both A and C", or "both heat and light" where those are options."""
    if found := NAMED.match(options[position]):
        marks = re.findall(r"\b\w\b", found["marks"].lower())
        members = [int(mark) - 1 if mark.isdigit() else ord(mark) - ord("a") for mark in marks]
        # Where other options are bare letters or numbers, these are things in the stem and not labels.
        if any(len(option) == 1 for option in options):
            return None
    elif found := SPELT_OUT.match(options[position]):
        texts = [option.casefold().strip(" .") for option in options]
        members = [texts.index(part) for part in map(str.casefold, found.group("first", "second")) if part in texts]
    else:
        return None
    if len(members) < 2 or position in members or max(members) >= len(options):
        return None
    return Compound("none" if (found["lead"] or "").lower() == "neither" else "all", tuple(members))


def refers_to_places(stem: str, options: tuple[str, ...]) -> bool:
    """Whether an option means something only where it stands, as "all of the above" does."""
    return bool(form_of(stem, options).compounds) or any(map(PLACES.search, options))
