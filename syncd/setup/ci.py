"""Writes the CI job that reviews each merge request, from the templates in hooks/ci/."""

import json
import os
import re
import textwrap
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from syncd.base import files
from syncd.base.bundled import bundled
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import did_you_mean
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.effects.secrets import DEFAULT_KEY_VARIABLES
from syncd.repo.file_writer import FileWriter

FORGES = ("github", "gitlab")

_MOST_SHARDS = 200  # GitLab's limit, and under GitHub's
_WORKFLOW = ".github/workflows/syncd.yml"
_PIPELINE = ".gitlab-ci.yml"
_INCLUDED = ".gitlab/syncd.yml"
_SLOT = re.compile(r"^( *)<<([\w.-]+)>>\n|<<([\w.-]+)>>", re.MULTILINE)


def require_ci(forge: str | None, shards: int | None) -> None:
    if forge is not None and forge not in FORGES:
        hint = did_you_mean(forge, FORGES, f"the forges are {', '.join(FORGES)}")
        raise UsageError(Code.USAGE, f"syncd has no CI job for `{forge}`", hint)
    if shards is not None and forge is None:
        raise UsageError(
            Code.USAGE, "there is no CI job to shard", "add --ci github or --ci gitlab"
        )
    if shards is not None and not 1 <= shards <= _MOST_SHARDS:
        raise UsageError(
            Code.BAD_NUMBER, f"there cannot be {shards} shards", f"give 1 to {_MOST_SHARDS}"
        )


def set_up_ci(workspace: FileWriter, forge: str, shards: int) -> None:
    source = install_source()
    values = {
        "source": source,
        "count": str(shards),
        "numbers": ", ".join(map(str, range(1, shards + 1))),
    }
    values |= {
        part: _template(f"{forge}-{part}.yml") if shards > 1 else ""
        for part in ("shards", "after-shards")
    }
    if forge == "github":
        file = _WORKFLOW
        values["secrets"] = "".join(
            f"{name}: ${{{{ secrets.{name} }}}}\n" for name in _key_variables(workspace)
        )
    else:
        pipeline = _read(workspace, _PIPELINE)
        file = (
            _PIPELINE if pipeline is None or re.search(rb"(?m)^\.syncd:", pipeline) else _INCLUDED
        )
        values["stage"] = json.dumps(_stage(pipeline or b""))
    content = _filled(_template(f"{forge}.yml"), values).encode()
    if not workspace.add(file, content):
        if _read(workspace, file) != content:
            workspace.warnings.append(
                f"{file} differs from what this would write; move it away to get a new one"
            )
    elif not source:
        workspace.warnings.append(
            "this syncd was not installed from a URL, so the job fails until you set the CI variable SYNCD_INSTALL"
            " to where pip finds it, such as git+https://HOST/OWNER/syncd@COMMIT"
        )
    if file == _INCLUDED:
        workspace.edit_text(_PIPELINE, _with_include)


def install_source() -> str:
    """What pip installed this syncd from, if another machine could do the same; else nothing."""
    from importlib import metadata

    try:
        origin = json.loads(metadata.distribution("syncd").read_text("direct_url.json") or "{}")
        parts = urlsplit(origin["url"])
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return ""
    # The file is committed, and a user or a query may be a credential.
    if parts.scheme not in ("https", "http", "ssh") or parts.query:
        return ""
    user = "git@" if parts.scheme == "ssh" and parts.username == "git" else ""
    url = f"{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{parts.path}"
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return url if re.fullmatch(r"[\w.:/@+~%#=-]+", url) else ""


def _template(name: str) -> str:
    return (bundled("hooks") / "ci" / name).read_text("utf-8")


def _filled(text: str, values: Mapping[str, str]) -> str:
    """A slot names a value or another template. One on a line of its own is filled at that line's indent."""

    def fill(slot: re.Match[str]) -> str:
        if slot[3]:
            return values[slot[3]]
        return textwrap.indent(
            _filled(values[slot[2]] if slot[2] in values else _template(slot[2]), values), slot[1]
        )

    return _SLOT.sub(fill, text)


def _read(workspace: FileWriter, path: str) -> bytes | None:
    return files.read(os.path.join(workspace.top, path))


def _key_variables(workspace: FileWriter) -> list[str]:
    config = read_config(_read(workspace, CONFIG_FILE) or b"")[0]
    models = config.get("models", {}).values()
    names = [
        model.get("api_key_env") or DEFAULT_KEY_VARIABLES.get(model.get("api", ""))
        for model in models
    ]
    names += [service.get("token_env") for service in config.get("services", {}).values()]
    # GitHub keeps its own prefix from secrets.
    usable = {
        name for name in names if name and re.fullmatch(r"(?!GITHUB_)[A-Za-z_][A-Za-z0-9_]*", name)
    }
    return sorted(usable or DEFAULT_KEY_VARIABLES.values())


def _top_level(pipeline: str | bytes) -> dict[str, Any] | None:
    """As nodes, since GitLab has tags of its own. None unless it is one map."""
    import yaml

    try:
        root = yaml.compose(pipeline, yaml.SafeLoader)
    except yaml.YAMLError:
        return None
    if root is None:
        return {}
    return (
        {str(key.value): value for key, value in root.value}
        if isinstance(root, yaml.MappingNode)
        else None
    )


def _stage(pipeline: bytes) -> str:
    """A job in a stage that the pipeline does not list breaks all of it."""
    listed = (_top_level(pipeline) or {}).get("stages")
    nodes = listed.value if listed and listed.id == "sequence" else []
    stages = [
        node.value for node in nodes if node.id == "scalar" and node.value not in (".pre", ".post")
    ]
    return "test" if "test" in stages or not stages else str(stages[-1])


def _with_include(text: str) -> str:
    if re.search(rf"(?m)^[^#\n]*{re.escape(_INCLUDED)}", text):
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    gap = newline * (1 if text.endswith("\n") else 2) if text else ""
    edited = f"{text}{gap}include:{newline}  - local: {_INCLUDED}{newline}"
    before = _top_level(text)
    if before is None or "include" in before or "include" not in (_top_level(edited) or {}):
        message = "it has includes of its own, or cannot be extended from below"
        raise Refusal(Code.BROKEN_CONFIG, message, f"add `- local: {_INCLUDED}` to its `include`")
    return edited
