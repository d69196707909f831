"""Matrix products in int8, for networks and for dense search. The integer sums are exact on every processor."""
