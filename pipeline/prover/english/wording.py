"""Literals and clauses in plain English, to show how a sentence was read."""

from collections.abc import Sequence

from pipeline.prover.english.vocabulary import MODALS
from pipeline.prover.english.words import base_form
from pipeline.prover.logic import SLOT, Clause, Literal, variables


def worded(literal: Literal) -> str:
    words, prefix = literal.predicate.split(), ""
    if literal.negated:
        if words[0] not in (SLOT, "there") or "not" in words:
            prefix = "it is not the case that "
        elif words[1] == "can":
            words[1] = "cannot"
        elif words[1] == "must":
            words[1] = "does not have to"
        elif words[1] in MODALS or words[1] in ("is", "was", "did"):
            words[1] += " not"
        else:
            words[1] = f"does not {base_form(words[1])}"
    terms = iter(literal.terms)
    return prefix + " ".join([next(terms) if word == SLOT else word for word in words])


def worded_clause(clause: Clause, also: Sequence[Literal] = ()) -> str:
    """`if X is a whale then X is a mammal`. `also` holds further conclusions."""
    found = variables((*clause.body, clause.head, *also))
    names = {variable: "XYZW"[n] if n < 4 else f"X{n}" for n, variable in enumerate(found)}
    heads = " and ".join([worded(head.substitute(names)) for head in (clause.head, *also)])
    if clause.body:
        return f"if {' and '.join([worded(condition.substitute(names)) for condition in clause.body])} then {heads}"
    return f"for every {', '.join(names.values())}: {heads}" if names else heads
