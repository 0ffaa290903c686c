"""A user's own settings for each client: the scripted model, a dummy key, and a trusted folder."""

import json
import os
import sys
from pathlib import Path

KEY = "dummy"


def build_environment(installed, home, url):
    """Return all the variables that a client gets. None comes from the test's own environment."""
    programs = [
        installed / "node_modules/.bin",
        Path(sys.executable).parent,
        installed / "node/bin",
    ]
    environment = {
        "PATH": os.pathsep.join([*map(str, programs), "/usr/bin", "/bin"]),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "SCRIPTED_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": KEY,
        "GEMINI_MODEL": "gemini-2.5-pro",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_OFFLINE": "true",
        "npm_config_offline": "true",  # OpenCode would try to install its plugins' types.
    }
    for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE"):
        environment[f"OPENCODE_DISABLE_{feature}"] = "1"
    return environment


def write_settings(home, url, trusted):
    claude_projects = {str(folder): {"hasTrustDialogAccepted": True} for folder in trusted}
    files = {
        ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
        ".claude.json": {"projects": claude_projects},
        ".codex/config.toml": _build_codex_settings(url, trusted),
        ".gemini/trustedFolders.json": {str(folder): "TRUST_FOLDER" for folder in trusted},
        ".gemini/settings.json": {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        },
        ".copilot/config.json": {"trustedFolders": list(map(str, trusted))},
        ".config/opencode/opencode.json": _build_opencode_settings(url),
    }
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        file = home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))


def _build_codex_settings(url, trusted):
    lines = [
        'model = "gpt-5.5"',  # Codex offers its edit tool only to a model that it knows.
        'model_provider = "scripted"',
        "allow_login_shell = false",
        "check_for_update_on_startup = false",
        'web_search = "disabled"',
        "analytics.enabled = false",
        "features.apps = false",
        "features.plugins = false",
        "[model_providers.scripted]",
        'name = "scripted"',
        f'base_url = "{url}/v1"',
        'env_key = "SCRIPTED_KEY"',
    ]
    for folder in trusted:
        lines += [f"[projects.{json.dumps(str(folder))}]", 'trust_level = "trusted"']
    return "\n".join(lines) + "\n"


def _build_opencode_settings(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"actor": {"tool_call": True}},
    }
    return {
        "provider": {"scripted": provider},
        "enabled_providers": ["scripted"],
        "model": "scripted/actor",
        "small_model": "scripted/actor",
    }
