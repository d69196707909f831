"""Has the options judged once the answers are known, and writes the verdicts and their citations into the records."""

from collections.abc import Mapping, Sequence

from pipeline.core.contract import Batch
from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.core.reader import Judge
from pipeline.core.record import Citation, Record, Verdict
from pipeline.engine.records import DIGITS, citation, each_once
from pipeline.evidence import verdicts
from pipeline.evidence.candidates import Candidates, candidates, nearest_cosines
from pipeline.evidence.excerpts import Excerpt
from pipeline.evidence.verdicts import Judged, Model, lead_of, probability, stance_on
from pipeline.solvers.judging import claim_of, judge_claims, judge_options, judged_so_far, premises_of

# A rival whose best sentence is this near to the answer's, in log-odds, may rest on a document that says otherwise.
NEAR_STRENGTH = 4.0
LEAST_OPTION_SHARE = LEAST_STEM_SHARE = 0.4
# How surely two passages must each bear out their own option, and the second deny the first, to be in conflict.
LEAST_CONFLICT = 0.5


def add_verdicts(batch: Batch, records: Sequence[Record], judge_all: bool) -> None:
    if not isinstance(batch.resources.reader, Judge):
        return
    positions = [n for n, record in enumerate(records) if record["solvers"].get("reader") and not record["decided_by"]]
    batch, records = batch.subset(positions), [records[position] for position in positions]
    found, models = batch.evidence(candidates), verdicts.models()
    wanted = [_wanted(*each, judge_all) for each in zip(batch.questions, records, found, strict=True)]
    judge_options(batch, wanted)
    judged = judged_so_far(batch)
    rivals = _conflicting_rivals(batch, records, judged)
    nearest = batch.evidence(nearest_cosines)
    unjudged = [[] if own else options for own, options in zip(judged, wanted, strict=True)]
    for position, premises in enumerate(premises_of(batch, unjudged)):
        question, record, own = batch.questions[position], records[position], judged[position]
        # With evidence and no judgement of it, the reader cannot judge.
        if not premises:
            _fill(question, record, own, found[position], rivals[position], models, judge_all)
            record["coverage"] = _coverage(
                question, record, own, found[position], nearest[position], models["coverage"]
            )


def _leader(record: Record) -> int:
    probabilities = list(record["probabilities"].values())
    return probabilities.index(max(probabilities))


def _wanted(question: Question, record: Record, found: Candidates | None, judge_all: bool) -> Sequence[int]:
    form, leader = form_of(question.stem, question.options), _leader(record)
    if judge_all or question.multiple or leader in form.compounds:
        return form.plain
    if found is None or form.negated or form.truth:
        return [leader]
    strength, best = found.strength.max(axis=1), found.strength.argmax(axis=1)
    files = [found.passages[found.places[sentence][0]].passage.file for sentence in best]
    near = (
        option
        for option in form.plain
        if strength[option] > strength[leader] - NEAR_STRENGTH
        and found.measured.option_share[option, best[option]] >= LEAST_OPTION_SHARE
        and found.measured.stem_share[best[option]] >= LEAST_STEM_SHARE
    )
    return [leader, *(option for option in near if files[option] != files[leader])]


def _conflicting_rivals(
    batch: Batch, records: Sequence[Record], judged: Sequence[Mapping[int, Judged]]
) -> list[int | None]:
    """For each question, an option that another document bears out while it denies the answer."""
    suspects, claims = [], []
    for question, record, own in zip(batch.questions, records, judged, strict=True):
        form, leader = form_of(question.stem, question.options), _leader(record)
        borne_out = {option: one.excerpt for option, one in own.items() if one.judgement.supported >= LEAST_CONFLICT}
        may_conflict = leader in borne_out and not (question.multiple or form.negated or form.compounds)
        others = [o for o in borne_out if may_conflict and borne_out[o].passage.file != borne_out[leader].passage.file]
        suspects.append(others)
        claims.append([claim_of(question, leader, borne_out[option].shown) for option in others])
    return [
        next((o for o, j in zip(options, judgements, strict=True) if j and j.contradicted >= LEAST_CONFLICT), None)
        for options, judgements in zip(suspects, judge_claims(batch, claims), strict=True)
    ]


def _fill(
    question: Question,
    record: Record,
    judged: Mapping[int, Judged],
    found: Candidates | None,
    rival: int | None,
    models: Mapping[str, Model],
    judge_all: bool,
) -> None:
    form, leader, labels = form_of(question.stem, question.options), _leader(record), question.labels
    stances = {option: stance for option in range(len(labels)) if (stance := stance_on(form, option, judged))}
    for option, stance in stances.items():
        if verdicts.is_on_another_subject(question.stem, found, stance.excerpt):
            stances[option] = stance._replace(pro=0.0, con=0.0)
    leads = [lead_of(list(record["probabilities"].values()), option) for option in range(len(labels))]
    chosen = [leader]
    if question.multiple and record["answer"]:
        if leader in form.plain:
            # Right options are no rivals of each other, so each leads by its own odds of being right.
            features = (verdicts.choice_features(stances.get(o), min(lead, 0)) for o, lead in enumerate(leads))
            leads = [verdicts.log_odds(probability(models["choice"], own)) for own in features]
            chosen = [option for option in form.plain if option == leader or leads[option] > 0]
        record["answers"], record["calibrated"] = [labels[option] for option in chosen], False
    support = dict.fromkeys(range(len(labels)) if judge_all else chosen, 0.0)
    support |= {o: verdicts.support_of(stance, leads[o], models["support"]) for o, stance in stances.items()}
    said: dict[int, Verdict] = {
        option: verdicts.verdict_of(stances[option], value) if option in stances else "not stated"
        for option, value in sorted(support.items())
    }
    order = [leader, *([] if rival is None else [rival]), *chosen, *sorted(stances, key=lambda o: -support[o])]
    cited = [_cite(stances[o].excerpt, o, said[o], labels) for o in dict.fromkeys(order) if o in stances]
    if rival is not None:
        # Each passage bears out its own option, and so the knowledge as a whole denies both.
        cited[0]["verdict"] = cited[1]["verdict"] = "supported"
        said[leader] = said[rival] = "contradicted"
    record["verdicts"] = {labels[option]: verdict for option, verdict in said.items()}
    record["support"] = {labels[option]: round(support[option], DIGITS) for option in said}
    record["entailment"] = {labels[o]: round(stances[o].pro, DIGITS) if o in stances else 0.0 for o in said}
    record["supported"] = record["answer"] is not None and all(said[option] == "supported" for option in chosen)
    record["conflict"] = rival is not None
    record["evidence"]["passages"] = each_once([*cited, *record["evidence"]["passages"]])


def _coverage(
    question: Question,
    record: Record,
    judged: Mapping[int, Judged],
    found: Candidates | None,
    nearest: float,
    model: Model,
) -> float:
    support, said = record.get("support") or {}, record.get("verdicts") or {}
    if found is None:
        return max(support.values())
    stance = stance_on(form_of(question.stem, question.options), _leader(record), judged)
    fitted = round(probability(model, verdicts.coverage_features(found, nearest, stance)), DIGITS)
    return max([fitted, *(support[label] for label, verdict in said.items() if verdict == "supported")])


def _cite(excerpt: Excerpt, option: int, verdict: Verdict, labels: Sequence[str]) -> Citation:
    return citation(excerpt.passage._replace(option=option), labels) | {
        "sentence": excerpt.sentence,
        "verdict": verdict,
    }
