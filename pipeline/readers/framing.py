"""The tokens that a model expects around a prompt, and before its answer."""

from typing import Any, NamedTuple

from tokenizers import Tokenizer

CUE = "Answer:"
# Private-use characters, which mark where a chat template puts the prompt and the reply.
PROMPT_MARK, REPLY_MARK = "\ue000", "\ue001"


class Template(NamedTuple):
    before: list[int]
    after: list[int]
    opening: list[int]
    """What comes before an ending: at the end of a causal model's input, or at the start of a decoder's."""
    gap: str = ""
    """The space before an ending, which belongs to its first token."""

    @property
    def length(self) -> int:
        return len(self.before) + len(self.after) + len(self.opening)


class Framing:
    def __init__(self, wrapper: Any, decoder_start: int | None) -> None:
        """`wrapper` is a tokenizer of transformers. A causal model has no `decoder_start`."""
        self.tokenizer: Tokenizer = wrapper.backend_tokenizer
        self._is_causal = decoder_start is None
        sample = self.tokenizer.encode("word")
        inner = [position for position, special in enumerate(sample.special_tokens_mask) if not special]
        before, after = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        cue = self._following("word", f"\n{CUE}")
        if decoder_start is None:
            self.plain = Template(before, [], cue, " ")
        else:
            self.plain = Template(before, cue + after, [decoder_start, *before])
        self.instruction = self._chat(wrapper) if wrapper.chat_template and self._is_causal else self.plain
        # From here on the text is the user's, in which "</s>" must not end the prompt.
        self.tokenizer.encode_special_tokens = True

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, tokens: list[int]) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=False)

    def ending(self, template: Template, text: str) -> list[int]:
        """An answer's tokens. Those of an empty option are those of a dash."""
        tokens = self._following("\n", template.gap + text) if self._is_causal else self.encode(text)
        return tokens or self.encode("-")

    def _following(self, start: str, text: str) -> list[int]:
        """Some tokenizers add a space to whatever they are given, so `text` is encoded where it stands."""
        return self.encode(start + text)[len(self.encode(start)) :]

    def _chat(self, wrapper: Any) -> Template:
        """Written as a finished turn, so that even a template which always opens a thought goes to the answer."""
        turns = [{"role": "user", "content": PROMPT_MARK}, {"role": "assistant", "content": REPLY_MARK}]
        text = wrapper.apply_chat_template(turns, tokenize=False, enable_thinking=False)
        before, _, after = text.partition(REPLY_MARK)[0].partition(PROMPT_MARK)
        opening = after.rstrip(" ")
        return Template(self.encode(before), [], self.encode(opening), after.removeprefix(opening))
