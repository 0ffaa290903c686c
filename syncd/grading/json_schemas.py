"""Validates an output against a user's JSON Schema, within a time limit."""

import json
import re
import sys
from typing import Any, NamedTuple

from syncd.base.wording import clipped

SECONDS = 5

# These keywords can take exponential or quadratic time, much of it inside `re`, where only the end
# of the process stops it.
_SLOW_KEYWORDS = re.compile(
    r'"(?:pattern|patternProperties|\$ref|\$dynamicRef|uniqueItems|unevaluated\w+)":'
)
_FAULTHANDLER_TIMEOUT = b"Timeout ("


class Validation(NamedTuple):
    passed: bool | None  # None where the schema gives no verdict.
    evidence: str


def validate_output(schema: Any, output: str) -> Validation:
    if _SLOW_KEYWORDS.search(json.dumps(schema)):
        return _validate_in_child_process(schema, output)
    return _validate(schema, output)


def _validate_in_child_process(schema: Any, output: str) -> Validation:
    import subprocess

    from syncd.storage.git.program import environment_without_git

    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=json.dumps([schema, output, SECONDS]).encode(),
        capture_output=True,
        env=environment_without_git(),
        check=False,
    )
    if _FAULTHANDLER_TIMEOUT in child.stderr:
        return Validation(None, f"the schema ran for more than {SECONDS} s")
    if child.returncode:
        return Validation(None, f"the process that tests the schema ended with {child.returncode}")
    return Validation(*json.loads(child.stdout))


def _validate(schema: Any, output: str) -> Validation:
    import jsonschema
    import referencing

    # An empty registry keeps a $ref from being fetched.
    validator = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())
    try:
        fault = jsonschema.exceptions.best_match(validator.iter_errors(json.loads(output)))
    except Exception as error:
        # A $ref may lead to something that is no schema, which can fail in any way.
        return Validation(None, f"the schema cannot be followed: {clipped(str(error), 200)}")
    if fault is None:
        return Validation(passed=True, evidence="the schema accepts it")
    evidence = f"at {fault.json_path}: {clipped(fault.message, 200)}"
    # JSON can spell half a character, which no record can hold.
    return Validation(passed=False, evidence=evidence.encode(errors="replace").decode())


def _main() -> None:
    import faulthandler
    import importlib

    importlib.import_module("jsonschema")  # Loading it is not the schema's time.
    schema, output, seconds = json.load(sys.stdin)
    faulthandler.dump_traceback_later(seconds, exit=True)
    validation = _validate(schema, output)
    faulthandler.cancel_dump_traceback_later()
    json.dump(validation, sys.stdout)


if __name__ == "__main__":
    _main()
