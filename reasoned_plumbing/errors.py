"""The one exception for mistakes that a user can put right."""

from os import PathLike


class UserError(Exception):
    """Its message is one sentence with the place, the cause and the remedy. Commands print it and exit with 2."""

    @classmethod
    def at(cls, path: str | PathLike[str], line: int, message: str) -> "UserError":
        return cls(f"{path}, line {line}: {message}")
