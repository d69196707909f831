"""Answer records as plain data, for the tests of whatever reads them."""

import math
import string


def passage(text, option=None, verdict=None, sentence=None, file="book.pdf", headings=("Water", "Ice"), page="74"):
    judged = {"verdict": verdict, "sentence": sentence or text} if verdict else {}
    return {"text": text, "source": file, "option": option, "file": file, "headings": headings, "page": page, **judged}


def unjudged(stem="Which floats?", options=("iron", "ice"), key="A", margin=1, scores=None, **fields):
    """As an early release wrote it, with no verdicts. The reader prefers option B by `margin`."""
    labels = string.ascii_uppercase[: len(options)]
    logits = {label: margin * (label == "B") for label in labels}
    probabilities = {k: math.exp(v) / sum(map(math.exp, logits.values())) for k, v in logits.items()}
    answer = max(probabilities, key=probabilities.get)
    texts = dict(zip(labels, options, strict=True))
    passages = [{"text": f"{text} 是答案 and floats.", "source": "notes.txt", "option": k} for k, text in texts.items()]
    evidence = {"passages": passages, "paths": [], "entities": None, "proof": None}
    return {
        "id": "q",
        "answer": answer,
        "confidence": probabilities[answer],
        "key": key,
        "probabilities": probabilities,
        "calibrated": True,
        "decided_by": None,
        "withheld": None,
        "supported": False,
        "solvers": {"reader": logits} | {k: dict(zip(labels, v, strict=True)) for k, v in (scores or {}).items()},
        "contributions": {"reader": logits},
        "readings": {},
        "evidence": {name: fields.pop(name, default) for name, default in evidence.items()},
        "question": {"stem": stem, "options": texts, "context": None},
        "metadata": {},
        **fields,
    }


def judged(stem="Which floats?", options=("iron", "ice"), key="B", support="B", against="", margin=6, **fields):
    """The text supports the options in `support`, and contradicts those in `against`."""
    texts = dict(zip(string.ascii_uppercase, options, strict=False))
    verdicts = {k: "supported" if k in support else "contradicted" if k in against else "not stated" for k in texts}
    sentences = {k: f"{text} {'floats' if k in support else 'sinks'}." for k, text in texts.items()}
    passages = [passage(f"Try it. {sentences[k]}", k, verdicts[k], sentences[k]) for k in [*support, *against]]
    passages.append(passage("Lakes freeze from the top.", "B", "not stated"))
    return unjudged(stem, options, key, margin, **{"passages": passages, **fields}) | {
        "supported": "B" in support,
        "verdicts": verdicts,
        "support": {label: 0.99 if label in support else 0.01 for label in texts},
        "entailment": {label: 0.99 if label in support else 0.01 for label in texts},
        "coverage": fields.get("coverage", 0.99),
    }
