"""Keeps the user's own skills, hooks, memory and MCP servers from a client that is measured.

Each client gets only what is listed here: its login, its provider and its permission rules.
The rest of the home folder is linked, since a login or a tool may need any of it.
"""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from syncd.agents.headless.side_files import parse_settings, read_settings
from syncd.agents.homes import (
    OPENCODE_INLINE_VARIABLE,
    OPENCODE_USER_FILES,
    find_codex_home,
    find_copilot_home,
    find_opencode_home,
)
from syncd.core.definitions.agents import find_flag
from syncd.core.formats.atif import Json
from syncd.core.formats.toml import read_toml
from syncd.effects.commands import Launch
from syncd.effects.runtime import EffectError

Environment = dict[str, str]

# Clients read each other's skills and instructions too.
CLIENT_FOLDERS = (".agents", ".claude", ".codex", ".copilot", ".gemini", ".opencode")

_CLAUDE_KEYS = (
    *("apiKeyHelper", "aws*", "gcp*", "forceLogin*", "env", "model", "modelOverrides"),
    *("permissions", "sandbox"),
)
_CODEX_KEYS = (
    *("model", "model_provider*", "model_catalog_json", "model_reasoning_*", "model_context_*"),
    *("*_base_url", "oss_provider", "cli_auth_*", "forced_*", "service_tier", "profile*"),
    *("sandbox_*", "*permissions", "shell_environment_policy", "allow_login_shell", "web_search"),
    *("features", "analytics", "otel", "check_for_update_on_startup"),
)
_OPENCODE_KEYS = ("*provider*", "*model", "permission", "tools", "autoupdate", "share")
_COPILOT_KEYS = ("*[Ll]ogged*", "*[Tt]okens", "store*", "model", "*[Uu]rls", "auto*[Uu]pdate")


def link_entries(source: str, target: str, apart_from: Collection[str] = ()) -> None:
    names = []
    with suppress(OSError):
        names = [name for name in os.listdir(source) if name not in apart_from]
    link_named(source, target, names)


def link_named(source: str, target: str, names: Collection[str]) -> None:
    """Link those that exist. A login that the client renews is then renewed for the user too."""
    os.makedirs(target, exist_ok=True)
    for name in names:
        real = os.path.abspath(os.path.join(source, name))
        link = os.path.join(target, name)
        if os.path.lexists(real) and not os.path.lexists(link):
            os.symlink(real, link)


def write_own_file(file: str, text: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(file)  # To write through a link would change the user's file.
    with open(file, "w", encoding="utf-8") as stream:
        stream.write(text)


def keep_keys(settings: Mapping[str, Any], patterns: Collection[str]) -> Json:
    return {
        key: value
        for key, value in settings.items()
        if any(fnmatchcase(key, pattern) for pattern in patterns)
    }


def isolate_claude(home: str, launch: Launch) -> Launch:
    """Do it by flags. Its home stays, as a keychain may have its login under that folder's name."""
    real = launch.environment.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    settings = keep_keys(read_settings(os.path.join(real, "settings.json")), _CLAUDE_KEYS)
    # It reads the folders above its own, and the temporary folder may lie in the user's home.
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/*.md", ".claude/rules/**")
    above = Path(launch.folder).parents
    settings["claudeMdExcludes"] = [str(parent / name) for parent in above for name in names]
    file = os.path.join(home, "claude-settings.json")
    arguments, given = _take_settings_flag(launch)
    write_own_file(file, json.dumps(_merge(settings, given)))
    flags = ["--setting-sources=project", "--strict-mcp-config", f"--settings={file}"]
    switches = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "ENABLE_CLAUDEAI_MCP_SERVERS": "false"}
    return launch._replace(
        arguments=[arguments[0], *flags, *arguments[1:]],
        environment={**launch.environment, **switches},
    )


def _take_settings_flag(launch: Launch) -> tuple[list[str], Json]:
    """Return the arguments without `--settings`, and what that said. Claude Code takes only one."""
    arguments = list(launch.arguments)
    position = find_flag(arguments, ["--settings"])
    if position is None:
        return arguments, {}
    _, equals, value = arguments.pop(position).partition("=")
    if not equals and position < len(arguments):
        value = arguments.pop(position)
    if value.lstrip().startswith("{"):
        return arguments, parse_settings(value, "--settings")
    file = os.path.join(launch.folder, value)
    if not os.path.isfile(file):
        raise EffectError(f"there is no file {value}, which `--settings` names")
    return arguments, read_settings(file)


def _merge(first: Any, second: Any) -> Any:
    """Join settings as Claude Code joins its files: maps by key, and lists end to end."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _merge(first.get(key), value) for key, value in second.items()}
    if isinstance(first, list) and isinstance(second, list):
        return first + second
    return second


def isolate_codex(home: str, environment: Environment) -> None:
    real = find_codex_home(environment)
    own = os.path.join(home, ".codex")
    _replace_home(home, environment)
    link_named(real, own, ["auth.json", ".env", "rules"])
    settings = _keep_codex_keys(_read_toml(os.path.join(real, "config.toml")))
    # These two come with the account, and not from a file.
    settings["features"] = {**settings.get("features", {}), "apps": False, "plugins": False}
    lines = [f"{_format_toml(key)} = {_format_toml(value)}\n" for key, value in settings.items()]
    write_own_file(os.path.join(own, "config.toml"), "".join(lines))
    environment["CODEX_HOME"] = own


def isolate_opencode(home: str, environment: Environment) -> None:
    real = find_opencode_home(environment)
    own = os.path.join(home, ".config", "opencode")
    _replace_home(home, environment, ".config")
    link_entries(os.path.dirname(real), os.path.dirname(own), apart_from=["opencode"])
    # Without these it would install its packages again for each case.
    link_named(real, own, ["node_modules", "package.json", "package-lock.json", "bun.lock"])
    for name in OPENCODE_USER_FILES:
        _copy_settings(os.path.join(real, name), os.path.join(own, name), _OPENCODE_KEYS)
    environment["XDG_CONFIG_HOME"] = os.path.dirname(own)
    environment.pop("OPENCODE_CONFIG_DIR", None)
    if environment.get("OPENCODE_CONFIG"):
        copy = os.path.join(own, "named.json")
        _copy_settings(environment["OPENCODE_CONFIG"], copy, _OPENCODE_KEYS)
        environment["OPENCODE_CONFIG"] = copy
    inline = keep_keys(read_opencode_inline(environment), _OPENCODE_KEYS)
    environment[OPENCODE_INLINE_VARIABLE] = json.dumps(inline)


def read_opencode_inline(environment: Mapping[str, str]) -> Json:
    """Return the settings that OpenCode is given in a variable. Raises EffectError."""
    text = environment.get(OPENCODE_INLINE_VARIABLE, "")
    return parse_settings(text, f"${OPENCODE_INLINE_VARIABLE}")


def isolate_copilot(home: str, environment: Environment) -> None:
    real = find_copilot_home(environment)
    own = os.path.join(home, ".copilot")
    _replace_home(home, environment)
    link_named(real, own, ["pkg"])  # The version that it has updated itself to.
    for name in ("config.json", "settings.json"):
        _copy_settings(os.path.join(real, name), os.path.join(own, name), _COPILOT_KEYS)
    environment["COPILOT_HOME"] = own
    for name in ("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "COPILOT_SKILLS_DIRS"):
        environment.pop(name, None)


def _replace_home(home: str, environment: Environment, *unlinked: str) -> None:
    link_entries(os.path.expanduser("~"), home, apart_from=[*CLIENT_FOLDERS, *unlinked])
    environment["HOME"] = home


def _copy_settings(source: str, target: str, patterns: Collection[str]) -> None:
    if os.path.isfile(source):
        write_own_file(target, json.dumps(keep_keys(read_settings(source), patterns)))


def _keep_codex_keys(settings: Json) -> Json:
    kept = keep_keys(settings, _CODEX_KEYS)
    if "profiles" in kept:
        kept["profiles"] = {
            name: _keep_codex_keys(profile) for name, profile in kept["profiles"].items()
        }
    return kept


def _read_toml(file: str) -> Json:
    if not os.path.isfile(file):
        return {}
    try:
        return read_toml(Path(file).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise EffectError(f"cannot read {file}: {error}", "mend it") from None


def _format_toml(value: object) -> str:
    """Write a value on one line. Apart from its tables, TOML spells values as JSON does."""
    if isinstance(value, dict):
        pairs = [f"{_format_toml(key)} = {_format_toml(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_format_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
