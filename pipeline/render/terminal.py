"""Answers and figures as text for a person."""

import shutil
from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len, set_cell_size

from pipeline.analysis.grounds import Excerpt, basis, split_passages
from pipeline.analysis.metrics import answers_of, is_right, keys_of, sole_best
from pipeline.core.record import Record
from pipeline.core.statistics import percent
from pipeline.render.marking import pieces
from reasoned_plumbing.lines import printable

ID_WIDTH = 14
FEWEST_PASSAGES, MOST_PATHS = 2, 3


def fitted(text: str, width: int) -> str:
    line = printable(text)
    return line if cell_len(line) <= width else set_cell_size(line, width - 1) + "…"


def answer_rows(record: Record) -> str:
    """The question, then the answer with its confidence, then the words that decided it, or that none did."""
    width = max(shutil.get_terminal_size().columns - ID_WIDTH - 1, 40)
    lines = [record["question"]["stem"], _answer(record)]
    if record.get("conflict") or not record.get("supported"):
        lines += filter(None, [basis(record)])
    deciding, _ = split_passages(record, answers_of(record))
    for excerpt in deciding[: 2 if record.get("conflict") else 1]:
        origin = "nearest, from" if record.get("supported") is False and not excerpt.says else "from"
        lines += [f"“{next(iter(excerpt.sentences), excerpt.text)}”", f"{origin} {excerpt.place}"]
    margins = [set_cell_size(fitted(str(record["id"]), ID_WIDTH), ID_WIDTH)] + [" " * ID_WIDTH] * (len(lines) - 1)
    return "".join(f"{margin} {fitted(line, width)}\n" for margin, line in zip(margins, lines, strict=True))


def explanation(record: Record) -> str:
    evidence, verdicts = record["evidence"], record.get("verdicts") or {}
    labels = list(dict.fromkeys([*answers_of(record), *keys_of(record)]))
    deciding, others = split_passages(record, labels)
    choices = (f"{name} {sole_best(scores) or 'tied'}" for name, scores in record["solvers"].items() if scores)
    sections = {
        "Options": [
            f"{record['probabilities'][k]:>4.0%} ({printable(k)}) {printable(text)}"
            + (f"  [{verdicts[k]}]" if k in verdicts else "")
            for k, text in record["question"]["options"].items()
        ],
        "Passages": [line for e in deciding + others[: max(0, FEWEST_PASSAGES - len(deciding))] for line in _cited(e)],
        "Paths": [printable(f"({p['option']}) {p['text']}") for p in evidence["paths"] if p["option"] in labels][
            :MOST_PATHS
        ],
    }
    lines = [printable(f"{record['id']}: {record['question']['stem']}"), f"  Answer: {printable(_answer(record))}"]
    lines += [f"  {printable(sentence)}" for sentence in [basis(record)] if sentence]
    for name, items in sections.items():
        lines += [f"  {name}:", *(f"    {item}" for item in items)] if items else []
    if evidence["proof"]:
        from pipeline.prover.display import proof_lines

        lines += [
            f"  Proof, {_standing(evidence['proof'])}:",
            *(f"    {line}" for line in proof_lines(evidence["proof"])),
        ]
    return "\n".join([*lines, f"  Solvers: {printable(', '.join(choices)) or 'all abstained'}"]) + "\n"


def _cited(excerpt: Excerpt) -> list[str]:
    """Its place, and under that its text, with the deciding sentences between » and «."""
    text = "".join(f"»{piece}«" if decides else piece for piece, decides in pieces(excerpt.text, excerpt.sentences))
    return [printable(excerpt.place + (f" ({excerpt.says})" if excerpt.says else "")), f"  {printable(text)}"]


def _answer(record: Record) -> str:
    if record["answer"] is None:
        return f"no answer ({record.get('withheld') or 'every solver abstained'})"
    mark = "" if record["key"] is None else " ✓" if is_right(record) else f" ✗ (key {', '.join(keys_of(record))})"
    chosen = "; ".join(f"({label}) {record['question']['options'][label]}" for label in answers_of(record))
    return f"{record['confidence']:.0%}{mark} {chosen}"


def evaluation_table(name: str, figures: dict[str, Any]) -> str:
    rows = [("fused", figures, figures["unanswered"] / figures["questions"])]
    rows += [(fitted(solver, 12), own, own["abstained"]) for solver, own in figures["solvers"].items()]
    lines = [name, f"  {'':<12} {'questions':>9}  {'accuracy (95% interval)':<25} abstained"]
    lines += [f"  {label:<12} {own['questions']:>9,}  {percent(own):<25} {share:>9.1%}" for label, own, share in rows]
    lines.append(f"  Expected calibration error: {figures['calibration_error']:.3f}.")
    if figures["without_key"]:
        lines.append(f"  Left out for want of a key: {figures['without_key']:,}.")
    return "\n".join(lines)


def comparison_line(figures: dict[str, Any]) -> str:
    low, high = figures["interval"]
    return (
        f"First less second, on {figures['questions']:,} shared questions: {100 * figures['difference']:+.1f} points "
        f"({100 * low:+.1f} to {100 * high:+.1f}). Only the first is right on {figures['only_first_right']:,}, "
        f"only the second on {figures['only_second_right']:,}; p = {figures['p_value']:.2g}."
    )


def _standing(proof: Mapping[str, Any]) -> str:
    if proof["verified"]:
        return "verified"
    return "checked by the reader" if proof.get("checked") else "predicted and not verified"
