"""What `check` does, once its arguments are parsed."""

import json
from collections.abc import Iterable
from functools import partial

from syncd.base.replies.core import Findings
from syncd.cli.console import Console
from syncd.cli.output.diagnostics import render_findings, summarise_findings
from syncd.operations import registry


def run_check(
    console: Console, *, staged: bool = False, rev: str | None = None, output_format: str = "text"
) -> None:
    findings = console.call(registry.check, staged=staged, rev=rev)
    emit_findings(console, findings, output_format)
    console.fail_if(findings["errors"])


def emit_findings(console: Console, findings: Findings, output_format: str) -> None:
    console.emit(findings, partial(_render_as, output_format))
    console.remark(summarise_findings(findings))


def _render_as(output_format: str, findings: Findings) -> Iterable[str]:
    if output_format == "text":
        return render_findings(findings)
    from syncd.core.render import annotations

    if output_format == "github":
        return annotations.render_github(findings["diagnostics"])
    convert = annotations.render_sarif if output_format == "sarif" else annotations.render_gitlab
    return [json.dumps(convert(findings["diagnostics"]), indent=2)]
