"""Text: corpus readers, the sentence store, the Lucene index and the dense index."""
