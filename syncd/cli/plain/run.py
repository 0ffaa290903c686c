"""Runs a plain call in this process."""

import os
from importlib import import_module

from syncd.cli.console import Console
from syncd.cli.plain.parse import PlainCall

# The command NAME is `run_NAME` in the module given here.
_MODULES = {"next": "walks", "done": "walks", "check": "check"}


def run_plain_call(console: Console, call: PlainCall) -> None:
    console.folder = os.path.join(console.folder, *call.folders)
    console.as_json = call.as_json
    module = import_module(f"syncd.cli.plain.{_MODULES[call.command]}")
    getattr(module, f"run_{call.command}")(console, **call.parameters)
