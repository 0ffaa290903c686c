"""Writes the CI job that reviews each merge request, from the templates in hooks/ci/."""

import json
import re
import textwrap
from collections.abc import Mapping
from functools import partial
from typing import Any

import yaml

from syncd.base.bundled import read_bundled
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.wording import did_you_mean
from syncd.core.definitions.config import read_config
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.formats.text import decode_loosely, find_line_end
from syncd.effects.secrets import DEFAULT_KEY_VARIABLES
from syncd.repo.file_writer import FileWriter
from syncd.setup.ci.gitlab_jobs import PIPELINE_FILE, REMEDY, describe_left_out_jobs
from syncd.setup.ci.install_source import find_install_source
from syncd.setup.ci.written import Settings, read_unedited_job
from syncd.setup.seal import add_seal

FORGES = ("github", "gitlab")

_MOST_SHARDS = 200  # GitLab's limit, and under GitHub's.
_GITHUB_WORKFLOW = ".github/workflows/syncd.yml"
_GITLAB_INCLUDE = ".gitlab/syncd.yml"
_OWN_PIPELINE = re.compile(r"^\.syncd:", re.MULTILINE)
_OWN_INCLUDE = re.compile(rf"^[^#\n]*{re.escape(_GITLAB_INCLUDE)}", re.MULTILINE)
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


def set_up_ci(writer: FileWriter, forge: str, shards: int | None) -> None:
    """Write a forge's job, or upgrade it. With no `shards`, it keeps those that it has."""
    if forge == "github":
        _write_job(writer, _GITHUB_WORKFLOW, forge, shards)
        return
    pipeline = writer.read(PIPELINE_FILE)
    if pipeline is None or _OWN_PIPELINE.search(decode_loosely(pipeline)):
        _write_job(writer, PIPELINE_FILE, forge, shards)
    else:
        _write_job(writer, _GITLAB_INCLUDE, forge, shards)

    left_out = describe_left_out_jobs(writer.read)
    if not has_gitlab_job(writer.read(PIPELINE_FILE) or b""):
        writer.edit_text(PIPELINE_FILE, partial(_add_include, left_out=left_out))
    elif left_out:
        writer.warnings.append(f"{left_out}; {REMEDY}")


def has_gitlab_job(pipeline: bytes) -> bool:
    text = decode_loosely(pipeline)
    return bool(_OWN_PIPELINE.search(text) or _OWN_INCLUDE.search(text))


def _write_job(writer: FileWriter, path: str, forge: str, shards: int | None) -> None:
    present = writer.read(path)
    earlier = read_unedited_job(present) if present else None
    settings = _choose_settings(writer, earlier or Settings(), shards)
    content = _build_job(path, forge, settings)

    if earlier and decode_loosely(present or b"").encode() != content:
        writer.put(path, content)
        if not settings.source or settings.source != find_install_source():
            writer.warnings.append(
                f"{path} is upgraded; see that SYNCD_INSTALL, there or among the CI variables,"
                " names a syncd as new as this one"
            )
    elif writer.add(path, content):
        if not settings.source:
            writer.warnings.append(
                "this syncd was not installed from a URL, so the job fails until you set the CI"
                " variable SYNCD_INSTALL to where pip finds it, such as"
                " git+https://HOST/OWNER/syncd@COMMIT"
            )
    elif not earlier:
        writer.warnings.append(
            f"{path} differs from what this would write; move it away to get a new one"
        )


def _choose_settings(writer: FileWriter, earlier: Settings, shards: int | None) -> Settings:
    source = find_install_source()
    # Another repository than this syncd's may be a mirror that the user chose.
    if earlier.source and earlier.source.rsplit("@", 1)[0] != source.rsplit("@", 1)[0]:
        source = earlier.source
    return Settings(
        source=source,
        shards=shards or earlier.shards,
        stage=earlier.stage or json.dumps(_choose_stage(writer.read(PIPELINE_FILE) or b"")),
        secrets=tuple(sorted({*earlier.secrets, *_list_secrets(writer)})),
    )


def _build_job(path: str, forge: str, settings: Settings) -> bytes:
    values = {
        "source": settings.source,
        "stage": settings.stage,
        "secrets": "".join(f"{name}: ${{{{ secrets.{name} }}}}\n" for name in settings.secrets),
        "count": str(settings.shards),
        "numbers": ", ".join(str(number) for number in range(1, settings.shards + 1)),
        "workflow": _read_template("gitlab-workflow.yml") if path == PIPELINE_FILE else "",
    }
    for part in ("shards", "after-shards"):
        values[part] = _read_template(f"{forge}-{part}.yml") if settings.shards > 1 else ""
    return add_seal(_fill_slots(_read_template(f"{forge}.yml"), values).encode())


def _read_template(name: str) -> str:
    return read_bundled(f"hooks/ci/{name}")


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


def _add_include(pipeline: str, left_out: str | None) -> str:
    by_hand = f"add `- local: {_GITLAB_INCLUDE}` to its `include`"
    if left_out:
        hint = f"{REMEDY}, and run this again; or, if they need not pass before a merge, {by_hand}"
        raise Refusal(Code.BROKEN_CONFIG, left_out, hint)
    addition = f"include:\n  - local: {_GITLAB_INCLUDE}\n"
    if pipeline.endswith("\n"):
        addition = "\n" + addition
    elif pipeline:
        addition = "\n\n" + addition
    newline = find_line_end(pipeline)
    edited = pipeline + addition.replace("\n", newline)

    before = _read_top_level(pipeline)
    after = _read_top_level(edited) or {}
    if before is None or "include" in before or "include" not in after:
        raise Refusal(
            Code.BROKEN_CONFIG,
            "it has includes of its own, or cannot be extended from below",
            by_hand,
        )
    return edited
