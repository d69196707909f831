"""Proofs over facts and rules written in English.

>>> from pipeline.prover import prove
>>> [verdict] = prove("Every whale is a mammal. Moby is a whale.", ["Moby is a mammal."])
>>> verdict.answer, verdict.verified
(True, True)
"""

from pipeline.prover.proving import Verdict, check, check_file, prove, prove_file

__all__ = ["Verdict", "check", "check_file", "prove", "prove_file"]
