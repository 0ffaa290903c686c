"""Speaks the Language Server Protocol, and hands all the work to the worker."""

import asyncio
import os
import sys
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from syncd.base.errors import SyncdError
from syncd.base.version import __version__
from syncd.lsp.feature import Feature, Request
from syncd.lsp.features import FEATURES
from syncd.lsp.worker import Worker
from syncd.lsp.workspaces import Workspaces


def serve() -> None:
    """Serve on stdin and stdout, until the editor says to exit or closes them."""
    protocol_output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever else is printed must not break the protocol.
    Server().protocol.start_io(sys.stdin.buffer, protocol_output)


class Server:
    def __init__(self) -> None:
        self.protocol = LanguageServer("syncd", __version__, types.TextDocumentSyncKind.Full)
        self._workspaces = Workspaces()
        self._worker = Worker(lambda: None)
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE):
            self.protocol.feature(method)(lambda params: self._edit(params))
        self.protocol.feature("syncd/settle")(lambda params: None)
        for feature in FEATURES:
            self._register(feature)

    def _edit(self, params: Any) -> None:
        self._workspaces.encoding = self.protocol.workspace.position_encoding or "utf-16"
        document = self.protocol.workspace.get_text_document(params.text_document.uri)
        uri, text, version = params.text_document.uri, document.source, document.version or 0

        def edit() -> None:
            found = self._workspaces.find_file(uri)
            if found:
                found[0].set_text(found[1], uri, text, version)

        self._worker.submit(edit)

    def _register(self, feature: Feature) -> None:
        async def answer(params: Any) -> Any:
            job = self._worker.submit(partial(self._answer, feature, params))
            try:
                return await asyncio.wrap_future(job)
            except SyncdError as error:
                message = str(error)
                raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed) from None

        self.protocol.feature(feature.method, feature.options)(answer)

    def _answer(self, feature: Feature, params: Any) -> Any:
        found = self._workspaces.find_file(params.text_document.uri)
        if found is None:
            return None
        workspace, file = found
        capabilities = self.protocol.client_capabilities
        return feature.answer(
            Request(workspace, file, workspace.read_text(file), capabilities), params
        )
