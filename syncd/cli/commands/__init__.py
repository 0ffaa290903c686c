"""The commands, with one file for each feature. Each parses, calls one operation and renders."""

from importlib import import_module

import click

# The sections of --help. The command NAME is `NAME_command` in the module given here,
# which is imported only when the command is run or listed.
SECTIONS = {
    "First day": {
        "demo": "setup",
        "init": "setup",
        "trust": "trust",
        "run": "run",
        "status": "status",
        "eval": "evals",
        "review": "review",
        "ui": "ui",
    },
    "Set up": {
        "doctor": "setup",
        "hooks": "hooks",
        "completion": "completion",
        "import": "exchange",
        "export": "export",
        "library": "library",
    },
    "Write and check": {"check": "check", "graph": "graph", "rename": "rename", "lsp": "lsp"},
    "Walk a path": {
        "start": "walks",
        "next": "walks",
        "done": "walks",
        "stop": "walks",
        "state": "walks",
        "resolve": "chains",
    },
    "Split work between agents": {"plan": "chains", "claim": "chains", "coverage": "chains"},
    "Study eval results": {
        "failures": "logbook",
        "compare": "logbook",
        "blame": "logbook",
        "report": "report",
        "feedback": "logbook",
        "calibrate": "logbook",
        "improve": "improve",
    },
    "Work in a team": {"propose": "proposals", "waive": "review", "sync": "sync", "redact": "sync"},
    "Look up": {"list": "query", "show": "query", "find": "query", "log": "query", "sql": "query"},
    "Automate": {
        "activate": "triggers",
        "deactivate": "triggers",
        "fire": "triggers",
        "emit": "triggers",
    },
    "Serve agents": {"mcp": "mcp", "guard": "guard", "daemon": "daemon"},
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


def load_command(name: str) -> click.Command:
    module = import_module(f"syncd.cli.commands.{MODULES[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command
