"""Diagnostics for the forges: GitHub's workflow commands, GitLab's Code Quality report, and SARIF."""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from syncd.base.canonical import canonical, digest
from syncd.base.replies.core import Diagnostic
from syncd.base.version import __version__
from syncd.core.proof.describe import notes


def github(diagnostics: list[Diagnostic]) -> Iterator[str]:
    """One line each. A line break in a user's text would otherwise start a workflow command of its own."""
    for found in diagnostics:
        properties = {
            "file": found["file"],
            "line": found["line"],
            "endLine": found["line"],
            "col": found["column"],
            "endColumn": found["end_column"] - 1,
            "title": f"syncd {found['code']}",
        }
        listed = ",".join(
            f"{name}={_escaped(str(value), ':,')}" for name, value in properties.items()
        )
        yield f"::{found['severity']} {listed}::{_escaped(_whole_message(found))}"


def gitlab(diagnostics: list[Diagnostic]) -> list[dict[str, Any]]:
    return [
        {
            "check_name": found["code"],
            "description": _whole_message(found).replace("\n", "; "),
            "fingerprint": fingerprint,
            "severity": "major" if found["severity"] == "error" else "minor",
            "location": {"path": found["file"], "lines": {"begin": found["line"]}},
        }
        for found, fingerprint in _fingerprinted(diagnostics)
    ]


def sarif(diagnostics: list[Diagnostic]) -> dict[str, Any]:
    codes = sorted({found["code"] for found in diagnostics})
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("-", " ").capitalize()}}
        for code in codes
    ]
    results = [
        {
            "ruleId": found["code"],
            "ruleIndex": codes.index(found["code"]),
            "level": found["severity"],
            "message": {"text": _sarif_text(_whole_message(found))},
            "locations": [{"physicalLocation": _sarif_location(found)}],
            "partialFingerprints": {"syncd/v1": fingerprint},
        }
        for found, fingerprint in _fingerprinted(diagnostics)
    ]
    tool = {"driver": {"name": "syncd", "version": __version__, "rules": rules}}
    return {
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": tool, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _whole_message(found: Diagnostic) -> str:
    return "\n".join([found["message"], *(f"{name}: {text}" for name, text in notes(found))])


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(sign):02X}" if sign in "%\r\n" + also else sign for sign in text)


def _fingerprinted(diagnostics: list[Diagnostic]) -> Iterator[tuple[Diagnostic, str]]:
    """Lines are left out, so that a finding that only moved is not reported as one fixed and one new."""
    seen = Counter[tuple[str, ...]]()
    for found in diagnostics:
        identity = (found["file"], found["code"], found["message"])
        seen[identity] += 1
        yield found, digest(canonical([*identity, seen[identity]]))


def _sarif_text(text: str) -> str:
    """SARIF reads {0} as a placeholder, and [a](b) as a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return text.replace("{", "{{").replace("}", "}}")


def _sarif_location(found: Diagnostic) -> dict[str, Any]:
    line = found["line"]
    return {
        "artifactLocation": {"uri": quote(found["file"]), "uriBaseId": "%SRCROOT%"},
        "region": {
            "startLine": line,
            "startColumn": found["column"],
            "endLine": line,
            "endColumn": found["end_column"],
        },
    }
