"""The knowledge folder, and how it is built from documents, graphs and public sources."""
