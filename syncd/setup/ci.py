"""Writes the CI job that reviews each merge request, from the templates in hooks/ci/."""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from syncd.base.bundled import bundled
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.wording import did_you_mean
from syncd.core.definitions.config import read_config
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.effects.secrets import DEFAULT_KEY_VARIABLES
from syncd.repo.file_writer import FileWriter

FORGES = ("github", "gitlab")

_MOST_SHARDS = 200  # GitLab's limit, and under GitHub's.
_GITHUB_WORKFLOW = ".github/workflows/syncd.yml"
_GITLAB_PIPELINE = ".gitlab-ci.yml"
_GITLAB_INCLUDE = ".gitlab/syncd.yml"
_SLOT = re.compile(r"^(?P<indent> *)<<(?P<block>[\w.-]+)>>\n|<<(?P<inline>[\w.-]+)>>", re.MULTILINE)
# GitHub keeps its own prefix from secrets.
_SECRET_NAME = re.compile(r"(?!GITHUB_)[A-Za-z_][A-Za-z0-9_]*")


def require_ci(forge: str | None, shards: int | None) -> None:
    if forge is not None and forge not in FORGES:
        hint = did_you_mean(forge, FORGES, f"the forges are {', '.join(FORGES)}")
        raise UsageError(Code.USAGE, f"syncd has no CI job for `{forge}`", hint)
    if shards is None:
        return
    if forge is None:
        raise UsageError(
            Code.USAGE,
            "there is no CI job to shard",
            Hint("add ", Option("ci", "github"), " or ", Option("ci", "gitlab")),
        )
    if not 1 <= shards <= _MOST_SHARDS:
        raise UsageError(
            Code.BAD_NUMBER, f"there cannot be {shards} shards", f"give 1 to {_MOST_SHARDS}"
        )


def set_up_ci(writer: FileWriter, forge: str, shards: int) -> None:
    if forge == "github":
        _set_up_github(writer, shards)
    else:
        _set_up_gitlab(writer, shards)


def _set_up_github(writer: FileWriter, shards: int) -> None:
    secrets = "".join(f"{name}: ${{{{ secrets.{name} }}}}\n" for name in _list_secrets(writer))
    _write_job(writer, _GITHUB_WORKFLOW, "github", shards, secrets=secrets)


def _set_up_gitlab(writer: FileWriter, shards: int) -> None:
    pipeline = writer.read(_GITLAB_PIPELINE)
    stage = json.dumps(_choose_stage(pipeline or b""))
    is_ours = pipeline is None or re.search(rb"(?m)^\.syncd:", pipeline)
    if is_ours:
        _write_job(writer, _GITLAB_PIPELINE, "gitlab", shards, stage=stage)
    else:
        _write_job(writer, _GITLAB_INCLUDE, "gitlab", shards, stage=stage)
        writer.edit_text(_GITLAB_PIPELINE, _add_include)


def _write_job(writer: FileWriter, path: str, forge: str, shards: int, **values: str) -> None:
    source = find_install_source()
    values["source"] = source
    values["count"] = str(shards)
    values["numbers"] = ", ".join(str(number) for number in range(1, shards + 1))
    for part in ("shards", "after-shards"):
        values[part] = _read_template(f"{forge}-{part}.yml") if shards > 1 else ""
    content = _fill_slots(_read_template(f"{forge}.yml"), values).encode()

    is_new = writer.add(path, content)
    if is_new and not source:
        writer.warnings.append(
            "this syncd was not installed from a URL, so the job fails until you set the CI"
            " variable SYNCD_INSTALL to where pip finds it, such as"
            " git+https://HOST/OWNER/syncd@COMMIT"
        )
    if not is_new and writer.read(path) != content:
        writer.warnings.append(
            f"{path} differs from what this would write; move it away to get a new one"
        )


def find_install_source() -> str:
    """Return the URL that pip installed syncd from, or "" if no other machine could use it."""
    from importlib import metadata

    try:
        origin = json.loads(metadata.distribution("syncd").read_text("direct_url.json") or "{}")
        parts = urlsplit(origin["url"])
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return ""
    # The job's file is committed, and a user or a query may be a credential.
    if parts.scheme not in ("https", "http", "ssh") or parts.query:
        return ""
    user = "git@" if parts.scheme == "ssh" and parts.username == "git" else ""
    host = parts.netloc.rpartition("@")[2]
    url = f"{parts.scheme}://{user}{host}{parts.path}"
    if origin.get("vcs_info"):
        url = f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    if origin.get("subdirectory"):
        url += f"#subdirectory={origin['subdirectory']}"
    return url if re.fullmatch(r"[\w.:/@+~%#=-]+", url) else ""


def _read_template(name: str) -> str:
    return (bundled("hooks") / "ci" / name).read_text("utf-8")


def _fill_slots(template: str, values: Mapping[str, str]) -> str:
    """Replace each <<name>> with a value.

    One on a line of its own may name another template, and is filled at that line's indent.
    """

    def fill(slot: re.Match[str]) -> str:
        if slot["inline"]:
            return values[slot["inline"]]
        name = slot["block"]
        block = values[name] if name in values else _read_template(name)
        return textwrap.indent(_fill_slots(block, values), slot["indent"])

    return _SLOT.sub(fill, template)


def _list_secrets(writer: FileWriter) -> list[str]:
    """List the variables that hold the keys of the configured models and services."""
    config, _ = read_config(writer.read(CONFIG_FILE) or b"")
    names = []
    for model in config.get("models", {}).values():
        names.append(model.get("api_key_env") or DEFAULT_KEY_VARIABLES.get(model.get("api", "")))
    for service in config.get("services", {}).values():
        names.append(service.get("token_env"))
    usable = {name for name in names if name and _SECRET_NAME.fullmatch(name)}
    return sorted(usable or DEFAULT_KEY_VARIABLES.values())


def _read_top_level(pipeline: str | bytes) -> dict[str, Any] | None:
    """Return a pipeline's keys and their YAML nodes, or None unless it is one map.

    They stay nodes, since GitLab has tags of its own.
    """
    import yaml

    try:
        root = yaml.compose(pipeline, yaml.SafeLoader)
    except yaml.YAMLError:
        return None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        return None
    return {str(key.value): value for key, value in root.value}


def _choose_stage(pipeline: bytes) -> str:
    """Choose one of the pipeline's stages, as a job in any other breaks all of it."""
    listed = (_read_top_level(pipeline) or {}).get("stages")
    if not listed or listed.id != "sequence":
        return "test"
    names = [str(node.value) for node in listed.value if node.id == "scalar"]
    stages = [name for name in names if name not in (".pre", ".post")]
    if "test" in stages or not stages:
        return "test"
    return stages[-1]


def _add_include(pipeline: str) -> str:
    if re.search(rf"(?m)^[^#\n]*{re.escape(_GITLAB_INCLUDE)}", pipeline):
        return pipeline
    addition = f"include:\n  - local: {_GITLAB_INCLUDE}\n"
    if pipeline.endswith("\n"):
        addition = "\n" + addition
    elif pipeline:
        addition = "\n\n" + addition
    newline = "\r\n" if "\r\n" in pipeline else "\n"
    edited = pipeline + addition.replace("\n", newline)

    before = _read_top_level(pipeline)
    after = _read_top_level(edited) or {}
    if before is None or "include" in before or "include" not in after:
        raise Refusal(
            Code.BROKEN_CONFIG,
            "it has includes of its own, or cannot be extended from below",
            f"add `- local: {_GITLAB_INCLUDE}` to its `include`",
        )
    return edited
