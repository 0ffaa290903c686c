"""What a rename returns. This is the JSON of `--json`, key for key."""

from typing import TypedDict


class RenamedFile(TypedDict):
    file: str  # its name afterwards
    former: str | None  # its name before, if that was another
    is_new: bool
    lines: list[int]  # those that changed, as they were numbered before


class Mention(TypedDict):
    file: str
    line: int


class Renamed(TypedDict):
    kind: str  # directive, helper, path, suite, step, contract or key
    old: str  # a step is PATH/STEP, and a contract CHAIN/CONTRACT
    new: str
    written: bool  # false in a dry run
    files: list[RenamedFile]
    steps: list[str]  # those whose ids followed, as they are called now
    mentions: list[Mention]  # prose, comments and commands that still have the old name
    notes: list[str]  # what keeps the old name outside the files
