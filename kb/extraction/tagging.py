"""Coarse parts of speech, one letter a word, so that phrases can be found by regular expressions.

N noun          J adjective    V verb           G -ing form      D past form    B be        H have
X auxiliary     R adverb       ! negation       P preposition    T to           C and, or   W that, which
S because, if   O pronoun      A determiner     # number         ' possessive   , comma     ( bracket   . stop
"""

import re
import unicodedata
from functools import lru_cache

from kb.words import CACHED_WORDS, WORD, Chinese, Tokenizer, lemmas

TOKEN = re.compile(rf"(?<=\w)'s\b|n't\b|\w+(?=n't\b)|{WORD.pattern}|[,;:.?!()]")
CLOSED_CLASSES = {
    "B": "am is are was were be been being",
    "H": "has have had having",
    "X": "can could may might must shall should will would do does did ca wo",
    "!": "not n't never no neither rarely seldom hardly",
    "T": "to",
    "C": "and or nor",
    "W": "that which who whose whom where",
    "S": "because when if while although though whereas unless since but so until whenever how why what whether",
    "O": "it they he she we you i them him us me there itself themselves something anything everything ones "
    "nobody nothing none",
    "#": "one",
    "A": "a an the this these those its their his her our your my some any each every all both many much more most "
    "other another several few such either various certain same own",
    "P": "of in on at by for from with without into onto through during between among over under above below about "
    "across against along around as than like near within toward towards after before behind inside outside upon via "
    "including unlike except per throughout beneath beyond",
    "R": "also often usually only very then just even still however up down out off away together well too",
    "'": "'s",
    ",": ",",
    "(": "(",
    ".": "; : . ? ! )",
}
CLOSED = {word: tag for tag, words in CLOSED_CLASSES.items() for word in words.split()}
# Other ways to say "not", "without" and "like", which the grammar then need not know.
REWORDINGS = {"’": "'", "cannot": "can not", "such as ": "like ", "never ": "do not ", "no longer ": "not "}
REWORDINGS |= {"not only ": "", "not just ": "", "instead of ": "without ", "rather than ": "without "}
# Only a "never" that opens a command is reworded, so that the word after it is read as a verb.
REWORDED = re.compile(r"’|cannot|such as |no longer |not only |not just |instead of |rather than |(?<![^,;:] )\bnever ")
PENN = {"NN": "N", "JJ": "J", "RB": "R", "CD": "#", "FW": "N", "SY": "N"}

# Lower-case letters mark words that may be noun or verb: n and s (plural) are mostly nouns, v and z (-s) mostly verbs.
# The first rule that matches a word settles it.
CONTEXT_RULES = [
    (re.compile(pattern), tag)
    for pattern, tag in [
        (r"(?<=[AJP'#])[nsvz]", "N"),
        (r"(?<=[XO])[nsvz]|(?<=[XO][R!])[nsvz]|(?<=T)v|(?<=T)n(?=[AJO])|(?<=W)[vzs]|(?<=W)n(?=[AJP])", "V"),
        (r"^[nsvz]|[nsvz](?=[BXH])|(?<=[BH])[nsvz]", "N"),
        (r"[nsvz](?=[AO])|(?<=[NnsR])[vz]|(?<=[C,])[vz](?=[NJns])", "V"),
    ]
]
# A clause needs a verb: where none was found, it is the first doubtful word after a noun.
VERBLESS = re.compile(r"(^|[.S])([^VBHXD.S]*?[Nns]R?)[ns](?=[^VBHX.S]*(?:[.S]|$))")
# A participle before a noun, where no verb can stand, describes that noun: "the boiling point".
PARTICIPLE_AS_ADJECTIVE = re.compile(r"(?:^|(?<=[AJ'V]))[GD](?=[NJ])|(?<=[PT])D(?=[NJ])")
# So is a gerund a noun there, and an adjective that describes nothing: "boiling is", "a liquid".
USED_AS_NOUN = re.compile(r"(?:^|(?<=[AJ']))G|(?<=[NP])G(?=[BXV.,C]|$)|(?:(?<=A)|(?<=AJ))J(?![NJ#]|[,C]J)")
DOUBTFUL_AS_NOUN = str.maketrans("nsvz", "NNNN")

CHINESE_WORDS = {"是": "B", "为": "B", "属于": "B", "有": "H", "具有": "H", "的": "'", "、": "C", ",": ","}
CHINESE_WORDS |= dict.fromkeys(("不", "没有", "没", "未", "不能", "不会", "无法"), "!")
CHINESE_WORDS |= dict.fromkeys(("能", "可", "可以", "会", "能够", "要"), "X")
CHINESE_WORDS |= dict.fromkeys(("和", "与", "及", "或", "以及"), "C")
CHINESE_WORDS |= dict.fromkeys(("产生", "形成", "组成", "含有", "包括", "导致", "利用", "吸收"), "V")
CHINESE_CLASSES = dict.fromkeys("nljist", "N") | {"v": "V", "a": "J", "b": "J", "p": "P", "c": "S", "x": "."}


def tagged(sentence: str, tokenizer: Tokenizer) -> tuple[list[str], str]:
    """The sentence's words in lower case, and a string with one tag for each."""
    if isinstance(tokenizer, Chinese):
        return _tagged_chinese(tokenizer.simplified(sentence))
    text = unicodedata.normalize("NFKC", sentence).lower()
    words = TOKEN.findall(REWORDED.sub(lambda found: REWORDINGS[found[0]], text))
    tags = "".join(map(tag_alone, words))
    for pattern, tag in CONTEXT_RULES:
        tags = pattern.sub(tag, tags)
    tags = VERBLESS.sub(r"\1\2V", tags).translate(DOUBTFUL_AS_NOUN)
    return words, USED_AS_NOUN.sub("N", PARTICIPLE_AS_ADJECTIVE.sub("J", tags))


@lru_cache(CACHED_WORDS)
def tag_alone(word: str) -> str:
    from textblob.en import lexicon

    if word in CLOSED:
        return CLOSED[word]
    if word[0].isdigit():
        return "#"
    usual = lexicon.get(word) or ""
    parts = lemmas(word)
    if "VERB" not in parts or usual[:2] in ("JJ", "RB"):
        guess = "J" if "ADJ" in parts and "NOUN" not in parts else "R" if word.endswith("ly") else "N"
        return PENN.get(usual[:2], guess)
    inflected = word not in parts["VERB"]
    if inflected and word.endswith("ing"):
        return "N" if usual == "NN" else "G"
    if inflected and not word.endswith("s"):
        return "N" if usual == "NN" else "D"
    if "NOUN" not in parts:
        return "V"
    return ("vz" if usual.startswith("VB") else "ns")[inflected]


def _tagged_chinese(sentence: str) -> tuple[list[str], str]:
    import rjieba

    words, tags = [], []
    for word, part in rjieba.tag(sentence):
        if word.strip():
            words += ["不", "是"] if word == "不是" else [word]
            usual = "N" if part in ("vn", "an", "eng") else CHINESE_CLASSES.get(part[0], "R")
            tags.append("!B" if word == "不是" else CHINESE_WORDS.get(word, usual))
    return words, "".join(tags)
