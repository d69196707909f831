"""What an answer rests on: the passages that decided it, and the same in one sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pipeline.core.record import Citation, Record, Verdict

VERBS = {"supported": "supports", "contradicted": "contradicts"}
MOST_DECIDING = 4


@dataclass
class Excerpt:
    """One passage, with all that it says of the options. A record cites it once for each option."""

    text: str
    place: str
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    sentences: list[str] = field(default_factory=list)
    """Those that support or contradict an option."""

    @property
    def says(self) -> str:
        """Such as "supports B; contradicts A, C"."""
        by_verb = {verb: [k for k, own in self.verdicts.items() if own == verdict] for verdict, verb in VERBS.items()}
        return "; ".join(f"{verb} {', '.join(labels)}" for verb, labels in by_verb.items() if labels)


def place_of(passage: Citation) -> str:
    """Such as "ch08.pdf › Memory › How Memory Functions, page 74"."""
    if not (file := passage.get("file")):
        return passage["source"]
    page = f", page {passage['page']}" if passage.get("page") else ""
    return " › ".join([file, *passage.get("headings", [])]) + page


def passage_for(record: Record, label: str, verdict: Verdict = "supported") -> Citation | None:
    """The first passage with this verdict on the option. Where no passage was judged, the first found for it."""
    passages = record["evidence"]["passages"]
    if any("verdict" in passage for passage in passages):
        return next((p for p in passages if p["option"] == label and p.get("verdict") == verdict), None)
    return next((p for p in passages if p["option"] in (label, None)), None) if verdict == "supported" else None


def split_passages(record: Record, labels: Sequence[str]) -> tuple[list[Excerpt], list[Excerpt]]:
    """The passages that decide on these options, or failing that the nearest one; and then all the others."""
    passages = record["evidence"]["passages"]
    verdicts: tuple[Verdict, ...] = ("supported", "contradicted")
    found = [passage for label in labels for verdict in verdicts if (passage := passage_for(record, label, verdict))]
    deciding = _excerpts(found or passages[:1])[:MOST_DECIDING]
    shown = {(excerpt.text, excerpt.place) for excerpt in deciding}
    return deciding, [excerpt for excerpt in _excerpts(passages) if (excerpt.text, excerpt.place) not in shown]


def basis(record: Record) -> str:
    """Empty where there is no answer, or where nothing judged it."""
    answer, verdicts = record["answer"], record.get("verdicts") or {}
    if answer is None:
        return ""
    if record.get("decided_by"):
        return "A proof decided this answer."
    if record.get("conflict"):
        return "The documents disagree on this question."
    if record.get("supported"):
        return "The knowledge supports this answer."
    if verdicts.get(answer) == "contradicted":
        return "The knowledge contradicts this answer."
    if others := [label for label, verdict in verdicts.items() if verdict == "supported"]:
        return f"The knowledge supports {', '.join(others)}, and not this answer."
    if record.get("supported") is None:
        return ""
    rests_on = "the model's memory" if record["solvers"].get("reader") else "looser evidence"
    return f"No passage supports this answer: it rests on {rests_on}."


def _excerpts(passages: Iterable[Citation]) -> list[Excerpt]:
    excerpts: dict[tuple[str, str], Excerpt] = {}
    for passage in passages:
        identity = passage["text"], place_of(passage)
        excerpt = excerpts.setdefault(identity, Excerpt(*identity))
        if passage["option"] is not None and passage.get("verdict") in VERBS:
            excerpt.verdicts[passage["option"]] = passage["verdict"]
            excerpt.sentences += filter(None, [passage.get("sentence")])
    return list(excerpts.values())
