"""Inference over the graph by virtual hypotheses: what is gathered for a question, the networks, and their training."""
