"""Puts the validator's diagnostics in the protocol's terms, and sends those that are new."""

from collections.abc import Callable

from lsprotocol import types

from syncd.base.replies.core import Diagnostic
from syncd.core.proof.describe import describe_event, list_notes
from syncd.lsp.checker import Found
from syncd.lsp.steps import StepFinder
from syncd.lsp.text import Text
from syncd.lsp.workspace import Workspace

Send = Callable[[types.PublishDiagnosticsParams], None]

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
}


class Publisher:
    def __init__(self, workspace: Workspace, send: Send) -> None:
        self._workspace = workspace
        self._send = send
        self._found: Found = {}
        self._sent: dict[str, types.PublishDiagnosticsParams] = {}

    def publish(self, found: Found, is_whole: bool) -> None:
        if is_whole:
            found = {file: [] for file in self._sent} | found
        steps = StepFinder(self._workspace)
        for file, diagnostics in found.items():
            self._workspace.memo.stop_if_asked()
            if not self._is_as_sent(file, diagnostics):
                self._publish_file(file, diagnostics, steps)

    def _is_as_sent(self, file: str, diagnostics: list[Diagnostic]) -> bool:
        """Return whether the editor has these. A trace is built anew: its lines may have moved."""
        if diagnostics != self._found.get(file, []) or any(each["trace"] for each in diagnostics):
            return False
        sent = self._sent.get(file)
        return (sent.version if sent else None) == self._workspace.versions.get(file)

    def _publish_file(self, file: str, diagnostics: list[Diagnostic], steps: StepFinder) -> None:
        workspace = self._workspace
        converted = []
        if diagnostics:
            text = workspace.read_text(file)
            converted = [convert_diagnostic(workspace, each, text, steps) for each in diagnostics]
        uri = workspace.build_uri(file)
        message = types.PublishDiagnosticsParams(uri, converted, workspace.versions.get(file))
        if message != self._sent.get(file):
            self._send(message)
        self._found[file] = diagnostics
        self._sent[file] = message


def convert_diagnostic(
    workspace: Workspace, diagnostic: Diagnostic, text: Text, steps: StepFinder
) -> types.Diagnostic:
    """Convert a diagnostic. Not every editor shows related locations, so the message has all."""
    notes = [f"{label}: {note}" for label, note in list_notes(diagnostic)]
    place = text.find_range(diagnostic["line"], diagnostic["column"], diagnostic["end_column"])
    trace = []
    for number, event in enumerate(diagnostic["trace"] or (), 1):
        written = steps.find(diagnostic["file"], event["step"])
        file, where = (written.file, written.range) if written else (diagnostic["file"], place)
        move = describe_event(event)
        if event["event"] == "arrive":
            move = f"the walk arrives at {move}"
        location = types.Location(workspace.build_uri(file), where)
        trace.append(types.DiagnosticRelatedInformation(location, f"{number}. {move}"))
    return types.Diagnostic(
        range=place,
        message="\n".join([diagnostic["message"], *notes]),
        severity=_SEVERITIES[diagnostic["severity"]],
        code=diagnostic["code"],
        source="syncd",
        related_information=trace or None,
    )
