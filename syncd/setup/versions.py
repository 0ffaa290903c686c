"""The oldest git and SQLite that syncd works with."""

import re
from typing import NamedTuple

from syncd.base.location import Location
from syncd.base.replies.core import Checkup
from syncd.setup import checkups
from syncd.storage.git import program
from syncd.storage.index import version

OLDEST_GIT = "2.29"  # It brought `fetch --no-write-fetch-head`.
OLDEST_SQLITE = "3.37"  # It brought `pragma_table_list`.


class Installed(NamedTuple):
    """A program or library that syncd needs, and that pip does not install."""

    name: str
    version: str
    oldest: str
    remedy: str

    @property
    def is_too_old(self) -> bool:
        numbers = parse_version(self.version)
        return bool(numbers) and numbers < parse_version(self.oldest)

    def describe_need(self) -> str:
        return f"syncd needs {self.name} {self.oldest} or later, and this is {self.version}"


def find_git(location: Location) -> Installed:
    installed = (program.answer(location, "version") or "").removeprefix("git version ")
    return Installed("git", installed, OLDEST_GIT, "put a newer git first on PATH")


def find_sqlite() -> Installed:
    remedy = "install syncd with a Python that has a newer one, such as conda-forge's or uv's"
    return Installed("SQLite", version.SQLITE_VERSION, OLDEST_SQLITE, remedy)


def check_version(installed: Installed) -> Checkup:
    name = installed.name.lower()
    if installed.is_too_old:
        return checkups.problem(name, installed.describe_need(), installed.remedy)
    return checkups.ok(name, installed.version)


def parse_version(text: str) -> tuple[int, ...]:
    """Return the numbers in a text, to compare with another's."""
    return tuple(int(number) for number in re.findall(r"\d{1,9}", text))
