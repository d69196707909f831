"""The five metrics of Saha et al. (2020), section 4.1, by depth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pipeline.core.statistics import accuracy, percent
from pipeline.prover.gold import Gold, read_examples
from pipeline.prover.inputs import Prediction, read_predictions
from pipeline.prover.methods import Method
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import progress

METRICS = ("QA", "NA", "EA", "PA", "FA")


def hits(prediction: Prediction, gold: Gold) -> dict[str, bool]:
    """Answer, nodes, edges, whole proof, and answer with proof. Any of the gold proofs will do."""
    is_right, is_proved = prediction.answer == gold.answer, prediction.graph in gold.proofs
    return {
        "QA": is_right,
        "NA": any(prediction.graph.nodes == proof.nodes for proof in gold.proofs),
        "EA": any(prediction.graph.edges == proof.edges for proof in gold.proofs),
        "PA": is_proved,
        "FA": is_right and is_proved,
    }


def summarise(pairs: Iterable[tuple[Prediction, Gold]]) -> dict[str, Any]:
    by_depth: dict[int, Counter[str]] = defaultdict(Counter)
    for prediction, gold in pairs:
        found = hits(prediction, gold)
        found |= {"count": True, "verified": prediction.verified, "verified right": prediction.verified and found["QA"]}
        by_depth[gold.depth].update(name for name, hit in found.items() if hit)
    if not by_depth:
        raise UserError("the split has no questions; name one that has.")

    def row(counts: Counter[str]) -> dict[str, Any]:
        return {"count": counts["count"]} | {
            m: {"right": counts[m], **accuracy(counts[m], counts["count"])} for m in METRICS
        }

    total = sum(by_depth.values(), Counter[str]())
    verified = {"count": total["verified"], "right": total["verified right"]}
    return {
        "all": row(total),
        "by_depth": {str(depth): row(by_depth[depth]) for depth in sorted(by_depth)},
        "verified": {**verified, **(accuracy(verified["right"], verified["count"]) if verified["count"] else {})},
    }


def evaluate_proofs(split: str | Path, proofs: str | Path | None = None, **settings: Any) -> dict[str, Any]:
    """Measures saved proofs, or new ones."""
    saved = read_predictions(Path(proofs)) if proofs else None

    def pairs() -> Iterator[tuple[Prediction, Gold]]:
        for problem, gold in progress("Evaluating", "theories", read_examples(Path(split))):
            if saved is None:
                verdicts = Method(open_world="-OWA-" in problem.id, **settings).prove(problem)
                yield from zip((Prediction(v.answer, v.graph, v.verified) for v in verdicts), gold, strict=True)
            elif missing := [name for name, _ in problem.statements if name not in saved]:
                raise UserError(f"{proofs} has no record for {missing[0]}; make it from {split} with pipeline.prove.")
            else:
                yield from zip((saved[name] for name, _ in problem.statements), gold, strict=True)

    return summarise(pairs())


def metrics_table(figures: dict[str, Any]) -> str:
    lines = [f"{'Depth':>5} {'Count':>7}" + "".join(f"{name:>8}" for name in METRICS)]
    for name, row in [*figures["by_depth"].items(), ("All", figures["all"])]:
        lines.append(f"{name:>5} {row['count']:>7,}" + "".join(f"{100 * row[m]['accuracy']:>8.2f}" for m in METRICS))
    lines.append(f"With 95% intervals: QA {percent(figures['all']['QA'])}, PA {percent(figures['all']['PA'])}.")
    verified = figures["verified"]
    right = f", of which {verified['right']:,} are right: {percent(verified)}" if verified["count"] else ""
    return "\n".join([*lines, f"{verified['count']:,} answers are verified{right}."])
