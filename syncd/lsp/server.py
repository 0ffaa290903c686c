"""Speaks the Language Server Protocol, and hands all the work to the worker."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from io import FileIO
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from syncd.base.errors import SyncdError
from syncd.base.location import Location
from syncd.base.version import __version__
from syncd.core.formats.text import MAX_FILE_BYTES
from syncd.lsp.disk import DiskState, DiskWatcher
from syncd.lsp.feature import Feature, Request
from syncd.lsp.features import FEATURES
from syncd.lsp.messages import MessageReader
from syncd.lsp.worker import Worker
from syncd.lsp.workspaces import Workspaces

_SETTLE = "syncd/settle"  # For tests. The reply comes once every diagnostic is sent.


def serve() -> None:
    """Serve on stdin and stdout, until the editor says to exit or closes them."""
    protocol_output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever else is printed must not break the protocol.
    # A message passes through several threads, and each must get its turn from a busy worker.
    sys.setswitchinterval(0.0005)
    server = Server()
    protocol_input = MessageReader(FileIO(0, closefd=False), server.warn)
    server.protocol.start_io(protocol_input, protocol_output)


class Server:
    def __init__(self) -> None:
        # pygls counts a form feed as a line end, so it would misplace a change to part of a text.
        self.protocol = LanguageServer("syncd", __version__, types.TextDocumentSyncKind.Full)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._workspaces = Workspaces(self._publish, self.warn)
        self._worker: Worker = Worker(lambda: self._workspaces.catch_up(self._worker.has_jobs))
        self._watcher = DiskWatcher(self._workspaces.list_disk_states, self._reload)
        handlers: dict[str, Callable[[Any], Any]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._start,
            types.TEXT_DOCUMENT_DID_OPEN: self._edit,
            types.TEXT_DOCUMENT_DID_CHANGE: self._edit,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
            types.TEXT_DOCUMENT_DID_SAVE: self._look_at_disk,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._look_at_disk,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._change_folders,
        }
        for method, handler in handlers.items():
            # pygls marks each handler with attributes, which a method cannot take.
            self.protocol.feature(method)(partial(handler))
        self._register(_SETTLE, lambda _: self._workspaces.settle())
        for feature in FEATURES:
            self._register(feature.method, partial(self._answer, feature), feature.options)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._loop = asyncio.get_running_loop()
        self._workspaces.encoding = self.protocol.workspace.position_encoding or "utf-16"

    def _start(self, params: types.InitializedParams) -> None:
        known = self.protocol.workspace
        for uri in filter(None, known.folders or [known.root_uri]):
            self._worker.submit(partial(self._workspaces.add_folder, uri))
        able = self.protocol.client_capabilities.workspace
        watching = able.did_change_watched_files if able else None
        if watching and watching.dynamic_registration:
            # A directive may link any file, and git says which of them matter.
            options = {"watchers": [{"globPattern": "**/*"}]}
            wish = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.protocol.client_register_capability(types.RegistrationParams([wish]))

    def _edit(self, params: Any) -> None:
        uri = params.text_document.uri
        text = self.protocol.workspace.get_text_document(uri).source
        version = params.text_document.version
        self._worker.submit(partial(self._workspaces.set_text, uri, text, version))

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._worker.submit(partial(self._workspaces.close_file, params.text_document.uri))
        self._watcher.look_soon()

    def _look_at_disk(self, params: object) -> None:
        self._watcher.look_soon()

    def _change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.added:
            self._worker.submit(partial(self._workspaces.add_folder, folder.uri))
        for folder in params.event.removed:
            self._worker.submit(partial(self._workspaces.remove_folder, folder.uri))

    def _reload(self, location: Location, state: DiskState) -> None:
        self._worker.submit(partial(self._workspaces.reload, location, state))

    def _register(self, method: str, work: Callable[[Any], Any], options: Any = None) -> None:
        async def answer(params: Any) -> Any:
            result = self._worker.submit(partial(work, params))
            try:
                while isinstance(result, Future):  # A slow answer may finish on another thread.
                    result = await asyncio.wrap_future(result)
            except SyncdError as error:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
            return result

        self.protocol.feature(method, options)(answer)

    def _answer(self, feature: Feature, params: Any) -> Any:
        found = self._workspaces.find_file(params.text_document.uri)
        if found is None:
            return None
        workspace, file = found
        text = workspace.read_text(file)
        if len(text.text) > MAX_FILE_BYTES:  # Each answer would scan it all, while others wait.
            return None
        request = Request(workspace, file, text, self.protocol.client_capabilities)
        return feature.answer(request, params)

    def _publish(self, diagnostics: types.PublishDiagnosticsParams) -> None:
        self._send(partial(self.protocol.text_document_publish_diagnostics, diagnostics))

    def warn(self, warning: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Warning, warning)
        self._send(partial(self.protocol.window_show_message, message))

    def _send(self, write: Callable[[], None]) -> None:
        """Write on the protocol's thread, so that no two messages mix."""
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(write)
