"""Proofs over facts and rules written in English.

>>> from pipeline.prover import prove
>>> [verdict] = prove("Every whale is a mammal. Moby is a whale.", ["Moby is a mammal."])
>>> verdict.answer, verdict.verified
(True, True)
"""

from pipeline.prover.methods import prove, prove_file
from pipeline.prover.proving import check, check_file
from pipeline.prover.verdicts import Verdict

__all__ = ["Verdict", "check", "check_file", "prove", "prove_file"]
