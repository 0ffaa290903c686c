"""Holds an output against a user's JSON Schema, within a time limit."""

import json
import re
import sys
from typing import Any

from syncd.base.wording import clipped

SECONDS = 5

# These can take exponential or quadratic time, much of it inside `re`, where only the end of the process stops it.
_MAY_RUN_LONG = re.compile(
    r'"(?:pattern|patternProperties|\$ref|\$dynamicRef|uniqueItems|unevaluated\w+)":'
)
_OUT_OF_TIME = b"Timeout ("

Verdict = tuple[bool | None, str]  # None where the schema gives none, and why


def verdict(schema: Any, output: str) -> Verdict:
    if not _MAY_RUN_LONG.search(json.dumps(schema)):
        return _verdict(schema, output)
    import subprocess

    from syncd.storage.git.program import environment_without_git

    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=json.dumps([schema, output, SECONDS]).encode(),
        capture_output=True,
        env=environment_without_git(),
        check=False,
    )
    if _OUT_OF_TIME in done.stderr:
        return None, f"the schema ran for more than {SECONDS} s"
    if done.returncode:
        return None, f"the process that tests the schema ended with {done.returncode}"
    passed, evidence = json.loads(done.stdout)
    return passed, evidence


def _verdict(schema: Any, output: str) -> Verdict:
    import jsonschema
    import referencing

    # An empty registry keeps a $ref from being fetched.
    validator = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())
    try:
        fault = jsonschema.exceptions.best_match(validator.iter_errors(json.loads(output)))
    except (
        Exception
    ) as error:  # A $ref may lead to something that is no schema, which fails in any way.
        return None, f"the schema cannot be followed: {clipped(str(error), 200)}"
    if fault is None:
        return True, "the schema accepts it"
    # JSON can spell half a character, which no record can hold.
    return False, f"at {fault.json_path}: {clipped(fault.message, 200)}".encode(
        errors="replace"
    ).decode()


def _main() -> None:
    import faulthandler
    import importlib

    importlib.import_module("jsonschema")  # Loading it is not the schema's time.
    schema, output, seconds = json.load(sys.stdin)
    faulthandler.dump_traceback_later(seconds, exit=True)
    found = _verdict(schema, output)
    faulthandler.cancel_dump_traceback_later()
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
