"""Reads `.syncd.yaml`. A broken one still gives whatever settings are sound, so the rest can be served."""

from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean
from syncd.core.definitions.documents import read_document
from syncd.core.definitions.patterns import file_pattern_problems
from syncd.core.definitions.source import under
from syncd.core.formats.problems import Problem

FORMAT = 1


def read_config(content: bytes) -> tuple[dict[str, Any], list[Problem]]:
    document, problems = read_document("config", content)
    if not isinstance(document, dict):
        return {}, problems
    if type(document.get("format")) is int and document["format"] > FORMAT:
        message = (
            f"these files are in format {document['format']}, and this syncd reads format {FORMAT}"
        )
        problems = [Problem(Code.SCHEMA, message, "upgrade syncd", ("format",))]
        document = {"root": document["root"]} if isinstance(document.get("root"), str) else {}
    config = _without_faults(document, problems)
    if "root" in config:
        config["root"] = under(config["root"].replace("\\", "/"))
    problems += _rule_problems(config, document)
    return _without_faults(config, problems), problems


def _without_faults(config: dict[str, Any], problems: list[Problem]) -> dict[str, Any]:
    faulty = {problem.pointer[0] for problem in problems if problem.pointer}
    return {key: value for key, value in config.items() if key not in faulty}


def leaves_repository(root: str) -> bool:
    return root.startswith("/") or root[1:2] == ":" or root.split("/")[0] in ("..", ".git")


def _rule_problems(config: dict[str, Any], document: dict[str, Any]) -> list[Problem]:
    problems = []
    if leaves_repository(config.get("root", ".")):
        problems.append(
            Problem(
                Code.SCHEMA, "`root` leaves the work tree", "name a folder inside it", ("root",)
            )
        )
    for number, pattern in enumerate(config.get("ignore", [])):
        problems += file_pattern_problems(pattern, ("ignore", number))
    models = document.get("models", {})
    if "judge" in config and isinstance(models, dict) and config["judge"] not in models:
        hint = did_you_mean(config["judge"], models, "add it under `models`")
        problems.append(
            Problem(
                Code.UNKNOWN_REFERENCE, f"there is no model `{config['judge']}`", hint, ("judge",)
            )
        )
    return problems
