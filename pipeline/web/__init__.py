"""The HTTP server, and its page for reviewing a question bank."""
