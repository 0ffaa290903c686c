"""How a file of this package answers one kind of request. `features.py` lists those that do."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types

from syncd.lsp.text import Text
from syncd.lsp.workspace import Workspace


class Request(NamedTuple):
    """The file that a request is about, and what the editor can do."""

    workspace: Workspace
    file: str  # From the top of the worktree.
    text: Text
    capabilities: types.ClientCapabilities


class Feature(NamedTuple):
    """`answer` takes the request and its parameters. An error of syncd's is shown to the user.

    It is not called for a file outside a repository that uses syncd. It may return a `Future`.
    """

    method: str
    answer: Callable[[Request, Any], Any]
    options: Any = None
