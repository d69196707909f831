"""The trained model that reads free paraphrase, where the grammar cannot."""
