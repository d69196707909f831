"""Reads a chat model's reply: which label it chose, and how likely each label was."""

import math
import re
from collections.abc import Sequence
from typing import Any, TypeGuard

# For a reply without log-probabilities. It is a guess, which `pipeline.train` calibrates.
STATED_PROBABILITY = 0.9
LEAST_PROBABILITY = 1e-6
THOUGHT_START = re.compile(r"<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis")
THOUGHT_END = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>")
ANNOUNCEMENT = (
    r"(?i:answer|(?:correct|best) (?:option|choice|letter)|boxed|答案)(?i:\W|is|would be|option|text|[是为選选項项])*"
)
TOKEN_PADDING = " \t\n▁Ġ()[]{}*_.,:\"'`"


def thinks(choice: dict[str, Any]) -> bool:
    """Servers put a thought in a field of its own, leave it in the reply, or hide it."""
    message, content = choice["message"], _content(choice)
    is_shown = THOUGHT_START.search(content) or THOUGHT_END.search(content)
    is_hidden = is_cut(choice) and not content
    return bool(message.get("reasoning_content") or message.get("reasoning") or is_shown or is_hidden)


def is_cut(choice: dict[str, Any]) -> bool:
    return choice.get("finish_reason") == "length"


def has_logprobs(choice: dict[str, Any]) -> bool:
    return bool(_tokens(choice))


def probabilities(choice: dict[str, Any], labels: Sequence[str], texts: Sequence[str] = ()) -> list[float] | None:
    """None if the reply chooses nothing. `texts` are the options, which a model may repeat instead of a letter."""
    reply = THOUGHT_END.split(_content(choice))[-1]
    if THOUGHT_START.search(reply):
        return None
    if found := _find_label(reply, labels, is_cut(choice)):
        label = next(label for label in labels if label.lower() == found["label"].lower())
        # The tokens may begin with a thought that the reply lacks, so the label's token is counted from the end.
        later = len(re.findall(_any_of([label]), reply[found.end("label") :]))
        tokens = [token for token in reversed(_tokens(choice)) if _label_of(token, [label])]
        return _from_token(tokens[later], labels) if later < len(tokens) else _stated(labels.index(label), len(labels))
    repeated = [number for number, text in enumerate(texts) if _plain(text) == _plain(reply) != ""]
    return _stated(repeated[0], len(labels)) if repeated else None


def _find_label(reply: str, labels: Sequence[str], is_cut: bool) -> re.Match[str] | None:
    label = f"(?P<label>{_any_of(labels)})"
    # "A" and "I" are also words, and "B cells" is no choice.
    alone = rf"{label}(?![ '’-]+(?!is\b|because\b)[a-z])"
    announced = list(re.finditer(ANNOUNCEMENT + alone, reply))
    if announced:
        return announced[-1]
    opening = re.match(rf"\W*{label}(?=\W*$|[.,:)\]*\n。，、：）]| [-–—(]| is (?:the )?(?:correct|right|best))", reply)
    mentions = [] if is_cut or re.search(r"\bnot\b|n['’]t\b", reply) else list(re.finditer(alone, reply))
    if not opening and len({mention["label"] for mention in mentions}) == 1:
        return mentions[0]
    return opening or re.fullmatch(rf"\W*{label}\W*", reply, re.I)


def _any_of(labels: Sequence[str]) -> str:
    """A letter must be a capital, and a word may be in any case."""
    forms = (label if len(label) == 1 else f"(?i:{label})" for label in labels)
    return rf"(?<![A-Za-z0-9])(?:{'|'.join(forms)})(?![A-Za-z0-9])"


def _from_token(token: dict[str, Any], labels: Sequence[str]) -> list[float]:
    listed = {entry.get("token"): entry for entry in [token, *(token.get("top_logprobs") or [])]}
    shares = {text: math.exp(min(p, 0)) for text, entry in listed.items() if _is_number(p := entry.get("logprob"))}
    found: dict[str, float] = {}
    for text, share in shares.items():
        if label := _label_of(listed[text], labels):
            found[label] = found.get(label, 0) + share
    if not any(found.values()):
        return _stated(labels.index(_label_of(token, labels) or ""), len(labels))
    # A label that is missing from the list is no likelier than the list's last, nor than its share of what is left.
    missing = min(*shares.values(), (1 - sum(shares.values())) / max(len(labels) - len(found), 1))
    weights = [max(found.get(label, missing), LEAST_PROBABILITY) for label in labels]
    return [weight / sum(weights) for weight in weights]


def _stated(chosen: int, count: int) -> list[float]:
    return [
        STATED_PROBABILITY if number == chosen else (1 - STATED_PROBABILITY) / (count - 1) for number in range(count)
    ]


def _label_of(token: dict[str, Any], labels: Sequence[str]) -> str | None:
    text = str(token.get("token")).strip(TOKEN_PADDING)
    return next((label for label in labels if re.fullmatch(_any_of([label]), text)), None)


def _content(choice: dict[str, Any]) -> str:
    content = choice["message"].get("content") or ""
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else str(content)


def _tokens(choice: dict[str, Any]) -> list[dict[str, Any]]:
    return (choice.get("logprobs") or {}).get("content") or []


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not math.isnan(value)


def _plain(text: str) -> str:
    return text.strip(" \n.。*\"'").casefold()
