"""Agents that are small shell scripts, and a project for them to work in."""

import json
import textwrap

# Runs the part of a script that is for this step, after it has kept its prompt for the test.
_FRAME = """\
seen={seen}
cat > "$seen/prompt-$(ls "$seen" | grep -c "^prompt-.*-$SYNCD_STEP$")-$SYNCD_STEP"
try=$(ls "$seen" | grep -c "^prompt-.*-$SYNCD_STEP$")
report() {{ syncd done "$SYNCD_STEP" "$@"; }}
spend() {{
  echo '{{"agent": {{"name": "own", "version": "1"}}, "final_metrics": {{"total_cost_usd": '$1'}},
    "steps": [{{"step_id": 1, "source": "agent", "message": "Done."}}]}}' > "$SYNCD_TRAJECTORY"
}}
await() {{ while [ ! -e "$seen/$1" ]; do sleep 0.05; done; }}
case $SYNCD_STEP in
{cases}
*) report ;;
esac
"""


class Scene:
    """A repository whose agent `own` reports a success at any step that it has no script for."""

    def __init__(self, repo, seen):
        self.repo = repo
        self.seen = seen  # A folder outside the repository, for scripts to leave things in.
        seen.mkdir()
        self.script()
        self._program = {"command": ["sh", "-c", f". {seen}/agent.sh"]}

    def define(self, path, files=None, *, agents=None, directives=None):
        """Commit the path or chain `job`. Each step without a directive gets a plain one."""
        files = dict(files or {})
        for step in path.get("steps", ()):
            name = step if isinstance(step, str) else step["directive"]
            plain = {"description": f"Do {name}.", "instructions": f"All about {name}."}
            files[f"directives/{name}.yaml"] = plain | (directives or {}).get(name, {})
        config = {"format": 1, "agents": {"own": self._program, **(agents or {})}}
        files[".syncd.yaml"] = config
        files["paths/job.yaml"] = {"description": "A job.", **path}
        self.repo.commit(files)
        self.repo.syncd("trust", "--yes")

    def script(self, **by_step):
        cases = [f"{step})\n{textwrap.dedent(text)}\n;;" for step, text in by_step.items()]
        (self.seen / "agent.sh").write_text(_FRAME.format(seen=self.seen, cases="\n".join(cases)))

    def run(self, *flags, task="Mend the cart.", code=0):
        return self.repo.syncd(*self.word_command(*flags, task=task), code=code)

    def stops(self, *flags, **options):
        """Run, and return the part of the reply that says why that did not complete."""
        return self.run(*flags, code=1, **options)["run"]

    def word_command(self, *flags, task="Mend the cart."):
        return ["run", "job", "--agent", "own", *(["--task", task] if task else []), *flags]

    def prompts(self, step="*"):
        return [file.read_text() for file in sorted(self.seen.glob(f"prompt-*-{step}"))]

    def read_reply(self, name):
        return json.loads((self.seen / name).read_text())


def needs_file(name):
    return [{"id": "there", "description": f"{name} is there.", "check": {"file_exists": name}}]


def list_outcomes(run):
    return [(each["step"], each["outcome"]) for each in run["conversations"]]
