"""Plumbing that every other package shares: errors, files, messages and the frame of a command."""
