"""Points the YAML language server at syncd's schemas, and gives VS Code a task for what only `check` can see."""

import json
import os
import re
from typing import Any, Literal

from syncd.base import files
from syncd.base.bundled import bundled
from syncd.base.location import Location
from syncd.base.version import __version__
from syncd.core.definitions.layout import CONFIG_FILE, FOLDERS, Layout
from syncd.core.definitions.source import under
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_loosely
from syncd.repo.file_writer import FileWriter
from syncd.storage.git import program

SCHEMA_FOLDER = ".syncd/schemas"
SETTINGS_FILE = ".vscode/settings.json"
_SCHEMAS = ("common", "config", *FOLDERS)
_STAMP = "Written by `syncd init` of syncd {}. Edits are overwritten."
_YAML = "**/*.{yaml,yml}"

TASK: dict[str, Any] = {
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
            **{
                name: group
                for group, name in enumerate(
                    ("file", "line", "column", "severity", "code", "message"), 1
                )
            },
        },
        "background": {
            "activeOnStart": True,
            "beginsPattern": r"^Checking\.\.\.$",
            "endsPattern": "^Checked ",
        },
    },
}


def set_up_editor(workspace: FileWriter, location: Location) -> None:
    for name in _SCHEMAS:
        if _standing(workspace.top, name) in ("absent", "older"):
            stamped = {"$comment": _STAMP.format(__version__)} | _bundled(name)
            workspace.put(_file(name), (json.dumps(stamped, indent=2) + "\n").encode())

    def associate(settings: Jsonc) -> None:
        for schema, patterns in _associations(
            workspace.layout, _namesakes(location, workspace.layout)
        ).items():
            keys = ("yaml.schemas", schema)
            present = (
                [one] if isinstance(one := settings.get(*keys), str) else settings.get_list(*keys)
            )
            settings.put(
                keys,
                present
                + [pattern for pattern in dict.fromkeys(patterns) if pattern not in present],
            )

    def add_task(tasks: Jsonc) -> None:
        present = tasks.get_list("tasks")
        if not any(
            isinstance(task, dict) and task.get("label") == TASK["label"] for task in present
        ):
            tasks.put(["version"], tasks.get("version") or "2.0.0")
            tasks.put(["tasks", len(present)], TASK)

    workspace.edit_json(SETTINGS_FILE, associate)
    workspace.edit_json(".vscode/tasks.json", add_task)


def schema_standing(top: str) -> str:
    """How the repository's copies of the schemas compare with syncd's own: absent, current, older or newer."""
    found = {_standing(top, name) for name in _SCHEMAS}
    if len(found) > 1 and "absent" in found:
        return "older"
    return next(
        standing for standing in ("newer", "older", "absent", "current") if standing in found
    )


def settings_name_schemas(top: str) -> bool:
    """Whether VS Code's settings give each schema some files."""
    try:
        settings = Jsonc(files.as_text(files.read(os.path.join(top, SETTINGS_FILE)) or b"")[0])
    except (OSError, ValueError, RecursionError):
        return False
    associations = settings.get("yaml.schemas")
    named = (
        [schema for schema, globs in associations.items() if globs]
        if isinstance(associations, dict)
        else []
    )
    return all(
        any(schema.endswith(_file(name)) for schema in named) for name in ("config", *FOLDERS)
    )


def _file(name: str) -> str:
    return f"{SCHEMA_FOLDER}/{name}.schema.json"


def _bundled(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((bundled("schemas") / f"{name}.schema.json").read_bytes())
    return schema


def _standing(top: str, name: str) -> Literal["absent", "current", "older", "newer"]:
    content = files.read(os.path.join(top, _file(name)))
    if content is None:
        return "absent"
    try:
        schema = dict(json.loads(decode_loosely(content)))
    except (ValueError, TypeError):
        return "older"
    stamp = str(schema.pop("$comment", ""))
    if schema == _bundled(name):
        return "current"
    # A teammate with a later release must not have their schemas written back and forth.
    return "newer" if _version(stamp) > _version(__version__) else "older"


def _version(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]


def _namesakes(location: Location, layout: Layout) -> list[str]:
    """Other folders, such as api/paths. The language server matches a pattern at any depth, so each needs excluding."""
    found: set[str] = set()
    for folder in layout.folders():
        listed = program.output(
            location, "ls-files", "-z", "-co", "--exclude-standard", "--", f"*/{folder}/*.y*ml"
        )
        found.update(
            file.partition(f"/{folder}/")[0] + f"/{folder}" for file in program.fields(listed)
        )
    return sorted(found)


def _associations(layout: Layout, namesakes: list[str]) -> dict[str, list[str]]:
    def pattern(kind: str) -> str:
        return "/" + under(layout.root, FOLDERS[kind], _YAML)

    ignored = [
        f"!{glob}"
        for line in layout.ignore + namesakes
        if not line.startswith(("!", "#"))
        for glob in _globs(line)
    ]
    patterns = {kind: [pattern(kind), *ignored] for kind in FOLDERS}
    patterns["directive"].insert(1, "!" + pattern("helper"))
    return {
        f"./{_file(name)}": found
        for name, found in {"config": ["/" + CONFIG_FILE], **patterns}.items()
    }


def _globs(ignored: str) -> list[str]:
    """A line of `ignore` may name a file or a folder."""
    stem = "/" + ignored.removeprefix("./").strip("/")
    return [stem] if stem.endswith(("**", ".yaml", ".yml")) else [stem, stem + "/**"]
