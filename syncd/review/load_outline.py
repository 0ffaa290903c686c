"""Words the change in what each client loads, for a review's text and its Markdown."""

from typing import NamedTuple

from syncd.base.replies.instructions import LoadChange
from syncd.base.wording import some
from syncd.core.definitions.instructions.kinds import CLIENT_TITLES

TITLE = "Characters loaded in every conversation"


class LoadRow(NamedTuple):
    client: str
    base: str
    head: str
    change: str
    files: str


def build_load_row(load: LoadChange) -> LoadRow:
    files = [f"{file['file']} {file['after'] - file['before']:+,}" for file in load["files"]]
    return LoadRow(
        client=CLIENT_TITLES[load["client"]],
        base=f"{load['before']:,}",
        head=f"{load['after']:,}",
        change=f"{load['after'] - load['before']:+,}",
        files=some(files, 2),
    )
