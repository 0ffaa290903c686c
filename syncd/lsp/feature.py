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

    @property
    def edit_capabilities(self) -> types.WorkspaceEditClientCapabilities:
        workspace = self.capabilities.workspace
        if workspace and workspace.workspace_edit:
            return workspace.workspace_edit
        return types.WorkspaceEditClientCapabilities()

    def supports(self, operation: types.ResourceOperationKind) -> bool:
        """Return whether the editor can create, rename or delete a file when it is asked to."""
        return operation in (self.edit_capabilities.resource_operations or ())


class Feature(NamedTuple):
    """One kind of request. `answer` takes it and its parameters, and may return a `Future`.

    It is not called for a file outside a repository that uses syncd. An error of syncd's is shown
    to the user.
    """

    method: str
    answer: Callable[[Request, Any], Any]
    options: Any = None
