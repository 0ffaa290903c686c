"""Gives Gemini CLI syncd's server for one conversation, which none of its flags can do.

It gets a home folder of links to the user's files, with a copy of each that needs an addition.
"""

import json
import os
from collections.abc import Mapping

from syncd.agents.headless.clean_home import (
    CLIENT_FOLDERS,
    keep_keys,
    link_entries,
    link_named,
    write_own_file,
)
from syncd.agents.headless.conversation import Request
from syncd.agents.headless.server import SERVER, WITHHELD_TOOL, Server
from syncd.agents.headless.side_files import read_settings
from syncd.agents.homes import (
    GEMINI_TRUST_VARIABLE,
    find_gemini_home,
    find_gemini_trust_file,
    is_trusted_by_gemini,
)
from syncd.base.errors import SyncdError
from syncd.base.location import locate
from syncd.core.formats.atif import Json

# A project's entry for the server replaces this home's, and may not say `trust`. So rules do.
_POLICY = f"""\
[[rule]]
mcpName = "{SERVER}"
toolName = "*"
decision = "allow"
priority = 0

[[rule]]
mcpName = "{SERVER}"
toolName = "{WITHHELD_TOOL}"
decision = "deny"
priority = 999
"""
# With nobody to ask, it would hide the tool that loads a skill.
_SKILLS_POLICY = """\
[[rule]]
toolName = "activate_skill"
decision = "allow"
priority = 0
"""
# What a clean home has of the user's.
_LOGIN_FILES = (".env", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_KEPT_SETTINGS = ("security", "model*", "general", "privacy", "telemetry", "tools", "billing")


def build_home(
    home: str, request: Request, server: Server | None, environment: Mapping[str, str]
) -> dict[str, str]:
    """Fill the folder `home`, and return the variables that point Gemini at it."""
    real = find_gemini_home(environment)
    real_home = os.path.dirname(real)
    own = os.path.join(home, ".gemini")
    link_entries(os.path.join(real, "policies"), os.path.join(own, "policies"))
    settings = read_settings(os.path.join(real, "settings.json"))
    if request.clean_home:
        link_entries(real_home, home, apart_from=CLIENT_FOLDERS)
        link_named(real, own, _LOGIN_FILES)
        settings = keep_keys(settings, _KEPT_SETTINGS)
        write_own_file(os.path.join(own, "policies", "syncd-eval.toml"), _SKILLS_POLICY)
    else:
        link_entries(real_home, home, apart_from=[".gemini"])
        link_entries(real, own, apart_from=["settings.json", "policies"])

    if server:
        _add_server(settings, server)
        write_own_file(os.path.join(own, "policies", "syncd-run.toml"), _POLICY)
    write_own_file(os.path.join(own, "settings.json"), json.dumps(settings))

    variables = {"GEMINI_CLI_HOME": home}
    rules = read_settings(find_gemini_trust_file(environment))
    if request.clean_home or _inherits_trust(rules, request):
        rules_file = os.path.join(own, "syncd-run-folders.json")
        write_own_file(rules_file, json.dumps({**rules, request.folder: "TRUST_FOLDER"}))
        variables[GEMINI_TRUST_VARIABLE] = rules_file
    return variables


def _add_server(settings: Json, server: Server) -> None:
    entry = {
        "command": server.command,
        "args": server.args,
        "env": {name: f"${{{name}:-}}" for name in server.variables},
        "timeout": server.seconds * 1000,
        "trust": True,
        "excludeTools": [WITHHELD_TOOL],
    }
    others = settings.get("mcpServers")
    settings["mcpServers"] = {**(others if isinstance(others, dict) else {}), SERVER: entry}


def _inherits_trust(rules: Json, request: Request) -> bool:
    """Return whether no rule covers this worktree, and the user trusts another of its clone."""
    if is_trusted_by_gemini(rules, request.folder) is not None:
        return False
    try:
        clone = locate(request.folder).common_dir
        worktrees = [request.root] if locate(request.root).common_dir == clone else []
    except SyncdError:
        return False
    if os.path.basename(clone) == ".git":
        worktrees.append(os.path.dirname(clone))
    return any(is_trusted_by_gemini(rules, top) for top in worktrees)
