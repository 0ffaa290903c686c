"""Finds the version of a client that is installed."""

import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache

from syncd.agents.headless.environment import build_agent_environment
from syncd.agents.headless.side_files import read_json_file
from syncd.effects.commands import Launch, read_output, start_program
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError

_VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[\w.]*\w)?")
_PATIENCE_SECONDS = 20
# These take seconds to answer, and run what npm installed. Copilot may run a newer download.
_PACKAGES = {"gemini": "@google/gemini-cli", "opencode": "opencode-ai"}


def find_version(client: str) -> str | None:
    program = shutil.which(client)
    if program is None:
        return None
    program = os.path.realpath(program)
    return _read_package_version(client, program) or _ask(client, os.stat(program).st_mtime_ns)


def _read_package_version(client: str, program: str) -> str | None:
    file = os.path.join(os.path.dirname(os.path.dirname(program)), "package.json")
    with suppress(ValueError, LookupError, TypeError):
        package = read_json_file(file)
        if package["name"] == _PACKAGES[client]:
            return str(package["version"])
    return None


@cache
def _ask(client: str, _installed_at: int) -> str | None:
    folder = os.path.abspath(os.sep)
    environment = build_agent_environment(Place(folder, folder))
    launch = Launch(client, [client, "--version"], folder, environment, "")
    with suppress(EffectError), start_program(launch) as running:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            running.wait_briefly()
            if running.child.returncode is not None:
                match = _VERSION.search(read_output(running.out_file))
                return match[0] if match else None
    return None
