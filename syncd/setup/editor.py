"""Sets up an editor: schemas for the YAML language server, and a VS Code task for `check`."""

import json
import os
from functools import partial
from typing import Any, Literal

from syncd.agents.clients.workspace import list_matching_files
from syncd.base import files
from syncd.base.bundled import read_bundled
from syncd.base.location import Location
from syncd.base.version import __version__
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import FOLDERS, Layout
from syncd.core.definitions.source import join_path
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_loosely, decode_verbatim
from syncd.repo.file_writer import FileWriter
from syncd.setup.versions import parse_version

SCHEMA_FOLDER = ".syncd/schemas"
SETTINGS_FILE = ".vscode/settings.json"

SchemaAge = Literal["absent", "current", "older", "newer"]

_SCHEMAS = ("common", "config", *FOLDERS)
_STAMP = f"Written by `syncd init` of syncd {__version__}. Edits are overwritten."
_CHECK_TASK: dict[str, Any] = {
    "label": "syncd: check",
    "detail": "Shows cross-file and proof errors as you save",
    "type": "process",
    "command": "syncd",
    "args": ["check", "--watch"],
    "isBackground": True,
    "presentation": {"reveal": "silent"},
    "problemMatcher": {
        "owner": "syncd",
        "source": "syncd",
        "fileLocation": ["relative", "${workspaceFolder}"],
        "pattern": {
            "regexp": r"^(.+?):(\d+):(\d+): (error|warning)\[([a-z-]+)\]: (.*)$",
            "file": 1,
            "line": 2,
            "column": 3,
            "severity": 4,
            "code": 5,
            "message": 6,
        },
        "background": {
            "activeOnStart": True,
            "beginsPattern": r"^Checking\.\.\.$",
            "endsPattern": "^Checked ",
        },
    },
}


def set_up_editor(writer: FileWriter, location: Location) -> None:
    for name in _SCHEMAS:
        if _compare_schema(writer.top, name) in ("absent", "older"):
            schema = {"$comment": _STAMP} | _read_bundled_schema(name)
            writer.put(_schema_path(name), (json.dumps(schema, indent=2) + "\n").encode())
    writer.edit_json(SETTINGS_FILE, partial(_associate_schemas, location, writer.layout))
    writer.edit_json(".vscode/tasks.json", _add_check_task)


def compare_schemas(top: str) -> SchemaAge:
    """Say how the repository's copies of the schemas compare with syncd's own."""
    ages = {_compare_schema(top, name) for name in _SCHEMAS}
    if len(ages) == 1:
        return ages.pop()
    if "newer" in ages and "absent" not in ages:
        return "newer"
    return "older"


def settings_use_schemas(top: str) -> bool:
    """Return whether VS Code's settings give each schema some files."""
    try:
        content = files.read(os.path.join(top, SETTINGS_FILE)) or b""
        settings = Jsonc(decode_verbatim(content))
    except (OSError, ValueError, RecursionError):
        return False
    associations = settings.get("yaml.schemas")
    if not isinstance(associations, dict):
        return False
    used = [schema for schema, globs in associations.items() if globs]
    wanted = [_schema_path(name) for name in ("config", *FOLDERS)]
    return all(any(schema.endswith(path) for schema in used) for path in wanted)


def _schema_path(name: str) -> str:
    return f"{SCHEMA_FOLDER}/{name}.schema.json"


def _read_bundled_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(read_bundled(f"schemas/{name}.schema.json"))
    return schema


def _compare_schema(top: str, name: str) -> SchemaAge:
    content = files.read(os.path.join(top, _schema_path(name)))
    if content is None:
        return "absent"
    try:
        schema = dict(json.loads(decode_loosely(content)))
    except (ValueError, TypeError):
        return "older"
    stamp = str(schema.pop("$comment", ""))
    if schema == _read_bundled_schema(name):
        return "current"
    # A teammate with a later release must not have their schemas written back and forth.
    return "newer" if parse_version(stamp) > parse_version(__version__) else "older"


def _add_check_task(document: Jsonc) -> None:
    tasks = document.get_list("tasks")
    labels = [task.get("label") for task in tasks if isinstance(task, dict)]
    if _CHECK_TASK["label"] not in labels:
        document.put(["version"], document.get("version") or "2.0.0")
        document.put(["tasks", len(tasks)], _CHECK_TASK)


def _associate_schemas(location: Location, layout: Layout, settings: Jsonc) -> None:
    """Add each schema's globs to the `yaml.schemas` setting, after those that are there."""
    for name, globs in _build_globs(location, layout).items():
        keys = ("yaml.schemas", f"./{_schema_path(name)}")
        setting = settings.get(*keys)
        present = [setting] if isinstance(setting, str) else settings.get_list(*keys)
        missing = [glob for glob in dict.fromkeys(globs) if glob not in present]
        settings.put(keys, present + missing)


def _build_globs(location: Location, layout: Layout) -> dict[str, list[str]]:
    """Return the globs that select each schema's files, by the schema's name."""
    exclusions = []
    for pattern in layout.ignore + _find_namesakes(location, layout):
        if not pattern.startswith(("!", "#")):
            exclusions += _exclude(pattern)

    def select(kind: str) -> str:
        return "/" + join_path(layout.root, FOLDERS[kind], "**/*.{yaml,yml}")

    globs = {"config": ["/" + CONFIG_FILE]}
    for kind in FOLDERS:
        globs[kind] = [select(kind), *exclusions]
    globs["directive"].insert(1, "!" + select("helper"))  # Helpers lie inside directives/.
    return globs


def _find_namesakes(location: Location, layout: Layout) -> list[str]:
    """Find other folders that are named like syncd's, such as api/paths.

    The language server matches a glob at any depth, so each needs excluding.
    """
    namesakes = set()
    for folder in layout.folders():
        for file in list_matching_files(location, f"*/{folder}/*.y*ml"):
            parent = file.partition(f"/{folder}/")[0]
            namesakes.add(f"{parent}/{folder}")
    return sorted(namesakes)


def _exclude(pattern: str) -> list[str]:
    """Turn a pattern of `ignore`, which may name a file or a folder, into negative globs."""
    glob = "!/" + pattern.removeprefix("./").strip("/")
    if glob.endswith(("**", ".yaml", ".yml")):
        return [glob]
    return [glob, glob + "/**"]
