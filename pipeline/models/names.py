"""The models that users choose among. Importing this loads no library."""

DEFAULT_READER = "google/flan-t5-large"
LIGHT_READER = "google/flan-t5-base"
# Its makers list 29 languages for it, Chinese among them.
MULTILINGUAL_READER = "Qwen/Qwen2.5-1.5B-Instruct"
ENCODERS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# The shipped fusion weights and the published figures hold for these commits, whatever their owners upload later.
REVISIONS = {
    DEFAULT_READER: "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    LIGHT_READER: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    ENCODERS["en"]: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ENCODERS["zh"]: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
PRECISIONS = ("auto", "int8", "bf16", "fp32")
