"""The Pipeline: rounds of solvers, making records, and resuming."""
