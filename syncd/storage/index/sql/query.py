"""Runs a user's SQL in a process of its own, since one SQLite call can outlast any handler."""

import json
import sqlite3
import subprocess
import sys
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.storage.git.program import environment_without_git


class Page(NamedTuple):
    rows: list[dict[str, Any]]
    has_more: bool


def run_query(request: dict[str, Any], seconds: float) -> Page:
    """Run the query in `request`, whose keys are those of `Request` in sandbox.py."""
    reply = _ask_sandbox(request, seconds)
    if "damage" in reply:
        damage = sqlite3.DatabaseError(reply["damage"])
        damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise damage
    if "error" in reply:
        if reply["error"]["code"] == Code.SQL_ERROR:
            raise UsageError(**reply["error"])
        raise Refusal(**reply["error"])
    return Page(reply["rows"], reply["more"])


def _ask_sandbox(request: dict[str, Any], seconds: float) -> Any:
    # -P keeps the user's repository, which may hold a json.py, off the import path.
    command = [sys.executable, "-P", "-m", "syncd.storage.index.sql.sandbox"]
    try:
        result = subprocess.run(
            command,
            input=json.dumps(request | {"seconds": seconds}).encode(),
            capture_output=True,
            timeout=seconds,
            env=environment_without_git(),
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            Code.SQL_TIMEOUT,
            f"the query ran for more than {seconds:g} s",
            "narrow it with WHERE or LIMIT, and check that each join has a condition",
        ) from None
    if result.returncode:
        last_line = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Fault(
            Code.SQL_FAILED,
            f"the query's process ended early: {last_line or result.returncode}",
            "try a smaller query",
        )
    return json.loads(result.stdout)
