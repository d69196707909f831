"""The models that users choose among. Importing this loads no library."""

DEFAULT_READER = "google/flan-t5-large"
LIGHT_READER = "google/flan-t5-base"
ENCODERS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
