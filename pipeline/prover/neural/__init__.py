"""PRover (Saha et al. 2020): a network that answers a statement and predicts its proof graph."""
