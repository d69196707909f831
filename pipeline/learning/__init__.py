"""Fits fusion and the graph's solvers to labelled questions, and filters questions."""
