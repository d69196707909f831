"""A Hugging Face model that runs on this machine. It is loaded when it first reads, and once in each process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.models import hub
from pipeline.models.names import REVISIONS
from pipeline.readers.transcript import Transcript
from reasoned_plumbing.devices import choose_device, device_for_model
from reasoned_plumbing.errors import UserError

if TYPE_CHECKING:
    from tokenizers import Tokenizer

    from pipeline.readers.flan import FlanReader, Network
    from pipeline.readers.likelihood import LikelihoodModel, LikelihoodReader

FLAN_VOCABULARY = 32128
# Attention's cost grows with the square of the length.
LONGEST_WINDOW = 4096


@dataclass(frozen=True)
class LocalReader:
    model: str
    name: str
    device: str
    precision: str
    save: Transcript

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalReader, (self.model, self.name, self.device, self.precision, self.save)

    @property
    def settings(self) -> dict[str, str]:
        return {"revision": hub.revision(self.model), "precision": self._chosen_precision}

    @cached_property
    def window(self) -> int:
        if _is_flan(self._config):
            from pipeline.readers.flan import WINDOW

            return WINDOW
        text = self._config.get("text_config", self._config)
        return min(text.get("max_position_embeddings") or text.get("n_positions") or LONGEST_WINDOW, LONGEST_WINDOW)

    def warm_up(self) -> None:
        _ = self._loaded

    def score(self, tasks: Sequence[ReadingTask]) -> Sequence[Sequence[float] | None]:
        from pipeline.readers.scripts import check_script

        if not tasks:
            return []
        reader, tokenizer = self._loaded
        check_script(self.name, tokenizer, tasks)
        return reader.score(tasks)

    def judge(self, claims: Sequence[Claim]) -> Sequence[Judgement | None]:
        return self._loaded[0].judge(claims) if claims else []

    @cached_property
    def _config(self) -> dict[str, Any]:
        return hub.read_config(hub.locate(self.model, weights=False))

    @cached_property
    def _device(self) -> str:
        return device_for_model(self.device, lambda: hub.safetensors_files(hub.locate(self.model)))

    @cached_property
    def _chosen_precision(self) -> str:
        from pipeline.models import stock
        from pipeline.models.int8 import conversion, t5

        if self.precision in stock.DTYPES:
            return self.precision
        device = choose_device(self._device)
        suits_int8 = _is_flan(self._config) and t5.supports(self._config) and conversion.runs_int8(device)
        # Only the files tell in which format the weights are, but that of a pinned model is known.
        if suits_int8 and (self.model in REVISIONS or conversion.can_convert(hub.locate(self.model), device)):
            return "int8"
        if self.precision == "int8":
            raise UserError(
                "int8 takes FLAN-T5 in safetensors files, on an x86 processor with AVX2; use --precision auto."
            )
        return next(name for name, dtype in stock.DTYPES.items() if dtype == stock.choose_dtype(device))

    @cached_property
    def _loaded(self) -> "tuple[FlanReader | LikelihoodReader, Tokenizer]":
        folder = hub.locate(self.model)
        which = folder, hub.revision(self.model), choose_device(self._device).type, self._chosen_precision
        if _is_flan(self._config):
            from pipeline.readers.flan import FlanReader

            network, tokenizer = load_flan(*which)
            return FlanReader(network, tokenizer, self._config, self.save if self.save.path else None), tokenizer
        from pipeline.readers.likelihood import LikelihoodReader

        model = load_other(*which)
        return LikelihoodReader(model, self.window, self.save), model.framing.tokenizer


def _is_flan(config: dict[str, Any]) -> bool:
    """FLAN-T5, or a model that was tuned from it."""
    shape = config.get("model_type"), config.get("feed_forward_proj"), config.get("vocab_size")
    return shape == ("t5", "gated-gelu", FLAN_VOCABULARY)


# The revision is part of the key, since a folder's weights may be saved anew while the process runs.
@cache
def load_flan(folder: Path, revision: str, device: str, precision: str) -> "tuple[Network, Tokenizer]":
    from pipeline.models import stock
    from pipeline.models.continuations import EncoderDecoderNetwork
    from pipeline.models.int8.t5 import Int8T5

    if precision == "int8":
        return Int8T5(folder, hub.read_config(folder)), hub.read_tokenizer(folder)
    network = EncoderDecoderNetwork(folder, choose_device(device), stock.DTYPES[precision])
    return network, stock.load_tokenizer(folder).backend_tokenizer


@cache
def load_other(folder: Path, revision: str, device: str, precision: str) -> "LikelihoodModel":
    from pipeline.models import stock
    from pipeline.readers.likelihood import LikelihoodModel

    has_encoder = bool(hub.read_config(folder).get("is_encoder_decoder"))
    return LikelihoodModel(folder, has_encoder, choose_device(device), stock.DTYPES[precision])
