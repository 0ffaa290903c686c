"""The place where a test runs a real client, or a syncd that starts one."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

from tests.agents.harness.home import build_environment, write_settings
from tests.agents.harness.model import ScriptedModel
from tests.agents.harness.network import Network
from tests.repos import Ran

# Each takes one prompt and runs headless. None grants a permission.
HEADLESS = {
    "claude": ["claude", "--print"],
    "codex": ["codex", "exec"],
    "gemini": ["gemini", "--prompt"],
    "opencode": ["opencode", "run"],
    "copilot": ["copilot", "--prompt"],
}
CLIENTS = list(HEADLESS)

_PATIENCE_SECONDS = 240


class Sandbox:
    """A scripted model, a scratch HOME in which `folder` is trusted, and no other network."""

    def __init__(self, installed, home, folder):
        self.home = home
        self.folder = folder
        self._network = Network()
        self._children = []
        self.model = ScriptedModel(self._network.listener)
        self.environment = build_environment(installed, home, self.model.url)
        write_settings(home, self.model.url, trusted=[folder])

    def ask(self, client, prompt, *flags, folder=None):
        """Give a client one prompt, and wait for the end of its turn."""
        return self.run(*HEADLESS[client], prompt, *flags, folder=folder)

    def run(self, *command, folder=None):
        child = self.start(*command, folder=folder)
        out, err = child.communicate(timeout=_PATIENCE_SECONDS)
        return Ran(child.returncode, out, err)

    def start(self, *command, folder=None):
        folder = folder or self.folder
        child = subprocess.Popen(
            [*self._network.prefix, *map(str, command)],
            cwd=folder,
            env=self.environment | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._children.append(child)
        return child

    def close(self):
        for child in self._children:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        self.model.close()
        self._network.close()
        shutil.rmtree(self.home / ".cache", ignore_errors=True)  # Copilot unpacks 240 MB there.
