"""Stands in for a client, and prints what the real one printed. `capture.py` records that."""

import json
import os
from pathlib import Path

from tests.repos import script

STREAMS = Path(__file__).with_name("streams")
FOLDER = "/scratch"  # In the streams, it holds `repo` and `home`.
# Where under HOME each keeps its file of a session, with {} for the session's id.
SESSION_FILES = {
    "codex": ".codex/sessions/*/*/*/rollout-*-{}.jsonl",
    "gemini": ".gemini/tmp/repo/chats/session-*-{}.jsonl",
    "copilot": ".copilot/session-state/{}/events.jsonl",
}
# Copilot is told its session's id.
_PLAYER = """\
[ "$1" = --version ] && echo 1.2.3 && exit
printf '%s\\n' "$@" > {here}/arguments
env > {here}/environment
id={session_id}
for word; do case $word in --session-id=*) id=${{word#*=}} ;; esac; done
if [ -f {here}/session ]; then
  file="${{GEMINI_CLI_HOME:-$HOME}}/{session_file}"
  mkdir -p "$(dirname "$file")" && cp {here}/session "$file"
fi
cat {here}/stream
{then}
"""


def load(client, scene):
    """Return the lines of a stream, and those of its session's file."""
    files = [STREAMS / client / f"{scene}{ending}" for ending in (".jsonl", ".session.jsonl")]
    return [file.read_text().splitlines(keepends=True) if file.exists() else [] for file in files]


class Replay:
    def __init__(self, repo, monkeypatch):
        self._base = repo.path.parent
        self._here = self._base / "replay"
        self._here.mkdir()
        (self._base / "home").mkdir(exist_ok=True)
        monkeypatch.setenv("PATH", f"{self._here}{os.pathsep}{os.environ['PATH']}")

    def install(self, client, stream=(), session=(), then=""):
        """Make `client` print `stream`, and go on with the shell code `then`."""
        for name, lines in {"stream": stream, "session": session}.items():
            if lines or name == "stream":
                (self._here / name).write_text("".join(lines).replace(FOLDER, str(self._base)))
        player = _PLAYER.format(
            here=self._here,
            session_id=find_session_id(client, stream),
            session_file=SESSION_FILES.get(client, "").replace("*", "1").format("$id"),
            then=then,
        )
        script(self._here / client, player)

    def play(self, client, scene, then=""):
        self.install(client, *load(client, scene), then)

    @property
    def arguments(self):
        return (self._here / "arguments").read_text().splitlines()

    @property
    def environment(self):
        lines = (self._here / "environment").read_text().splitlines()
        return dict(line.partition("=")[::2] for line in lines)


def find_session_id(client, stream):
    if client not in ("codex", "gemini") or not stream:
        return "none"
    first = json.loads(stream[0])
    return first.get("thread_id") or first["session_id"][:8]
