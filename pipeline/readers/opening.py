"""From a model's name to a reader. Importing this loads no heavy library."""

from pathlib import Path

from pipeline.models import hub
from pipeline.models.names import PRECISIONS
from pipeline.readers.local import LocalReader
from pipeline.readers.served import ServedReader
from pipeline.readers.transcript import Transcript
from reasoned_plumbing.errors import UserError


def open_reader(
    model: str, *, url: str | None = None, device: str = "auto", precision: str = "auto", prompts: Path | None = None
) -> LocalReader | ServedReader:
    """A Hugging Face model by name or folder, or the model of that name at an OpenAI-compatible `url`.

    Nothing is loaded or sent until it reads. Its prompts are appended to the file `prompts`.
    """
    if precision not in PRECISIONS:
        raise UserError(f"there is no precision {precision!r}; choose from {', '.join(PRECISIONS)}.")
    # Whole paths hold in another process's working folder too.
    prompts = None if prompts is None else Path(prompts).resolve()
    if url is not None:
        return ServedReader(model, url, Transcript(prompts, model))
    name = hub.identity(model)
    place = str(Path(model).resolve()) if Path(model).is_dir() else model
    return LocalReader(place, name, device, precision, Transcript(prompts, name))
