"""What every layer shares: the question, the record's types, the contracts of solvers and readers, and the cluster."""
