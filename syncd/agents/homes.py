"""Where each client keeps its user's own files, and which folders Gemini CLI trusts."""

import os
from collections.abc import Mapping
from typing import Any

GEMINI_TRUST_VARIABLE = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
OPENCODE_INLINE_VARIABLE = "OPENCODE_CONFIG_CONTENT"
OPENCODE_PROJECT_FILES = ("opencode.json", "opencode.jsonc")
OPENCODE_USER_FILES = ("config.json", *OPENCODE_PROJECT_FILES)


def find_codex_home(environment: Mapping[str, str]) -> str:
    return environment.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def find_copilot_home(environment: Mapping[str, str]) -> str:
    return environment.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def find_opencode_home(environment: Mapping[str, str]) -> str:
    configs = environment.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(configs, "opencode")


def find_gemini_home(environment: Mapping[str, str]) -> str:
    """Return the `.gemini` folder. Unlike the others' variables, Gemini's names its parent."""
    return os.path.join(environment.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def find_gemini_trust_file(environment: Mapping[str, str]) -> str:
    usual = os.path.join(find_gemini_home(environment), "trustedFolders.json")
    return environment.get(GEMINI_TRUST_VARIABLE) or usual


def is_trusted_by_gemini(rules: Mapping[str, Any], folder: str) -> bool | None:
    """Apply the longest rule that covers a folder, as Gemini does. None if no rule does."""
    folder = os.path.realpath(folder)
    for path in sorted(rules, key=len, reverse=True):
        covered = os.path.realpath(os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path)
        if os.path.commonpath([covered, folder]) == covered:
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return None
