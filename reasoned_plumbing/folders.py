"""Where the product keeps things for its user."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

NAME = "reasoned-answers"
HOME_VARIABLE = "REASONED_ANSWERS_HOME"


def data_folder() -> Path:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / "data" if home else user_data_path(NAME)


def cache_folder() -> Path:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / "cache" if home else user_cache_path(NAME)
