"""Turns the solvers' scores into one probability per option. It needs only scores, so it also runs on saved ones."""
