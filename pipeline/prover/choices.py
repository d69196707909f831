"""Turns a multiple-choice question over a rule-base into one statement for each option, and finds the proved one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.prover.caution import why_no_rule_base
from pipeline.prover.english.reading import is_readable
from pipeline.prover.english.sentences import independent_parts, split_sentences
from pipeline.prover.english.vocabulary import word_set
from pipeline.prover.methods import prove
from pipeline.prover.verdicts import DISPROVED, PROVED, Verdict

# Over a thousand short sentences. A longer question is left to the other solvers.
MAX_CHARACTERS = 50_000

_AUXILIARY = "is|are|was|were|does|do|did|can|may|must|should|will|has|have"
_PREAMBLE = re.compile(r"^(?:according to|based on|given|from|using|under) (?:the|these|this)[\w ]*, ", re.IGNORECASE)
_TRUTH_PROMPT = re.compile(
    r"(?:is (?:the following|this|that|the)(?: statement)? )?true,? (?:or )?false(?:,? or \w+)?[:?.]? ?"
    r"|^is it true that ",
    re.IGNORECASE,
)
_BLANK = re.compile(r"_{2,}|\.{3}|…")
_SUBJECT_QUESTION = re.compile(
    r"(?:who|what|(?:which|what) (?:one )?of (?:these|them|the following)(?: \w+s(?= (?:is|can|has) ))?|which \w+) (.+)"
)
_OBJECT_QUESTION = re.compile(rf"(?:whom?|what|where|(?:what|which) \w+(?: of \w+)?) ((?:{_AUXILIARY}) .+?)(?: do)?")
_NONE_OF_THEM = re.compile(r"none(?: of (?:the above|these|them))?|neither|nobody|no one|nothing")
_UNKNOWN = re.compile(r"unknown|uncertain|maybe|can(?:not|'t) (?:be determined|tell|say)|not enough information")
_YES, _NO = {"true", "yes"}, {"false", "no"}
# A stem of only these words asks for the option that holds, and for nothing more particular.
_NEUTRAL = word_set(
    """which what one of the these those this following statement statements claim claims sentence sentences option
    options conclusion conclusions fact facts is are must can be been has we you do it true correct right valid
    holds follows follow logically necessarily definitely concluded conclude inferred infer deduced deduce
    derived derive proved proven prove provable derivable shown supported entailed implied drawn known know said
    from by according to based on given in under rules rule passage text context information theory premises
    above below and choose select pick that"""
)


class Choice(NamedTuple):
    option: int
    verdict: Verdict
    """It is verified only if the choice can be relied on."""


def proved_option(context: str, stem: str, options: Sequence[str]) -> Choice | None:
    """The one option that has a derivation. None if none or several have one, or if any text cannot be read."""
    if len(context) + len(stem) + sum(map(len, options)) > MAX_CHARACTERS:
        return None
    rules = split_sentences(context)
    # Ordinary prose fails within a sentence or two, and the rest is never parsed.
    if not all(is_readable(part) for sentence in rules for part in independent_parts(sentence)):
        return None
    texts = [option.strip().rstrip(".") for option in options]
    stem = _PREAMBLE.sub("", " ".join(stem.split()))
    if all(text.lower() in _YES | _NO or _UNKNOWN.fullmatch(text.lower()) for text in texts):
        choice = _yes_or_no(rules, stem, [text.lower() for text in texts])
    else:
        choice = _one_of(rules, stem, texts)
    if choice and choice.verdict.theory and (reason := why_no_rule_base(choice.verdict.theory)):
        choice.verdict.doubt(reason)
    return choice


def _one_of(rules: list[str], stem: str, texts: list[str]) -> Choice | None:
    *premises, question = [stem] if _BLANK.search(stem) else split_sentences(stem) or [""]
    question = _PREAMBLE.sub("", question)
    real = [n for n, text in enumerate(texts) if not _NONE_OF_THEM.fullmatch(text.lower())]
    for frame, wanted in _frames(question):
        verdicts = prove(rules + premises, [frame.replace("\0", texts[n]) for n in real], method="exact", model=None)
        if any(verdict.answer is None for verdict in verdicts):
            continue
        derived = [Choice(n, v) for n, v in zip(real, verdicts, strict=True) if _is_derived(v, wanted)]
        if len(derived) > 1:
            return None
        if derived:
            [choice] = derived
            # "Ann" is the wrong choice if "Ann and Bo" is true too, which only a verified answer rules out.
            words = set(texts[choice.option].lower().split())
            for n, other in zip(real, verdicts, strict=True):
                if not other.verified and words < set(texts[n].lower().split()):
                    choice.verdict.doubt(f'the fuller option "{texts[n]}" may be true as well')
            return choice
    return None


def _frames(question: str) -> list[tuple[str, str]]:
    """Statements with a NUL where the option goes, each with the status that makes an option the answer."""
    if _BLANK.search(question):
        return [(_BLANK.sub("\0", question, count=1), PROVED)]
    bare = question.rstrip("?:. ")
    asked = bare[:1].lower() + bare[1:]
    general, denials = re.subn(r"\b(?:false|incorrect|untrue|not (?:true|correct))\b", "true", asked.lower())
    if denials <= 1 and _NEUTRAL.issuperset(re.findall(r"\w+", re.sub(r" about (?:the )?\w+$", "", general))):
        return [("\0", DISPROVED if denials else PROVED)]
    if not question.endswith("?"):
        return [(f"{bare} \0", PROVED)]
    frames = []
    if match := _SUBJECT_QUESTION.fullmatch(asked):
        frames.append(f"\0 {match[1]}")
    if match := _OBJECT_QUESTION.fullmatch(asked):
        frames.append(f"{match[1]} \0")
        if asked.startswith("where"):
            frames.append(f"{match[1]} in \0")
    return [(frame, PROVED) for frame in frames]


def _yes_or_no(rules: list[str], stem: str, answers: list[str]) -> Choice | None:
    *premises, statement = split_sentences(_TRUTH_PROMPT.sub("", stem)) or [""]
    # Where "unknown" is on offer, what the text does not say is not false.
    open_world = any(map(_UNKNOWN.fullmatch, answers))
    [verdict] = prove(rules + premises, [statement], open_world=open_world, method="exact", model=None)
    matching = [n for n, answer in enumerate(answers) if answer in (_YES if verdict.answer else _NO)]
    is_derived = _is_derived(verdict, PROVED) or _is_derived(verdict, DISPROVED)
    return Choice(matching[0], verdict) if is_derived and len(matching) == 1 else None


def _is_derived(verdict: Verdict, status: str) -> bool:
    """A derivation is real if it rests on at least one sentence."""
    return verdict.status == status and any(isinstance(node, int) for node in verdict.graph.nodes)
