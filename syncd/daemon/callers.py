"""What the daemon knows of a thin client's environment."""

from collections.abc import Iterator, Mapping

from syncd.base.caller import Declined
from syncd.base.client.relay import VARIABLES


class SentEnvironment(Mapping[str, str]):
    """The variables that a thin client sends. Any other may be set there, so it is not guessed."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> str:
        if name not in VARIABLES:
            raise Declined(f"only the caller knows {name}")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
