"""The hooks that have each client call the guard."""

import os
from typing import NamedTuple

from syncd.agents.guard import forms

SPEAKER = "syncd guard: "  # Each denial and each refusal of a stop begins with this.


class Hook(NamedTuple):
    event: str  # In the client's own words.
    matcher: str | None  # None is for every occurrence.
    command: str


def list_hooks(client: str, launcher: str = "syncd") -> list[Hook]:
    """List the command hooks of a client, which start syncd by the words in `launcher`."""
    form = forms.load_form(client)
    # Without `exit 0`, a syncd that is missing or too old would block the agent's tools.
    return [
        Hook(event, form.build_matcher(event), f"{launcher} guard {client} {event}; exit 0")
        for event in form.moments
    ]


def read_opencode_plugin() -> str:
    """Return what OpenCode has in place of command hooks."""
    file = os.path.join(os.path.dirname(forms.__file__), "opencode.js")
    with open(file, encoding="utf-8") as stream:
        return stream.read()
