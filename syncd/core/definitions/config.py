"""Reads `.syncd.yaml`."""

from collections.abc import Iterator

from syncd.base.codes import Code
from syncd.core.definitions.agents import check_agents
from syncd.core.definitions.documents import Document, select
from syncd.core.definitions.patterns import check_file_pattern, check_globs
from syncd.core.definitions.read import read_document
from syncd.core.definitions.scope_rules import check_scopes
from syncd.core.definitions.source import join_path
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem

FORMAT = 1

_RULE_LISTS = ("files", "paths")


def read_config(content: bytes) -> tuple[Document, list[Problem]]:
    """Return the settings and their problems.

    A broken file still gives whatever settings are sound, so that the rest can be served.
    """
    document, problems = read_document("config", content)
    if not isinstance(document, dict):
        return {}, problems
    version = document.get("format")
    if type(version) is int and version > FORMAT:
        message = f"these files are in format {version}, and this syncd reads format {FORMAT}"
        problems = [Problem(Code.SCHEMA, message, "upgrade syncd", ("format",))]
        root = document.get("root")
        document = {"root": root} if isinstance(root, str) else {}
    config = _drop_faulty_keys(document, problems)
    if "root" in config:
        config["root"] = join_path(config["root"].replace("\\", "/"))
    problems += _check_settings(config, document.get("models", {}))
    config = _drop_faulty_keys(config, problems)
    if "require" in document:
        problems += check_scopes(document, "require.*.files")
        config["require"] = _keep_sound_rules(document, problems)
        problems += _check_push_policy(config)
    return config, problems


def leaves_repository(root: str) -> bool:
    has_drive = root[1:2] == ":"
    return root.startswith("/") or has_drive or root.split("/")[0] in ("..", ".git")


def _drop_faulty_keys(config: Document, problems: list[Problem]) -> Document:
    faulty = {problem.pointer[0] for problem in problems if problem.pointer}
    return {key: value for key, value in config.items() if key not in faulty}


def _keep_sound_rules(document: Document, problems: list[Problem]) -> list[Document]:
    """Return all that is sound under `require`, so that one slip does not switch it off."""
    faults = [tuple(problem.pointer) for problem in problems if problem.severity == "error"]

    def select_sound(rule: object, route: str, pointer: KeyPath) -> list[object]:
        return [
            value
            for inner, value in select(rule, route, pointer)
            if not any(fault[: len(inner)] == inner for fault in faults)
        ]

    rules = []
    for pointer, written in select(document, "require.*"):
        rule: Document = {key: select_sound(written, f"{key}.*", pointer) for key in _RULE_LISTS}
        for follow_up in select_sound(written, "follow_up", pointer):
            rule["follow_up"] = follow_up
        if rule["files"] and rule["paths"]:
            rules.append(rule)
    return rules


def _check_push_policy(config: Document) -> Iterator[Problem]:
    if config["require"] and config.get("records", {}).get("push") == "none":
        message = "with `push: none`, no walk would reach the review that `require` asks for"
        hint = "remove `push: none`, or the rules under `require`"
        yield Problem(Code.SCHEMA, message, hint, ("records", "push"))


def _check_settings(config: Document, models: object) -> Iterator[Problem]:
    """Check what the schema cannot. `models` is as written, so a faulty one can still be named."""
    if leaves_repository(config.get("root", ".")):
        hint = "name a folder inside it"
        yield Problem(Code.SCHEMA, "`root` leaves the work tree", hint, ("root",))
    for index, pattern in enumerate(config.get("ignore", [])):
        yield from check_file_pattern(pattern, ("ignore", index))
    yield from check_globs(config, "include")
    yield from check_agents(config.get("agents", {}))
    if "judge" in config and isinstance(models, dict) and config["judge"] not in models:
        message = f"there is no model `{config['judge']}`"
        problem = Problem(Code.UNKNOWN_REFERENCE, message, "add it under `models`", ("judge",))
        yield problem.suggest(config["judge"], models)
