// A term this short is a word of its own, such as pH or DNA. A longer one may be the start of a word.
const LONGEST_WHOLE_WORD = 3;
const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}";
const LETTER = `[[\\p{L}\\p{N}]--[${UNSPACED}]]`;

// Text as people type it: no accents, no capitals, straight quotes and plain hyphens.
function folded(text) {
  return text.replace(/[‘’ʼ´`]/g, "'").replace(/[“”]/g, '"').replace(/[\p{Pd}−]/gu, "-")
    .normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase();
}

// A test of whether folded text has every term of the search.
function searchFor(search) {
  const startsWord = new RegExp(`^${LETTER}`, "v");
  const endsWord = new RegExp(`${LETTER}$`, "v");
  const patterns = folded(search).split(/\s+/).filter(Boolean).map((term) => {
    const start = startsWord.test(term) ? `(?<!${LETTER})` : "";
    const plural = term.length === LONGEST_WHOLE_WORD ? "s?" : "";
    const end = term.length <= LONGEST_WHOLE_WORD && endsWord.test(term) ? `${plural}(?!${LETTER})` : "";
    return new RegExp(start + term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") + end, "v");
  });
  return (text) => patterns.every((pattern) => pattern.test(text));
}

