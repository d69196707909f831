"""Triples from sentences and glosses: tag the words, group them into phrases, read the clauses."""
