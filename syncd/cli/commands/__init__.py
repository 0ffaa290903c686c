"""The commands, with one file for each feature. Each parses, calls one operation and renders."""

from importlib import import_module

import click

# The sections of --help. The command NAME is `NAME_command` in the module given here,
# which is imported only when the command is run or listed.
SECTIONS = {
    "Set up": {
        "init": "setup",
        "demo": "setup",
        "doctor": "setup",
        "hooks": "hooks",
        "trust": "trust",
        "import": "exchange",
        "export": "export",
        "library": "library",
        "completion": "completion",
    },
    "Check": {"check": "check", "graph": "graph", "rename": "rename"},
    "Walk": {
        "start": "walks",
        "next": "walks",
        "done": "walks",
        "stop": "walks",
        "state": "walks",
        "run": "run",
    },
    "Chains and gates": {
        "plan": "chains",
        "claim": "chains",
        "resolve": "chains",
        "coverage": "chains",
    },
    "Evaluate": {
        "eval": "evals",
        "compare": "logbook",
        "failures": "logbook",
        "feedback": "logbook",
        "calibrate": "logbook",
        "improve": "improve",
    },
    "Review": {
        "propose": "proposals",
        "review": "review",
        "waive": "review",
        "report": "report",
        "blame": "logbook",
    },
    "Automate": {
        "activate": "triggers",
        "deactivate": "triggers",
        "fire": "triggers",
        "emit": "triggers",
    },
    "Ask": {
        "status": "status",
        "list": "query",
        "show": "query",
        "find": "query",
        "log": "query",
        "sql": "query",
    },
    "Serve and share": {
        "daemon": "daemon",
        "mcp": "mcp",
        "ui": "ui",
        "lsp": "lsp",
        "guard": "guard",
        "sync": "sync",
        "redact": "sync",
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


def load_command(name: str) -> click.Command:
    module = import_module(f"syncd.cli.commands.{MODULES[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command
