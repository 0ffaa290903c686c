"""Runs one conversation inside a sandbox, and prints it as JSON.

python converse.py NAME REQUEST.json
"""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

from syncd.agents.headless.conversation import Request
from syncd.agents.headless.run import run_conversation
from syncd.agents.headless.spec import resolve_agent
from syncd.base.location import locate
from syncd.repo.checkout import Checkout
from syncd.repo.revisions import build_runtime, load_revision


def main(name, settings):
    top = os.getcwd()
    with closing(Checkout(locate(top))) as checkout:
        revision = load_revision(checkout, None)
        runtime = build_runtime(checkout, revision)
        agent = resolve_agent(revision, name, is_typed=True)
    defaults = {"prompt": "Mend the cart.", "folder": top, "root": top, "seconds": 120}
    conversation = run_conversation(runtime, agent, Request(**defaults | settings))
    reply = conversation._asdict() | {"trajectory": conversation.trajectory.to_json()}
    print(json.dumps(reply))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(Path(sys.argv[2]).read_text()))
