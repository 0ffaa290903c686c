"""Runs one conversation in a test's repository, as `syncd run` would."""

import json
from contextlib import closing

from syncd.agents.headless.conversation import Request
from syncd.agents.headless.run import require_ready, run_conversation
from syncd.agents.headless.spec import resolve_agent
from syncd.agents.headless.store import store_conversation
from syncd.base.location import locate
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision


def open_checkout(folder):
    return closing(Checkout(locate(str(folder))))


def prepare(folder, name, is_typed=True):
    with open_checkout(folder) as checkout:
        revision = load_revision(checkout, None)
        return build_runtime(checkout, revision), resolve_agent(revision, name, is_typed=is_typed)


class Talk:
    def __init__(self, repo):
        self.repo = repo
        self.events = []

    def configure(self, **agents):
        self.repo.commit({".syncd.yaml": json.dumps({"format": 1, "agents": agents})})

    def approve(self, **agents):
        self.configure(**agents)
        self.repo.syncd("trust", "--yes")

    def require_ready(self, name, is_typed=True):
        require_ready(*prepare(self.repo.path, name, is_typed))

    def run(self, name, prompt="Mend the cart.", **settings):
        self.runtime, agent = prepare(self.repo.path, name)
        top = str(self.repo.path)
        settings = {"folder": top, "root": top, "on_event": self.events.append} | settings
        return run_conversation(self.runtime, agent, Request(prompt, **settings))

    def run_script(self, script, *prompt, **settings):
        """Run an agent that is a line of shell."""
        self.approve(own={"command": ["sh", "-c", script]})
        return self.run("own", *prompt, **settings)

    def store(self, conversation, actor="own/first"):
        with open_checkout(self.repo.path) as checkout, checkout.journal() as journal:
            return store_conversation(journal, actor, conversation)
