"""Runs a user's SQL in a process of its own, since one SQLite call can outlast any handler."""

import json
import sqlite3
import subprocess
import sys
from typing import Any

from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal, UsageError
from syncd.storage.git.program import environment_without_git


def run_query(request: dict[str, Any], seconds: float) -> tuple[list[dict[str, Any]], bool]:
    """The rows, and whether more were left. See sandbox.py for the request."""
    # -P keeps the user's repository, which may hold a json.py, off the import path.
    command = [sys.executable, "-P", "-m", "syncd.storage.index.sql.sandbox"]
    content = json.dumps(request | {"seconds": seconds}).encode()
    try:
        done = subprocess.run(
            command,
            input=content,
            capture_output=True,
            timeout=seconds,
            env=environment_without_git(),
        )
    except subprocess.TimeoutExpired:
        hint = "narrow it with WHERE or LIMIT, and check that each join has a condition"
        raise Refusal(
            Code.SQL_TIMEOUT, f"the query ran for more than {seconds:g} s", hint
        ) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Fault(
            Code.SQL_FAILED,
            f"the query's process ended early: {said or done.returncode}",
            "try a smaller query",
        )
    reply = json.loads(done.stdout)
    if "damage" in reply:
        damage = sqlite3.DatabaseError(reply["damage"])
        damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise damage
    if "error" in reply:
        raise (UsageError if reply["error"]["code"] == "sql-error" else Refusal)(**reply["error"])
    return reply["rows"], reply["more"]
