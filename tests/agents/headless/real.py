"""Runs one conversation of a real client, in the sandbox."""

import json
import sys
from pathlib import Path

from tests.agents.harness.actions import Shell, Use

COMMIT = "git commit --allow-empty -m Mend"


def converse(sandbox, name, *script, **settings):
    sandbox.model.script(*script)
    program = Path(__file__).with_name("converse.py")
    file = sandbox.home / "request.json"
    file.write_text(json.dumps(settings))
    ran = sandbox.run(sys.executable, "-P", program, name, file)
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def use_shell(client, command):
    """Call the shell even in Gemini, which does not offer it."""
    return Use("run_shell_command", {"command": command}) if client == "gemini" else Shell(command)
