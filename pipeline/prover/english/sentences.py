"""Splits the text of a rule-base into sentences."""

import re

_LIST_MARKER = re.compile(r"^(?:[-*•–]|\(?\d+[.)]|\(?[a-z]\)|(?:rule|fact|[RF]) ?\d+ ?[:.)])\s+", re.IGNORECASE)
_SECOND_RULE = re.compile(r", (?:and|but) (?=if )")
_SECTION = re.compile(r"(?:facts|rules|facts and rules|questions|statements|theory|context):?", re.IGNORECASE)
_BOUNDARY = re.compile(
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<!\bProf\.)(?<!\b[a-zA-Z]\.[a-zA-Z]\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"”]))\s+|(?<=[a-z][a-z][.!?])(?=[A-Z][a-z]+ )"
)


def split_sentences(text: str) -> list[str]:
    """A sentence ends at a full stop, or at the end of a line unless the next line carries it on.

    Lines that begin with # are comments. List markers, and headings such as "Rules:", are layout.
    """
    lines = [line.strip() for line in text.splitlines()]
    is_punctuated = any(line.endswith(".") for line in lines)
    paragraphs: list[str] = []
    is_open = False
    for line in lines:
        if not any(map(str.isalnum, line)) or line.startswith("#") or _SECTION.fullmatch(line):
            is_open = False
            continue
        bare = _LIST_MARKER.sub("", line)
        if is_open and bare == line and _carries_on(paragraphs[-1], line, is_punctuated):
            paragraphs[-1] += " " + line
        else:
            paragraphs.append(bare)
        is_open = not line.endswith((".", "!", "?"))
    return [" ".join(sentence.split()) for paragraph in paragraphs for sentence in _BOUNDARY.split(paragraph)]


def independent_parts(sentence: str) -> list[str]:
    """The claims in what counts as one sentence: full stops and semicolons part them, and so does a second rule."""
    if sentence.find(".") == len(sentence) - 1 and ";" not in sentence and " if " not in sentence:
        return [sentence]
    parts = [part for piece in split_sentences(sentence) for part in re.split(r";\s+(?:and |but )?", piece)]
    return [rule for part in parts for rule in (_SECOND_RULE.split(part) if part.count(" then ") > 1 else [part])]


def _carries_on(before: str, line: str, is_punctuated: bool) -> bool:
    dangles = re.search(r"(,|\b(?:and|or|then|if|is|are|the|a|an|of|to|that|who))$", before)
    return bool(dangles) or line.startswith(("then ", "and ")) or (is_punctuated and line[0].islower())
