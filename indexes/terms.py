"""Spells out for Lucene the terms that its analyzer would drop or merge: vitamin A, C#, Na+, NO."""

import re
import unicodedata

RAISED = re.compile("[⁰¹²³⁴-⁻]+")
SIGNED = re.compile(r"(?<![A-Za-z0-9])([A-Za-z]{1,2}\d?)\^?(#|\+\+|\+|(?<=[ABO])[-−](?![\w-]))(?![A-Za-z+#])")
SIGNS = {"#": "sharp", "++": "plusplus", "+": "plus", "-": "minus", "−": "minus"}
# The letter A, which is the article only where it opens a sentence and a word follows; and stop words in capitals.
STOP_WORD_AS_NAME = re.compile(
    r"\b(?:(?<=[\w,] )A|A(?! ?\w)|(?<=[Vv]itamin )a|(?<=[Hh]epatitis )a|NO|IT|OR|AND|IF|IN|AS|AT|ON|BE)\b"
)


def spelled_out(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", RAISED.sub(r"^\g<0>", text))
    signed = [f"{name}0{SIGNS[sign]}0" for name, sign in SIGNED.findall(text)]
    return " ".join([text, *signed, *(f"0{word}0" for word in STOP_WORD_AS_NAME.findall(text))])
