"""Diagnostics for the forges: GitHub's workflow commands, GitLab's Code Quality, and SARIF."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from syncd.base.canonical import canonical, digest
from syncd.base.replies.core import Diagnostic
from syncd.base.version import __version__
from syncd.core.proof.describe import list_notes

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# Unescaped, a line break in a user's text would start a workflow command of its own.
_GITHUB_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = _GITHUB_MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render_github(diagnostics: list[Diagnostic]) -> Iterator[str]:
    """Yield one workflow command for each diagnostic."""
    for diagnostic in diagnostics:
        properties = {
            "file": diagnostic["file"],
            "line": diagnostic["line"],
            "endLine": diagnostic["line"],
            "col": diagnostic["column"],
            "endColumn": diagnostic["end_column"] - 1,
            "title": f"syncd {diagnostic['code']}",
        }
        pairs = [
            f"{name}={str(value).translate(_GITHUB_PROPERTY_ESCAPES)}"
            for name, value in properties.items()
        ]
        message = _full_message(diagnostic).translate(_GITHUB_MESSAGE_ESCAPES)
        yield f"::{diagnostic['severity']} {','.join(pairs)}::{message}"


def render_gitlab(diagnostics: list[Diagnostic]) -> list[dict[str, Any]]:
    return [
        {
            "check_name": diagnostic["code"],
            "description": _full_message(diagnostic).replace("\n", "; "),
            "fingerprint": fingerprint,
            "severity": "major" if diagnostic["severity"] == "error" else "minor",
            "location": {"path": diagnostic["file"], "lines": {"begin": diagnostic["line"]}},
        }
        for diagnostic, fingerprint in _add_fingerprints(diagnostics)
    ]


def render_sarif(diagnostics: list[Diagnostic]) -> dict[str, Any]:
    codes = sorted({diagnostic["code"] for diagnostic in diagnostics})
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("-", " ").capitalize()}}
        for code in codes
    ]
    results = [
        {
            "ruleId": diagnostic["code"],
            "ruleIndex": codes.index(diagnostic["code"]),
            "level": diagnostic["severity"],
            "message": {"text": _escape_sarif(_full_message(diagnostic))},
            "locations": [{"physicalLocation": _sarif_location(diagnostic)}],
            "partialFingerprints": {"syncd/v1": fingerprint},
        }
        for diagnostic, fingerprint in _add_fingerprints(diagnostics)
    ]
    tool = {"driver": {"name": "syncd", "version": __version__, "rules": rules}}
    return {
        "$schema": _SARIF_SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": tool, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _full_message(diagnostic: Diagnostic) -> str:
    notes = [f"{label}: {text}" for label, text in list_notes(diagnostic)]
    return "\n".join([diagnostic["message"], *notes])


def _add_fingerprints(diagnostics: list[Diagnostic]) -> Iterator[tuple[Diagnostic, str]]:
    """Pair each diagnostic with a unique hash.

    The line is left out, so that a finding that only moved is not one fixed and one new.
    """
    seen = Counter[tuple[str, ...]]()
    for diagnostic in diagnostics:
        identity = (diagnostic["file"], diagnostic["code"], diagnostic["message"])
        seen[identity] += 1
        yield diagnostic, digest(canonical([*identity, seen[identity]]))


def _escape_sarif(text: str) -> str:
    """Escape what SARIF would read as a placeholder, {0}, or as a link, [a](b)."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return text.replace("{", "{{").replace("}", "}}")


def _sarif_location(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "artifactLocation": {"uri": quote(diagnostic["file"]), "uriBaseId": "%SRCROOT%"},
        "region": {
            "startLine": diagnostic["line"],
            "startColumn": diagnostic["column"],
            "endLine": diagnostic["line"],
            "endColumn": diagnostic["end_column"],
        },
    }
