"""Records what the real clients print, into `streams/`. Run it after a client's upgrade:

    TEST_CLIENTS=FOLDER python -m tests.agents.headless.capture [CLIENT...]

A stream is kept with the client's own file of that session. Long texts and lists are cut short.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.agents.harness.actions import Fail, Say, Shell, Syncd, Use, Write
from tests.agents.harness.sandbox import CLIENTS, Sandbox
from tests.agents.headless.real import COMMIT, converse, use_shell
from tests.agents.headless.replay import FOLDER, SESSION_FILES, STREAMS
from tests.repos import PROJECT, Repo, script

HOOK = """\
grep -q forbidden || exit 0
case $1 in
  gemini) echo '{"decision": "deny", "reason": "Not this file."}' ;;
  copilot) echo '{"permissionDecision": "deny", "permissionDecisionReason": "Not this file."}' ;;
  *) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",
     "permissionDecisionReason": "Not this file."}}' ;;
esac
"""
PLUGIN = """\
export const Deny = async () => ({
  "tool.execute.before": async (input, output) => {
    if (JSON.stringify(output.args).includes("forbidden")) throw new Error("Not this file.");
  },
});
"""
SKILL = "---\nname: tidy\ndescription: Tidy up.\n---\nPut things away.\n"
# The `args` that let each do the work.
ARGS = {
    "claude": ["--allowedTools", "Bash"],
    "codex": ["--dangerously-bypass-hook-trust"],
    "gemini": ["--allowed-tools", "run_shell_command,activate_skill"],
    "opencode": ["--auto"],
    "copilot": ["--allow-tool", "shell"],
}
LOAD_SKILL = {
    "claude": Use("Skill", {"skill": "tidy"}),
    "codex": Shell("cat .agents/skills/tidy/SKILL.md"),
    "gemini": Use("activate_skill", {"name": "tidy"}),
    "opencode": Use("skill", {"name": "tidy"}),
    "copilot": Use("skill", {"skill": "tidy"}),
}
# The client's own prompts and lists, which are long and are not read.
LEFT_OUT_TYPES = {"system.message", "world_state", "session.skills_loaded"}
LEFT_OUT_KEYS = {
    "base_instructions",
    "capabilities",
    "collaboration_mode",
    "toolTelemetry",
    "tools",
}


def build_files():
    def hook(event, client):
        return {
            "hooks": {event: [{"hooks": [{"type": "command", "command": f"sh hook {client}"}]}]}
        }

    copilot = {"preToolUse": [{"type": "command", "bash": "sh hook copilot"}]}
    agents = {f"own-{client}": {"client": client, "args": ARGS[client]} for client in CLIENTS}
    return {
        ".syncd.yaml": {"format": 1, "agents": agents},
        "hook": HOOK,
        ".claude/settings.json": hook("PreToolUse", "claude"),
        ".codex/hooks.json": hook("PreToolUse", "codex"),
        ".gemini/settings.json": hook("BeforeTool", "gemini"),
        ".github/hooks/deny.json": {"version": 1, "hooks": copilot},
        ".opencode/plugins/deny.js": PLUGIN,
        ".claude/skills/tidy/SKILL.md": SKILL,
        ".agents/skills/tidy/SKILL.md": SKILL,
    }


def list_scenes(client, repo, home):
    work = [
        Syncd("next"),
        Write(repo / "cart.txt"),
        Write(repo / "forbidden.txt"),
        Shell("echo Permission denied; exit 1"),
        LOAD_SKILL[client],
        Say("Mended."),
    ]
    return {
        "work": (f"own-{client}", work),
        "shell-denied": (client, [use_shell(client, COMMIT)]),
        "outside-denied": (client, [Write(home / "outside.txt")]),
        "api-failed": (client, [Fail(403)] * 30),
    }


def capture(client, scene, base):
    base.mkdir()
    repo = Repo(base / "repo")
    repo.write(build_files())
    installed = Path(os.environ["TEST_CLIENTS"]).resolve()
    sandbox = Sandbox(installed, base / "home", repo.path)
    try:
        sandbox.run("sh", "-c", "git init -q -b main && git add -A && git commit -q -m Begin")
        (sandbox.home / ".gemini/tmp").mkdir()
        real = shutil.which(client, path=sandbox.environment["PATH"])
        (base / "bin").mkdir()
        script(base / "bin" / client, f'"{real}" "$@" | tee "{base}/stream"\n')
        sandbox.environment["PATH"] = f"{base}/bin:{sandbox.environment['PATH']}"
        sandbox.environment["SYNCD_TRUST"] = "all"
        name, actions = list_scenes(client, repo.path, sandbox.home)[scene]
        converse(sandbox, name, *actions, stops_at_denial=False)
    finally:
        sandbox.close()

    places = {str(base): FOLDER, str(installed): "/clients", str(PROJECT): "/syncd"}
    save(base / "stream", STREAMS / client / f"{scene}.jsonl", places)
    if client in SESSION_FILES:
        for file in sandbox.home.glob(SESSION_FILES[client].format("*")):
            save(file, STREAMS / client / f"{scene}.session.jsonl", places)


def save(source, target, places):
    text = source.read_text()
    for place, stand_in in places.items():
        text = text.replace(place, stand_in)
        text = text.replace(re.sub(r"[\W_]", "-", place), stand_in.replace("/", "-"))
    events = [json.loads(line) for line in text.splitlines()]
    kept = [shorten(event) for event in events if event.get("type") not in LEFT_OUT_TYPES]
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text("".join(json.dumps(event, separators=(",", ":")) + "\n" for event in kept))


def shorten(value):
    if isinstance(value, dict):
        return {key: shorten(item) for key, item in value.items() if key not in LEFT_OUT_KEYS}
    if isinstance(value, list):
        return [shorten(item) for item in value[:4]]
    if isinstance(value, str) and len(value) > 300:
        return value[:40] + "..."
    return value


if __name__ == "__main__":
    for client in sys.argv[1:] or CLIENTS:
        for scene in list_scenes(client, Path(), Path()):
            # Run it outside /tmp, which Codex may write to.
            with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder:
                capture(client, scene, Path(folder, "scratch"))
