"""Runs `export` on a repository whose instruction files are all included."""

import json

from syncd.core.formats.front_matter import read_front_matter

ALL = ["claude", "codex", "gemini", "opencode", "copilot", "cursor", "vscode"]
INCLUDE = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "/skills/",
    *(f"/.{folder}/" for folder in ("agents", "claude", "cursor", "gemini", "github", "opencode")),
]

ALWAYS = {".cursor/rules/style.mdc": "---\nalwaysApply: true\n---\nIndent with tabs.\n"}
SCOPED = {
    ".cursor/rules/python.mdc": (
        "---\ndescription: Python: how we write it\nglobs: *.py\n---\nType every function.\n"
    ),
    "api/app.py": "pass\n",
}
IN_FOLDER = {
    ".cursor/rules/api.mdc": "---\nglobs: api/**\n---\nVersion every route.\n",
    "api/app.py": "pass\n",
}
SKILL = {
    "skills/pdf/SKILL.md": (
        "---\nname: pdf\ndescription: Fill in forms.\n---\nRun [it](scripts/fill.sh).\n"
    ),
    "skills/pdf/scripts/fill.sh": "echo filled\n",
}
MANUAL_SKILL = {
    "skills/ship/SKILL.md": (
        "---\nname: ship\ndescription: Ship a release.\ndisable-model-invocation: true\n---\nTag.\n"
    )
}
COMMAND = {".claude/commands/fix.md": "---\ndescription: Fix it.\n---\nFix issue $ARGUMENTS.\n"}
SUBAGENT = {
    ".claude/agents/critic.md": (
        "---\nname: critic\ndescription: Finds faults.\ntools: Read\n---\nBe harsh.\n"
    )
}
PATH = {
    "directives/first.yaml": "description: Do the first thing.\n",
    "paths/mend_bug.yaml": "description: Mend a reported bug.\nsteps: [{directive: first}]\n",
}
EVERYTHING = ALWAYS | SCOPED | IN_FOLDER | SKILL | MANUAL_SKILL | COMMAND | SUBAGENT | PATH


def set_up(repo, files, clients=None):
    config = {"format": 1, "include": INCLUDE}
    if clients is not None:
        config["export"] = clients
    repo.write({".syncd.yaml": config} | files)


def export(repo, *clients, check=False):
    options = [f"--agent={client}" for client in clients]
    if check:
        options.append("--check")
    ran = repo.run("export", "--json", *options)
    result = json.loads(ran.out)
    assert ran.code == (1 if result["drifted"] else 0), ran
    return result


def read(repo, file):
    return (repo.path / file).read_bytes().decode()


def read_fields(repo, file):
    return read_front_matter(read(repo, file)).fields


def read_all(repo):
    names = repo.git("ls-files", "--cached", "--others").splitlines()
    return {name: (repo.path / name).read_bytes() for name in names if (repo.path / name).is_file()}


def list_states(result):
    return {drift["file"]: drift["state"] for drift in result["drifted"]}


def list_notes(result, client):
    return " | ".join(note["message"] for note in result["notes"] if note["client"] == client)
