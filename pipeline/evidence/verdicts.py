"""What the knowledge says of an option: supported, contradicted or not stated. Nothing else decides this.

The reader's judgement of one passage is the basis. Small logistic models, which `benchmarks.default_verdicts` fits,
temper it by how much of the question that passage deals with, and by how the option fared against its rivals.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, logsumexp

from pipeline.core.forms import Form
from pipeline.core.reader import Judgement
from pipeline.core.record import Verdict
from pipeline.evidence.candidates import Candidates
from pipeline.evidence.excerpts import Excerpt
from pipeline.evidence.terms import words

MODELS = Path(__file__).with_name("verdicts.json")
# The least probability at which an option is vouched for.
LEAST_SUPPORT = 0.71
# A name counts as unknown only where this much of the stem is.
LEAST_UNKNOWN_SHARE = 0.25
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
# A reader readily says "no" to a passage on another subject, which counts only with this much of the stem in it.
LEAST_DENIAL, LEAST_STEM_SHARE = 0.6, 0.5
# Keep log-odds within the range that the models were fitted on.
SMALLEST, WIDEST_LEAD = 1e-4, 5.0
# Makes a cosine about as large as the other features.
COSINE_SCALE = 10

Model = Mapping[str, float]
"""A logistic regression's weights, by feature."""


class Judged(NamedTuple):
    excerpt: Excerpt
    judgement: Judgement
    """Of the claim in the affirmative."""


class Stance(NamedTuple):
    """The probabilities that a passage makes an option the answer, and that it rules it out."""

    pro: float
    con: float
    excerpt: Excerpt


def is_inverted(form: Form, option: int) -> bool:
    """Whether the option is the answer where its affirmative claim is false."""
    return not form.truth[option] if form.truth else form.negated


def bears_out(form: Form, option: int, judgement: Judgement) -> bool:
    return (judgement.contradicted if is_inverted(form, option) else judgement.supported) > 0.5


def stance_on(form: Form, option: int, judged: Mapping[int, Judged]) -> Stance | None:
    """A compound option stands or falls with its weakest member. None where it, or a member, was not judged."""
    if compound := form.compounds.get(option):
        members = [stance for member in compound.members if (stance := stance_on(form, member, judged))]
        if len(members) < len(compound.members):
            return None
        if compound.kind == "none":
            members = [Stance(con, pro, excerpt) for pro, con, excerpt in members]
        return min(members, key=lambda member: member.pro)._replace(con=max(member.con for member in members))
    if option not in judged:
        return None
    excerpt, (yes, no) = judged[option]
    return Stance(no, yes, excerpt) if is_inverted(form, option) else Stance(yes, no, excerpt)


def log_odds(probability: float) -> float:
    return float(logit(np.clip(probability, SMALLEST, 1 - SMALLEST)))


def lead_of(probabilities: Sequence[float], option: int) -> float:
    """The option's log-odds against the best of the others."""
    logs = np.log(np.clip(probabilities, SMALLEST**2, 1))
    return float(np.clip(logs[option] - np.delete(logs, option).max(), -WIDEST_LEAD, WIDEST_LEAD))


def support_features(stance: Stance, lead: float) -> dict[str, float]:
    return {
        "bias": 1.0,
        "pro": log_odds(stance.pro),
        "con": log_odds(stance.con),
        "lead": lead,
        "stem share": stance.excerpt.stem_share,
    }


def coverage_features(found: Candidates, nearest: float, stance: Stance | None) -> dict[str, float]:
    return {
        "bias": 1.0,
        "cosine": COSINE_SCALE * nearest,
        "strength": float(logsumexp(found.strength)),
        "unknown words": 0.0 if found.is_own.any() else found.measured.unknown_share,
        "pro": log_odds(stance.pro) if stance else 0.0,
    }


def choice_features(stance: Stance | None, lead: float) -> dict[str, float]:
    """For a further option of a question that may have several right ones."""
    return {"bias": 1.0, "pro": log_odds(stance.pro) if stance else 0.0, "lead": lead}


def probability(model: Model, features: Mapping[str, float]) -> float:
    return float(expit(sum(weight * features[name] for name, weight in model.items())))


def support_of(stance: Stance, lead: float, model: Model) -> float:
    """However sure the other solvers are, the passage itself must bear the option out."""
    fitted = probability(model, support_features(stance, lead))
    return fitted if stance.pro > 0.5 else min(fitted, stance.pro)


def is_on_another_subject(stem: str, found: Candidates | None, excerpt: Excerpt) -> bool:
    """Whether the stem names someone of whom the knowledge has not heard. A reader takes any "she" for that name."""
    if not found or found.is_own.any() or found.measured.unknown_share < LEAST_UNKNOWN_SHARE:
        return False
    known = set(words(" ".join([*excerpt.passage.headings, excerpt.passage.text, excerpt.passage.source])))
    return any(name.casefold() not in known for name in NAME.findall(stem))


def verdict_of(stance: Stance, support: float) -> Verdict:
    if support >= LEAST_SUPPORT:
        return "supported"
    is_denied = stance.con >= LEAST_DENIAL and stance.excerpt.stem_share >= LEAST_STEM_SHARE
    return "contradicted" if is_denied else "not stated"


def models() -> Mapping[str, Model]:
    """`support`, `coverage` and `choice`. They were fitted with the default reader, and serve every reader."""
    return _read(MODELS)


@cache
def _read(path: Path) -> dict[str, Model]:
    return json.loads(path.read_bytes())
