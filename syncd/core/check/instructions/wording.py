"""What the warnings about instruction files have in common."""

from collections.abc import Sequence

from syncd.base.codes import Code
from syncd.core.definitions.instructions.kinds import CLIENT_TITLES
from syncd.core.formats.problems import Place, Problem


def make_warning(code: Code, message: str, hint: str, place: Place) -> Problem:
    return Problem(code, message, hint, place=place, severity="warning")


def name_clients(clients: Sequence[str]) -> str:
    *others, last = [CLIENT_TITLES[client] for client in clients]
    return f"{', '.join(others)} and {last}" if others else last
