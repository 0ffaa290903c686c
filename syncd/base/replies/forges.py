"""What a forge says of a merge request."""

from typing import Literal, TypedDict

ForgeName = Literal["github", "gitlab", "gitea"]


class Posted(TypedDict):
    forge: ForgeName
    request: int
    url: str
    action: Literal["created", "updated", "unchanged"]


class Opened(TypedDict):
    """What was done on the forge.

    With the action `link`, there was no token: nothing is open yet, and `url` is where a person can
    open it.
    """

    forge: ForgeName
    request: int | None
    url: str
    action: Literal["created", "found", "link"]


class RequestState(TypedDict):
    forge: ForgeName
    request: int | None
    url: str | None
    state: Literal["none", "open", "merged", "closed"]
