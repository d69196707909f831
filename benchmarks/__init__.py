"""Measurements against peers, and the fit of the default fusion. Run each with `python -m benchmarks.NAME`."""
